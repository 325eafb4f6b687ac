"""`svm`: a linear SVM per category over words and character n-grams, with naive Bayes scaling.

Each category's SVM sees the features multiplied by how well they tell that category from the rest
(after Wang and Manning, 2012). The factors are folded back into one weight matrix. The constants
were chosen by cross-validation on training documents: see docs/models.md.
"""

import threading
import warnings

import numpy as np
from scipy import sparse

from lanmu.base.errors import LanmuError
from lanmu.base.matrices import Matrix, distinct, find, renumbered, with_values
from lanmu.base.workers import Workers
from lanmu.segment.store import Documents, Piece
from lanmu.train.features import GramReader, Grams, unit_vectors
from lanmu.train.model import Scorer

TOLERANCE = 1.0  # A tighter one takes longer, and is no more accurate.
BAYES_SHARE = 0.25  # of the naive Bayes vote in a score
HARD_SHARE, LEAST_DOCUMENTS = 0.5, 1000  # of the documents that each category is set against
MOST_FEATURES, MOST_WEIGHTS = 1_000_000, 30_000_000
BYTES_PER_ENTRY = 75
# liblinear has one random generator for the whole process, so two fits at once would not be repeatable.
_solver = threading.Lock()


def memory_needed(lengths: np.ndarray) -> float:
    """Bytes, from the documents' lengths. A text of n characters has about 7 n^0.72 distinct features."""
    entries = np.minimum(2.6 * lengths, 7 * lengths**0.72).sum()
    return float(BYTES_PER_ENTRY * entries + 4e8)


def _check_memory(lengths: np.ndarray) -> None:
    import psutil

    # Beyond 2^31 entries, the solver's indices overflow.
    needed, free = memory_needed(lengths), min(psutil.virtual_memory().available, 2**31 * BYTES_PER_ENTRY)
    if needed > free:
        raise LanmuError(
            f"svm needs about {needed / 1e9:.1f} GB of memory for {len(lengths):,} training documents, and "
            f"{free / 1e9:.1f} GB is free. Train on fewer (--train-ids, --categories), or use --models cnb."
        )


def _count_piece(piece: Piece, reader: GramReader) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    (data, indices, indptr), keys = reader.count(piece.open(), piece.rows)
    return (data.copy(), indices.copy(), indptr), keys.copy(), piece.places


def count_grams(documents: Documents, stop_words: frozenset[str], workers: Workers) -> tuple[Grams, Matrix]:
    """Every feature of these documents, and documents × features."""
    _check_memory(documents.lengths)
    reader = GramReader(sorted(stop_words))
    blocks = list(workers.map(_count_piece, documents.pieces(), reader))
    keys = distinct(np.concatenate([keys for _, keys, _ in blocks]))
    keys = keys[find(np.sort(reader.forbidden()), keys) < 0]
    order = np.argsort(np.concatenate([places for _, _, places in blocks]))
    threads = Workers(workers.jobs)
    counts = sparse.vstack(
        list(threads.map(lambda block: renumbered(block[0], find(keys, block[1]), len(keys)), blocks))
    )
    return Grams(reader, keys), counts[order]


def fit(counts: Matrix, labels: np.ndarray, categories: int, jobs: int) -> tuple[np.ndarray, Scorer]:
    """The columns of `counts` that the model uses, and its scorer."""
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    # Rare features help on small corpora. They go only as far as the model's size demands.
    room = min(MOST_FEATURES, MOST_WEIGHTS // categories)
    least = np.partition(spread, -room - 1)[-room - 1] if len(spread) > room else 0
    columns = np.flatnonzero(spread > least)
    if not len(columns):
        raise LanmuError("svm has nothing to read: the texts are empty, or all stop words. Check both.")
    columns = columns[np.argsort(-spread[columns], kind="stable")]  # Common ones share the solver's cache.
    spread = spread[columns]
    idf = np.sqrt(np.log((1 + len(labels)) / (1 + spread)) + 1).astype(np.float32)
    vectors = unit_vectors(counts[:, columns], idf)
    energy = with_values(vectors, vectors.data**2).sum(axis=0)  # each feature's sum of squares
    weights, bias = np.zeros((len(columns), categories), np.float32), np.full(categories, -np.inf)
    present = np.unique(labels)
    if len(present) == 1:  # Only a fold of a tiny corpus is like this.
        bias[present] = 0
    else:
        # Two threads: one prepares the next category while the other solves.
        members = (labels == label for label in present)
        solved = Workers(min(jobs, 2)).map(_fit_category, members, vectors, spread, energy, len(present))
        for label, (column, offset) in zip(present, solved, strict=True):
            weights[:, label], bias[label] = column, offset
    order = np.argsort(columns)
    return columns[order], Scorer("svm", weights[order], bias, idf[order])


def log_ratios(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """r = log(P(feature | category) / P(feature | the rest)), from counts of documents.

    Each side is smoothed in proportion to its size, or else every rare feature would seem to favour
    the smaller side.
    """
    share = (inside.sum() + 1) / (inside.sum() + outside.sum() + 2)
    return np.log((inside / share + 2) / (outside / (1 - share) + 2))


def _fit_category(
    members: np.ndarray, vectors: Matrix, spread: np.ndarray, energy: np.ndarray, categories: int
) -> tuple[np.ndarray, float]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    inside = np.bincount(vectors[np.flatnonzero(members)].indices, minlength=len(spread))
    ratios = log_ratios(inside, spread - inside)
    votes = vectors @ ratios.astype(np.float32)
    # Documents that naive Bayes finds least like the category would lie far from the boundary anyway.
    wanted = max(HARD_SHARE * len(members), 4 * members.sum(), LEAST_DOCUMENTS)
    rows = np.flatnonzero(members | (votes >= np.quantile(votes, max(0, 1 - wanted / len(members)))))
    scale, hard = np.sqrt(1 + np.abs(ratios) ** 2.6), vectors[rows]
    values = scale[hard.indices]
    values *= hard.data
    # Back to an average length of 1, so that C means the same for every corpus and category.
    length = np.sqrt(energy @ scale**2 / len(members))
    values /= length
    cost = float(np.clip(np.sqrt(vectors.nnz / len(members) / 60), 1, 4))  # 1 for headlines, 4 for articles
    weight = len(members) / categories / members.sum()  # as if all categories were one size
    solver = LinearSVC(
        C=cost, class_weight={True: weight, False: 1}, tol=TOLERANCE, dual=True, random_state=0
    )
    with _solver, config_context(assume_finite=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        solver.fit(with_values(hard, values), members[rows])
    # A little of naive Bayes itself steadies the answers, on short texts most.
    steadying = BAYES_SHARE / cost / max(votes.std(), 0.1)
    return solver.coef_[0] * scale / length + steadying * ratios, float(solver.intercept_[0])
