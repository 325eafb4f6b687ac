"""Stop words worth trying, from the training documents alone.

Each training document is scored by the `nb` model that all the others give (leave-one-out
cross-validation, which for naive Bayes is a subtraction). A word's gain is the first-order change
in the expected number of correct answers when it leaves the dictionary.
"""

from dataclasses import dataclass

import numpy as np

from lanmu.base.matrices import Matrix, with_values
from lanmu.dictionary.counts import Sample
from lanmu.dictionary.stage import Dictionary
from lanmu.dictionary.stopwords import listable
from lanmu.train.naive_bayes import multinomial

# Chosen by cross-validation on training documents: see docs/stop-words.md.
SOFTNESS = 1.2  # Scores are divided by this times √(the document's words), so that near misses count.
LEAST_DOCUMENTS = 5
LEAST_GAIN = 0.05
EVEN, EVEN_BONUS = 0.9, 6.0  # An evenly spread word is safe to lose, and the commoner the better.
BOILERPLATE = 0.5
MOST_SCORES = 2_000_000


@dataclass(frozen=True)
class Suggestion:
    word: str
    frequency: int
    documents: int
    evenness: float  # 1 where every category uses it at the same rate, 0 where only one uses it
    boilerplate: bool  # it mostly stands at the very start or end of a document
    errors_caused: int  # cross-validation mistakes that would be right without it
    errors_prevented: int  # right answers that would be wrong without it
    gain: float


def evenness(occurrences: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The entropy of a word's rates in the categories, as a share of the greatest possible."""
    rates = occurrences / np.maximum(totals, 1).astype(np.float32)
    rates /= rates.sum(axis=1, keepdims=True)
    entropy = -(rates * np.log(np.maximum(rates, 1e-30))).sum(axis=1)
    return np.abs(entropy) / np.log(max((totals > 0).sum(), 2))


class _LeaveOneOut:
    """In float32, which is twice as fast: the report runs this after every edit."""

    def __init__(self, dictionary: Dictionary, sample: Sample) -> None:
        tally, self.alpha = dictionary.tally, max(dictionary.settings.alpha, 1e-3)
        size = min(len(sample.labels), MOST_SCORES // len(tally.sizes))
        counts = (sample.counts if size == len(sample.labels) else sample.counts[:size])[
            :, dictionary.columns
        ]
        self.counts, self.labels = with_values(counts, counts.data.astype(np.float32)), sample.labels[:size]
        self.occurrences = tally.occurrences.astype(np.float32).toarray()
        self.totals = tally.occurrences.sum(axis=0) + self.alpha * len(dictionary)
        self.weights = multinomial(self.occurrences, tally.sizes, self.alpha)
        self.weights -= self.weights[:, :1].copy()  # Only differences matter, and small sums round less.
        self.lengths, self.true = self.counts.sum(axis=1), (np.arange(size), self.labels)

        own = self.occurrences[
            counts.indices, np.repeat(self.labels.astype(np.int16), np.diff(counts.indptr))
        ]
        self.discounts = with_values(counts, self._discount(self.counts.data, own))
        with np.errstate(divide="ignore"):
            self.scores = self.counts @ self.weights + np.log(tally.sizes)
        shrinkage = self.lengths * np.log1p(-self.lengths / self.totals[self.labels])
        self.scores[self.true] += self.discounts.sum(axis=1) - shrinkage

    def _discount(self, times: np.ndarray, own: np.ndarray) -> np.ndarray:
        """How a word's part changes when its document's `times` leave its category's `own` count."""
        kept = own - times
        kept += self.alpha
        kept /= own + self.alpha
        return times * np.log(kept, out=kept)

    def gains(self) -> np.ndarray:
        softness = SOFTNESS * np.sqrt(np.maximum(self.lengths, 1))[:, None]
        chances = np.exp((self.scores - self.scores.max(axis=1, keepdims=True)) / softness, dtype=np.float32)
        chances /= chances.sum(axis=1, keepdims=True)
        slopes = -chances  # of each document's chance of being right, by each of its scores
        slopes[self.true] += 1
        slopes *= chances[self.true][:, None] / softness
        lost = (
            np.einsum("ij,ij->i", self.counts.T @ slopes, self.weights) + self.discounts.T @ slopes[self.true]
        )
        # Without the word each category's total is smaller, which raises all its other words.
        relief = (self.lengths @ slopes / self.totals).astype(np.float32)
        return self.occurrences @ relief + self.alpha * relief.sum() - lost

    def flips(self, words: np.ndarray) -> list[tuple[int, int]]:
        """For each word, the answers that turn right and that turn wrong when its part is taken away."""
        was_right = self.scores.argmax(axis=1) == self.labels
        counts: Matrix = self.counts[:, words].tocsc()
        flips = []
        for word, start, end in zip(words, counts.indptr[:-1], counts.indptr[1:], strict=True):
            rows, times = counts.indices[start:end], counts.data[start:end]
            labels, scores = self.labels[rows], self.scores[rows] - times[:, None] * self.weights[word]
            scores[np.arange(len(rows)), labels] -= self._discount(times, self.occurrences[word, labels])
            right = scores.argmax(axis=1) == labels
            flips.append((int((right & ~was_right[rows]).sum()), int((~right & was_right[rows]).sum())))
        return flips


def suggest(dictionary: Dictionary, sample: Sample, top: int) -> list[Suggestion]:
    """The best candidates first. Words that are expected to gain next to nothing are left out."""
    tally, trial = dictionary.tally, _LeaveOneOut(dictionary, sample)
    documents, gains = tally.documents.sum(axis=1), trial.gains()
    common = np.flatnonzero(documents >= LEAST_DOCUMENTS)
    even = np.zeros(len(documents))
    even[common] = evenness(trial.occurrences[common], tally.occurrences.sum(axis=0))
    boilerplate = dictionary.vocabulary.at_edges[dictionary.columns] >= BOILERPLATE * tally.frequencies
    merit = (gains + EVEN_BONUS * (even > EVEN) * documents / tally.sizes.sum()).round(9)
    ranked = common[np.argsort(-merit[common], kind="stable")]
    # Never the whole of a small dictionary.
    ranked = ranked[merit[ranked] >= LEAST_GAIN][: min(top, len(dictionary) // 4)]
    words = dictionary.vocabulary.words[dictionary.columns]
    allowed = listable(words[ranked].tolist())
    ranked = ranked[np.array([word in allowed for word in words[ranked]], bool)]
    return [
        Suggestion(
            words[at],
            int(tally.frequencies[at]),
            int(documents[at]),
            round(float(even[at]), 3),
            bool(boilerplate[at]),
            *flips,
            round(float(gains[at]), 2),
        )
        for at, flips in zip(ranked, trial.flips(ranked), strict=True)
    ]
