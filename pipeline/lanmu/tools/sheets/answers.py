"""A table of new text with the answers beside it. The rows pass through one at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import cast

from lanmu.base.decoding import decode
from lanmu.base.messages import later, tr
from lanmu.corpus.categories import display_name
from lanmu.corpus.document import Content, Document
from lanmu.corpus.sheet_format import ANSWER_COLUMNS, TextKey, correction_choices, free_names
from lanmu.corpus.tables.table import ABOVE, HEADER, LaidOutTable, TableRow
from lanmu.tools.predict import CHECK_BELOW, Prediction
from lanmu.tools.sheets.writing import NewSheet, Row, cut_to_fit

COLUMN_WIDTH = 14
CORRECTION = ANSWER_COLUMNS.index("correction")
REASONS = {
    "no known word": later("no known word"),
    "damaged file": later("damaged file"),
    "gibberish": later("gibberish"),
    "below --min-confidence": later("below --min-confidence"),
    "below --precision": later("below --precision"),
}


@dataclass(slots=True)
class Answered:
    document: Document
    content: Content
    prediction: Prediction


@dataclass(frozen=True)
class AnswerColumns:
    """The columns that are added."""

    categories: list[str]
    top: int
    has_cutoff: bool
    encoding: str | None  # of documents that are files

    @property
    def names(self) -> list[str]:
        ranks = range(2, self.top + 1)
        return [*ANSWER_COLUMNS, *(f"{name}_{rank}" for rank in ranks for name in ("category", "confidence"))]

    @property
    def choices(self) -> list[str]:
        return correction_choices(self.categories)

    def cells(self, prediction: Prediction, texts: list[str]) -> Row:
        """`texts` are the cells that were classified."""
        best, runner_up = [display_name(name) for name, _ in prediction.top[:2]] or ["", ""]
        category, best_guess = (best, "") if prediction.category else ("", best)
        if prediction.confidence is None:
            check = reason_text(prediction.reason or "")
        else:
            is_doubtful = prediction.reason if self.has_cutoff else prediction.confidence < CHECK_BELOW
            check = tr("low confidence") if is_doubtful else ""
        others = [
            cell for name, chance in prediction.top[1 : self.top] for cell in (display_name(name), chance)
        ]
        key = str(TextKey.of(filter(str.strip, texts), category)) if any(map(str.strip, texts)) else ""
        return [category, prediction.confidence, runner_up, best_guess, check, "", key, *others]


@dataclass(frozen=True)
class AnsweredTable:
    table: LaidOutTable
    # Each of its rows, and the cells to add. Most titles and blank rows get none.
    rows: Iterator[tuple[Row, Row]]


def answered_tables(answers: Iterable[Answered], columns: AnswerColumns) -> Iterator[AnsweredTable]:
    """The answers must all be for rows of tables. Go through each table's rows before taking the next."""
    for table, own in groupby(answers, lambda answer: cast(TableRow, answer.document).table):
        yield AnsweredTable(table, _rows(table, own, columns))


def _rows(
    table: LaidOutTable, answers: Iterator[Answered], columns: AnswerColumns
) -> Iterator[tuple[Row, Row]]:
    layout, answer = table.layout, next(answers, None)
    for number, row in table.numbered_rows():
        while answer and (answer.document.number or 0) < number:
            answer = next(answers, None)
        if number == HEADER:
            yield row, free_names(columns.names, row)
        elif number == ABOVE or not any(map(str.strip, row)):
            yield row, []
        else:
            assert answer and answer.document.number == number
            row = row if len(row) == len(layout.columns) else table.fitted(row, number)
            yield row, columns.cells(answer.prediction, [row[column.index] for column in layout.texts])


def as_new_sheet(answered: AnsweredTable, columns: AnswerColumns) -> NewSheet:
    layout, width = answered.table.layout, len(answered.table.layout.columns)
    return NewSheet(
        name=answered.table.table.sheet or "Sheet1",
        rows=([*row, *added] for row, added in answered.rows),
        has_header=bool(layout.header) and not layout.title_rows,
        widths=dict.fromkeys(range(width + len(columns.names)), COLUMN_WIDTH),
        choices={width + CORRECTION: columns.choices},
    )


def listing_sheet(answers: Iterable[Answered], columns: AnswerColumns) -> NewSheet:
    """For documents that are not the rows of one file: each one's id and text, and its answer."""

    def row(answer: Answered) -> Row:
        body = answer.content.body
        text = cut_to_fit(
            (decode(body, columns.encoding) if isinstance(body, bytes) else body) or ""
        ).replace("\0", "")
        return [answer.content.id, text, *columns.cells(answer.prediction, [text])]

    rows = chain([["id", "text", *columns.names]], map(row, answers))
    return NewSheet("Sheet1", rows, widths={0: 24, 1: 60}, choices={2 + CORRECTION: columns.choices})


def reason_text(reason: str) -> str:
    """Why a text has no category."""
    return tr(REASONS[reason])
