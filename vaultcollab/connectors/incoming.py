"""What comes from a chat."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

TAP_PREFIX = "vc1:"  # of a button's data, by which a service without taps tells it from typing


class Content(StrEnum):
    TEXT = "text"  # typed or dictated
    TAP = "tap"  # the text is the button's data
    FORWARD = "forward"  # someone else's words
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


class Heard(NamedTuple):
    messages: Sequence[Incoming]
    cursor: str
