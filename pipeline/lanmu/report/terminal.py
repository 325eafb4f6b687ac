"""The accuracy report for the terminal and for report.txt. It is made from a report's facts alone."""

from lanmu.base.messages import counted, list_names
from lanmu.base.paths import command_line
from lanmu.evaluate.other_news import OtherNewsReport
from lanmu.evaluate.results import Changes, ModelChanges, ModelScores, Passage, PrecisionPoint, Report
from lanmu.evaluate.scores import PRECISION_TARGETS
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.wording import CORRECTION_PROBLEMS, category_name, correction_text, first_of, problem_lines
from lanmu.segment.problems import Problem
from lanmu.tagger.batch import EDGE_SHARE

MAX_ROWS, ROWS_WHEN_CUT = 40, 20
MAX_DETAILED_MODELS, MAX_PASSAGES = 3, 3


def categories_to_show(models: dict[str, ModelScores]) -> tuple[list[str], int]:
    """The tested categories, and how many of them to show at first. A long list starts with the weakest."""
    scores = max(models.values(), key=lambda model: model.accuracy).categories
    if len(scores) <= MAX_ROWS:
        return list(scores), len(scores)
    return sorted(scores, key=lambda category: scores[category].accuracy), ROWS_WHEN_CUT


def report_text(report: Report, *, in_full: bool = False) -> str:
    (categories, first), notes = categories_to_show(report.models), caveats(report)
    if first < len(categories) and not in_full:
        notes.insert(
            0, f"These are the {first} weakest of {len(categories)} categories. report.txt has them all."
        )
        categories = categories[:first]
    if in_full:
        notes += problem_lines(
            {kind: own for kind, own in report.problems.items() if kind not in CORRECTION_PROBLEMS}
        )
    documents = counted(report.test_documents, "test document", "test documents")
    words = counted(report.dictionary_size, "dictionary word", "dictionary words")
    blocks = [
        f"Accuracy on {documents} ({report.train_documents:,} for training, {words})",
        accuracy_table(report.models, categories, in_full),
        "\n".join(map(safe, confusion_lines(report.models) + notes)),
        precision_text(report.models, in_full),
        passages_text(report.boilerplate if in_full else report.boilerplate[:MAX_PASSAGES]),
        _changes_text(report, report.changes, categories) if report.changes else "",
    ]
    return "\n\n".join(filter(None, blocks))


def other_news_text(report: OtherNewsReport) -> str:
    problems = dict(report.problems)
    overlap = problems.pop("also_in_training", Problem(0, [])).count
    notes = score_caveats(report.models, overlap, report.test_documents) + problem_lines(problems)
    if "also_in_training" not in report.problems:
        notes.append(
            "The training documents are not at hand, so any copies of them here count like the rest."
        )
    if unknown := report.unknown_categories:
        names = list_names((f"{category_name(name)} {count:,}" for name, count in unknown.items()), 20)
        notes.append(
            f"Not scored, because the model lacks their categories: {sum(unknown.values()):,} ({names}). "
            "If it has one under another name, give --rename OLD=NEW."
        )
    if report.outside:
        notes.append(f"Outside the chosen categories or ids: {report.outside:,}")
    blocks = [
        f"Accuracy on {counted(report.test_documents, 'test document', 'test documents')}",
        accuracy_table(report.models, categories_to_show(report.models)[0], in_full=False),
        "\n".join(map(safe, confusion_lines(report.models) + notes)),
        precision_text(report.models, in_full=False),
    ]
    return "\n\n".join(filter(None, blocks))


def passages_text(passages: list[Passage]) -> str:
    if not passages:
        return ""
    lines = [
        safe(f"  {one.documents:,} articles, mostly {category_name(one.category)}: {shortened(one.text, 60)}")
        for one in passages
    ]
    return "\n".join(["Passages that recur in training articles and give their category away:", *lines])


def accuracy_table(models: dict[str, ModelScores], categories: list[str], in_full: bool) -> str:
    cells_per_model = 3 if in_full or len(models) <= MAX_DETAILED_MODELS else 1

    def row(label: str, documents: str, by_model: list[list[str]]) -> list[str]:
        return [label, documents, *(cell for cells in by_model for cell in cells[:cells_per_model])]

    rows: list[list[str] | None] = [
        row("Category", "Docs", [[name, "precision", "F1"] for name in models]),
        None,
    ]
    for category in categories:
        scores = [model.categories[category] for model in models.values()]
        cells = [[percent(own.accuracy), percent(own.precision), percent(own.f1)] for own in scores]
        rows.append(row(category_name(category), f"{scores[0].documents:,}", cells))
    total = sum(scores.documents for scores in next(iter(models.values())).categories.values())
    overall = [[percent(model.accuracy, 2), "", percent(model.macro_f1)] for model in models.values()]
    intervals = [[f"{100 * m.interval[0]:.1f}-{100 * m.interval[1]:.1f}", "", ""] for m in models.values()]
    rows += [None, row("Overall", f"{total:,}", overall), row("95% interval", "", intervals)]
    middles = [
        [percent(m.accuracy_on_middles, 2), "", ""]
        for m in models.values()
        if m.accuracy_on_middles is not None
    ]
    return table([*rows, row("Middles only", "", middles)] if middles else rows)


def precision_text(models: dict[str, ModelScores], in_full: bool) -> str:
    """What `predict --precision` would do to the test documents."""
    rows = []
    for name, model in list(models.items())[: None if in_full else MAX_DETAILED_MODELS]:
        if any(model.precision_targets.values()):
            rows.append([name, *map(precision_cell, model.precision_targets.values())])
    if not rows:
        return ""
    head = ["--precision", *map(str, PRECISION_TARGETS)]
    return (
        f"With doubtful answers withheld: the share answered, and how many of those are "
        f"right\n{table([head, *rows])}"
    )


