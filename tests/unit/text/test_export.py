import codecs
import csv
import io

import numpy as np
import pytest

from coatcheck.workloads.text.reading.passages import Comment, Passage, Row
from coatcheck.workloads.text.reports.export import export_csv
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Member, Topic


def export(text, id="1", title="Title"):
    row, blank = Row(Comment("baseline", id), text), Row(Comment("comparison", "2"), "")
    members = [Member(Passage(text, [row]), np.ones(1, np.float32), "negative")]
    return export_csv(Findings([row, blank], members, [Topic.of(members)], []), [title])


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_every_sentence_comes_back_as_it_was_sent():
    text = 'Café, "naïve"\r\nand 慢'
    assert cells(export(text)) == [
        ["set", "id", "sentence", "cluster", "title", "sentiment"],
        ["baseline", "1", text, "0", "Title", "negative"],
        ["comparison", "2", "", "", "", "neutral"],
    ]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_no_cell_is_a_formula(formula):
    _, id, sentence, _, title, _ = cells(export(formula, formula, formula))[1]
    assert id == sentence == title == f"'{formula}"


def test_excel_can_tell_the_encoding():
    assert export("é").startswith(codecs.BOM_UTF8)


def test_a_files_other_columns_follow_with_distinct_names_and_no_formulas():
    row = Row(Comment("baseline", "1"), "", ("Sentiment", "=sum", "id"), ("good", "=1+1", "a,b"))
    header, first = cells(export_csv(Findings([row], [], [], []), []))
    assert header[5:] == ["sentiment", "Sentiment (2)", "'=sum", "id (2)"]
    assert first[5:] == ["neutral", "good", "'=1+1", "a,b"]
