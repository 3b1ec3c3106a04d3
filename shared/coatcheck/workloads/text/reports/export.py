"""The CSV export: one row for each input sentence."""

import csv
import io
from collections.abc import Sequence

from coatcheck.workloads.text.reading.files.names import distinct
from coatcheck.workloads.text.statistics.findings import Findings

_COLUMNS = ("set", "id", "sentence", "cluster", "title", "sentiment")
# What starts a formula in a spreadsheet. Some accept the full-width forms too.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def export_csv(findings: Findings, titles: Sequence[str]) -> bytes:
    out = io.StringIO()
    # Every cell is quoted, or an Excel that splits at semicolons would find a new cell in "fine;=1+1".
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    file_columns = map(_inert, findings.request.file_columns or ())
    others = distinct([*_COLUMNS, *file_columns])[len(_COLUMNS) :]
    out.write(",".join(_COLUMNS) + ("," if others else ""))
    writer.writerow(others)
    for row in findings.rows:
        index = findings.main_topic_of.get(row)
        title = "" if index is None else titles[index]
        sentiment = findings.sentiment_of.get(row, "neutral")
        ours = [row.comment.set, _inert(row.comment.id), _inert(row.text), index, _inert(title), sentiment]
        writer.writerow([*ours, *map(_inert, row.fields.values())])
    return out.getvalue().encode("utf-8-sig")  # without the byte order mark, Excel assumes a legacy encoding


def _inert(cell: str) -> str:
    cell = cell.replace("\0", "")
    return f"'{cell}" if cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS) else cell
