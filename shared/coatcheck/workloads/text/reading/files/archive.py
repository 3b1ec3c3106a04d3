"""Tells an xlsx workbook from other zip archives, and takes the one table out of those."""

import io
import re
import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from coatcheck.bodies import MAX_UNPACKED_BYTES
from coatcheck.workloads.text.reading.files.refusals import listed, too_large, unreadable, unsupported

ZIP_MARK = b"PK\x03\x04"
MAX_ENTRIES = 10_000
MAX_WORKBOOK_MIB = 100

_ENTRY_MARK = b"PK\x01\x02"
_ENCRYPTED = 1
_DAMAGE = (BadZipFile, ValueError, NotImplementedError, EOFError, OverflowError, zlib.error)
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
# Folders, the hidden files of macOS, Excel's "~$name.xlsx", and the data of a chart in Word or PowerPoint.
_IGNORED = re.compile(r"/$|(?:^|[/\\])(?:__MACOSX[/\\]|\.[^./\\]|~\$)|^(?:word|ppt)/embeddings/")


def unzipped(content: bytes) -> bytes:
    """The one table inside a zip. A workbook, or a file that is no zip, comes back as it is."""
    if not content.startswith(ZIP_MARK):
        return content
    archive = _open(content)
    return content if _is_workbook(archive) else _unpack(archive, _table_in(archive))


def check_workbook(content: bytes) -> None:
    archive = _open(content)
    if not _is_workbook(archive):
        raise unsupported("a zip archive inside another")
    if sum(entry.file_size for entry in archive.infolist()) > MAX_WORKBOOK_MIB << 20:
        raise too_large(f"{MAX_WORKBOOK_MIB} MiB when unpacked", "Save the sheet of answers as CSV.")


def _open(content: bytes) -> ZipFile:
    if content.count(_ENTRY_MARK) > MAX_ENTRIES:  # Opening a zip loads the list of all its entries.
        raise too_large(f"{MAX_ENTRIES:,} zipped files", "Send the table by itself.")
    try:
        return ZipFile(io.BytesIO(content))
    except _DAMAGE:
        raise unreadable("malformed", "The workbook or zip is damaged or cut short. Save it again.") from None


def _is_workbook(archive: ZipFile) -> bool:
    return any(name.lower().endswith("workbook.xml") for name in archive.namelist())


def _table_in(archive: ZipFile) -> ZipInfo:
    entries = [entry for entry in archive.infolist() if not _IGNORED.search(entry.filename)]
    # Beside any other file, a text file is a readme.
    suffixes = (*_TABLE_SUFFIXES, ".txt") if len(entries) == 1 else _TABLE_SUFFIXES
    tables = [entry for entry in entries if entry.filename.lower().endswith(suffixes)]
    if not tables:
        raise unsupported("a zip archive, such as .ods, .docx or .numbers, that holds no CSV or .xlsx file")
    if len(tables) > 1:
        names = listed([table.filename for table in tables])
        raise unreadable("ambiguous", f"The zip holds several tables: {names}. Unzip it, and send one of them.")
    return tables[0]


def _unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise unreadable("unsupported", "The zip has a password. Unzip it, and send the table.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Python cannot bound what the others unpack to.
        raise unreadable("unsupported", "The zip uses another compression than Deflate. Unzip it, and send the table.")
    if entry.file_size > MAX_UNPACKED_BYTES:
        raise too_large(f"{MAX_UNPACKED_BYTES >> 20} MiB when unpacked", "Split it, or delete spare columns.")
    try:
        with archive.open(entry) as table:
            return table.read(entry.file_size + 1)  # The bound holds even if the zip understates the size.
    except _DAMAGE:
        raise unreadable("malformed", "The zip is damaged or cut short. Download or save it again.") from None
