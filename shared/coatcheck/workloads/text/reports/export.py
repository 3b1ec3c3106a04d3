"""The CSV files: export.csv has a row for each input row, and mentions.csv one for each passage and topic."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from coatcheck.workloads.text.codebooks.models import CodebookUsed
from coatcheck.workloads.text.reading.files.names import distinct
from coatcheck.workloads.text.reading.rows import Comment, comments_of
from coatcheck.workloads.text.statistics.findings import Findings

_EXPORT_COLUMNS = ("set", "id", "sentence", "cluster", "title", "sentiment")
_MENTION_COLUMNS = ("set", "id", "passage", "cluster", "title", "sentiment")
# What starts a formula in a spreadsheet. Some accept the full-width forms too.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NEGATIVE_NUMBER = re.compile(r"-[.,]?[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+|%)?")


def export_csv(findings: Findings, titles: Sequence[str]) -> bytes:
    columns = findings.request.columns
    others = distinct([*_EXPORT_COLUMNS, *map(_inert, columns)])[len(_EXPORT_COLUMNS) :]
    rows = (
        [
            *(row.comment.set, row.comment.id, row.text),
            *(("", "") if topic is None else (str(topic), titles[topic])),
            findings.sentiment_of.get(row, "neutral"),
            *(row.fields.get(name, "") for name in columns),
        ]
        for row in findings.rows
        for topic in [findings.main_topic_of.get(row)]
    )
    return _csv(_EXPORT_COLUMNS, others, rows)


def mentions_csv(findings: Findings, titles: Sequence[str]) -> bytes:
    """In the order in which the passages were written."""
    position = {row: place for place, row in enumerate(findings.rows)}
    mentions = sorted(
        (position[found.row], found.place, index, found.row.comment, found.text, sentiment)
        for index, topic in enumerate(findings.topics)
        for found, sentiment, _ in topic.mentions
    )
    rows = ([*comment, text, str(topic), titles[topic], tone] for _, _, topic, comment, text, tone in mentions)
    return _csv(_MENTION_COLUMNS, [], rows)


def code_next_csv(findings: Findings, codebook: CodebookUsed) -> bytes:
    """In the form that `coatcheck codebooks update` reads, with our guesses for the analyst to correct."""
    titles = {topic.theme.id: topic.theme.title for topic in findings.topics if topic.theme}
    guesses = {Comment(one.set, one.id): "; ".join(map(titles.__getitem__, one.themes)) for one in codebook.code_next}
    rows = comments_of(row for row in findings.rows if row.comment in guesses and row in findings.sentiment_of)
    texts = {comment: "\n".join(row.text for row in own) for comment, own in rows.items()}
    return _csv(("comment", "themes"), [], ([texts[comment], guess or "none"] for comment, guess in guesses.items()))


def _csv(ours: Sequence[str], others: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    out = io.StringIO()
    # Every cell is quoted, or an Excel that splits at semicolons would find a new cell in "fine;=1+1".
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    out.write(",".join(ours) + ("," if others else ""))
    writer.writerow(others)
    writer.writerows(map(_inert, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")  # Without the byte order mark, Excel assumes a legacy encoding.


def _inert(cell: str) -> str:
    cell = cell.replace("\0", "")
    may_run = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if may_run and not _NEGATIVE_NUMBER.fullmatch(cell) else cell
