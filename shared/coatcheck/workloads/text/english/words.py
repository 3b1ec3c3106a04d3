"""Splitting text into words, and the little English grammar that titles need. The lists are model-compiled."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Python counts neither accents nor the vowel signs of Hebrew, Arabic, Indic and Thai scripts as parts of words.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0eff])"
_WORD = re.compile(rf"{_LETTER}+(?:['&/-]{_LETTER}+|[.,:]\d+)*")
_ENDING = re.compile(r"(?<=...)(?:ing|ied|ed|ly|ie|e|y|')?s*$")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = word_set("a an the my our your their his its this these those some any each every another")
PRONOUNS = word_set("""
    i we you he she it they me us him her them myself ourselves yourself themselves itself mine yours there here
    i'm i've i'd i'll im ive we're we've we'd we'll you're you've you'd you'll he's she's it's they're they've they'd
    they'll there's that's someone somebody something anyone anybody anything everyone everybody everything all both
""")
COPULAS = word_set("is are was were am be been being seems seem seemed feels looks")
AUXILIARIES = COPULAS | word_set("do does did have has had having will would can could shall should may might must")
NEGATIONS = word_set("""
    no not never nobody nothing none cannot can't cant won't wont don't dont doesn't doesnt didn't didnt isn't isnt
    aren't wasn't wasnt weren't hasn't hasnt haven't havent hadn't couldn't couldnt wouldn't shouldn't
""")
YES = word_set("yes yeah yep yup")
NO = word_set("no nope nah")
PREPOSITIONS = word_set("""
    of to in on at by for from with without about into onto over under through during between within across around
    after before since until till than as like via per regarding including towards upon against
""")
CONJUNCTIONS = word_set("but because although though while whilst whereas if unless when whenever which so however")
JOINERS = word_set("and or")
QUESTION_WORDS = word_set("what what's whats why how who whom whose where where's that whether")
FILLERS = word_set("""
    very really so quite just also even still always extremely absolutely totally completely definitely actually
    simply honestly basically generally overall pretty rather fairly incredibly super truly such only already again
    now then ever yet please thanks thank maybe perhaps sometimes often usually currently recently today yesterday
    etc hi hello hey oh yes ok okay though anyway anymore either
""")
DEGREES = word_set("too more less much many most few fewer enough lot lots bit little far way well own other same")
PARTICLES = word_set("up down out off back away")
# Verbs that frame a point, as in "I need to know the fee", and are no part of it.
FRAMING = word_set("""
    think thought believe guess wish hope want wants wanted need needs needed know tell let say said wondering wonder
    like try trying tried able possible going get gets got getting see give find found feel felt doing done
""")
# Frequent verbs that no ending gives away.
VERBS = word_set("""
    take takes took taken come comes came go goes went gone gave gives given make makes made keep keeps kept seen saw
    send sent put told says spoke speak bring brought left lost met ran ate bought paid heard knew became arrive ask
""")
PRAISE = word_set("""
    good great excellent amazing brilliant fantastic wonderful superb outstanding perfect lovely nice fine awesome
    decent best fast quick prompt fair easy simple clear clean fresh tasty delicious friendly polite courteous kind
    caring pleasant professional efficient competent thorough calm gentle cheerful honest accurate sturdy smooth safe
    convenient punctual reassuring helpful attentive supportive reliable comfortable beautiful
""")
BLAME = word_set("""
    bad poor terrible awful horrible dreadful worst mediocre weak slow late expensive pricey unfair difficult unclear
    confusing dirty messy stale rotten bland soggy noisy crowded unfriendly rude unprofessional inefficient inaccurate
    wrong incorrect broken damaged missing faulty flimsy buggy laggy clunky boring dull annoying disappointing
    disappointed frustrating overpriced outdated unsafe inconvenient unhelpful unreliable uncomfortable
""")
_OTHER_ADJECTIVES = word_set("""
    strong early long short high low big small large tiny huge cheap steep hard cold hot warm dry loud quiet busy
    funny limited understanding necessary better worse
""")
ADJECTIVES = PRAISE | BLAME | _OTHER_ADJECTIVES
# Nouns that name no subject by themselves.
VAGUE = word_set("""
    time times thing things day days week weeks hour hours minute minutes month months year years people person
    min mins hr hrs one ones two three four five ten first last next end part point case kind sort fact ease stuff
    item items quality
""")
# Words that make no point by themselves.
EMPTY = word_set("good great nice fine best bad better thank time thing one way bit lot first last next")
# Opinions with no subject.
_VERDICT_WORDS = word_set("good great excellent amazing perfect nice fine bad poor terrible awful disappointing")
VERDICTS = (
    *(form.format(word) for word in sorted(_VERDICT_WORDS) for form in ("{}", "It was {}.", "very {}")),
    *("I love it", "I hate it", "Thank you", "I am happy with it", "I am not happy with it"),
)
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | AUXILIARIES | NEGATIONS | PREPOSITIONS | CONJUNCTIONS | JOINERS | QUESTION_WORDS | FILLERS
)
STOP_WORDS = FUNCTION_WORDS | DEGREES | PARTICLES | FRAMING


def split(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def listed(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def is_adjective(word: str) -> bool:
    return word in ADJECTIVES or (len(word) > 6 and word.endswith(("ful", "less", "ous", "able", "ive")))


def stems(words: Iterable[str]) -> frozenset[str]:
    """The content words among lower-case words, cut so that "crash", "crashes" and "crashing" are one."""
    return frozenset(_stem(word) for word in words if word not in STOP_WORDS)


def stems_in(text: str) -> frozenset[str]:
    return stems(split(text.lower()))


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:6]
