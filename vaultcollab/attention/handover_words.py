"""The person's words for giving work to another agent, such as 换 Codex or "give it to Codex". Pure."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.attention.meaning import plain_words
from vaultcollab.format.names import USER, match_name
from vaultcollab.format.patterns import regex

_LONGEST = 200
_IN_CHINESE = regex(
    r"(?:那就?|就|请|請|先)?(?:把?(?P<what>.{1,120}?) ?)??"
    r"(?:[换換][成给給]?|[转轉]交?[给給]|交[给給]|改派[给給]?|改[给給]|(?P<everyday>[让讓给給]))(?P<who>.{1,40}?)"
    r"(?:[来來去]?(?:重?做|[试試]{2}|[处處]理|[继繼][续續]|接手)|[来來])?[吧啊]?(?:,? ?[谢謝]{2})?"
)
_IN_ENGLISH = regex(
    r"(?:please |then |just )?(?:hand|give|pass|assign|reassign|switch|handover) (?:(?P<what>.{1,120}) )?"
    r"to (?P<who>.{1,40}?)(?: instead)?(?:,? (?:please|thanks))?"
)
_THE_ONE_AT_HAND = regex(
    r"(?:[这這那]个?|它|它们|都|全部?|it|this|that|them|all|everything|the|over|to|one|tasks?|任[务務]| )*+"
)


class HandoverWish(NamedTuple):
    agent: str
    title: str = ""  # of the task, unless it is the one at hand
    is_outright: bool = True  # else the words may as well answer "who is to do this part?"


def handover_in(words: str, agents: Sequence[str]) -> HandoverWish | None:
    """Only if they say nothing else."""
    plain = plain_words(words[: _LONGEST + 1])
    for pattern in (_IN_CHINESE, _IN_ENGLISH) if len(words) <= _LONGEST else ():
        said = pattern.fullmatch(plain)
        if said and (agent := match_name(said["who"], agents)) and agent != USER:
            return HandoverWish(agent, _title_in(said), not said.groupdict().get("everyday"))
    return None


def _title_in(said: re.Match[str]) -> str:
    what = (said["what"] or "").removesuffix(" over").strip("“”\"'「」《》 ")
    return "" if _THE_ONE_AT_HAND.fullmatch(what) else what
