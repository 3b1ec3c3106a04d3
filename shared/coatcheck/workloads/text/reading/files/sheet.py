"""From rows of cells to a rectangle of answers with named columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from coatcheck.errors import PayloadTooLarge
from coatcheck.workloads.text.models import MAX_COLUMNS, MAX_SENTENCE_LENGTH, MAX_SENTENCES, FileOptions
from coatcheck.workloads.text.reading.files import header, names
from coatcheck.workloads.text.reading.files.refusals import too_large

MAX_CELLS = 1_200_000
_LETTER = re.compile(r"[^\W\d]")


class Column(NamedTuple):
    place: int
    name: str
    """Unique in the sheet, and never blank."""
    question: str
    """What a survey tool's second header row says, if anything."""


@dataclass(frozen=True)
class Sheet:
    columns: list[Column]
    rows: list[list[str]]

    def cells(self, column: Column) -> list[str]:
        return [row[column.place] for row in self.rows]


def sheet_of(raw: Iterable[list[str]], options: FileOptions) -> Sheet:
    rows = _tidy(raw)
    at = header.find(rows, options) if rows else None
    titles: list[str] = []
    questions: list[str] = []
    if at is not None:
        titles, rows = rows[at], rows[at + 1 :]
        if extra := header.extra_rows(titles, rows):
            questions, rows = rows[0], rows[extra:]
        rows = [row for row in rows if row != titles or len(row) == 1]  # files that were joined repeat their header
    if rows and _is_total(rows[-1]):
        rows.pop()
    width = max(map(len, [titles, *rows]))
    if width * len(rows) > MAX_CELLS:
        raise too_many_cells()
    for row in [titles, questions, *rows]:
        row.extend([""] * (width - len(row)))
    used = [place for place in range(width) if titles[place] or any(row[place] for row in rows)]
    unique = names.distinct(titles[place] or questions[place] or f"column {n}" for n, place in enumerate(used, 1))
    return Sheet([Column(place, name, questions[place]) for place, name in zip(used, unique, strict=True)], rows)


def too_many_cells() -> PayloadTooLarge:
    return too_large(f"{MAX_CELLS:,} cells", "Delete the columns that you do not need, and any stray cell far away.")


def _is_total(row: list[str]) -> bool:
    label, *figures = filter(None, row)
    return names.words(label) in ("total", "grand total") and bool(figures) and not any(map(_LETTER.search, figures))


def _tidy(raw: Iterable[list[str]]) -> list[list[str]]:
    """Without padding, blank rows, or blank cells at a row's end. Stops at the first row past a limit."""
    rows: list[list[str]] = []
    cells = 0
    trim = lru_cache(maxsize=1 << 14)(str.strip)  # equal cells share one string, which saves much memory
    for row in filter(any, raw):
        if any(row[MAX_COLUMNS:]):
            raise too_large(f"{MAX_COLUMNS:,} columns", "Delete those that you do not need.")
        if max(map(len, row)) > MAX_SENTENCE_LENGTH:
            raise too_large(f"{MAX_SENTENCE_LENGTH:,} characters in one cell or line", "Shorten or split it.")
        row = list(map(trim, row[:MAX_COLUMNS]))
        while row and not row[-1]:
            row.pop()
        if row:
            rows.append(row)
        cells += len(row)
        if cells > MAX_CELLS:
            raise too_many_cells()
        if len(rows) > MAX_SENTENCES + 2 * header.MAX_TITLE_ROWS:
            raise too_many_answers()
    return rows


def too_many_answers() -> PayloadTooLarge:
    return too_large(f"{MAX_SENTENCES:,} answers", "Split it, or send a sample.")
