"""Which words English has, from the model-compiled files in lists/ and from their endings. All are in lower case."""

import re
from functools import lru_cache
from pathlib import Path

from coatcheck.workloads.text.english import words


def _lines(name: str) -> list[str]:
    """Without the first, which says what the file holds."""
    return (Path(__file__).with_name("lists") / f"{name}.txt").read_text("utf-8").splitlines()[1:]


def _listed(name: str) -> frozenset[str]:
    return words.word_set(" ".join(_lines(name)))


def _aspects() -> dict[str, list[str]]:
    aspects: dict[str, list[str]] = {}
    for aspect, cues in (line.split(":") for line in _lines("aspects")):
        for cue in cues.split():
            aspects.setdefault(cue.replace("_", " "), []).append(aspect.removesuffix("!"))
    return aspects


NOUNS = _listed("nouns")
VERBS = _listed("verbs")
ADJECTIVES = _listed("adjectives") | words.ADJECTIVES
PROPER_NOUNS = _listed("proper_nouns")
NAMES = _listed("names")
WORD_NAMES = _listed("word_names")
ASPECTS = _aspects()
"""What a word or a pair of words may speak of: "rude" gives "~ attitude", where a subject may replace the "~"."""
FAULTS = frozenset(line.partition("!:")[0] for line in _lines("aspects") if "!:" in line)
"""The aspects whose heading is a complaint."""
NOUN_ENDING = re.compile(r"...(?:[ts]ion|ment|ness|ity|ship|[ae]nce|ology|ist|ism)s?$")

_COMMON = NOUNS | VERBS | ADJECTIVES | PROPER_NOUNS | words.STOP_WORDS | words.VAGUE
_WORD_ENDING = re.compile(r"...(?:[ts]ion|ment|ness|ity|ship|[ae]nce|ology|ics|ical|ist|ism|ing|ized|ised|ated|lly)s?$")
_INFLECTION = re.compile(r"(?<=..)(?:s|es|ies|ed|ied|ing|ly|ily|er|ier|est|iest)$")


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    if word in NOUNS or len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    return next((base for base in (word[:-1], word[:-2], f"{word[:-3]}y") if base in NOUNS), word[:-1])


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeou":
        return f"{noun[:-1]}ies"
    if singular(noun.lower()) != noun.lower():
        return noun
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def roots(word: str) -> set[str]:
    """The word, and all that it may be a form of: "stopped" gives "stop" among others."""
    root = _INFLECTION.sub("", word)
    if root == word:
        return {word}
    return {word, root, f"{root}e", f"{root}y", root[:-1] if root[-1] == root[-2] else root}


def is_everyday(word: str) -> bool:
    """Whether it is a form of a listed word, and nobody's name."""
    return not _COMMON.isdisjoint(roots(word)) and word not in NAMES and word not in WORD_NAMES


@lru_cache(maxsize=50_000)
def is_known(word: str) -> bool:
    """Whether it is a word of the language, or a well-known place or brand."""
    if word in _COMMON or word in NAMES:
        return word in _COMMON
    if "-" in word:
        return any(map(is_known, word.split("-")))
    return not _COMMON.isdisjoint(roots(word)) or words.is_adjective(word) or bool(_WORD_ENDING.search(word))
