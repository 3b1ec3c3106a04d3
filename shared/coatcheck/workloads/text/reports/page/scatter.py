"""The chart of impact against frequency: where each topic's mark goes, and where its label fits."""

import unicodedata
from collections.abc import Iterator
from math import cos, log10, radians, sin
from typing import NamedTuple

from coatcheck.workloads.text.models.breakdowns import Impact
from coatcheck.workloads.text.reports.outline import Entry, Outline
from coatcheck.workloads.text.reports.page.scales import Scale, Tick, round_steps
from coatcheck.workloads.text.writing.markdown import one_line

_FONT_SIZE = 12
_MARK_RADIUS = 6
_GAPS = (9, 20, 34, 50, 70)
_ANGLES = (0, 180, -90, 90, -35, 35, -145, 145, -65, 65, -115, 115)
_SHARE_STEPS = [factor * 10.0**power for power in range(-5, 1) for factor in (1, 2, 5)]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        return (
            self.left <= other.left
            and other.right <= self.right
            and self.top <= other.top <= other.bottom <= self.bottom
        )


class Frame(NamedTuple):
    """A phone gets a chart of its own, because a scaled one could not be read."""

    name: str
    width: int
    height: int
    most_labels: int
    label_width: int

    @property
    def plot(self) -> Box:
        return Box(44, 22, self.width - 16, self.height - 58)


WIDE = Frame("wide", 840, 470, most_labels=16, label_width=250)
NARROW = Frame("narrow", 360, 430, most_labels=8, label_width=150)


class Mark(NamedTuple):
    entry: Entry[Impact]
    x: float
    y: float
    shape: str
    """`up` or `down` for a clear effect, else `dot`."""


class Label(NamedTuple):
    mark: Mark
    text: str
    box: Box
    anchor: str
    x: float
    leader: tuple[float, float] | None
    """Where the line from the mark ends, if the label is not next to it."""


class Scatter(NamedTuple):
    marks: list[Mark]
    labels: list[Label]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    zero: float


def scatter(outline: Outline, frame: Frame) -> Scatter:
    """The better scores are at the top. Shares are on a log scale, because most topics are small."""
    entries, plot = outline.impacts(), frame.plot
    shares = [entry.cluster.share for entry in entries]
    x = Scale(log10(min(shares) / 1.4), log10(min(max(shares) * 1.6, 1.1)), plot.left, plot.right)
    steps = round_steps([0, *(entry.figures.effect * 1.05 for entry in entries)], 7)
    is_reversed = outline.score is not None and outline.score.higher_is_better is False
    y = Scale(steps[0], steps[-1], *((plot.top, plot.bottom) if is_reversed else (plot.bottom, plot.top)))
    marks = [
        Mark(entry, x(log10(entry.cluster.share)), height, shape if entry.significant else "dot")
        for entry in entries
        for height in [y(entry.figures.effect)]
        for shape in ["up" if height < y(0) else "down"]
    ]
    return Scatter(
        marks,
        list(_labels(marks, frame)),
        [Tick(x(log10(share)), f"{100 * share:g}%") for share in _SHARE_STEPS if x.low <= log10(share) <= x.high],
        [Tick(y(step), f"{step:+,.10g}".replace("-", "−") if step else "0") for step in steps],
        y(0),
    )


def _labels(marks: list[Mark], frame: Frame) -> Iterator[Label]:
    """The clear links choose first, and then the largest topics. One that finds no free place has no label."""
    ranked = sorted(marks, key=lambda mark: 0 if mark.entry.significant else 2 - mark.entry.cluster.share)
    spots = [_around(mark.x, mark.y, _MARK_RADIUS) for mark in marks]
    taken: list[Box] = []
    for mark in ranked[: frame.most_labels]:
        for label in _places(mark, _shortened(one_line(mark.entry.cluster.title), frame.label_width)):
            path = _path(label)
            if (
                frame.plot.holds(label.box)
                and not any(map(label.box.overlaps, spots + taken))
                and not any(step.overlaps(box) for step in path for box in taken)
            ):
                taken += [label.box, *path]
                yield label
                break


def _places(mark: Mark, text: str) -> Iterator[Label]:
    """The nearest first."""
    width, height = _width(text), _FONT_SIZE + 3
    for gap in _GAPS:
        for angle in _ANGLES:
            across, down = cos(radians(angle)), sin(radians(angle))
            x, y = mark.x + gap * across, mark.y + gap * down
            anchor, before = ("start", 0) if across > 0.1 else ("end", 1) if across < -0.1 else ("middle", 0.5)
            left, top = x - before * width, y + (down - 1) * height / 2
            yield Label(
                mark, text, Box(left, top, left + width, top + height), anchor, x, (x, y) if gap > _GAPS[0] else None
            )


def _path(label: Label) -> list[Box]:
    """Points along the leader, so that no label is written across it."""
    if not label.leader:
        return []
    (x, y), mark = label.leader, label.mark
    return [_around(mark.x + (x - mark.x) * step / 10, mark.y + (y - mark.y) * step / 10, 1) for step in range(1, 10)]


def _around(x: float, y: float, radius: float) -> Box:
    return Box(x - radius, y - radius, x + radius, y + radius)


def _shortened(text: str, width: float) -> str:
    while _width(text) > width:
        text = f"{text[:-2].rstrip()}…"
    return text


def _width(text: str) -> float:
    """A generous estimate for Arial, since the reader's fonts are unknown."""
    return _FONT_SIZE * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in " .,:;'!fijlrtI":
        return 0.33
    if character in "mwMW@%…" or not character.isascii():
        return 1.25 if unicodedata.east_asian_width(character) == "W" else 1
    return 0.78 if character.isupper() else 0.58
