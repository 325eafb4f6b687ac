"""Fitting the weights of `svm`.

Each category's SVM sees the features multiplied by how well they tell that category from the rest
(after Wang and Manning, 2012). The factors are folded back into one weight matrix. The constants
were chosen by cross-validation on training documents: see docs/models.md.
"""

import threading
import warnings
from dataclasses import dataclass

import numpy as np

from lanmu.base.errors import LanmuError
from lanmu.base.matrices import Matrix, with_values
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import DocumentCounts
from lanmu.train.model import LinearScorer

TOLERANCE = 1.0  # A tighter one takes longer, and is no more accurate.
BAYES_SHARE = 0.25  # of the naive Bayes vote in a score
HARD_SHARE, MIN_DOCUMENTS = 0.5, 1000  # of the documents that each category is set against
MAX_FEATURES, MAX_WEIGHTS = 1_000_000, 30_000_000
# liblinear has one random generator for the whole process, so two fits at once would not be repeatable.
_solver_lock = threading.Lock()


@dataclass(frozen=True)
class UnitVectors:
    """√count · idf, with each document scaled to length 1."""

    idf: np.ndarray

    def __call__(self, counts: Matrix) -> Matrix:
        values = np.sqrt(counts.data, dtype=np.float32) * self.idf[counts.indices]
        sizes = np.diff(counts.indptr)
        lengths = np.sqrt(np.add.reduceat(values * values, counts.indptr[:-1][sizes > 0]))
        values /= np.repeat(lengths, sizes[sizes > 0])
        return with_values(counts, values)


@dataclass(frozen=True)
class _Problem:
    """What the fits of all categories share."""

    vectors: Matrix  # documents × features
    document_frequencies: np.ndarray
    sums_of_squares: np.ndarray  # of each feature
    sample_weights: np.ndarray | None
    category_count: int


def fit_svm(counts: DocumentCounts, category_count: int, jobs: int) -> tuple[np.ndarray, LinearScorer]:
    """The columns of `counts` that the model uses, and its scorer."""
    frequencies = np.bincount(counts.matrix.indices, minlength=counts.matrix.shape[1])
    columns = _commonest_features(frequencies, min(MAX_FEATURES, MAX_WEIGHTS // category_count))
    frequencies = frequencies[columns]
    idf = np.sqrt(np.log((1 + len(counts)) / (1 + frequencies)) + 1).astype(np.float32)
    vectors = UnitVectors(idf)(counts.matrix[:, columns])

    weights, bias = np.zeros((len(columns), category_count), np.float32), np.full(category_count, -np.inf)
    present = np.unique(counts.labels)
    bias[present] = 0
    if len(present) > 1:  # A fold of a tiny corpus may have one category only.
        sample_weights = None if counts.weights is None else counts.weights / counts.weights.mean()
        sums_of_squares = with_values(vectors, vectors.data**2).sum(axis=0)
        problem = _Problem(vectors, frequencies, sums_of_squares, sample_weights, len(present))
        # With two threads, one prepares the next category while the other solves.
        solved = Workers(min(jobs, 2)).map(
            _fit_category, (counts.labels == label for label in present), problem
        )
        for label, (own_weights, own_bias) in zip(present, solved, strict=True):
            weights[:, label], bias[label] = own_weights, own_bias
    order = np.argsort(columns)
    return columns[order], LinearScorer(UnitVectors(idf[order]), weights[order], bias)


def _commonest_features(frequencies: np.ndarray, room: int) -> np.ndarray:
    """Rare features help on small corpora, so they go only as far as the model's size demands."""
    cut_off = np.partition(frequencies, -room - 1)[-room - 1] if len(frequencies) > room else 0
    columns = np.flatnonzero(frequencies > cut_off)
    if not len(columns):
        raise LanmuError("svm has nothing to read: the texts are empty, or all stop words. Check both.")
    return columns[np.argsort(-frequencies[columns], kind="stable")]  # Common ones share the solver's cache.


def log_count_ratios(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """r = log(P(feature | category) / P(feature | the rest)), from counts of documents.

    Each side is smoothed in proportion to its size, or else every rare feature would seem to favour
    the smaller side.
    """
    share = (inside.sum() + 1) / (inside.sum() + outside.sum() + 2)
    return np.log((inside / share + 2) / (outside / (1 - share) + 2))


def _hard_examples(is_member: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Documents that naive Bayes finds least like the category would lie far from the boundary anyway."""
    wanted = max(HARD_SHARE * len(votes), 4 * is_member.sum(), MIN_DOCUMENTS)
    return np.flatnonzero(is_member | (votes >= np.quantile(votes, max(0, 1 - wanted / len(votes)))))


def _fit_category(is_member: np.ndarray, problem: _Problem) -> tuple[np.ndarray, float]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    vectors, document_count = problem.vectors, len(is_member)
    inside = np.bincount(vectors[np.flatnonzero(is_member)].indices, minlength=vectors.shape[1])
    ratios = log_count_ratios(inside, problem.document_frequencies - inside)
    votes = vectors @ ratios.astype(np.float32)
    rows = _hard_examples(is_member, votes)

    scale, hard = np.sqrt(1 + np.abs(ratios) ** 2.6), vectors[rows]
    # Going back to an average length of 1 makes C mean the same for every corpus and category.
    length = np.sqrt(problem.sums_of_squares @ scale**2 / document_count)
    values = scale[hard.indices]
    values *= hard.data
    values /= length

    cost = float(np.clip(np.sqrt(vectors.nnz / document_count / 60), 1, 4))  # 1 for headlines, 4 for articles
    class_weight = document_count / problem.category_count / is_member.sum()  # as if all were one size
    solver = LinearSVC(
        C=cost, class_weight={True: class_weight, False: 1}, tol=TOLERANCE, dual=True, random_state=0
    )
    sample_weights = None if problem.sample_weights is None else problem.sample_weights[rows]
    with _solver_lock, config_context(assume_finite=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        solver.fit(with_values(hard, values), is_member[rows], sample_weights)
    # A little of naive Bayes itself steadies the answers, on short texts most.
    steadying = BAYES_SHARE / cost / max(votes.std(), 0.1)
    return solver.coef_[0] * scale / length + steadying * ratios, float(solver.intercept_[0])
