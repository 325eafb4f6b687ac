"""Category names: Sogou's codes, the spellings of one category, labels that name several, and --rename."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from lanmu.base.cleaning import simplify_words
from lanmu.base.messages import LanmuError, list_names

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


class Renames:
    """Made from pairs such as "科技=IT". An old name may be in any spelling of its category."""

    def __init__(self, pairs: Iterable[str]) -> None:
        self.new_names: dict[str, str] = {}  # by the old name's key
        self.old_names: dict[str, str] = {}  # the same, as they were typed
        for pair in pairs:
            old, _, new = pair.partition("=")
            earlier = self.new_names.setdefault(category_key(old), new)
            self.old_names[category_key(old)] = old
            if category_key(earlier) != category_key(new):
                raise LanmuError(
                    "--rename: {old} would become both {earlier} and {new}. Give it one new name.",
                    old=old,
                    earlier=earlier,
                    new=new,
                )
        self._new_keys = set(map(category_key, self.new_names.values()))
        self._check_no_chain()

    def _check_no_chain(self) -> None:
        """In a=b,b=c, a may be meant to become b or c. A swap, as in a=b,b=a, has only one meaning."""
        for old_key, new in self.new_names.items():
            following = self.new_names.get(category_key(new), new)
            if category_key(following) not in (category_key(new), old_key):
                old = self.old_names[old_key]
                raise LanmuError(
                    "--rename: {old} becomes {new}, which itself becomes {following}. Give each category "
                    "its final name, as in {old}={following}.",
                    old=old,
                    new=new,
                    following=following,
                )

    def apply(self, label: str) -> str:
        """The category of a document that has this label in its corpus."""
        return self.new_names.get(category_key(label), label) if self.new_names else label

    def update(self, category: str) -> str:
        """The same for a name that the user chose from lanmu's own list, which may be a new name already."""
        return category if category_key(category) in self._new_keys else self.apply(category)

    def check_exist(self, labels: Iterable[str]) -> None:
        present = {category_key(label): display_name(label) for label in labels}
        if missing := [old for key, old in self.old_names.items() if key not in present]:
            raise LanmuError(
                "--rename: the corpus has no {missing}. Choose from {names}, or give --rename none.",
                missing=list_names(missing),
                names=list_names(present.values(), 20),
            )
