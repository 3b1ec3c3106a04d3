import pytest

from coatcheck.workloads.text.english.language import mostly_not_english
from coatcheck.workloads.text.reading.passages import Occurrence, Passage
from coatcheck.workloads.text.reading.rows import Comment, Row

ROW = Row(Comment("baseline", "1"), "", {})


def foreign(*texts):
    return mostly_not_english([Passage([Occurrence(ROW, 0, text)]) for text in texts])


@pytest.mark.parametrize(
    "text", ["Die Lieferung war sehr spät", "Le service est trop lent", "Доставка опоздала", "送货太慢了"]
)
def test_another_language_is_noticed(text):
    assert foreign(text)


@pytest.mark.parametrize(
    "text", ["Parking", "The café is nice", "Slow refunds", "👍", "Shorten ambulance waiting times"]
)
def test_terse_english_is_english(text):
    assert not foreign(text)


def test_a_foreign_minority_needs_no_note():
    assert not foreign("Muy lento", "Too slow", "It was late")
