"""What the last edit did, in words. The terminal and the page share them."""

from lanmu.base.messages import later, list_names, tr
from lanmu.base.paths import command_line
from lanmu.base.stats import Verdict
from lanmu.report.layout import percent, safe, table
from lanmu.report.report import Report
from lanmu.report.wording import category_name, first_of
from lanmu.tools.changes import Changes, ModelChanges

MAX_DETAILED_MODELS = 3
VERDICTS = {
    Verdict.SAME: later("no difference"),
    Verdict.CHANCE: later("within chance"),
    Verdict.GAIN: later("a real gain"),
    Verdict.LOSS: later("a real loss"),
}


def edit_lines(changes: Changes, dictionary_size: int) -> list[str]:
    """What the edit was."""
    lines = []
    if changes.stop_words_added:
        lines.append(
            tr(
                "Stop words added: {stop_words_added}",
                stop_words_added=list_names(changes.stop_words_added, 12),
            )
        )
    if changes.stop_words_removed:
        lines.append(
            tr(
                "Stop words removed: {stop_words_removed}",
                stop_words_removed=list_names(changes.stop_words_removed, 12),
            )
        )
    if changes.options_before is not None:
        lines.append(
            tr(
                "Options before: {options_before}",
                options_before=command_line(changes.options_before) or tr("the defaults"),
            )
        )
    if changes.training_changed:
        lines.append(tr("The training documents or their tags changed."))
    if changes.code_changed:
        lines.append(tr("lanmu's code changed."))
    return [
        *lines,
        tr(
            "Dictionary: {dictionary_size_before:,} -> {dictionary_size:,} words",
            dictionary_size_before=changes.dictionary_size_before,
            dictionary_size=dictionary_size,
        ),
    ]


def paired_result(change: ModelChanges) -> str:
    return tr(
        "{fixed:,} fixed, {broken:,} broken: {verdict}",
        fixed=change.fixed,
        broken=change.broken,
        verdict=tr(VERDICTS[change.verdict]),
    )


def changes_text(report: Report, changes: Changes, categories: list[str]) -> str:
    if changes.unchanged:
        return tr("Nothing has changed since the last run.")
    lines = [tr("Since the last run"), *map(safe, edit_lines(changes, report.dictionary_size))]
    if any(change.fixed or change.broken for change in changes.models.values()):
        head, *rows, overall = before_and_after(report, changes, categories)
        lines += ["", table([head, None, *rows, None, overall]), ""]
    for name, change in changes.models.items():
        lines.append(f"{name}: {paired_result(change)}")
        if len(changes.models) <= MAX_DETAILED_MODELS:
            lines += [f"  {safe(line)}" for line in document_lines(change, named=2)]
    return "\n".join(lines)


def document_lines(change: ModelChanges, named: int) -> list[str]:
    fixed = first_of(change.fixed_ids[:named], change.fixed)
    broken = first_of(change.broken_ids[:named], change.broken)
    return [
        *([tr("fixed: {ids}", ids=fixed)] if change.fixed else []),
        *([tr("broken: {ids}", ids=broken)] if change.broken else []),
    ]


def before_and_after(report: Report, changes: Changes, categories: list[str]) -> list[list[str]]:
    """A header, a row for each of these categories, and the overall row."""

    def moved(before: float, after: float, places: int = 1) -> str:
        mark = " " if before == after else "+" if after > before else "-"
        return f"{percent(before, places)} -> {percent(after, places)} {mark}"

    pairs = [(change, report.models[name]) for name, change in changes.models.items()]
    rows = [
        [
            category_name(category),
            *(
                moved(old.categories_before[category], new.categories[category].accuracy)
                for old, new in pairs
            ),
        ]
        for category in categories
    ]
    overall = [tr("Overall"), *(moved(old.accuracy_before, new.accuracy, 2) for old, new in pairs)]
    return [[tr("Category"), *(f"{name}  " for name in changes.models)], *rows, overall]
