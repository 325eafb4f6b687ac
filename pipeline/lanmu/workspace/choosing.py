"""Which of a work folder's models classifies new text."""

from dataclasses import dataclass
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.base.messages import Note
from lanmu.base.paths import short_path
from lanmu.train.model import Model
from lanmu.train.models import MODELS, rank_of
from lanmu.train.storage import load_model
from lanmu.workspace.pipeline import Pipeline, model_file


@dataclass(frozen=True)
class ChosenModel:
    model: Model
    path: Path
    scratch: Path | None  # a folder for unpacking the input


def best_kind(pipeline: Pipeline) -> str:
    return min(pipeline.settings.models, key=rank_of)


def evaluated_model(pipeline: Pipeline, name: str) -> ChosenModel:
    """The model that the reports describe, first brought up to date."""
    path = pipeline.work.path / model_file(name)
    if not pipeline.settings.corpus_path.exists():
        raise LanmuError(
            f"{pipeline.settings.corpus_path}: the corpus is gone, so lanmu cannot tell whether {name} is up "
            f"to date. To use the model as it is, give --model {short_path(path)}."
        )
    pipeline.segment()
    pipeline.update_models([name])
    return ChosenModel(pipeline.model(name), path, pipeline.work.cache)


def final_model(pipeline: Pipeline, name: str) -> ChosenModel:
    """It is used as it is, because the user chose when to train it."""
    path = pipeline.work.path / model_file(name, final=True)
    if not path.is_file():
        raise LanmuError(
            f"{short_path(path)}: there is no final {name} model. Run `lanmu train --final` first."
        )
    try:
        if not pipeline.is_model_current(name, final=True):
            pipeline.on_event(Note("final_outdated", name))
    except LanmuError as problem:  # The corpus or a list has gone, or cannot be read.
        pipeline.on_event(Note("final_unchecked", str(problem)))
    return ChosenModel(load_model(path), path, pipeline.work.cache)


def model_for_new_text(pipeline: Pipeline, name: str) -> ChosenModel:
    """The final model of this kind if there is one, and otherwise the evaluated one."""
    finals = [kind for kind in MODELS if pipeline.work.has_file(model_file(kind, final=True))]
    if name in finals:
        return final_model(pipeline, name)
    if finals:
        pipeline.on_event(Note.listing("final_of_another_kind", finals, name))
    return evaluated_model(pipeline, name)
