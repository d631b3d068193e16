"""Living within what a service lets us send after each message from the person. Pure."""

import math
from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from vaultcollab.phone.transport.connector import Allowance
from vaultcollab.store.journal.chats import ChatRow
from vaultcollab.store.journal.outbox import Attempt

_AT_ONCE = 2  # after so many sends, routine ones are `gather` apart
_A_THROTTLE_LASTS = 3600  # so a refusal gets one more try; further ones would lengthen it
_LATE = 0.75  # of the window, after which any send may be the last


class AllowanceWarning(StrEnum):
    """What a message says at its end, since the person could not tell silence from calm."""

    LAST_ROUTINE = "last_routine"
    FILES = "files"  # which follow it, and take the last of what routine messages may use
    LATE = "late"
    LAST = "last"


class Claim(Enum):
    """How far into the allowance a message may reach."""

    URGENT = auto()  # all of it: a decision, an alert, or our own reply
    AGENTS_REPLY = auto()  # half of what is kept too
    FILE = auto()
    ROUTINE = auto()  # like a file, but spread out


class Window(NamedTuple):
    """Since the person's last message."""

    allowance: Allowance
    sent: Sequence[float]
    ends_at: float
    opens_at: float = 0  # again, after a refusal

    def is_open(self, now: float) -> bool:
        return self.opens_at <= now < self.ends_at and len(self.sent) < self.allowance.sends

    def allows_at(self, now: float, gather: float, claim: Claim) -> float:
        """Infinite if only the person can open it again."""
        now, kept = max(now, self.opens_at), self.allowance.kept
        out_of_reach = {Claim.URGENT: 0, Claim.AGENTS_REPLY: kept // 2}.get(claim, kept)
        if len(self.sent) >= self.allowance.sends - out_of_reach or not self.is_open(now):
            return math.inf
        is_spread = claim is Claim.ROUTINE and len(self.sent) >= _AT_ONCE
        return max(self.sent[-1] + gather, now) if is_spread else now

    def warning(self, now: float, files: int = 0) -> AllowanceWarning | None:
        """For the message that is about to go, which so many files follow."""
        left = self.allowance.sends - len(self.sent) - 1
        if left == 0:
            return AllowanceWarning.LAST
        if self.ends_at - now < self.allowance.seconds * (1 - _LATE):
            return AllowanceWarning.LATE
        if files and left - files < self.allowance.kept:
            return AllowanceWarning.FILES
        return AllowanceWarning.LAST_ROUTINE if left - files == self.allowance.kept else None


def window_of(chat: ChatRow, allowance: Allowance, attempts: Sequence[Attempt]) -> Window:
    sent = [attempt.at for attempt in attempts if attempt.counts and attempt.at >= chat.heard_at]
    was_refused = chat.closed_at >= chat.heard_at
    if not chat.heard_at or (was_refused and chat.refusals > 1):
        return Window(allowance, sent, 0)
    ends_at = min(chat.written_at, chat.heard_at) + allowance.seconds
    return Window(allowance, sent, ends_at, chat.closed_at + _A_THROTTLE_LASTS if was_refused else 0)
