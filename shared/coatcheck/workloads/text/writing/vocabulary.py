"""Which words a topic uses, and which the whole survey does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from operator import and_
from typing import Self

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.english.phrases import Phrase, Words, phrases
from coatcheck.workloads.text.reading.passages import Passage

_READ_CHARACTERS = 400


def sample(answers: Sequence[Passage], limit: int) -> Sequence[Passage]:
    """Evenly spread, and with the answers that many people gave, which weigh the most."""
    step = len(answers) // limit + 1
    return [answer for i, answer in enumerate(answers) if i % step == 0 or answer.count > step]


def stem_shares(answers: Sequence[Passage]) -> dict[str, float]:
    """For each stem, the part of the sentences that use it."""
    uses: Counter[str] = Counter()
    for answer in answers:
        for stem in words.stems(answer.words):
            uses[stem] += answer.count
    total = sum(answer.count for answer in answers)
    return {stem: count / total for stem, count in uses.items()}


@dataclass(frozen=True)
class Vocabulary:
    """The wording of a sample of one topic. It guides choices; no count in a result comes from it."""

    size: int
    """In sentences."""
    phrases: Counter[Phrase]
    usage: Counter[Words]
    """How many sentences hold each word, and each two in a row."""
    users: dict[str, int]
    """The sentences that hold each stem, as one bit for each."""
    capitals: dict[str, str]
    """The words that keep their capitals, such as "PIN" and "London"."""

    @classmethod
    def of(cls, answers: Sequence[Passage]) -> Self:
        size = 0
        found: Counter[Phrase] = Counter()
        usage: Counter[Words] = Counter()
        users: dict[str, int] = {}
        spellings: Counter[str] = Counter()
        for answer in answers:
            text, said, times = answer.text[:_READ_CHARACTERS], answer.words, answer.count
            found.update(dict.fromkeys(phrases(text), times))
            usage.update(dict.fromkeys([*zip(said), *pairwise(said)], times))
            for stem in words.stems(said):
                users[stem] = users.get(stem, 0) | ((1 << times) - 1) << size
            size += times
            if not (text.isupper() or text.istitle()):
                spellings.update(word for i, word in enumerate(words.split(text)) if i or not word.istitle())
        commonest = {word.lower(): word for word, _ in reversed(spellings.most_common())}
        capitals = {lower: word for lower, word in commonest.items() if lower != word and not _shouted(word)}
        return cls(size, found, usage, users, capitals | {"i": "I"})

    def support(self, stems: Iterable[str]) -> int:
        """How many sentences hold all of these, in any order."""
        return reduce(and_, (self.users.get(stem, 0) for stem in stems), (1 << self.size) - 1).bit_count()

    def share(self, stems: Iterable[str]) -> float:
        return self.support(stems) / self.size

    @cached_property
    def things(self) -> Counter[Words]:
        """What people name again and again. A word that is a noun only now and then, like "mean", is left out."""
        named = Counter({phrase.words: times for phrase, times in self.phrases.items() if phrase.names_a_thing})
        uses = {thing: self.usage[thing] + self.usage[_plural(thing)] for thing in named}
        return Counter({thing: n for thing, n in uses.items() if 1 < n <= 5 * (named[thing] + named[_plural(thing)])})

    def spell(self, phrase: Words) -> str:
        return " ".join(self.capitals.get(word, word) for word in phrase)


def usual_plurals(vocabularies: Iterable[Vocabulary]) -> frozenset[str]:
    """The nouns that people also use in the plural. A stray "advices" beside many a singular is not enough."""
    nouns: Counter[str] = Counter()
    for vocabulary in vocabularies:
        for phrase, times in vocabulary.phrases.items():
            nouns[phrase.words[-1]] += times * phrase.noun
    return frozenset(noun for noun, times in nouns.items() if 12 * nouns[f"{noun}s"] ** 2 > times)


def _plural(thing: Words) -> Words:
    return (*thing[:-1], f"{thing[-1]}s")


def _shouted(word: str) -> bool:
    lower = word.lower()
    return lower in words.STOP_WORDS or words.is_adjective(lower) or (word.isupper() and len(word) > 4)
