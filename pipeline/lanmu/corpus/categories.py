"""Category names: Sogou's codes, the spellings that mean one category, and labels that name several."""

import re
import unicodedata
from collections.abc import Collection

from lanmu.base.traditional import simplify_words

MAX_CATEGORIES = 1000
SOGOU_NAMES = {
    "C000007": "汽车",
    "C000008": "财经",
    "C000010": "IT",
    "C000013": "健康",
    "C000014": "体育",
    "C000016": "旅游",
    "C000020": "教育",
    "C000022": "招聘",
    "C000023": "文化",
    "C000024": "军事",
}
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_FASTTEXT_PREFIX = "__label__"
_BETWEEN_LABELS = re.compile(r"""(?:[,，;；、|/\s\[\]'"]|__label__)+""")


def display_name(category: str) -> str:
    return SOGOU_NAMES.get(category.upper(), category)


def tidy_label(label: str) -> str:
    """A label without the spaces, invisible marks and fastText prefix that are no part of its name."""
    return _INVISIBLE.sub("", label).strip().removeprefix(_FASTTEXT_PREFIX)


def category_key(name: str) -> str:
    """Equal for the spellings of one category: "Sports" and "sports.", or C000008, 财经 and 財經."""
    plain = unicodedata.normalize("NFKC", tidy_label(name)).rstrip(".。")
    return display_name(simplify_words([plain])[0]).casefold() or name


def find_multiple_label(labels: Collection[str]) -> str | None:
    """A label that is a list of categories, such as "体育,财经". "体育/足球" is only a subcategory."""
    parts_of = {label: [part for part in _BETWEEN_LABELS.split(label) if part] for label in labels}
    alone = {parts[0] for parts in parts_of.values() if len(parts) == 1}
    lists = {label: parts for label, parts in parts_of.items() if len(parts) > 1}
    # Words with spaces between them are a phrase, unless each of them is a category too.
    first_parts = {parts[0] for label, parts in lists.items() if label.split(" ") != parts}
    for label, parts in lists.items():
        is_phrase = label.split(" ") == parts
        # A JSON list of labels arrives with a line for each.
        if _FASTTEXT_PREFIX in label or set(parts) <= alone or ("\n" in label and parts[0] in alone):
            return label
        if not is_phrase and (first_parts | alone) & (set(parts[1:]) - {parts[0]}):
            return label
    return None
