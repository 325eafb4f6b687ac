"""The saved model that answers for a work folder. It is used as it is, and is never trained here."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from lanmu.base.messages import LanmuError, Note
from lanmu.base.paths import lanmu_command, short_path
from lanmu.corpus.document import Content
from lanmu.models.bert_features import has_encoder, with_encoder
from lanmu.report.events import describe
from lanmu.segment.store import NeedsTagging
from lanmu.tagger.batch import TaggedBatch
from lanmu.tagger.documents import check_mostly_words, tag_contents
from lanmu.tools.explain import Explanation, Library, explain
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
    key: str | None  # what it was made from, or None if lanmu did not write it


@dataclass(frozen=True)
class ChosenModel:
    model: Model
    path: Path
    library: Library | None = None  # the training documents of a model that has an encoder
    saved: SavedModel | None = None  # None for a file that the user named

    def explain(self, name: str, text: str) -> tuple[Explanation, TaggedBatch]:
        """With the explanation comes the text, tagged."""
        batch = tag_contents([Content(name, text)], None, self.model.preparation)
        check_mostly_words(name, batch.flaws)
        return explain(self.model, batch, self.library), batch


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
        is_outdated = saved.key != pipeline.model_key(saved.name, saved.is_final)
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


def model_for_new_text(
    pipeline: Pipeline, name: str | None = None, *, for_server: bool = False
) -> ChosenModel:
    saved = saved_model(pipeline, name)
    model = _load(pipeline, saved.path, for_server=for_server)
    is_current = check_if_outdated(pipeline, saved) is False
    return ChosenModel(
        model, saved.path, _library(pipeline, model) if is_current and has_encoder(model) else None, saved
    )


def _load(pipeline: Pipeline, path: Path, *, for_server: bool = False) -> Model:
    """A model that may be out of date, and so may have another encoder than the options now name."""
    model, named = load_model(path), pipeline.settings.encoder
    is_its_own = model.about.options.get("encoder") == named or Path(named).is_dir()
    return with_encoder(model, pipeline.workers, named if is_its_own else None, for_server=for_server)


def _library(pipeline: Pipeline, model: Model) -> Library:
    corpus = pipeline.corpus
    is_learned = ~corpus.is_test | model.is_final
    return Library(corpus.documents[is_learned], list(compress(corpus.ids, is_learned)), corpus.categories)


def saved_models(pipeline: Pipeline, name: str | None) -> list[Model]:
    """The work folder's models as they are, even if they are out of date."""
    work, settings = pipeline.work, pipeline.settings
    names = [name] if name else list(settings.models)
    saved = [saved_model(pipeline, own, final=False) for own in names]
    models = [_load(pipeline, own.path) for own in saved]
    if any(
        (model.categories, model.preparation) != (models[0].categories, models[0].preparation)
        for model in models
    ):
        raise LanmuError(
            "{path}: its models were trained on different documents. Run `{command}` first, or choose "
            "one with --model.",
            command=lanmu_command(work.path, "run"),
            path=short_path(work.path),
        )
    if finals := [path for own in names if (path := work.path / model_file(own, final=True)).is_file()]:
        pipeline.on_event(Note.listing("final_not_scored", map(short_path, finals)))
    for own in saved:
        if check_if_outdated(pipeline, own) is None:
            break
    return models
