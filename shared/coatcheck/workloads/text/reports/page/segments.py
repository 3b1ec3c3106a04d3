"""What sets each group of a segment apart."""

from typing import NamedTuple

from coatcheck.workloads.text.models.breakdowns import SegmentBreakdown, SegmentShares, Subgroup
from coatcheck.workloads.text.reports.outline import Entry, Outline
from coatcheck.workloads.text.statistics.segments import MIN_TESTED

_SIDE_BY_SIDE = 8


class Profile(NamedTuple):
    """A group, with the topics that it raises clearly more or less often than the rest. The widest gap is first."""

    group: Subgroup
    more: list[Entry[SegmentShares]]
    less: list[Entry[SegmentShares]]


def compared_groups(segment: SegmentBreakdown, entries: list[Entry[SegmentShares]]) -> list[Subgroup]:
    """Those that stand out, and then the largest. Groups too small to test are shown only for want of others."""
    tested = [group for group in segment.groups if group.answered >= MIN_TESTED]
    apart = {value for entry in entries for value in (*entry.figures.higher, *entry.figures.lower)}
    ranked = sorted(tested if tested[1:] else segment.groups, key=lambda g: (g.value not in apart, -g.answered))
    return [group for group in segment.groups if group in ranked[:_SIDE_BY_SIDE]]


def group_profiles(outline: Outline, segment: SegmentBreakdown) -> list[Profile]:
    entries = outline.shares_by(segment.column)
    return [_profile(group, entries) for group in segment.groups]


def _profile(group: Subgroup, entries: list[Entry[SegmentShares]]) -> Profile:
    ranked = sorted(entries, key=lambda entry: -abs(entry.figures.shares[group.value] - entry.cluster.share))
    return Profile(
        group,
        [entry for entry in ranked if group.value in entry.figures.higher],
        [entry for entry in ranked if group.value in entry.figures.lower],
    )
