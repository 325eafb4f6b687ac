"""Finding a table's header, its label column and its text columns."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from lanmu.base.errors import LanmuError, some
from lanmu.corpus.delimited import usual_width
from lanmu.corpus.document import Reading

LABELS = {
    *("label", "labels", "labeldesc", "labelname", "category", "categoryname", "cat", "class", "classname"),
    *(
        "topic",
        "channel",
        "section",
        "target",
        "类别",
        "类别名称",
        "分类",
        "分类名称",
        "标签",
        "类目",
        "栏目",
    ),
    *("频道", "主题", "新闻类别", "新闻分类", "類別", "分類", "標籤"),
}
BODIES = {
    *("text", "content", "contents", "sentence", "body", "article", "document", "review"),
    *("内容", "正文", "文本", "文章", "句子", "新闻内容", "新闻正文", "文本内容", "內容"),
}
TITLES = {"title", "headline", "标题", "新闻标题", "標題"}
IDS = {"id", "docid", "编号", "序号"}
NOT_TEXT = {"url", "link", "keywords", "tags", "source", "author", "链接", "网址", "关键词", "来源", "作者"}
HEADER_ROWS, MOST_TITLE_ROWS = 30, 4
LONGEST_LABEL = 60


@dataclass
class Layout:
    first_row: int
    header: list[str] | None
    width: int
    texts: list[int]
    label: int | None
    id: int | None

    def name(self, column: int) -> str:
        return (self.header and self.header[column].strip()) or f"column {column + 1}"


def _plain(name: str) -> str:
    return "".join(name.lower().replace("_", " ").split()).strip("\ufeff")


def find_layout(file: Path, rows: list[list[str]], reading: Reading, labelled: bool) -> Layout:
    """Lay out a table from its first non-blank rows. New text, which is not `labelled`, needs no label."""
    asked = f"{reading.text_column or ''},{reading.label_column or ''},{reading.usual_text or ''}".split(",")
    known = LABELS | BODIES | TITLES | IDS | {_plain(name) for name in asked if name and not name.isdigit()}
    first, header = _find_header(rows, known)
    if not (labelled or header):  # With no label to miss, nothing tells a title from a text.
        first = 0
    if labelled and first == len(rows):
        raise LanmuError(f"{file}: the table has a header and no rows. Export it again.")
    width, share = (len(header), 1.0) if header else usual_width(rows[first:])
    if not labelled and share < 0.9 and not reading.text_column:
        width = 1  # Plain lines, some of which hold a comma.
    layout = Layout(first, header, width, [], None, None)
    cells = [
        [row[column].strip() if column < len(row) else "" for row in rows[first:]] for column in range(width)
    ]
    names = [_plain(name) for name in header or []]

    def named(group: set[str]) -> list[int]:
        return [column for column, name in enumerate(names) if name in group]

    def unclear(problem: str) -> LanmuError:
        listed = (f"{layout.name(at)} ({cells[at][0][:12] if cells[at] else ''})" for at in range(width))
        options = "--text-column and --label-column" if labelled else "--text-column"
        return LanmuError(f"{file}: {problem}. It has {some(listed, 12)}. Give {options} a name or a number.")

    def column_of(name: str) -> int:
        if _plain(name) in names:
            return names.index(_plain(name))
        if name.strip().isdecimal() and 1 <= int(name) <= width:
            return int(name) - 1
        raise unclear(f"no column is called {name}")

    layout.id = next(iter(named(IDS)), None)
    if labelled and reading.label_column:
        layout.label = column_of(reading.label_column)
    usual = (reading.usual_text or "\0").split(",")
    if reading.text_column:
        layout.texts = [column_of(name) for name in reading.text_column.split(",")]
    elif all(_plain(name) in names for name in usual):
        layout.texts = [column_of(name) for name in usual]
    else:
        free = [column for column in range(width) if column != layout.label]
        layout.texts = [column for column in named(TITLES) + named(BODIES) if column in free]
        if len(named(BODIES)) != 1:
            likely = _likely_texts(
                [column for column in free if column not in named(LABELS | NOT_TEXT)], cells
            )
            if len(likely) != 1 or (layout.texts and likely[0] not in layout.texts):
                raise unclear("cannot tell which column holds the text")
            layout.texts = likely
    if labelled and layout.label is None:
        free = [column for column in range(width) if column not in layout.texts and any(cells[column])]
        likely = [column for column in named(LABELS) if column in free] or _likely_labels(free, cells)
        layout.label = _one_of(likely, cells)
        if layout.label is None:
            raise unclear("cannot tell which column holds the category")
        if layout.label == layout.id:  # text<TAB>id
            layout.id = None
    if layout.label in layout.texts:
        raise unclear("the text and the category are the same column")
    if not header and _starts_with_header(file, layout, cells):
        layout.first_row, layout.header = first + 1, [column[0] for column in cells]
    return layout


def _find_header(rows: list[list[str]], known: set[str]) -> tuple[int, list[str] | None]:
    """The first row of data, and the header above it if there is one with a known name in it."""
    for index, row in enumerate(rows[:HEADER_ROWS]):
        if len(set(map(_plain, row)) & known) >= 2:
            return index + 1, row

    def filled(row: list[str]) -> list[int]:
        return [column for column, cell in enumerate(row) if cell.strip()]

    def recurs(index: int, column: int) -> bool:
        cell = rows[index][column : column + 1]
        return any(row[column : column + 1] == cell and row != rows[index] for row in rows[index + 1 :])

    # A title fills one cell. So does a row without text, but its label comes again.
    for index, row in enumerate(rows[: MOST_TITLE_ROWS + 1]):
        columns = filled(row)
        if any(_plain(row[column]) in known and not recurs(index, column) for column in columns):
            return index + 1, row
        if len(columns) > 1 or recurs(index, columns[0]):
            return index, None
    return 0, None


def _is_number(cell: str) -> bool:
    return not cell.strip("0123456789.-:/ ")


def _likely_texts(columns: list[int], cells: list[list[str]]) -> list[int]:
    """Columns of words, not numbers, that are nearly as long as the longest."""
    lengths = {
        column: sum(len(cell) for cell in set(cells[column]) if not _is_number(cell)) for column in columns
    }
    return [column for column in columns if lengths[column] and 2 * lengths[column] >= max(lengths.values())]


def _likely_labels(columns: list[int], cells: list[list[str]]) -> list[int]:
    """Columns of short values that repeat."""
    if len(columns) == 1:
        values = cells[columns[0]]
        return columns if len(values) < 10 or len(set(values)) < len(values) else []
    repeating = [
        column
        for column in columns
        if 2 * len(set(cells[column])) <= len(cells[column]) and max(map(len, cells[column])) <= LONGEST_LABEL
    ]
    return [column for column in repeating if len(set(cells[column])) > 1] or repeating


def _one_of(columns: list[int], cells: list[list[str]]) -> int | None:
    """Where the columns only name the same groups in different ways, the one in words."""
    groups = len(set(zip(*(cells[column] for column in columns), strict=True)))
    if not columns or any(len(set(cells[column])) != groups for column in columns):
        return None
    return min(columns, key=lambda column: all(map(_is_number, cells[column])))


def _starts_with_header(file: Path, layout: Layout, cells: list[list[str]]) -> bool:
    """A header of unknown names: a word over numbers or, where headers are usual, over far longer texts."""
    if len(cells[0]) < 4:
        return False
    if any(not _is_number(top) and all(map(_is_number, rest)) and any(rest) for top, *rest in cells):
        return True
    if layout.label is None or file.suffix.lower() not in (".csv", ".xlsx"):
        return False
    (label, *labels), (text, *texts) = cells[layout.label], cells[layout.texts[0]]
    return label not in labels and len(text) <= min(12, median(map(len, texts)) / 2)
