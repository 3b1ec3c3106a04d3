import random
from collections import Counter

import numpy as np
import pytest

from coatcheck.workloads.text.models import TextRequest
from coatcheck.workloads.text.reading.passages import Occurrence, Passage
from coatcheck.workloads.text.reading.rows import Comment, Row
from coatcheck.workloads.text.statistics.comparison import compare
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.statistics.significance import fisher, holm
from coatcheck.workloads.text.topics.topic import Member, Topic

SIZES = Counter(baseline=100, comparison=100)


def said(name, text, sentiment, ids):
    found = [Occurrence(Row(Comment(name, str(id)), text, {}), 0, text) for id in ids]
    return Member(Passage(found), np.ones(1, np.float32), sentiment)


def topic_of(before, after):
    return Topic.of([said("baseline", "a", "neutral", range(before)), said("comparison", "b", "neutral", range(after))])


@pytest.mark.parametrize(
    ("counts", "p_value"), [((3, 4, 1, 4), 34 / 70), ((4, 4, 0, 4), 2 / 70), ((0, 0, 2, 5), 1), ((5000, 25_000) * 2, 1)]
)
def test_fisher_gives_the_exact_two_sided_chance(counts, p_value):
    assert fisher(*counts) == pytest.approx(p_value)


def test_holm_scales_by_rank_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_a_change_that_counts_alone_may_be_chance_among_many():
    assert compare([topic_of(5, 15)], SIZES)[0].significant
    assert not compare([topic_of(5, 15), *[topic_of(8, 8)] * 9], SIZES)[0].significant


def test_a_shift_in_sentiment_shows_although_the_share_holds():
    topic = Topic.of(
        [said("baseline", "Good food", "positive", range(20)), said("comparison", "Cold food", "negative", range(20))]
    )
    [change] = compare([topic], SIZES)
    assert (change.significant, change.sentiment_significant) == (False, True)


def test_praise_and_blame_in_one_comment_cancel_out():
    topic = Topic.of([said("baseline", "Good", "positive", [1, 2]), said("baseline", "Bad", "negative", [1, 3])])
    assert (topic.tally, topic.sentiment) == ({"positive": 1, "negative": 1, "neutral": 1}, "neutral")


def test_with_no_real_change_at_most_one_survey_in_twenty_is_flagged_whoever_skips():
    chance, surveys, flagged = random.Random(13), 400, 0
    request = TextRequest(survey_title="", theme="", **{name: [{"id": 1, "sentence": ""}] for name in SIZES})
    for _ in range(surveys):
        shares = [chance.uniform(0.02, 0.4) for _ in range(chance.randint(2, 15))]
        rows, raised = [], [[] for _ in shares]
        for name in SIZES:
            answer_rate = chance.uniform(0.1, 1)
            for id in range(chance.randint(50, 300)):
                rows.append(row := Row(Comment(name, str(id)), "", {}))
                if chance.random() < answer_rate:
                    for found in [
                        own for own, share in zip(raised, shares, strict=True) if chance.random() < share
                    ] or [raised[0]]:
                        found.append(Occurrence(row, 0, "text"))
        members = [Member(Passage(found), np.ones(1, np.float32), "neutral") for found in raised if found]
        findings = Findings(request, rows, members, [Topic.of([member]) for member in members], [])
        flagged += any(change.significant for change in findings.changes)
    assert flagged <= 0.05 * surveys
