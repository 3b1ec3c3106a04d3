"""Reads the comments that an analyst has coded in a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from coatcheck.errors import ValidationError
from coatcheck.workloads.text.codebooks.contents import ids_by_name, key
from coatcheck.workloads.text.codebooks.edits import theme_named
from coatcheck.workloads.text.codebooks.models import MAX_TEXT_LENGTH, CodebookVersion, Example
from coatcheck_cli.workloads.text.surveys import read_survey
from coatcheck_infra.problem import Problem

Cells = Mapping[str, str]

_NO_THEME = "none"
_MARKS = {"1": True, "x": True, "0": False, "": False}
_FORMULA_GUARD = re.compile(r"^'(?=\s*[-=+@＝＋－＠])")  # Our CSV files put this before what a spreadsheet would run.


def read_coded(file: Path, codebook: CodebookVersion, options: Mapping[str, object]) -> tuple[list[Example], int]:
    """The examples, and the number of comments that are not coded yet. Rows that share an id are one comment."""
    survey = read_survey(file, options)
    columns = [key(name) for name in survey.file_columns or ()]
    themes_in = _themes_reader(file, columns, codebook)
    texts: dict[object, list[str]] = defaultdict(list)
    themes: dict[object, list[str]] = {}
    for row in survey.baseline:
        if not row.sentence.strip():
            continue
        cells = dict(zip(columns, map(_unguarded, row.file_cells or ()), strict=True))
        comment = cells.get("set"), row.id
        texts[comment].append(_unguarded(row.sentence))
        try:
            if (own := themes_in(cells)) is not None:
                themes.setdefault(comment, []).extend(own)
        except ValidationError as error:
            raise Problem(f"{file}, comment {row.id}: {error}.") from None
    if not themes:
        raise Problem(f'{file} has no coded comment. Give each its themes, or "{_NO_THEME}".')
    examples = [
        Example(text="\n".join(dict.fromkeys(texts[comment]))[:MAX_TEXT_LENGTH], themes=list(dict.fromkeys(own)))
        for comment, own in themes.items()
    ]
    return examples, len(texts) - len(themes)


def _themes_reader(file: Path, columns: list[str], codebook: CodebookVersion) -> Callable[[Cells], list[str] | None]:
    """A function that gives the ids of a row's themes, or None if the row is not coded."""
    # Beside "cluster", "title" is the topic in our own files. Elsewhere it may be a review's heading.
    for column in ("themes", "theme", *(["title"] if "cluster" in columns else [])):
        if column in columns:
            return lambda cells: _listed(cells[column], codebook)
    if missing := [theme.title for theme in codebook.themes if key(theme.title) not in columns]:
        raise Problem(f'{file} needs a column "themes", or a 0/1 column for every theme. It has no "{missing[0]}".')
    return lambda cells: _marked(cells, codebook)


def _listed(cell: str, codebook: CodebookVersion) -> list[str] | None:
    if not cell.strip():
        return None
    if key(cell) in ids_by_name(codebook.themes):  # A title may hold a separator itself.
        return [theme_named(codebook, cell).id]
    names = [] if key(cell) == _NO_THEME else re.split(r"[;|\n]", cell)
    return [theme_named(codebook, name.strip()).id for name in names if name.strip()]


def _marked(cells: Cells, codebook: CodebookVersion) -> list[str] | None:
    marks = {theme.id: key(cells[key(theme.title)]) for theme in codebook.themes}
    for theme in codebook.themes:
        if marks[theme.id] not in _MARKS:
            raise ValidationError.of(theme.title, "not_a_mark", f'holds "{marks[theme.id]}", and must hold 1 or 0')
    return [theme_id for theme_id, mark in marks.items() if _MARKS[mark]] if any(marks.values()) else None


def _unguarded(cell: str) -> str:
    return _FORMULA_GUARD.sub("", cell)
