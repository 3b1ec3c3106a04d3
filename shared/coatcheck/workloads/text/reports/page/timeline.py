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
    scores = {period.value: period.mean_score for period in outline.charted_periods() if period.mean_score is not None}
    return _line(outline, time, scores, [], lambda score: f"{score:g}".replace("-", "−")) if scores else None


def _line(
    outline: Outline,
    time: TrendBreakdown,
    values: Mapping[str, float],
    baseline: list[float],
    label: Callable[[float], str],
) -> Line:
    periods = [period for period in outline.charted_periods() if period.value in values]
    numbers = [period_number(period.value, time.period) for period in periods]
    steps = round_steps([*baseline, *(values[period.value] for period in periods)], 3)
    x, y = Scale(numbers[0], numbers[-1], _LEFT, _RIGHT), Scale(steps[0], steps[-1], _BOTTOM, _TOP)
    return Line(
        [Point(x(number), y(values[period.value]), period) for number, period in zip(numbers, periods, strict=True)],
        [Tick(y(step), label(step)) for step in steps],
    )
