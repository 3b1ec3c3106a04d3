"""Which groups raise a topic more or less often than the rest."""

from collections.abc import Sequence

import numpy as np

from coatcheck.workloads.text.models.breakdowns import SegmentShares
from coatcheck.workloads.text.statistics.sample import Flags, Grouping, Ints
from coatcheck.workloads.text.statistics.significance import SIGNIFICANCE, fisher, holm

MIN_TESTED = 10
"""A smaller group says too little about people like it, however extreme it is."""


def compare_segments(raises: Flags, segments: Sequence[Grouping]) -> list[dict[str, SegmentShares]]:
    """For each topic, by segment. `raises` has a row for each comment and a column for each topic."""
    tests = [
        (topic, segment, counts, _p_values(counts, segment.sizes))
        for topic, column in enumerate(raises.T)
        for segment in segments
        for counts in [segment.count(column)]
    ]
    least = [min(p_values) for *_, p_values in tests]
    found: list[dict[str, SegmentShares]] = [{} for _ in raises.T]
    for (topic, segment, counts, p_values), own, corrected in zip(tests, least, holm(least), strict=True):
        # The other groups are held to the same correction as the one that stands out most.
        bar = SIGNIFICANCE * own / corrected if own else SIGNIFICANCE / len(tests)
        apart = [group for group, p_value in enumerate(p_values) if p_value < bar]
        shares, overall = counts / segment.sizes, counts.sum() / segment.sizes.sum()
        found[topic][segment.name] = SegmentShares(
            shares=segment.by_value(shares),
            counts=segment.by_value(counts),
            p_value=corrected,
            significant=corrected < SIGNIFICANCE,
            higher=[segment.values[group] for group in apart if shares[group] > overall],
            lower=[segment.values[group] for group in apart if shares[group] < overall],
        )
    return found


def _p_values(counts: Ints, sizes: Ints) -> list[float]:
    """Each group against the rest, corrected for the number of groups. Chi-square would fail on rare topics."""
    raised, total = int(counts.sum()), int(sizes.sum())
    is_tested = np.minimum(sizes, total - sizes) >= MIN_TESTED
    looks = 1 if len(sizes) == 2 else int(is_tested.sum())  # With two groups, both tests are the same one.
    return [
        min(1.0, looks * fisher(count, size, raised - count, total - size)) if tested else 1.0
        for count, size, tested in zip(counts.tolist(), sizes.tolist(), is_tested, strict=True)
    ]
