"""A channel's way to its service, and the limits within which it sends."""

import json
from collections.abc import Callable
from typing import NamedTuple, Protocol

from vaultcollab.phone.transport.escaping import ANY_TEXT, Escaping
from vaultcollab.phone.transport.messages import Message, Outcome

DAY = 86400


class Rate(NamedTuple):
    requests: int
    seconds: float


class Allowance(NamedTuple):
    """What a service lets us send after each message from the person."""

    sends: int
    kept: int  # of them, for what is loud and for replies
    seconds: float


def in_utf8(text: str) -> int:
    return len(text.encode())


def in_utf16(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def in_json(text: str) -> int:
    return len(json.dumps(text))


class Limits(NamedTuple):
    name: str  # of the service, for people
    size: int  # of title and body together, once they are escaped
    measure: Callable[[str], int] = in_utf8
    rates: tuple[Rate, ...] = ()
    per_day: int = 0  # 0: no quota
    title_length: int = 100
    escaping: Escaping = ANY_TEXT
    utc_offset: int = 0  # in hours, of the midnight at which a spent quota returns
    is_a_chat: bool = False  # the person can answer where the message arrives
    buttons: int = 0  # under one message
    allowance: Allowance | None = None
    counts_refusals: bool = False  # toward its quota
    refuses_repeats: bool = False  # so each message ends with its time
    largest_file: int = 0  # bytes; 0 if it takes none

    def escaped(self, message: Message) -> Message:
        title, body = self.escaping.title(message.title), self.escaping.body(message.body, message.code)
        return message._replace(title=title, body=body)

    def cost(self, text: str) -> int:
        """A line break can leave as two characters."""
        return self.measure(text.replace("\n", "\r\n"))

    def next_midnight(self, now: float) -> float:
        return now + DAY - (now + self.utc_offset * 3600) % DAY


DEFAULT_LIMITS = Limits("apprise", 4000, len)  # where we know none of a service's own


class Connector(Protocol):
    limits: Limits

    def send(self, message: Message) -> Outcome:
        """One attempt. Retrying, pacing and fitting are the courier's."""
