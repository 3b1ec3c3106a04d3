"""Reads a file of answers, as people save it, into a request."""

from coatcheck.validation import parse
from coatcheck.workloads.text.models import MAX_ID_LENGTH, MAX_SENTENCES, FileOptions, TextRequest
from coatcheck.workloads.text.reading.files import columns, delimited, encoding, workbook
from coatcheck.workloads.text.reading.files.groups import sets_of
from coatcheck.workloads.text.reading.files.refusals import unreadable
from coatcheck.workloads.text.reading.files.sheet import Sheet, sheet_of, too_many_answers


def read(content: bytes, options: FileOptions) -> TextRequest:
    """The bytes alone tell the form, because people and browsers mislabel files."""
    if content.startswith(b"PK\x03\x04"):
        sheet = workbook.sheet_in(content, options)
    else:
        sheet = sheet_of(delimited.rows_in(encoding.as_utf8(content), options), options)
    if not sheet.rows:
        raise unreadable("empty", "The file holds no answers. Send one answer a row.")
    if len(sheet.rows) > MAX_SENTENCES:
        raise too_many_answers()
    return _request(sheet, options)


def _request(sheet: Sheet, options: FileOptions) -> TextRequest:
    text, id = columns.text_column(sheet, options), columns.id_column(sheet, options)
    others = [column for column in sheet.columns if column not in (text, id)]
    sets = sets_of(sheet, options)

    def sentence(number: int, row: list[str]) -> dict[str, object]:
        name = row[id.place] or f"row {number}" if id else str(number)
        if len(name) > MAX_ID_LENGTH:
            cause = f"The id of answer {number} is over {MAX_ID_LENGTH} characters"
            raise unreadable("too_long", f"{cause}. Set another idColumn.")
        return {
            "id": name,
            "sentence": row[text.place],
            "file_cells": [row[column.place] for column in others] or None,
            "file_row": number if "comparison" in sets else None,
        }

    return parse(
        TextRequest,
        options.model_dump(include={"survey_title", "theme", "granularity", "split"})
        | {name: [sentence(i + 1, sheet.rows[i]) for i in indexes] for name, indexes in sets.items()}
        | {"file_columns": [column.name for column in others] or None},
    )
