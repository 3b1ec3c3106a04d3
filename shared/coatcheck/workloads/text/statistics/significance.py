"""Significance tests that hold for small counts, and the correction for making many."""

from collections.abc import Sequence
from math import atan, pi, sqrt, tan

import numpy as np
from numpy.typing import NDArray

SIGNIFICANCE = 0.05

_ANGLES = np.linspace(0, pi / 2, 4001)
# Beyond this many degrees of freedom, Student's t hardly changes.
_MAX_FREEDOM = 2000


def fisher(a: int, a_total: int, b: int, b_total: int) -> float:
    """The two-sided p-value for `a` of `a_total` against `b` of `b_total`. Exact, so it holds for small counts."""
    both = a + b
    least = max(0, both - b_total)
    k = np.arange(least, min(both, a_total), dtype=float)
    # Each step is the chance of k + 1 in the first group over the chance of k.
    steps = (a_total - k) * (both - k) / ((k + 1) * (b_total - both + k + 1))
    logs = np.concatenate([[0], np.log(steps).cumsum()])
    chances = np.exp(logs - logs.max())
    observed = chances[a - least] * (1 + 1e-7)  # Rounding must not split equally likely outcomes.
    return float(chances[chances <= observed].sum() / chances.sum())


def holm(p_values: Sequence[float]) -> list[float]:
    """Raise p-values, so that the risk of any false alarm among them all is that of a single test."""
    corrected, floor = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = floor = max(floor, min(1.0, p_values[index] * (len(p_values) - rank)))
    return corrected


def student(t: float, freedom: float) -> tuple[float, float]:
    """The two-sided p-value of `t` in Student's distribution, and the t whose p-value is 0.05."""
    freedom = min(max(freedom, 1), _MAX_FREEDOM)
    tails = _tails(freedom)
    p_value = np.interp(atan(abs(t) / sqrt(freedom)), _ANGLES, tails)
    return float(p_value), sqrt(freedom) * tan(np.interp(SIGNIFICANCE, tails[::-1], _ANGLES[::-1]))


def _tails(freedom: float) -> NDArray[np.float64]:
    """With t written as sqrt(freedom) * tan(angle), the density is a power of the cosine, which is easy to sum."""
    density = np.cos((_ANGLES[1:] + _ANGLES[:-1]) / 2) ** (freedom - 1)
    beyond = np.append(density[::-1].cumsum()[::-1], 0)
    return np.asarray(beyond / beyond[0])
