"""The stage that finds topics when no codebook names them."""

from collections.abc import Sequence

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors
from coatcheck.workloads.text.models import Granularity
from coatcheck.workloads.text.topics.clustering import cluster, group
from coatcheck.workloads.text.topics.topic import Member, Topic, topics_of

MAX_UNGROUPED = 15


def find_topics(members: Sequence[Member], granularity: Granularity, theme: Vectors | None, split: bool) -> list[Topic]:
    """Largest first."""
    if not members:
        return []
    vectors = np.stack([member.vector for member in members])
    counts = np.array([member.passage.count for member in members])
    texts, sentiments = [member.passage.readable for member in members], [member.sentiment for member in members]
    return topics_of(members, cluster(vectors, counts, granularity, theme, texts, sentiments))


def group_topics(topics: Sequence[Topic]) -> list[list[int]]:
    """An overview of many topics, as lists of their indexes. The largest group comes first."""
    if len(topics) <= MAX_UNGROUPED:
        return []
    groups = group(np.array([topic.centroid for topic in topics]), np.array([topic.size for topic in topics]))
    return sorted(map(sorted, groups), key=lambda indexes: -len({c for i in indexes for c in topics[i].comments}))
