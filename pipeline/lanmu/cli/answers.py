"""Predictions as a table, CSV or JSON Lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lanmu.base.decoding import BOM
from lanmu.base.messages import LanmuError, tr, trn
from lanmu.cli import console
from lanmu.report.layout import padded, percent, safe, table, width
from lanmu.report.spreadsheet import csv_text, text_cell
from lanmu.report.wording import category_name, reading_lines
from lanmu.tools.predict import CHECK_BELOW, Cutoff, Prediction, PredictionCounts, Promise, prediction_record
from lanmu.tools.predictor import Predictor
from lanmu.tools.sheets.answers import reason_text

Batches = Iterable[list[Prediction]]


@dataclass(frozen=True)
class Format:
    form: str  # table, csv or json
    top: int
    categories: list[str]
    output: Path | None


def choose_form(as_csv: bool, as_json: bool, output: Path | None) -> str:
    """The form "sheet" is the input with the answers added.

    For a .csv file, that needs a table as the input.
    """
    suffix = output.suffix.lower() if output else ""
    if as_csv and as_json:
        raise LanmuError("--csv and --json are two formats. Give one of them.")
    if suffix in (".xls", ".tsv"):
        raise LanmuError(
            "--output {output}: lanmu does not write this format. End the name in .xlsx or .csv.",
            output=output,
        )
    if suffix in (".xlsx", ".xlsm") and (as_csv or as_json):
        raise LanmuError(
            "--output {output}: this names a workbook. Leave out --csv and --json, or change the name.",
            output=output,
        )
    if as_json or (suffix in (".json", ".jsonl") and not as_csv):
        return "json"
    if suffix in (".xlsx", ".xlsm", ".csv") and not as_csv:
        return "sheet"
    return "csv" if as_csv or output else "table"


def write(batches: Batches, format: Format) -> None:
    chunks = {"json": _json, "csv": _csv, "table": _table}[format.form](batches, format)
    if format.output:
        console.write_file(chunks, format.output)
    elif format.form == "csv":
        console.print_csv(chunks)
    else:
        for chunk in chunks:
            console.write(chunk)


def sum_up(predictor: Predictor, output: Path | None, *, is_sheet: bool) -> None:
    counts, cutoff = predictor.counts, predictor.cutoff
    for line in reading_lines(predictor.notes(), predictor.request.log.tables):
        console.notice(line)
    if predictor.promise is Promise.MADE:
        console.notice(_promise_text(cutoff))
    if output:
        console.notice(
            tr(
                "Wrote {rows} to {output}.",
                rows=trn("{count:,} row", "{count:,} rows", counts.documents),
                output=output,
            )
        )
    is_summed_up = counts.documents and (is_sheet or cutoff.confidence)
    if is_summed_up:
        console.notice(
            tr(
                "Answered: {answered:,} of {documents:,} ({share}).",
                answered=counts.answered,
                documents=counts.documents,
                share=percent(counts.answered / counts.documents),
            )
        )
    if counts.unsure and is_sheet:
        console.notice(
            tr(
                "Answers that are marked for checking, with a confidence below {check_below}: {unsure:,}.",
                check_below=percent(CHECK_BELOW, 0),
                unsure=counts.unsure,
            )
        )
    if not counts.documents:
        console.notice(tr("There were no documents to classify."))
    if is_summed_up:
        console.notice(_counts_table(counts, predictor.model.categories))


def _promise_text(cutoff: Cutoff) -> str:
    return tr(
        "To be right {precision:g}% of the time, it withholds answers below a confidence of {confidence}, "
        "and asks more of short texts. Of texts as long as the training documents, it expects to answer "
        "{expected_share}.",
        precision=100 * (cutoff.precision or 0),
        confidence=percent(cutoff.confidence),
        expected_share=percent(cutoff.expected_share or 0, 0),
    )


def _counts_table(counts: PredictionCounts, categories: list[str]) -> str:
    """A withheld answer counts under its likeliest category."""
    rows = [
        [category_name(name), f"{counts.answers[name]:,}", f"{counts.withheld[name]:,}"]
        for name in categories
    ]
    return table([[tr("Category"), tr("Answers"), tr("Withheld")], None, *rows])


def _json(batches: Batches, format: Format) -> Iterator[str]:
    is_unicode = bool(format.output) or console.is_unicode_output()
    for batch in batches:
        records = (prediction_record(one, format.top) for one in batch)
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
    columns = max(*map(width, names.values()), width(tr("Category")))
    cells = {category: padded(name, columns) for category, name in names.items()}
    pair = padded(tr("Category"), columns + 2) + padded(tr("Confidence"), 10, left=False)
    header = f"{pair}  " * format.top + tr("Document") + "\n"
    for batch in batches:
        lines = []
        for one in batch:
            ranked = [(one.category, one.confidence), *one.top[1:]]
            ranked += [(None, None)] * (format.top - len(ranked))
            start = "".join(
                f"{cells[name]}  {'' if chance is None else percent(chance):>10}  " for name, chance in ranked
            )
            reason = f" ({reason_text(one.reason)})" if one.reason else ""
            lines.append(f"{start}{safe(f'{one.id}  {one.opening}'.rstrip())}{reason}\n")
        yield header + "".join(lines)
        header = ""
