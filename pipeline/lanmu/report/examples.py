"""The words and the documents that the web page shows."""

from typing import NamedTuple

import numpy as np

from lanmu.base.text import to_text
from lanmu.base.workers import Workers
from lanmu.dictionary.stage import Dictionary
from lanmu.dictionary.stopwords import listable
from lanmu.segment.store import Documents, Piece
from lanmu.train.explain import token_parts
from lanmu.train.model import Model

EXCERPT_TOKENS, EXCERPT_CHARACTERS = 90, 240
MISLEADING_WORDS, TELLING_WORDS = 6, 10
LONGEST_WORD = 30
UNWANTED = -2


class Excerpt(NamedTuple):
    pieces: list[str]  # plain and highlighted by turns
    words: list[str]  # the most misleading first


class Wanted(NamedTuple):
    """The mistakes of one model that are to be shown."""

    model: Model
    answers: np.ndarray  # for each test document, or UNWANTED


def excerpts(documents: Documents, wanted: list[Wanted], workers: Workers) -> dict[tuple[str, int], Excerpt]:
    """By model name and place among `documents`."""
    places = np.flatnonzero(np.any([answers != UNWANTED for _, answers in wanted], axis=0))
    wanted = [Wanted(model, answers[places]) for model, answers in wanted]
    found = workers.map(_excerpts_of_piece, documents[places].pieces(), wanted)
    return {(name, int(places[place])): excerpt for some in found for name, place, excerpt in some}


def _excerpts_of_piece(piece: Piece, wanted: list[Wanted]) -> list[tuple[str, int, Excerpt]]:
    tagged, found = piece.open(), []
    spelling, letter_starts = to_text(tagged["letters"]), tagged["letter_starts"]
    for model, answers in wanted:
        own = answers[piece.places] != UNWANTED
        rows, places = piece.rows[own], piece.places[own]
        if not len(rows):
            continue
        parts = token_parts(model, tagged, rows, np.column_stack([answers[places], piece.labels[own]]))
        pushes = parts[:, 0] - parts[:, 1]
        tokens, starts = tagged.tokens(rows)
        for place, start, end in zip(places.tolist(), starts[:-1], starts[1:], strict=True):
            excerpt = _excerpt(tokens[start:end], pushes[start:end], spelling, letter_starts)
            found.append((model.name, place, excerpt))
    return found


def _excerpt(tokens: np.ndarray, pushes: np.ndarray, spelling: str, letter_starts: np.ndarray) -> Excerpt:
    """The stretch of a document that pushed hardest the wrong way."""

    def spelled(terms: np.ndarray) -> list[str]:
        bounds = zip(letter_starts[terms].tolist(), letter_starts[terms + 1].tolist(), strict=True)
        return [spelling[begin : min(end, begin + EXCERPT_CHARACTERS)] for begin, end in bounds]

    pushing = np.flatnonzero(pushes > 0)
    terms, term = np.unique(tokens[pushing], return_inverse=True)
    worst = np.argsort(-np.bincount(term, pushes[pushing]), kind="stable")[:MISLEADING_WORDS]
    is_worst = np.zeros(len(terms), bool)
    is_worst[worst] = True
    marked = pushing[is_worst[term]]
    first = 0
    if len(marked) and len(tokens) > EXCERPT_TOKENS:
        within = np.searchsorted(marked, marked + EXCERPT_TOKENS - 10) - np.arange(len(marked))
        first = max(0, int(marked[within.argmax()]) - 10)

    words, highlighted = spelled(tokens[first : first + EXCERPT_TOKENS]), set((marked - first).tolist())
    pieces, length, shown = ["…" if first else ""], 0, 0
    for word in words:
        if length and length + len(word) > EXCERPT_CHARACTERS:
            break
        if shown in highlighted:
            pieces += [word, ""]
        else:
            pieces[-1] += " " if word.isspace() else word
        length, shown = length + len(word), shown + 1
    pieces[-1] += "…" * (first + shown < len(tokens))
    return Excerpt(pieces, list(dict.fromkeys(word[:LONGEST_WORD] for word in spelled(terms[worst]))))


def telling_words(dictionary: Dictionary, categories: list[int]) -> list[list[str]]:
    """For each category, the words with the greatest p log(p / q).

    p is the share of its training documents that hold the word, and q the share of all the others.
    """
    tally, words = dictionary.tally, dictionary.vocabulary.words[dictionary.columns]
    by_category, everywhere = tally.documents.tocsc(), tally.documents.sum(axis=1)
    found = []
    for category in categories:
        start, end = by_category.indptr[category : category + 2]
        rows, inside, size = (
            by_category.indices[start:end],
            by_category.data[start:end],
            tally.sizes[category],
        )
        share, elsewhere = (
            inside / max(size, 1),
            (everywhere[rows] - inside + 1) / (tally.sizes.sum() - size + 1),
        )
        merit = share * np.log(share / elsewhere)
        best = np.argsort(-merit)[:TELLING_WORDS]
        found.append([word for word in words[rows[best[merit[best] > 0]]] if len(word) <= LONGEST_WORD])
    allowed = listable([word for own in found for word in own])
    return [[word for word in own if word in allowed] for own in found]
