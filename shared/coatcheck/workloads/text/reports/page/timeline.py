"""The small line charts of a share, or of the score, over time."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from coatcheck.workloads.text.models.breakdowns import Subgroup, Trend, TrendBreakdown
from coatcheck.workloads.text.reports.outline import Outline
from coatcheck.workloads.text.reports.page.scales import Scale, Tick, round_steps
from coatcheck.workloads.text.reports.periods import period_number

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 264, 8, 92


class Point(NamedTuple):
    x: float
    y: float
    period: Subgroup


class Line(NamedTuple):
    points: list[Point]
    y_ticks: list[Tick]


def share_line(outline: Outline, time: TrendBreakdown, trend: Trend) -> Line:
    return _line(outline, time, trend.shares, [0], lambda share: f"{100 * share:g}%")


def score_line(outline: Outline, time: TrendBreakdown) -> Line | None:
    """Its axis spans at least a tenth of the scale on each side of the mean, so that noise does not look large."""
    scores = {period.value: period.mean_score for period in outline.charted_periods() if period.mean_score is not None}
    if not (scores and (score := outline.score)):
        return None
    low, high = (-100, 100) if outline.is_nps else (score.min, score.max)
    span = [max(low, score.mean - (high - low) / 10), min(high, score.mean + (high - low) / 10)]
    return _line(outline, time, scores, span, lambda value: f"{value:g}".replace("-", "−"))


def _line(
    outline: Outline,
    time: TrendBreakdown,
    values: Mapping[str, float],
    in_view: list[float],
    label: Callable[[float], str],
) -> Line:
    periods = [period for period in outline.charted_periods() if period.value in values]
    numbers = [period_number(period.value, time.period) for period in periods]
    steps = round_steps([*in_view, *(values[period.value] for period in periods)], 3)
    x, y = Scale(numbers[0], numbers[-1], _LEFT, _RIGHT), Scale(steps[0], steps[-1], _BOTTOM, _TOP)
    return Line(
        [Point(x(number), y(values[period.value]), period) for number, period in zip(numbers, periods, strict=True)],
        [Tick(y(step), label(step)) for step in steps],
    )
