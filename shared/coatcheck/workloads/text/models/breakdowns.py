"""Topics by segment, over time and against a score: what to ask for, and what comes back."""

from typing import Annotated, Literal

from pydantic import Field

from coatcheck.model import Model

MAX_SEGMENTS = 20
MAX_SEGMENT_VALUES = 100
MAX_PERIODS = 366
SMALL_GROUP = 30
LENGTH = "comment length"

ScoreKind = Literal["mean", "nps"]
Period = Literal["day", "week", "month", "quarter", "year"]
DateOrder = Literal["dmy", "mdy"]
ColumnName = Annotated[str, Field(max_length=1000)]

_EXPLAINED_BY = f"A segment's name, or `{LENGTH}`, if most of this vanishes among comments that are alike in it."


class BreakdownOptions(Model):
    """The options that have the same name in a JSON request and for a file."""

    score_kind: ScoreKind | None = Field(None, description="`mean` (the default), or `nps` for answers from 0 to 10.")
    score_range: str | None = Field(
        None, max_length=40, description='The scale, such as "1-5". Other numbers are codes, and are left out.'
    )
    period: Period | None = Field(None, description="By default, the one that gives 4 to 24 periods.")
    date_order: DateOrder | None = Field(None, description="How to read 03/04/2025, if the column does not show it.")


class SegmentShares(Model):
    """One topic in each group of one segment."""

    shares: dict[str, float] = Field(description="By value: the part of those who answered that raise the topic.")
    counts: dict[str, int] = Field(description="By value: the number who raise it.")
    p_value: float = Field(description="Fisher's exact test of each group against the rest, corrected for all tests.")
    significant: bool = Field(description="Whether pValue is below 0.05.")
    higher: list[str] = Field(description="The values that raise it significantly more often than the rest.")
    lower: list[str] = Field(description="The values that raise it significantly less often than the rest.")


class Trend(Model):
    shares: dict[str, float] = Field(description="By period: the part of those who answered that raise the topic.")
    counts: dict[str, int] = Field(description="By period: the number who raise it.")
    direction: Literal["up", "down", "flat"] = Field(description="`flat` unless the trend is significant.")
    p_value: float = Field(description="The Cochran-Armitage test, corrected for the number of clusters.")
    significant: bool = Field(description="Whether pValue is below 0.05.")
    explained_by: str | None = Field(None, description=_EXPLAINED_BY)


class Impact(Model):
    """An association, in the score's units or in NPS points. Higher need not be better: see `higherIsBetter`."""

    effect: float = Field(description="How much higher those who raise the topic score, other topics being equal.")
    low: float = Field(description="The lower end of the effect's 95% interval.")
    high: float = Field(description="The upper end.")
    points: float = Field(description="effect times the cluster's share.")
    p_value: float = Field(description="Corrected for the number of clusters, which the interval is not.")
    significant: bool = Field(description="Whether pValue is below 0.05.")
    n: int = Field(description="The number who raise the topic and gave a score.")
    mean: float = Field(description="Their mean score, or their NPS.")
    small: bool = Field(description=f"Whether n is under {SMALL_GROUP}.")
    explained_by: str | None = Field(None, description=_EXPLAINED_BY)


class Subgroup(Model):
    """Those who answered with one value of a segment, or in one period."""

    value: str = Field(description="Plain text. It is the key in each cluster's shares and counts.")
    answered: int
    small: bool = Field(description=f"Whether fewer than {SMALL_GROUP} answered, so that its shares are rough.")
    mean_score: float | None = Field(None, description="Their mean score, or their NPS.")


class SegmentBreakdown(Model):
    column: str = Field(description="The key in each cluster's segments.")
    groups: list[Subgroup] = Field(description="Numbers and dates in their own order, else the largest first.")
    left_out: int = Field(description="The number who answered, but have no value.")


class TrendBreakdown(Model):
    column: str
    period: Period
    periods: list[Subgroup] = Field(
        description="Those in which anyone answered, in order: 2025-03-04, 2025-W10, 2025-03, 2025-Q1 or 2025."
    )
    left_out: int = Field(description="The number who answered, but have no date.")


class ScoreBreakdown(Model):
    column: str
    kind: ScoreKind
    min: float = Field(description="The lowest score given.")
    max: float = Field(description="The highest score given.")
    mean: float = Field(description="The mean score of the n, or their NPS from -100 to 100.")
    n: int = Field(description="The number who answered and gave a score. Impact is measured among these.")
    left_out: int = Field(description="The number who answered, but gave no score.")
    overall_mean: float = Field(description="As mean, but with those who gave a score and a non-answer.")
    overall_n: int
    higher_is_better: bool | None = Field(None, description="Judged from the comments' tone. Absent if unclear.")
    suspect_code: float | None = Field(
        None, description="An end of the scale whose comments do not fit it, so that it may stand for no score."
    )
    adjusted: bool = Field(
        description="False if other topics could not be held equal. Each effect is then against all other comments."
    )


class Breakdowns(Model):
    """What the clusters' segments, trends and impacts rest on. A part is absent if nobody who answered has a value."""

    segments: list[SegmentBreakdown] = Field(default_factory=list)
    trend: TrendBreakdown | None = None
    score: ScoreBreakdown | None = None
