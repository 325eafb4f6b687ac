"""The accuracy report for the terminal and for report.txt. It is made from a report's facts alone."""

from lanmu.base.messages import list_names, tr, trn
from lanmu.evaluate.scores import PRECISION_TARGETS, ModelScores, PrecisionPoint
from lanmu.report.caveats import caveats, score_caveats
from lanmu.report.changes_text import MAX_DETAILED_MODELS, changes_text
from lanmu.report.layout import percent, safe, shortened, table
from lanmu.report.report import Report
from lanmu.report.wording import CORRECTION_PROBLEMS, category_name, problem_lines
from lanmu.segment.problems import Problem
from lanmu.tools.other_news import OtherNewsReport
from lanmu.tools.passages import Passage
from lanmu.train.models import default_model

MAX_ROWS, ROWS_WHEN_CUT = 40, 20
MAX_PASSAGES = 3


def categories_to_show(models: dict[str, ModelScores]) -> tuple[list[str], int]:
    """The tested categories, and how many of them to show at first. A long list starts with the weakest."""
    scores = models[default_model(models)].categories
    if len(scores) <= MAX_ROWS:
        return list(scores), len(scores)
    return sorted(scores, key=lambda category: scores[category].accuracy), ROWS_WHEN_CUT


def report_text(report: Report, *, in_full: bool = False) -> str:
    (categories, first), notes = categories_to_show(report.models), caveats(report)
    if first < len(categories) and not in_full:
        notes.insert(
            0,
            tr(
                "These are the {first} weakest of {count} categories. report.txt has them all.",
                first=first,
                count=len(categories),
            ),
        )
        categories = categories[:first]
    if in_full:
        notes += problem_lines(
            {kind: own for kind, own in report.problems.items() if kind not in CORRECTION_PROBLEMS}
        )
    documents = trn("{count:,} test document", "{count:,} test documents", report.test_documents)
    words = trn("{count:,} dictionary word", "{count:,} dictionary words", report.dictionary_size)
    blocks = [
        tr(
            "Accuracy on {documents} ({train_documents:,} for training, {words})",
            documents=documents,
            train_documents=report.train_documents,
            words=words,
        ),
        accuracy_table(report.models, categories, in_full),
        "\n".join(map(safe, confusion_lines(report.models) + notes)),
        precision_text(report.models, in_full),
        passages_text(report.boilerplate if in_full else report.boilerplate[:MAX_PASSAGES]),
        changes_text(report, report.changes, categories) if report.changes else "",
    ]
    return "\n\n".join(filter(None, blocks))


def other_news_text(report: OtherNewsReport) -> str:
    problems = dict(report.problems)
    overlap = problems.pop("also_in_training", Problem(0, [])).count
    notes = score_caveats(report.models, overlap, report.test_documents) + problem_lines(problems)
    if "also_in_training" not in report.problems:
        notes.append(
            tr(
                "An earlier lanmu wrote this model, so its file cannot tell which of these documents are "
                "reprints of its training documents. Train it again before you trust these figures."
            )
        )
    if unknown := report.unknown_categories:
        names = list_names((f"{category_name(name)} {count:,}" for name, count in unknown.items()), 20)
        notes.append(
            tr(
                "Not scored, because the model lacks their categories: {count:,} ({names}). If it has "
                "one under another name, give --rename OLD=NEW.",
                count=sum(unknown.values()),
                names=names,
            )
        )
    if report.outside:
        notes.append(tr("Outside the chosen categories or ids: {outside:,}", outside=report.outside))
    blocks = [
        tr(
            "Accuracy on {documents}",
            documents=trn("{count:,} test document", "{count:,} test documents", report.test_documents),
        ),
        accuracy_table(report.models, categories_to_show(report.models)[0], in_full=False),
        "\n".join(map(safe, confusion_lines(report.models) + notes)),
        precision_text(report.models, in_full=False),
    ]
    return "\n\n".join(filter(None, blocks))


def passage_line(passage: Passage, length: int) -> str:
    return tr(
        "{documents:,} articles, mostly {category}: {text}",
        documents=passage.documents,
        category=category_name(passage.category),
        text=shortened(passage.text, length),
    )


def passages_text(passages: list[Passage]) -> str:
    if not passages:
        return ""
    lines = [f"  {safe(passage_line(passage, 60))}" for passage in passages]
    return "\n".join([tr("Passages that recur in training articles and give their category away:"), *lines])


def accuracy_table(models: dict[str, ModelScores], categories: list[str], in_full: bool) -> str:
    cells_per_model = 3 if in_full or len(models) <= MAX_DETAILED_MODELS else 1

    def row(label: str, documents: str, by_model: list[list[str]]) -> list[str]:
        return [label, documents, *(cell for cells in by_model for cell in cells[:cells_per_model])]

    rows: list[list[str] | None] = [
        row(tr("Category"), tr("Docs"), [[name, tr("precision"), "F1"] for name in models]),
        None,
    ]
    for category in categories:
        scores = [model.categories[category] for model in models.values()]
        cells = [[percent(own.accuracy), percent(own.precision), percent(own.f1)] for own in scores]
        rows.append(row(category_name(category), f"{scores[0].documents:,}", cells))
    total = sum(scores.documents for scores in next(iter(models.values())).categories.values())
    overall = [[percent(model.accuracy, 2), "", percent(model.macro_f1)] for model in models.values()]
    intervals = [[f"{100 * m.interval[0]:.1f}-{100 * m.interval[1]:.1f}", "", ""] for m in models.values()]
    rows += [None, row(tr("Overall"), f"{total:,}", overall), row(tr("95% interval"), "", intervals)]
    middles = [
        [percent(m.accuracy_on_middles, 2), "", ""]
        for m in models.values()
        if m.accuracy_on_middles is not None
    ]
    return table([*rows, row(tr("Middles only"), "", middles)] if middles else rows)


def precision_text(models: dict[str, ModelScores], in_full: bool) -> str:
    """What `predict --precision` would do to the test documents."""
    rows = []
    for name, model in list(models.items())[: None if in_full else MAX_DETAILED_MODELS]:
        if any(model.precision_targets.values()):
            rows.append([name, *map(precision_cell, model.precision_targets.values())])
    if not rows:
        return ""
    head = ["--precision", *map(str, PRECISION_TARGETS)]
    title = tr("With doubtful answers withheld: the share answered, and how many of those are right")
    return f"{title}\n{table([head, *rows])}"


def precision_cell(point: PrecisionPoint | None) -> str:
    if point is None:
        return tr("out of reach")
    return (
        percent(point.answered, 0)
        if point.precision is None
        else tr(
            "{answered} at {precision}",
            answered=percent(point.answered, 0),
            precision=percent(point.precision),
        )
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
            lines.append(
                tr("Commonest confusions, {name}: {confusions}", name=name, confusions=", ".join(confusions))
            )
    return lines
