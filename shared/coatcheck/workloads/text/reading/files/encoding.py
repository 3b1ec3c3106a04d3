"""From text in whatever encoding to UTF-8 with plain line feeds."""

import codecs
import io
import re
from itertools import islice

from coatcheck.workloads.text.reading.files.refusals import unreadable

_OTHER_FORMS = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP": "an image",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|PK\x05\x06": "a compressed archive",
    rb"\{\\rtf": "rich text",
    rb"(?i)\s*<(?:\?xml|!doctype|html|table)": "HTML or XML",
    rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:': "JSON, which is read only as a request of type application/json",
    rb"(?:[^\x00-\x08\x0e-\x19]{0,50}+[\x00-\x08\x0e-\x19]){3}": "not text",
}
# UTF-32 comes first, because its mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SAMPLE = 4096


def as_utf8(content: bytes) -> bytes:
    """Bytes, because one emoji would make a string of the whole file four times as large."""
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(content)
    _refuse_other_forms(content[:_SAMPLE].decode(encoding, "replace").encode() if encoding else content[:_SAMPLE])
    text = io.TextIOWrapper(io.BytesIO(content), encoding or _eight_bit(content), "replace")
    chunks = iter(lambda: text.read(1 << 20), "")
    return b"".join(chunk.replace("\ufeff", "").replace("\0", "").encode() for chunk in chunks).rstrip(b"\x1a")


def _refuse_other_forms(start: bytes) -> None:
    for signature, form in _OTHER_FORMS.items():
        if re.match(signature, start.removeprefix(codecs.BOM_UTF8), re.DOTALL):
            raise unreadable("unsupported", f"The file is {form}. Save the answers as CSV, plain text or .xlsx.")


def _unmarked_utf16(content: bytes) -> str | None:
    """In any script, its spaces, digits and line ends have a zero byte, always on the same side."""
    even, odd = content[:_SAMPLE:2], content[1:_SAMPLE:2]
    few, many = sorted((even.count(0), odd.count(0)))
    if len(content) % 2 or many <= max(1, 3 * few, len(even) / 30):
        return None
    return "utf-16-le" if odd.count(0) == many else "utf-16-be"


def _eight_bit(content: bytes) -> str:
    """By majority, so that one cut-off character does not garble all the others."""
    runs = [] if content.isascii() else [run[0] for run in islice(re.finditer(rb"[\x80-\xff]+", content), 1000)]
    if 2 * sum("\ufffd" in run[:_SAMPLE].decode(errors="replace")[:8] for run in runs) <= len(runs):
        return "utf-8"
    if 2 * sum(len(run) > 3 for run in runs) > len(runs):  # Western words are not made of accents alone
        raise unreadable("encoding", "The file is not in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return "cp1252"
