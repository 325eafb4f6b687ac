"""The work folder: its lock, what it remembers, its stop list, and the results that it sets aside."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from lanmu.base.files import discard, write_bytes
from lanmu.base.messages import LanmuError, Note
from lanmu.base.outputs import Outputs
from lanmu.base.paths import command_line, is_inside, is_same, lanmu_command, short_path
from lanmu.base.settings import SHIPPED_STOP_LIST, Options, Settings
from lanmu.corpus.tree import WORK_MARK
from lanmu.workspace.remembered import STOP_LIST, Remembered, load_remembered, portable, save_remembered

SET_ASIDE = "earlier"


@dataclass
class WorkFolder:
    """One command's view of the folder. What it reads, it keeps, so it should hold the lock."""

    path: Path
    home: Path  # the current folder, or the checkout for a script
    on_note: Callable[[Note], None]

    @property
    def cache(self) -> Path:
        """The folder for lanmu's own files."""
        return self.path / WORK_MARK

    @property
    def _settings_file(self) -> Path:
        return self.cache / "settings.json"

    @property
    def _earlier_settings_file(self) -> Path:
        """It is there from when another corpus is named until the earlier one's results are set aside."""
        return self.cache / "earlier-settings.json"

    @cached_property
    def outputs(self) -> Outputs:
        return Outputs(self.path, self.cache / "written.json", "--work")

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.path.is_file():
            raise LanmuError("--work {path}: this is a file. Name a folder.", path=self.path)
        self.cache.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.cache / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            self.on_note(Note("waiting", short_path(self.path)))
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def has_file(self, name: str) -> bool:
        return (self.path / name).is_file()

    def check_apart_from(self, corpus: Path) -> None:
        """The readers pass over work folders, so one must never hold documents."""
        is_in_use = self.path.is_dir() and not self.cache.is_dir() and any(self.path.iterdir())
        if is_same(self.path, corpus) or (is_in_use and is_inside(self.path, corpus)):
            raise LanmuError(
                "--work {path}: this is the corpus, or part of it. Name a folder of its own.", path=self.path
            )

    # What it remembers

    @property
    def has_project(self) -> bool:
        return self._settings_file.is_file()

    @cached_property
    def remembered(self) -> Remembered:
        return load_remembered(self._settings_file, self.path, self.on_note) or Remembered(
            Settings(), self._new_project()
        )

    def _new_project(self) -> Path:
        """The nearest folder above that has a stop list, up to `home`.

        A folder elsewhere is its own project.
        """
        if not self.path.is_relative_to(self.home):
            return self.path.parent
        folders = (folder for folder in self.path.parents if folder.is_relative_to(self.home))
        return next((folder for folder in folders if (folder / STOP_LIST).is_file()), self.home)

    def remember(self, settings: Settings, stop_list: Path | None = None) -> None:
        self.remembered = Remembered(
            settings, self.remembered.project, stop_list or self.remembered.stop_list
        )
        save_remembered(self.remembered, self._settings_file, self.path)

    def forget(self) -> None:
        discard(self._settings_file)

    def portable(self, path: str | Path) -> str:
        return portable(path, self.path, self.remembered.project)

    def in_project(self, path: str) -> str:
        """The path from the project's folder, which is the same wherever a command is run."""
        project = self.remembered.project
        return str(Path(path).relative_to(project)) if Path(path).is_relative_to(project) else path

    def is_another_corpus(self, given: Options) -> bool:
        return "corpus" in given and not _is_corpus_of(self.remembered.settings, given)

    def starting_point(self, given: Options) -> Settings:
        """The remembered settings, or the defaults if `given` names another corpus."""
        if not self.is_another_corpus(given):
            return self.remembered.settings
        earlier = self._earlier_settings()  # The run that left this corpus may have been interrupted.
        return earlier if earlier and _is_corpus_of(earlier, given) else Settings()

    # Its stop list

    def default_stop_list(self, *, may_switch: bool) -> Path:
        """The project's own list always wins. A stage may switch from any other to the one under `home`."""
        last = self.remembered.stop_list
        own = self.remembered.project / STOP_LIST
        at_home = self.home / STOP_LIST
        if last == own or (last is None and own.is_file()):
            return own
        if last and (last.is_file() or not may_switch) and not (may_switch and at_home.exists()):
            return last
        return at_home

    def adopt_stop_list(self) -> Path:
        """The default stop list, which is created if it is missing, and remembered."""
        path, last = self.default_stop_list(may_switch=True), self.remembered.stop_list
        if not path.exists():
            write_bytes(path, SHIPPED_STOP_LIST.read_bytes(), durable=True)
            self.on_note(Note("stop_list_created", short_path(path)))
        if path != last:
            self.remember(self.remembered.settings, path)
            if last:
                self.on_note(Note("stop_list_switched", short_path(path), [str(last)], 1))
        return path

    # The results for an earlier corpus

    def _earlier_settings(self) -> Settings | None:
        earlier = load_remembered(self._earlier_settings_file, self.path, lambda _: None)
        return earlier.settings if earlier else None

    def begin_another_corpus(self) -> None:
        if self.outputs.existing() and not self._earlier_settings_file.exists():
            save_remembered(self.remembered, self._earlier_settings_file, self.path)

    @property
    def has_results_of_another_corpus(self) -> bool:
        earlier = self._earlier_settings()
        return earlier is not None and not is_same(earlier.corpus_path, self.remembered.settings.corpus_path)

    def set_earlier_results_aside(self, keep: tuple[str, ...]) -> None:
        """Call this once the corpus has been read. The files `keep` belong to it already."""
        earlier = self._earlier_settings()
        if earlier and self.has_results_of_another_corpus:
            names = [name for name in self.outputs.existing() if name not in keep]
            if target := self.set_aside(names, earlier.corpus_path.stem):
                command = command_line(["lanmu", "run", *earlier.arguments(show_path=self.in_project)])
                write_bytes(target / "command.txt", f"{command}\n".encode(errors="replace"))
        if earlier:
            discard(self._earlier_settings_file)

    def set_aside(self, names: list[str], label: str) -> Path | None:
        """Move these outputs into a new folder whose name starts with `label`."""
        if not names:
            return None
        folders = (self.path / SET_ASIDE / f"{label[:60]}-{number}" for number in count(1))
        target = next(folder for folder in folders if not folder.exists())
        self.outputs.move(names, target)
        self.on_note(Note("set_aside", short_path(target)))
        return target


def _is_corpus_of(settings: Settings, given: Options) -> bool:
    return is_same(Settings().updated({"corpus": given["corpus"]}).corpus_path, settings.corpus_path)


def nothing_trained(work: Path) -> LanmuError:
    return LanmuError(
        "{path}: no model has been trained in this work folder. Run `{command}` first, name the right "
        "folder with --work, or name a model file with --model.",
        path=short_path(work),
        command=lanmu_command(work, "run", "CORPUS"),
    )


def no_corpus_yet(work: Path) -> LanmuError:
    return LanmuError(
        "{path}: no corpus has been run in this work folder, so this would use the bundled sample. Run "
        "`{command}` first, or name the right folder with --work.",
        path=short_path(work),
        command=lanmu_command(work, "run", "CORPUS"),
    )
