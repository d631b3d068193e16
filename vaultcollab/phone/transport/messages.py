"""What goes to a service and comes from it: one type of message in each direction."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vaultcollab.store.journal.chat_messages import ChatFile, Content
from vaultcollab.store.journal.outbox import Result

TAP_PREFIX = "vc1:"  # of a button's data, by which a service without taps tells it from typing


class Button(NamedTuple):
    label: str
    data: str  # that comes back when it is tapped


class Upload(NamedTuple):
    file: Path
    name: str
    size: int
    is_a_picture: bool = False  # of a kind that every chat can show

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(f"file{Path(self.name).suffix}")[0] or "application/octet-stream"


class Message(NamedTuple):
    """All that goes to a phone, be it a push, a reply or a test. Its connector escapes it."""

    title: str
    body: str
    link: str = ""
    is_loud: bool = True  # else it comes without a sound, where the service can
    buttons: Sequence[Button] = ()  # these five are for a chat
    key: str = ""  # the same if it is sent again
    context: str = ""  # what the service gave with the person's last message, and wants back
    code: Sequence[str] = ()  # whole lines of the body, of which every sign and space matters
    rest: str = ""  # what it has no room for, and "more" brings
    upload: Upload | None = None  # which is then all that is sent

    @classmethod
    def from_text(cls, text: str) -> "Message":
        """Its first line is the title."""
        title, _, body = text.partition("\n")
        return cls(title, body)

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}".rstrip()


class Outcome(NamedTuple):
    result: Result
    answer: str = ""
    wait: float = 0  # seconds, if the service named them
    message_id: str = ""  # by which a reply quotes it, from a connector that listens
    at: float = 0  # when it was sent, by the service's clock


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
    files: Sequence[ChatFile] = ()


class Heard(NamedTuple):
    messages: Sequence[Incoming]
    cursor: str
    at: float = 0  # when it was asked for, by the service's clock, if that is known


def content_of(text: str, files: Sequence[ChatFile]) -> Content:
    return Content.TEXT if text.strip() else Content.FILES if files else Content.OTHER


def with_address(words: str, address: str) -> str:
    """Linked words, as plain text."""
    return words if address in ("", words) else f"{words} ({address})".lstrip()
