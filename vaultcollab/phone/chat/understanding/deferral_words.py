"""Whether a message puts a task off, lets it start, or pauses or removes a schedule. Pure.

Such words count only where they name one that they can be meant for. Otherwise they are talk.
"""

import re
from enum import Enum
from typing import NamedTuple

from vaultcollab.attention.meaning import widths_evened
from vaultcollab.format.patterns import regex

NOW = "now"
_LONGEST = 200
_KIND = r"(?:定时任务|定时|任务|(?:the )?(?:schedule|task) )?"
_TITLE = rf" ?{_KIND}[ :]*+(?P<title>[^,;。?\n]*?) ?"
_UNTIL = r"(?:(?:到|至| until | till | to )(?P<when>[^;?\n]+?)(?:再[做说]|开始)?)?"
_PUT_OFF = "搁置|推迟|推遲|延后|延期|暂缓|defer|postpone|snooze"


class Wish(Enum):
    """With the forms that say it."""

    PUT_OFF = (rf"先?(?:{_PUT_OFF}){_TITLE}{_UNTIL}", rf"把?{_TITLE}先?(?:{_PUT_OFF})(?:一下)? ?{_UNTIL}")
    PAUSE = (rf"(?:暂停|暫停|pause){_TITLE}{_UNTIL}", rf"先?把?{_TITLE}先?(?:暂停|暫停|停掉|停)(?:一下)?")
    RELEASE = (
        rf"(?:现在就?)?(?:开始|恢复|恢復|继续|resume|start|release){_TITLE}(?:now)?",
        rf"{_TITLE}(?:现在就?|马上|立即)(?:开始|做)",
    )
    REMOVE = (rf"(?:删除|删掉|刪除|remove|delete){_TITLE}",)


_FORMS = [(wish, regex(rf"(?:{form})[吧了]?[.!。]?", re.IGNORECASE)) for wish in Wish for form in wish.value]


class Deferring(NamedTuple):
    wish: Wish
    title: str  # empty if a quote is to say which
    when: str  # empty for no date


def deferring_in(words: str) -> Deferring | None:
    even = widths_evened(words.strip()) if len(words) <= _LONGEST else ""
    for wish, form in _FORMS:
        if match := form.fullmatch(even):
            when = NOW if wish is Wish.RELEASE else (match.groupdict().get("when") or "").strip()
            return Deferring(wish, match["title"].strip(' “”"「」《》'), when)
    return None
