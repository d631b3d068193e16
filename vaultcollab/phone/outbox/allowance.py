"""Living within what a service lets us send after each message from the person. Pure."""

import math
from collections.abc import Sequence
from enum import StrEnum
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
    LATE = "late"
    LAST = "last"


class Window(NamedTuple):
    """Since the person's last message."""

    allowance: Allowance
    sent: Sequence[float]
    ends_at: float
    opens_at: float = 0  # again, after a refusal

    def is_open(self, now: float) -> bool:
        return self.opens_at <= now < self.ends_at and len(self.sent) < self.allowance.sends

    def allows_at(self, now: float, gather: float, *, is_urgent: bool) -> float:
        """Infinite if only the person can open it again."""
        now = max(now, self.opens_at)
        is_kept_back = not is_urgent and len(self.sent) >= self.allowance.sends - self.allowance.kept
        if is_kept_back or not self.is_open(now):
            return math.inf
        return now if is_urgent or len(self.sent) < _AT_ONCE else max(self.sent[-1] + gather, now)

    def warning(self, now: float) -> AllowanceWarning | None:
        """For the message that is about to go."""
        left = self.allowance.sends - len(self.sent) - 1
        if left == 0:
            return AllowanceWarning.LAST
        if self.ends_at - now < self.allowance.seconds * (1 - _LATE):
            return AllowanceWarning.LATE
        return AllowanceWarning.LAST_ROUTINE if left == self.allowance.kept else None


def window_of(chat: ChatRow, allowance: Allowance, attempts: Sequence[Attempt]) -> Window:
    sent = [attempt.at for attempt in attempts if attempt.counts and attempt.at >= chat.heard_at]
    was_refused = chat.closed_at >= chat.heard_at
    if not chat.heard_at or (was_refused and chat.refusals > 1):
        return Window(allowance, sent, 0)
    ends_at = min(chat.written_at, chat.heard_at) + allowance.seconds
    return Window(allowance, sent, ends_at, chat.closed_at + _A_THROTTLE_LASTS if was_refused else 0)
