"""Traditional Chinese to Simplified, with OpenCC."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

_HAN = re.compile("[\u4e00-\u9fff]")


@cache
def converter(configuration: str) -> Any:
    import opencc

    return opencc.OpenCC(configuration)


def simplify(text: str) -> str:
    """One character for one, so that each word keeps its place in the original text.

    Taiwan's variants are included, but not its own terms: 軟體 becomes 软体, and not 软件.
    """
    simplified: str = converter("tw2s").convert(text)
    if len(simplified) == len(text):
        return simplified
    return "".join(converter("t2s").convert(char)[:1] or char for char in text)


def simplify_words(words: Sequence[str]) -> list[str]:
    """A list's words in Simplified Chinese. In a mostly Simplified list, words such as 著 and 乾 stay."""
    are_traditional = [_has_unusual_character(word) for word in words]
    is_traditional_list = 5 * sum(are_traditional) >= len(words) > 0
    return [
        simplify(word) if is_traditional or (is_traditional_list and _HAN.search(word)) else word
        for word, is_traditional in zip(words, are_traditional, strict=True)
    ]


def _has_unusual_character(word: str) -> bool:
    """Whether a character is outside GB2312, the everyday Simplified set. If not, OpenCC need not load."""
    han = "".join(_HAN.findall(word))
    return len(han.encode("gb2312", "ignore")) < 2 * len(han) and word.isprintable()
