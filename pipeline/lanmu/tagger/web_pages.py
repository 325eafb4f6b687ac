"""The article's text from a web page or from a piece of HTML, with Resiliparse."""

import re
from typing import Any

_MARKUP = re.compile(
    r"</(?:html|body|p|div|span|a|b|strong|em|font|li|td|h[1-6]|section|article)\s*>"
    r"|<br\s*/?>|<!doctype html|<p>",
    re.IGNORECASE,
)
_WHOLE_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*){0,9}<(?:!doctype|html|head|body)\b", re.I | re.S
)
# A "<" that opens no tag, as in "a<b 且 c>d"
_STRAY_BRACKET = re.compile(r"""<(?!!|/?[A-Za-z][\w:-]*(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>)""", re.ASCII)
_RAW_TEXT_TAGS = ("script", "style", "title", "textarea")
_INLINE = ("h1", "b", "strong", "em")
_INVISIBLE = ["[hidden]", "[style*='display:none']", "[style*='display: none']"]


def is_html(text: str) -> bool:
    return "<" in text and bool(_MARKUP.search(text))


def article_text(text: str) -> str:
    """The HTML's text, without its markup, scripts, styles and menus."""
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    text = text.replace("\0", "").encode(errors="ignore").decode()
    is_page = bool(_WHOLE_PAGE.match(text))
    tree = HTMLTree.parse(text if is_page else _escaped(text))
    if tree.body is None:
        return ""
    if is_page:
        _hide_link_lists(tree.body)
    options = {"list_bullets": False, "alt_texts": False, "comments": False}
    # A page that has no main content, such as a one-line notice, is read whole.
    main = extract_plain_text(tree, main_content=True, skip_elements=_INVISIBLE, **options) if is_page else ""
    return str(main or extract_plain_text(tree, skip_elements=["nav", "footer", "aside"], **options))


def _escaped(fragment: str) -> str:
    """The fragment with what only looks like a tag turned into text. The parser would swallow it."""
    for tag in _RAW_TEXT_TAGS:
        if f"</{tag}" not in fragment.lower():
            fragment = re.sub(f"(?i)<(?={tag})", "&lt;", fragment)
    return _STRAY_BRACKET.sub("&lt;", fragment)


def _hide_link_lists(body: Any) -> None:
    """Hide the links of elements that hold little else: menus, and the headlines of other articles.

    The library knows these by the names of their classes, which many Chinese sites do not spell in English.
    """
    links: dict[Any, list[Any]] = {}
    for link in body.query_selector_all("a[href]"):
        links.setdefault(link.parent, []).append(link)
    # A link that has an inline element to itself may stand in the middle of a sentence.
    for parent, own_links in links.items():
        if parent.tag not in _INLINE and _is_link_list(parent, own_links):
            for link in own_links:
                link["hidden"] = "hidden"  # Removing it would take ten times as long.


def _is_link_list(parent: Any, links: list[Any]) -> bool:
    linked, text = sum(_letters(link.text) for link in links), parent.text
    return linked > 0.7 * _letters(text[: 20 * linked + 200])


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))
