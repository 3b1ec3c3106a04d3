"""The Markdown sentences about a topic. Each rests on a count of comments or on a quote."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.english.phrases import Words
from coatcheck.workloads.text.english.words import listed
from coatcheck.workloads.text.topics.topic import Topic
from coatcheck.workloads.text.writing.markdown import quoted
from coatcheck.workloads.text.writing.quotes import SIDES, plainly, quotes
from coatcheck.workloads.text.writing.vocabulary import Vocabulary

_TERMS = 6
_QUALITIES = sorted((words.PRAISE | words.BLAME) - words.word_set("good great nice fine best bad"))


def key_insights(topic: Topic, terms: Sequence[str], comments: int) -> list[str]:
    """How many and in what mood, which details recur, and how people put it."""
    raise_it = "raises" if topic.size == 1 else "raise"
    reach = f"**{topic.size:,} of {plural(comments, 'comment')}** ({percent(topic.size / comments)}) {raise_it} this"
    opening = f"{reach}; {mood(topic)}."
    typical, *others = quotes(topic)
    contrast = _both_sides(topic)
    voices = contrast or _typical(topic, typical)
    if details := _details(topic, terms):
        return [opening, details, voices]
    if contrast or not others:
        return [opening, voices]
    return [opening, voices, stopped(f"Another reads {quoted(others[0])}")]


def recurring_terms(vocabulary: Vocabulary, survey: dict[str, float], said: frozenset[str]) -> list[str]:
    """Things and qualities that this topic names more than the survey does, beyond the stems `said` already."""
    qualities = [(word,) for word in _QUALITIES if vocabulary.usage[(word,)] > 1]
    weights: dict[Words, float] = {}
    for term in (*vocabulary.things, *qualities):
        share = (vocabulary.things[term] or vocabulary.usage[term]) / vocabulary.size
        usual = min(survey.get(stem, 0) for stem in words.stems(term))
        weights[term] = (share - 1.5 * usual) * len(term)
    terms: list[str] = []
    for term in sorted(weights, key=lambda term: -weights[term]):
        if len(terms) < _TERMS and weights[term] > 0 and not words.stems(term) <= said:
            terms.append(vocabulary.spell(term))
            said |= words.stems(term)
    return terms


def notable(count: int, topic: Topic) -> bool:
    """Whether so many comments are a pattern: 2 of 6, 3 of 15, 5 of 40, and a tenth of a large topic."""
    return count >= max(2, 0.75 * sqrt(topic.size), topic.size / 10)


def mood(topic: Topic) -> str:
    (first, most), *others = sorted(topic.tally.items(), key=lambda item: (-item[1], item[0]))
    if not others:
        return {1: f"it is {first}", 2: f"both are {first}"}.get(most, f"all are {first}")
    if 3 * most >= 2 * topic.size:
        return f"**{most:,}** of them are {first}"
    rest = [f"{count:,} {sentiment}" for sentiment, count in others]
    return f"the tone is mixed, with {listed([f'{most:,} {first}', *rest])}"


def _details(topic: Topic, terms: Sequence[str]) -> str | None:
    counts = Counter({term: topic.mentioning(term.lower()) for term in terms})
    named = [(term, count) for term, count in counts.most_common(3) if notable(count, topic)]
    if not named:
        return None
    parts = [f"**{count:,}** {'' if i else 'mention '}{quoted(term)}" for i, (term, count) in enumerate(named)]
    return f"Of these, {listed(parts)}."


def _typical(topic: Topic, quote: str) -> str:
    repeats = sum(len(member.passage.comments) for member in topic.members if member.passage.text == quote)
    one = "A typical one" if 2 * topic.tally[topic.sentiment] > topic.size else "One"
    opening = f"**{repeats:,}** read" if repeats > 1 else "It reads" if topic.size == 1 else f"{one} reads"
    return stopped(f"{opening} {quoted(quote)}")


def _both_sides(topic: Topic) -> str | None:
    """A voice from each side, if opinion is split and each side has a sentence whose tone is beyond doubt."""
    sides = sorted(SIDES, key=lambda side: -topic.tally[side])
    if topic.tally[sides[1]] < max(3, topic.size / 4):
        return None
    first, second = (plainly(topic, side) for side in sides)
    if not (first and second):
        return None
    return stopped(f"A {sides[0]} one reads {quoted(first)}, while a {sides[1]} one reads {quoted(second)}")


def stopped(sentence: str) -> str:
    """With a full stop, unless a closing quote brings its own."""
    return sentence if sentence.endswith((".”", "!”", "?”", "…”")) else f"{sentence}."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"
