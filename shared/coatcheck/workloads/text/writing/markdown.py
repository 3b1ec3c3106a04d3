"""Putting users' text into a Markdown sentence so that it stays text, and reading such a sentence."""

import html
import re

# Control characters, and those that reverse the direction of what follows.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Inline syntax, and the marks by which renderers spot a bare address and link it.
_ACTIVE = re.compile(r"[\\`*_\[\]~|$@]|:(?=\S)(?!(?<=\d:)\d)|\.(?=[^\W\d])|(?<=/)/")
# Any other ampersand is text already, so "R&D" reads well even where nothing renders it.
_STARTS_ENTITY = re.compile(r"&(?=#|\w+;)")
_STARTS_BLOCK = re.compile(r"^(\d*)([#+-]|[.)](?= |$))")
_TOKEN = re.compile(r"\\([!-/:-@\[-`{-~])|(\*\*)|(&#?\w+;)|(.)", re.DOTALL)


def escaped(text: str) -> str:
    """One line that renders as the text itself, even at the start of a paragraph."""
    return _STARTS_BLOCK.sub(r"\1\\\2", _inline(text))


def quoted(text: str) -> str:
    return f"“{_inline(text)}”"


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub(" ", text).split())


def spans(sentence: str) -> list[tuple[str, bool]]:
    """The runs of plain text, and whether each is bold. Our sentences use no more, and a full renderer adds links."""
    runs = [""]
    for literal, stars, entity, other in _TOKEN.findall(sentence):
        if stars:
            runs.append("")
        runs[-1] += _INVISIBLE.sub(" ", literal or html.unescape(entity) or other)
    return [(text, place % 2 == 1) for place, text in enumerate(runs) if text]


def _inline(text: str) -> str:
    line = _STARTS_ENTITY.sub("&amp;", one_line(text)).replace("<", "&lt;").replace(">", "&gt;")
    return _ACTIVE.sub(r"\\\g<0>", line)
