"""Swearing, insults and slurs. The list is model-compiled."""

import re

ABUSE = re.compile(
    r"""(?<![\w*])(?:
        \w{0,10}f+u+c+k\w{0,10} | f[c*\#@]{1,3}k\w{0,5} | fuk\w{0,5} | (?:bull|horse|dip|bat)?sh[i1!*]t(?!ake)\w{0,6}
      | (?:f|s|sh|c|b|a)\*{2,6}\w{0,4}(?!\*) | piss(?:ed|ing)? | (?:dumb|jack)ass(?:es)? | ass | crap(?:py)?
      | (?: cunt | twat | wanker | tosser | bastard | bitch(?:e|y|ing)? | arse | a(?:rse|ss)hole | dickhead | (?-i:dick)
          | douche(?:bag)? | bollock | bellend | knobhead | cocksucker | slut | whore | skank | scum(?:bag)?
          | idiot | moron | imbecile | cretin | retard(?:ed)? | spastic | spaz | (?:stupid|fat|silly|lazy)\ (?:cow|pig)
          | n[i1]gg(?:er|a) | coon | paki | chink(?!\ (?:of|in)) | gook | spic | wetback | kike | raghead | wog
          | towelhead | pikey | gyppo | darkie | beaner | fag(?:got)? | dyke | tranny | trannie | poof(?:ter)? | shemale
        )s?
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)
