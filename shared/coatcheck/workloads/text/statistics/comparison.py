"""What changed between the two sets, and whether chance could explain it."""

from collections import Counter
from collections.abc import Sequence
from math import exp, lgamma

from coatcheck.workloads.text.models import Change, SetName
from coatcheck.workloads.text.topics.topic import Topic

SIGNIFICANCE = 0.05


def compare(topics: Sequence[Topic], totals: Counter[SetName]) -> list[Change]:
    sides = [(topic.within("baseline"), topic.within("comparison")) for topic in topics]
    shares = holm([fisher(old.size, totals["baseline"], new.size, totals["comparison"]) for old, new in sides])
    moods = holm([_sentiment_p_value(old, new) for old, new in sides])
    return [
        Change(
            baseline_share=old.size / max(totals["baseline"], 1),
            comparison_share=new.size / max(totals["comparison"], 1),
            p_value=share_p,
            significant=share_p < SIGNIFICANCE,
            only_in="comparison" if not old.size else "baseline" if not new.size else None,
            baseline_sentiment_counts=old.sentiment_counts,
            comparison_sentiment_counts=new.sentiment_counts,
            sentiment_p_value=mood_p,
            sentiment_significant=mood_p < SIGNIFICANCE,
        )
        for (old, new), share_p, mood_p in zip(sides, shares, moods, strict=True)
    ]


def fisher(a: int, a_total: int, b: int, b_total: int) -> float:
    """The two-sided p-value for `a` of `a_total` against `b` of `b_total`. Exact, so it holds for small counts."""
    both = a + b

    def chance(in_a: int) -> float:
        return exp(
            _log_choose(a_total, in_a) + _log_choose(b_total, both - in_a) - _log_choose(a_total + b_total, both)
        )

    observed = chance(a) * (1 + 1e-7)  # rounding must not split equally likely outcomes
    outcomes = map(chance, range(max(0, both - b_total), min(both, a_total) + 1))
    return min(1.0, sum(p for p in outcomes if p <= observed))


def holm(p_values: Sequence[float]) -> list[float]:
    """Raise p-values, so that the risk of any false alarm among them all is that of a single test."""
    corrected, floor = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = floor = max(floor, min(1.0, p_values[index] * (len(p_values) - rank)))
    return corrected


def _sentiment_p_value(old: Topic, new: Topic) -> float:
    positive = fisher(old.tally["positive"], old.size, new.tally["positive"], new.size)
    negative = fisher(old.tally["negative"], old.size, new.tally["negative"], new.size)
    return min(1.0, 2 * min(positive, negative))  # two looks at one cluster


def _log_choose(total: int, taken: int) -> float:
    return lgamma(total + 1) - lgamma(taken + 1) - lgamma(total - taken + 1)
