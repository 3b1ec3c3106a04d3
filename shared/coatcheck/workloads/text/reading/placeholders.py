"""Recognises what fills a cell without being language: missing-value codes, spreadsheet errors and mashed keys."""

import re
from itertools import pairwise

_CODE = re.compile(
    r"""'?(?: [-−]\d+ | 99+[6-8]? | 777+ | 888+ )(?:[.,]0+)?  # missing values in survey and statistics tools
    | \#[¡¿]?(?: n/[ad] | nv | div/0 | name | value | ref | num | null | spill | calc | error | field | blocked
              | getting_data | wert | bezug | zahl | nom | valeur | nombre | valor | nome | valore | rif
              | naam | waarde )[!?]?
    | err:\d{3} | \\n
    | \[[a-z][a-z /_-]{1,24}\] | <[a-z][a-z /_-]{1,24}> | \((?:empty|deleted|removed|no\ \w+|not\ set)\)
    | \$\{[^{}]*\} | \{\{[^{}]*\}\}  # a template's field that was never filled
    | ([a-ln-z])\1{2,} | [a-xz] | abc(?:d(?:ef?g?)?)? | xyz | 123(?:4(?:5(?:67?8?9?0?)?)?)? | lorem\ ipsum\b.*
    """,
    re.VERBOSE | re.DOTALL,
)
_TOP, _HOME, _BOTTOM = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_SWEEPS = [keys for row in (_TOP, _HOME, _BOTTOM) for keys in (row, row[::-1])]
_NEIGHBOURS = {pair for keys in _SWEEPS for pair in pairwise(keys)}
_FOUR_IN_A_ROW = re.compile("|".join(keys[i : i + 4] for keys in _SWEEPS for i in range(len(keys) - 3)))
# Shorter strings of neighbouring keys or of consonants are often words or acronyms, such as "fewer" and "HTTPS".
_MIN_MASH_LENGTH = 6


def is_placeholder(text: str) -> bool:
    """The text is in lower case, and trimmed."""
    if _CODE.fullmatch(text):
        return True
    runs = re.findall(r"[a-z]+", text) if text.isascii() else []
    return bool(runs) and all(map(_is_mashed, runs))


def _is_mashed(letters: str) -> bool:
    if len(letters) >= 3 and any(letters in keys for keys in (_HOME, _HOME[::-1], _BOTTOM, "qwe")):
        return True
    keys = re.sub(r"(.)\1+", r"\1", letters)  # "Grrrrr" and "sooooo" are drawn out, not mashed.
    if len(keys) < 4:
        return False
    neighbours = sum(pair in _NEIGHBOURS for pair in pairwise(keys)) / (len(keys) - 1)
    if len(keys) < _MIN_MASH_LENGTH:
        return _TOP.startswith(keys) or (neighbours >= 0.5 and set(keys) <= set(_HOME) - {"a"})
    at_home = sum(key in _HOME for key in keys) / len(keys)
    return (
        (neighbours > 0.7 and _FOUR_IN_A_ROW.search(keys) is not None)
        or not re.search(r"[aeiouy]", keys)
        or (at_home >= 0.75 and re.search(r"[sdfghjkl]{4}", keys) is not None)
        or (neighbours > 0.5 and re.fullmatch(r"(.{2,4})\1+.{0,2}", keys) is not None)
    )
