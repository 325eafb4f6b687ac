"""A work folder that stays loaded, and runs again whenever something that it depends on changes."""

import math
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lanmu.base.digests import stamp
from lanmu.base.files import read_if_there
from lanmu.base.messages import LanmuError, Note, Progress
from lanmu.base.settings import Options, parse_options
from lanmu.base.values import FilePath
from lanmu.report.page import Page, PageInputs, start_suggestions
from lanmu.segment.stage import INDEX_FILE, NeedsTagging
from lanmu.tools.changes import Snapshot
from lanmu.train.models import MODELS
from lanmu.workspace import choosing, reports, stages
from lanmu.workspace.folder import nothing_trained
from lanmu.workspace.pipeline import Pipeline, Role, model_file
from lanmu.workspace.results import Event, OnEvent
from lanmu.workspace.workspace import Workspace

POLL_SECONDS, RETRY_SECONDS = 0.15, 2
Watched = dict[Path, bytes | None]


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
    serving: choosing.ChosenModel | None = None  # the same, but it stores nothing of what it reads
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
        self._memory: dict[str, tuple[str, Any]] = {}
        self._watched: Watched = {}
        self._index_stamp, self._is_closing = "", False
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
        seen = self._watched
        while not self._is_closing:
            is_asked, earlier = self._is_asked.wait(POLL_SECONDS), seen
            seen = self._look(self._watched)
            # An editor may empty or remove a file as it saves, so a change must first settle.
            if is_asked or (seen != self._watched and seen == earlier) or time.monotonic() > self._retry_at:
                self._run_and_report(is_quick=is_asked)
        self._run_and_report(is_quick=False)

    def _look(self, paths: Iterable[Path]) -> Watched:
        """The contents of these files. A model is large, so its time stands for it."""
        return {
            path: _time_if_there(path) if path.suffix == ".lanmu" else read_if_there(path) for path in paths
        }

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
        at_start, start, self._retry_at = self._look(self._watched), time.monotonic(), math.inf
        try:
            self._run(options, is_quick)
        except Exception as error:
            # The cause may go away unseen, as when Excel closes a report. A slow failure is retried seldom.
            now, self._watched = time.monotonic(), at_start
            self._retry_at = now + RETRY_SECONDS + 10 * (now - start)
            return error
        self._is_edited = False
        return None

    def _run(self, options: Options, is_quick: bool) -> None:
        """A quick run takes the corpus as it was, and looks at its files only after the figures are out."""
        self._check_folder()
        if not self._is_edited and self._keeps_saved_model():
            return
        with self._open().for_stage(options) as pipeline:
            self._update(notes=tuple(note for note in self.state.notes if note.kind != "waiting"))
            pipeline.memory = self._memory
            is_quick = is_quick and self._reuse_corpus(pipeline)
            self._read_list(pipeline)
            stages.train(pipeline)
            evaluated = reports.evaluate(pipeline)
            inputs = reports.page_inputs(pipeline, evaluated)
            self._publish(pipeline, inputs)
            page = Page.of(inputs, start_suggestions(pipeline.dictionary), self.workers)
            self._update(page=page, page_number=self.state.page_number + 1)
            reports.write_reports(pipeline, evaluated, page)
            self._index_stamp = stamp([str(pipeline.work.cache / INDEX_FILE)])
            self._note_files(pipeline)
            unchecked = Pipeline(pipeline.work, pipeline.settings, self.workers, self._observe, Role.STAGE)
            is_stale = is_quick and unchecked.corpus.header.inputs != pipeline.corpus.header.inputs
        if is_stale:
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
        chosen = choosing.model_for_new_text(pipeline)
        self._update(chosen=chosen, serving=chosen.for_serving(self.workers.jobs))

    def _reuse_corpus(self, pipeline: Pipeline) -> bool:
        figures, index = self.state.figures, pipeline.work.cache / INDEX_FILE
        if figures is None or not index.is_file() or stamp([str(index)]) != self._index_stamp:
            return False
        if figures.inputs.dictionary.settings.of_corpus() != pipeline.settings.of_corpus():
            return False
        pipeline.corpus = figures.inputs.corpus
        return True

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
        names = ("settings.json", "compare.json", reports.SNAPSHOT_FILE)
        finals = [self.path / model_file(name, final=True) for name in MODELS]
        self._watched = pipeline.lists_read | self._look([*(cache / name for name in names), *finals])


def _has_same_documents(pipeline: Pipeline) -> bool:
    """Whether the training documents are those of the last report, or of models that were trained since."""
    last_run = Snapshot.load(pipeline.work.cache / reports.SNAPSHOT_FILE)
    with suppress(NeedsTagging, LanmuError):
        if last_run and last_run.record.inputs.training == pipeline.corpus.training_digest:
            return True
        return any(map(pipeline.is_model_current, pipeline.settings.models))
    return False


def _time_if_there(path: Path) -> bytes | None:
    try:
        return str(path.stat().st_mtime_ns).encode()
    except OSError:
        return None
