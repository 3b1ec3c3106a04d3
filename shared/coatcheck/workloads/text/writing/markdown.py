"""Putting users' text into a Markdown sentence so that it stays text."""

import re

# Control characters, and those that reverse the direction of what follows.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Inline syntax, and the marks by which renderers spot a bare address and link it.
_ACTIVE = re.compile(r"[\\`*_\[\]~|$@]|:(?=\S)(?!(?<=\d:)\d)|\.(?=[^\W\d])|(?<=/)/")
# Any other ampersand is text already, so "R&D" reads well even where nothing renders it.
_STARTS_ENTITY = re.compile(r"&(?=#|\w+;)")
_STARTS_BLOCK = re.compile(r"^(\d*)([#+-]|[.)](?= |$))")


def escaped(text: str) -> str:
    """One line that renders as the text itself, even at the start of a paragraph."""
    return _STARTS_BLOCK.sub(r"\1\\\2", _inline(text))


def quoted(text: str) -> str:
    return f"“{_inline(text)}”"


def _inline(text: str) -> str:
    line = " ".join(_INVISIBLE.sub(" ", text).split())
    line = _STARTS_ENTITY.sub("&amp;", line).replace("<", "&lt;").replace(">", "&gt;")
    return _ACTIVE.sub(r"\\\g<0>", line)
