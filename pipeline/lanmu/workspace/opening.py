"""The three ways to open a work folder: for a stage, for a preview, and for prediction."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from lanmu.base.archive import DamagedArchive
from lanmu.base.errors import LanmuError
from lanmu.base.files import reject_cache_file
from lanmu.base.messages import Note
from lanmu.base.outputs import FileInTheWay
from lanmu.base.paths import short_path
from lanmu.base.settings import SEGMENT_OPTIONS, Changes, Settings
from lanmu.base.workers import Workers
from lanmu.corpus.readers import check_exists
from lanmu.train.models import MODELS
from lanmu.workspace.folder import WorkFolder, nothing_trained
from lanmu.workspace.pipeline import MODELS_FOLDER, Pipeline, model_file
from lanmu.workspace.results import OnEvent


@dataclass(frozen=True)
class Opener:
    work: WorkFolder
    workers: Workers
    on_event: OnEvent

    @contextmanager
    def pipeline(
        self, settings: Settings, *, is_stage: bool, forced: Collection[str] = ()
    ) -> Iterator[Pipeline]:
        if unknown := [name for name in settings.models if name not in MODELS]:
            raise LanmuError(
                "This lanmu has no model called {name}. Choose others with --models.", name=unknown[0]
            )
        self.on_event(settings)
        try:
            yield Pipeline(self.work, settings, self.workers, self.on_event, is_stage, forced)
        except DamagedArchive as error:
            reject_cache_file(error.path)

    def _check_corpus(self, given: Changes) -> None:
        if corpus := given.get("corpus"):
            check_exists(Path(str(corpus)))
            self.work.check_apart_from(Path(str(corpus)))

    @contextmanager
    def for_stage(self, given: Changes, forced: Collection[str] = ()) -> Iterator[Pipeline]:
        """The given options are remembered, unless they turn out to be bad."""
        work = self.work
        self._check_corpus(given)
        with work.locked():
            had_project = work.has_project
            before = work.remembered.settings
            start = work.starting_point(given)
            settings = start.updated(given)
            work.outputs.sweep(MODELS_FOLDER)
            is_new_corpus = not had_project or work.is_another_corpus(given)
            if had_project and is_new_corpus:
                self.on_event(Note("another_corpus"))
                work.begin_another_corpus()
            with self.pipeline(settings, is_stage=True, forced=forced) as pipeline:
                if left := [
                    short_path(path) for path in start.corrections if path not in settings.corrections
                ]:
                    self.on_event(Note.listing("corrections_left", left))
                work.remember(settings)  # at once, so that a plain `lanmu run` resumes after a crash
                try:
                    yield pipeline
                except (FileInTheWay, DamagedArchive):
                    raise
                except LanmuError:
                    # A new corpus that was read stays, so that `lanmu run --pos eng` can follow a
                    # message about --pos.
                    if pipeline.is_corpus_read and is_new_corpus:
                        work.remember(_with_corpus_of(start, settings))
                    elif had_project:
                        work.remember(before)
                    else:
                        work.forget()
                    raise

    @contextmanager
    def for_preview(self, given: Changes, *, starts_project: bool = False) -> Iterator[Pipeline]:
        """The given options last for this command only.

        In a new work folder, `starts_project` remembers the corpus and its split. Otherwise nothing is left.
        """
        self._check_corpus(given)
        if not self.work.has_project and not starts_project:
            with tempfile.TemporaryDirectory(prefix="lanmu-", ignore_cleanup_errors=True) as folder:
                scratch = replace(self, work=WorkFolder(Path(folder), self.work.home, self.work.on_note))
                with scratch.pipeline(Settings().updated(given), is_stage=False) as pipeline:
                    yield pipeline
            return
        with self.work.locked():
            settings = self.work.starting_point(given).updated(given)
            with self.pipeline(settings, is_stage=False) as pipeline:
                yield pipeline
                if not self.work.has_project:
                    self.work.remember(_with_corpus_of(Settings(), settings))

    @contextmanager
    def for_prediction(self) -> Iterator[Pipeline]:
        """Only a folder in which a model has been trained will do."""
        work = self.work
        if work.has_project and any(
            work.has_file(model_file(name, final)) for name in MODELS for final in (False, True)
        ):
            with work.locked():
                if not work.has_results_of_another_corpus:
                    with self.pipeline(work.remembered.settings, is_stage=False) as pipeline:
                        yield pipeline
                    return
        raise nothing_trained(work.path)


def _with_corpus_of(settings: Settings, other: Settings) -> Settings:
    return replace(settings, **other.only(*SEGMENT_OPTIONS))  # type: ignore[arg-type]
