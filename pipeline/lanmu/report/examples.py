"""The stretches of wrongly classified documents that the web page quotes."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lanmu.base.strings import owners, to_text
from lanmu.base.workers import Workers
from lanmu.models.bert_features import workers_for
from lanmu.segment.store import DocumentSet, ShardSlice
from lanmu.tagger.batch import TaggedBatch
from lanmu.tools.explain import token_pushes
from lanmu.train.model import Model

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
        # The model has no score for a category that it was not trained on, so nothing is highlighted.
        categories *= categories[:, 1:] < len(own.model.categories)
        if len(rows):
            pushes = token_pushes(own.model.features, own.model.scorer, batch, rows, categories)
            quoted = _quote(batch, rows, pushes)
            for position, excerpt in zip(positions.tolist(), quoted, strict=True):
                results[own.model.name, position] = excerpt
    return results


@dataclass(frozen=True)
class _Misleading:
    """Where the misleading terms of some documents stand, as positions in `TaggedBatch.tokens_of(rows)`."""

    marked: np.ndarray  # every use of them, ascending
    worst: np.ndarray  # every use of each document's worst one, ascending
    first_uses: np.ndarray  # one use of each, by document and then the worst first


def _misleading(tokens: np.ndarray, starts: np.ndarray, pushes: np.ndarray) -> _Misleading:
    pushing = np.flatnonzero(pushes > 0)
    documents = owners(pushing, starts)
    # A cell is one term in one document.
    _, first_uses, cell_of_use = np.unique(
        documents << 32 | tokens[pushing], return_index=True, return_inverse=True
    )
    order, ranks = _rank_within(documents[first_uses], np.bincount(cell_of_use, pushes[pushing]))
    return _Misleading(
        marked=pushing[ranks[cell_of_use] < MISLEADING_WORDS],
        worst=pushing[ranks[cell_of_use] == 0],
        first_uses=pushing[first_uses[order[ranks[order] < MISLEADING_WORDS]]],
    )


def _rank_within(documents: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order by document and falling value, and each value's rank in its document. `documents` ascend."""
    order, ranks = np.lexsort((-values, documents)), np.empty(len(values), np.intp)
    ranks[order] = np.arange(len(values)) - np.searchsorted(documents, documents)
    return order, ranks


def _densest_starts(misleading: _Misleading, starts: np.ndarray) -> np.ndarray:
    """Start just before a use of the word that misled most: the one that most marked tokens follow."""
    worst, marked = misleading.worst, misleading.marked
    documents = owners(worst, starts)
    reach = np.minimum(worst + EXCERPT_TOKENS - LEAD_TOKENS, starts[documents + 1])
    _, ranks = _rank_within(documents, np.searchsorted(marked, reach) - np.searchsorted(marked, worst))
    best, documents = worst[ranks == 0], documents[ranks == 0]
    firsts = np.zeros(len(starts) - 1, np.intp)
    firsts[documents] = np.maximum(best - starts[documents] - LEAD_TOKENS, 0)
    return firsts


def _by_document(positions: np.ndarray, starts: np.ndarray) -> list[list[int]]:
    """A list for each document, with the positions counted from its own start."""
    documents = owners(positions, starts)
    own = (positions - starts[documents]).tolist()
    bounds = np.searchsorted(documents, np.arange(len(starts))).tolist()
    return [own[begin:end] for begin, end in pairwise(bounds)]


def _quote(batch: TaggedBatch, rows: np.ndarray, pushes: np.ndarray) -> list[Excerpt]:
    """The stretch of each document that pushed hardest the wrong way."""
    tokens, starts = batch.tokens_of(rows)
    misleading = _misleading(tokens, starts, pushes)
    is_long = (np.diff(starts) > EXCERPT_TOKENS) | (batch.lengths[rows] > EXCERPT_CHARACTERS / 2)
    firsts = np.where(is_long, _densest_starts(misleading, starts), 0)
    marked, words = _by_document(misleading.marked, starts), _by_document(misleading.first_uses, starts)
    return [_excerpt(batch, *own) for own in zip(rows.tolist(), firsts.tolist(), marked, words, strict=True)]


def _excerpt(batch: TaggedBatch, row: int, first: int, marked: list[int], words: list[int]) -> Excerpt:
    """`first`, `marked` and `words` are positions among the document's tokens."""
    token_count = int(batch.token_starts[row + 1] - batch.token_starts[row])
    shown = range(first, min(first + EXCERPT_TOKENS, token_count))
    written = batch.letters_as_written(row, np.array([*shown, *words], np.intp))
    text, starts = to_text(written.codes), written.starts.tolist()
    pieces, count = _highlighted(text, starts[: len(shown) + 1], [token - first for token in marked])
    pieces[0] = "…" * (first > 0) + pieces[0]
    pieces[-1] += "…" * (first + count < token_count)
    spelled = (text[start:end][:MAX_WORD_LENGTH] for start, end in pairwise(starts[len(shown) :]))
    return Excerpt(pieces, list(dict.fromkeys(spelled)))


def _highlighted(text: str, starts: list[int], marked: list[int]) -> tuple[list[str], int]:
    """Plain and highlighted text by turns, and how many tokens fit. `starts` divides `text` into tokens."""
    count = min(max(bisect_right(starts, EXCERPT_CHARACTERS) - 1, 1), len(starts) - 1)
    edges = [edge for token in marked if 0 <= token < count for edge in starts[token : token + 2]]
    text = _SPACE.sub(" ", text[:EXCERPT_CHARACTERS])
    return [text[start:end] for start, end in pairwise([0, *edges, starts[count]])], count
