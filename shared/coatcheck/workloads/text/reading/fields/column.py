"""A column that an option names, and the way from its cells to one value for each comment."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from coatcheck.errors import ValidationError
from coatcheck.workloads.text.models import TextRequest
from coatcheck.workloads.text.reading.files.names import key
from coatcheck.workloads.text.reading.files.refusals import choose
from coatcheck.workloads.text.reading.rows import Comment, Row

T = TypeVar("T")

FILE_OPTIONS = {"segments": "segmentColumn", "score": "scoreColumn", "date": "dateColumn"}
MAX_CELL_LENGTH = 200
"""No score or date is longer, and the start of a segment's value is enough to tell it from others."""

_SHOWN_LENGTH = 60
_EXAMPLES = 3


@dataclass(frozen=True)
class Values(Generic[T]):
    column: str
    of: dict[Comment, T]
    """A comment without a value is absent."""
    notes: list[str]


@dataclass(frozen=True)
class Column:
    option: str
    name: str
    cells: list[str]
    """One for each row, trimmed."""
    rows: list[Row]
    request: TextRequest

    @cached_property
    def distinct(self) -> Counter[str]:
        """In the order of their first rows, so that a refusal names the first bad row."""
        return Counter(self.cells)

    def refusal(self, issue: str, complaint: str) -> ValidationError:
        return ValidationError.of(self.option, issue, f"{shown(self.name)} {complaint}")

    def bad_cell(self, issue: str, cell: str, complaint: str) -> ValidationError:
        return self.refusal(issue, f"holds {self.located(cell)}, {complaint}")

    def located(self, cell: str) -> str:
        """Such as `"ten" in row 12 of the answers (id "r12")`."""
        row = self.rows[self.cells.index(cell)]
        name, source = row.comment.set, self.request.source
        place = [other for other in self.rows if other.comment.set == name].index(row)
        file_row = getattr(self.request, name)[place].file_row
        within = "the answers" if file_row or (source and not self.request.comparison) else f"the {name}"
        id = f" (id {shown(row.comment.id)})" if not source or source.id_column else ""
        return f"{shown(cell)} in row {file_row or place + 1} of {within}{id}"

    def by_comment(
        self,
        values: Iterable[T | None],
        noun: str,
        notes: Iterable[str] = (),
        pick: Callable[[set[T]], T] | None = None,
    ) -> Values[T]:
        """`values` has one for each row. Where a comment's rows disagree, `pick` chooses, or it is left out."""
        given: dict[Comment, set[T]] = defaultdict(set)
        skipped: Counter[str] = Counter()
        for row, cell, value in zip(self.rows, self.cells, values, strict=True):
            if value is None:
                skipped[cell] += 1
            else:
                given[row.comment].add(value)
        if not given:
            raise self.refusal("empty", f"holds no {noun} in any row.")

        notes, total = list(notes), len({row.comment for row in self.rows})
        if missing := total - len(given):
            commonest = sorted(skipped, key=lambda cell: (-skipped[cell], cell))[:_EXAMPLES]
            examples = ", ".join(shown(cell) if cell else "blank" for cell in commonest)
            notes.append(
                f"{shown(self.name)} holds no {noun} for {missing:,} of {total:,} comments ({examples}). "
                "They are left out of that breakdown only."
            )
        if torn := sum(len(own) > 1 for own in given.values()):
            outcome = "The earliest counts." if pick else "They are left out of that breakdown only."
            notes.append(
                f"Rows that share an id differ in {shown(self.name)} for {torn:,} of {total:,} comments. {outcome}"
            )
        chosen = {c: pick(own) if pick else own.pop() for c, own in given.items() if pick or len(own) == 1}
        return Values(self.name, chosen, notes)


def column_named(name: str, option: str, request: TextRequest, rows: list[Row]) -> Column:
    """Names match in any case. The id is a column too."""
    option = FILE_OPTIONS[option] if request.source else option
    known = list(dict.fromkeys(field for row in rows for field in row.fields))
    id_column = request.source.id_column if request.source else "id"
    if spellings := [field for field in known if key(field) == key(name)]:
        name = name if name in spellings else min(spellings)
        cells = [row.fields.get(name) or next(filter(None, map(row.fields.get, spellings)), "") for row in rows]
    elif id_column and key(id_column) == key(name):
        name, cells = id_column, [row.comment.id for row in rows]
    elif known:
        raise choose(option, "not_found", f"No row has a field {shown(name)}", known)
    else:
        raise ValidationError.of(option, "not_found", f"names {shown(name)}, but no row has any fields.")
    return Column(option, name, [" ".join(cell[:MAX_CELL_LENGTH].split()) for cell in cells], rows, request)


def shown(text: str) -> str:
    return f'"{text[:_SHOWN_LENGTH]}…"' if text[_SHOWN_LENGTH:] else f'"{text}"'
