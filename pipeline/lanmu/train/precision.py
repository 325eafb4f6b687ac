"""--precision: the confidence above which the answers are right often enough."""

from dataclasses import dataclass

import numpy as np

from lanmu.base.intervals import ONE_SIDED, wilson_interval

CURVE_POINTS = 200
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

    def best_precision(self) -> float:
        """The most that `threshold_for` can promise."""
        return max((_assured(right, answered) for _, answered, right in self.points), default=0.0)


def _assured(right: int, answered: int) -> float:
    return wilson_interval(right, answered, ONE_SIDED)[0]
