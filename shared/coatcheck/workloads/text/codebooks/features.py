"""Describes a passage by its meaning and by its words, against the wording that a codebook has seen."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors, unit
from coatcheck.workloads.text.english import lexicon, words

_VOCABULARY = 1000
_WORD_WEIGHT = 0.7
_UNSEEN = 30
"""Imagined passages that pull the mean towards zero. The mean of only a few is mostly their themes."""


class Features:
    def __init__(self, vectors: Vectors, texts: Sequence[str], titles: Sequence[str]) -> None:
        """Learn from the codebook's own passages. A title's words always count."""
        uses = Counter(stem for text in (*texts, *titles, *titles) for stem in sorted(_stems(text)))
        common = [(stem, count) for stem, count in uses.most_common(_VOCABULARY) if count > 1]
        self._columns = {stem: column for column, (stem, _) in enumerate(common)}
        total = len(texts) + 2 * len(titles) + _UNSEEN
        self._rarity = np.log(total / np.array([count for _, count in common], np.float32))
        self._mean_vector = vectors.sum(axis=0) / (len(texts) + _UNSEEN)
        self._mean_words = self._words(texts).sum(axis=0) / (len(texts) + _UNSEEN)

    def of(self, vectors: Vectors, texts: Sequence[str]) -> Vectors:
        """Unit rows. Each depends on its own passage alone."""
        wording = _WORD_WEIGHT * (self._words(texts) - self._mean_words)
        return unit(np.hstack([unit(vectors - self._mean_vector), wording]))

    def _words(self, texts: Sequence[str]) -> Vectors:
        """TF-IDF."""
        used = np.zeros((len(texts), len(self._columns)), np.float32)
        for row, text in zip(used, texts, strict=True):
            row[[self._columns[stem] for stem in _stems(text) if stem in self._columns]] = 1
        return unit(used * self._rarity)


@lru_cache(maxsize=10_000)
def _stems(text: str) -> frozenset[str]:
    return words.stems(map(lexicon.singular, words.split(text.lower())))
