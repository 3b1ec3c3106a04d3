import csv
import io
import zipfile
from contextlib import suppress
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from coatcheck.errors import PayloadTooLarge, ValidationError
from coatcheck.validation import parse
from coatcheck.workloads.text.models import FileOptions, TextRequest
from coatcheck.workloads.text.reading import files
from coatcheck.workloads.text.reading.rows import rows_of

HEADER = ["id", "wave", "comment"]
ROWS = [
    [7, 2024, "The café is slow, and “pricey”"],
    [8, 2025, 'Two lines;\nthe second says "hello"'],
    [9, 2024, ""],
    [10, 2025, "Refunds take far too long"],
]
TABLE = [HEADER, *ROWS]
TITLES = [["Customer feedback"], ["Exported", "2025-03-01"], []]


def text(rows, delimiter=",", end="\r\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue().replace("\r\n", "\n").replace("\n", end)


def xlsx(stray=None, **sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if stray:
                sheet.write(stray, "x")
    return out.getvalue()


def archive(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, content in parts.items():
            zipped.writestr(name, content)
    return out.getvalue()


def read(content, **options):
    return files.read(content.encode() if isinstance(content, str) else content, FileOptions(**options))


def answers(content, **options):
    return [item.sentence for item in read(content, **options).baseline]


def refusal(content, **options):
    with pytest.raises(ValidationError) as refused:
        read(content, **options)
    details = refused.value.body.details
    return details.field, details.issue, details.candidates


def test_a_clean_file_keeps_its_ids_its_blank_answers_and_its_other_columns():
    assert read(text(TABLE), theme="shops").to_dict() == {
        "surveyTitle": "",
        "theme": "shops",
        "granularity": "normal",
        "fileColumns": ["wave"],
        "baseline": [{"id": str(id), "sentence": answer, "fileCells": [str(wave)]} for id, wave, answer in ROWS],
    }


FORMS = {
    **{name: text(TABLE).encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "tabs": text(TABLE, "\t"),
    "semicolons": text(TABLE, ";"),
    "sep line": "sep=;\r\n" + text(TABLE, ";"),
    "carriage returns": text(TABLE, end="\r"),
    "titles": text(TITLES + TABLE),
    "padded titles": text([[*row, "", "", ""][:3] for row in TITLES] + TABLE, ";"),
    "blank rows": text([[], HEADER, ["", "", ""], *ROWS[:2], [" "], *ROWS[2:], []]),
    "blank columns": text([["", row[0], "", *row[1:], ""] for row in TABLE]),
    "ragged rows": text([HEADER, [*ROWS[0], "", ""], ROWS[1], ROWS[2][:2], ROWS[3]]),
    "padded names": text([[" ID ", " wave", " Comment "], *ROWS]),
    "total row": text([*TABLE, ["Total", 8098]]),
    "repeated header": text([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "Qualtrics": text([["ResponseId", "wave", "Q1"], ["Response ID", "Wave", "Why?"], ['{"ImportId":"a"}'] * 3, *ROWS]),
    "Qualtrics, two rows": text([["ResponseId", "wave", "Q1"], ["Response ID", "Wave", "Why?"], *ROWS]),
    "SurveyMonkey": text([["Respondent ID", "wave", "Why?"], ["", "Response", "Open-Ended Response"], *ROWS]),
    "xlsx": xlsx(Data=TABLE),
    "xlsx with titles": xlsx(Data=[["", *row] for row in TITLES + TABLE]),
    "xlsx with a cover": xlsx(About=[["Spring survey"], ["These answers were collected in March."]], Data=TABLE),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_request_as_a_clean_file(form):
    assert read(FORMS[form]) == read(text(TABLE))


@pytest.mark.parametrize(
    "lines",
    [
        ["Slow, and pricey", "Good, but late", "Fine, thanks"],
        ["Slow; pricey", "Good; late"],
        ["It cost 1,000 pounds", "I paid 2,500 for this"],
        ["No comment", "Great app"],
        ["Why do you charge so much?", "Great app"],
        ['"Great" service', '"Never again', "Fine"],
        ["Slow,late", "Great app", "Too many ads"],
        ["Slow delivery", "Feedback, what feedback?", "Nice, quick, cheap"],
        ["👍"],
    ],
)
def test_plain_text_is_one_answer_a_line(lines):
    assert answers("\n".join(lines)) == lines


@pytest.mark.parametrize("name", ["comment", "Review_Text", "Q1", "What could we do better?"])
def test_one_column_with_a_header_neither_loses_nor_gains_answers(name):
    expected = ["Slow, and pricey", 'First\n\nand "second"', "Fine"]
    assert answers(text([[name], *([answer] for answer in expected)])) == expected


def test_an_unusual_header_of_one_column_can_be_named():
    assert answers("Spring survey\nGripes\nSlow, late\nRude", text_column="gripes") == ["Slow, late", "Rude"]


def test_a_table_without_a_header_keeps_its_first_row():
    assert answers("1,Far too slow\n2,Very nice staff\n") == ["Far too slow", "Very nice staff"]


@pytest.mark.parametrize(
    "labels",
    [
        ["r9", "r10", "r11"],
        ["3fa85f64-5717", "b07c1d2e-99af", "0c9e7a11-d4b2"],
        ["ann@example.com", "bo@example.org", "cy@example.com"],
        ["North", "South", "North"],
    ],
)
def test_a_first_row_shaped_like_the_rest_is_data(labels):
    expected = ["Dirty room again", "Very nice staff", "Far too slow"]
    assert answers(text(zip(labels, expected, strict=True))) == expected


def test_a_first_row_that_makes_a_statement_is_data():
    assert answers("Ann,The room was dirty\nBo,Very nice staff\nCy,Far too slow")[0] == "The room was dirty"


@pytest.mark.parametrize("names", ["ref,The worst part was this", "Q1,Gripes"])
def test_an_unusual_header_above_codes_is_still_a_header(names):
    assert answers(f"{names}\nr1,Far too slow\nr2,Very nice staff") == ["Far too slow", "Very nice staff"]


def test_a_category_that_sounds_like_a_header_is_data():
    content = "kind,What went wrong\nComplaint,Far too slow\nSuggestion,Open on Sundays too"
    assert answers(content) == ["Far too slow", "Open on Sundays too"]


def test_a_table_without_free_text_is_told_its_columns():
    assert refusal("id,wave\n1,May\n2,May") == ("textColumn", "missing", ["id", "wave"])


def test_quotes_in_a_file_that_never_quotes_are_text():
    assert answers('id\ttext\n1\t"Great" app\n2\t"Never again\n3\tFine') == ['"Great" app', '"Never again', "Fine"]


def test_an_answer_is_not_cut_at_a_comma_that_lacks_its_quotes():
    assert answers("id,text,score\n1,Slow, late, and rude,2\n2,Fine,5") == ["Slow, late, and rude", "Fine"]


def test_numbering_ignores_titles_and_blank_rows():
    request = read("Spring survey\n\nscore,why\n\n1,Far too slow\n,\n5,Very nice staff\n")
    assert [(item.id, item.sentence) for item in request.baseline] == [("1", "Far too slow"), ("2", "Very nice staff")]


def test_names_dates_and_tick_boxes_are_not_taken_for_answers():
    rows = [["Ann de Vries", "3 May 2025", "Neither agree nor disagree", f"It took {n} days"] for n in range(6)]
    assert answers(text([["Full name", "When", "Q1", "Q2"], *rows])) == [row[3] for row in rows]


def test_two_columns_of_answers_need_a_choice():
    content = "id,Why,why\n1,The staff are kind,It is too slow\n"
    assert refusal(content) == ("textColumn", "ambiguous", ["Why", "why (2)"])
    assert refusal(content, text_column="how") == ("textColumn", "not_found", ["id", "Why", "why (2)"])
    assert answers(content, text_column=" WHY (2)") == ["It is too slow"]


def test_a_qualtrics_column_can_be_named_by_its_question():
    assert answers(FORMS["Qualtrics"], text_column="why?") == [row[2] for row in ROWS]


def test_two_sheets_of_answers_need_a_choice():
    content = xlsx(May=TABLE, June=[["text", "day", "paid"], ["Fine", date(2025, 6, 1), 1.1]])
    assert refusal(content) == ("sheet", "ambiguous", ["May", "June"])
    assert read(content, sheet="june").baseline[0].file_cells == ["2025-06-01", "1.1"]


@pytest.mark.parametrize("values", [{"baseline_value": "2025"}, {"comparison_value": "2024"}])
def test_one_of_two_group_values_is_enough_and_the_file_keeps_its_order(values):
    rows = rows_of(read(FORMS["xlsx"], group_column="Wave", **values))
    assert [row.comment for row in rows] == [
        ("comparison", "7"),
        ("baseline", "8"),
        ("comparison", "9"),
        ("baseline", "10"),
    ]


WAVES = "wave,text\nMay,Slow\nJune,Late\nJuly,Rude\nmay,Fine\n,Good"


def test_rows_of_other_groups_are_left_out():
    request = read(WAVES, group_column="wave", baseline_value="MAY", comparison_value="july")
    assert [[item.id for item in items] for items in (request.baseline, request.comparison)] == [["1", "4"], ["3"]]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"baseline_value": "April"}, ("baselineValue", "not_found", ["May", "June", "July"])),
        ({"baseline_value": "May"}, ("comparisonValue", "missing", ["June", "July"])),
        ({"baseline_value": "May", "comparison_value": "may"}, ("comparisonValue", "same", ["June", "July"])),
    ],
)
def test_a_wrong_group_value_is_told_the_values_found(values, expected):
    assert refusal(WAVES, group_column="wave", **values) == expected


@pytest.mark.parametrize(
    ("content", "issue"),
    [
        (b"", "empty"),
        (b"id,text\n", "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504), "unsupported"),
        (b"%PDF-1.7\nstream", "unsupported"),
        (b"\x89PNG\r\n\x1a\n", "unsupported"),
        (bytes(range(256)), "unsupported"),
        (b'{"baseline": []}', "unsupported"),
        (archive({"content.xml": ""}), "unsupported"),
        (archive({"xl/workbook.xml": "<"}), "malformed"),
        (FORMS["xlsx"][:900], "malformed"),
        (b'id,text\n1,"Slow, late\n2,Fine', "malformed"),
        ("Очень медленная доставка".encode("cp1251"), "encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused(content, issue):
    assert refusal(content) == ("body", issue, None)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: "Fine\n" * 50_001, "50,000 answers"),
        (lambda: "text" + ",x" * 1000, "1,000 columns"),
        (lambda: "text" + ",x" * 999 + "\na,b" * 2000, "1,200,000 cells"),
        (lambda: "a" * 100_001, "100,000 characters"),
        (lambda: archive({"xl/workbook.xml": bytes(101 << 20)}), "100 MiB"),
        (lambda: xlsx(Data=TABLE, stray="XFD1048576"), "stray cell"),
    ],
)
def test_a_file_past_a_limit_is_told_which(make, limit):
    with pytest.raises(PayloadTooLarge, match=limit):
        read(make())


def test_the_largest_number_of_answers_is_read():
    assert read("id,text\n" + "1,Fine\n" * 50_000).size == 50_000


def test_a_json_request_is_stored_without_a_trace_of_files():
    sent = b'{"surveyTitle":"","theme":"","baseline":[{"id":"1","sentence":"a"}],"granularity":"normal"}'
    assert parse(TextRequest, sent).to_json() == sent


PIECES = [*',;\t"\n\r \0é', "id", "text", "1", "far too slow", "sep=", "Open-Ended Response", '{"ImportId"', "\ufeff"]
NAMES = st.sampled_from([None, "", " ", "id", "text", "1", "column 1"])
OPTIONS = st.fixed_dictionaries({}, optional=dict.fromkeys(FileOptions.model_fields.keys() - {"granularity"}, NAMES))
TEXTS = st.builds(str.encode, st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["utf-8", "utf-16-le"]))


@settings(max_examples=500, deadline=None)
@given(st.tuples(st.sampled_from([b"", b"\xff\xfe", b"PK\x03\x04"]), st.binary()).map(b"".join) | TEXTS, OPTIONS)
def test_any_bytes_give_a_request_or_a_refusal(content, options):
    with suppress(ValidationError, PayloadTooLarge):
        request = read(content, **{name: value for name, value in options.items() if value is not None})
        assert parse(TextRequest, request.to_json()) == request


@settings(max_examples=25, deadline=None)
@given(st.integers(4, len(FORMS["xlsx"])), st.binary(min_size=1, max_size=8))
def test_a_damaged_workbook_gives_a_request_or_a_refusal(at, damage):
    with suppress(ValidationError, PayloadTooLarge):
        read(FORMS["xlsx"][:at] + damage + FORMS["xlsx"][at + len(damage) :])
