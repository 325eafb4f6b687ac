"""--precision: the confidence above which the answers are right often enough."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.stats import ONE_SIDED, wilson_interval

CURVE_POINTS = 200
# Of texts like the training documents, the first share is unusual. On dev articles it stayed below the
# second, and it passed that once a fifth to a third of them were on subjects that the model lacked.
UNUSUAL_SHARE, CLEARLY_UNLIKE, MIN_UNUSUAL = 0.1, 0.14, 5
PLACES = 6  # `predict` rounds confidences to this many, so thresholds are found among rounded ones.


@dataclass(frozen=True)
class Threshold:
    confidence: float
    answered: float  # the share of the held-back documents that reach it


@dataclass(frozen=True)
class PrecisionCurve:
    """How many of some documents are answered, and answered rightly, at each threshold."""

    documents: int
    points: tuple[tuple[float, int, int], ...]  # (threshold, answered, right), the lowest threshold first

    @classmethod
    def of(
        cls, confidences: np.ndarray, is_right: np.ndarray, documents: int, size: int = CURVE_POINTS
    ) -> "PrecisionCurve":
        """The arrays leave out those of the `documents` that got no answer."""
        order = np.argsort(confidences)
        confidences, right_from = confidences[order].round(PLACES), np.cumsum(is_right[order][::-1])[::-1]
        thresholds = np.unique(confidences[:: -(-len(order) // size) or 1])
        starts = np.searchsorted(confidences, thresholds)
        columns = thresholds.tolist(), (len(order) - starts).tolist(), right_from[starts].tolist()
        return cls(documents, tuple(zip(*columns, strict=True)))

    def threshold_for(self, precision: float) -> Threshold | None:
        """The lowest one at which even the lower end of the precision's 95% interval is high enough."""
        for confidence, answered, right in self.points:
            if _assured(right, answered) >= precision:
                return Threshold(confidence, answered / self.documents)
        return None

    def least_confidence(self, precision: float) -> float:
        threshold = self.threshold_for(precision)
        return threshold.confidence if threshold else np.inf

    def confidence_at(self, share: float) -> float:
        """The highest threshold that withholds no more than this share of the answers."""
        enough = (1 - share) * self.points[0][1] if self.points else 0
        return max((confidence for confidence, answered, _ in self.points if answered >= enough), default=0.0)

    def best_precision(self) -> float:
        """The most that `threshold_for` can promise."""
        return max((_assured(right, answered) for _, answered, right in self.points), default=0.0)


def _assured(right: int, answered: int) -> float:
    return wilson_interval(right, answered, ONE_SIDED)[0]


@dataclass(frozen=True)
class Bands:
    """A curve for each band of lengths. A short text needs more confidence for the same precision."""

    least_evidence: tuple[float, ...]  # of each band, ascending
    curves: tuple[PrecisionCurve, ...]  # The last is that of whole documents.
    most_evidence: int  # of any held-back document

    def __post_init__(self) -> None:
        if not 0 < len(self.curves) == len(self.least_evidence):
            raise ValueError("the curves do not fit the bands")

    def _band_of(self, evidence: np.ndarray) -> np.ndarray:
        """It is -1 for a text that is shorter than every band, which picks the last of a list."""
        return np.searchsorted(self.least_evidence, evidence, "right") - 1

    def least_confidences(self, precision: float, evidence: np.ndarray) -> np.ndarray:
        """What each text must reach. It is infinite where nothing can be promised."""
        *short, whole = (curve.least_confidence(precision) for curve in self.curves)
        # A band has few texts, and may pass by luck. Confidences from this floor up to 1 average `precision`.
        floor = 2 * precision - 1
        return np.array([*np.maximum(short, floor), whole, np.inf])[self._band_of(evidence)]

    def are_unusual(self, confidences: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """Which texts are as doubtful as the least sure tenth of their band, or far longer than any."""
        limits = np.array([*(curve.confidence_at(UNUSUAL_SHARE) for curve in self.curves), 0])
        return (confidences < limits[self._band_of(evidence)]) | (evidence > 2 * self.most_evidence)

    def is_clearly_unlike(self, unusual: int, texts: int) -> bool:
        """Whether so many of some texts are unusual that they cannot be like the held-back documents."""
        if not unusual:
            return False
        variance = UNUSUAL_SHARE * (1 - UNUSUAL_SHARE) * (1 / texts + 1 / self.curves[-1].documents)
        # With few texts, the count is too skewed for that variance.
        is_beyond_chance = unusual >= MIN_UNUSUAL and unusual / texts > UNUSUAL_SHARE + 3 * np.sqrt(variance)
        return bool(is_beyond_chance and unusual / texts >= CLEARLY_UNLIKE)
