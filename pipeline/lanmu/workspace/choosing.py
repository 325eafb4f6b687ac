"""The saved model that answers for a work folder. It is used as it is, and is never trained here."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from lanmu.base.messages import LanmuError, Note
from lanmu.base.paths import lanmu_command, short_path
from lanmu.report.events import describe
from lanmu.segment.stage import NeedsTagging
from lanmu.tools.explain import Library
from lanmu.train.model import Model
from lanmu.train.models import MODELS, default_model
from lanmu.train.storage import load_model
from lanmu.workspace.folder import WorkFolder
from lanmu.workspace.pipeline import Pipeline, model_file


@dataclass(frozen=True)
class SavedModel:
    """A model's file in a work folder."""

    name: str
    is_final: bool
    path: Path
    inputs: str | None  # a digest of what it was made from, or None if lanmu did not write it


@dataclass(frozen=True)
class ChosenModel:
    model: Model
    path: Path
    scratch: Path | None = None  # a folder for unpacking the input
    library: Library | None = None  # the training documents of a model that has an encoder
    saved: SavedModel | None = None  # None for a file that the user named

    def for_serving(self, jobs: int) -> "ChosenModel":
        return replace(self, model=self.model.for_serving(jobs))


def trained_kinds(work: WorkFolder) -> list[str]:
    return [name for name in MODELS if any(work.has_file(model_file(name, final)) for final in (False, True))]


def saved_model(pipeline: Pipeline, name: str | None = None, *, final: bool | None = None) -> SavedModel:
    """The model of this kind, or else of the default kind. By default a final one comes first."""
    work, wanted = pipeline.work, pipeline.settings.models
    trained = trained_kinds(work)
    name = name or default_model([kind for kind in wanted if kind in trained] or trained)
    finals = [kind for kind in trained if work.has_file(model_file(kind, final=True))]
    is_final = name in finals if final is None else final
    file = model_file(name, is_final)
    if not work.has_file(file):
        raise LanmuError(
            "{path}: {name} has not been trained in this work folder. Run `{command}` first, or choose "
            "another with --model.",
            path=short_path(work.path),
            name=Path(file).stem,
            command=_training_command(pipeline, name, is_final),
        )
    if final is None and finals and not is_final:
        pipeline.on_event(Note.listing("final_of_another_kind", finals, name))
    return SavedModel(name, is_final, work.path / file, work.outputs.inputs_of(file))


def _training_command(pipeline: Pipeline, name: str, is_final: bool) -> str:
    wanted = pipeline.settings.models
    models = [] if name in wanted else ["--models", ",".join([*wanted, name])]
    return lanmu_command(pipeline.work.path, *(["train", "--final"] if is_final else ["run"]), *models)


def check_if_outdated(pipeline: Pipeline, saved: SavedModel) -> bool | None:
    """Whether training would now give another model, or None if nobody can tell. A note says either."""
    try:
        is_outdated = saved.inputs != pipeline.model_inputs(saved.name, saved.is_final)
    except NeedsTagging:
        is_outdated = True
    except (LanmuError, OSError) as problem:  # The corpus or a list has gone, or cannot be read.
        pipeline.on_event(Note("model_unchecked", describe(problem)))
        return None
    if is_outdated:
        kind = "final_outdated" if saved.is_final else "model_outdated"
        command = _training_command(pipeline, saved.name, saved.is_final)
        pipeline.on_event(Note(kind, saved.name, command=command))
    return is_outdated


def model_for_new_text(pipeline: Pipeline, name: str | None = None) -> ChosenModel:
    saved = saved_model(pipeline, name)
    model, is_current = load_saved(pipeline, saved.path), check_if_outdated(pipeline, saved) is False
    library = _library(pipeline, model) if is_current and model.has_encoder else None
    return ChosenModel(model, saved.path, pipeline.work.cache, library, saved)


def load_saved(pipeline: Pipeline, path: Path) -> Model:
    """A model that may be out of date, and so may have another encoder than the options now name."""
    model, workbench = load_model(path), pipeline.workbench
    if (
        model.about.options.encoder not in (None, workbench.named_encoder)
        and not Path(workbench.named_encoder or "").is_dir()
    ):
        workbench = replace(workbench, named_encoder=None)
    return model.attached(workbench)


def _library(pipeline: Pipeline, model: Model) -> Library:
    corpus = pipeline.corpus
    is_learned = ~corpus.arrays.is_test | model.is_final
    return Library(corpus.documents[is_learned], list(compress(corpus.ids, is_learned)), corpus.categories)
