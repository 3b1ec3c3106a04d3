"""Finds the totals and footers that reporting tools put under a table. The word lists are model-compiled."""

import re

from coatcheck.workloads.text.reading.files.header import FIGURE
from coatcheck.workloads.text.reading.files.sheet import Column, LeftOut, Sheet

MAX_FOOTER_ROWS = 30

_MAX_LINE = 300
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FIGURES = rf"[\s:=(]*(?:{_MONTH} )?\d(?:[\d\W]|{_MONTH}\b|at|[ap]m|utc|gmt|[tz])*+"
_ROWS = r"(?:row|record|response|respondent|result|answer|comment|item|submission)s?"
_TOTAL = rf"(?:grand |sub ?)?totals?(?: {_ROWS})?|(?:total )?(?:number|no\.) of {_ROWS}|(?:{_ROWS} )?count|sum|n|base"
_AVERAGE = r"(?:average|avg|mean|median)\b"
_STAMP = r"(?:(?:report|data|file|last|date) )?(?:exported|generated|downloaded|printed|created|extracted|updated|run)"
# Nobody answers a survey in these words, so they mark a footer even in the column of answers.
_TOTAL_LINE = re.compile(
    rf"(?:{_TOTAL}){_FIGURES}(?:{_ROWS}\)?)?|\(?\d[\d,]* {_ROWS}(?: affected| selected| exported| in total)?\)?\.?"
    rf"|{_AVERAGE}[\s:=]*\d+\.\d+"
)
_FOOTER_LINE = re.compile(
    rf"(?:{_STAMP}(?: on| at)?|(?:export|report|run) date){_FIGURES}|page \d+(?: of \d+)?"
    r"|\W*end of (?:report|data|file|export)\W*"
    r"|(?:(?:report )?(?:exported|generated) (?:by|from|with)\b|powered by |©|copyright (?:©|\(c\)|\d)"
    r"|applied filters:|filters applied:|source:).*"
)
# These mark one only in another column, where a label is out of place.
_TOTAL_LABEL = re.compile(rf"(?:{_TOTAL}):?")
_FOOTER_LABEL = re.compile(rf"{_STAMP}(?: on| at| by| from)\b.*|confidential\b.*|filters?(?: applied)?|.*:")


def footers(sheet: Sheet, text: Column) -> dict[int, LeftOut]:
    """By index. The footer starts at a row that is evidently no response, and no answer comes after it."""
    found: dict[int, LeftOut] = {}
    start = len(sheet.rows)
    for i in reversed(range(len(sheet.rows))[-MAX_FOOTER_ROWS:]):
        reason = _by_its_words(sheet.rows[i]) or _by_its_label(sheet, i, text)
        if not reason and _has_words(sheet.rows[i][text.place]):
            break
        found[i] = reason or LeftOut.FOOTER
        start = i if reason else start
    return {i: reason for i, reason in found.items() if i >= start}


def _by_its_words(row: list[str]) -> LeftOut | None:
    line = " ".join(" ".join(row).lower().split())[:_MAX_LINE]
    return LeftOut.TOTAL if _TOTAL_LINE.fullmatch(line) else LeftOut.FOOTER if _FOOTER_LINE.fullmatch(line) else None


def _by_its_label(sheet: Sheet, index: int, text: Column) -> LeftOut | None:
    """Judges a row's first cell against the cells above it."""
    row = sheet.rows[index]
    place = next(place for place, cell in enumerate(row) if cell)
    label, rest = row[place].lower(), row[place + 1 :]
    above = [other[place].lower() for other in sheet.rows[:index] if any(other[place + 1 :]) and other[place]]
    if place == text.place or label in above or not _has_words(label):
        return None
    only_figures = not any(map(_has_words, rest))
    # "Average" may also be a respondent's rating, and then it has no decimals beside it.
    is_average = re.match(_AVERAGE, label) and only_figures and any(re.fullmatch(r"\d+[.,]\d+", cell) for cell in rest)
    if is_average or (_TOTAL_LABEL.fullmatch(label) and only_figures):
        return LeftOut.TOTAL
    if _FOOTER_LABEL.fullmatch(label[:_MAX_LINE]):
        return LeftOut.FOOTER
    # In any language, words under a column of ids or dates are a label, and so is a long line under short cells.
    coded = [cell for cell in above if _has_digits(cell)]
    under_codes = len(coded) > max(1, 0.8 * len(above)) and not _has_digits(label)
    is_long = len(label.split()) > 1 + max((len(cell.split()) for cell in above), default=_MAX_LINE)
    return LeftOut.FOOTER if (under_codes and only_figures) or (is_long and not any(rest)) else None


def _has_words(cell: str) -> bool:
    return bool(cell) and not FIGURE.fullmatch(cell)


def _has_digits(cell: str) -> bool:
    return any(map(str.isdigit, cell[:_MAX_LINE]))
