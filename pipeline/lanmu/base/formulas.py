"""Keeping a spreadsheet from running a cell of a CSV file as a formula."""

import re

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def without_formula(text: str) -> str:
    """without_formula("=1+1") == "'=1+1" """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unmarked(cell: str) -> str:
    """The text of a cell that `without_formula` may have marked."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
