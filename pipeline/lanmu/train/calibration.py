"""Honest confidence: P(c) = softmax(sharpness · score(c)), with a sharpness that depends on the evidence.

`evidence` is the number of known features in a document. Naive Bayes counts each as independent, so its
scores grow too fast with a document's length, and the sharpness falls as 1 / evidence^damping. That law
does not reach down to headlines. For those, the sharpness is measured on short pieces of documents.
The winner never changes.
"""

from dataclasses import dataclass, replace

import numpy as np

from lanmu.base.matrices import Columns
from lanmu.train.precision import CURVE_POINTS, PLACES, Bands, PrecisionCurve

DAMPINGS = (0.0, 0.5, 0.75, 1.0)
SHORT_SHARE = 0.1  # of the held-back documents count as short
BIN_RATIO, MIN_BIN_SIZE = 3, 20  # Short texts are binned by evidence: each bin has a third of the next one's.
BAND_RATIO, BAND_POINTS = 2, 50  # The same for the bands of --precision, and the points of their curves
_NEWTON_STEPS = 30


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1.0
    damping: float = 1.0
    least_evidence: float = 1.0  # where the law of damping starts
    short_texts: tuple[tuple[float, float], ...] = ()  # (evidence, sharpness) below that, ascending
    curve: PrecisionCurve | None = None  # on the held-back documents; format 1 has none
    bands: Bands | None = None  # the same for each length of text, from format 3

    def withholds(self, precision: float, confidences: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """Which answers are too doubtful for --precision."""
        if self.bands:
            return confidences.round(PLACES) < self.bands.least_confidences(precision, evidence)
        return confidences.round(PLACES) < (self.curve.least_confidence(precision) if self.curve else np.inf)

    def _logits(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        sharpness = self.sharpness / np.maximum(evidence, self.least_evidence) ** self.damping
        if self.short_texts:
            start = self.least_evidence, self.sharpness / self.least_evidence**self.damping
            known_evidence, known_sharpness = np.log([*self.short_texts, start]).T
            between = np.exp(np.interp(np.log(np.maximum(evidence, 1)), known_evidence, known_sharpness))
            sharpness = np.where(evidence < self.least_evidence, between, sharpness)
        return scores * sharpness[:, None]

    def probabilities(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return softmax(self._logits(scores, evidence))

    def log_probabilities(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        logits = self._logits(scores, evidence)
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


@dataclass(frozen=True)
class HeldBack(Columns):
    """The scores of texts that the scoring model did not train on, and their true categories."""

    scores: np.ndarray
    evidence: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def answerable(self) -> "HeldBack":
        """A fold may lack a small category, and a text may have no known feature."""
        return self[(self.evidence > 0) & np.isfinite(self.scores[np.arange(len(self)), self.labels])]


def calibrate(documents: HeldBack, pieces: HeldBack | None = None) -> Calibration:
    """The constants, and the precision that each confidence then has at each length."""
    calibration = _fit_constants(documents, pieces)
    curve, texts = _curve(calibration, documents), HeldBack.join([documents, pieces or documents[:0]])
    # Whole documents start here. Band n of the shorter texts starts at a 2^n-th of that.
    whole = max(calibration.least_evidence, float(np.median(documents.evidence)) / BAND_RATIO)
    short = texts[(texts.evidence > 0) & (texts.evidence < whole)]
    numbers = np.ceil(np.log(whole / short.evidence) / np.log(BAND_RATIO)).astype(int)
    filled = np.flatnonzero(np.bincount(numbers) >= MIN_BIN_SIZE).tolist()[::-1]
    bands = Bands(
        least_evidence=(*(whole / BAND_RATIO**number for number in filled), whole),
        curves=(*(_curve(calibration, short[numbers == number], BAND_POINTS) for number in filled), curve),
        most_evidence=int(documents.evidence.max()),
    )
    return replace(calibration, curve=curve, bands=bands)


def _curve(calibration: Calibration, texts: HeldBack, points: int = CURVE_POINTS) -> PrecisionCurve:
    answered = texts[texts.evidence > 0]
    confidences = calibration.probabilities(answered.scores, answered.evidence).max(axis=1)
    is_right = answered.scores.argmax(axis=1) == answered.labels
    return PrecisionCurve.of(confidences, is_right, len(texts), points)


def _fit_constants(documents: HeldBack, pieces: HeldBack | None) -> Calibration:
    """Those with the least log loss on whole documents and on short pieces of them."""
    documents = documents.answerable()
    if not len(documents):
        return Calibration()
    least = float(np.quantile(documents.evidence, SHORT_SHARE, method="lower"))
    evidence = np.maximum(documents.evidence, least)
    _, sharpness, damping = min((*_fit(documents, evidence**damping), damping) for damping in DAMPINGS)
    short_texts = () if pieces is None else _fit_short_texts(pieces.answerable(), least)
    return Calibration(sharpness, damping, least, short_texts)


def _fit_short_texts(pieces: HeldBack, least_evidence: float) -> tuple[tuple[float, float], ...]:
    pieces = pieces[pieces.evidence < least_evidence]
    bins = (np.log(least_evidence / pieces.evidence) / np.log(BIN_RATIO)).astype(int)
    binned = [pieces[bins == number] for number in np.flatnonzero(np.bincount(bins) >= MIN_BIN_SIZE)]
    if not binned and len(pieces):  # A tiny corpus has too few pieces to divide.
        binned = [pieces]
    return tuple(sorted((float(np.median(own.evidence)), _fit(own, np.ones(len(own)))[1]) for own in binned))


def smoothed_targets(is_possible: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """As in Platt scaling, n documents cannot justify more than (n + 1) / (n + 2) certainty."""
    doubt = 1 / (len(labels) + 2)
    targets = is_possible * (doubt / is_possible.sum(axis=1, keepdims=True))
    targets[np.arange(len(labels)), labels] += 1 - doubt
    return targets


def _fit(texts: HeldBack, divisors: np.ndarray) -> tuple[float, float]:
    """The least loss, and the sharpness that gives it once each text's scores are divided."""
    possible = np.isfinite(texts.scores)
    gaps = np.where(possible, texts.scores - texts.scores.max(axis=1, keepdims=True), 0)
    targets = smoothed_targets(possible, texts.labels)
    loss, sharpness = _sharpness(gaps / divisors[:, None], possible, targets)
    return loss, float(f"{sharpness:.6g}")


def _sharpness(gaps: np.ndarray, possible: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """The loss and its minimiser. The loss is convex, and Newton's steps are kept within a factor of 3."""
    wanted = (targets * gaps).sum(axis=1)
    sharpness = 1 / max(float(np.median(np.abs(gaps).mean(axis=1))), 1e-12)
    least = sharpness / 100
    for _ in range(_NEWTON_STEPS):
        odds = np.exp(sharpness * gaps) * possible
        total = odds.sum(axis=1)
        loss = float((np.log(total) - sharpness * wanted).mean())
        mean = np.einsum("ij,ij->i", odds, gaps) / total
        curvature = (np.einsum("ij,ij,ij->i", odds, gaps, gaps) / total - mean**2).sum()
        step = (mean - wanted).sum() / max(curvature, 1e-300)
        following = float(np.clip(sharpness - step, max(sharpness / 3, least), sharpness * 3))
        if abs(following - sharpness) < 1e-3 * sharpness:
            break
        sharpness = following
    return loss, sharpness
