"""All that an analysis found, before anyone puts it into words."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from coatcheck.workloads.text.models import Change, Sentiment, SetName
from coatcheck.workloads.text.reading.answers import Comment, Row
from coatcheck.workloads.text.statistics.comparison import compare
from coatcheck.workloads.text.topics.topic import Member, Topic


@dataclass(frozen=True)
class Findings:
    rows: list[Row]
    """Every sentence, in input order."""
    members: list[Member]
    """Every distinct answer, one-offs included."""
    topics: list[Topic]
    groups: list[list[int]]
    """Indexes into `topics`."""

    @cached_property
    def comments(self) -> frozenset[Comment]:
        return frozenset(row.comment for row in self.rows)

    @cached_property
    def set_sizes(self) -> Counter[SetName]:
        return Counter(comment.set for comment in self.comments)

    @cached_property
    def changes(self) -> list[Change] | list[None]:
        """One for each topic."""
        return compare(self.topics, self.set_sizes) if self.set_sizes["comparison"] else [None] * len(self.topics)

    @cached_property
    def topic_of(self) -> dict[Row, int]:
        return {row: i for i, topic in enumerate(self.topics) for m in topic.members for row in m.answer.rows}

    @cached_property
    def sentiment_of(self) -> dict[Row, Sentiment]:
        """Non-answers have none."""
        return {row: member.sentiment for member in self.members for row in member.answer.rows}
