"""The accuracy report for the terminal and for report.txt. It is made from report.json's content alone."""

from typing import Any

from lanmu.base.errors import plural, some
from lanmu.base.settings import command_line
from lanmu.corpus.document import display_name
from lanmu.report.layout import percent, safe, shortened, table

Report = dict[str, Any]
MOST_ROWS, ROWS_WHEN_CUT = 40, 20
MOST_DETAILED_MODELS = 3
PROBLEMS = {
    "damaged": "Damaged and left out (if all files share an encoding, --encoding NAME reads them)",
    "garbled": "With bytes that --encoding could not read (if many, try without it)",
    "unlabelled": "Without a category and left out",
    "empty": "Empty",
    "repeated": "Repeats of an earlier document",
    "labelled_two_ways": "With a copy under another category",
    "also_in_training": "Test documents that are also training documents",
}


def category_name(category: str) -> str:
    return shortened(display_name(category), 40)


def _first_of(ids: list[str], count: int) -> str:
    return ", ".join(ids + ["..."] * (count > len(ids)))


def problem_lines(problems: dict[str, Any], named: int = 2) -> list[str]:
    lines = []
    for kind, title in PROBLEMS.items():
        count, ids = problems[kind]["count"], problems[kind]["ids"][: 10 if kind == "damaged" else named]
        if count:
            lines.append(f"{title}: {count:,} ({_first_of(ids, count)})")
    return lines


def best_first(report: Report) -> list[str]:
    return sorted(report["models"], key=lambda name: -report["models"][name]["accuracy"])


def categories_to_show(report: Report) -> tuple[list[str], int]:
    """The tested categories, and how many of them to show at first. A long list starts with the weakest."""
    own = report["models"][best_first(report)[0]]["categories"]
    if len(own) <= MOST_ROWS:
        return list(own), len(own)
    return sorted(own, key=lambda category: own[category]["accuracy"]), ROWS_WHEN_CUT


def evaluation(report: Report, *, in_full: bool = False) -> str:
    (shown, first), notes = categories_to_show(report), caveats(report)
    if first < len(shown) and not in_full:
        notes.insert(0, f"These are the {first} weakest of {len(shown)} categories. report.txt has them all.")
        shown = shown[:first]
    if in_full:
        notes += problem_lines(report["problems"])
    words = plural(report["dictionary_size"], "dictionary word")
    blocks = [
        f"Accuracy on {plural(report['test_documents'], 'test document')} "
        f"({report['train_documents']:,} for training, {words})",
        _accuracy_table(report, shown, in_full),
        "\n".join(map(safe, _confusions(report) + notes)),
        _changes(report, shown),
    ]
    return "\n\n".join(filter(None, blocks))


def _accuracy_table(report: Report, categories: list[str], in_full: bool) -> str:
    models = report["models"]
    extras = ["precision", "f1"] if in_full or len(models) <= MOST_DETAILED_MODELS else []

    def row(start: list[str], cells: list[list[str]]) -> list[str]:
        return start + [cell for own in cells for cell in own[: 1 + len(extras)]]

    rows: list[list[str] | None] = [
        row(["Category", "Docs"], [[name, "precision", "F1"] for name in models]),
        None,
    ]
    for category in categories:
        figures = [model["categories"][category] for model in models.values()]
        cells = [[percent(own[key]) for key in ("accuracy", "precision", "f1")] for own in figures]
        rows.append(row([category_name(category), f"{figures[0]['documents']:,}"], cells))
    overall = [[percent(model["accuracy"], 2), "", percent(model["macro_f1"])] for model in models.values()]
    intervals = [[interval(model), "", ""] for model in models.values()]
    total = f"{report['test_documents']:,}"
    return table([*rows, None, row(["Overall", total], overall), row(["95% interval", ""], intervals)])


def interval(model: dict[str, Any]) -> str:
    low, high = model["interval"]
    return f"{100 * low:.1f}-{100 * high:.1f}"


def _confusions(report: Report) -> list[str]:
    return [
        f"Commonest confusions, {name}: "
        + ", ".join(
            f"{category_name(one['category'])} -> {category_name(one['taken_for'])} {one['documents']}"
            for one in model["confusions"][:3]
        )
        for name, model in report["models"].items()
        if model["confusions"]
    ]


def caveats(report: Report) -> list[str]:
    """What a reader must know to take the figures for what they are."""
    models, notes = report["models"], []
    if leaked := report["problems"]["also_in_training"]["count"]:
        if leaked == report["test_documents"]:
            notes.append("Every test document is also a training document, so these figures say little.")
        else:
            without = ", ".join(
                f"{name} {percent(m['accuracy_without_overlap'], 2)}" for name, m in models.items()
            )
            notes.append(
                f"{plural(leaked, 'test document')} also among the training ones. Without them: {without}."
            )
    if unanswered := [
        f"{name} {model['unanswered']:,}" for name, model in models.items() if model["unanswered"]
    ]:
        notes.append(f"Test documents with no dictionary word, counted as wrong: {', '.join(unanswered)}.")
    if min(model["unanswered"] for model in models.values()) > report["test_documents"] / 10:
        notes.append("Short texts need more words: try --pos all --min-count 1, or --models svm.")
    if names := report["untrained_categories"]:
        notes.append(f"Only among the test documents, so scoring zero: {some(map(category_name, names))}.")
    if names := report["untested_categories"]:
        notes.append(f"With no test document, so not scored: {some(map(category_name, names))}.")
    return notes


def edit_lines(report: Report) -> list[str]:
    """What is different from the last run."""
    changes, lines = report["changes"], []
    for verb in ("added", "removed"):
        if words := changes[f"stop_words_{verb}"]:
            lines.append(f"Stop words {verb}: {some(words, 12)}")
    if changes["options_before"] is not None:
        lines.append(f"Options before: {command_line(changes['options_before']) or 'the defaults'}")
    if changes["training_changed"]:
        lines.append("The training documents or their tags changed.")
    return [
        *lines,
        f"Dictionary: {changes['dictionary_size_before']:,} -> {report['dictionary_size']:,} words",
    ]


def paired_result(change: dict[str, Any]) -> str:
    return f"{change['fixed']:,} fixed, {change['broken']:,} broken: {change['verdict']}"


def _changes(report: Report, categories: list[str]) -> str:
    changes = report["changes"]
    if changes is None:
        return ""
    if changes["unchanged"]:
        return "Nothing has changed since the last run."
    lines = ["Since the last run", *map(safe, edit_lines(report))]
    pairs = [(change, report["models"][name]) for name, change in changes["models"].items()]

    def moved(before: float, after: float, places: int = 1) -> str:
        mark = " " if before == after else "+" if after > before else "-"
        return f"{percent(before, places)} -> {percent(after, places)} {mark}"

    if any(change["fixed"] or change["broken"] for change, _ in pairs):
        rows = [
            [
                category_name(c),
                *(moved(old["categories_before"][c], new["categories"][c]["accuracy"]) for old, new in pairs),
            ]
            for c in categories
        ]
        overall = ["Overall", *(moved(old["accuracy_before"], new["accuracy"], 2) for old, new in pairs)]
        lines += [
            "",
            table([["Category", *(f"{name}  " for name in changes["models"])], None, *rows, None, overall]),
            "",
        ]
    for name, change in changes["models"].items():
        lines.append(f"{name}: {paired_result(change)}")
        for side in ("fixed", "broken") if len(pairs) <= MOST_DETAILED_MODELS else ():
            if change[side]:
                lines.append(safe(f"  {side}: {_first_of(change[f'{side}_ids'][:2], change[side])}"))
    return "\n".join(lines)
