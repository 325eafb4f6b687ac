"""The formulas of `bert`: its logistic regression, and the mix of that with svm."""

import warnings

import numpy as np

from lanmu.models.bert_scorer import Head, Mix, normalised
from lanmu.train.calibration import smoothed_targets, softmax

DEFAULT_MIX = Mix(words=2.0, encoder=1.0)  # for a corpus that is too small to hold anything back
MIN_FACTOR = 1e-3


def fit_head(
    vectors: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, category_count: int, cost: float
) -> Head:
    """`cost` is C. A category that a fold lacks is never chosen."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    mean, spread = vectors.mean(axis=0, dtype=np.float32), vectors.std(axis=0, dtype=np.float32) + 1e-6
    head = Head(
        mean, spread, np.zeros((len(mean), category_count), np.float32), np.full(category_count, -np.inf)
    )
    present = np.unique(labels)
    head.bias[present] = 0
    if len(present) > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            fitted = LogisticRegression(C=cost, tol=1e-3).fit(
                normalised(vectors, mean, spread), labels, weights
            )
        scored = present[-len(fitted.intercept_) :]  # Of two categories, scikit-learn scores only the second.
        head.weights[:, scored], head.bias[scored] = fitted.coef_.T, fitted.intercept_
    return head


def fit_mix(by_words: np.ndarray, logits: np.ndarray, labels: np.ndarray) -> tuple[float, Mix]:
    """The least log loss of softmax(a · by_words + b · logits) on held-back documents, and its a and b."""
    from scipy.optimize import minimize

    is_possible = np.isfinite(by_words) & np.isfinite(logits)
    usable = np.flatnonzero(is_possible[np.arange(len(labels)), labels])
    if not len(usable):
        return 0.0, DEFAULT_MIX
    is_possible, parts = is_possible[usable], np.where(is_possible, [by_words, logits], 0)[:, usable]
    targets = smoothed_targets(is_possible, labels[usable])

    def loss_and_slopes(factors: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(np.where(is_possible, np.tensordot(factors, parts, 1), -np.inf))
        loss = -(targets * np.log(np.maximum(chances, 1e-300))).sum()
        return loss / len(usable), ((chances - targets) * parts).sum(axis=(1, 2)) / len(usable)

    start, bounds = [DEFAULT_MIX.words, DEFAULT_MIX.encoder], [(MIN_FACTOR, None)] * 2
    best = minimize(loss_and_slopes, start, jac=True, bounds=bounds)
    return float(best.fun), Mix(*best.x.round(6).tolist())
