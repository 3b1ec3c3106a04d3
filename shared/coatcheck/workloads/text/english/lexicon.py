"""Which words English has, from the model-compiled files in lists/ and from their endings. All are in lower case."""

import re
from functools import lru_cache
from pathlib import Path

from coatcheck.workloads.text.english import words


def _listed(name: str) -> frozenset[str]:
    _heading, _, entries = (Path(__file__).with_name("lists") / f"{name}.txt").read_text("utf-8").partition("\n")
    return words.word_set(entries)


NOUNS = _listed("nouns")
VERBS = _listed("verbs")
ADJECTIVES = _listed("adjectives") | words.ADJECTIVES
PROPER_NOUNS = _listed("proper_nouns")
NAMES = _listed("names")
WORD_NAMES = _listed("word_names")

_COMMON = NOUNS | VERBS | ADJECTIVES | PROPER_NOUNS | words.STOP_WORDS | words.VAGUE
_WORD_ENDING = re.compile(r"...(?:[ts]ion|ment|ness|ity|ship|[ae]nce|ology|ics|ical|ist|ism|ing|ized|ised|ated|lly)s?$")
_INFLECTION = re.compile(r"(?<=..)(?:s|es|ies|ed|ied|ing|ly|ily|er|ier|est|iest)$")


def roots(word: str) -> set[str]:
    """The word, and all that it may be a form of: "stopped" gives "stop" among others."""
    root = _INFLECTION.sub("", word)
    if root == word:
        return {word}
    return {word, root, f"{root}e", f"{root}y", root[:-1] if root[-1] == root[-2] else root}


@lru_cache(maxsize=50_000)
def is_known(word: str) -> bool:
    """Whether it is a word of the language, or a well-known place or brand."""
    if word in _COMMON or word in NAMES:
        return word in _COMMON
    if "-" in word:
        return any(map(is_known, word.split("-")))
    return not _COMMON.isdisjoint(roots(word)) or words.is_adjective(word) or bool(_WORD_ENDING.search(word))
