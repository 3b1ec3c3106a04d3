"""Splits a comment into sentences and clauses."""

import re

_BREAK = re.compile(r"(?<=[.!?;])\s+|\n|,?\s+(?=(?:but|however|although)\b)", re.IGNORECASE)


def clauses(text: str) -> list[str]:
    """Each is a stretch of the text, exactly as it was written."""
    return [part.strip() for part in _BREAK.split(text) if part.strip()]
