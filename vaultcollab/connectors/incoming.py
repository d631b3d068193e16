"""What comes from a chat."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

TAP_PREFIX = "vc1:"  # of a button's data, by which a service without taps tells it from typing


class Content(StrEnum):
    TEXT = "text"  # typed or dictated
    TAP = "tap"  # the text is the button's data
    FORWARD = "forward"  # someone else's words
    EDIT = "edit"  # the new text of an earlier message
    OTHER = "other"  # a picture, a file, or speech without a transcript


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
