"""Recognises an answer that says nothing."""

import re
import unicodedata

from coatcheck.workloads.text.english import words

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
REFUSALS = words.NO | {"not really", "no thanks", "no, thanks", "not at this time"}


def is_non_answer(text: str) -> bool:
    parts = re.findall(r"[^\W_]+", text.casefold())
    if not parts:
        return not any(unicodedata.category(char) == "So" for char in text)  # an emoji says something
    return _NON_ANSWER.fullmatch(" ".join(parts) + " ") is not None
