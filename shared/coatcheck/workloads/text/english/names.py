"""Finds people's names, from lists, capitals and the words around them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from coatcheck.workloads.text.english import lexicon, words

_TITLE = r"mr|mrs|ms|mx|dr|prof|sgt|rev|(?-i:Miss|Sir|Dame)"
_ROLE = r"""nurse doctor professor sister matron midwife surgeon consultant physio paramedic carer driver courier boss
    manager supervisor colleague agent advis[eo]r assistant rep waiter waitress server barista chef host guide coach
    trainer instructor teacher tutor lecturer engineer mechanic plumber cleaner worker officer pc captain cashier owner
    \w{3,12}(?:ist|ician) lady gentleman guy girl son daughter wife husband partner friend mum mother dad father"""
_INTRODUCTION = r"""named|called|(?:thanks?|thank\ you|thankyou|kudos|shout\ ?out)(?:\ to)?|regards|sincerely|dear|hi
    |hello|cheers|(?:spoke|speak|spoken|speaking|talked|dealt|chat|chatted|meeting)\ (?:to|with)
    |(?:served|seen|helped|treated|greeted)\ by|ask(?:ed)?\ for"""
_PERSON_DOES = r"""said|told|explained|helped|shouted|listened|greeted|ignored|apologi[sz]ed|deserves|looked\ after|who
    |(?:\w{2,12}ed|took|gave|made|kept)\ (?:me|us|our)|(?:from|in|at|on)\ (?:\w{2,12}\ ){1,3}(?:said|told|promised)
    |(?:is|was|were|has\ been)\ (?:\w{2,10}\ )?(?:rude|kind|(?:un)?helpful|(?:un)?friendly|polite|patient|caring
    |lovely|(?:un)?professional|knowledgeable|attentive|dismissive|courteous|supportive|understanding|a\ star)"""

_TITLED = re.compile(rf"\b(?:(?:{_TITLE})\b\.?|(?:my|her|his|whose) name(?: is| was|'s)|name:)\s{{0,2}}", re.I)
_AFTER_TITLE = re.compile(f"{_TITLED.pattern}$", re.I)
_AFTER_CUE = re.compile(rf"\b(?:{'|'.join(_ROLE.split())}|{_INTRODUCTION})[\s,:(-]{{1,3}}$", re.I | re.X)
_BEFORE_CUE = re.compile(rf",?\ (?:{_PERSON_DOES})\b", re.I | re.X)
_AFTER_ARTICLE = re.compile(r"\b(?:the|an?|this|my|our|in|at|on|st\.?|saint|san|new|queen|king) $", re.I)
_BEFORE_PLACE = re.compile(r" (?:Hospital|Centre|Center|Hotel|School|Road|Street|Airport|ward)\b")
_BEFORE_MODEL = re.compile(r" [A-Z]{0,2}\d")
_BEFORE_VERB = re.compile(r" (?:is|was|has|had|did|went|came|took|gave|made|\w{2,12}ed)\b")
_VERB_FORM = re.compile(r"...(?:ed|ly|es)$")
_OPENING = re.compile(r"(?:^|[.!?:\n])[\s\"“'(*-]*$")
_JOINT = re.compile(r" (?:(?:van|von|der?|den|da|di|del|la|le|bin|al|el) ){0,2}", re.I)
_AND = re.compile(r" (?:and|&) |, ")
_WORD = re.compile(r"(?<![\w'’])[^\W\d_]++(?:-[^\W\d_]++|(?<=\b[OoDd])['’][^\W\d_]{3,}+){0,3}(?!\w)")
_CONTEXT = 30
_MAX_WORDS = 4
_ACRONYM_LENGTHS = (2, 3)

Span = tuple[int, int]


class NameFinder:
    """Learns from a survey's texts which words are ordinary there, and which are names."""

    def __init__(self, texts: Iterable[str]) -> None:
        texts = list(texts)
        self._uses = Counter(_WORD.findall("\n".join(texts)))
        self._learned: frozenset[str] = frozenset()
        # Only a text with a title, or with a capital on an unknown word, can teach a name.
        telling = {word for word in self._uses if _capitalised(word) and not self.is_ordinary(word.lower())}
        telling |= {word for word in self._uses if re.fullmatch(_TITLE, word, re.I)}
        teachers = (text for text in texts if not telling.isdisjoint(_WORD.findall(text)))
        found = {word.lower() for text in teachers for span in self.find(text) for word in _WORD.findall(text, *span)}
        self._learned = frozenset(word for word in found if len(word) > 2 and not self.is_ordinary(word))

    def is_ordinary(self, word: str) -> bool:
        """Whether a lower-case word is known, or this survey writes it so more often than with a capital."""
        return lexicon.is_known(word) or (not self._is_name(word) and self._uses[word] > self._uses[word.title()])

    def find(self, text: str) -> Iterator[Span]:
        found = list(_WORD.finditer(text))
        titled = {title.end() for title in _TITLED.finditer(text)}
        index, end = 0, 0
        while index < len(found):
            first = found[index]
            may_start = self._may_start(first[0]) or first.start() in titled
            run = self._run(text, found[index : index + _MAX_WORDS]) if may_start else []
            if run and self._names_someone(text, run, bool(end and _AND.fullmatch(text, end, first.start()))):
                end = run[-1].end()
                yield first.start(), end
                index += len(run)
            else:
                index += 1

    def _is_name(self, word: str) -> bool:
        return word.partition("-")[0] in lexicon.NAMES or word in self._learned

    def _may_start(self, word: str) -> bool:
        """A quick test that most words fail. Only after a title can one of those start a name."""
        lower = word.lower()
        return self._is_name(lower) or (
            word != lower and (len(word) == 1 or lower in lexicon.WORD_NAMES or not self.is_ordinary(lower))
        )

    def _run(self, text: str, following: list[re.Match[str]]) -> list[re.Match[str]]:
        """The first word, and those after it that could belong to the same name."""
        run = following[:1]
        for word in following[1:]:
            gap, lower = text[run[-1].end() : word.start()], word[0].lower()
            after_initial = len(run[-1][0]) == 1 and gap in (".", ". ")
            capital = word[0][0].isupper() and (lower in lexicon.WORD_NAMES or not self.is_ordinary(lower))
            capital &= _capitalised(word[0]) or len(lower) not in _ACRONYM_LENGTHS
            if (after_initial or _JOINT.fullmatch(gap)) and (capital or self._is_name(lower)):
                run.append(word)
        return run

    def _names_someone(self, text: str, run: list[re.Match[str]], listed: bool) -> bool:
        """`listed` says that it follows another name, as in "Ann and Bo"."""
        word, start, end = run[0][0], run[0].start(), run[-1].end()
        lower, before = word.lower(), text[max(0, start - _CONTEXT) : start]
        if re.fullmatch(_TITLE, word, re.I):
            return False
        if len(word) == 1:
            return len(run) == 2 and _capitalised(run[1][0]) and word.isupper() and text[run[0].end()] == "."
        unknown, also_name = not self.is_ordinary(lower), lower in lexicon.WORD_NAMES
        if title := _AFTER_TITLE.search(before):
            if _capitalised(word):
                return unknown or also_name or (lower not in words.STOP_WORDS and "." not in title[0])
            is_word = lexicon.is_known(lower) or _VERB_FORM.search(lower)
            return not is_word or (also_name and lower not in words.STOP_WORDS)
        if _BEFORE_PLACE.match(text, end):
            return False
        if self._is_name(lower):
            return True
        if not (_capitalised(word) and (unknown or also_name)):
            return False
        if _AFTER_CUE.search(before) or listed:
            return True
        if _AFTER_ARTICLE.search(before) or _BEFORE_MODEL.match(text, end):
            return False
        if _BEFORE_CUE.match(text, end) or (len(run) > 1 and lower not in words.STOP_WORDS):
            return True
        if _OPENING.search(before):
            return also_name and unknown and bool(_BEFORE_VERB.match(text, end))
        return also_name and (unknown or not _beside_capital(before, text[end : end + 2]))


def _capitalised(word: str) -> bool:
    return word[0].isupper() and not word.isupper()


def _beside_capital(before: str, after: str) -> bool:
    """In a heading or a product's name every word has a capital, so that one more says nothing."""
    return after[1:].isupper() or before.rstrip().rpartition(" ")[2][:1].isupper()
