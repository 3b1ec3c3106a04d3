"""Those who answered, as arrays: the topics that each raises, and the groups that each is in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from coatcheck.workloads.text.reading.rows import Comment

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Grouping:
    name: str
    values: list[str]
    """In display order."""
    codes: Ints
    """For each comment, an index into `values`, or -1 if it has no value."""

    @classmethod
    def of(cls, name: str, values: list[str], value_of: Mapping[Comment, str], comments: Sequence[Comment]) -> Self:
        code = {value: index for index, value in enumerate(values)}
        return cls(name, values, np.array([code[value_of[c]] if c in value_of else -1 for c in comments], np.int64))

    @cached_property
    def sizes(self) -> Ints:
        return self.count(self.codes >= 0)

    def count(self, chosen: Flags) -> Ints:
        """How many of the chosen comments each group has."""
        return np.bincount(self.codes[chosen] + 1, minlength=len(self.values) + 1)[1:]

    def by_value(self, numbers: Floats | Ints) -> dict[str, Any]:
        return dict(zip(self.values, numbers.tolist(), strict=True))


def centred(columns: Floats, codes: Ints) -> Floats:
    """Each row less the mean of its group. What is left compares like with like."""
    result = columns.copy()
    for code in np.unique(codes):
        result[codes == code] -= columns[codes == code].mean(axis=0)
    return result


def vanishes(effect: float, like_for_like: float, error: float) -> bool:
    """Whether an effect loses over half its size among like comments, and by more than chance would explain."""
    return like_for_like / effect < 0.5 and abs(effect - like_for_like) > 2 * error
