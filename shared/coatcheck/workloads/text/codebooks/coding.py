"""The stage that gives passages a codebook's themes, and looks for new topics in the rest."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from coatcheck.workloads.text.codebooks.coder import Coder
from coatcheck.workloads.text.codebooks.learning import Booleans
from coatcheck.workloads.text.codebooks.models import CodebookUsed, CodebookVersion
from coatcheck.workloads.text.codebooks.trust import accuracy_of, worth_coding
from coatcheck.workloads.text.encoding.encoder import Encoder, Vectors
from coatcheck.workloads.text.models import TextRequest
from coatcheck.workloads.text.reading.passages import Occurrence, key_of
from coatcheck.workloads.text.reading.rows import Row
from coatcheck.workloads.text.topics.finding import find_topics
from coatcheck.workloads.text.topics.topic import Member, Theme, Topic

_SMALLEST_NEW_TOPIC = 2


def apply_codebook(
    codebook: CodebookVersion,
    members: Sequence[Member],
    request: TextRequest,
    encoder: Encoder,
    on_progress: Callable[[], None],
) -> tuple[list[Topic], CodebookUsed]:
    """A topic for every theme and for each new subject, largest first, and how far to trust them."""
    coder = Coder(codebook, encoder, on_progress)
    texts = [member.passage.canonical for member in members]
    margins = coder.margins(np.array([member.vector for member in members]), texts) if members else np.empty((0, 0))
    by_row: dict[Row, dict[Occurrence, Vectors]] = defaultdict(dict)
    for member, own in zip(members, margins, strict=True):
        for found in member.passage.occurrences:
            by_row[found.row][found] = own
    themes_of = {found: themes for row, own in by_row.items() for found, themes in _code(row, own, coder).items()}

    chosen: dict[int | None, dict[int, list[Occurrence]]] = defaultdict(lambda: defaultdict(list))
    for number, member in enumerate(members):
        for found in member.passage.occurrences:
            for theme in np.flatnonzero(themes_of[found]).tolist() or [None]:
                chosen[theme][number].append(found)

    def members_of(theme: int | None) -> list[Member]:
        return [members[number].only(own) for number, own in chosen[theme].items()]

    topics = [
        replace(Topic.of(own) if own else Topic([], coder.title_vectors[index]), theme=Theme(theme.id, theme.title))
        for index, theme in enumerate(codebook.themes)
        for own in [members_of(index)]
    ]
    topics += [topic for topic in find_topics(members_of(None), request, encoder) if _is_new(topic, coder)]
    used = CodebookUsed(
        codebook_id=codebook.codebook_id,
        version=codebook.version,
        name=codebook.name,
        accuracy=accuracy_of(codebook, coder),
        code_next=worth_coding(codebook, coder, by_row),
    )
    return sorted(topics, key=lambda topic: -topic.size), used


def coded_texts(codebook: CodebookVersion | None) -> set[str]:
    """The keys of the examples with a theme. An analyst may give one even to "None"."""
    return {key_of(example.text) for example in codebook.examples if example.themes} if codebook else set()


def _code(row: Row, margins: dict[Occurrence, Vectors], coder: Coder) -> dict[Occurrence, Booleans]:
    """The themes of a row's passages. Where the row or a passage is an example, the analyst's themes stand."""
    passages = sorted(margins, key=lambda found: found.place)
    themes = np.array([coder.examples.get(key_of(found.text), margins[found] > 0) for found in passages])
    if (given := coder.examples.get(key_of(row.text))) is not None:
        themes &= given
        missing = np.flatnonzero(given & ~themes.any(axis=0))
        themes[np.argmax([margins[found] for found in passages], axis=0)[missing], missing] = True
    return dict(zip(passages, themes, strict=True))


def _is_new(topic: Topic, coder: Coder) -> bool:
    """A cluster of passages that only just missed a theme is no new topic."""
    wording = " ".join(member.passage.canonical for member in topic.members[:3])
    return topic.size >= _SMALLEST_NEW_TOPIC and coder.rough_margins(topic.centroid[None], [wording]).max() <= 0
