"""Finds the names, such as brands, that answers repeat from a file's other columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.reading.rows import Row

_MAX_VALUES = 100
_MAX_LENGTH = 40
_MAX_COLUMNS = 20
_SAMPLE = 2000
_OPENING = 500
_NAMED_BY = 0.1
"""The part of the rows that must repeat their own cell, for a column to matter."""
# Model-compiled. A heading decides only where the answers' own spelling does not.
_NAME_HEADING = re.compile(
    r"brand|compan|airline|carrier|vendor|supplier|provider|retailer|manufacturer|store|shop|hotel|restaurant|bank"
    r"|branch|city|agent|name|\bapp\b|\bmake\b",
    re.IGNORECASE,
)


def names_in_fields(rows: Sequence[Row]) -> re.Pattern[str] | None:
    """A pattern for the values of each column of names. A column of subjects, such as "Delivery", gives none."""
    texts_by_value: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with_fields = sorted((row for row in rows if row.fields), key=lambda row: (row.text, row.comment))
    sample = with_fields[:: 1 + len(with_fields) // _SAMPLE]
    for row in sample:
        for heading, cell in row.fields.items():
            if 1 < len(cell) <= _MAX_LENGTH and cell[0].isalpha() and cell.lower() not in words.STOP_WORDS:
                texts_by_value[heading][cell.lower()].append(row.text[:_OPENING])
    columns = [(heading, texts) for heading, texts in sorted(texts_by_value.items()) if len(texts) <= _MAX_VALUES]
    names = {name for heading, texts in columns[:_MAX_COLUMNS] if _holds_names(heading, texts) for name in texts}
    return _pattern(sorted(names, key=lambda name: (-len(name), name))) if names else None


def _holds_names(heading: str, texts_by_value: dict[str, list[str]]) -> bool:
    spellings: Counter[str] = Counter()
    for value, texts in texts_by_value.items():
        spellings.update(_spelling(found) for found in map(_pattern([value]).search, texts) if found)
    if spellings.total() < max(2, _NAMED_BY * sum(map(len, texts_by_value.values()))):
        return False
    if _NAME_HEADING.search(heading):
        return spellings["noun"] <= spellings.total() / 4 + spellings["name"]
    return spellings["name"] > spellings["noun"] + spellings["word"]


def _spelling(found: re.Match[str]) -> str:
    """How a value is written: as a name ("@delta", "with Delta"), a noun ("the delivery") or any other word."""
    before = found.string[: found.start()].rstrip()
    if found[0].startswith("@") or (found[0][0].isupper() and before[-1:].islower()):
        return "name"
    if found[0].islower():
        return "noun" if before.lower().rpartition(" ")[2] == "the" else "word"
    return "unclear"


def _pattern(names: Sequence[str]) -> re.Pattern[str]:
    """A handle may add to a name, as "@SouthwestAir" does, and may leave out its spaces."""
    spelled = "|".join(r"\s?".join(map(re.escape, name.split())) for name in names)
    return re.compile(rf"(?<![\w@.])(?:[@#](?:{spelled})\w*|(?:{spelled})(?:['’]s)?\b)", re.IGNORECASE)
