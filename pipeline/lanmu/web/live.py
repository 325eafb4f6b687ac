"""A work folder that stays loaded, and runs again whenever something that it depends on changes."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lanmu.base.files import Watcher
from lanmu.base.messages import LanmuError, Note, Progress
from lanmu.base.settings import Options, parse_options
from lanmu.base.values import FilePath
from lanmu.report.page import Page, PageInputs, start_suggestions
from lanmu.segment.store import NeedsTagging
from lanmu.tools.changes import Snapshot
from lanmu.train.models import MODELS
from lanmu.workspace import choosing, stages
from lanmu.workspace.cache import Memory
from lanmu.workspace.folder import nothing_trained
from lanmu.workspace.pipeline import Pipeline, model_file
from lanmu.workspace.results import Event, OnEvent
from lanmu.workspace.workspace import Workspace

POLL_SECONDS, RETRY_SECONDS = 0.15, 2


@dataclass(frozen=True)
class Figures:
    """The outcome of one run. It never changes, so a request that holds it sees one whole model."""

    inputs: PageInputs
    stop_words: frozenset[str]


@dataclass(frozen=True)
class State:
    """What the page shows. Each change makes a new one with the next `version`."""

    version: int = 0
    chosen: choosing.ChosenModel | None = None  # what `lanmu predict` would use
    figures: Figures | None = None  # None if the documents changed before the start, until the page trains
    page: Page | None = None  # It comes a moment after its figures.
    figures_number: int = 0  # These count the figures and the pages so far.
    page_number: int = 0
    is_busy: bool = False
    progress: Progress | None = None
    notes: tuple[Note, ...] = ()
    problem: Exception | None = None  # that stopped the last run
    overwritten: tuple[str, ...] = ()  # words that were added from the page, and that a save has taken out


@dataclass(frozen=True)
class ListEdit:
    """The words that an edit really added and removed, which is what undoing it must reverse."""

    added: list[str]
    removed: list[str]


class LiveWorkspace(Workspace):
    """One thread does all the runs. Other threads edit the list, ask for options and read `state`."""

    def __init__(
        self, work: FilePath | None, *, jobs: int | None, scheduler: str | None, on_event: OnEvent
    ) -> None:
        super().__init__(work, jobs=jobs, scheduler=scheduler, on_event=self._observe)
        self.state, self._tell = State(), on_event
        self._state_lock = threading.RLock()
        self._list_lock = threading.Lock()
        self._is_asked = threading.Event()
        self._asked_options: dict[str, object] = {}
        self._added_here, self._lists = set[str](), list[Path]()  # words from the page, and where they went
        self._retry_at = math.inf  # on the monotonic clock, after a run has failed
        self._memory: Memory = {}
        self._stamp: str | None = None  # of the corpus's files, in the last run
        self._watcher, self._is_closing = Watcher({}), False
        self._is_edited = False  # whether the page has made an edit that no run has yet succeeded with
        self._thread = threading.Thread(target=self._keep_running, daemon=True)

    def start(self) -> None:
        """The first run happens at once, so that its errors reach the caller."""
        self._run({}, is_quick=False)
        self._thread.start()

    def close(self) -> None:
        """Bring the work folder's files up to date. `state.problem` then says whether that failed."""
        if self._thread.is_alive():
            self._is_closing = True
            self._thread.join()
        super().close()

    # What the page asks for

    def edit_list(self, add: list[str], remove: list[str]) -> ListEdit:
        with self._list_lock:
            before, plain = self.stop_words, self._list_reader().normal_words
            edit = ListEdit(sorted(plain(add) - before), sorted(plain(remove) & before))
            if edit.added:
                self.add_stop_words(edit.added)
            if edit.removed:
                self.remove_stop_words(edit.removed)
            self._added_here = self._added_here.union(edit.added).difference(edit.removed)
            self._update(overwritten=tuple(word for word in self.state.overwritten if word not in remove))
        self._ask({})
        return edit

    def change_options(self, options: dict[str, object]) -> None:
        self._ask(parse_options(options))

    def _ask(self, options: Options) -> None:
        with self._state_lock:
            self._asked_options |= options
            self._is_asked.set()
            self._update(is_busy=True)

    # The runs

    def _update(self, **changes: Any) -> None:
        with self._state_lock:
            self.state = replace(self.state, version=self.state.version + 1, **changes)

    def _observe(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._update(progress=event)
        elif isinstance(event, Note):
            self._update(notes=(*self.state.notes, event))
        self._tell(event)

    def _keep_running(self) -> None:
        while not self._is_closing:
            is_asked = self._is_asked.wait(POLL_SECONDS)
            if is_asked or self._watcher.is_saved() or time.monotonic() > self._retry_at:
                self._run_and_report(is_quick=is_asked)
        self._run_and_report(is_quick=False)

    def _run_and_report(self, is_quick: bool) -> None:
        with self._state_lock:
            options, self._asked_options = self._asked_options, {}
            self._is_edited |= self._is_asked.is_set()
            self._is_asked.clear()
            self._update(is_busy=True, notes=())
        problem = self._attempt(options, is_quick and not options)
        if problem and options:  # They are forgotten, but the list may have been edited too.
            self._attempt({}, is_quick=False)
        with self._state_lock:
            self._update(is_busy=self._is_asked.is_set(), progress=None, problem=problem)

    def _attempt(self, options: Options, is_quick: bool) -> Exception | None:
        """The page shows what went wrong, and the last good figures stay."""
        at_start, start, self._retry_at = Watcher.look(self._watcher.seen), time.monotonic(), math.inf
        try:
            self._run(options, is_quick)
        except Exception as error:
            # The cause may go away unseen, as when Excel closes a report. A slow failure is retried seldom.
            now, self._watcher = time.monotonic(), Watcher(at_start)
            self._retry_at = now + RETRY_SECONDS + 10 * (now - start)
            return error
        self._is_edited = False
        return None

    def _run(self, options: Options, is_quick: bool) -> None:
        """A quick run takes the corpus as it was, and looks at its files only after the figures are out."""
        self._check_folder()
        if not self._is_edited and self._keeps_saved_model():
            return
        known_stamp = self._stamp if is_quick else None
        with replace(self._open(), memory=self._memory).for_stage(options, (), known_stamp) as pipeline:
            self._update(notes=tuple(note for note in self.state.notes if note.kind != "waiting"))
            self._read_list(pipeline)
            stages.train(pipeline)
            evaluated = stages.evaluate(pipeline)
            inputs = stages.page_inputs(pipeline, evaluated)
            self._publish(pipeline, inputs)
            page = Page.of(inputs, start_suggestions(pipeline.dictionary), self.workers)
            self._update(page=page, page_number=self.state.page_number + 1)
            stages.write_reports(pipeline, evaluated, page)
            self._note_files(pipeline)
            self._stamp = pipeline.files_stamp
        if known_stamp and known_stamp != self._stamp:
            self._run({}, is_quick=False)

    def _check_folder(self) -> None:
        """A run would start again from the sample, or from the shipped list. Nobody asked for that here."""
        if not self._folder().has_project:
            raise nothing_trained(self.path)
        if self.state.figures:
            self._list_reader().stop_lists  # noqa: B018  It raises an error if the list is gone.

    def _keeps_saved_model(self) -> bool:
        """The page follows the list and the options, but only an edit in it trains on other documents."""
        if not choosing.trained_kinds(self._folder()):
            return False
        with self._open().for_reading() as pipeline:
            if _has_same_documents(pipeline):
                return False
            self._choose_model(pipeline)
            self._note_files(pipeline)
        return True

    def _choose_model(self, pipeline: Pipeline) -> None:
        self._update(chosen=choosing.model_for_new_text(pipeline, for_server=True))

    def _read_list(self, pipeline: Pipeline) -> None:
        """An editor that opened the list before a tick saves it without that word.

        The page then offers it again.
        """
        with self._list_lock:
            if pipeline.stop_lists != self._lists:
                self._added_here, self._lists = set(), pipeline.stop_lists
                self._update(overwritten=())
            gone = self._added_here - pipeline.stop_words
            self._added_here -= gone
            self._update(overwritten=tuple(sorted(gone.union(self.state.overwritten) - pipeline.stop_words)))

    def _publish(self, pipeline: Pipeline, inputs: PageInputs) -> None:
        self._choose_model(pipeline)
        self._update(
            figures=Figures(inputs, pipeline.stop_words),
            figures_number=self.state.figures_number + 1,
            progress=None,
            problem=None,
        )

    def _note_files(self, pipeline: Pipeline) -> None:
        """A command in a terminal changes one of the work folder's own files."""
        cache = pipeline.work.cache
        names = ("settings.json", "compare.json", stages.SNAPSHOT_FILE)
        finals = [self.path / model_file(name, final=True) for name in MODELS]
        self._watcher = Watcher(
            pipeline.lists_read | Watcher.look([*(cache / name for name in names), *finals])
        )


def _has_same_documents(pipeline: Pipeline) -> bool:
    """Whether the training documents are those of the last report, or of models that were trained since."""
    last_run = Snapshot.load(pipeline.work.cache / stages.SNAPSHOT_FILE)
    with suppress(NeedsTagging, LanmuError):
        if last_run and last_run.record.inputs.training == pipeline.corpus.training_digest:
            return True
        return any(
            pipeline.work.outputs.is_current(model_file(name), pipeline.model_key(name, final=False))
            for name in pipeline.settings.models
        )
    return False
