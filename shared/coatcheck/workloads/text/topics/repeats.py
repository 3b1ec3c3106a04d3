"""Keeps distinct answers apart where many people gave each. To the model, "Too hot" is a paraphrase of "Too cold"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors
from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.topics.linkage import Integers, renumbered

_DENIALS = words.NEGATIONS | words.NO
_SLANTS = _DENIALS | words.word_set("more less fewer")
_SHORT = 3


class _Answer(NamedTuple):
    row: int
    words: frozenset[str]
    sign: int


def split_repeated(
    labels: Integers, vectors: Vectors, texts: Sequence[str], counts: Integers, signs: Integers
) -> Integers:
    """Split each cluster that is mostly often-repeated answers. Its other rows follow the nearest of those."""
    labels = labels.copy()
    often = counts >= max(3, counts.sum() ** 0.5 / 4)
    for label in np.unique(labels[often]):
        members = np.flatnonzero(labels == label)
        repeated = members[often[members]]
        if counts[repeated].sum() > counts[members].sum() / 2:
            parts = _parts([_Answer(row, _telling_words(texts[row]), signs[row]) for row in repeated], vectors)
            nearness = [(vectors[members] @ vectors[rows].T).max(axis=1) for rows in parts]
            labels[members] = labels.max() + 1 + np.argmax(nearness, axis=0)
    return renumbered(labels)


def _parts(answers: list[_Answer], vectors: Vectors) -> list[list[int]]:
    """Each answer joins the nearest part that it may. The shortest answers come first, and lead."""
    parts: list[list[_Answer]] = []
    for answer in sorted(answers, key=lambda answer: len(answer.words)):
        possible = [
            part for part in parts if _adds_to(part[0], answer) or not any(_contrast(answer, other) for other in part)
        ]
        if possible:
            max(possible, key=lambda part: float(vectors[part[0].row] @ vectors[answer.row])).append(answer)
        else:
            parts.append([answer])
    return [[answer.row for answer in part] for part in parts]


def _telling_words(text: str) -> frozenset[str]:
    """A sentence keeps its small words, so that two sentences contrast only within the same frame."""
    said = words.split(text.lower())
    return words.stems(said) | (words.STOP_WORDS if len(said) > _SHORT else _SLANTS | words.YES).intersection(said)


def _adds_to(short: _Answer, long: _Answer) -> bool:
    """As "Free snacks" does to "Snacks", but "No snacks" does not."""
    return bool(short.words) and short.words <= long.words and _SLANTS.isdisjoint(long.words - short.words)


def _contrast(one: _Answer, other: _Answer) -> bool:
    """Whether they differ in tone, or in just the one word that carries the point."""
    first, second = one.words - other.words, other.words - one.words
    if one.sign * other.sign < 0:
        return True
    return len(first) == len(second) == 1 if first and second else not _SLANTS.isdisjoint(first | second)
