"""From text to rows of cells: a table if the text evidently is one, else one answer a line."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from coatcheck.workloads.text.models import MAX_COLUMNS, FileOptions
from coatcheck.workloads.text.reading.files import header
from coatcheck.workloads.text.reading.files.refusals import too_large, unreadable
from coatcheck.workloads.text.reading.files.sheet import MAX_CELLS, too_many_cells

MAX_LINES = 1_100_000  # a whole sheet of Excel's, which may save its blank rows

_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
# An answer is quoted only if the quotes enclose whole lines. Other quotes are its author's.
_ANSWER = re.compile(rb'^"((?:[^"]++|"")*+)" *$|^.+', re.MULTILINE)


def rows_in(text: bytes, options: FileOptions) -> Iterator[list[str]]:
    if text.count(b"\n") > MAX_LINES:
        raise too_large(f"{MAX_LINES:,} lines", "Split it, or delete its blank rows.")
    delimiters = "\t;,|"
    if declared := _SEP_LINE.match(text):
        text, delimiters = text[declared.end() :], declared[1].decode().strip('" ')
    start = text.lstrip(b"\n")[: 1 << 18].decode(errors="ignore")
    evidence = {delimiter: _evidence(_sample(start, delimiter), delimiter, options) for delimiter in delimiters}
    if any(evidence.values()):
        delimiter = max(evidence, key=evidence.__getitem__)
        rows = _sample(start, delimiter)
        return _records(text, delimiter, width=len(rows[header.find(rows, options) or 0]))
    answers = (found[1].replace(b'""', b'"') if found.lastindex else found[0] for found in _ANSWER.finditer(text))
    return ([answer.decode()] for answer in answers)


def _sample(start: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(filter(None, csv.reader(io.StringIO(start), delimiter=delimiter)), 200))
    return [row[: MAX_COLUMNS + 1] for row in rows]


def _evidence(rows: list[list[str]], delimiter: str, options: FileOptions) -> float:
    """How sure it is that the delimiter parts cells, not clauses. Zero is not at all."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    share = len(split) / len(rows)
    # In prose a space follows the comma, and the number of commas varies.
    tight = sum(map(_is_tight, split)) / len(rows)
    regular = delimiter == "\t" or 4 * sum(len(row) == len(split[-1]) for row in split) >= 3 * len(split)
    for row in split[: header.MAX_TITLE_ROWS]:
        if header.names_a_column(row, options) and (_is_tight(row) or (regular and share > 0.7)):
            return 2 + share
    numbered = share > 0.5 and len(split) > 2 and all(row[0].strip().isdigit() for row in split[1:])
    return share + tight if numbered or (regular and tight > 0.5 and len(split) > 1) else 0


def _is_tight(row: list[str]) -> bool:
    thousands = re.search(r"\D\d{1,3}$", row[0][-4:]) and re.match(r"\d{3}\b", row[1])
    return not row[1].startswith(" ") and not thousands


def _records(text: bytes, delimiter: str, width: int) -> Iterator[list[str]]:
    if text.count(delimiter.encode()) > 2 * MAX_CELLS:  # or one row alone could fill the memory
        raise too_many_cells()
    stream = io.BytesIO(text)
    reader = csv.reader(map(bytes.decode, stream), delimiter=delimiter, strict=True, skipinitialspace=True)
    reread = 0
    while (start := stream.tell()) < len(text):
        try:
            row = next(reader)
        except csv.Error:
            # Some tools never quote. A row that fits the table when its quotes are taken as text is one of theirs.
            reread += stream.tell() - start
            stream.seek(start)
            row = stream.readline().decode().split(delimiter, MAX_COLUMNS)
            if len(row) != width or reread > len(text) + (1 << 20):
                line = text.count(b"\n", 0, start) + 1
                cause = f"Line {line} has a stray quotation mark or an overlong cell"
                raise unreadable("malformed", f"{cause}. Mend it, or save the file from a spreadsheet.") from None
        if len(row) > width:
            row = _mended(text[start : stream.tell()].decode(), delimiter, width) or row
        yield row


def _mended(line: str, delimiter: str, width: int) -> list[str] | None:
    """A row that is too long, if it fits when a delimiter with a space after it is taken as punctuation."""
    cells = re.split(re.escape(delimiter) + "(?! )", line, maxsplit=width)
    return cells if len(cells) == width and delimiter + '"' not in delimiter + line else None
