"""Finding a table's header, and the names of columns that lanmu knows."""

import re
from collections.abc import Collection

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
