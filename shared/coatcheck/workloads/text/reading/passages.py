"""From rows to the distinct passages that are worth analysing."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.english.clauses import clauses
from coatcheck.workloads.text.english.non_answers import REFUSALS, is_non_answer
from coatcheck.workloads.text.reading.markup import without_markup
from coatcheck.workloads.text.reading.rows import Comment, Row


class Occurrence(NamedTuple):
    row: Row
    place: int
    """Its position among the row's passages."""
    text: str
    """As that row spells it."""


@dataclass(frozen=True, eq=False)
class Passage:
    """A sentence or clause, with every occurrence that differs only in case, spacing or a closing stop."""

    occurrences: list[Occurrence]

    @cached_property
    def text(self) -> str:
        """The commonest spelling."""
        spellings = Counter(occurrence.text for occurrence in self.occurrences)
        return min(spellings, key=lambda text: (-spellings[text], text.isupper(), text))

    @property
    def count(self) -> int:
        return len(self.occurrences)

    @property
    def comments(self) -> frozenset[Comment]:
        return frozenset(occurrence.row.comment for occurrence in self.occurrences)

    @cached_property
    def words(self) -> list[str]:
        """In lower case."""
        return words.split(self.text.lower())

    def mentions(self, term: str) -> bool:
        spaced = f" {' '.join(self.words)} "
        return f" {term} " in spaced or f" {term}s " in spaced

    @property
    def readable(self) -> str:
        """The text for the model, which knows no emoji but can read their names."""
        return self.text if self.words else " ".join(unicodedata.name(char, "") for char in self.text[:20]).lower()


class Reading(NamedTuple):
    passages: list[Passage]
    """Without non-answers, and in an order that does not depend on the input's."""
    notes: list[str]
    """What was not read."""


def read_passages(rows: Sequence[Row], split: bool) -> Reading:
    equal: dict[str, list[Occurrence]] = defaultdict(list)
    for row in rows:
        text = without_markup(row.text).strip()
        for place, part in enumerate(clauses(text) if split else [text]):
            equal[" ".join(part.casefold().split()).rstrip(".! ")].append(Occurrence(row, place, part))
    # Where people often say a bare "Yes", the question was a closed one, and "No" answers it.
    closed = sum(len(equal.get(word, ())) for word in words.YES) >= max(2, 0.02 * len(rows))
    kept = [key for key in sorted(equal) if (closed and key in REFUSALS) or not is_non_answer(key)]
    return Reading([Passage(equal[key]) for key in kept], [])
