import pytest

from coatcheck.workloads.text.reading.passages import Comment, Row, distinct_answers, ids_of, is_non_answer


def answers_of(*texts):
    return distinct_answers(Row(Comment("baseline", str(i)), text) for i, text in enumerate(texts))


@pytest.mark.parametrize(
    "text",
    [
        *("", "  ", "-", "???", "n/a", "N.A.", "#N/A", "none", "Nothing!", "Nothing really", "n/a Nothing.", "xxx"),
        *("No comment", "Nothing to add, thanks", "I don’t know", "Can't think of anything", "See above"),
        *("No response", "Not answered", "Not that I can think of", "Prefer not to say", "I'd rather not say"),
        *("Not at this time", "Nothing to note", "No answer given", "none that come to mind", "None provided"),
    ],
)
def test_saying_nothing_is_a_non_answer(text):
    assert is_non_answer(text)


@pytest.mark.parametrize(
    "text",
    [
        "Slow",
        "ok",
        "5",
        "👍",
        "No parking",
        "No answer from support",
        "No response to my emails",
        "Nothing works",
        "No complaints",
        "Test results",
        "Nothing, all good",
        "慢",
    ],
)
def test_a_short_answer_is_still_an_answer(text):
    assert not is_non_answer(text)


def test_equal_texts_merge_under_their_commonest_spelling():
    [answer] = answers_of("great  app", "Great app", "GREAT APP!", " Great app")
    assert (answer.text, len(answer.rows)) == ("Great app", 4)


def test_a_mention_is_a_whole_word_or_its_plural():
    answers = answers_of("a Fee!", "b fees", "c coffee", "d feed")
    assert [answer.mentions("fee") for answer in answers] == [True, True, False, False]


def test_the_model_reads_emoji_by_name():
    assert answers_of("👍")[0].readable == "thumbs up sign"


def test_ids_sort_as_numbers_do():
    assert ids_of(Comment("baseline", id) for id in ("r10", "r9")) == ["r9", "r10"]


def test_no_is_an_answer_where_yes_is_frequent():
    assert [answer.text for answer in answers_of(*["Yes", "No.", "n/a"] * 5)] == ["No.", "Yes"]


def test_a_stray_yes_does_not_make_no_an_answer():
    assert [answer.text for answer in answers_of("Yes", *["No", "Slow"] * 5)] == ["Slow", "Yes"]
