"""Which passages name which things."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from coatcheck.workloads.text.english import lexicon, words
from coatcheck.workloads.text.topics.linkage import Integers

KEYWORD_SHARE = 0.3
"""The part of a cluster that must use a word, for the word to stand for the cluster."""

_NO_SUBJECTS = words.STOP_WORDS | words.VAGUE | words.VERBS | (lexicon.ADJECTIVES - lexicon.NOUNS)
_VERDICTS = words.stems_in(" ".join(words.VERDICTS))


def word_users(texts: Sequence[str]) -> list[Integers]:
    """For each stem that may name a thing and that several texts use, the rows of those texts."""
    users: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(texts):
        said = (word for word in words.split(text.lower()) if not (word in _NO_SUBJECTS or words.is_adjective(word)))
        for stem in words.stems(map(lexicon.singular, said)) - _VERDICTS:
            users[stem].append(row)
    return [np.array(rows) for _, rows in sorted(users.items()) if len(rows) > 2]
