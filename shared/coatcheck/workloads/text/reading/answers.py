"""From the request's sentences to the distinct answers that are worth analysing."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.models import Sentence, SetName, TextRequest

# Model-compiled. It must match a whole answer, so "nothing works" and "no parking" are answers.
_NON_ANSWER = re.compile(
    r"""(?:(?:
        n\ ?a | nil | null | nan | none | nothing | nowt | no | nope | nah | idk | dunno | unsure | blank | skip | pass
        | test | x+ | asdf\w* | ditto | not\ (?:applicable|sure|really) | no\ (?:idea|opinion|thanks)
        | (?:no|none|nothing)\ (?:(?:further|other|more|additional)\ )?(?:comments?|suggestions?|feedback)
        | no\ (?:answer|response|comments?)(?:\ (?:given|provided|entered|recorded|to\ (?:add|make)))?
        | (?:not|none)\ (?:answered|given|provided|stated|specified) | left\ blank | skipped | unanswered
        | (?:i\ (?:d\ |would\ )?)?(?:prefer|rather|decline[ds]?)\ (?:not\ )?(?:to\ )?(?:say|answer|comment|respond)
        | not\ (?:at\ (?:this\ (?:time|point|stage)|the\ moment|present)|right\ now|for\ now)
        | (?:i\ have\ )?(?:none|nothing|not)\ (?:(?:else|more|further|much)\ )?(?:
            to\ (?:add|say|report|note|mention|suggest|share|comment(?:\ on)?) | of\ note
            | (?:that\ )?(?:i\ (?:can\ (?:think\ of|recall)|know\ of)|(?:comes?|springs?)\ to\ mind))
        | (?:none|nothing)\ (?:else|more|further|much|specific|in\ particular)
        | (?:i\ )?(?:don\ ?t|do\ not)\ (?:really\ )?know | (?:i\ )?can\ ?(?:t|not)\ think\ of\ any(?:thing)?
        | i\ (?:m|am)\ not\ sure | i\ have\ no\ (?:idea|comments?) | (?:see|as|same\ as)\ (?:above|before|previous)
    )\ (?:(?:really|at\ all|at\ the\ moment|at\ this\ time|at\ present|(?:for|right)\ now
        |sorry|thanks|thank\ you)\ )?){1,3}""",
    re.VERBOSE,
)
_REFUSALS = words.NO | {"not really", "no thanks", "no, thanks", "not at this time"}


class Comment(NamedTuple):
    """An id counts apart in each set."""

    set: SetName
    id: str


class Row(NamedTuple):
    comment: Comment
    text: str
    file_columns: tuple[str, ...] = ()
    file_cells: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Answer:
    """All the sentences that differ only in case, spacing and a closing stop."""

    text: str
    """The commonest spelling."""
    rows: list[Row]

    @property
    def comments(self) -> frozenset[Comment]:
        return frozenset(row.comment for row in self.rows)

    @cached_property
    def plain(self) -> str:
        """The words in lower case, with a space on both sides of each."""
        return f" {' '.join(words.split(self.text.lower()))} "

    @property
    def words(self) -> list[str]:
        return self.plain.split()

    def mentions(self, term: str) -> bool:
        return f" {term} " in self.plain or f" {term}s " in self.plain

    @property
    def readable(self) -> str:
        """The text for the model, which knows no emoji but can read their names."""
        return self.text if self.words else " ".join(unicodedata.name(char, "") for char in self.text[:20]).lower()


def rows_of(request: TextRequest) -> list[Row]:
    """In input order: a file's own, else the baseline first."""
    sets: dict[SetName, list[Sentence]] = {"baseline": request.baseline, "comparison": request.comparison or []}
    items = sorted(((name, item) for name in sets for item in sets[name]), key=lambda pair: pair[1].file_row or 0)
    columns = tuple(request.file_columns or ())
    return [Row(Comment(name, item.id), item.sentence, columns, tuple(item.file_cells or ())) for name, item in items]


def distinct_answers(rows: Iterable[Row]) -> list[Answer]:
    """Without non-answers, and in an order that owes nothing to the input's."""
    equal: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        equal[" ".join(row.text.casefold().split()).rstrip(".! ")].append(row)
    # Where people often say a bare "Yes", the question was a closed one, and "No" answers it.
    yeses = sum(len(equal.get(word, ())) for word in words.YES)
    closed = yeses >= max(2, 0.02 * sum(map(len, equal.values())))
    return [
        Answer(_commonest_spelling(same), same)
        for key, same in sorted(equal.items())
        if (closed and key in _REFUSALS) or not is_non_answer(key)
    ]


def is_non_answer(text: str) -> bool:
    parts = re.findall(r"[^\W_]+", text.casefold())
    if not parts:
        return not any(unicodedata.category(char) == "So" for char in text)  # an emoji says something
    return _NON_ANSWER.fullmatch(" ".join(parts) + " ") is not None


def ids_of(comments: Iterable[Comment]) -> list[str]:
    """Sorted, with "9" before "10"."""
    return sorted({comment.id for comment in comments}, key=lambda id: (len(id), id))


def _commonest_spelling(rows: list[Row]) -> str:
    spellings = Counter(row.text.strip() for row in rows)
    return min(spellings, key=lambda text: (-spellings[text], text.isupper(), text))
