import re
from pathlib import Path

import pytest

from coatcheck.workloads.text.reading.passages import Occurrence
from coatcheck.workloads.text.reading.rows import Comment, Row
from coatcheck.workloads.text.writing.masking import Masker

CASES = Path(__file__).with_name("cases")


def row(text):
    return Row(Comment("baseline", "1"), text, {})


def mask(text, *others):
    return Masker(map(row, [text, *others])).mask(text)


def judged(name):
    """Each case is a survey of its own, which leaves the rules nothing to learn from."""
    cases = (CASES / name).read_text("utf-8").splitlines()[1:]
    shown = {case: mask(re.sub("[{}]", "", case)) for case in cases}
    personal = {case: text for case, text in shown.items() if "{" in case}
    missed = [text for case, text in personal.items() if leaks(case, text)]
    harmless = {case: text for case, text in shown.items() if "{" not in case}
    spoiled = [text for case, text in harmless.items() if text != case]
    return missed, len(personal), spoiled, len(harmless)


def leaks(case, shown):
    def words(text):
        return set(re.findall(r"\w+", text))

    return words(shown) & words(" ".join(re.findall("{(.*?)}", case))) - words(re.sub("{.*?}", " ", case))


@pytest.mark.parametrize("name", ["masking.txt", "masking_unseen.txt"])
def test_few_details_are_missed_and_little_else_is_masked(name):
    missed, personal, spoiled, harmless = judged(name)
    assert len(missed) <= 0.15 * personal, missed
    assert len(spoiled) <= 0.1 * harmless, spoiled


def test_each_kind_has_its_placeholder():
    text = "Ask Dr Abara, a@example.com, @abc, 07700 900123, 4111 1111 1111 1111 or 3 Elm Road, ZZ1 1ZZ, you idiot"
    assert mask(text) == "Ask Dr [name], [email], [handle], [phone], [card] or [address], [postcode], you [abuse]"


def test_a_name_from_one_comment_is_known_in_another():
    text = "Never again with Quillon."
    assert mask(text) == text
    assert mask(text, "Nurse Quillon took my blood") == "Never again with [name]."


def test_what_the_survey_uses_as_ordinary_words_is_no_name():
    assert mask("Try Gnocchi Sorrentina") == "Try [name]"
    assert mask("Try Gnocchi Sorrentina", "cold gnocchi", "more gnocchi") == "Try Gnocchi Sorrentina"


@pytest.mark.parametrize(
    ("passages", "shown"),
    [
        (["I saw Dr.", "Abara about it"], ["I saw Dr.", "[name] about it"]),
        (["Ring 07700", "900123 today"], ["Ring [phone]", "[phone] today"]),
        (["Mail sam@example.", "com please"], ["Mail [email]", "[email] please"]),
    ],
)
def test_a_detail_that_was_cut_in_two_is_masked_on_both_sides(passages, shown):
    whole = row("\n".join(passages))
    assert [Masker([whole]).mask(Occurrence(whole, *numbered)) for numbered in enumerate(passages)] == shown


def test_a_word_that_only_holds_a_rude_one_stays():
    text = "The class in Scunthorpe assessed shiitake, spices and cocktails"
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["a", "1", "1 ", "a@", "a.", "Aa ", "1-", "fu", "*", " ", "o'"])
def test_the_longest_text_is_masked_to_its_end_whatever_it_repeats(unit):
    """A pattern that is not linear would not finish."""
    assert mask(unit * (100_000 // len(unit)) + "\nor a@example.com").endswith("\nor [email]")