def precision_cell(point: PrecisionPoint | None) -> str:
    if point is None:
        return "out of reach"
    return (
        percent(point.answered, 0)
        if point.precision is None
        else f"{percent(point.answered, 0)} at {percent(point.precision)}"
    )


def confusion_lines(models: dict[str, ModelScores]) -> list[str]:
    lines = []
    for name, model in models.items():
        confusions = [
            f"{category_name(confusion.category)} -> {category_name(confusion.taken_for)} "
            f"{confusion.documents}"
            for confusion in model.confusions[:3]
        ]
        if confusions:
            lines.append(f"Commonest confusions, {name}: {', '.join(confusions)}")
    return lines


def score_caveats(models: dict[str, ModelScores], overlap: int, test_documents: int) -> list[str]:
    """`overlap` is how many of the test documents are in training too."""
    notes = []
    if any(model.accuracy_on_middles is not None for model in models.values()):
        notes.append(
            f"Middles only is the accuracy without the first and last {EDGE_SHARE:.0%} of each article."
        )
    for name, model in models.items():
        if model.rests_on_edges:
            notes.append(
                f"{name} falls from {percent(model.accuracy)} to "
                f"{percent(model.accuracy_on_middles or 0)} without the "
                "articles' openings and endings, so it leans on titles, bylines or credits. Expect "
                "less on other outlets' news."
            )
    if overlap == test_documents:
        notes.append(
            "Every test document is also a training document or a reprint of one, so these figures "
            "say little."
        )
    elif overlap:
        without = ", ".join(
            f"{name} {percent(m.accuracy_without_overlap or 0, 2)}" for name, m in models.items()
        )
        notes.append(
            f"Test documents that are also training documents, or reprints of them: {overlap:,}. "
            f"Without them: {without}."
        )
    if unanswered := [f"{name} {model.unanswered:,}" for name, model in models.items() if model.unanswered]:
        notes.append(f"Test documents with no dictionary word, counted as wrong: {', '.join(unanswered)}.")
    return notes


def caveats(report: Report) -> list[str]:
    """What a reader must know to take the figures for what they are."""
    notes = score_caveats(report.models, report.problems["also_in_training"].count, report.test_documents)
    if report.corrections:
        notes.append(correction_text(report.corrections))
        notes += problem_lines({kind: report.problems[kind] for kind in CORRECTION_PROBLEMS})
    if report.corrections and report.corrections.test_changes:
        before = ", ".join(
            f"{name} {percent(m.accuracy_on_original_labels or 0, 2)}" for name, m in report.models.items()
        )
        notes.append(
            f"Test documents that were relabelled or dropped: {report.corrections.test_changes:,}. "
            "Correcting them "
            f"towards a model's answers raises its score for free. Under the original labels: {before}."
        )
    if min(model.unanswered for model in report.models.values()) > report.test_documents / 10:
        notes.append("Short texts need more words: try --pos all --min-count 1, or --models svm.")
    if report.suggested_model:
        notes.append(
            "With so few labels or such short texts, a pretrained model is often better: try "
            f"--models {report.suggested_model}."
        )
    if names := list_names(map(category_name, report.untrained_categories)):
        notes.append(f"Only among the test documents, so scoring zero: {names}.")
    if names := list_names(map(category_name, report.untested_categories)):
        notes.append(f"With no test document, so not scored: {names}.")
    return notes


def edit_lines(changes: Changes, dictionary_size: int) -> list[str]:
    """What the edit was."""
    lines = []
    if changes.stop_words_added:
        lines.append(f"Stop words added: {list_names(changes.stop_words_added, 12)}")
    if changes.stop_words_removed:
        lines.append(f"Stop words removed: {list_names(changes.stop_words_removed, 12)}")
    if changes.options_before is not None:
        lines.append(f"Options before: {command_line(changes.options_before) or 'the defaults'}")
    if changes.training_changed:
        lines.append("The training documents or their tags changed.")
    if changes.code_changed:
        lines.append("lanmu's code changed.")
    return [*lines, f"Dictionary: {changes.dictionary_size_before:,} -> {dictionary_size:,} words"]


def paired_result(change: ModelChanges) -> str:
    return f"{change.fixed:,} fixed, {change.broken:,} broken: {change.verdict}"


def _changes_text(report: Report, changes: Changes, categories: list[str]) -> str:
    if changes.unchanged:
        return "Nothing has changed since the last run."
    lines = ["Since the last run", *map(safe, edit_lines(changes, report.dictionary_size))]
    if any(change.fixed or change.broken for change in changes.models.values()):
        lines += ["", _before_and_after(report, changes, categories), ""]
    for name, change in changes.models.items():
        lines.append(f"{name}: {paired_result(change)}")
        if change.fixed and len(changes.models) <= MAX_DETAILED_MODELS:
            lines.append(safe(f"  fixed: {first_of(change.fixed_ids[:2], change.fixed)}"))
        if change.broken and len(changes.models) <= MAX_DETAILED_MODELS:
            lines.append(safe(f"  broken: {first_of(change.broken_ids[:2], change.broken)}"))
    return "\n".join(lines)


def _before_and_after(report: Report, changes: Changes, categories: list[str]) -> str:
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
    overall = ["Overall", *(moved(old.accuracy_before, new.accuracy, 2) for old, new in pairs)]
    return table([["Category", *(f"{name}  " for name in changes.models)], None, *rows, None, overall])
