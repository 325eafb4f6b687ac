"""Which words pushed a decision, and how hard."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lanmu.base.matrices import entry_rows, find
from lanmu.tagger.batch import Tagged
from lanmu.train.model import Model


@dataclass(frozen=True)
class Explanation:
    """Why `category` beat `runner_up`. Both are None for a text with no known word.

    `words` holds (word, part of the winner's score, part of the runner-up's), starting with the word
    that most favours the winner. `bias` and `scores` are (winner's, runner-up's) too. For each of the
    two, the words' parts and the bias add up to the score.
    """

    category: Any
    runner_up: Any
    confidence: float | None
    scores: tuple[float, float]
    bias: tuple[float, float]
    words: list[tuple[str, float, float]]


def token_parts(model: Model, tagged: Tagged, rows: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """What each token of these documents adds to the scores of its document's two `categories`.

    A feature's part is shared evenly by its occurrences, and a pair of characters by its two tokens.
    """
    _, starts = tagged.tokens(rows)
    columns, first, last = model.features.occurrences(tagged, rows)
    documents = np.searchsorted(starts, last, "right") - 1
    width = len(model.features.keys)
    cells, feature, times = np.unique(documents * width + columns, return_inverse=True, return_counts=True)
    vectors = model.scorer.vectors(model.features.counts(tagged, rows))
    values = np.zeros(len(cells))  # A feature that occurs may go unscored, as punctuation by itself does.
    values[find(cells, entry_rows(vectors) * width + vectors.indices)] = vectors.data
    weights = model.scorer.weights[columns[:, None], categories[documents]]
    halves = (values / times / 2)[feature, None] * weights
    return np.column_stack(
        [np.bincount(first, half, starts[-1]) + np.bincount(last, half, starts[-1]) for half in halves.T]
    )


def explain(model: Model, tagged: Tagged) -> Explanation:
    """For the one document of `tagged`."""
    rows = np.zeros(1, np.intp)
    scores = model.score(tagged, rows)
    if not scores.evidence[0]:
        return Explanation(None, None, None, (0.0, 0.0), (0.0, 0.0), [])
    best = np.argsort(-scores.values[0], kind="stable")[:2]
    parts = token_parts(model, tagged, rows, best[None])
    used = np.flatnonzero(parts.any(axis=1))
    terms = tagged.tokens(rows)[0][used]
    _, firsts, word = np.unique(tagged["keys"][terms], return_index=True, return_inverse=True)
    for_winner, for_rival = (np.bincount(word, column).tolist() for column in parts[used].T)
    words = zip(tagged.words(terms[firsts]), for_winner, for_rival, strict=True)
    return Explanation(
        model.categories[best[0]],
        model.categories[best[1]],
        float(model.probabilities(scores)[0, best[0]]),
        tuple(scores.values[0, best].tolist()),
        tuple(model.scorer.bias[best].tolist()),
        sorted(words, key=lambda entry: entry[2] - entry[1]),
    )
