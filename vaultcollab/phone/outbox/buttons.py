"""The buttons under a decision. Their data is signed, so that none can be made up. Pure."""

import hmac
import re
from typing import NamedTuple

from vaultcollab.format.config.model import Channel
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line
from vaultcollab.phone.transport.messages import TAP_PREFIX, Button
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import Asked
from vaultcollab.words import say

SEEN = 0  # the choice under a question that has no options
_LONGEST_LABEL = 30
_DATA = regex(rf"{TAP_PREFIX}(\w{{1,20}}):(\d\d?):\w+", re.ASCII)


class Tap(NamedTuple):
    decision: str  # its id
    choice: int  # counted from 1


def buttons_for(asked: Asked, channel: Channel, language: str) -> list[Button]:
    labels = dict(enumerate(asked.options, 1)) or {SEEN: say(language, "chat.seen")}
    if asked.cause == Cause.LONG_TOOL:
        labels.pop(1, None)  # it cannot be allowed from here
    return [
        Button(one_line(label, _LONGEST_LABEL), _data(Tap(asked.decision, choice), channel))
        for choice, label in labels.items()
    ]


def tap_in(data: str, channel: Channel) -> Tap | None:
    """None if we did not make it for this channel."""
    if (match := _DATA.fullmatch(data)) is None:
        return None
    tap = Tap(match[1], int(match[2]))
    return tap if hmac.compare_digest(data, _data(tap, channel)) else None


def _data(tap: Tap, channel: Channel) -> str:
    said = f"{TAP_PREFIX}{tap.decision}:{tap.choice}"
    return f"{said}:{hmac.digest(channel.address.encode(), said.encode(), 'sha256')[:10].hex()}"
