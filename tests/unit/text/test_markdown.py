import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from coatcheck.workloads.text.writing.markdown import escaped, quoted

PIECES = [*"\\`*_[]()<>&~|!#$@:./ \na", "**", "&amp;", "<b>", "http://a.example", "\n\n# ", "](", "~~"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_renders_as_itself(text):
    _, inline, _ = MarkdownIt().enable(["strikethrough", "table"]).parse(quoted(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", f"“{' '.join(text.split())}”")]


@pytest.mark.parametrize("address", ["https://example.com", "www.example.com", "me@example.com"])
def test_a_bare_address_is_broken_up(address):
    assert address not in quoted(address)


def test_text_cannot_reverse_the_sentence_around_it():
    assert quoted("a\u202eb") == "“a b”"


def test_ordinary_punctuation_is_left_alone():
    assert quoted("It's 4.50 (too much) at 9:30: why?") == "“It's 4.50 (too much) at 9:30: why?”"


def test_a_plain_ampersand_is_left_alone():
    assert quoted("R&D & sales") == "“R&D & sales”"


@given(st.lists(st.sampled_from([*PIECES, *"-+1;", "&#38;", "1. "])).map("".join).filter(str.strip))
def test_escaped_text_is_a_plain_paragraph(text):
    opening, inline, _ = MarkdownIt().enable(["strikethrough", "table"]).parse(escaped(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]
