"""Finding the models and the corpus for `lanmu test`."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lanmu.base.messages import LanmuError, Note
from lanmu.base.paths import lanmu_command, short_path
from lanmu.base.settings import Options, Settings, Use, options_for
from lanmu.base.workers import Workers
from lanmu.corpus.readers import CorpusFiles, read_corpus, readers
from lanmu.corpus.request import Request
from lanmu.corpus.unpacking import Spool
from lanmu.tools.other_news import OtherNewsReport, score_other_news
from lanmu.train.model import Model
from lanmu.workspace.choosing import check_if_outdated, load_saved, saved_model
from lanmu.workspace.pipeline import Pipeline, model_file
from lanmu.workspace.results import OnEvent


@dataclass(frozen=True)
class Candidates:
    """The models to score, and what is known around them."""

    models: list[Model]
    scratch: Path | None = None  # a folder for unpacking
    own_paths: tuple[Path, ...] = ()


def saved_models(pipeline: Pipeline, name: str | None) -> Candidates:
    """The work folder's models as they are, even if they are out of date."""
    work, settings = pipeline.work, pipeline.settings
    names = [name] if name else list(settings.models)
    saved = [saved_model(pipeline, own, final=False) for own in names]
    models = [load_saved(pipeline, own.path) for own in saved]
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
    return Candidates(models, work.cache, (work.default_stop_list(may_switch=False).parent,))


def score_candidates(
    candidates: Candidates,
    settings: Settings,
    workers: Workers,
    on_event: OnEvent,
) -> OtherNewsReport:
    with closing(Spool(candidates.scratch)) as spool:
        request = Request(readers(), settings, spool)
        source = read_corpus(CorpusFiles.find(settings, candidates.own_paths), request)
        return score_other_news(candidates.models, source, request, workers, on_event)


def reading_settings(given: Options) -> Settings:
    """The work folder's own options are for another corpus, so these start from the defaults."""
    if not given.get("corpus"):
        raise LanmuError("Name the corpus to test on.")
    if others := [name for name in given if name not in ("corpus", *options_for(Use.TEST))]:
        raise LanmuError(
            "test() changes no model, so it takes no {option}. Give that to run().", option=others[0]
        )
    return Settings().updated(given)
