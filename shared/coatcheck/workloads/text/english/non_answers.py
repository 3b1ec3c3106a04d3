"""Recognises an answer that says nothing. The phrases are model-compiled."""

import re
import unicodedata

from coatcheck.workloads.text.english import words
from coatcheck.workloads.text.reading.placeholders import is_placeholder

REFUSALS = words.NO | {"not really", "no thanks", "no, thanks", "not at this time", "not yet"}

# The patterns see lower-case words without punctuation, so "don't" is "dont". An underscore stands for a space.
_NOTHING = r"(?:nothi?n\w{0,2}|nuthin|none?|nowt|nil|nada|not_(?:a_thing|(?:very_)?much|a_lot|a_great_deal|anything))"
_REMARKS = r"(?:comments?|suggestions?|feedback|remarks?|opinions?|thoughts|ideas?|clue)"
_TO_SAY = r"(?:to_(?:add|say|report|note|mention|suggest|share|offer|make|give|comment(?:_on)?))"
_DO_NOT, _CANNOT = r"(?:dont|do_not)", r"(?:cant|cannot|can_not|couldnt|could_not|unable_to)"

_LEFT_BY_A_TOOL = r"""
    null | nan | undefined | unknown | missing(?:_value)? | (?:left_)?blank | unanswered | refused | declined | redacted
    | (?:question_|respondent_)?skip(?:ped)?(?:_(?:this_)?question)?
    | no_(?:answer|response|comments?|(?:reply|data|text|value|feedback)(?=_\w))
        (?:_(?:was_)?(?:given|provided|entered|recorded|left|made|available))?
    | (?:question_)?(?:not|none|nothing)_(?:answered|asked|given|provided|stated|specified|entered|recorded|written)
    | (?:respondent_|user_)?(?:did_not|didnt)_(?:answer|respond|comment|say|specify) | seen_but_unanswered
    | (?:please_)?(?:type|enter|write)_(?:your_)?(?:answer|text|comments?|response)(?:_here)? | type_here
    | your_answer(?:_here)? | tb[acd]
"""
_NOTHING_TO_SAY = rf"""
    n_?a | not_ap+lic\w+ | (?:does_not|doesnt)_apply
    | no+ | nope | nah | not_(?:really|yet|now|especially)
    | not(?=_(?:at_th|at_present|right_now|for_(?:now|the)|so_far))
    | (?:(?:i_have|ive|i_got|have|theres|there_is)_(?:got_)?)?(?:
        {_NOTHING}(?:_(?:specific|obvious|particular|much|of_note))?(?:_{_TO_SAY})?
        | (?:no|none|nothing)_{_REMARKS}(?:_(?:{_TO_SAY}|needed))? )
    | (?:i_)?(?:{_DO_NOT}_have|havent(?:_got)?|have_not_got)_(?:any(?:thing)?|much|(?:any?_|a_)?{_REMARKS})
        (?:_{_TO_SAY})?
    | (?:{_NOTHING}|not)_(?:that_)?(?:
        i_(?:can|could)_(?:think_of|recall|remember) | i_know_of | (?:im|i_am)_aware_of | (?:comes?|springs?)_to_mind )
    | (?:i_)?{_CANNOT}_(?:think(?:_of_(?:any(?:thing)?|a_thing|one))?|say|comment|remember|recall|tell_you)
    | (?:i_)?{_DO_NOT}_(?:no|know(?:_what_to_(?:say|write|put))?|think_so|remember) | idk | dk | dunno
    | (?:im_|i_am_)?(?:not_sure|unsure)
    | (?:i_|id_|i_would_)?(?:prefer|rather|decline[ds]?|refuse[ds]?|{_DO_NOT}_(?:wish|want))_(?:not_)?(?:to_)?
        (?:say|answer|comment|respond) | pass
"""
_SAID_ELSEWHERE = r"""
    ditto | already_(?:answered|said|stated|covered)
    | (?:please_)?(?:see|as|same_as|as_per|refer_to)_(?:(?:stated|mentioned|described|said|my|the)_)?
        (?:above|before|previous(?:ly)?|earlier|last(?=_(?:answer|comment|response|question))|q(?:uestion)?_?\d+)
        (?:_(?:answer|comment|response|question|entry)s?)?
"""
_FILLER = r"""
    (?:this_is_)?(?:just_|only_)?(?:a_)?test(?:_(?:answer|response|comment|entry))?(?:_?\d+)?(?:_(?:please_)?ignore)?
    | testing(?:_testing)*(?:_\d+)+ | testing(?:_testing)+ | just_testing | x+ | blah? | yada | asdf\w*
"""
# These may stand beside a non-answer, but are none by themselves.
_HEDGE = r"""
    really | honestly | absolutely | actually | sorry | tbh | to_be_honest | um+ | erm | hm+
    | (?:thanks|thank_you)(?:_(?:so|very)_much)? | (?:for|from)_(?:me|us) | in_(?:my|our)_case | on_this_occasion
    | at_all | whatsoever | in_particular | off_?hand | yet | so_far | currently | today | atm | at_present
    | (?:for|right)_now | (?:at|for)_(?:this|the)_(?:time|point|stage|moment|minute)
"""
_INNER_HEDGE = re.compile(r"(?<= )(?:else|more|further|other|additional|honestly) |(?<!^not )(?<= )really ")
_PHRASES = rf"(?:(?:{_HEDGE})_)*(?:(?:{_NOTHING_TO_SAY}|{_SAID_ELSEWHERE})_(?:(?:{_HEDGE})_)*){{1,4}}"
# It must match the whole answer, so "nothing works" and "no parking" are answers. The three kinds do not mix, so
# "nothing missing" and "no test" are answers too.
_NON_ANSWER = re.compile(rf"{_PHRASES}|(?:{_LEFT_BY_A_TOOL})_|(?:(?:{_FILLER})_)+".replace("_", "[ ]"), re.VERBOSE)
_EMOTICON = re.compile(r"[:;=]['-]?[()/|]|\(:|[$£€]")
_MAX_WORDS = 16


def is_non_answer(text: str) -> bool:
    text = text.casefold().strip()
    parts = re.findall(r"[^\W_]+", re.sub(r"['’`´]", "", text))
    if not parts:
        is_emoji = any(unicodedata.category(char) == "So" for char in text.replace("\ufffd", ""))
        return not (is_emoji or _EMOTICON.search(text))
    if is_placeholder(text):
        return True
    return len(parts) <= _MAX_WORDS and _NON_ANSWER.fullmatch(_INNER_HEDGE.sub("", " ".join(parts) + " ")) is not None
