"""What pairing shows the person, and waiting for them to send its code."""

import hmac
import secrets
import time
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from vaultcollab.errors import RefusedError, WaitTimeoutError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.http_client import ServiceError
from vaultcollab.phone.transport.messages import Heard, Incoming
from vaultcollab.store.journal.outbox import Result
from vaultcollab.words import say

CODE_LASTS = 600
MOST_TRIES = 10
REST = 1.0  # between two polls that bring nothing
_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without those that look alike
_PASSING = (Result.UNREACHABLE, Result.UNKNOWN, Result.FAILED, Result.WAIT)


@dataclass(frozen=True)
class Invitation:
    link: str  # to open on the phone, or to scan
    code: str | None
    instructions: str
    replies: str | None = None  # the link of the place to write to, if pushes come in another


class Guide(NamedTuple):
    """The person at the desk."""

    language: str
    clock: Callable[[], float]
    invite: Callable[[Invitation], None]
    warn: Callable[[str], None]
    ask: Callable[[str], str]

    def say(self, key: str, /, **values: object) -> str:
        return say(self.language, f"chat.pair.{key}", **values)


class Match(NamedTuple):
    channel: Channel  # with its person
    heard: Heard = Heard((), "")  # what pairing has used up
    is_as_before: bool = False  # the service says that the login which we hold is still good


def new_code() -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(8))


def is_passing(error: ServiceError) -> bool:
    return error.outcome.result in _PASSING


def await_code(chat: ChatConnector, code: str, guide: Guide, cursor: str = "") -> tuple[Incoming, Heard]:
    """The message that holds it. A wrong one gets no answer."""
    deadline, seen = guide.clock() + CODE_LASTS, dict[str, Incoming]()
    with closing(chat):
        while guide.clock() < deadline:
            try:
                messages, cursor, _ = chat.listen(cursor)
            except ServiceError as error:
                if not is_passing(error):
                    raise
                messages = ()
            if guide.clock() < deadline and (found := _first_with(code, messages, seen)):
                return found, Heard(list(seen.values()), cursor)
            if not messages:
                time.sleep(REST)
    raise WaitTimeoutError("timeout.pairing")


def _first_with(code: str, messages: Sequence[Incoming], seen: dict[str, Incoming]) -> Incoming | None:
    for message in messages:
        seen[message.id] = message
        if len(seen) > MOST_TRIES:
            raise RefusedError("pairing.tries", count=MOST_TRIES)
        plain = unicodedata.normalize("NFKC", message.text[:100]).upper()
        given = "".join(filter(str.isalnum, plain.removeprefix("/START")))
        if message.sender and hmac.compare_digest(given.encode(), code.encode()):
            return message
    return None
