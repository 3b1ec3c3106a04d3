"""Whether a topic's share rises or falls over the periods."""

from collections.abc import Sequence
from math import erfc, sqrt

import numpy as np

from coatcheck.workloads.text.models.breakdowns import Trend
from coatcheck.workloads.text.statistics.sample import Flags, Floats, Grouping, Ints, centred, vanishes
from coatcheck.workloads.text.statistics.segments import MIN_TESTED
from coatcheck.workloads.text.statistics.significance import SIGNIFICANCE, holm

_SHUFFLES = 20_000
_MIN_EXPECTED = 5


def find_trends(raises: Flags, periods: Grouping, confounders: Sequence[Grouping]) -> list[Trend]:
    # Periods count by their order, so that a mistyped year cannot outweigh all other dates.
    steps = np.arange(len(periods.values)) - np.average(np.arange(len(periods.values)), weights=periods.sizes)
    counts = [periods.count(column) for column in raises.T]
    p_values = holm([_p_value(own, periods.sizes, steps) for own in counts])
    dated = periods.codes >= 0
    time = steps[periods.codes[dated]]
    within = {other.name: centred(time, other.codes[dated]) for other in confounders}
    return [
        Trend(
            shares=periods.by_value(own / periods.sizes),
            counts=periods.by_value(own),
            direction="flat" if not significant else "up" if own @ steps > 0 else "down",
            p_value=p_value,
            significant=significant,
            explained_by=_explanation(column[dated], time, within) if significant else None,
        )
        for column, own, p_value in zip(raises.T, counts, p_values, strict=True)
        for significant in [p_value < SIGNIFICANCE]
    ]


def _p_value(counts: Ints, sizes: Ints, steps: Floats) -> float:
    """The Cochran-Armitage test, with the continuity correction."""
    raised, total = int(counts.sum()), int(sizes.sum())
    if raised in (0, total) or total - sizes.max() < MIN_TESTED:
        return 1.0
    share, observed = raised / total, abs(float(counts @ steps))
    p_value = erfc(max(observed - 0.5, 0) / sqrt(2 * share * (1 - share) * (sizes @ steps**2)))
    if p_value >= SIGNIFICANCE or sizes.min() * min(share, 1 - share) >= _MIN_EXPECTED:
        return p_value
    # The normal curve overstates what a few comments show, so deal the topic out at random and count.
    dealt = np.random.default_rng(0).multivariate_hypergeometric(sizes, raised, _SHUFFLES)
    return max(p_value, (1 + int((abs(dealt @ steps) >= observed - 1e-9).sum())) / (1 + _SHUFFLES))


def _explanation(raised: Flags, time: Floats, within: dict[str, Floats]) -> str | None:
    """A share also moves when the mix of those who answer does. Then it stays level within each group."""
    slope = float(raised @ time / (time @ time))
    for name, own in within.items():
        spread = own @ own
        if spread > 1 and vanishes(slope, float(raised @ own / spread), raised.std() / sqrt(spread)):
            return name
    return None
