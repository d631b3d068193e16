"""What goes to a service and comes from it, and the limits within which it sends."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from vaultcollab.phone.transport.escaping import ANY_TEXT, Escaping
from vaultcollab.store.journal.chat_messages import Content
from vaultcollab.store.journal.outbox import Result

DAY = 86400

TAP_PREFIX = "vc1:"  # of a button's data, by which a service without taps tells it from typing


class Button(NamedTuple):
    label: str
    data: str  # that comes back when it is tapped


class Message(NamedTuple):
    """As the person is to read it. Its connector escapes it."""

    title: str
    body: str
    link: str = ""
    is_loud: bool = True  # else it comes without a sound, where the service can
    buttons: Sequence[Button] = ()  # these four are for a chat
    key: str = ""  # the same if it is sent again
    context: str = ""  # what the service gave with the person's last message, and wants back
    code: Sequence[str] = ()  # whole lines of the body, of which every sign and space matters

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}".rstrip()


class Outcome(NamedTuple):
    result: Result
    answer: str = ""
    wait: float = 0  # seconds, if the service named them
    message_id: str = ""  # by which a reply quotes it, from a connector that listens
    at: float = 0  # when it was sent, by the service's clock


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

    def escaped(self, message: Message) -> Message:
        title, body = self.escaping.title(message.title), self.escaping.body(message.body, message.code)
        return message._replace(title=title, body=body)

    def cost(self, text: str) -> int:
        """A line break can leave as two characters."""
        return self.measure(text.replace("\n", "\r\n"))

    def next_midnight(self, now: float) -> float:
        return now + DAY - (now + self.utc_offset * 3600) % DAY


class Connector(Protocol):
    """One channel's way to its service."""

    limits: Limits

    def send(self, message: Message) -> Outcome:
        """One attempt. Retrying, pacing and fitting are the courier's."""


class Incoming(NamedTuple):
    """A direct message. Those of groups never get this far."""

    id: str  # the same if the service delivers it again
    sender: str
    content: Content
    text: str = ""
    at: float = 0  # by the service's clock, if it says
    quotes: str = ""  # the id of the message that it answers
    quoted_text: str = ""
    context: str = ""
    quoted_at: float = 0  # when the quoted message was sent, by the service's clock
    selection: str = ""  # the part of the quoted message that the person has picked
    share: float = 0  # of the longest message that it fills, where apps cut a longer text into several


class Heard(NamedTuple):
    messages: Sequence[Incoming]
    cursor: str
    at: float = 0  # when it was asked for, by the service's clock, if that is known


def with_address(words: str, address: str) -> str:
    """Linked words, as plain text."""
    return words if address in ("", words) else f"{words} ({address})".lstrip()
