"""Classifying new text, a batch at a time."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lanmu.base.decoding import file_lines, stream_lines
from lanmu.base.errors import LanmuError
from lanmu.corpus import tables
from lanmu.corpus.document import Document, Reading, check_length
from lanmu.corpus.listing import check_is_text, is_text, readable, walk
from lanmu.segment.store import tag_contents
from lanmu.train.model import Model

STANDARD_INPUT = Path("-")
OPENING, LONG_FILE = 24, 30_000
DAMAGED = "damaged file"


class Prediction(NamedTuple):
    id: str
    category: str | None
    confidence: float | None  # of the likeliest category, even where it is withheld
    top: list[tuple[str, float]]
    reason: str | None  # why there is no category
    opening: str


def _missing(path: Path) -> LanmuError:
    return LanmuError(f"{path}: no such file or folder. Check the path, or pipe the text itself in.")


def is_typed(paths: Sequence[Path]) -> bool:
    return list(paths) == [STANDARD_INPUT] and sys.stdin.isatty()


def input_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """The lines of a file or of standard input, without their endings."""
    if path != STANDARD_INPUT:
        if not path.exists():
            raise _missing(path)
        lines = file_lines(path, encoding)
    elif is_typed([path]):
        lines = iter(sys.stdin)
    else:
        lines = stream_lines(sys.stdin.buffer, "standard input", encoding)
    for number, line in enumerate(lines, 1):
        check_length(f"{path}, line {number}", line)
        yield line.rstrip("\r\n")


def new_documents(
    paths: Sequence[Path], by_line: bool, reading: Reading, notes: list[str]
) -> Iterator[Document]:
    """A document per file, per table row, or per line with `by_line` and on standard input."""
    # Windows' shells leave wildcards to the program.
    paths = [found for path in paths for found in ([path] if os.path.exists(path) else _matches(path))]  # noqa: PTH110
    for path in paths:
        if path.is_file():
            check_is_text(path)
    return _documents(paths, by_line, reading, notes)


def _matches(pattern: Path) -> list[Path]:
    found = [pattern] if pattern == STANDARD_INPUT else sorted(map(Path, glob.glob(str(pattern))))  # noqa: PTH207
    if not found:
        raise _missing(pattern)
    return found


def _documents(
    paths: Sequence[Path], by_line: bool, reading: Reading, notes: list[str]
) -> Iterator[Document]:
    for path in paths:
        if path == STANDARD_INPUT:
            for number, line in enumerate(input_lines(path, reading.encoding), 1):
                yield Document(str(number), "", number, line)
            continue
        is_long_file = path.is_file() and path.stat().st_size > LONG_FILE
        for file in walk(path) if path.is_dir() else [str(path)]:
            name = readable(file)
            if not is_text(file):
                notes.append(f"Not text, so not read: {name}.")
            elif by_line:
                for number, line in enumerate(input_lines(Path(file), reading.encoding), 1):
                    yield Document(f"{name}:{number}", "", number, line)
            elif file.lower().endswith(tables.SUFFIXES) or reading.text_column or reading.separator:
                yield from tables.read_table(Path(file), reading, notes, labelled=False)
            else:
                if is_long_file:
                    notes.append(f"{name} was taken as one document. If each line is one, give --lines.")
                yield Document(name, "", None, path=file)


def predict_batch(
    contents: list[tuple[str, str | bytes]], model: Model, encoding: str | None, top: int, least: float
) -> list[Prediction]:
    tagged = tag_contents(contents, encoding, model.user_words)
    scores = model.score(tagged, np.arange(len(contents)))
    order = np.argsort(-scores.values, axis=1, kind="stable")[:, :top]
    chances = np.take_along_axis(model.probabilities(scores), order, axis=1).round(6)
    names = np.array(model.categories, object)[order]
    predictions = []
    for (name, content), categories, confidences, known, damaged in zip(
        contents,
        names.tolist(),
        chances.tolist(),
        scores.evidence.tolist(),
        tagged["damaged"].tolist(),
        strict=True,
    ):
        opening = content[:OPENING] if isinstance(content, str) else ""
        if not known:
            reason = DAMAGED if damaged else "no known word"
            predictions.append(Prediction(name, None, None, [], reason, opening))
            continue
        ranked = list(zip(categories, confidences, strict=True))
        category, doubt = (
            (categories[0], None) if confidences[0] >= least else (None, "below --min-confidence")
        )
        predictions.append(Prediction(name, category, confidences[0], ranked, doubt, opening))
    return predictions
