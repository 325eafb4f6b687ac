"""The one error that users are meant to see, and the wording that messages share."""

from collections.abc import Iterable


class LanmuError(ValueError):
    """Bad input. The message names the file or option, the cause and the fix."""


def some(items: Iterable[object], most: int = 5) -> str:
    """some("abcd", 2) == "a, b and 2 more"."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def plural(count: int, noun: str) -> str:
    """plural(1200, "category") == "1,200 categories"."""
    if count != 1:
        noun = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun}"
