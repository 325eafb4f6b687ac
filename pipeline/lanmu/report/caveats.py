"""What a reader must know to take a report's figures for what they are."""

from lanmu.base.messages import list_names, tr
from lanmu.evaluate.scores import ModelScores
from lanmu.report.layout import percent
from lanmu.report.report import Report
from lanmu.report.wording import CORRECTION_PROBLEMS, category_name, correction_text, problem_lines
from lanmu.tagger.batch import EDGE_SHARE
from lanmu.train.models import any_uses_dictionary


def score_caveats(models: dict[str, ModelScores], overlap: int, test_documents: int) -> list[str]:
    """`overlap` is how many of the test documents are in training too."""
    notes = [
        tr(
            "{name} has learned nothing of use: it gets {accuracy}, and always answering the commonest "
            "category gets {baseline}. Check that each label belongs to its text, or add documents.",
            name=name,
            accuracy=percent(model.accuracy),
            baseline=percent(model.commonest_share),
        )
        for name, model in models.items()
        if model.learned_nothing
    ]
    if any(model.accuracy_on_middles is not None for model in models.values()):
        notes.append(
            tr(
                "Middles only is the accuracy without the first and last {edge_share:.0%} of each article.",
                edge_share=EDGE_SHARE,
            )
        )
    for name, model in models.items():
        if model.rests_on_edges:
            notes.append(
                tr(
                    "{name} falls from {accuracy} to {accuracy_on_middles} without the articles' "
                    "openings and endings, so it leans on titles, bylines or credits. Expect less on "
                    "other outlets' news.",
                    name=name,
                    accuracy=percent(model.accuracy),
                    accuracy_on_middles=percent(model.accuracy_on_middles or 0),
                )
            )
    if overlap == test_documents:
        notes.append(
            tr(
                "Every test document is also a training document or a reprint of one, so these figures "
                "say little."
            )
        )
    elif overlap:
        without = ", ".join(
            f"{name} {percent(m.accuracy_without_overlap or 0, 2)}" for name, m in models.items()
        )
        notes.append(
            tr(
                "Test documents that are also training documents, or reprints of them: {overlap:,}. "
                "Without them: {without}.",
                overlap=overlap,
                without=without,
            )
        )
    if unanswered := [f"{name} {model.unanswered:,}" for name, model in models.items() if model.unanswered]:
        notes.append(
            tr(
                "Test documents with no dictionary word, counted as wrong: {unanswered}.",
                unanswered=", ".join(unanswered),
            )
        )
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
            tr(
                "Test documents that were relabelled or dropped: {test_changes:,}. Correcting them "
                "towards a model's answers raises its score for free. Under the original labels: "
                "{before}.",
                test_changes=report.corrections.test_changes,
                before=before,
            )
        )
    if (
        any_uses_dictionary(report.models)
        and min(model.unanswered for model in report.models.values()) > report.test_documents / 10
    ):
        notes.append(tr("Short texts need more words: try --pos all --min-count 1, or --models svm."))
    if report.suggested_model:
        notes.append(
            tr(
                "With so few labels or such short texts, a pretrained model is often better: try "
                "--models {suggested_model}.",
                suggested_model=report.suggested_model,
            )
        )
    if names := list_names(map(category_name, report.untrained_categories)):
        notes.append(
            tr(
                "These categories are only among the test documents, so they score zero: {names}.",
                names=names,
            )
        )
    if names := list_names(map(category_name, report.untested_categories)):
        notes.append(
            tr("These categories have no test document, so they are not scored: {names}.", names=names)
        )
    return notes
