"""Breakdowns and the summary in a result, on made findings."""

import numpy as np
import pytest
from markdown_it import MarkdownIt

from coatcheck.workloads.text.models import TextRequest
from coatcheck.workloads.text.reading.passages import Occurrence, Passage
from coatcheck.workloads.text.reading.rows import rows_of
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Member, Topic
from coatcheck.workloads.text.writing.extractive import Wording, Writing
from coatcheck.workloads.text.writing.notes import notes_on
from coatcheck.workloads.text.writing.result import result_of

TITLES = ["Waiting", "Staff", "Parking", "Food"]
TONES = ["negative", "positive", "negative", "neutral"]
VECTOR = np.ones(1, np.float32)
PEOPLE = 3000


@pytest.fixture
def rng():
    return np.random.default_rng(14)


def result(raises, columns=None, *, words=None, titles=TITLES, silent=0, second_set=0, **options):
    """`raises` has a row for each person. The first `silent` of them give a non-answer."""
    items = [
        {
            "id": n,
            "sentence": "the " * (5 if words is None else words[n]),
            "fields": {name: str(cells[n]) for name, cells in (columns or {}).items()},
        }
        for n in range(len(raises))
    ]
    cut = len(items) - second_set
    request = TextRequest(survey_title="", theme="", baseline=items[:cut], comparison=items[cut:], **options)
    rows = rows_of(request)

    def members(chosen, tone):
        found = [Occurrence(rows[n], 0, "the") for n in np.flatnonzero(chosen) if n >= silent]
        return [Member(Passage(found), VECTOR, tone)] if found else []

    topics = [Topic(members(own, tone), VECTOR) for own, tone in zip(raises.T, TONES, strict=False)]
    everything = [*(member for topic in topics for member in topic.members), *members(~raises.any(axis=1), "neutral")]
    findings = Findings(request, rows, everything, topics, [])
    writing = Writing("extractive", [Wording(title, []) for title in titles[: len(topics)]], [])
    return result_of(findings, writing, list(notes_on(findings, True)))


def topics(rng, *rates, people=PEOPLE):
    return np.column_stack([rng.random(people) < rate for rate in rates])


def said(found, words):
    [sentence] = [sentence for sentence in found.summary if words in sentence]
    return sentence


def test_planted_effects_come_out_at_their_size_and_reach_the_summary(rng):
    region, month = rng.choice(["North", "South", "West"], PEOPLE), rng.integers(1, 7, PEOPLE)
    raises = topics(rng, 0.3, 0.3, np.where(region == "West", 0.4, 0.1), 0.05 * month)
    rating = 6 + raises @ [-2, 1, 0, 0] + rng.integers(-2, 3, PEOPLE)
    columns = {"Region": region, "Rating": rating, "Day": [f"15/{m}/2025" for m in month]}
    found = result(raises, columns, segments=["region"], score="rating", date="day")

    waiting, _, parking, food = found.clusters
    assert [cluster.impact.effect for cluster in found.clusters] == pytest.approx([-2, 1, 0, 0], abs=0.15)
    assert waiting.impact.points == pytest.approx(waiting.impact.effect * waiting.share)
    assert parking.segments["Region"].shares == pytest.approx({"North": 0.1, "South": 0.1, "West": 0.4}, abs=0.04)
    assert food.trend.shares == pytest.approx({f"2025-0{m}": 0.05 * m for m in range(1, 7)}, abs=0.05)
    assert [cluster.segments["Region"].significant for cluster in found.clusters] == [False, False, True, False]
    assert [cluster.trend.direction for cluster in found.clusters] == ["flat", "flat", "flat", "up"]
    assert (found.breakdowns.trend.period, found.breakdowns.score.higher_is_better) == ("month", True)

    assert len(found.summary) == 7
    assert "points lower** than those who do not, other topics being equal" in said(found, "who raise “Waiting”")
    assert "from January to February 2025" in said(found, "“Food” comes up **more often over time**")
    west = raises[region == "West", 2]
    assert f"({west.sum()} of {len(west):,})" in said(found, "is “West”, “Parking” comes up **more often**")


def test_nps_is_in_points(rng):
    raises = topics(rng, 0.3, 0.3)
    is_detractor = rng.random(PEOPLE) < 0.2 + 0.4 * raises[:, 0]
    answers = np.where(is_detractor, rng.integers(0, 7, PEOPLE), rng.integers(7, 11, PEOPLE))
    found = result(raises, {"Likely": answers}, score="Likely", score_kind="nps")
    nps = 100 * (np.mean(answers >= 9) - np.mean(answers <= 6))
    assert found.breakdowns.score.mean == pytest.approx(nps)
    assert found.clusters[0].impact.low < -60 < found.clusters[0].impact.high
    assert f"is **{nps:.0f}**" in said(found, "The NPS")


def test_scale_on_which_1_is_best_is_told_from_the_tone_and_so_is_a_code_at_its_end(rng):
    raises = topics(rng, 0.3, 0.4)
    rating = 3 + raises @ [1, -1] + rng.integers(-1, 2, PEOPLE)
    columns = {"Rating": np.where(rng.random(PEOPLE) < 0.1, 7, rating)}
    unaware, aware = result(raises, columns, score="Rating"), result(raises, columns, score="Rating", score_range="1-5")
    assert said(unaware, "7 may be a code")
    assert (aware.breakdowns.score.suspect_code, aware.breakdowns.score.higher_is_better) == (None, False)
    assert "**1.0 points worse**" in said(aware, "who raise “Waiting”")
    assert "**1.0 points better**" in said(aware, "who raise “Staff”")


