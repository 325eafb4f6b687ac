"""Whether a change in accuracy is more than chance."""

import math
from enum import StrEnum

SIGNIFICANCE = 0.05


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
