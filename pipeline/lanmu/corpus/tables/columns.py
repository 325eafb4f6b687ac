"""Telling what a column holds, from its name in the header and from its cells."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from lanmu.corpus.tables.quoting import usual_width

LABELS = {
    *("label", "labels", "labeldesc", "labelname", "category", "categoryname", "cat", "class", "classname"),
    *("topic", "channel", "section", "target"),
    *("类别", "类别名称", "分类", "分类名称", "标签", "类目", "栏目", "频道", "主题", "新闻类别", "新闻分类"),
    *("類別", "分類", "標籤", "欄目", "頻道", "主題"),
}
BODIES = {
    *("text", "content", "contents", "sentence", "body", "article", "document", "review"),
    *("内容", "正文", "文本", "文章", "句子", "新闻内容", "新闻正文", "文本内容", "內容", "內文"),
}
TITLES = {"title", "headline", "标题", "新闻标题", "標題"}
SUMMARIES = {"brief", "summary", "abstract", "desc", "description", "摘要", "简介", "簡介"}
IDS = {"id", "docid", "编号", "序号", "編號", "序號"}
DETAILS = {
    "url", "link", "keyword", "keywords", "tags", "source", "author", "editor", "date", "time",
    "链接", "网址", "关键词", "关键字", "来源", "作者", "编辑", "日期", "时间", "发布时间", "來源",
    "關鍵詞",
}  # fmt: skip
KNOWN = LABELS | BODIES | TITLES | IDS
# How the names of other columns of text tend to end, as 新闻, 稿件原文 and news_text do.
_NAME_OF_TEXT = re.compile(
    r"\w{0,4}(新闻|新聞|稿件|文本|内容|內容|标题|標題|正文|原文|全文|摘要|评论|文章|语料|数据)\d?"
)
_ENGLISH_NAME = re.compile(r"[A-Za-z][\w .:-]{0,29}", re.ASCII)
SEARCHED_ROWS, MAX_TITLE_ROWS = 30, 4
MAX_LABEL_LENGTH = 60
JUDGED_CELLS, MIN_RECORDS = 200, 4
_LINK = re.compile(r"(https?://|www\.|//)\S+|\S+\.(s?html?|jpg|png)", re.IGNORECASE)
_DATE = re.compile(r"(19|20)\d\d[-/.年]\d\d?[-/.月].{0,20}|\d\d?[-/月]\d\d?日?(/\d{4})? \d\d?:\d\d.*")
_CODE = re.compile(r"(?=.*\d)[\w-]{8,}", re.ASCII)
_KEYWORD_GAP = re.compile(r"[,;；、|]")
_SENTENCE_MARK = re.compile(r"[，。！？!?]|, [a-z]")


def plain_name(name: str) -> str:
    """plain_name(" Label_Name") == "labelname" """
    return "".join(name.lower().replace("_", " ").split()).strip('\ufeff"')


def has_known_name(row: list[str]) -> bool:
    return any(len(cell) < 20 and plain_name(cell) in KNOWN for cell in row)


def looks_like_a_name(cell: str, cells_below: list[str]) -> bool:
    """Whether the first cell of a column of text is worded like the name of such a column."""
    is_english_over_chinese = _ENGLISH_NAME.fullmatch(cell) and not any(
        text.isascii() for text in cells_below if text
    )
    return bool(_NAME_OF_TEXT.fullmatch(cell) or is_english_over_chinese)


def find_header(rows: list[list[str]], other_names: Collection[str]) -> tuple[int, bool]:
    """Where the table starts among these rows, which are not blank, and whether it starts with a header.

    Only a header with a known name in it, or one of `other_names`, is found here.
    """
    known = KNOWN | set(map(plain_name, other_names))
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        if len({plain_name(cell) for cell in row if len(cell) < 100} & known) >= 2:
            return index, True
    # A title fills one cell. So does a row without text, but its label comes again further down.
    for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        filled = [column for column, cell in enumerate(row) if cell.strip()]
        if any(plain_name(row[column]) in known and not _recurs(rows, index, column) for column in filled):
            return index, True
        if len(filled) > 1 or _recurs(rows, index, filled[0]):
            return index, False
    return 0, False


def _recurs(rows: list[list[str]], index: int, column: int) -> bool:
    """Whether a later row has the same cell in this column, and is not merely the same row again."""
    cell = rows[index][column : column + 1]
    return any(row[column : column + 1] == cell and row != rows[index] for row in rows[index + 1 :])


def is_number(cell: str) -> bool:
    """Also true of an empty cell, and of dates and times that are written in digits."""
    return not cell.strip("0123456789.-:/ ")


def _is_keyword_list(cell: str) -> bool:
    keywords = [keyword for keyword in _KEYWORD_GAP.split(cell) if keyword.strip()]
    return len(keywords) > 1 and len(cell) <= 7 * len(keywords) and not _SENTENCE_MARK.search(cell)


@dataclass(eq=False)
class Column:
    index: int
    title: str  # as the header has it, or else empty
    cells: list[str]  # of a sample of the rows, stripped

    @cached_property
    def name(self) -> str:
        return plain_name(self.title)

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells) - {""}

    def _mostly(self, holds: Callable[[str], object], share: float = 0.8) -> bool:
        judged = [cell for cell in self.cells[:: len(self.cells) // JUDGED_CELLS + 1] if cell]
        return bool(judged) and sum(bool(holds(cell)) for cell in judged) >= share * len(judged)

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.values)) / max(len(self.values), 1)

    @cached_property
    def is_numbers(self) -> bool:
        return all(map(is_number, self.values))

    @cached_property
    def is_detail(self) -> bool:
        """Links, dates, keyword lists and the like, which are neither the text nor the category."""
        return (
            self.name in DETAILS
            or self._mostly(_LINK.fullmatch)
            or self._mostly(_DATE.fullmatch)
            or self.is_keywords
        )

    @cached_property
    def is_keywords(self) -> bool:
        return not self.is_repeated and self._mostly(_is_keyword_list, 0.6)

    @cached_property
    def is_repeated(self) -> bool:
        """Short values that come again and again, as categories do."""
        is_short = max(map(len, self.values), default=MAX_LABEL_LENGTH + 1) <= MAX_LABEL_LENGTH
        return is_short and 2 * len(self.values) <= sum(map(bool, self.cells))

    @cached_property
    def amount_of_text(self) -> int:
        """The characters in its different values, or 0 if they are not text."""
        if self.is_detail or self.name in LABELS | IDS or self._mostly(_CODE.fullmatch):
            return 0
        return sum(len(cell) for cell in self.values if not is_number(cell))


def columns_of(rows: list[list[str]], header: list[str] | None, width: int) -> list[Column]:
    return [
        Column(
            index,
            header[index].strip() if header else "",
            [row[index].strip() if index < len(row) else "" for row in rows],
        )
        for index in range(width)
    ]


def longest_texts(columns: list[Column]) -> list[Column]:
    """The columns that have at least half as much text as the one with the most."""
    most = max((column.amount_of_text for column in columns), default=0)
    return [column for column in columns if column.amount_of_text and 2 * column.amount_of_text >= most]


def looks_like_records(rows: list[list[str]]) -> bool:
    """Whether these rows plainly are a table of documents, and not an article with commas."""
    width, share = usual_width(rows)
    if share < 0.9:
        return False
    # A crawled article may have a field's name at the start of each line. A header has several names.
    if len(rows[0]) == width and sum(has_known_name([cell]) for cell in rows[0]) >= 2:
        return True
    columns = columns_of(rows, None, width)
    texts = longest_texts(columns)
    others = [column for column in columns if column not in texts and all(column.cells)]
    has_labels_or_ids = any(column.is_repeated or column.is_numbers for column in others)
    return len(rows) >= MIN_RECORDS and len(texts) == 1 and has_labels_or_ids
