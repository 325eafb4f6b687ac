"""Plain text that is safe in a terminal, and tables that line up with Chinese in them."""

import re
from collections.abc import Container, Sequence

# Control characters, and those that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str) -> str:
    r"""safe("\x1b[2J") shows the four characters \x1b, and does not clear the screen."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # --help does not wait for its tables.

    return max(wcswidth(text), 0)


def padded(text: str, columns: int, *, left: bool = True) -> str:
    gap = " " * (columns - width(text))
    return text + gap if left else gap + text


def table(rows: Sequence[Sequence[str] | None], left: Container[int] = (0,)) -> str:
    """None draws a rule. Columns other than `left` are flush right."""
    cells = [row and [safe(cell) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*filter(None, cells), strict=True)]
    rule = "-" * (sum(widths) + 2 * len(widths) - 2)
    return "\n".join(
        "  ".join(padded(cell, widths[index], left=index in left) for index, cell in enumerate(row)).rstrip()
        if row
        else rule
        for row in cells
    )


def percent(share: float, places: int = 1) -> str:
    return f"{100 * share:.{places}f}%"
