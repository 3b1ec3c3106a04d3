import pytest

from coatcheck.workloads.text.english.phrases import absent_words, noun_phrases


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("I hate the awful hold music", {"hold", "music", "hold music"}),
        ("the virtual tour was slow", {"tour", "virtual tour"}),
        ("we had to book twice", set()),
        ("my booking vanished", {"booking"}),
        ("they sent a voucher", {"voucher", "vouchers"}),
        ("the check in was chaos", {"check", "check-in"}),
        ("the zorbing is fun", {"zorbing"}),
        ("soup, bread", {"soup", "bread"}),
    ],
)
def test_noun_phrases_hold_neither_verbs_nor_verdicts(text, phrases):
    assert {" ".join(phrase) for phrase in noun_phrases(text)} == phrases


@pytest.mark.parametrize("text", ["no lumps", "without lumps", "there weren't any lumps", "i never had any big lumps"])
def test_what_is_denied_is_absent(text):
    assert "lumps" in absent_words(text)


@pytest.mark.parametrize("text", ["i do not like lumps", "are there any lumps?", "no, lumps are fine"])
def test_what_is_only_near_a_denial_is_not_absent(text):
    assert "lumps" not in absent_words(text)
