"""How sure a share of right answers is, and whether a change in it is more than chance."""

import math
from enum import StrEnum

TWO_SIDED, ONE_SIDED = 1.959963984540054, 1.6448536269514722  # z for 95% confidence
SIGNIFICANCE = 0.05


def wilson_interval(right: int, total: int, z: float = TWO_SIDED) -> tuple[float, float]:
    """The Wilson score interval for right / total."""
    centre = (right + z**2 / 2) / (total + z**2)
    reach = z * math.sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


class Verdict(StrEnum):
    """What a paired test makes of a change. The values are the codes in report.json."""

    SAME = "no difference"
    CHANCE = "within chance"
    GAIN = "a real gain"
    LOSS = "a real loss"


def paired_p_value(fixed: int, broken: int) -> float:
    """McNemar's exact test: how often tossing a coin for each changed document splits them this unevenly."""
    changed = fixed + broken
    whole = math.lgamma(changed + 1) - changed * math.log(2)
    tail = sum(
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(changed - k + 1))
        for k in range(min(fixed, broken) + 1)
    )
    return min(1.0, 2 * tail)


def verdict(fixed: int, broken: int) -> Verdict:
    if fixed == broken == 0:
        return Verdict.SAME
    if paired_p_value(fixed, broken) >= SIGNIFICANCE:
        return Verdict.CHANCE
    return Verdict.GAIN if fixed > broken else Verdict.LOSS
