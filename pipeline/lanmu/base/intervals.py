"""How sure a share of right answers is."""

import math

TWO_SIDED, ONE_SIDED = 1.959963984540054, 1.6448536269514722  # z for 95% confidence


def wilson_interval(right: int, total: int, z: float = TWO_SIDED) -> tuple[float, float]:
    """The Wilson score interval for right / total."""
    centre = (right + z**2 / 2) / (total + z**2)
    reach = z * math.sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)
