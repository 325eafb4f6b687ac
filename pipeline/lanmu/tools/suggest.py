"""Stop words worth trying, from the training documents alone.

Each training document is scored by the `nb` model that all the others give (leave-one-out
cross-validation, which for naive Bayes is a subtraction). A word's gain is the first-order change
in the expected number of correct answers when it leaves the dictionary.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lanmu.base.matrices import Matrix, row_blocks, with_values
from lanmu.dictionary.stage import Dictionary
from lanmu.dictionary.stopwords import can_be_listed
from lanmu.train.naive_bayes import multinomial

# Chosen by cross-validation on training documents: see docs/stop-words.md.
SOFTNESS = 1.2  # Scores are divided by this times √(the document's words), so that near misses count.
MIN_DOCUMENTS = 5
MIN_GAIN = 0.05
EVEN, EVEN_BONUS = 0.9, 6.0  # An evenly spread word is safe to lose, and the commoner the better.
BOILERPLATE = 0.5
MAX_SCORES = 2_000_000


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


class LeaveOneOut:
    """Each sampled document's scores under the `nb` model of all the other documents.

    It works in float32, which is twice as fast, because the report runs this after every edit.
    """

    def __init__(self, dictionary: Dictionary) -> None:
        class_counts, sample = dictionary.class_counts, dictionary.sample
        size = min(len(sample), MAX_SCORES // len(class_counts.category_sizes))
        counts = (sample.matrix if size == len(sample) else sample.matrix[:size])[:, dictionary.columns]
        self.counts = with_values(counts, counts.data.astype(np.float32))  # documents × words
        self.lengths, self.labels = self.counts.sum(axis=1), sample.labels[:size]
        self.own_category = (np.arange(size), self.labels)  # picks each document's own score

        self.alpha = max(dictionary.settings.alpha, 1e-3)
        self.occurrences = class_counts.occurrences.astype(np.float32)  # words × categories
        table = self.occurrences.toarray()
        entry_labels = np.repeat(self.labels.astype(np.int16), np.diff(counts.indptr))
        own_counts = table[counts.indices, entry_labels]  # of each document's words, in its own category
        self.totals = class_counts.occurrences.sum(axis=0) + self.alpha * len(dictionary)
        self.weights = multinomial(table, class_counts.category_sizes, self.alpha)
        self.weights -= self.weights[:, :1].copy()  # Only differences matter, and small sums round less.
        with np.errstate(divide="ignore"):
            self.scores = self.counts @ self.weights + np.log(class_counts.category_sizes, dtype=np.float32)

        # Taking a document out lowers its words' counts in its own category, and that category's total.
        self.discounts = with_values(counts, self._discount(self.counts.data, own_counts))
        shrinkage = self.lengths * np.log1p(-self.lengths / self.totals[self.labels])
        self.scores[self.own_category] += self.discounts.sum(axis=1) - shrinkage

    def _discount(self, times: np.ndarray, own_counts: np.ndarray) -> np.ndarray:
        """How a word's part changes when the `times` that a document has it leave its category's count."""
        kept = own_counts - times
        kept += self.alpha
        kept /= own_counts + self.alpha
        return times * np.log(kept, out=kept)

    def gains(self) -> np.ndarray:
        """For each word, the expected change in the number of right answers without it."""
        softness = SOFTNESS * np.sqrt(np.maximum(self.lengths, 1))[:, None]
        chances = np.exp((self.scores - self.scores.max(axis=1, keepdims=True)) / softness, dtype=np.float32)
        chances /= chances.sum(axis=1, keepdims=True)
        # How each document's chance of being right changes with each of its scores
        slopes = -chances
        slopes[self.own_category] += 1
        slopes *= chances[self.own_category][:, None] / softness
        blocks = row_blocks(slopes.shape[1], len(self.weights))  # of categories
        lost = sum(
            np.einsum("ij,ij->i", self.counts.T @ slopes[:, block], self.weights[:, block])
            for block in blocks
        )
        lost += self.discounts.T @ slopes[self.own_category]
        # Without the word each category's total is smaller, which raises all its other words.
        relief = (self.lengths @ slopes / self.totals).astype(np.float32)
        return self.occurrences @ relief + self.alpha * relief.sum() - lost

    def flips(self, words: np.ndarray) -> list[tuple[int, int]]:
        """For each word, the answers that turn right and that turn wrong when its part is taken away."""
        was_right = self.scores.argmax(axis=1) == self.labels
        counts: Matrix = self.counts[:, words].tocsc()
        flips, by_category = [], self.occurrences[words].toarray()
        for word, occurrences, (start, end) in zip(words, by_category, pairwise(counts.indptr), strict=True):
            rows, times = counts.indices[start:end], counts.data[start:end]
            labels, scores = self.labels[rows], self.scores[rows] - times[:, None] * self.weights[word]
            scores[np.arange(len(rows)), labels] -= self._discount(times, occurrences[labels])
            is_right = scores.argmax(axis=1) == labels
            flips.append((int((is_right & ~was_right[rows]).sum()), int((~is_right & was_right[rows]).sum())))
        return flips


def suggest_stop_words(dictionary: Dictionary, top: int) -> list[Suggestion]:
    """The best candidates first. Words that are expected to gain next to nothing are left out."""
    top = min(top, len(dictionary) // 4)  # It is never the whole of a small dictionary.
    if not top:
        return []
    counts, trial = dictionary.class_counts, LeaveOneOut(dictionary)
    documents, gains = counts.document_frequencies, trial.gains()
    common = np.flatnonzero(documents >= MIN_DOCUMENTS)
    even = np.zeros(len(documents))
    totals = counts.occurrences.sum(axis=0)
    for block in row_blocks(len(common), len(totals)):
        even[common[block]] = evenness(trial.occurrences[common[block]].toarray(), totals)
    merit = (gains + EVEN_BONUS * (even > EVEN) * documents / counts.category_sizes.sum()).round(9)

    ranked = common[np.argsort(-merit[common], kind="stable")]
    ranked = ranked[merit[ranked] >= MIN_GAIN][:top]
    allowed = can_be_listed(dictionary.words[ranked].tolist())
    ranked = ranked[np.array([word in allowed for word in dictionary.words[ranked]], bool)]
    at_edges = dictionary.vocabulary.edge_frequencies[dictionary.columns]
    return [
        Suggestion(
            word=dictionary.words[word],
            frequency=int(counts.frequencies[word]),
            documents=int(documents[word]),
            evenness=round(float(even[word]), 3),
            boilerplate=bool(at_edges[word] >= BOILERPLATE * counts.frequencies[word]),
            errors_caused=turned_right,
            errors_prevented=turned_wrong,
            gain=round(float(gains[word]), 2),
        )
        for word, (turned_right, turned_wrong) in zip(ranked, trial.flips(ranked), strict=True)
    ]
