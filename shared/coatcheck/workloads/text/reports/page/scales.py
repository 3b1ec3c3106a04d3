"""The axes of the page's charts."""

from collections.abc import Iterable
from math import ceil, floor, log10
from typing import NamedTuple


class Tick(NamedTuple):
    position: float
    label: str


class Scale(NamedTuple):
    """Maps the values from `low` to `high` onto the positions from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        part = (value - self.low) / (self.high - self.low) if self.high != self.low else 0.5
        return self.start + part * (self.end - self.start)


def round_steps(values: Iterable[float], about: int) -> list[float]:
    """Evenly spaced round numbers that enclose the values."""
    ordered = sorted(values)
    low, high = ordered[0], ordered[-1]
    rough = (high - low) / about or abs(high) / about or 0.01
    power = 10 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = floor(round(low / step, 9))
    return [round(step * count, 12) for count in range(first, max(ceil(round(high / step, 9)), first + 1) + 1)]


def signed(value: float, decimals: int) -> str:
    """With a plus or a true minus sign, unless it rounds to zero."""
    digits = f"{abs(value):,.{decimals}f}"
    return digits if not round(value, decimals) else f"{'+' if value > 0 else '−'}{digits}"
