"""Deciding which of a table's columns hold the text, the category and the id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median

from lanmu.base.messages import LanmuError, list_names, tr
from lanmu.corpus.request import Request
from lanmu.corpus.tables.answer_sheet import AnswerBlock, find_answer_blocks
from lanmu.corpus.tables.columns import (
    BODIES,
    IDS,
    LABELS,
    SUMMARIES,
    TITLES,
    Column,
    columns_of,
    find_header,
    is_number,
    longest_texts,
    looks_like_a_name,
    plain_name,
)
from lanmu.corpus.tables.quoting import usual_width

Rows = list[list[str]]
MIN_TEXT_LENGTH = 8  # Names of people and outlets are shorter.


class NoLabelColumn(LanmuError):
    """No column could be the category."""


@dataclass(frozen=True)
class Layout:
    title_rows: int  # how many rows above the table are not blank
    header: list[str] | None
    columns: list[Column]
    texts: list[Column]
    label: Column | None  # It is found even when the categories may come from names instead.
    id: Column | None
    answers: Sequence[AnswerBlock] = ()  # The categories come from these if there is no `label`.


@dataclass
class LayoutFinder:
    """Lays a table out from a sample of its first rows that are not blank."""

    path: str
    sample: Rows
    stored_header: list[str] | None  # for a format that names its columns apart from its rows
    usually_has_header: bool
    sample_of_all_rows: Callable[[], Rows]
    request: Request

    def find(self) -> Layout:
        title_rows, header, rows = self._split_off_header()
        columns = columns_of(rows, header, len(header) if header else self._width(rows))
        given_label = self._given_label(columns)
        answers = find_answer_blocks(columns, given_label)
        added = [columns[place] for block in answers for place in block.places.values()]
        texts = self._text_columns(columns, [given_label, *added])
        free = [column for column in columns if column not in texts + added]
        # Beside lanmu's answers, only its name can tell a column of labels from one such as the outlet.
        label = given_label or self._label_column([c for c in free if c.name in LABELS] if answers else free)
        label = None if label in added else label
        if self.request.needs_labels and label is None and not answers:
            error = self._unclear(columns, tr("lanmu cannot tell which column holds the category."))
            is_hopeless = not any(column.is_repeated or column.name in LABELS for column in columns)
            raise NoLabelColumn(error.template, **error.values) if is_hopeless else error
        if label in texts:
            raise self._unclear(columns, tr("the text and the category are the same column."))
        # In text<TAB>id, the id is that of the category.
        own_id = next(
            (
                column
                for column in columns
                if column.name in IDS and (not label or column.index != label.index)
            ),
            None,
        )
        layout = Layout(title_rows, header, columns, texts, label, own_id, answers)
        return (
            _with_first_row_as_header(layout) if not header and self._starts_with_header(layout) else layout
        )

    def _split_off_header(self) -> tuple[int, list[str] | None, Rows]:
        """The number of title rows, the header if it has a known name in it, and the rows below."""
        if self.stored_header:
            return 0, self.stored_header, self.sample
        options, trained = self.request.options, self.request.trained_columns
        asked = f"{options.text_column or ''},{options.label_column or ''}".split(",")
        names = [name for name in asked if name and not name.isdigit()] + (trained.names if trained else [])
        start, has_header = find_header(self.sample, names)
        if not has_header:
            start *= self.request.needs_labels  # With no label to miss, nothing tells a title from a text.
            return start, None, self.sample[start:]
        if self.request.needs_labels and start + 1 == len(self.sample):
            raise LanmuError("{path}: the table has a header and no rows. Export it again.", path=self.path)
        return start, self.sample[start], self.sample[start + 1 :]

    def _width(self, rows: Rows) -> int:
        width, share = usual_width(rows)
        are_plain_lines = (
            share < 0.9 and not self.request.needs_labels and not self.request.option("text_column")
        )
        return 1 if are_plain_lines else width  # Some plain lines hold a comma.

    def _unclear(self, columns: list[Column], problem: str) -> LanmuError:
        examples = (f"{title_of(column)} ({next(iter(column.cells), '')[:12]})" for column in columns)
        options = tr("--text-column and --label-column") if self.request.needs_labels else "--text-column"
        return LanmuError(
            "{path}: {problem} It has {examples}. Give {options} a name or a number.",
            path=self.path,
            problem=problem,
            examples=list_names(examples, 12),
            options=options,
        )

    def _column_called(self, name: str, columns: list[Column]) -> Column:
        by_name = {str(column.index + 1): column for column in columns}
        by_name |= {column.name: column for column in reversed(columns) if column.name}
        if plain_name(name) not in by_name:
            raise self._unclear(columns, tr("no column is called {name}.", name=name))
        return by_name[plain_name(name)]

    def _given_label(self, columns: list[Column]) -> Column | None:
        name = self.request.option("label_column")
        return self._column_called(name, columns) if name else None

    def _text_columns(self, columns: list[Column], taken: list[Column | None]) -> list[Column]:
        if names := self.request.option("text_column"):
            return [self._column_called(name, columns) for name in names.split(",")]
        free = [column for column in columns if column not in taken]
        texts = self._trained_columns(columns) or _texts_by_name(free) or _texts_by_content(free)
        if not texts:
            raise self._unclear(columns, tr("lanmu cannot tell which column holds the text."))
        return texts

    def _trained_columns(self, columns: list[Column]) -> list[Column]:
        """The columns that the model was trained on, if this table has them."""
        trained = self.request.trained_columns
        if trained is None:
            return []
        by_name = {column.name: column for column in columns if column.name}
        if trained.names and all(plain_name(name) in by_name for name in trained.names):
            return [by_name[plain_name(name)] for name in trained.names]
        # A model that was trained without a header knows only the places of its columns.
        if trained.width == len(columns) and not trained.names and not by_name:
            same_places = [columns[number - 1] for number in trained.numbers]
            if all(column.amount_of_text and column.mean_length >= MIN_TEXT_LENGTH for column in same_places):
                return same_places
        return []

    def _label_column(self, free: list[Column]) -> Column | None:
        filled = [column for column in free if column.values]
        named = [column for column in filled if column.name in LABELS]
        if self.request.is_new_text:
            return named[0] if named else None
        if not named and len(filled) == 1 and self.request.needs_labels:
            (only,) = filled
            could_repeat = len(only.cells) < 10 or len(only.values) < len(only.cells)
            return only if could_repeat and not only.is_detail else None
        candidates = [column for column in named if not column.is_keywords] or named
        candidates = candidates or [
            column for column in filled if column.is_repeated and not column.is_detail
        ]
        if len(candidates) > 1 and any(len(column.values) == 1 for column in candidates):
            candidates = self._with_cells_from_all_rows(candidates)
        return _one_grouping([column for column in candidates if len(column.values) > 1] or candidates)

    def _with_cells_from_all_rows(self, columns: list[Column]) -> list[Column]:
        """In a table that is sorted by category, the first rows all have the same one."""
        further = columns_of(self.sample_of_all_rows(), None, max(column.index for column in columns) + 1)
        return [replace(column, cells=column.cells + further[column.index].cells) for column in columns]

    def _starts_with_header(self, layout: Layout) -> bool:
        """Whether the first row is a header of names that lanmu does not know."""
        first_text, *texts = layout.texts[0].cells or [""]
        if len(texts) >= 3 and any(_is_word_over_numbers(column.cells) for column in layout.columns):
            return True
        if not self.usually_has_header or not texts:
            return False
        is_short = len(first_text) <= min(12, median(map(len, texts)) / 2)
        if layout.label and len(texts) >= 3:
            first_label, *labels = layout.label.cells
            return is_short and first_label not in labels
        if looks_like_a_name(first_text, texts):
            return True
        if (
            is_short
            and 0 < len(first_text) <= 4
            and first_text.isalnum()
            and not self.request.option("text_column")
        ):
            raise LanmuError(
                "{path}: its first row, {first_text}, may be a header or a document. Give --text-column "
                "{first_text} if it is a header, or --text-column {number} if not.",
                path=self.path,
                first_text=first_text,
                number=layout.texts[0].index + 1,
            )
        return False


def title_of(column: Column) -> str:
    return column.title or f"#{column.index + 1}"


def _texts_by_name(columns: list[Column]) -> list[Column]:
    """The title and the body. A summary stands in for a body that is missing."""
    titles, summaries, bodies = (
        [c for c in columns if c.name in names] for names in (TITLES, SUMMARIES, BODIES)
    )
    if not bodies and summaries and set(longest_texts(columns)) <= {*titles, *summaries}:
        bodies = summaries
    filled = [column for column in bodies if column.values]
    # Bodies that are never filled in the same row are one column under several names.
    overlap = any(
        sum(map(bool, cells)) > 1 for cells in zip(*(column.cells for column in filled), strict=True)
    )
    if overlap:
        bodies = longest_texts(filled)
    return titles + bodies if bodies and (len(bodies) == 1 or not overlap) else []


def _texts_by_content(columns: list[Column]) -> list[Column]:
    """The one column with much the most text, after the title if there is one."""
    if len(columns) == 1:
        return columns
    longest = longest_texts(columns) or [column for column in columns if column.is_keywords]
    titles = [column for column in columns if column.name in TITLES and column not in longest]
    return titles + longest if len(longest) == 1 else []


def _one_grouping(columns: list[Column]) -> Column | None:
    """If a table has both a code column and a name column for the same groups, the one with the names."""
    groups = len(set(zip(*(column.cells for column in columns), strict=True)))
    if not columns or any(len(set(column.cells)) != groups for column in columns):
        return None
    return min(columns, key=lambda column: column.is_numbers)


def _is_word_over_numbers(cells: list[str]) -> bool:
    top, *below = cells
    return not is_number(top) and all(map(is_number, below)) and any(below)


def _with_first_row_as_header(layout: Layout) -> Layout:
    columns = [Column(column.index, column.cells[0], column.cells[1:]) for column in layout.columns]
    texts = [columns[column.index] for column in layout.texts]
    label = layout.label and columns[layout.label.index]
    return Layout(
        layout.title_rows, [column.title for column in columns], columns, texts, label, None, layout.answers
    )
