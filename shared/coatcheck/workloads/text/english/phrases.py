"""Finding the stretches of a sentence that can stand alone as a title.

A phrase starts and ends only where English has a joint, so it reads as something that a person wrote.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coatcheck.workloads.text.english import words as w
from coatcheck.workloads.text.models import Sentiment

MAX_WORDS = 6

Words = tuple[str, ...]

_BREAK = re.compile(r"[!?;()\[\]\"“”\n…—–]|[.,:](?!\d)|\s-+\s")
_INTENSIFIERS = w.word_set("very really so quite just also extremely absolutely totally always pretty super incredibly")
_NO_START = (w.FUNCTION_WORDS | w.FRAMING | w.PARTICLES) - w.NEGATIONS - {"without"}
_NO_END = w.FUNCTION_WORDS | w.FRAMING | {"too"}
_BEFORE_NOUN = w.DETERMINERS | (w.PREPOSITIONS - {"to", "like", "as", "than"})
_AFTER_VERB = w.DETERMINERS | w.PRONOUNS | w.PARTICLES
_SPEAKERS = w.word_set("i i'm i've we he she they")
_SUBJECTS = w.PRONOUNS | w.AUXILIARIES | w.DETERMINERS | w.NEGATIONS
_PAUSES = (w.PREPOSITIONS | w.JOINERS) - {"to", "of"}
_DENIALS = w.NEGATIONS | w.word_set("without zero hardly barely rarely seldom free lack absence")
_KEPT_TOGETHER = {
    ("on", "time"),
    *(("how", word) for word in ("long", "much", "many", "old")),
    *((verb, "not") for verb in w.AUXILIARIES - w.COPULAS),
}


class Phrase(NamedTuple):
    words: Words
    """In lower case."""
    whole: bool
    """It says all that its clause says."""
    noun: bool

    @property
    def stems(self) -> frozenset[str]:
        return w.stems(self.words)

    @property
    def stance(self) -> Sentiment | None:
        """Its sentiment, where the words make it plain. The sentiment model is unsure of so short a text."""
        praises, blames = w.praises(self.words), not w.BLAME.isdisjoint(self.words)
        if praises != blames:
            return "positive" if praises == w.NEGATIONS.isdisjoint(self.words) else "negative"
        return "neutral" if self.noun and not any(map(w.is_adjective, self.words)) else None

    @property
    def vague(self) -> bool:
        """Merely "time" or "two weeks"."""
        return all(word in w.VAGUE or word.isdigit() for word in self.words)

    @property
    def names_a_thing(self) -> bool:
        """A short noun phrase that takes no side."""
        named = self.noun and len(self.words) <= 2 and not self.vague and not self.words[-1].isdigit()
        return named and self.stance in ("neutral", None)


def phrases(text: str) -> Iterator[Phrase]:
    for clause in _clauses(text):
        yield from (phrase for phrase in _statements(clause) if not _garbled(phrase.words))
        yield from _noun_phrases(clause)


def _clauses(text: str) -> Iterator[Words]:
    for part in _BREAK.split(text.lower().replace(" very much", "")):
        words = [word for word in w.split(part) if word not in _INTENSIFIERS]
        start = 0
        for i, word in enumerate(words):
            if word in w.CONJUNCTIONS or (word in w.JOINERS and not _SUBJECTS.isdisjoint(words[i + 1 : i + 2])):
                yield tuple(words[start:i])
                start = i + 1
        yield tuple(words[start:])


def _statements(clause: Words) -> Iterator[Phrase]:
    """The clause without its run-up: "how do I change my PIN" gives "change my pin"."""
    start = next((i for i, word in enumerate(clause) if word not in _NO_START), len(clause))
    if start and clause[start - 1 : start + 1] in _KEPT_TOGETHER:
        start -= 1
    if _inverted(clause[:start]):
        return
    words = _headline(clause[start:])
    while words and words[-1] in w.FILLERS:
        words = words[:-1]
    for end in range(1, min(len(words), MAX_WORDS) + 1):
        whole = end == len(words)
        if words[end - 1] in _NO_END and not (whole and words[end - 1] in ("me", "us", "in", "on")):
            continue
        if whole or (words[end] in _PAUSES and _can_stop(words[:end])):
            fronted = _adjective_first(words[:end])
            yield Phrase(fronted or words[:end], whole, noun=fronted is not None)


def _can_stop(words: Words) -> bool:
    """Not "can't log", "ambulance took" or "rate between dollars"."""
    verb = words[-1] in w.VERBS or words[-1].removesuffix("d") in w.VERBS
    return len(w.stems(words)) > 1 and not verb and "between" not in words


def _inverted(run_up: Words) -> bool:
    """Whether it took the verb that the rest needs, as "when will my" does from "card be delivered"."""
    asks = len(run_up) >= 2 and run_up[-1] in w.DETERMINERS and run_up[-2] in w.AUXILIARIES - w.COPULAS
    return asks and w.PRONOUNS.isdisjoint(run_up)


def _garbled(words: Words) -> bool:
    """Half a question, or two clauses with no comma: "isn't my card here", "crew were brilliant helpful"."""
    second_subject = next((i for i, word in enumerate(words) if word in w.DETERMINERS), len(words))
    return (
        (words[0].endswith("n't") and second_subject == 1)
        or not w.COPULAS.isdisjoint(words[second_subject:])
        or _measures(words[0])
        or not _SPEAKERS.isdisjoint(words)
        or (w.is_adjective(words[-1]) and any(map(w.is_adjective, words[:-1])) and words[-2] not in w.STOP_WORDS)
    )


def _measures(first_word: str) -> bool:
    """Whether it starts the tail of something like "two hours wait"."""
    return first_word in w.VAGUE and first_word.endswith("s")


def _headline(words: Words) -> Words:
    """Both "card is not working" and "isn't my card working" give "card not working"."""
    if len(words) > 3 and words[0] in ("isn't", "hasn't") and words[1] == "my" and words[-1].endswith(("ed", "ing")):
        return (*(word for word in words[2:-1] if word != "been"), "not", words[-1])
    for i, word in enumerate(words[1:-1], 1):
        if words[i - 1] in w.STOP_WORDS or w.is_adjective(words[i + 1]):
            break
        if word in ("is", "are", "was", "were") and (words[i + 1] == "not" or words[i + 1].endswith(("ed", "ing"))):
            return words[:i] + words[i + 1 :]
    return words


def _adjective_first(words: Words) -> Words | None:
    """Turn a verdict into a name: "refunds are far too slow" gives "slow refunds"."""
    for length in (1, 2):
        subject, rest = words[:length], words[length:]
        if any(word in w.STOP_WORDS or w.is_adjective(word) for word in subject) or not rest:
            return None
        if rest[0] in w.COPULAS or (w.is_adjective(rest[0]) and subject[-1] in ("staff", "service")):
            quality = tuple(word for word in rest if word not in w.COPULAS and word not in ("too", "far", "way", "all"))
            if len(quality) in (1, 3) and all(map(w.is_adjective, quality[::2])) and set(quality[1::2]) <= {"and"}:
                return quality + subject
    return None


def _noun_phrases(clause: Words) -> Iterator[Phrase]:
    """Runs of content words after an article or a preposition: "for the waiting times" gives "waiting times"."""
    for start, word in enumerate(clause):
        if word in w.STOP_WORDS:
            continue
        end = next((i for i in range(start, len(clause)) if clause[i] in w.STOP_WORDS), len(clause))
        after = clause[end] if end < len(clause) else ""
        introduced = clause[start - 1] in _BEFORE_NOUN if start else after in w.AUXILIARIES
        last = clause[end - 1]
        participle = last.endswith("ed") or (last.endswith("ing") and end - start > 1 and after in w.STOP_WORDS)
        verb = participle or last in w.VERBS or after in _AFTER_VERB
        quality = w.is_adjective(last) or last.endswith(("ly", "quicker", "sooner", "faster", "better"))
        judges = w.is_adjective(word) or last.endswith("ing")
        denied = (judges and not w.NEGATIONS.isdisjoint(clause[:start])) or _absent(clause[:start])
        if introduced and end - start <= 3 and not (verb or quality or denied or _measures(word)):
            yield Phrase(clause[start:end], whole=False, noun=True)


def _absent(before: Words) -> bool:
    """Whether these words say that the next thing is not there: "never had any", "without", "no sign of"."""
    if not before or before[-1] not in ("a", "an", "any", "of", "without"):
        return False
    return not _DENIALS.isdisjoint(before if before[-1] == "any" else before[-3:])
