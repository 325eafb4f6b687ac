"""Predictions as a table, CSV or JSON Lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lanmu.base.decoding import BOM
from lanmu.base.errors import LanmuError
from lanmu.base.messages import counted, list_names
from lanmu.cli import console
from lanmu.cli.output import print_csv, write_file
from lanmu.corpus.categories import display_name
from lanmu.report.layout import padded, percent, safe, width
from lanmu.report.spreadsheet import csv_text, text_cell
from lanmu.report.wording import category_name
from lanmu.tagger.batch import Flaw
from lanmu.tagger.documents import check_mostly_words
from lanmu.train.predict import Prediction

Batches = Iterable[list[Prediction]]
_FLAWS = {
    Flaw.DAMAGED: "Damaged, so given no category (--encoding reads them): {}",
    Flaw.GIBBERISH: (
        "Hardly made of words, so given no category (they may need --encoding big5 or another): {}"
    ),
    Flaw.GARBLED: "With bytes that --encoding could not read: {}",
}


@dataclass(frozen=True)
class Format:
    form: str  # table, csv or json
    top: int
    categories: list[str]
    output: Path | None


def choose_form(as_csv: bool, as_json: bool, output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    if as_csv and as_json:
        raise LanmuError("--csv and --json are two formats. Give one.")
    if suffix in (".xlsx", ".xls", ".tsv"):
        raise LanmuError(f"--output {output}: lanmu writes CSV, which Excel opens. End the name in .csv.")
    if as_json or (suffix in (".json", ".jsonl") and not as_csv):
        return "json"
    return "csv" if as_csv or output else "table"


def write(batches: Batches, format: Format, is_typed: bool) -> None:
    flawed: dict[Flaw, list[str]] = {flaw: [] for flaw in _FLAWS}
    count = 0

    def checked() -> Iterator[list[Prediction]]:
        nonlocal count
        for batch in batches:
            for prediction in (prediction for prediction in batch if prediction.flaw):
                flawed[prediction.flaw].append(prediction.id)
            if not count and flawed[Flaw.GIBBERISH] and not is_typed:
                where = f"The document {flawed[Flaw.GIBBERISH][0]}"
                check_mostly_words(where, np.array([prediction.flaw for prediction in batch]))
            count += len(batch)
            yield batch

    chunks = {"json": _json, "csv": _csv, "table": _table}[format.form](checked(), format)
    if format.output:
        write_file(chunks, format.output)
        console.notice(f"Wrote {counted(count, 'row', 'rows')} to {format.output}.")
    elif format.form == "csv":
        print_csv(chunks)
    else:
        for chunk in chunks:
            console.write(chunk)
    for flaw, ids in flawed.items():
        if ids:
            console.notice(_FLAWS[flaw].format(list_names(ids)))
    if not count:
        console.notice("There were no documents to classify.")


def _json(batches: Batches, format: Format) -> Iterator[str]:
    names = {category: display_name(category) for category in format.categories}
    is_unicode = bool(format.output) or console.is_unicode_output()
    for batch in batches:
        records = []
        for one in batch:
            record: dict[str, object] = {"id": one.id, "category": one.category, "confidence": one.confidence}
            record |= {"name": names[one.category]} if one.category is not None else {"reason": one.reason}
            if format.top > 1:
                record["top"] = [{"category": category, "confidence": chance} for category, chance in one.top]
            records.append(record)
        yield "\n".join([*console.to_json_items(records, is_unicode=is_unicode), ""])


def _csv(batches: Batches, format: Format) -> Iterator[str]:
    cells = {category: text_cell(category) for category in format.categories} | {None: ""}
    others = [
        f"{column}_{rank}" for rank in range(2, format.top + 1) for column in ("category", "confidence")
    ]
    header = BOM + csv_text([["id", "category", "confidence", *others]])
    for batch in batches:
        rows = []
        for one in batch:
            runners_up = [cell for category, chance in one.top[1:] for cell in (cells[category], chance)]
            rows.append(
                [text_cell(one.id), cells[one.category], one.confidence, *(runners_up or [""] * len(others))]
            )
        yield header + csv_text(rows)
        header = ""
    yield header


def _table(batches: Batches, format: Format) -> Iterator[str]:
    """The columns' widths follow from the model, so that rows can be printed as they come."""
    names = {category: safe(category_name(category)) for category in format.categories} | {None: "-"}
    columns = max(*map(width, names.values()), len("Category"))
    cells = {category: padded(name, columns) for category, name in names.items()}
    header = f"{padded('Category', columns)}  Confidence  " * format.top + "Document\n"
    for batch in batches:
        lines = []
        for one in batch:
            ranked = [(one.category, one.confidence), *one.top[1:]]
            ranked += [(None, None)] * (format.top - len(ranked))
            start = "".join(
                f"{cells[name]}  {'' if chance is None else percent(chance):>10}  " for name, chance in ranked
            )
            reason = f" ({one.reason})" if one.reason else ""
            lines.append(f"{start}{safe(f'{one.id}  {one.opening}'.rstrip())}{reason}\n")
        yield header + "".join(lines)
        header = ""
