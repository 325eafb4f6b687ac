"""The runs of a work folder, a line of history.jsonl for each, and the stop lists that they used."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from lanmu.base.digests import digest
from lanmu.base.files import from_json, patiently, read_if_there, to_json, write_bytes
from lanmu.base.messages import LanmuError
from lanmu.tools.changes import PastRun, RunRecord

FORMAT = 1


@dataclass(frozen=True)
class _Line:
    format: int
    test: str  # a digest of the test documents
    inputs: str  # a digest of all else that shaped the run
    stop_list: str  # a digest of its lines
    run: PastRun


@dataclass(frozen=True)
class History:
    folder: Path
    has_all: bool = False  # whether it has the runs on other test documents too, numbered from the first

    @property
    def _file(self) -> Path:
        return self.folder / "history.jsonl"

    def _lines(self, test: str | None) -> list[_Line]:
        """Those on these test documents, or else on the latest."""
        lines = []
        for text in (read_if_there(self._file) or b"").splitlines():
            try:
                lines.append(from_json(text, _Line))
            except ValueError:  # A crash may have cut a line short.
                continue
        if self.has_all:
            return [
                replace(line, run=replace(line.run, number=number)) for number, line in enumerate(lines, 1)
            ]
        return [line for line in lines if line.test == (test or lines[-1].test)]

    def runs(self, test: str | None) -> list[PastRun]:
        return [line.run for line in self._lines(test)]

    def add(self, record: RunRecord, stop_lines: list[str]) -> list[PastRun]:
        """Record a run, unless it repeats the last one. It returns all the runs on its test documents."""
        inputs, earlier = record.inputs, self._lines(record.inputs.test)
        if earlier and earlier[-1].inputs == digest(inputs):
            return [line.run for line in earlier]
        run = PastRun(
            number=len(earlier) + 1,
            time=datetime.now().astimezone().isoformat(timespec="seconds"),
            accuracies={name: scores.accuracy for name, scores in record.scores.items()},
            dictionary_size=record.dictionary_size,
            options=inputs.options,
            training=inputs.training,
            code=inputs.code,
        )
        if earlier and (words_file := self._list_file(earlier[-1], ".words")).is_file():
            before = set(words_file.read_text("utf-8").split("\n")) - {""}
            run = replace(
                run,
                stop_words_added=sorted(set(inputs.stop_words) - before),
                stop_words_removed=sorted(before - set(inputs.stop_words)),
            )
        line = _Line(FORMAT, inputs.test, digest(inputs), digest(stop_lines, inputs.stop_words), run)
        for suffix, lines in {".txt": stop_lines, ".words": inputs.stop_words}.items():
            if not self._list_file(line, suffix).is_file():
                write_bytes(
                    self._list_file(line, suffix),
                    "".join(f"{own}\n" for own in lines).encode(errors="replace"),
                )
        with patiently(lambda: self._file.open("ab")) as file:
            file.write(b"\n" + to_json(line))
        return [*(line.run for line in earlier), run]

    def _list_file(self, line: _Line, suffix: str) -> Path:
        return self.folder / "stop-lists" / f"{line.stop_list}{suffix}"

    def stop_list(self, test: str | None, number: int) -> str:
        """The text of a run's stop lists, with their comments."""
        lines = self._lines(test)
        if not 1 <= number <= len(lines):
            raise LanmuError(
                "There is no run {number} on these test documents. `lanmu history` lists them.", number=number
            )
        return self._list_file(lines[number - 1], ".txt").read_text("utf-8")
