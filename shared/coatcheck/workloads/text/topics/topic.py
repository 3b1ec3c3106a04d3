"""The facts about a cluster. Every number in a result is counted here, whoever writes the words around it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from coatcheck.workloads.text.encoding.encoder import Vectors, unit
from coatcheck.workloads.text.models import Sentiment, SentimentCounts, SetName
from coatcheck.workloads.text.reading.answers import Answer, Comment
from coatcheck.workloads.text.topics.linkage import average_linkage

SIGN: dict[Sentiment, int] = {"positive": 1, "neutral": 0, "negative": -1}

_SMALL = 12
_ONE_SUBJECT = 0.33
"""The mean cosine that two parts of one topic seldom fall below."""


class Member(NamedTuple):
    answer: Answer
    vector: Vectors
    sentiment: Sentiment


@dataclass(frozen=True, eq=False)
class Topic:
    members: list[Member]
    """The most typical first."""
    centroid: Vectors

    @classmethod
    def of(cls, members: list[Member]) -> Self:
        vectors = np.stack([member.vector for member in members])
        centroid = unit(np.array([len(member.answer.rows) for member in members], np.float32) @ vectors)
        return cls([members[i] for i in np.argsort(-(vectors @ centroid), kind="stable")], centroid)

    @cached_property
    def comments(self) -> dict[Comment, Sentiment]:
        """Each comment once. Its positive and negative sentences on this topic cancel out."""
        balance: Counter[Comment] = Counter()
        for member in self.members:
            for comment in member.answer.comments:
                balance[comment] += SIGN[member.sentiment]
        return {
            comment: "positive" if net > 0 else "negative" if net < 0 else "neutral" for comment, net in balance.items()
        }

    @property
    def size(self) -> int:
        return len(self.comments)

    @cached_property
    def tally(self) -> Counter[Sentiment]:
        return Counter(self.comments.values())

    @property
    def sentiment(self) -> Sentiment:
        leaders = [sentiment for sentiment, count in self.tally.items() if count == max(self.tally.values())]
        return leaders[0] if len(leaders) == 1 else "neutral"

    @property
    def sentiment_counts(self) -> SentimentCounts:
        return SentimentCounts(**{sentiment: self.tally[sentiment] for sentiment in SIGN})

    def mentioning(self, term: str) -> int:
        """The number of comments that use a lower-case word or phrase on this topic, or its plural."""
        return len({row.comment for m in self.members if m.answer.mentions(term) for row in m.answer.rows})

    def halves(self) -> "list[Topic]":
        """The two subjects of a small cluster, if it has two."""
        if len(self.members) > _SMALL:
            return []
        vectors = np.stack([member.vector for member in self.members])
        labels = average_linkage(vectors @ vectors.T, _ONE_SUBJECT)
        parts = [part for part in topics_of(self.members, labels) if len(part.members) > 1]
        return parts if len(parts) == 2 else []

    def within(self, name: SetName) -> "Topic":
        """What one set says on this topic, which may be nothing."""
        members = [
            member._replace(answer=Answer(rows[0].text.strip(), rows))
            for member in self.members
            if (rows := sorted(row for row in member.answer.rows if row.comment.set == name))
        ]
        return Topic(members, self.centroid)


def topics_of(members: Iterable[Member], labels: Iterable[int]) -> list[Topic]:
    """Largest first, without the one-offs."""
    clusters: dict[int, list[Member]] = {}
    for member, label in zip(members, labels, strict=True):
        if label >= 0:
            clusters.setdefault(label, []).append(member)
    return sorted(map(Topic.of, clusters.values()), key=lambda topic: -topic.size)
