"""Finds contact details and identifiers by their shape. Every repeat is bounded, so the time is linear."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coatcheck.workloads.text.english import words


class Detail(NamedTuple):
    start: int
    end: int
    kind: str


_NO_STREET_NAME = "|".join(sorted(words.FUNCTION_WORDS | words.VAGUE)) + r"|(?:mile|km|lane|star|second|way|car)s?"
_STREET_NAME = rf"(?:(?!(?:{_NO_STREET_NAME})\b)(?:[^\W\d][\w'’-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th))\.?\ ){{1,3}}"
# The second kind are everyday words too, so they need their capital or the end of the clause.
_STREET = rf"""{_STREET_NAME}(?:street|st|road|rd|avenue|ave|lane|ln|boulevard|blvd|crescent|terrace|highway|parkway
    |mews|(?-i:Close|Drive|Dr|Way|Court|Ct|Place|Square|Gardens|Grove|Hill|Row|Walk|Park|View|Circle|Rise|Green)
    |(?:close|drive|court|gardens|grove)(?=[,.]|$))\b"""
_FLAT = r"(?:flat|apt|apartment|unit|suite)\.?\ \#?\d{1,4}[a-z]?"
_TOWN = r"(?-i:,\s{1,2}[A-Z][a-z]{2,20}(?:\ [A-Z][a-z]{2,20})?(?=[,.\n]|$|\ [A-Z]{1,2}[\d ]))"
_IS = r"(?:\ (?:number|no|code|id))?(?:\ is|\ was|\ in|\ with)?[\s:.\#]{1,3}"
_DATE = r"(?:\d\d?[./-]\d\d?[./-](?:\d\d){1,2}|(?:19|20)\d\d[./-]\d\d?[./-]\d\d?)"

_MAILBOX = r"(?<![\w.+-])[\w.+'-]{1,64}+"
_DOMAIN_END = r"\.\s?(?:com?|org|net|uk)\b"
_REFERENCE = r"ref|reference|order|account|booking|policy|member(?:ship)?|ticket|passport|sort|id"
_YEAR_OR_AMOUNT = r"(?:19|20)\d\d\b|\d{1,4}[a-z]{1,5}\b|\d\d?-\d\d?-\d{4}"

# Where a pattern has a group, the words before the group stay.
_PATTERNS = {
    "email": [
        rf"{_MAILBOX}@[\w-]{{1,63}}+(?:\.[a-z][\w-]{{0,62}}){{1,5}}",
        rf"{_MAILBOX}\ ?@\s?[\w-]{{1,63}}+(?:{_DOMAIN_END}){{1,2}}",
        rf"{_MAILBOX}(?:\ dot\ \w{{1,30}})?\ [(\[]?at[)\]]?\ \w{{1,63}}(?:\ [(\[]?dot[)\]]?\ \w{{2,9}}){{1,3}}",
    ],
    "handle": [r"(?<![\w@])@[^\W\d][\w.]{0,30}\w"],
    "link": [r"\b(?:https?://[\w.-]{1,100}+|(?<![.-])[\w.-]{1,100}\.com)/[^\s<>)]{0,500}[\w/]"],
    "address": [
        rf"\b(?:{_FLAT},?\s)?(?<![$£€.:/])\d{{1,5}}[a-z]?,?\s{_STREET}(?:,?\ {_FLAT})?{_TOWN}{{0,2}}",
        rf"\b(?:live|lives|living|address\ is)\ (?:(?:on|at|in)\ )?({_STREET})",
        r"\bp\.?o\.?\ box\ \d{1,6}",
    ],
    "postcode": [
        r"\b[a-z]{1,2}\d[a-z\d]?\s?\d(?!gb|tb|hz|(?-i:st|nd|rd|th))[abd-hjlnp-uw-z]{2}\b",  # United Kingdom
        r"\b(?-i:[A-Z]\d[A-Z]\ ?\d[A-Z]\d)\b",  # Canada
        rf"(?:\b(?:zip|post\ ?code|postal){_IS}|,\ (?-i:[A-Z]{{2}})\ )(\d{{4,6}}(?:-\d{{4}})?)\b",
    ],
    "card": [rf"(?:\bcard\ (?:\w{{1,8}}\ )?end(?:ing|s){_IS}|[x*]{{4}}[\ -]?)(\d{{4}})\b"],
    "date of birth": [rf"\b(?:dob|d\.o\.b|birth|born(?:\ on)?){_IS}({_DATE}|\d\d?\w{{0,2}}\ \w{{3,9}}\ \d{{4}})"],
    "number": [
        r"\b(?-i:[A-Z]{2}\d\d(?:\ ?[A-Z\d]{4}){3,7}(?:\ ?\d{1,3})?)\b",  # IBAN
        r"\b(?-i:[A-Z]{2}(?:\ ?\d\d){3}\ ?[A-D]|[A-Z]{2}\d\d\ [A-Z]{3})\b",  # National Insurance, or a number plate
        rf"\b(?:{_REFERENCE}){_IS}(?!{_YEAR_OR_AMOUNT})((?=[a-z-]{{0,8}}\d)[a-z\d][a-z\d-]{{4,30}})\b",
        rf"\b(?:pin|cvv|cvc|passcode){_IS}(\d{{3,8}})\b",
        # Letters among seven digits or more. Model numbers have fewer.
        r"(?<![\w-])(?=\d{0,30}+-?[a-z])(?=(?:[a-z-]{0,8}\d){7})(?!\d{1,5}[x-]\d{1,5}[a-z]{0,3}\b)[a-z\d-]{8,60}+",
    ],
}
_SHAPES = [(kind, re.compile(pattern, re.I | re.X)) for kind, patterns in _PATTERNS.items() for pattern in patterns]
_WORTH_A_LOOK = re.compile(r"[\d@/]|\bdot\b|\b(?:liv|address)", re.IGNORECASE)

# The first branch takes figures that identify nobody, so that the second never starts inside one.
_DIGITS = re.compile(
    rf"""(?<![\w])(?:
        (?: [$£€¥₹]\ ?\d[\d,.]{{0,15}}(?:-\d[\d,.]{{0,15}})? | {_DATE} | \d{{1,3}}(?:,\d{{3}}){{1,4}}
          | \d\d?[:.]\d\d(?:\ ?[-–]\ ?\d\d?[:.]\d\d)? | (?:19|20)\d\d(?:[\ /–-]{{1,3}}(?:19|20)\d\d){{1,9}}
          | \d{{1,3}}[03]0\ ?[-–]\ ?\d{{1,3}}[03]0 | \d{{1,4}}\.\d{{1,9}} | \d{{1,3}}(?:\ \d{{3}})?\ 000
          | [1-9]\d{{0,2}}0{{5,9}} | [1-9]\d?(?:\ [1-9]\d?\b){{3,20}}
        )(?![./-]?\d|\ \d{{3}})
        | (?P<digits>\+?\(?\d(?:[\s().–-]{{0,3}}\d){{6,40}})
    )""",
    re.VERBOSE,
)
_CARD_LENGTHS = range(14, 20)
_PHONE = re.compile(r"[+(0]|(?:1\D)?(?:\d{3}\D{1,2})?\d{3}\D\d{4}$")


def personal_details(text: str) -> Iterator[Detail]:
    """They come in no order, and may overlap."""
    if not _WORTH_A_LOOK.search(text):
        return
    for kind, shape in _SHAPES:
        yield from (Detail(*match.span(shape.groups), kind) for match in shape.finditer(text))
    for match in _DIGITS.finditer(text):
        if digits := match["digits"]:
            is_card = digits[0] in "23456" and sum(map(str.isdigit, digits)) in _CARD_LENGTHS
            yield Detail(*match.span(), "card" if is_card else "phone" if _PHONE.match(digits) else "number")
