"""Naming topics with phrases from their own answers.

Word counts shortlist a few phrases, and the model then says which is nearest in meaning. Merits and costs are on the
scale of cosine similarity, to which they are added.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, combinations, count, pairwise
from math import log1p, sqrt
from typing import NamedTuple

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors
from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.english.phrases import Phrase, Words
from coatcheck.workloads.text.models import Sentiment
from coatcheck.workloads.text.topics.topic import Topic
from coatcheck.workloads.text.writing.quotes import SIDES, shorten
from coatcheck.workloads.text.writing.vocabulary import Vocabulary, usual_plurals

MAX_TITLE = 60
_PHRASES = 4
_SUBJECTS = 3
_WORTH_NAMING = 0.025
# They have no stem, yet "no parking" and "more parking" each say something of their own.
_SLANTING = words.NEGATIONS | words.DEGREES
_COMPLIMENTS = words.stems(words.PRAISE)

Read = Callable[[list[str]], tuple[Vectors, list[Sentiment]]]
"""Gives each text's unit vector and sentiment."""


class _Meaning(NamedTuple):
    sentiment: Sentiment
    nearness: Vectors
    """To each topic."""


class Namer:
    """Gives out titles, never the same twice. The stems in `context` cannot make a title by themselves."""

    def __init__(
        self, topics: Sequence[Topic], vocabularies: Sequence[Vocabulary], context: frozenset[str], read: Read
    ) -> None:
        self._topics = topics
        self._vocabularies = vocabularies
        self._subjects = [_subjects(vocabulary, context) for vocabulary in vocabularies]
        self._plurals = usual_plurals(vocabularies)
        self._context = context
        self._read = read
        self._meanings: dict[str, _Meaning] = {}
        self._stances: dict[str, Sentiment | None] = {}
        self._given: set[str] = set()

    def name_topics(self) -> list[str]:
        return list(map(self._claim, self._best_phrases()))

    def _best_phrases(self) -> list[str]:
        shortlists = list(map(self._shortlist, self._vocabularies, self._subjects))
        self._learn(shortlists)
        titles: list[str] = []
        earlier: list[frozenset[str]] = []
        for index, merits in enumerate(shortlists):
            scores = {
                text: merit + self._fit(text, [index])[0] - _echo(stems, earlier)
                for text, merit in merits.items()
                if (stems := words.stems_in(text)) not in earlier
            }
            best = max(scores, key=scores.__getitem__) if scores else _opening_words(self._topics[index])
            best = self._name_halves(self._topics[index]) or best
            earlier.append(words.stems_in(best))
            titles.append(best)
        return titles

    def _name_halves(self, topic: Topic) -> str | None:
        """Such as "cold food and rude waiters", for a small cluster that holds two topics."""
        if not (halves := topic.halves()):
            return None
        vocabularies = [Vocabulary.of([member.passage for member in half.members]) for half in halves]
        first, second = Namer(halves, vocabularies, self._context, self._read)._best_phrases()
        title = f"{first}{',' if ' and ' in first + second else ' and'} {second}"
        return title if len(title) <= MAX_TITLE and words.stems_in(first).isdisjoint(words.stems_in(second)) else None

    def name_groups(self, groups: Sequence[list[int]], titles: Sequence[str]) -> list[str]:
        shortlists = [self._group_subjects(group, titles) for group in groups]
        self._learn(shortlists)
        names = []
        for group, subjects in zip(groups, shortlists, strict=True):
            name = self._cover(group, subjects) if subjects else titles[group[0]]
            names.append(self._claim(f"{name} in general" if name.casefold() in self._given else name))
        return names

    def _shortlist(self, vocabulary: Vocabulary, subjects: list[Words]) -> dict[str, float]:
        """The best that people wrote, and the plain subjects to fall back on."""
        merits = {
            phrase: _merit(phrase, stems, vocabulary)
            for phrase in vocabulary.phrases
            if (stems := phrase.stems - self._context) and len(" ".join(phrase.words)) < MAX_TITLE
        }
        shortlist: dict[str, float] = {}
        for phrase in sorted(merits, key=lambda phrase: -merits[phrase]):
            if len(shortlist) < _PHRASES or phrase.words in subjects:
                said = phrase.words
                text = self._heading(said, vocabulary) if phrase.names_a_thing else vocabulary.spell(said)
                self._stances[text] = self._stances.get(text) or phrase.stance
                shortlist.setdefault(text, merits[phrase])
        if pair := _pair(subjects, vocabulary):
            text = " and ".join(self._heading(subject, vocabulary) for subject in pair)
            self._stances[text] = "neutral"
            shortlist.setdefault(text, 0.15 * sum(vocabulary.share(words.stems(subject)) for subject in pair))
        return shortlist

    def _group_subjects(self, group: list[int], titles: Sequence[str]) -> list[str]:
        """Each topic's main subject, and any other that its title names."""
        headings = (
            self._heading(subject, self._vocabularies[i])
            for i in group
            for rank, subject in enumerate(self._subjects[i])
            if rank == 0 or words.stems(subject) <= words.stems_in(titles[i])
        )
        return list(dict.fromkeys(headings))

    def _heading(self, subject: Words, vocabulary: Vocabulary) -> str:
        """A heading says "Drivers", not "Driver"."""
        return vocabulary.spell(subject) + "s" * (subject[-1] in self._plurals)

    def _cover(self, group: list[int], subjects: list[str]) -> str:
        """The subject that covers the group best, and more while much is left out: "Cards and PINs"."""
        sizes = np.array([self._topics[i].size for i in group])
        shares = np.array([[self._vocabularies[i].share(words.stems_in(text)) for i in group] for text in subjects])
        fit = np.array([self._fit(subject, group) for subject in subjects]) + 0.2 * shares
        chosen = [int((fit @ sizes).argmax())]
        while True:
            title = words.listed([subjects[i] for i in chosen])
            gains = np.maximum(fit - fit[chosen].max(axis=0), 0) @ sizes / sizes.sum()
            gains[[not words.stems_in(title).isdisjoint(words.stems_in(subject)) for subject in subjects]] = -1
            if len(chosen) == 3 or gains.max() < _WORTH_NAMING:
                return title
            chosen.append(int(gains.argmax()))

    def _learn(self, shortlists: Iterable[Iterable[str]]) -> None:
        """Read all new phrases in one call, which the encoder spreads over its threads."""
        if texts := sorted(set(chain(*shortlists)) - self._meanings.keys()):
            vectors, sentiments = self._read(texts)
            nearness = vectors @ np.array([topic.centroid for topic in self._topics]).T
            self._meanings.update(zip(texts, map(_Meaning, sentiments, nearness), strict=True))

    def _fit(self, text: str, own: list[int]) -> Vectors:
        """How well a text suits each of some topics, rather than any other."""
        sentiment, nearness = self._meanings[text]
        sentiment = self._stances.get(text) or sentiment
        rival = np.delete(nearness, own).max(initial=0)
        return np.array([nearness[i] - 0.3 * rival - _misfit(sentiment, self._topics[i]) for i in own])

    def _claim(self, text: str) -> str:
        text = shorten(text[0].upper() + text[1:], MAX_TITLE)
        options = (text if n == 1 else f"{text} ({n})" for n in count(1))
        title = next(option for option in options if option.casefold() not in self._given)
        self._given.add(title.casefold())
        return title


