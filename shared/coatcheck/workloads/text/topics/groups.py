"""Gathers many topics into an overview."""

from collections.abc import Sequence

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors, unit
from coatcheck.workloads.text.topics.linkage import Integers
from coatcheck.workloads.text.topics.topic import Topic

MAX_UNGROUPED = 15


def group_topics(topics: Sequence[Topic]) -> list[list[int]]:
    """Lists of the topics' indexes, or none for a few topics. The largest group comes first."""
    if len(topics) <= MAX_UNGROUPED:
        return []
    sizes = np.array([max(topic.size, 1) for topic in topics])
    groups = group(np.array([topic.centroid for topic in topics]), sizes)
    return sorted(groups, key=lambda indexes: -len({c for i in indexes for c in topics[i].comments}))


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
