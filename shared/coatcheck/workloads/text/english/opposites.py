"""Tells opposite answers apart. To the model, "Too hot" is as near to "Too cold" as to any paraphrase."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from coatcheck.workloads.text.english import words

# Model-compiled: the two ends of each scale.
_SCALES = """
    hot hotter warm warmer / cold colder cool cooler chilly freezing | long longer lengthy tall / short shorter brief
    small smaller tiny tight narrow / large larger big bigger huge loose baggy wide | high higher / low lower
    fast faster quick quicker rushed / slow slower | early earlier sooner / late later | thick thicker / thin thinner
    loud louder noisy / quiet quieter | hard harder difficult complex advanced / easy easier simple basic
    hard harder firm stiff / soft softer | heavy heavier / light lighter | dark darker dim / bright brighter light
    strong stronger / weak weaker mild | sweet salty spicy / bland mild | sweet / sour bitter salty | dry / wet oily
    more many much / less fewer few little | cheap cheaper / expensive pricey | old older / new newer young modern
    near close / far | full busy crowded / empty quiet | better / worse | increase raise / decrease reduce lower
    up / down | always often / rarely | open / closed | true / false | online remote / offline office | for / against
"""
_ENDS = [[end.split() for end in scale.split("/")] for scale in _SCALES.strip().replace("\n", "|").split("|")]
_CONTRARY = {pair for one, other in _ENDS for a in one for b in other for pair in ((a, b), (b, a))}
_PREFIXES = (("", "un"), ("", "in"), ("", "im"), ("", "dis"), ("over", "under"))
_DENIALS = words.NEGATIONS | words.NO
_EMPTY = words.FUNCTION_WORDS | words.YES | words.NO


def opposites(texts: Sequence[str]) -> NDArray[np.bool_]:
    """Which texts contradict which."""
    said = [frozenset(words.split(text.lower())) for text in texts]
    denies = [not _DENIALS.isdisjoint(own) for own in said]
    claims = [words.stems(own - _EMPTY) | (own & words.DEGREES) for own in said]
    contraries = list(map(_contraries, said))
    opposed = np.zeros((len(texts), len(texts)), np.bool_)
    for a, b in combinations(range(len(texts)), 2):
        # "Not hot" agrees with "Cold", and contradicts "Hot".
        opposed[a, b] = claims[a] == claims[b] if denies[a] != denies[b] else bool(contraries[a] & said[b])
    return opposed | opposed.T


def _contraries(said: frozenset[str]) -> set[str]:
    listed = {other for word, other in _CONTRARY if word in said}
    swaps = (swap for pair in _PREFIXES for swap in (pair, pair[::-1]))
    prefixed = {new + word.removeprefix(old) for old, new in swaps for word in said if word.startswith(old)}
    return (listed | prefixed) - said
