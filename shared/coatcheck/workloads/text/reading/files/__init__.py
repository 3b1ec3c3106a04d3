"""Reads a file of answers, as people save it, into a request."""

from coatcheck.validation import parse
from coatcheck.workloads.text.models import MAX_ID_LENGTH, MAX_SENTENCES, FileOptions, Source, TextRequest
from coatcheck.workloads.text.reading.files import archive, columns, delimited, plain, workbook
from coatcheck.workloads.text.reading.files.footers import footers
from coatcheck.workloads.text.reading.files.groups import sets_of
from coatcheck.workloads.text.reading.files.notes import notes_on
from coatcheck.workloads.text.reading.files.previews import previews
from coatcheck.workloads.text.reading.files.refusals import unreadable
from coatcheck.workloads.text.reading.files.sheet import Column, Sheet, sheet_of, too_many_answers
from coatcheck.workloads.text.reading.markup import without_markup

_MAX_HEADING_LENGTH = 1000


def read(content: bytes, options: FileOptions) -> TextRequest:
    """The bytes alone tell the format, because people and browsers mislabel files."""
    source, sheet = _table_in(archive.unzipped(content), options)
    text = columns.text_column(_with_answers(sheet), options)
    sheet = _with_answers(sheet.without(footers(sheet, text)))
    sheet = sheet.without(previews(sheet))
    if not sheet.rows:
        raise unreadable("empty", "Every row is marked as a preview, a test or spam. To read them, delete that column.")
    if len(sheet.rows) > MAX_SENTENCES:
        raise too_many_answers()
    request = _request(sheet, text, source, options)
    return request.model_copy(update={"reading_notes": list(notes_on(request)) or None})


def _table_in(content: bytes, options: FileOptions) -> tuple[Source, Sheet]:
    if content.startswith(archive.ZIP_MARK):
        archive.check_workbook(content)
        name, sheet = workbook.sheet_in(content, options)
        return Source(sheet=name), sheet
    encoding, text = plain.text_in(content)
    return Source(encoding=encoding), sheet_of(delimited.rows_in(text, options), options)


def _with_answers(sheet: Sheet) -> Sheet:
    if not sheet.rows:
        raise unreadable("empty", "The file holds no answers. Send one answer a row.")
    return sheet


def _request(sheet: Sheet, text: Column, source: Source, options: FileOptions) -> TextRequest:
    id = columns.id_column(sheet, options)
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
            "file_row": number if sets.names else None,
        }

    how = {
        "text_column": text.name if text.heading or len(sheet.columns) > 1 else None,
        "id_column": id.name if id else None,
        "rows_left_out": {reason.value: count for reason, count in (sheet.left_out + sets.left_out).items()},
    }
    heading = " ".join(without_markup(text.heading).split())[:_MAX_HEADING_LENGTH]
    return parse(
        TextRequest,
        options.model_dump(include={"survey_title", "theme", "granularity", "split"})
        | {name: [sentence(i + 1, sheet.rows[i]) for i in indexes] for name, indexes in sets.rows.items()}
        | {
            "question": options.question or heading or None,
            "set_names": sets.names,
            "source": source.model_copy(update=how),
            "file_columns": [column.name for column in others] or None,
        },
    )
