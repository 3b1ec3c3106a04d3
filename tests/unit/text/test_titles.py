import re
from pathlib import Path

import pytest

from coatcheck.workloads.text.topics.topic import Theme

REFUNDS = ["-Refunds are too slow.", "-Still no refund", "-Where is my refund?", "-I want a refund"]
PIN = ["=How do I change my PIN?", "=I want to change my PIN", "=Where can I see my PIN?"]
BATTERY = ["-The battery life is poor", "+Great battery life", "-Battery life could be longer", "-The battery drains"]


@pytest.fixture
def titles(written):
    return lambda *topics, **options: [wording.title for wording in written(*topics, **options).clusters]


def test_most_unseen_topics_get_a_title_that_names_their_subject(titles):
    lines = Path(__file__).with_name("cases").joinpath("titles_unseen.txt").read_text("utf-8").splitlines()[1:]
    cases = [line.split(": ") for line in lines]
    given = [(pattern, *titles(answers.split(" | "))) for pattern, answers in cases]
    wrong = [title for pattern, title in given if not re.fullmatch(pattern, title.lower())]
    assert len(wrong) <= 0.2 * len(cases), wrong


def test_a_title_is_the_subject_as_people_spell_it(titles):
    assert titles(REFUNDS, PIN, BATTERY) == ["Refunds", "PIN", "Battery life"]


@pytest.mark.parametrize("verdict", ["better", "friendly", "awful", "cheaper", "gorgeous"])
def test_a_verdict_is_no_part_of_a_title(titles, verdict):
    [title] = titles([f"-{start} {verdict} curtains" for start in ("We want", "Get some", "Why not have", "Try")])
    assert "curtain" in title.lower()
    assert verdict not in title.lower()


def test_an_aspect_is_named_although_nobody_uses_its_name(titles):
    assert titles(["-We waited an hour", "-The queue never moved", "-Such a long wait"]) == ["Waiting times"]


def test_a_word_with_two_senses_gets_the_heading_that_suits_its_topic(titles):
    fees = ["-You charged me £5 extra", "-Why was my account charged twice?", "-I was charged for a free trial"]
    power = ["-It will not charge from USB", "-Takes all night to charge the battery", "+Plug it in and it charges"]
    assert titles(fees) + titles(power) == ["Fees", "Charging"]


@pytest.mark.parametrize(
    "answers",
    [
        ["+No hidden fees", "+There are no hidden fees", "+Never any hidden fees"],
        ["+Without additives", "+Comes without additives", "+Free of additives"],
        ["+I never had a problem", "+Never any issues", "+Not a single problem"],
    ],
)
def test_a_title_does_not_name_what_people_say_is_absent(titles, answers):
    assert titles(answers)[0].startswith("No ")


def test_a_fault_does_not_name_a_topic_of_praise(titles):
    [title] = titles(["+They solved my problem", "+Problem sorted at once", "+My issue was put right"])
    assert not {"problem", "problems"} & set(title.lower().split())


def test_a_short_answer_that_most_gave_is_its_own_title(titles):
    assert titles(["-Too hot"] * 9, ["-Too cold"] * 9) == ["Too hot", "Too cold"]


def test_topics_that_want_one_title_are_told_apart(titles):
    first, second = titles(["+Amazing", "+Simply amazing", "+So amazing"], ["+Superb", "+Just superb", "+All superb"])
    assert {first, second} == {"General praise", "General praise (“superb”)"}


def test_the_theme_alone_is_no_title(titles):
    answers = ["-The museum has no lift", "-A museum needs a lift", "-The museum lift was shut", "-Poor museum"]
    assert "museum" not in titles(answers, theme="museums")[0].lower().replace("museum lift", "")


def test_a_brand_that_a_column_gives_is_no_title(titles):
    answers = [f"-{text} with Zorbair" for text in ("Bad snacks", "No snacks left", "Stale snacks", "Never again")]
    [title] = titles(answers, fields=lambda _: {"airline": "Zorbair"})
    assert "snack" in title.lower()
    assert "zorbair" not in title.lower()


def test_another_language_gets_a_typical_answer(titles):
    answers = ["-La consegna è arrivata tardi", "-Consegna lentissima", "-Aspetto ancora la consegna"]
    assert f"-{titles(answers)[0]}" in answers


def test_a_group_lists_the_subjects_of_its_largest_topics_first(written):
    assert written(PIN, REFUNDS, BATTERY, groups=[[0, 1], [2]]).group_titles == [
        "Refunds and PIN",
        "Battery life overall",
    ]


def test_a_theme_keeps_its_title_even_without_members(titles):
    themes = [Theme("a", "Money back"), Theme("b", "Refunds"), None]
    first, second, third = titles(PIN, [], REFUNDS, themes=themes)
    assert (first, second) == ("Money back", "Refunds")
    assert third.startswith("Refund")
    assert third != second
