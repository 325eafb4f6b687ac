"""Which words pushed a decision, and how hard."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Protocol, runtime_checkable

import numpy as np

from lanmu.base.matrices import entry_rows, find_keys
from lanmu.base.messages import LanmuError
from lanmu.base.strings import fold, owners
from lanmu.models.bert_features import BertFeatures
from lanmu.models.bert_scorer import MixedScorer, normalised
from lanmu.models.encoder import leads
from lanmu.segment.store import DocumentSet
from lanmu.tagger.batch import TaggedBatch
from lanmu.train.model import Features, LinearScorer, Model, Occurrences, Scorer

NEIGHBOURS, OPENING_LENGTH = 3, 40


@dataclass(frozen=True)
class Neighbour:
    """A training document that is like the text."""

    id: str
    category: Any
    similarity: float  # from -1 to 1
    opening: str


@dataclass(frozen=True)
class Explanation:
    """Why `category` beat `runner_up`. Both are None for a text with no known word.

    `words` holds (word, part of the winner's score, part of the runner-up's), starting with the word
    that most favours the winner. `bias` and `scores` are (winner's, runner-up's) too. For each of the
    two, the words' parts and the bias add up to the score.

    For `bert`, the sum also has the part of the `encoder`, which cannot be divided among the words.
    """

    category: Any
    runner_up: Any
    confidence: float | None
    scores: tuple[float, float]
    bias: tuple[float, float]
    words: list[tuple[str, float, float]]
    encoder: tuple[float, float] | None = None
    neighbours: list[Neighbour] = field(default_factory=list)  # for `bert`, if its documents are at hand


@dataclass(frozen=True)
class Library:
    """A model's training documents. They are never in its file."""

    documents: DocumentSet
    ids: list[str]
    categories: list[str]


@runtime_checkable
class LocatableFeatures(Features, Protocol):
    """Features that can say where in a document they stand."""

    def occurrences(self, batch: TaggedBatch, rows: np.ndarray) -> Occurrences: ...


def word_part(features: Any, scorer: Scorer) -> tuple[Features, Scorer]:
    return (features.words, scorer.words) if isinstance(scorer, MixedScorer) else (features, scorer)


def can_explain(features: Features, scorer: Scorer) -> bool:
    features, scorer = word_part(features, scorer)
    return isinstance(scorer, LinearScorer) and isinstance(features, LocatableFeatures)


def token_parts(
    features: Features, scorer: Scorer, batch: TaggedBatch, rows: np.ndarray, categories: np.ndarray
) -> np.ndarray:
    """Tokens × 2: what each token of these documents adds to the scores of its document's two `categories`.

    A feature's part is shared evenly by its occurrences, and a pair of characters by its two tokens.
    """
    factors = (
        scorer.factors(batch.lengths[rows])[0] if isinstance(scorer, MixedScorer) else np.ones(len(rows))
    )
    features, scorer = word_part(features, scorer)
    assert isinstance(scorer, LinearScorer) and isinstance(features, LocatableFeatures)
    vectors = scorer.vectors(features.extract(batch, rows))
    _, starts = batch.tokens_of(rows)
    uses = features.occurrences(batch, rows)
    documents = owners(uses.last_tokens, starts)

    # A cell is one feature in one document.
    width = len(scorer.weights)
    cells, cell_of_use, use_counts = np.unique(
        documents * width + uses.columns, return_inverse=True, return_counts=True
    )
    values = np.zeros(len(cells))  # A feature that occurs may go unscored, as punctuation by itself does.
    values[find_keys(cells, entry_rows(vectors) * width + vectors.indices)] = vectors.data
    weights = scorer.weights_at(uses.columns, categories[documents], np.diff(vectors.indptr)[documents])
    halves = (values / use_counts / 2)[cell_of_use, None] * weights * factors[documents, None]
    return np.column_stack(
        [
            np.bincount(uses.first_tokens, half, starts[-1]) + np.bincount(uses.last_tokens, half, starts[-1])
            for half in halves.T
        ]
    )


def token_pushes(
    features: Features, scorer: Scorer, batch: TaggedBatch, rows: np.ndarray, categories: np.ndarray
) -> np.ndarray:
    """How much each token favours the first of its document's two `categories` over the second, or 0."""
    if not can_explain(features, scorer):
        return np.zeros(np.diff(batch.token_starts)[rows].sum())
    return np.subtract(*token_parts(features, scorer, batch, rows, categories).T)


