"""CSV that opens correctly in Excel: UTF-8 with a BOM, and no cell that runs as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from lanmu.base.decoding import BOM
from lanmu.corpus.sheet_format import without_formula
from lanmu.evaluate.scores import Answers, confusion_matrix
from lanmu.report.layout import safe
from lanmu.segment.index import SegmentedCorpus
from lanmu.tools.compare import SettingResult


def text_cell(text: str) -> str:
    return without_formula(safe(text))


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def predictions_csv(corpus: SegmentedCorpus, answers: dict[str, Answers]) -> str:
    names = [*map(text_cell, corpus.categories), ""]  # No answer is -1, the last.
    numbers = [corpus.test.labels, *(own.categories for own in answers.values())]
    columns = [[names[number] for number in column.tolist()] for column in numbers]
    rows = zip(map(text_cell, corpus.test_ids), *columns, strict=True)
    return BOM + csv_text([["id", "category", *answers]]) + csv_text(rows)


def confusion_csv(corpus: SegmentedCorpus, answers: dict[str, Answers]) -> str:
    """A row for each model and true category, and a column for each answer."""
    names, rows = list(map(text_cell, corpus.categories)), []
    for model, own in answers.items():
        matrix = confusion_matrix(corpus.test.labels, own.categories, len(names))
        rows += [[model, name, *counts] for name, counts in zip(names, matrix.tolist(), strict=True)]
    return BOM + csv_text([["model", "category", *names, "no_answer"], *rows])


def comparison_csv(results: list[SettingResult]) -> str:
    names = [name for name in asdict(results[0]) if name != "fold_accuracies"]
    folds = [f"fold_{number}" for number, _ in enumerate(results[0].fold_accuracies, 1)]
    rows = [[*(getattr(result, name) for name in names), *result.fold_accuracies] for result in results]
    return BOM + csv_text([names + folds, *rows])
