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
            "The file is not text, or holds control characters. Save it as CSV in UTF-8.",
            Details(field="body", issue="unsupported"),
        )
    return io.TextIOWrapper(io.BytesIO(content), found["encoding"], errors="replace")


def encoding_name(stream: io.TextIOWrapper) -> str:
    """As a "Save as" dialog would call it."""
    name = stream.encoding.upper().replace("WINDOWS", "Windows")
    return "UTF-8" if name in ("ASCII", "UTF-8-SIG") else name


def note_on_guess(encoding: str) -> str | None:
    """Only Unicode can be told from the bytes for certain."""
    if encoding.startswith("UTF"):
        return None
    return (
        f"The file is not in Unicode, so its encoding was guessed to be {encoding}. If any letters look wrong, save it "
        'as UTF-8 (in Excel, "CSV UTF-8") and try again.'
    )
