"""When a channel may send, and what. Pure."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.transport.connector import DAY, Limits, Rate
from vaultcollab.phone.urgency import Speed, is_a_result, speed_of
from vaultcollab.phone.wording.items import open_decision_in
from vaultcollab.store.journal.event_details import ChangeKind, FileChange
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Attempt

_LEAST_RESERVE = 3  # messages of a quota, for the questions of a morning
_MOST_RESULTS_APART = 3  # each has a message to itself, as a digest would cut it


class Hold(Enum):
    """Why a channel does not send now."""

    NONE = auto()
    COOLDOWN = auto()
    GATHERING = auto()
    QUIET_HOURS = auto()
    RATE = auto()
    QUOTA = auto()
    BACKOFF = auto()
    ALLOWANCE = auto()  # until the person writes, or a refusal is tried again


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
    due_at = [
        max(at, _gathered_until(event, channel, now)) for event, at in zip(pending, ready_at, strict=True)
    ]
    if min(due_at) > now:
        return NextSend(min(due_at), Hold.GATHERING if ready else Hold.COOLDOWN)
    if any(map(open_decision_in, ready)):
        ready = [event for event in ready if speed_of(event) is not Speed.COUNTED]
    urgent = any(event.urgent for event in ready)
    if 0 < len(results := list(filter(is_a_result, ready))) <= _MOST_RESULTS_APART:
        with_it = [event for event in ready if speed_of(event) is Speed.COUNTED]
        ready = [event for event in ready if event not in results] if urgent else [results[0], *with_it]
    holds = (
        NextSend(now + _quiet_for(channel.quiet_hours, seconds_into_day), Hold.QUIET_HOURS),
        NextSend(rate_allows(limits.rates, attempts), Hold.RATE),
        NextSend(_quota_allows(limits.per_day, attempts, now, urgent), Hold.QUOTA),
    )
    longest = max(holds, key=lambda hold: hold.at)
    return longest if longest.at > now else NextSend(now, Hold.NONE, ready)


def _gathered_until(event: EventRow, channel: Channel, now: float) -> float:
    since = event.settled_at or event.at
    waits = {Speed.GATHERED: channel.gather, Speed.COUNTED: max(DAY, channel.gather) if channel.gather else 0}
    wait = waits.get(speed_of(event), 0)
    was_clock_set_back = since > now + channel.gather
    return since + wait if wait and not was_clock_set_back else now


def _quiet_for(hours: tuple[int, int] | None, seconds_into_day: float) -> float:
    if hours is None:
        return 0
    start, end = (minutes * 60 for minutes in hours)
    return max((end - start) % DAY - (seconds_into_day - start) % DAY, 0)


def rate_allows(rates: Sequence[Rate], attempts: Sequence[Attempt]) -> float:
    # A little more than the window, as the service counts arrivals and we count departures.
    full = (rate for rate in rates if len(attempts) >= rate.requests)
    return max((attempts[-rate.requests].at + rate.seconds * 1.02 + 0.1 for rate in full), default=0)


def _quota_allows(quota: int, attempts: Sequence[Attempt], now: float, urgent: bool) -> float:
    """Over any 24 hours, whenever the service's day begins.

    Urgent messages go at once while there is any quota, and a fifth of it is kept for them. Of routine
    ones, half of the quota goes at once. The rest is spread over the time until the oldest message
    leaves the window.
    """
    used = [attempt for attempt in attempts if attempt.counts and attempt.at > now - DAY]
    if not quota:
        return now
    share = quota if urgent else quota - max(quota // 5, min(_LEAST_RESERVE, quota - 1))
    if len(used) >= share:
        return used[-share].at + DAY
    if urgent or len(used) < max(quota // 2, 1):
        return now
    return used[-1].at + (used[0].at + DAY - used[-1].at) / (share - len(used) + 1)
