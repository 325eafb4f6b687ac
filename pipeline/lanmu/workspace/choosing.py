"""Which of a work folder's models classifies new text."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.base.messages import Note
from lanmu.base.paths import short_path
from lanmu.train.explain import Library
from lanmu.train.model import Model
from lanmu.train.models import MODELS, rank_of
from lanmu.train.storage import load_model
from lanmu.workspace.pipeline import Pipeline, model_file


@dataclass(frozen=True)
class ChosenModel:
    model: Model
    path: Path
    scratch: Path | None  # a folder for unpacking the input
    library: Library | None = None  # the training documents of a model that has an encoder


def best_kind(pipeline: Pipeline) -> str:
    return min(pipeline.settings.models, key=rank_of)


def evaluated_model(pipeline: Pipeline, name: str) -> ChosenModel:
    """The model that the reports describe, first brought up to date."""
    path = pipeline.work.path / model_file(name)
    if not pipeline.settings.corpus_path.exists():
        raise LanmuError(
            "{corpus}: the corpus is gone, so lanmu cannot tell whether {name} is up to date. To use the "
            "model as it is, give --model {path}.",
            corpus=pipeline.settings.corpus_path,
            name=name,
            path=short_path(path),
        )
    pipeline.segment()
    pipeline.update_models([name])
    model = pipeline.model(name)
    return ChosenModel(model, path, pipeline.work.cache, _library(pipeline, model))


def final_model(pipeline: Pipeline, name: str) -> ChosenModel:
    """It is used as it is, because the user chose when to train it."""
    path = pipeline.work.path / model_file(name, final=True)
    if not path.is_file():
        raise LanmuError(
            "{path}: there is no final {name} model. Run `lanmu train --final` first.",
            path=short_path(path),
            name=name,
        )
    is_current = False
    try:
        if not (is_current := pipeline.is_model_current(name, final=True)):
            pipeline.on_event(Note("final_outdated", name))
    except LanmuError as problem:  # The corpus or a list has gone, or cannot be read.
        pipeline.on_event(Note("final_unchecked", str(problem)))
    model = load_saved(pipeline, path)
    return ChosenModel(model, path, pipeline.work.cache, _library(pipeline, model) if is_current else None)


def load_saved(pipeline: Pipeline, path: Path) -> Model:
    """A model that may be out of date, and so may have another encoder than the options now name."""
    model, workbench = load_model(path), pipeline.workbench
    if (
        model.about.options.encoder not in (None, workbench.named_encoder)
        and not Path(workbench.named_encoder or "").is_dir()
    ):
        workbench = replace(workbench, named_encoder=None)
    return model.attached(workbench)


def _library(pipeline: Pipeline, model: Model) -> Library | None:
    if not model.has_encoder:
        return None
    corpus = pipeline.corpus
    is_learned = ~corpus.arrays.is_test | model.is_final
    return Library(corpus.documents[is_learned], list(compress(corpus.ids, is_learned)), corpus.categories)


def model_for_new_text(pipeline: Pipeline, name: str) -> ChosenModel:
    """The final model of this kind if there is one, and otherwise the evaluated one."""
    finals = [kind for kind in MODELS if pipeline.work.has_file(model_file(kind, final=True))]
    if name in finals:
        return final_model(pipeline, name)
    if finals:
        pipeline.on_event(Note.listing("final_of_another_kind", finals, name))
    return evaluated_model(pipeline, name)
