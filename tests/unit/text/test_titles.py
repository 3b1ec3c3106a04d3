import pytest

from coatcheck.workloads.text.encoding.encoder import load_encoder
from coatcheck.workloads.text.encoding.sentiment import classify
from coatcheck.workloads.text.reading.passages import Comment, Row, distinct_answers
from coatcheck.workloads.text.statistics.findings import Findings
from coatcheck.workloads.text.topics.topic import Member, Topic
from coatcheck.workloads.text.writing.extractive import write

REFUNDS = ["Refunds are too slow.", "Still waiting for my refund", "The refund took three weeks", "So slow to refund"]
PIN = ["How do I change my PIN?", "I want to change my PIN", "Can I pick a new PIN?", "Where can I change my PIN?"]
CARDS = ["My card is lost", "I lost my card yesterday", "Someone stole my card", "Both of my cards have gone"]


@pytest.fixture
def writing(model_dir):
    """Writes about topics that are given, so that no test here depends on the clustering."""

    def read(texts):
        encoded = load_encoder(model_dir).encode(texts)
        return encoded.vectors, classify(encoded, load_encoder(model_dir))

    def writing(*topics, groups=()):
        rows = [[Row(Comment("baseline", text), text) for text in texts] for texts in topics]
        members = [
            list(map(Member, answers, *read([answer.text for answer in answers])))
            for answers in map(distinct_answers, rows)
        ]
        everyone = [member for own in members for member in own]
        findings = Findings([row for own in rows for row in own], everyone, list(map(Topic.of, members)), list(groups))
        return write(findings, "", read)

    return writing


def titles(writing):
    return [wording.title for wording in writing.clusters]


def test_a_title_is_a_short_phrase_that_keeps_its_capitals(writing):
    assert titles(writing(REFUNDS, PIN)) == ["Slow refunds", "Change my PIN"]


def test_a_title_takes_the_side_of_its_topic(writing):
    texts = ["Friendly staff", "Rude staff", "The staff ignored us", "Staff never smile", "Staff could not care less"]
    assert titles(writing(texts)) == ["Rude staff"]


def test_a_word_that_everyone_uses_is_no_title(writing):
    assert titles(writing(["Acme: slow"], ["Acme: pricey"], ["Acme: ugly"])) == ["Slow", "Pricey", "Ugly"]


def test_topics_with_the_same_words_get_different_titles(writing):
    assert titles(writing(["Slow"], ["slow?"])) == ["Slow", "Slow (2)"]


def test_a_group_is_named_for_the_subjects_of_its_topics(writing):
    [title] = writing(CARDS, PIN, REFUNDS, groups=[[0, 1]]).group_titles
    assert set(title.lower().split(" and ")) == {"cards", "pin"}


def test_one_vivid_answer_does_not_name_a_crowd(writing):
    parts = (
        "roof desks fines lamps doors printers chairs stairs shelves windows carpets lifts lockers toilets signs "
        "posters maps clocks plants heaters fans screens cables bins mats ramps walls tables sofas blinds"
    )
    assert titles(writing([f"About the {part} at the library" for part in parts.split()])) == ["Library"]


def test_a_topic_with_two_subjects_is_named_for_both(writing):
    texts = [f"It is about the {thing} at {hour}" for thing in ("trains", "trams", "ferries") for hour in range(6)]
    [title] = titles(writing(texts))
    assert len(set(title.lower().split(" and ")) & {"trains", "trams", "ferries"}) == 2


def test_a_compliment_is_not_repeated_where_another_will_do(writing):
    guides = ["Friendly guides", "The guides were friendly", "Such friendly guides"]
    cooks = ["Friendly cooks", "The cooks were friendly", "Cheerful cooks", "The cooks were cheerful"]
    assert titles(writing(guides, cooks)) == ["Friendly guides", "Cheerful cooks"]


@pytest.mark.parametrize(
    "texts",
    [
        ["No hidden fees", "There are no hidden fees", "Never any hidden fees"],
        ["Without hidden fees", "Comes without hidden fees", "Free of hidden fees"],
        ["I never had a problem", "Never any problems", "Not a single problem"],
        ["Hardly any queues", "There weren't any queues", "No queues"],
    ],
)
def test_a_title_does_not_name_what_people_say_is_absent(writing, texts):
    [title] = titles(writing(texts))
    assert {"no", "not", "never", "without", "free", "hardly"} & set(title.lower().split())


def test_a_small_cluster_of_two_topics_is_named_for_both(writing):
    food = ["The food was cold", "Cold food", "My food arrived cold"]
    waiters = ["The waiters were rude", "Rude waiters", "Our waiter was impolite"]
    [title] = titles(writing(food + waiters))
    assert set(title.lower().split(" and ")) == {"cold food", "rude waiters"}
