"""Intervals and tests for accuracies."""

import math

SIGNIFICANCE = 0.05
_Z = 1.959963984540054


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval for right / total."""
    centre = (right + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4) / (total + _Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def paired_p_value(fixed: int, broken: int) -> float:
    """McNemar's exact test: how often tossing a coin for each changed document splits them this unevenly."""
    changed = fixed + broken
    whole = math.lgamma(changed + 1) - changed * math.log(2)
    tail = sum(
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(changed - k + 1))
        for k in range(min(fixed, broken) + 1)
    )
    return min(1.0, 2 * tail)


def verdict(fixed: int, broken: int) -> str:
    if fixed == broken == 0:
        return "no difference"
    if paired_p_value(fixed, broken) >= SIGNIFICANCE:
        return "within chance"
    return "a real gain" if fixed > broken else "a real loss"
