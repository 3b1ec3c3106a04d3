"""codebook.json: a job's topics as themes, with a sample of its comments. `fromJob` makes a codebook of it."""

import json
from collections.abc import Sequence
from typing import TypeVar

from coatcheck.workloads.text.codebooks.models import MAX_SAMPLE, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH
from coatcheck.workloads.text.reading.files.names import distinct
from coatcheck.workloads.text.reading.rows import comments_of
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Topic

T = TypeVar("T")

_ROOM_FOR_A_NUMBER = len(" (200)")
_PHRASES = 30
_PHRASE_LENGTH = 500  # The encoder reads no further.
_SAMPLE_BYTES = 1_000_000  # This leaves most of a codebook's size for its examples.


def codebook_json(findings: Findings, titles: Sequence[str]) -> bytes:
    request = findings.request
    known = {theme.id: theme.to_dict() for theme in request.frozen_codebook.themes} if request.frozen_codebook else {}
    short_titles = distinct(title[: MAX_TITLE_LENGTH - _ROOM_FOR_A_NUMBER] for title in titles)
    themes = [
        known[topic.theme.id] if topic.theme else {"title": title, "phrases": _phrases(topic)}
        for topic, title in zip(findings.topics, short_titles, strict=True)
    ]
    name = (request.survey_title.strip() or "Untitled")[:MAX_TITLE_LENGTH]
    codebook = {"name": name, "themes": themes, "sample": _sample(findings)}
    return json.dumps(codebook, ensure_ascii=False, indent=1).encode()


def _phrases(topic: Topic) -> list[str]:
    return [member.passage.text[:_PHRASE_LENGTH] for member in _evenly(topic.members, _PHRASES)]


def _sample(findings: Findings) -> list[str]:
    answered = comments_of(row for row in findings.rows if row in findings.sentiment_of)
    sampled = _evenly(list(answered.values()), MAX_SAMPLE)
    comments = ["\n".join(row.text for row in rows)[:MAX_TEXT_LENGTH] for rows in sampled]
    while (size := sum(len(comment.encode()) for comment in comments)) > _SAMPLE_BYTES:
        comments = _evenly(comments, len(comments) * _SAMPLE_BYTES // size)
    return comments


def _evenly(items: Sequence[T], most: int) -> list[T]:
    """At equal steps, starting with the first."""
    count = min(most, len(items))
    return [items[step * len(items) // count] for step in range(count)]
