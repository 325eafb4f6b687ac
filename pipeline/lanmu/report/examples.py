"""The stretches of wrongly classified documents that the web page quotes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lanmu.base.strings import to_text
from lanmu.base.workers import Workers
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.tagger.batch import TaggedBatch
from lanmu.train.explain import can_explain, token_parts
from lanmu.train.model import Model, workers_for

EXCERPT_TOKENS, EXCERPT_CHARACTERS, LEAD_TOKENS = 90, 240, 10
MISLEADING_WORDS = 6
MAX_WORD_LENGTH = 30
UNWANTED = -2
_SPACE = re.compile(r"\s")


@dataclass(frozen=True)
class Excerpt:
    pieces: list[str]  # plain and highlighted by turns
    words: list[str]  # the most misleading first


@dataclass(frozen=True)
class WantedMistakes:
    model: Model
    answers: np.ndarray  # for each document, the model's wrong answer, or UNWANTED if it is not to be shown


def excerpts(
    documents: DocumentSet, wanted: list[WantedMistakes], workers: Workers
) -> dict[tuple[str, int], Excerpt]:
    """By the model's name and the position among `documents`."""
    positions = np.flatnonzero(np.any([own.answers != UNWANTED for own in wanted], axis=0))
    wanted = [WantedMistakes(own.model, own.answers[positions]) for own in wanted]
    by_slice = workers_for([own.model for own in wanted], workers).map(
        _excerpts_of_slice, documents[positions].slices(), wanted
    )
    return {
        (name, int(positions[index])): excerpt for own in by_slice for (name, index), excerpt in own.items()
    }


def _excerpts_of_slice(part: ShardSlice, wanted: list[WantedMistakes]) -> dict[tuple[str, int], Excerpt]:
    batch, results = part.open(), {}
    for own in wanted:
        is_wanted = own.answers[part.positions] != UNWANTED
        rows, positions = part.rows[is_wanted], part.positions[is_wanted]
        categories = np.column_stack([own.answers[positions], part.labels[is_wanted]])
        for row, position, pushes in zip(
            rows, positions, _pushes(own.model, batch, rows, categories), strict=True
        ):
            results[own.model.name, int(position)] = _excerpt(batch, row, pushes)
    return results


def _pushes(
    model: Model, batch: TaggedBatch, rows: np.ndarray, categories: np.ndarray
) -> Iterator[np.ndarray]:
    """For each document, how much each token favours the first of its two `categories` over the second."""
    _, starts = batch.tokens_of(rows)
    pushes = np.zeros(starts[-1])
    if len(rows) and can_explain(model.features, model.scorer):
        # The model has no score for a category that it was not trained on, so nothing is highlighted.
        is_trained = categories[:, 1:] < len(model.categories)
        parts = token_parts(model.features, model.scorer, batch, rows, np.where(is_trained, categories, 0))
        pushes = parts[:, 0] - parts[:, 1]
    return (pushes[starts[index] : starts[index + 1]] for index in range(len(rows)))


def _excerpt(batch: TaggedBatch, row: int, pushes: np.ndarray) -> Excerpt:
    """The stretch of a document that pushed hardest the wrong way."""
    tokens = batch.tokens[batch.token_starts[row] : batch.token_starts[row + 1]]
    pushing = np.flatnonzero(pushes > 0)
    _, first_uses, term_of_use = np.unique(tokens[pushing], return_index=True, return_inverse=True)
    worst_terms = np.argsort(-np.bincount(term_of_use, pushes[pushing]), kind="stable")[:MISLEADING_WORDS]
    is_worst = np.zeros(len(first_uses), bool)
    is_worst[worst_terms] = True
    marked = pushing[is_worst[term_of_use]]

    is_long = len(marked) and (len(tokens) > EXCERPT_TOKENS or batch.lengths[row] > EXCERPT_CHARACTERS / 2)
    first = _densest_start(pushing[term_of_use == worst_terms[0]], marked) if is_long else 0
    shown = np.arange(first, min(first + EXCERPT_TOKENS, len(tokens)))
    written = batch.letters_as_written(row, np.concatenate([shown, pushing[first_uses[worst_terms]]]))
    text, starts = to_text(written.codes), written.starts.tolist()
    pieces, count = _highlighted(text, starts[: len(shown) + 1], (marked - first).tolist())
    pieces[0] = "…" * (first > 0) + pieces[0]
    pieces[-1] += "…" * (first + count < len(tokens))
    words = (text[start:end][:MAX_WORD_LENGTH] for start, end in pairwise(starts[len(shown) :]))
    return Excerpt(pieces, list(dict.fromkeys(words)))


def _densest_start(worst: np.ndarray, marked: np.ndarray) -> int:
    """Start just before a use of the word that misled most: the one that most marked tokens follow."""
    within_reach = np.searchsorted(marked, worst + EXCERPT_TOKENS - LEAD_TOKENS) - np.searchsorted(
        marked, worst
    )
    return max(0, int(worst[within_reach.argmax()]) - LEAD_TOKENS)


def _highlighted(text: str, starts: list[int], marked: list[int]) -> tuple[list[str], int]:
    """Plain and highlighted text by turns, and how many tokens fit. `starts` divides `text` into tokens."""
    count = min(max(bisect_right(starts, EXCERPT_CHARACTERS) - 1, 1), len(starts) - 1)
    edges = [edge for token in marked if 0 <= token < count for edge in starts[token : token + 2]]
    text = _SPACE.sub(" ", text[:EXCERPT_CHARACTERS])
    return [text[start:end] for start, end in pairwise([0, *edges, starts[count]])], count
