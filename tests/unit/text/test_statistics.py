"""Seeded simulations of the statistics, and their agreement with scipy and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests

from coatcheck.workloads.text.statistics.impact import measure_impacts
from coatcheck.workloads.text.statistics.sample import Grouping
from coatcheck.workloads.text.statistics.segments import compare_segments
from coatcheck.workloads.text.statistics.significance import fisher, student
from coatcheck.workloads.text.statistics.trends import find_trends

RATES = np.array([0.4, 0.25, 0.15, 0.1, 0.06, 0.04, 0.03, 0.02])
EFFECTS = np.array([-1, 0.5, 0, 0, -2, 0, 1, 0])
RUNS = 400
# A test whose true rate of false alarms is 5% stays under this in 19 of 20 simulations.
MOST_ALARMS = stats.binom.ppf(0.95, RUNS, 0.05)


@pytest.fixture
def rng():
    return np.random.default_rng(14)


def topics(rng, people):
    """Some people write more than others, so topics go together."""
    return rng.random((people, len(RATES))) < RATES * rng.uniform(0.3, 1.7, (people, 1))


def grouping(codes, name="column"):
    values, codes = np.unique(codes, return_inverse=True)
    return Grouping(name, list(map(str, values)), codes)


def drawn(rng, people, weights):
    return grouping(rng.choice(len(weights), people, p=np.divide(weights, sum(weights))))


def holm(p_values):
    return multipletests(p_values, method="holm")[1]


def test_fisher_agrees_with_scipy(rng):
    for most in [5, 50, 20_000] * 20:
        a, b, c, d = rng.integers(0, most, 4).tolist()
        assert fisher(a, a + b, c, c + d) == pytest.approx(stats.fisher_exact([[a, b], [c, d]]).pvalue, rel=1e-6)


@pytest.mark.parametrize("freedom", [1, 3.5, 30, 1500])
@pytest.mark.parametrize("t", [0, 2, -5])
def test_student_agrees_with_scipy(t, freedom):
    assert student(t, freedom) == pytest.approx(
        (2 * stats.t.sf(abs(t), freedom), stats.t.ppf(0.975, freedom)), rel=2e-3
    )


def test_segments_agree_with_scipy(rng):
    raises, column = topics(rng, 900), drawn(rng, 900, [1, 1, 1])
    raises[:, 1] |= (column.codes == 2) & (rng.random(900) < 0.15)
    least = [
        min(stats.fisher_exact(stats.contingency.crosstab(own, column.codes == g).count).pvalue for g in range(3))
        for own in raises.T
    ]
    found = [each["column"] for each in compare_segments(raises, [column])]
    assert [each.p_value for each in found] == pytest.approx(holm(np.minimum(1, 3 * np.array(least))))
    assert [each.higher for each in found] == [[], ["2"], *[[]] * 6]


def test_trends_agree_with_statsmodels(rng):
    raises, months = topics(rng, 3000), drawn(rng, 3000, [1] * 6)
    raises[:, 2] |= rng.random(3000) < 0.015 * months.codes
    tables = (sm.stats.Table(stats.contingency.crosstab(own, months.codes).count) for own in raises.T)
    tests = (table.test_ordinal_association() for table in tables)
    expected = holm([2 * stats.norm.sf((abs(t.statistic - t.null_mean) - 0.5) / t.null_sd) for t in tests])
    assert [trend.p_value for trend in find_trends(raises, months, [])] == pytest.approx(expected, rel=0.01)


def test_impacts_agree_with_statsmodels(rng):
    raises = topics(rng, 3000)
    scores = raises @ EFFECTS + rng.normal(size=3000) * (1 + raises[:, 1])
    fit = sm.OLS(scores, sm.add_constant(raises.astype(float))).fit()
    impacts, adjusted = measure_impacts(raises, scores, [])
    assert adjusted
    assert [impact.effect for impact in impacts] == pytest.approx(fit.params[1:])
    errors = np.maximum(fit.HC3_se, fit.bse)[1:]
    assert [(impact.high - impact.low) / 2 for impact in impacts] == pytest.approx(1.96 * errors, rel=0.03)


@pytest.mark.parametrize("people", [150, 1500])
def test_impacts_have_their_true_size_and_intervals_cover_it(rng, people):
    misses, covered = [], []
    for _ in range(RUNS):
        raises = topics(rng, people)
        scores = raises @ EFFECTS + rng.normal(size=people) * (1 + raises[:, 0])
        for impact, effect in zip(measure_impacts(raises, scores, [])[0], EFFECTS, strict=True):
            if impact:
                misses.append(impact.effect - effect)
                covered.append(impact.low <= effect <= impact.high)
    assert abs(np.mean(misses)) < 0.02
    assert 0.94 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("people", "weights"), [(1000, [1, 1, 1, 1]), (300, [80, 5, 5, 5, 4, 1]), (40, [1, 1])])
def test_noise_is_rarely_flagged(rng, people, weights):
    alarms = np.zeros(3)
    for _ in range(RUNS):
        raises, column = topics(rng, people), drawn(rng, people, weights)
        ratings = rng.choice([1.0, 2, 3, 4, 5], people, p=[0.06, 0.04, 0.05, 0.15, 0.7])
        alarms += [
            any(each["column"].significant for each in compare_segments(raises, [column])),
            any(trend.significant for trend in find_trends(raises, column, [])),
            any(impact and impact.significant for impact in measure_impacts(raises, ratings, [])[0]),
        ]
    assert alarms.max() <= MOST_ALARMS


def test_tiny_group_is_never_flagged():
    column = grouping([0] * 500 + [1] * 4)
    [found] = compare_segments((column.codes == 1)[:, None], [column])
    assert (found["column"].shares, found["column"].significant) == ({"0": 0, "1": 1}, False)
    assert find_trends((column.codes == 1)[:, None], column, [])[0].direction == "flat"


def test_topic_that_only_comes_with_another_gets_none_of_its_effect(rng):
    cause = rng.random(2000) < 0.3
    bystander = rng.random(2000) < np.where(cause, 0.7, 0.05)
    (first, second), _ = measure_impacts(np.c_[cause, bystander], rng.normal(size=2000) - 2 * cause, [])
    assert (first.effect, second.effect) == pytest.approx((-2, 0), abs=0.15)
    assert not second.significant


def test_topics_that_cannot_be_measured_spoil_no_other(rng):
    real, twin = (rng.random((2, 500)) < 0.3).tolist()
    raises = np.c_[real, twin, twin, np.zeros(500, bool), np.ones(500, bool), np.arange(500) == 0]
    (first, *others), adjusted = measure_impacts(raises, rng.normal(size=500) + real, [])
    assert (others, adjusted) == ([None] * 5, True)
    assert first.low < 1 < first.high < first.low + 0.5


def test_with_one_topic_for_each_comment_a_topic_is_set_against_everyone_else(rng):
    raises = np.eye(3, dtype=bool)[rng.integers(3, size=600)]
    scores = rng.normal(size=600) - raises[:, 0]
    impacts, adjusted = measure_impacts(raises, scores, [])
    assert not adjusted
    assert impacts[0].effect == pytest.approx(scores[raises[:, 0]].mean() - scores[~raises[:, 0]].mean())


def test_changing_mix_of_groups_explains_a_trend_but_not_a_real_one(rng):
    months = drawn(rng, 4000, [1] * 8)
    is_online = rng.random(4000) < 0.1 + 0.1 * months.codes
    raises = rng.random((4000, 2)) < np.c_[0.05 + 0.3 * is_online, 0.05 + 0.03 * months.codes]
    others = [grouping(months.codes // 4, "Wave"), grouping(months.codes, "Month"), grouping(is_online, "Channel")]
    trends = find_trends(raises, months, others)
    assert [(trend.direction, trend.explained_by) for trend in trends] == [("up", "Channel"), ("up", None)]
