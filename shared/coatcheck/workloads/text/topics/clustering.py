"""Finds the topics among answers. docs/text-method.md explains each step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors, unit
from coatcheck.workloads.text.models import Granularity, Sentiment
from coatcheck.workloads.text.topics.linkage import Integers, average_linkage
from coatcheck.workloads.text.topics.neighbours import centred, nearest, smooth
from coatcheck.workloads.text.topics.refining import merge_similar, merge_small, split_outliers, split_repeated
from coatcheck.workloads.text.topics.topic import SIGN

ONE_OFF = -1

_SAMPLE = 5000
"""Finding topics costs the square of the answers, so beyond this many the rest only join the topics found."""
_RELATED = 0.25
"""The cosine below which two answers have nothing to do with each other."""
_BLOCK = 1000
_HANDFUL = 9
"""Up to this many answers have a neighbour or two each, so smoothing would only spread one wrong link."""


@dataclass(frozen=True)
class _Grain:
    rounds: int
    reach: float
    """The cosine distance that a cluster may span after those rounds."""
    smallest: float
    """The size of the smallest cluster, as a multiple of the square root of the number of answers."""


_GRAINS: dict[Granularity, _Grain] = {
    "coarse": _Grain(rounds=16, reach=0.8, smallest=0.5),
    "normal": _Grain(rounds=8, reach=0.5, smallest=0.25),
    "fine": _Grain(rounds=4, reach=0.35, smallest=0.125),
}


def cluster(
    vectors: Vectors,
    counts: Integers,
    granularity: Granularity = "normal",
    theme: Vectors | None = None,
    texts: Sequence[str] = (),
    feelings: Sequence[Sentiment] = (),
) -> Integers:
    """Label distinct answers from 0 up, and one-offs -1. With their `texts`, shared words count as well."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.intp)
    sample = _sample(counts)
    neighbours, closeness = _nearest_others(vectors, sample)
    related = closeness[:, 0] >= _RELATED

    labels = np.full(len(vectors), ONE_OFF)
    core = sample[related[sample]]
    if len(core):
        wording = [texts[row] for row in core] if texts else []
        signs = np.array([SIGN[feelings[row]] if feelings else 0 for row in core])
        points, grain = _without(theme, vectors[core]), _GRAINS[granularity]
        topics = _topics(points, wording, counts[core], grain)
        often = max(3, grain.smallest * counts.sum() ** 0.5)
        labels[core] = split_repeated(topics, points, counts[core], signs, wording, often)
    rest = np.flatnonzero(related & (labels == ONE_OFF))
    labels[rest] = _vote(labels[neighbours[rest]], closeness[rest])

    # An answer like no other is still a topic if it was given twice, or if there is only one other.
    alone = np.flatnonzero((labels == ONE_OFF) & ((counts > 1) | (len(vectors) == 2)))
    labels[alone] = labels.max() + 1 + np.arange(len(alone))
    return labels


def group(centroids: Vectors, sizes: Integers) -> list[list[int]]:
    """Put each cluster in one of a handful of groups, by Ward's method, which keeps the groups even."""
    groups = [[index] for index in range(len(centroids))]
    wanted = min(8, round(len(groups) ** 0.5))
    # The root keeps the largest clusters from each taking a group for itself.
    weights = np.sqrt(sizes)
    sums = unit(centroids) * weights[:, None]
    while len(groups) > wanted:
        centres = unit(sums)
        costs = (1 - centres @ centres.T) * np.outer(weights, weights) / np.add.outer(weights, weights)
        np.fill_diagonal(costs, np.inf)
        kept, gone = sorted(divmod(int(costs.argmin()), len(groups)))
        groups[kept] += groups.pop(gone)
        sums[kept] += sums[gone]
        weights[kept] += weights[gone]
        sums, weights = np.delete(sums, gone, axis=0), np.delete(weights, gone)
    return [sorted(members) for members in groups]


def _sample(counts: Integers) -> Integers:
    """Rows at even steps through all the answers given, so that no frequent answer is missed."""
    if len(counts) <= _SAMPLE:
        return np.arange(len(counts))
    return np.unique(np.searchsorted(counts.cumsum(), np.linspace(1, counts.sum(), _SAMPLE)))


def _nearest_others(vectors: Vectors, sample: Integers) -> tuple[Integers, Vectors]:
    """For each answer, the rows of the few nearest other answers in the sample, and their cosines."""
    sampled = vectors[sample]
    blocks = []
    for start in range(0, len(vectors), _BLOCK):
        similarity = vectors[start : start + _BLOCK] @ sampled.T
        own = np.flatnonzero((start <= sample) & (sample < start + _BLOCK))
        similarity[sample[own] - start, own] = -np.inf
        blocks.append(nearest(similarity, 5))
    columns, cosines = map(np.concatenate, zip(*blocks, strict=True))
    return sample[columns], cosines


def _vote(labels: Integers, closeness: Vectors) -> Integers:
    """Each row's label with the most weight behind it."""
    support = (labels[:, :, None] == labels[:, None, :]) @ np.maximum(closeness, 0)[:, :, None] ** 4
    return np.take_along_axis(labels, support.argmax(axis=1), axis=1).ravel()


def _without(theme: Vectors | None, vectors: Vectors) -> Vectors:
    """Less most of the theme that every answer holds. An answer that holds more is about the theme, and keeps that."""
    if theme is None:
        return vectors
    return unit(vectors - 0.8 * max(0, (vectors @ theme).min()) * theme)


def _topics(vectors: Vectors, texts: Sequence[str], counts: Integers, grain: _Grain) -> Integers:
    if len(vectors) <= _HANDFUL:
        return _few_topics(vectors, counts, grain)
    points = smooth(vectors, texts, counts, grain.rounds)
    # More answers can support finer topics.
    reach = grain.reach * min(1, (500 / len(points)) ** 0.3)
    smallest = grain.smallest * len(points) ** 0.5

    labels = average_linkage(points @ points.T, 1 - reach)
    labels = merge_small(labels, points, counts, max(2, smallest))
    labels = merge_similar(labels, vectors)
    return split_outliers(labels, vectors, counts, max(3, smallest / 3))


def _few_topics(vectors: Vectors, counts: Integers, grain: _Grain) -> Integers:
    points = centred(vectors)
    labels = merge_small(average_linkage(points @ points.T, 0.58 - grain.reach), points, counts, 2)
    joined = merge_similar(labels, vectors)
    # Once the answers are known to be on several topics, a split is more likely to be real.
    if joined.any():
        joined = merge_similar(labels, vectors, caution=1.15)
    return split_outliers(joined, vectors, counts, 3)
