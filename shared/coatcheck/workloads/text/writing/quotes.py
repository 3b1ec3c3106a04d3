"""Choosing the sentences that speak for a topic."""

import re

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.models import Sentiment
from coatcheck.workloads.text.topics.topic import Member, Topic

MAX_QUOTE = 240
SIDES: tuple[Sentiment, ...] = ("negative", "positive")

_CONSIDERED = 30
_SAME_POINT = 0.8  # cosine similarity
# Signs of haste: no capital, a second sentence, a slash, a stray letter, a doubled word, a misplaced comma or stop.
_ROUGH = re.compile(r"^[a-z]|[.!?]\s*[^\W\d]|/| [b-hj-z] |\b(\w+) \1\b| [,.]|,[^\W\d]")
_COMPLAINTS = words.BLAME | words.word_set("too should")
_HEDGES = words.NEGATIONS | words.word_set("but although though however if")


def quotes(topic: Topic, sentiment: Sentiment | None = None) -> list[str]:
    """Up to three typical sentences, no two alike, in the given sentiment or else the topic's own where possible."""
    wanted = sentiment or topic.sentiment
    pool = [member for member in topic.members if member.sentiment == wanted] or topic.members
    chosen: list[Member] = []
    for member in _best_first(pool, topic):
        if len(chosen) < 3 and not any(_same_point(member, other) for other in chosen):
            chosen.append(member)
    return [shorten(member.passage.text, MAX_QUOTE) for member in chosen]


def plainly(topic: Topic, side: Sentiment) -> str | None:
    """A typical, tidy sentence that both the model and its own words put on one side."""
    core = topic.members[: max(10, len(topic.members) // 2)]
    pool = [member for member in core if member.sentiment == side and _clarity(member) > 0 and _flaws(member) < 0.05]
    return shorten(_best_first(pool, topic)[0].passage.text, MAX_QUOTE) if pool else None


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit // 2, limit)
    return text[: cut if cut > 0 else limit - 1].rstrip() + "…"


def _best_first(pool: list[Member], topic: Topic) -> list[Member]:
    return sorted(pool[:_CONSIDERED], key=lambda member: _flaws(member) - float(member.vector @ topic.centroid))


def _flaws(member: Member) -> float:
    """On the scale of cosine similarity. The ideal is one tidy sentence, of one tone, that adds to the title."""
    answer, length = member.passage, len(member.passage.words)
    return (
        0.08 * len(_ROUGH.findall(answer.text[:MAX_QUOTE]))
        + 0.01 * max(0, length - 16)
        + 0.05 * max(0, 6 - length) * (len(answer.comments) < 5)
        - 0.07 * _clarity(member)
    )


def _clarity(member: Member) -> int:
    """Above 0 if its words bear out its sentiment; below if it is mixed, or the model may have misjudged it."""
    said = member.passage.words
    praises, complains = words.praises(said), not _COMPLAINTS.isdisjoint(said)
    if member.sentiment == "neutral":
        return -(praises or complains)
    agrees, disagrees = (praises, complains) if member.sentiment == "positive" else (complains, praises)
    return -2 if disagrees else agrees and _HEDGES.isdisjoint(said)


def _same_point(one: Member, other: Member) -> bool:
    first, second = words.stems(one.passage.words), words.stems(other.passage.words)
    same_words = len(first & second) >= max(2, min(len(first), len(second)) / 2)
    return same_words or float(one.vector @ other.vector) >= _SAME_POINT
