import pytest

from coatcheck.workloads.text.english.phrases import phrases


def found(text):
    return {" ".join(phrase.words) for phrase in phrases(text)}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("The refunds are far too slow.", "slow refunds"),
        ("Staff were very friendly and helpful", "friendly and helpful staff"),
        ("How do I change my PIN?", "change my pin"),
        ("My card is not working", "card not working"),
        ("I can't log in because of the update", "can't log in"),
        ("I was unhappy with the waiting times at the clinic", "waiting times"),
        ("Why isn't my refund showing?", "refund not showing"),
        ("They were on time", "on time"),
        ("I do not like the music", "do not like the music"),
    ],
)
def test_a_sentence_yields_its_headline(text, phrase):
    assert phrase in found(text)


@pytest.mark.parametrize("text", ["The staff were not helpful", "It was never a helpful service"])
def test_a_negation_is_never_cut_off(text):
    assert all({"not", "never"} & set(phrase.split()) for phrase in found(text) if "helpful" in phrase)


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("When will my card be delivered?", "card be delivered"),
        ("Why isn't my refund showing?", "refund showing"),
        ("When I got cash the rate was wrong", "cash the rate was wrong"),
    ],
)
def test_a_broken_fragment_is_no_phrase(text, fragment):
    assert fragment not in found(text)


def test_no_phrase_spans_punctuation():
    assert found("Cold coffee, rude waiter") == {"cold coffee", "rude waiter"}
