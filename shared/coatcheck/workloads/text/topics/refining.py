"""Corrections to a first cut of clusters. Each takes labels from 0 up, and returns them so."""

from collections.abc import Sequence

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors, unit
from coatcheck.workloads.text.english.opposites import opposites
from coatcheck.workloads.text.topics.linkage import Integers, average_linkage, renumbered

_PARAPHRASE = 0.55
"""The usual cosine between two ways to say one thing."""
_SAME_TOPIC = 0.4
_SAME_REFRAIN = 0.48
_CLEAR_GAP = 0.15
"""Clusters whose own answers are this much closer than each other's are distinct, however much wording they share."""


def merge_small(labels: Integers, points: Vectors, counts: Integers, smallest: float) -> Integers:
    """Move every answer to the nearest cluster that is large enough to report."""
    sizes = np.bincount(labels, counts)
    centres = unit(_sums(labels, points)[sizes >= min(smallest, sizes.max())])
    return renumbered((points @ centres.T).argmax(axis=1))


def merge_similar(labels: Integers, vectors: Vectors, caution: float = 1) -> Integers:
    """Centring splits even a single topic. Rejoin clusters that are nearly as alike between them as within."""
    sums, sizes = _sums(labels, vectors), np.bincount(labels)
    products = sums @ sums.T
    between = products / np.outer(sizes, sizes)
    pairs, pair_total = sizes * (sizes - 1), products.diagonal() - sizes

    # Two imagined pairs of paraphrases steady the mean of a tiny cluster. A lone answer counts as a tight one.
    steadied = np.where(sizes > 1, (pair_total + 2 * _PARAPHRASE) / (pairs + 2), 0.8)
    likeness = between / np.sqrt(np.outer(steadied, steadied).clip(1e-6))
    within = np.where(sizes > 2, pair_total / pairs.clip(1), 0)
    likeness[np.minimum.outer(within, within) - between > _CLEAR_GAP] = 0

    # The more answers stand behind a split, the more it is trusted.
    enough = min(0.9, 0.46 * caution * len(labels) ** 0.1)
    return average_linkage(likeness.astype(np.float32), enough)[labels]


def split_outliers(labels: Integers, vectors: Vectors, counts: Integers, smallest: float) -> Integers:
    """A rare topic is swallowed by its neighbours. Free the answers that fit each other but not their cluster."""
    sizes = np.bincount(labels)
    fit = (np.vecdot(vectors, _sums(labels, vectors)[labels]) - 1) / (sizes[labels] - 1).clip(1)
    usual_fit = np.bincount(labels, fit) / sizes
    strays = np.flatnonzero(fit < 0.55 * usual_fit[labels])
    bands = average_linkage(vectors[strays] @ vectors[strays].T, _SAME_TOPIC)
    freed = np.bincount(bands, counts[strays])[bands] >= smallest
    labels = labels.copy()
    labels[strays[freed]] = len(sizes) + bands[freed]
    return renumbered(labels)


def split_repeated(
    labels: Integers, vectors: Vectors, counts: Integers, signs: Integers, texts: Sequence[str], smallest: float
) -> Integers:
    """Split a cluster that is mostly often-repeated answers into those that really say the same.

    Such answers are short, and single words all look somewhat alike: "price" and "parking" would share a cluster.
    """
    labels = labels.copy()
    for label in np.unique(labels[counts >= smallest]):
        members = np.flatnonzero(labels == label)
        often = counts[members] >= smallest
        if counts[members[often]].sum() > counts[members].sum() / 2:
            opposed = np.outer(signs[members], signs[members]) < 0  # "Great app" and "Terrible app"
            similarity = vectors[members] @ vectors[members].T * ~opposed
            if texts:
                # So low that no answers in between can bridge the two.
                similarity[np.ix_(often, often)] -= len(members) ** 2 * opposites([texts[i] for i in members[often]])
            parts = average_linkage(similarity, _SAME_REFRAIN)
            labels[members] = labels.max() + 1 + merge_small(parts, vectors[members], counts[members], smallest)
    return renumbered(labels)


def _sums(labels: Integers, vectors: Vectors) -> Vectors:
    return np.array([vectors[labels == label].sum(axis=0) for label in range(labels.max() + 1)])
