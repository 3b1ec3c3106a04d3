import re

import pytest
from markdown_it import MarkdownIt

from coatcheck.workloads.text.topics.topic import Theme

NAMES = {"baseline": "*Spring*", "comparison": "<i>Autumn</i>"}


def numbered(answer, count):
    return [f"{answer} in room {number}." for number in range(count)]


def test_each_recurring_point_has_its_count_and_a_quote_that_shows_it(written):
    answers = numbered("-Damp towels", 9) + numbered("-One towel", 3) + numbered("-A broken kettle", 5)
    answers += numbered("-The lamp was on", 1) + numbered("-It was too much", 30)
    [wording] = written(answers, themes=[Theme("a", "Rooms")]).clusters
    points = re.findall(r"\*\*(\d+)\*\* mention “(\w+)” \(“(.+?)”\)", wording.insights[1])

    assert [int(count) for count, _, _ in points] == [12, 5]
    assert all(word.removesuffix("s") in quote.lower() for _, word, quote in points)


def test_the_smaller_side_is_counted_and_quoted(written):
    [wording] = written(numbered("+A lovely view", 8) + numbered("-A dirty carpet", 3)).clusters
    assert wording.insights[-1].startswith("One of the **3** negative comments reads “A dirty carpet")


def test_no_quote_is_given_a_side_that_its_words_do_not_show(written):
    [wording] = written(numbered("+A lovely view", 8) + numbered("-We stayed", 3)).clusters
    assert "negative comments reads" not in " ".join(wording.insights)


@pytest.mark.parametrize(
    "worse",
    [
        "because the shower ran cold every morning",
        "The shower ran cold every morning and the",
        "The the shower ran cold/hot , also.Then it stop",
        "The fucking shower ran cold every morning.",
        "Mr Okonedo said the shower ran cold every morning.",
    ],
)
def test_a_tidy_sentence_that_needs_no_mask_is_quoted_first(written, worse):
    tidy = "The shower ran cold every single morning."
    assert written([f"-{worse}", f"-{tidy}"]).clusters[0].quotes[0] == tidy


def test_two_quotes_do_not_make_the_same_point(written):
    answers = ["-The pool closes early on Sundays.", "-Why the pool closes early is beyond me.", "-The sauna is dirty."]
    quotes = written(answers).clusters[0].quotes
    assert sorted("pool" in quote for quote in quotes) == [False, True]


def test_a_comparison_uses_the_names_of_the_sets_as_text(written):
    shared, new = numbered("-Damp towels", 4) + numbered(">-Damp towels", 6), numbered(">-No kettle", 3)
    for wording in written(shared, new, set_names=NAMES).clusters:
        html = MarkdownIt().render("\n\n".join(wording.similarities + wording.differences))
        assert set(re.findall(r"<(\w+)", html)) == {"p", "strong"}
        assert "*Spring*" in html
        assert "&lt;i&gt;Autumn&lt;/i&gt;" in html
        assert not re.search("baseline|comparison", html)


def test_a_shift_in_tone_and_in_words_shows_although_the_share_holds(written):
    answers = numbered("+Fresh food", 20) + numbered(">-Stale food", 20)
    share, tone, word = written(answers, themes=[Theme("a", "Food")]).clusters[0].differences

    assert "no significant change" in share
    assert "**more negative**: negative comments are **0 of 20** in the baseline and **20 of 20**" in tone
    assert word.startswith(("Mentions of “fresh” differ", "Mentions of “stale” differ"))


@pytest.mark.parametrize("answers", [["-Damp towels", ">=n/a"], ["=n/a", ">-Damp towels"]])
def test_a_set_without_answers_has_no_share(written, answers):
    [wording] = written(answers).clusters
    assert "Nobody answered in the " in wording.differences[1]
    assert "%" not in " ".join(wording.differences)


def test_a_theme_that_nobody_raises_says_so(written):
    themes = [Theme("a", "Towels"), Theme("b", "Noise")]
    alone = written(["-Damp towels"], [], themes=themes, groups=[[0, 1]]).clusters[1]
    compared = written(["-Damp towels", ">-No towels"], [], themes=themes).clusters[1]

    assert (alone.quotes, alone.insights) == ([], ["**0 of 1 comment** raise this."])
    assert compared.similarities == ["No comment in the baseline or in the comparison raises this."]
    assert "(0 of 1)" in compared.differences[0]
