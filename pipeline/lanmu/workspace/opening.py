"""The three ways to open a work folder: for a stage, for a preview, and for reading."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from lanmu.base.archive import DamagedArchive
from lanmu.base.files import DamagedCache, reject_cache_file
from lanmu.base.messages import LanmuError, Note
from lanmu.base.outputs import FileInTheWay
from lanmu.base.paths import short_path
from lanmu.base.settings import Options, Settings, option_name
from lanmu.base.workers import Workers
from lanmu.corpus.readers import check_exists
from lanmu.train.models import MODELS, idle_options
from lanmu.workspace.cache import Cache, Memory
from lanmu.workspace.choosing import trained_kinds
from lanmu.workspace.folder import WorkFolder, nothing_trained
from lanmu.workspace.pipeline import MODELS_FOLDER, Pipeline, Role
from lanmu.workspace.results import OnEvent


@dataclass(frozen=True)
class Opener:
    work: WorkFolder
    workers: Workers
    on_event: OnEvent
    memory: Memory = field(default_factory=dict)

    @contextmanager
    def pipeline(
        self, settings: Settings, role: Role, forced: Collection[str] = (), known_stamp: str | None = None
    ) -> Iterator[Pipeline]:
        if unknown := [name for name in settings.models if name not in MODELS]:
            raise LanmuError(
                "This lanmu has no model called {name}. Choose others with --models.", name=unknown[0]
            )
        self.on_event(settings)
        try:
            cache, workers = Cache(self.work, forced, self.memory), self.workers.within(self.work.cache)
            yield Pipeline(cache, settings, workers, self.on_event, role, known_stamp)
        except DamagedArchive as error:
            reject_cache_file(error.path)

    def name_idle_options(self, given: Options, models: Collection[str]) -> None:
        if idle := idle_options((name for name, value in given.items() if value is not None), models):
            self.on_event(Note.listing("idle_options", map(option_name, idle), ", ".join(models)))

    @contextmanager
    def for_stage(
        self, given: Options, forced: Collection[str] = (), known_stamp: str | None = None
    ) -> Iterator[Pipeline]:
        """The given options are remembered, unless they turn out to be bad."""
        work = self.work
        if corpus := given.get("corpus"):
            work.check_apart_from(Path(str(corpus)))
        with work.locked():
            had_project = work.has_project
            before = work.remembered.settings
            start = work.starting_point(given)
            is_new_corpus = not had_project or work.is_another_corpus(given)
            work.outputs.sweep(MODELS_FOLDER)
            if had_project and is_new_corpus:
                work.begin_another_corpus()
            pipeline = None
            try:
                settings = start.updated(given)
                if corpus:
                    check_exists(settings.corpus_path)
                if had_project and is_new_corpus:
                    self.on_event(Note("another_corpus"))
                with self.pipeline(settings, Role.STAGE, forced, known_stamp) as pipeline:
                    if left := [path for path in start.corrections if path not in settings.corrections]:
                        self.on_event(Note.listing("corrections_left", map(short_path, left)))
                    # A remembered option may lose its effect when the models change.
                    options = settings.changed() if "models" in given else given
                    self.name_idle_options(options, settings.models)
                    work.remember(settings)  # at once, so that a plain `lanmu run` resumes after a crash
                    yield pipeline
                    if given.get("seed") is not None and pipeline.corpus.summary.split != "random":
                        self.on_event(Note("idle_seed"))
            except (FileInTheWay, DamagedCache):
                raise
            except LanmuError:
                # A new corpus that was read stays, so that `lanmu run --pos eng` can follow a
                # message about --pos.
                if pipeline and pipeline.is_corpus_read and is_new_corpus:
                    work.remember(_with_corpus_of(start, settings))
                elif had_project:
                    work.remember(before)
                elif corpus:  # Otherwise the next command would use the sample.
                    work.remember(Settings(str(corpus)))
                else:
                    work.forget()
                raise

    @contextmanager
    def for_preview(self, given: Options, *, starts_project: bool = False) -> Iterator[Pipeline]:
        """The given options last for this command only.

        In a new work folder, `starts_project` remembers the corpus and its split. Otherwise nothing is left.
        """
        if corpus := given.get("corpus"):
            check_exists(Path(str(corpus)))
            self.work.check_apart_from(Path(str(corpus)))
        if not self.work.has_project and not starts_project:
            with tempfile.TemporaryDirectory(prefix="lanmu-", ignore_cleanup_errors=True) as folder:
                scratch = replace(self, work=WorkFolder(Path(folder), self.work.home, self.work.on_note))
                with scratch.pipeline(Settings().updated(given), Role.PREVIEW) as pipeline:
                    yield pipeline
            return
        with self.work.locked():
            settings = self.work.starting_point(given).updated(given)
            with self.pipeline(settings, Role.PREVIEW) as pipeline:
                yield pipeline
                if not self.work.has_project:
                    self.work.remember(_with_corpus_of(Settings(), settings))

    @contextmanager
    def for_reading(self) -> Iterator[Pipeline]:
        """Only a folder in which a model has been trained will do.

        It takes no lock, because a run replaces each file whole.
        """
        work = self.work
        if not work.has_project or not trained_kinds(work) or work.has_results_of_another_corpus:
            raise nothing_trained(work.path)
        with self.pipeline(work.remembered.settings, Role.READER) as pipeline:
            yield pipeline


def _with_corpus_of(settings: Settings, other: Settings) -> Settings:
    return replace(settings, **other.of_corpus())
