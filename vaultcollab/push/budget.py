"""When a channel may send, and what. Pure."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.config.model import Channel
from vaultcollab.connectors.base import DAY, Limits, Rate
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import ChangeKind, FileChange
from vaultcollab.journal.outbox import Attempt


class Hold(Enum):
    """Why a channel does not send now."""

    NONE = auto()
    COOLDOWN = auto()
    QUIET_HOURS = auto()
    RATE = auto()
    QUOTA = auto()
    BACKOFF = auto()


class NextSend(NamedTuple):
    at: float
    hold: Hold
    events: Sequence[EventRow] = ()


def next_send(
    pending: Sequence[EventRow],
    channel: Channel,
    limits: Limits,
    attempts: Sequence[Attempt],
    last_pushed: Mapping[str, float],
    now: float,
    seconds_into_day: float,
) -> NextSend:
    """All that is ready goes in one message, so waiting never loses a change: it gathers them."""
    # An edit must not be told after the move or deletion that followed it.
    changes = (event.what for event in pending if isinstance(event.what, FileChange))
    ended = {change.origin for change in changes if change.kind in (ChangeKind.MOVED, ChangeKind.DELETED)}
    cooled = {path: at + channel.cooldown for path, at in last_pushed.items() if path not in ended}
    ready_at = [
        cooled.get(event.path, now) if event.change is ChangeKind.EDITED else now for event in pending
    ]
    ready = [event for event, at in zip(pending, ready_at, strict=True) if at <= now]
    if not ready:
        return NextSend(min(ready_at), Hold.COOLDOWN)
    urgent = any(event.urgent for event in ready)
    holds = (
        NextSend(now + _quiet_for(channel.quiet_hours, seconds_into_day), Hold.QUIET_HOURS),
        NextSend(_rate_allows(limits.rates, attempts), Hold.RATE),
        NextSend(_quota_allows(limits.per_day, attempts, now, urgent), Hold.QUOTA),
    )
    longest = max(holds, key=lambda hold: hold.at)
    if longest.at <= now:
        return NextSend(now, Hold.NONE, ready)
    # An urgent edit that is cooling down may be allowed sooner.
    return longest._replace(at=min([longest.at, *(at for at in ready_at if at > now)]))


def _quiet_for(hours: tuple[int, int] | None, seconds_into_day: float) -> float:
    if hours is None:
        return 0
    start, end = (minutes * 60 for minutes in hours)
    return max((end - start) % DAY - (seconds_into_day - start) % DAY, 0)


def _rate_allows(rates: Sequence[Rate], attempts: Sequence[Attempt]) -> float:
    # A little more than the window, as the service counts arrivals and we count departures.
    full = (rate for rate in rates if len(attempts) >= rate.requests)
    return max((attempts[-rate.requests].at + rate.seconds * 1.02 + 0.1 for rate in full), default=0)


def _quota_allows(quota: int, attempts: Sequence[Attempt], now: float, urgent: bool) -> float:
    """Over any 24 hours, whenever the service's day begins.

    Half of the quota goes at once. The rest is spread over the time until the oldest message
    leaves the window, and a fifth is kept for urgent things.
    """
    used = [attempt for attempt in attempts if attempt.counts and attempt.at > now - DAY]
    reserve = max(quota // 5, 1) if quota > 1 else 0
    share = quota if urgent else quota - reserve
    if not quota or len(used) < max(quota // 2, 1):
        return now
    if len(used) >= share:
        return used[-share].at + DAY
    alike = [attempt for attempt in used if attempt.urgent] if urgent else used
    if urgent and len(alike) < reserve:
        return now
    return alike[-1].at + (used[0].at + DAY - alike[-1].at) / (share - len(used) + 1)
