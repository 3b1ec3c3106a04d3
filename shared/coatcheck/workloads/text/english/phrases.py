"""Finds the things that a passage names, from word lists and each word's neighbours."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from coatcheck.workloads.text.english import lexicon, words

DENIALS = words.NEGATIONS | words.word_set("zero without free hardly")

_MAX_WORDS = 3
_NOUNS = ("noun", "noun or verb", "unknown")
_BREAK = re.compile(r"[!?;()\"“”\n…—–]|[.,:](?!\d)|\s[-&+/]+\s")
_BEFORE_NOUN = words.DETERMINERS | (words.PREPOSITIONS - {"to", "like"}) | words.word_set("no more many much")
_BEFORE_VERB = words.word_set("to i we you they can cannot can't could will won't would should don't didn't please")
_AFTER_VERB = words.DETERMINERS | words.PRONOUNS
_ABSENCE = re.compile(
    r"\b(?:no|zero|without|free of|(?:not|never|hardly|\w+n't)(?: \w+){0,2} (?:any|a single)|never had an?)"
    r" (?=(\w+(?: \w+)?))"
)

Kind = Literal["noun", "noun or verb", "unknown", "modifier", "verdict", "other"]
"""A modifier, such as "virtual" or "declined", says which thing is meant. A verdict, such as "better", judges it."""


def noun_phrases(text: str) -> Iterator[list[str]]:
    """Without verdicts, so "the poor virtual card" gives "card" and "virtual card". "A card" also gives "cards"."""
    for clause in _BREAK.split(text):
        spelled = words.split(clause)
        said = [*map(str.lower, spelled), ""]
        start = 0
        for place, word in enumerate(said[:-1]):
            before = said[place - 1]
            if not _is_noun(before, word, said[place + 1]):
                modifies = kind_of(word) == "modifier" and (before in _BEFORE_NOUN or not word.endswith(("ed", "ing")))
                start = place if modifies else place + 1
                continue
            if before in _BEFORE_NOUN and _takes_particle(said[place + 1 :]):
                yield [f"{spelled[place]}-{said[place + 1]}"]
            for first in range(max(start, place + 1 - _MAX_WORDS), place + 1):
                if said[first] not in words.VAGUE:
                    yield spelled[first : place + 1]
            if before in ("a", "an") and spelled[place].islower() and kind_of(said[place + 1]) not in _NOUNS:
                yield [lexicon.plural(word)]


def absent_words(text: str) -> list[str]:
    """What lower-case text says is not there: "never any hidden fees" gives "hidden" and "fees"."""
    return " ".join(_ABSENCE.findall(text)).split()


def _takes_particle(rest: list[str]) -> bool:
    """Whether the next word belongs to the noun, as in "my top up" and "the check in was slow"."""
    return rest[0] in ("up", "out", "off") or (rest[0] == "in" and (not rest[1] or rest[1] in words.AUXILIARIES))


def _is_noun(before: str, word: str, after: str) -> bool:
    kind = kind_of(word)
    if kind not in _NOUNS or before in _BEFORE_VERB:
        return False
    if kind == "noun" or after in words.AUXILIARIES or before in _BEFORE_NOUN or not (before or after):
        return True
    if kind_of(before) == "noun":
        return after not in _AFTER_VERB and kind_of(after) not in ("modifier", "verdict")
    return kind_of(before) in ("modifier", "verdict")


@lru_cache(maxsize=50_000)
def kind_of(word: str) -> Kind:
    """What a lower-case word can be, whatever stands around it."""
    if word in words.ADJECTIVES:
        return "verdict"
    if not word[:1].isalpha() or word in words.STOP_WORDS or word in words.VERBS or "'" in word:
        return "other"
    if word in lexicon.ADJECTIVES:
        return "modifier"
    base, roots = lexicon.singular(word), lexicon.roots(word)
    if base in lexicon.NOUNS or base in lexicon.PROPER_NOUNS or lexicon.NOUN_ENDING.search(word):
        return "noun or verb" if base in lexicon.VERBS else "noun"
    if word.endswith("ed"):
        return "modifier"
    if not lexicon.ADJECTIVES.isdisjoint(roots) or words.is_adjective(word):
        return "verdict"
    return "other" if not lexicon.VERBS.isdisjoint(roots) or word.endswith("ly") else "unknown"
