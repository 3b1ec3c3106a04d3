"""The Markdown sentences that compare what the two sets say on a topic."""

from collections import Counter
from collections.abc import Sequence

from coatcheck.workloads.text.english.words import listed
from coatcheck.workloads.text.models import Change, SetName
from coatcheck.workloads.text.statistics.comparison import SIGNIFICANCE, fisher
from coatcheck.workloads.text.topics.topic import Topic
from coatcheck.workloads.text.writing.insights import mood, notable, percent, plural, stopped
from coatcheck.workloads.text.writing.markdown import quoted
from coatcheck.workloads.text.writing.quotes import SIDES, quotes


def key_similarities(topic: Topic, terms: Sequence[str], change: Change) -> list[str]:
    if change.only_in:
        return [
            f"The sets have nothing in common here: the topic's {plural(topic.size, 'comment')} "
            f"{'is' if topic.size == 1 else 'are all'} in the {change.only_in}.",
            f"Within that set, {mood(topic)}.",
        ]
    old, new = topic.within("baseline"), topic.within("comparison")
    sentences = (_common_mood(old, new), _common_terms(old, new, terms), _voices(old, new))
    return [sentence for sentence in sentences if sentence]


def key_differences(topic: Topic, terms: Sequence[str], change: Change, set_sizes: Counter[SetName]) -> list[str]:
    old, new = topic.within("baseline"), topic.within("comparison")
    before = f"**{percent(change.baseline_share)}** of the baseline ({old.size:,} of {set_sizes['baseline']:,})"
    after = f"**{percent(change.comparison_share)}** of the comparison ({new.size:,} of {set_sizes['comparison']:,})"
    if change.significant:
        direction = "rises" if change.comparison_share > change.baseline_share else "falls"
        share = f"The share **{direction} significantly**, from {before} to {after}, {_p(change.p_value)}."
    else:
        share = f"The share shows no significant change, at {before} and {after}."
    if change.only_in:
        return [stopped(f"**Only the {change.only_in}** raises this, as in {quoted(quotes(topic)[0])}"), share]
    sentences = (share, _mood_shift(old, new, change), _term_shift(old, new, terms))
    return [sentence for sentence in sentences if sentence]


def _common_mood(old: Topic, new: Topic) -> str:
    shared = old.sentiment
    if shared == new.sentiment and 2 * old.tally[shared] > old.size and 2 * new.tally[shared] > new.size:
        return f"Both sets are mostly {shared} about this: {_both(old.tally[shared], old, new.tally[shared], new)}."
    return f"The baseline has **{plural(old.size, 'comment')}** on this, and the comparison has **{new.size:,}**."


def _common_terms(old: Topic, new: Topic, terms: Sequence[str]) -> str | None:
    counts = {term: (old.mentioning(term.lower()), new.mentioning(term.lower())) for term in terms}
    shared = [term for term, (before, after) in counts.items() if notable(before, old) and notable(after, new)]
    shared.sort(key=lambda term: -min(counts[term]))
    parts = [f"{quoted(term)} (**{counts[term][0]:,}** then **{counts[term][1]:,}** comments)" for term in shared[:2]]
    return f"Both mention {listed(parts)}." if parts else None


def _voices(old: Topic, new: Topic) -> str:
    before, after = quoted(quotes(old)[0]), quoted(quotes(new)[0])
    if before == after:
        return stopped(f"Comments in both read {before}")
    return stopped(f"A baseline comment reads {before}, and one in the comparison reads {after}")


def _mood_shift(old: Topic, new: Topic, change: Change) -> str:
    gaps = {side: new.tally[side] / new.size - old.tally[side] / old.size for side in SIDES}
    side = max(gaps, key=lambda side: abs(gaps[side])) if any(gaps.values()) else old.sentiment
    counts = f"{side} comments are {_both(old.tally[side], old, new.tally[side], new)}"
    if not change.sentiment_significant:
        return f"The tone shows no significant change: {counts}."
    direction = "more" if gaps[side] > 0 else "less"
    return f"The tone turns **{direction} {side}**: {counts}, {_p(change.sentiment_p_value)}."


def _term_shift(old: Topic, new: Topic, terms: Sequence[str]) -> str | None:
    for term in terms:
        before, after = old.mentioning(term.lower()), new.mentioning(term.lower())
        if fisher(before, old.size, after, new.size) * len(terms) < SIGNIFICANCE:
            return f"Mentions of {quoted(term)} differ: {_both(before, old, after, new)}."
    return None


def _both(before: int, old: Topic, after: int, new: Topic) -> str:
    return f"**{before:,} of {old.size:,}** in the baseline and **{after:,} of {new.size:,}** in the comparison"


def _p(p_value: float) -> str:
    return "with p below 0.001" if p_value < 0.001 else f"with p = {p_value:.3f}"
