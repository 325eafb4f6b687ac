"""From a model's answers to its accuracy, precision, F1, confusions and calibration error."""

from dataclasses import dataclass

import numpy as np

from lanmu.corpus.categories import display_name
from lanmu.evaluate.results import CategoryScores, Confusion, ModelScores
from lanmu.evaluate.stats import wilson_interval
from lanmu.tagger.batch import ARTICLE_LENGTH
from lanmu.train.model import NO_ANSWER

MAX_CONFUSIONS = 10
CONFIDENCE_BINS = 15
MIN_ARTICLE_SHARE = 0.25  # With fewer articles, cutting them says little about the whole.
FAR_APART, MIN_LOST = 0.05, 4  # a share of the documents, and a number that is hardly chance


@dataclass(frozen=True)
class Answers:
    """One model's answer for each document."""

    categories: np.ndarray  # NO_ANSWER for a document with no known word
    confidences: np.ndarray
    on_middles: np.ndarray  # the categories without each article's opening and ending

    @classmethod
    def join(cls, parts: "list[Answers]") -> "Answers":
        return cls(
            np.concatenate([part.categories for part in parts]),
            np.concatenate([part.confidences for part in parts]),
            np.concatenate([part.on_middles for part in parts]),
        )

    def __getitem__(self, chosen: np.ndarray) -> "Answers":
        return Answers(self.categories[chosen], self.confidences[chosen], self.on_middles[chosen])


def confusion_matrix(labels: np.ndarray, answers: np.ndarray, category_count: int) -> np.ndarray:
    """True categories × answers. The last column is for no answer."""
    columns = np.where(answers == NO_ANSWER, category_count, answers)
    cells = labels * (category_count + 1) + columns
    return np.bincount(cells, minlength=category_count * (category_count + 1)).reshape(category_count, -1)


def calibration_error(is_right: np.ndarray, confidences: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence."""
    bins = np.minimum(confidences * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / max(len(is_right), 1))


def score_answers(
    categories: list[str],
    labels: np.ndarray,
    answers: Answers,
    lengths: np.ndarray,
    is_overlap: np.ndarray | None,
) -> ModelScores:
    """`is_overlap` marks the documents that are in training too, if that is known."""
    matrix = confusion_matrix(labels, answers.categories, len(categories))
    by_category = _category_scores(categories, matrix)
    is_right, is_answered = answers.categories == labels, answers.categories != NO_ANSWER
    is_right_on_middles = answers.on_middles == labels
    has_middles = bool((lengths > ARTICLE_LENGTH).mean() >= MIN_ARTICLE_SHARE)
    lost = int(is_right.sum() - is_right_on_middles.sum())
    return ModelScores(
        accuracy=float(is_right.mean()),
        interval=wilson_interval(int(is_right.sum()), len(is_right)),
        macro_f1=float(np.mean([scores.f1 for scores in by_category.values()])),
        correct=int(is_right.sum()),
        unanswered=int((~is_answered).sum()),
        accuracy_without_overlap=None
        if is_overlap is None or is_overlap.all()
        else float(is_right[~is_overlap].mean()),
        accuracy_on_middles=float(is_right_on_middles.mean()) if has_middles else None,
        rests_on_edges=has_middles and lost >= max(FAR_APART * len(labels), MIN_LOST),
        calibration_error=round(
            calibration_error(is_right[is_answered], answers.confidences[is_answered]), 6
        ),
        categories=by_category,
        confusions=_commonest_confusions(categories, matrix),
    )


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
    mistakes = matrix[:, :-1] - np.diag(matrix.diagonal())
    cells = np.argsort(-mistakes, axis=None, kind="stable")[: min(MAX_CONFUSIONS, np.count_nonzero(mistakes))]
    return [
        Confusion(categories[true], categories[taken], int(mistakes[true, taken]))
        for true, taken in (divmod(cell, len(categories)) for cell in cells)
    ]
