"""Predictions and explanations as a table, CSV or JSON Lines."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from lanmu.base.errors import LanmuError, plural, some
from lanmu.base.files import replacing
from lanmu.cli import console
from lanmu.corpus.document import display_name
from lanmu.report.layout import padded, percent, safe, table, width
from lanmu.report.spreadsheet import BOM, csv_text, text_cell
from lanmu.report.text import category_name
from lanmu.train.explain import Explanation
from lanmu.train.predict import DAMAGED, Prediction

Batches = Iterable[list[Prediction]]


def choose_form(as_csv: bool, as_json: bool, output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    if as_csv and as_json:
        raise LanmuError("--csv and --json are two formats. Give one.")
    if suffix in (".xlsx", ".xls", ".tsv"):
        raise LanmuError(f"--output {output}: lanmu writes CSV, which Excel opens. End the name in .csv.")
    if as_json or (suffix in (".json", ".jsonl") and not as_csv):
        return "json"
    return "csv" if as_csv or output else "table"


def write(batches: Batches, form: str, top: int, output: Path | None, categories: list[str]) -> None:
    damaged: list[str] = []
    count = 0

    def watched() -> Iterator[list[Prediction]]:
        nonlocal count
        for batch in batches:
            count += len(batch)
            damaged.extend(one.id for one in batch if one.reason == DAMAGED)
            yield batch

    chunks = {"json": _json, "csv": _csv, "table": _table}[form](watched(), top, categories)
    if output:
        if output.exists():
            raise LanmuError(f"{output}: the file exists, and lanmu will not overwrite it. Give a new name.")
        with replacing(output) as file:
            file.writelines(chunk.encode(errors="replace") for chunk in chunks)
        console.notice(f"Wrote {plural(count, 'row')} to {output}.")
    else:
        for chunk in chunks:
            if form == "csv" and not sys.stdout.isatty():  # Always UTF-8, as its BOM promises.
                sys.stdout.buffer.write(chunk.encode(errors="replace"))
                sys.stdout.flush()
            else:
                print(chunk.removeprefix(BOM), end="", flush=True)
    if damaged:
        console.notice(f"Damaged, so given no category (--encoding reads them): {some(damaged)}")
    if not count:
        console.notice("There were no documents to classify.")


def _json(batches: Batches, top: int, categories: list[str]) -> Iterator[str]:
    names = {category: display_name(category) for category in categories}
    for batch in batches:
        records = []
        for one in batch:
            record: dict[str, object] = {"id": one.id, "category": one.category, "confidence": one.confidence}
            record |= {"name": names[one.category]} if one.category is not None else {"reason": one.reason}
            if top > 1:
                record["top"] = [{"category": category, "confidence": chance} for category, chance in one.top]
            records.append(record)
        yield "\n".join([*console.to_json_items(records), ""])


def _csv(batches: Batches, top: int, categories: list[str]) -> Iterator[str]:
    cells = {category: text_cell(category) for category in categories} | {None: ""}
    others = [f"{column}_{rank}" for rank in range(2, top + 1) for column in ("category", "confidence")]
    yield BOM + csv_text([["id", "category", "confidence", *others]])
    for batch in batches:
        yield csv_text(
            [text_cell(one.id), cells[one.category], one.confidence]
            + ([cell for name, chance in one.top[1:] for cell in (cells[name], chance)] or [""] * len(others))
            for one in batch
        )


def _table(batches: Batches, top: int, categories: list[str]) -> Iterator[str]:
    """The columns' widths follow from the model, so that rows can be printed as they come."""
    names = {category: safe(category_name(category)) for category in categories} | {None: "-"}
    columns = max(*map(width, names.values()), len("Category"))
    cells = {category: padded(name, columns) for category, name in names.items()}
    head = f"{padded('Category', columns)}  Confidence  " * top + "Document\n"
    for batch in batches:
        lines = []
        for one in batch:
            ranked = [(one.category, one.confidence), *one.top[1:]]
            ranked += [(None, None)] * (top - len(ranked))
            start = "".join(
                f"{cells[name]}  {'' if chance is None else percent(chance):>10}  " for name, chance in ranked
            )
            reason = f" ({one.reason})" if one.reason else ""
            lines.append(f"{start}{safe(f'{one.id}  {one.opening}'.rstrip())}{reason}\n")
        yield head + "".join(lines)
        head = ""


def explanation(found: Explanation, top: int) -> str:
    if found.confidence is None:
        return "No category: the text has no word that the model knows."
    winner, rival = category_name(found.category), category_name(found.runner_up)
    pro = [entry for entry in found.words if entry[1] > entry[2]][:top]
    contra = [entry for entry in reversed(found.words) if entry[1] < entry[2]][:top]
    shown = {word for word, _, _ in pro + contra}
    rest = [entry for entry in found.words if entry[0] not in shown]
    places = 3 if max(map(abs, found.scores)) > 0.1 else 6  # The scores of `sum` are tiny.

    def row(label: str, first: float, second: float) -> list[str]:
        return [label, f"{first:.{places}f}", f"{second:.{places}f}", f"{first - second:+.{places}f}"]

    rows: list[list[str] | None] = [["", winner, rival, "Difference"]]
    for name, entries in ((winner, pro), (rival, contra)):
        if entries:
            rows += [
                None,
                [f"Towards {name}", "", "", ""],
                *(row(f"  {word}", *parts) for word, *parts in entries),
            ]
    rows.append(None)
    if rest:
        rows.append(row(plural(len(rest), "other word"), sum(e[1] for e in rest), sum(e[2] for e in rest)))
    rows += [row("Bias", *found.bias), row("Score", *found.scores)]
    return (
        f"{safe(winner)}, {percent(found.confidence)} sure. The runner-up is {safe(rival)}.\n\n{table(rows)}"
    )
