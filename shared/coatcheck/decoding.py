"""Turns the bytes of a user's file into text."""

import io

from coatcheck.errors import Details, ValidationError


def open_text(content: bytes) -> io.TextIOWrapper:
    """Its `encoding` names what was detected, and every line ends in a line feed."""
    import chardet  # Only a request with a file pays for loading it.

    # All bytes are examined, because the first accent may come late in a long file.
    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    if found["encoding"] is None:
        raise ValidationError(
            "The file is not text. Save it as CSV in UTF-8.", Details(field="body", issue="unsupported")
        )
    return io.TextIOWrapper(io.BytesIO(content), found["encoding"], errors="replace")
