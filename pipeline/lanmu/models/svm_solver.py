"""Fitting the weights of `svm`.

Each category's SVM sees the features multiplied by how well they tell that category from the rest
(after Wang and Manning, 2012). The factors are folded back into one weight matrix. An article
is learned twice, whole and without its opening and ending, so that bylines cannot stand in for its subject.
The constants were chosen by cross-validation on training documents: see docs/models.md.
"""

import threading
import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lanmu.base.matrices import Matrix, with_values
from lanmu.base.messages import LanmuError
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import DocumentCounts
from lanmu.models.svm_scorer import SHORT_SHARE, BlendedScorer, UnitVectors, rounded
from lanmu.train.model import LinearScorer

TOLERANCE = 1.0  # A tighter one takes longer, and is no more accurate.
ARTICLE_FEATURES = 250  # A corpus is of articles if its median document has this many: about 130 characters.
SHORT_STRENGTH, SHORT_ALPHA = 0.4, 0.01
HARD_SHARE, MIN_DOCUMENTS = 0.5, 1000  # of the documents that each category is set against
MAX_FEATURES, MAX_WEIGHTS = 500_000, 30_000_000
# liblinear has one random generator for the whole process, so two fits at once would not be repeatable.
_solver_lock = threading.Lock()


@dataclass(frozen=True)
class _Recipe:
    loss: str
    cost: float  # C
    vote_share: float  # of the naive Bayes vote in a score


FOR_HEADLINES = _Recipe("squared_hinge", cost=1, vote_share=0.25)


def _for_articles(corpus_size: int) -> _Recipe:
    """With few articles, a low C makes each category's weights rest on all of them, and not on a handful."""
    return _Recipe("hinge", cost=float(np.clip(np.sqrt(corpus_size) / 60, 0.3, 2)), vote_share=0.03)


@dataclass(frozen=True)
class _Problem:
    """What the fits of all categories share."""

    vectors: Matrix  # examples × features: the documents, and then their middles
    document_count: int
    document_frequencies: np.ndarray
    sums: np.ndarray  # of each feature, over the documents
    sums_of_squares: np.ndarray
    sample_weights: np.ndarray
    recipe: _Recipe


@dataclass(frozen=True)
class _Solution:
    """One category's weights."""

    weights: np.ndarray
    short_weights: np.ndarray
    bias: float


def fit_svm(
    counts: DocumentCounts, middles: Matrix, category_count: int, corpus_size: int, jobs: int
) -> tuple[np.ndarray, LinearScorer]:
    """The columns of `counts` that the model uses, and its scorer.

    `middles` has a row for each document, which is empty unless the document is an article.
    `corpus_size` counts the documents that a fold holds back too, so that its model has the real one's C.
    """
    frequencies = np.bincount(counts.matrix.indices, minlength=counts.matrix.shape[1])
    columns = _commonest_features(frequencies, min(MAX_FEATURES, MAX_WEIGHTS // category_count))
    frequencies = frequencies[columns]
    idf = np.sqrt(np.log((1 + len(counts)) / (1 + frequencies)) + 1).astype(np.float32)
    articles = np.flatnonzero(np.diff(middles.indptr))
    sources = np.concatenate([np.arange(len(counts)), articles])  # the document that each example is from
    vectors = UnitVectors(idf)(sparse.vstack([counts.matrix[:, columns], middles[articles][:, columns]]))
    sizes = np.diff(vectors.indptr[: len(counts) + 1])
    recipe = _for_articles(corpus_size) if np.median(sizes) >= ARTICLE_FEATURES else FOR_HEADLINES

    weights = np.zeros((len(columns), category_count), np.float32)
    short_weights = np.zeros(weights.shape, np.float32)  # It takes no memory unless it is filled.
    present, bias = np.unique(counts.labels), np.full(category_count, -np.inf)
    bias[present] = 0
    if len(present) > 1:  # A fold of a tiny corpus may have one category only.
        entries = slice(sizes.sum())
        features, values = vectors.indices[entries], vectors.data[entries]
        problem = _Problem(
            vectors=vectors,
            document_count=len(counts),
            document_frequencies=frequencies,
            sums=np.bincount(features, values, len(columns)),
            sums_of_squares=np.bincount(features, values**2, len(columns)),
            sample_weights=balanced_weights(counts)[sources],
            recipe=recipe,
        )
        memberships = (counts.labels[sources] == label for label in present)
        # With two threads, one prepares the next category while the other solves.
        solutions = Workers(min(jobs, 2)).map(_fit_category, memberships, problem)
        for label, solution in zip(present, solutions, strict=True):
            weights[:, label], bias[label] = rounded(solution.weights), solution.bias
            if recipe is not FOR_HEADLINES:
                short_weights[:, label] = rounded(solution.short_weights)

    order = np.argsort(columns)
    parts = UnitVectors(idf[order]), weights[order], bias
    if recipe is FOR_HEADLINES:  # It has learned from short texts, and needs no help with them.
        return columns[order], LinearScorer(*parts)
    return columns[order], BlendedScorer(*parts, short_weights[order], SHORT_SHARE * float(np.median(sizes)))


def balanced_weights(counts: DocumentCounts) -> np.ndarray:
    """A weight for each document, by which all categories weigh the same, inside an SVM's rest too."""
    sizes = np.bincount(counts.labels)
    weights = len(counts) / np.count_nonzero(sizes) / sizes[counts.labels]
    return weights if counts.weights is None else weights * counts.weights / counts.weights.mean()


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


def _short_weights(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Naive Bayes for one category against the rest, from the sums of their documents' vectors."""
    own, rest = np.maximum(inside, 0) + SHORT_ALPHA, np.maximum(outside, 0) + SHORT_ALPHA
    return SHORT_STRENGTH * np.log(own / own.sum() / (rest / rest.sum()))


def _fit_category(is_member: np.ndarray, problem: _Problem) -> _Solution:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    vectors, document_count, recipe = problem.vectors, problem.document_count, problem.recipe
    own = vectors[np.flatnonzero(is_member[:document_count])]
    inside, own_sums = np.bincount(own.indices, minlength=own.shape[1]), own.sum(axis=0)
    ratios = log_count_ratios(inside, problem.document_frequencies - inside)
    votes = vectors @ ratios.astype(np.float32)
    rows = _hard_examples(is_member, votes)

    scale, hard = np.sqrt(1 + np.abs(ratios) ** 2.6), vectors[rows]
    # Going back to an average length of 1 makes C mean the same for every corpus and category.
    length = np.sqrt(problem.sums_of_squares @ scale**2 / document_count)
    values = scale[hard.indices]
    values *= hard.data
    values /= length

    solver = LinearSVC(C=recipe.cost, loss=recipe.loss, tol=TOLERANCE, dual=True, random_state=0)
    with _solver_lock, config_context(assume_finite=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        solver.fit(with_values(hard, values), is_member[rows], problem.sample_weights[rows])
    # A little of naive Bayes itself steadies the answers.
    steadying = recipe.vote_share / max(votes[:document_count].std(), 0.1)
    return _Solution(
        weights=solver.coef_[0] * scale / length + steadying * ratios,
        short_weights=_short_weights(own_sums, problem.sums - own_sums),
        bias=float(solver.intercept_[0]),
    )
