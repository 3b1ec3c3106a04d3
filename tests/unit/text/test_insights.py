import numpy as np

from coatcheck.workloads.text.reading.passages import Comment, Passage, Row
from coatcheck.workloads.text.topics.topic import Member, Topic
from coatcheck.workloads.text.writing.insights import key_insights, recurring_terms
from coatcheck.workloads.text.writing.quotes import quotes
from coatcheck.workloads.text.writing.vocabulary import Vocabulary


def topic(positive=(), negative=()):
    """To the model, all its sentences are equally typical and no two are alike."""
    labelled = [(text, "positive") for text in positive] + [(text, "negative") for text in negative]
    members = [
        Member(Passage(text, [Row(Comment("baseline", text), text)]), vector, sentiment)
        for (text, sentiment), vector in zip(labelled, np.eye(len(labelled), dtype=np.float32), strict=True)
    ]
    return Topic.of(members)


def numbered(text, count):
    return [f"{text} in room {number}" for number in range(count)]


def test_only_a_term_that_a_fair_part_uses_is_counted():
    rooms = topic(negative=numbered("Noise", 30) + numbered("No towels", 8) + numbered("No soap", 3))
    assert key_insights(rooms, ["towels", "soap"], 100)[1] == "Of these, **8** mention “towels”."


def test_a_word_that_is_seldom_a_noun_is_no_term():
    rooms = topic(negative=["It is a mean trick, by any mean", *(f"I mean it, for the {n} of us" for n in range(9))])
    assert "mean" not in recurring_terms(Vocabulary.of([m.passage for m in rooms.members]), {}, frozenset())


def test_a_tidy_sentence_is_quoted_before_a_rough_one():
    tidy = "The shower ran cold every single morning."
    assert quotes(topic(negative=["the the water cold/hot , also.Then it stop", tidy]))[0] == tidy


def test_a_sentence_whose_words_belie_its_sentiment_is_not_quoted_first():
    complaint = "We queued for an hour at the desk."
    assert quotes(topic(negative=["The shuttle was on time in both directions.", complaint]))[0] == complaint


def test_two_quotes_do_not_make_the_same_point():
    texts = ["The pool closes early on Sundays.", "Why the pool closes early is beyond me.", "Nobody cleans the sauna."]
    assert quotes(topic(negative=texts)) == [texts[0], texts[2]]


def test_split_opinion_is_quoted_from_both_sides():
    rooms = topic(numbered("A lovely view", 4), numbered("A dirty carpet", 3))
    assert key_insights(rooms, [], 7)[1] == (
        "A positive one reads “A lovely view in room 0”, while a negative one reads “A dirty carpet in room 0”."
    )


def test_no_quote_is_given_a_side_that_its_words_do_not_show():
    rooms = topic(numbered("A lovely view", 4), numbered("We stayed", 3))
    assert "negative one" not in " ".join(key_insights(rooms, [], 7))