def test_shares_are_of_those_who_answered_and_have_a_value():
    raises = np.array([[True], [True], [False], [True], [True]])
    columns = {"Site": ["A", "A", "A", "B", ""], "Rating": [1, 2, 4, "", 3]}
    found = result(raises, columns, silent=1, segments=["Site"], score="Rating")
    assert found.clusters[0].segments["Site"].shares == {"A": 0.5, "B": 1}
    assert found.breakdowns.segments[0].to_dict() == {
        "column": "Site",
        "groups": [
            {"value": "A", "answered": 2, "small": True, "meanScore": 3},
            {"value": "B", "answered": 1, "small": True},
        ],
        "leftOut": 1,
    }
    score = found.breakdowns.score
    assert (score.mean, score.n, score.left_out, score.overall_mean, score.overall_n) == (3, 3, 1, 2.5, 4)
    assert found.clusters[0].impact is None
    assert said(found, "too few or too small to compare")


def test_long_unhappy_comments_do_not_make_every_topic_a_finding(rng):
    is_long = rng.random(PEOPLE) < 0.3
    raises = topics(rng, *[np.where(is_long, 0.5, 0.1)] * 4)
    columns = {"Rating": 8 - 3 * is_long + rng.integers(-1, 2, PEOPLE), "Channel": np.where(is_long, "Letter", "SMS")}
    words = np.where(is_long, 60, 5)
    found = result(raises, columns, words=words, score="Rating")
    assert [cluster.impact.explained_by for cluster in found.clusters] == ["comment length"] * 4
    assert said(found, "averages").endswith("vanishes among comments of similar length.")
    by_channel = [line for line in result(raises, columns, segments=["Channel"]).summary if "Letter" in line]
    assert {line.endswith("more often in general.") for line in by_channel} == {True}


def test_segment_by_the_score_does_not_explain_impact_away(rng):
    raises = topics(rng, 0.3, 0.3)
    rating = 3 - raises[:, 0] + rng.integers(-1, 2, PEOPLE)
    columns = {"Rating": rating, "Band": np.where(rating > 2, "High", "Low")}
    impact = result(raises, columns, score="Rating", segments=["Rating", "Band"]).clusters[0].impact
    assert (impact.significant, impact.explained_by) == (True, None)


def test_noise_is_said_to_show_nothing(rng):
    columns = {
        "Site": rng.integers(3, size=300),
        "Rating": rng.integers(1, 6, 300),
        "Year": rng.integers(2020, 2025, 300),
    }
    found = result(topics(rng, 0.3, 0.2, 0.1, 0, people=300), columns, segments=["Site"], score="Rating", date="Year")
    assert sum("No topic" in sentence for sentence in found.summary) == 3
    empty = found.clusters[3]
    assert (empty.impact, empty.trend.direction, empty.segments["Site"].p_value) == (None, "flat", 1)


def test_plain_job_has_a_summary_and_no_breakdowns():
    found = result(np.eye(3, dtype=bool).repeat([5, 3, 2], axis=0), period="month")
    assert found.summary == [
        "**10** people left a comment, and the tone is **70%** negative (7) and **30%** positive (3).",
        "The largest topics are “Waiting”, raised in **5** of 10 comments (50%), then “Staff” (3) and “Parking” (2).",
        "People complain most about “Waiting” (**5** negative comments) and “Parking” (2).",
        "People speak best of “Staff” (**3** positive comments).",
    ]
    assert found.breakdowns is None
    assert 'The option "period" was ignored: no date column was named.' in found.notes


def test_summary_of_a_comparison_says_what_changed():
    raises = np.eye(2, dtype=bool)[[0] * 10 + [1] * 90 + [0] * 50 + [1] * 50]
    found = result(raises, second_set=100, set_names={"baseline": "May", "comparison": "June"})
    assert said(found, "“Waiting” comes up") == (
        "“Waiting” comes up **more often** in “June” than in “May”: **50%** of comments (50 of 100) "
        "against 10% (10 of 100)."
    )


@pytest.mark.parametrize("people", [1, 2, 12])
@pytest.mark.parametrize("silent", [0, 1, 12])
@pytest.mark.parametrize("count", [0, 4])
def test_tiny_survey_still_has_a_result(rng, people, silent, count):
    columns = {"X": [2020 + n % 2 for n in range(people)]}
    found = result(rng.random((people, count)) < 0.5, columns, silent=silent, segments=["X"], score="X", date="X")
    assert 1 <= len(found.summary) <= 7


def test_users_text_stays_text_in_the_summary(rng):
    odd = "**a** <b>[c](http://d.e)"
    group = rng.integers(2, size=400)
    raises = topics(rng, 0.1 + 0.6 * group, 0.3, people=400)
    columns = {odd: [f"{odd}{g}" for g in group], f"{odd}!": 5 - 2 * raises[:, 0] + rng.integers(2, size=400)}
    found = result(raises, columns, titles=[odd, f"_{odd}_"], segments=[odd], score=f"{odd}!")
    for sentence in found.summary[1:]:
        tokens = MarkdownIt().parseInline(sentence)[0].children
        assert {token.type for token in tokens} <= {"text", "strong_open", "strong_close"}
        assert odd in "".join(token.content for token in tokens)
