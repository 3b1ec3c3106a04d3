"""Finds the sentences of a comment, as people really punctuate them. The lists are model-compiled."""

import re
from collections.abc import Iterator

from coatcheck.workloads.text.english import words

_TITLES = "mr|mrs|ms|mx|dr|drs|prof|rev|sgt|capt|mt|vs|cf|approx|incl|esp|eg|ie"
_SHORT_FORMS = "etc|appt|apt|dept|hrs?|mins?|secs?|max|ave|rd|st|inc|ltd|co|jr|sr|lbs?|oz|ft|tel|ext"
_BEFORE_NUMBERS = "no|nr|rs|ref|vol|ver|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
_DOMAINS = "com|org|net|edu|gov|nhs|co|io|uk|ca|au|de|fr|sg|pdf|jpe?g|png|docx?|xlsx?|csv|exe|js"

# What is `kept` holds stops that end nothing. Repeats are bounded or possessive, so that the time is linear.
_BOUNDARY = re.compile(
    rf"""
    (?P<bullet> (?:^|(?<=[.!?:;]\ ))[ \t]{{0,8}}(?:[-*+>–—]|\(?\d\d?[.)]|\(?[a-h]\))[ \t]+
        | (?<=\s)\d\)\ | [•●▪◦‣·|]++ )
    | (?<![\w.'’])(?P<kept>
        (?i:https?://|www\.)\S*[^\s.,;!?)]
        | [\w.+-]{{1,64}}+@[\w-]++(?:\.[a-z][\w-]*+)*
        | (?:[\w-]{{1,63}}+\.){{1,4}}(?:{_DOMAINS})\b(?:/\S*[^\s.,;!?)])?
        | (?i:{_TITLES}|e\.g|i\.e)\. | St\.(?=\ ?[A-Z]) | (?i:{_BEFORE_NUMBERS})\.(?=\ ?\d)
        | (?i:{_SHORT_FORMS})\.(?=,|\ [a-z\d(])
        | [A-HJ-Z]\.(?=\ [A-Z][a-z.])
        | \d{{0,4}}[A-Za-z](?:\.[A-Za-z]\b){{1,8}}(?:\.(?!\ [A-Z]))?
    )
    | (?P<stop> (?!\.\d)[.!?…;。！？；।؟]++["'”’)\]]*+ | (?<=[a-z]{{3}})\.(?=\d) )
    | (?P<line> [\r\n\u2028\u2029]++ )
    """,
    re.VERBOSE | re.MULTILINE,
)
_LAST_WORD = re.compile(r"([a-z]+) *$")
_UNFINISHED = words.DETERMINERS | words.PREPOSITIONS | words.JOINERS | words.AUXILIARIES | {"very", "too"}
_WRAPPED_WIDTH = 60


def sentences(text: str) -> Iterator[str]:
    """Each keeps its closing stop and loses its bullet. Some may be blank."""
    start = 0
    for found in _BOUNDARY.finditer(text):
        if found["kept"] or (found["line"] and _is_wrapped(text, start, found)):
            continue
        yield text[start : found.end() if found["stop"] else found.start()]
        start = found.end()
    yield text[start:]


def _is_wrapped(text: str, start: int, line_break: re.Match[str]) -> bool:
    """Whether a sentence goes on in the next line, as in text pasted from an e-mail."""
    if line_break[0] not in ("\n", "\r\n") or not text[line_break.end() : line_break.end() + 1].islower():
        return False
    before = text[max(start, line_break.start() - _WRAPPED_WIDTH) : line_break.start()]
    last = _LAST_WORD.search(before)
    return len(before) == _WRAPPED_WIDTH or (last is not None and last[1] in _UNFINISHED)
