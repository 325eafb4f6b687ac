"""From a model's answers to its accuracy, precision, F1, confusions and calibration error."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Columns
from lanmu.base.stats import wilson_interval
from lanmu.corpus.categories import display_name
from lanmu.train.calibration import Calibration
from lanmu.train.model import NO_ANSWER
from lanmu.train.precision import PrecisionCurve

MAX_CONFUSIONS = 10
CONFIDENCE_BINS = 15
PRECISION_TARGETS, CURVE_POINTS = (0.9, 0.95, 0.98), 20
MIN_KAPPA = 0.2


@dataclass(frozen=True)
class Answers(Columns):
    """One model's answer for each document."""

    categories: np.ndarray  # NO_ANSWER for a document with no known word
    confidences: np.ndarray
    evidence: np.ndarray


@dataclass(frozen=True)
class CategoryScores:
    name: str  # 财经 for C000008
    documents: int
    accuracy: float  # the same as recall
    precision: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    category: str
    taken_for: str
    documents: int


@dataclass(frozen=True)
class PrecisionPoint:
    """What happens to the test documents if the answers below this confidence are withheld."""

    confidence: float
    answered: float  # a share
    precision: float | None  # None if no answer is left


@dataclass(frozen=True, kw_only=True)
class ModelScores:
    accuracy: float
    interval: tuple[float, float]  # the 95% Wilson interval
    macro_f1: float
    correct: int
    unanswered: int
    accuracy_without_overlap: float | None
    # Steps after this stage fill in the next three.
    accuracy_on_original_labels: float | None = None  # if --corrections changed or dropped test documents
    accuracy_on_middles: float | None = None  # without the articles' openings and endings
    rests_on_edges: bool = False  # whether that is far lower
    calibration_error: float
    precision_targets: dict[str, PrecisionPoint | None]  # what --precision gives, or None if it is refused
    precision_curve: list[PrecisionPoint]
    categories: dict[str, CategoryScores]
    confusions: list[Confusion]
    # The last run's record from release 0.2.0 lacks these.
    commonest_share: float = 0.0  # the accuracy of always answering the commonest category
    learned_nothing: bool = False


def confusion_matrix(labels: np.ndarray, answers: np.ndarray, category_count: int) -> np.ndarray:
    """True categories × answers. The last column is for no answer."""
    columns = np.where(answers == NO_ANSWER, category_count, answers)
    cells = labels * (category_count + 1) + columns
    return np.bincount(cells, minlength=category_count * (category_count + 1)).reshape(category_count, -1)


def mistake_matrix(confusions: np.ndarray) -> np.ndarray:
    """The confusion matrix without its right answers, and without its column for no answer."""
    return confusions[:, :-1] - np.diag(confusions.diagonal())


def calibration_error(is_right: np.ndarray, confidences: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence."""
    bins = np.minimum(confidences * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / max(len(is_right), 1))


def has_learned_nothing(confusions: np.ndarray) -> bool:
    """Whether the answers are no better than always the commonest category, and hardly follow the labels.

    Beside one large category, a useful model may fail the first test. The second is Cohen's kappa,
    (accuracy - chance) / (1 - chance), where chance is the accuracy of the same answers shuffled.
    """
    documents, answers = confusions.sum(axis=1), confusions.sum(axis=0)[:-1]
    right, total = int(confusions.trace()), int(documents.sum())
    if np.count_nonzero(documents) < 2 or wilson_interval(right, total)[0] > documents.max() / total:
        return False
    chance = documents @ answers / total**2
    return bool((right / total - chance) / (1 - chance) < MIN_KAPPA)


def score_answers(
    categories: list[str],
    labels: np.ndarray,
    answers: Answers,
    is_overlap: np.ndarray | None,
    calibration: Calibration,
) -> ModelScores:
    """`is_overlap` marks the documents that are in training too, if that is known."""
    matrix = confusion_matrix(labels, answers.categories, len(categories))
    by_category = _category_scores(categories, matrix)
    is_right, is_answered = answers.categories == labels, answers.categories != NO_ANSWER
    confidences, are_right = answers.confidences[is_answered], is_right[is_answered]
    curve = PrecisionCurve.of(confidences, are_right, len(labels), CURVE_POINTS)
    return ModelScores(
        accuracy=float(is_right.mean()),
        interval=wilson_interval(int(is_right.sum()), len(is_right)),
        commonest_share=float(matrix.sum(axis=1).max() / len(labels)),
        learned_nothing=has_learned_nothing(matrix),
        macro_f1=float(np.mean([scores.f1 for scores in by_category.values()])),
        correct=int(is_right.sum()),
        unanswered=int((~is_answered).sum()),
        accuracy_without_overlap=None
        if is_overlap is None or is_overlap.all()
        else float(is_right[~is_overlap].mean()),
        calibration_error=round(calibration_error(are_right, confidences), 6),
        precision_targets=_precision_targets(calibration, answers, is_right),
        precision_curve=[
            PrecisionPoint(least, given / len(labels), right / given) for least, given, right in curve.points
        ],
        categories=by_category,
        confusions=_commonest_confusions(categories, matrix),
    )


def _precision_targets(
    calibration: Calibration, answers: Answers, is_right: np.ndarray
) -> dict[str, PrecisionPoint | None]:
    """The thresholds come from held-back training documents, and are only tried on these answers."""
    if calibration.curve is None:
        return {}
    points: dict[str, PrecisionPoint | None] = dict.fromkeys(map(str, PRECISION_TARGETS))
    for target in PRECISION_TARGETS:
        if threshold := calibration.curve.threshold_for(target):
            is_withheld = calibration.withholds(target, answers.confidences, answers.evidence)
            given = is_right[~is_withheld & (answers.categories != NO_ANSWER)]
            precision = float(given.mean()) if len(given) else None
            points[str(target)] = PrecisionPoint(threshold.confidence, len(given) / len(is_right), precision)
    return points


def _category_scores(categories: list[str], matrix: np.ndarray) -> dict[str, CategoryScores]:
    """For the categories that have test documents."""
    counts = zip(
        matrix.diagonal().tolist(), matrix.sum(axis=1).tolist(), matrix.sum(axis=0).tolist(), strict=False
    )
    return {
        category: CategoryScores(
            name=display_name(category),
            documents=documents,
            accuracy=right / documents,
            precision=right / max(chosen, 1),
            f1=2 * right / (documents + chosen),
        )
        for category, (right, documents, chosen) in zip(categories, counts, strict=True)
        if documents
    }


def _commonest_confusions(categories: list[str], matrix: np.ndarray) -> list[Confusion]:
    mistakes = mistake_matrix(matrix)
    cells = np.argsort(-mistakes, axis=None, kind="stable")[: min(MAX_CONFUSIONS, np.count_nonzero(mistakes))]
    return [
        Confusion(categories[true], categories[taken], int(mistakes[true, taken]))
        for true, taken in (divmod(cell, len(categories)) for cell in cells)
    ]
