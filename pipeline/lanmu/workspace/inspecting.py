"""Finding the model for `lanmu inspect`, and writing its table of words."""

from contextlib import suppress
from dataclasses import fields
from itertools import chain
from pathlib import Path

from lanmu.base.errors import LanmuError
from lanmu.base.files import check_is_new, creating
from lanmu.base.messages import Note
from lanmu.sheets.writing import NewSheet, check_sheet_name, write_sheets
from lanmu.train.inspection import inspect_model, telling_words
from lanmu.train.storage import load_model
from lanmu.train.telling import TellingWord
from lanmu.workspace.choosing import best_kind
from lanmu.workspace.folder import not_trained
from lanmu.workspace.pipeline import Pipeline, model_file
from lanmu.workspace.results import InspectResult


def saved_model_file(pipeline: Pipeline, name: str | None) -> Path:
    """The file that `predict` would use, as it is."""
    name, work = name or best_kind(pipeline), pipeline.work
    final = work.has_file(model_file(name, final=True))
    if not work.has_file(model_file(name, final)):
        raise not_trained(work.path, name, [name])
    with suppress(LanmuError):  # A model can be inspected when its corpus is gone.
        if not pipeline.is_model_current(name, final):
            pipeline.on_event(Note("inspected_outdated", name))
    return work.path / model_file(name, final)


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