def _subjects(vocabulary: Vocabulary, context: frozenset[str]) -> list[Words]:
    """The things that a topic names most. Two words say more than one, so they count double."""
    subjects: dict[frozenset[str], Words] = {}
    for thing in sorted(vocabulary.things, key=lambda thing: -vocabulary.things[thing] * len(thing)):
        if not (stems := words.stems(thing)) <= context:
            subjects.setdefault(stems, thing)
    return list(subjects.values())[:_SUBJECTS]


def _pair(subjects: list[Words], vocabulary: Vocabulary) -> tuple[Words, Words] | None:
    """Two subjects of like weight, as in "Buses and trains", for a topic that neither covers alone."""
    for pair in combinations([subject for subject in subjects if len(subject) == 1], 2):
        less, more = sorted(vocabulary.share(words.stems(subject)) for subject in pair)
        if more < min(0.4, 2 * less):
            return pair
    return None


def _merit(phrase: Phrase, stems: frozenset[str], vocabulary: Vocabulary) -> float:
    """Best is a complete phrase of two or three words that many use."""
    shares = sorted((vocabulary.share([stem]) for stem in stems), reverse=True)
    return (
        0.15 * sum(shares[:3])
        + 0.02 * log1p(vocabulary.phrases[phrase])
        + 0.05 * (phrase.whole or phrase.noun)
        + 0.03 * (phrase.noun and words.is_adjective(phrase.words[0]))
        - 0.03 * max(0, len(phrase.words) - 2)
        - 0.1 * (len(phrase.words) == 1)
        - 0.15 * phrase.vague
        - _risk(phrase, vocabulary)
    )


def _risk(phrase: Phrase, vocabulary: Vocabulary) -> float:
    """One voice may speak for a handful, but not for a crowd."""
    quorum = min(7, vocabulary.size / 7)
    slants = [vocabulary.usage[(word,)] for word in phrase.words if word in _SLANTING]
    support = max(1, min([vocabulary.support(phrase.stems), *slants]))
    if phrase.noun and phrase.stance in SIDES:
        support *= 2  # those who call the service "poor" back "terrible service" too
    # Words that only one person put side by side may be a slip, or a verb that was taken for a noun.
    joints = (pair for pair in pairwise(phrase.words) if not (phrase.noun and words.is_adjective(pair[0])))
    unusual = vocabulary.phrases[phrase] == 1 and any(vocabulary.usage[pair] <= 1 for pair in joints)
    return 0.07 * max(0, quorum / support - 1) + (0.08 if phrase.noun else 0.03) * sqrt(quorum) * unusual


def _echo(stems: frozenset[str], earlier: Sequence[frozenset[str]]) -> float:
    """A title costs more the more it is like an earlier one. Topics may share a subject, but seldom a compliment."""
    likeness = max((len(stems & other) / len(stems | other) for other in earlier), default=0)
    return 0.3 * likeness**2 + 0.06 * sum(any(stem in other for other in earlier) for stem in stems & _COMPLIMENTS)


def _misfit(sentiment: Sentiment, topic: Topic) -> float:
    """A title that takes a side costs as much as the topic is on the other. One that takes none hides a consensus."""
    if sentiment == "neutral":
        return 0.06 * abs(topic.tally["positive"] - topic.tally["negative"]) / topic.size
    other: Sentiment = "negative" if sentiment == "positive" else "positive"
    against = topic.tally[other] / topic.size
    return 0.3 * against + 0.2 * (against > 0.45 or topic.sentiment == other)


def _opening_words(topic: Topic) -> str:
    text = topic.members[0].passage.text
    return " ".join(words.split(text)[:8] or text.split())
