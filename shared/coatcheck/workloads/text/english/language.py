"""Noticing that the answers are not in English, the only language that the default model reads."""

from collections.abc import Sequence

from coatcheck.workloads.text.english.words import ADJECTIVES, STOP_WORDS, word_set
from coatcheck.workloads.text.reading.passages import Passage

# Model-compiled: frequent words of other languages in the Latin alphabet, none of them common in English.
_FOREIGN = word_set("""
    el la los las es un una muy que de del en por para con pero y se lo su bueno buena servicio
    le les est et je il ne pas une des du au avec pour trop sont mais bien
    der das und ist nicht ich sehr ein eine zu mit auf sind aber gut viel immer
    di che non molto sono gli troppo ottimo muito um uma com os em foi bom
    het een niet ik zijn erg van och att det jag inte og ikke er nie jest bardzo bir ve bu dan yang tidak sangat
""")
_ENGLISH = STOP_WORDS | ADJECTIVES


def mostly_not_english(answers: Sequence[Passage]) -> bool:
    foreign = sum(answer.count for answer in answers if _seems_foreign(answer.words[:50]))
    return 2 * foreign > sum(answer.count for answer in answers)


def _seems_foreign(words: list[str]) -> bool:
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    return foreign > english or (len(words) >= 5 and not english)
