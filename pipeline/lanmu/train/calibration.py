"""Honest confidence: P(c) = softmax(sharpness · score(c) / evidence^damping).

Naive Bayes counts every word as independent evidence, so its scores grow with a document's length.
`evidence` is the number of known features in the document. It counts as no less than that of the
shortest held-back documents, or a model of articles would be surest of a headline. The winner never changes.
"""

from dataclasses import dataclass

import numpy as np

DAMPINGS = (0.0, 0.5, 0.75, 1.0)
_NEWTON_STEPS = 30


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1.0
    damping: float = 1.0
    least_evidence: float = 1.0

    def _logits(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return scores * (self.sharpness / np.maximum(evidence, self.least_evidence) ** self.damping)[:, None]

    def probabilities(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        return softmax(self._logits(scores, evidence))

    def log_probabilities(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        logits = self._logits(scores, evidence)
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def calibrate(scores: np.ndarray, evidence: np.ndarray, labels: np.ndarray) -> Calibration:
    """The constants with the least log loss on documents that the scoring model did not train on."""
    usable = (evidence > 0) & np.isfinite(scores[np.arange(len(labels)), labels])
    if not usable.any():
        return Calibration()
    scores, evidence, labels = scores[usable], evidence[usable], labels[usable]
    least = float(np.quantile(evidence, 0.05, method="lower"))
    evidence, possible = np.maximum(evidence, least), np.isfinite(scores)
    gaps = np.where(possible, scores - scores.max(axis=1, keepdims=True), 0)
    # As in Platt scaling, n documents cannot justify more than (n + 1) / (n + 2) certainty.
    doubt = 1 / (len(labels) + 2)
    targets = possible * (doubt / possible.sum(axis=1, keepdims=True))
    targets[np.arange(len(labels)), labels] += 1 - doubt
    fits = [
        (*_sharpness(gaps / evidence[:, None] ** damping, possible, targets), damping) for damping in DAMPINGS
    ]
    _, sharpness, damping = min(fits)
    return Calibration(float(f"{sharpness:.6g}"), damping, least)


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