def strongest_words(
    features: Features,
    scorer: Scorer,
    batch: TaggedBatch,
    rows: np.ndarray,
    categories: np.ndarray,
    count: int,
) -> list[list[str]]:
    """For each document, the words that most favour the first of its two `categories` over the second."""
    of_tokens = token_pushes(features, scorer, batch, rows, categories)
    tokens, starts = batch.tokens_of(rows)
    lists = []
    for row, (start, end) in zip(rows, pairwise(starts), strict=True):
        _, firsts, word_of_token = np.unique(
            batch.keys[tokens[start:end]], return_index=True, return_inverse=True
        )
        pushes = np.bincount(word_of_token, of_tokens[start:end])
        best = np.argsort(-pushes, kind="stable")[: 3 * count]
        words = batch.as_written(row, firsts[best[pushes[best] > 0]])
        lists.append([word for word in words if any(map(str.isalpha, word))][:count])
    return lists


def explain(model: Model, batch: TaggedBatch, library: Library | None = None) -> Explanation:
    """Explain the decision on the batch's one document."""

    if not can_explain(model.features, model.scorer):
        raise LanmuError(
            "The model {name} cannot explain its answers. Choose another with --model.", name=model.name
        )
    scores = model.score(batch)
    if not scores.evidence[0]:
        return Explanation(None, None, None, (0.0, 0.0), (0.0, 0.0), [])
    best_two = np.argsort(-scores.values[0], kind="stable")[:2]
    parts = token_parts(model.features, model.scorer, batch, np.zeros(1, np.intp), best_two[None])
    positions = np.flatnonzero(parts.any(axis=1))
    _, firsts, word_of_token = np.unique(
        batch.keys[batch.tokens[positions]], return_index=True, return_inverse=True
    )
    for_winner, for_runner_up = (np.bincount(word_of_token, column).tolist() for column in parts[positions].T)
    words = zip(map(fold, batch.as_written(0, positions[firsts])), for_winner, for_runner_up, strict=True)
    bias, encoder = _other_parts(model, batch, best_two)
    return Explanation(
        category=model.categories[best_two[0]],
        runner_up=model.categories[best_two[1]],
        confidence=float(model.probabilities(scores)[0, best_two[0]]),
        scores=tuple(scores.values[0, best_two].tolist()),
        bias=bias,
        words=sorted(words, key=lambda entry: entry[2] - entry[1]),
        encoder=encoder,
        neighbours=nearest(model, batch, library) if library else [],
    )


def _other_parts(
    model: Model, batch: TaggedBatch, best_two: np.ndarray
) -> tuple[tuple[float, float], tuple[float, float] | None]:
    """The bias, and the encoder's part if the model has one."""
    scorer, extracted = model.scorer, model.features.extract(batch, np.zeros(1, np.intp))
    if isinstance(scorer, LinearScorer):
        return tuple(scorer.bias_at(np.diff(extracted.indptr))[0, best_two].tolist()), None
    assert isinstance(scorer, MixedScorer)
    (of_words,), (of_encoder,) = scorer.factors(batch.lengths)
    bias = of_words * scorer.words.bias_at(np.diff(extracted.counts.indptr))[0, best_two]
    logits = of_encoder * scorer.head.logits(extracted.vectors)[0, best_two]
    return tuple(bias.tolist()), tuple(logits.tolist())


def nearest(model: Model, batch: TaggedBatch, library: Library) -> list[Neighbour]:
    """For the batch's one document, by the cosine of the standardised vectors."""
    features, scorer, documents = model.features, model.scorer, library.documents
    if not isinstance(features, BertFeatures) or not isinstance(scorer, MixedScorer):
        return []

    def directions(own: TaggedBatch, rows: np.ndarray) -> np.ndarray:
        return normalised(features.encoder.vectors(leads(own, rows)), scorer.head.mean, scorer.head.spread)

    target, similarities = directions(batch, np.zeros(1, np.intp))[0], np.zeros(len(documents))
    features.encoder.expect(len(documents))
    for part in documents.slices():
        similarities[part.positions] = directions(part.open(), part.rows) @ target
    order = np.argsort(-similarities, kind="stable")
    # One of each story
    best = order[np.sort(np.unique(documents.groups[order], return_index=True)[1])[:NEIGHBOURS]]
    return [
        Neighbour(
            library.ids[position],
            library.categories[documents.labels[position]],
            round(float(similarities[position]), 3),
            " ".join(text.split()),
        )
        for position, text in zip(best, documents[best].texts(OPENING_LENGTH), strict=True)
    ]
