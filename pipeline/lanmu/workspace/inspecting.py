"""`lanmu inspect`: reading a model's file, and writing its table of words."""

from dataclasses import fields
from itertools import chain
from pathlib import Path

from lanmu.base.files import check_is_new, creating
from lanmu.tools.inspection import inspect_model, telling_words
from lanmu.tools.sheets.writing import NewSheet, check_sheet_name, write_sheets
from lanmu.train.storage import load_model
from lanmu.train.telling import TellingWord
from lanmu.workspace.results import InspectResult


def inspect_file(path: Path, top: int, output: Path | None) -> InspectResult:
    model = load_model(path)
    if output:
        check_sheet_name(output)
        check_is_new(output)
        rows = chain(
            [[field.name for field in fields(TellingWord)]],
            (tuple(vars(one).values()) for one in telling_words(model, None)),
        )
        with creating(output) as file:
            write_sheets([NewSheet("words", rows, widths=dict.fromkeys(range(7), 14))], file, output)
    return InspectResult(inspect_model(model, path, top), model)
