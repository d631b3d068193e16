"""How soon and how loudly the phone hears of an event, and which events another says already. Pure."""

from collections.abc import Sequence
from enum import Enum, auto

from vaultcollab.attention.kinds.stuck import LastRejection
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import EntryKind, Told
from vaultcollab.format.names import USER, mention_pattern
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import (
    DAILY_REPORT,
    Alert,
    Answered,
    Asked,
    ChangeKind,
    FileChange,
    NewEntry,
)
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.vault.layout import CARD_FILE, Role

_CALLS_THE_PERSON = mention_pattern(())


class Speed(Enum):
    LOUD = auto()  # at once, with sound
    QUIET = auto()  # at once, without
    GATHERED = auto()  # with the next message, or after the channel's `gather`
    COUNTED = auto()  # only as a number, under a message that asks for nothing


def speed_of(event: EventRow) -> Speed:
    if event.urgent:
        return Speed.LOUD
    match what := event.what:
        case Asked():
            is_routine = what.is_over
        case Answered():
            is_routine = not what.was_typed
        case NewEntry() if what.kind.traits.told is Told.COUNTED:
            return Speed.COUNTED
        case NewEntry():
            is_routine = event.actor == USER or what.kind.traits.told is Told.GATHERED or bool(what.project)
        case FileChange():
            is_a_request = event.target is Target.REVIEWS and what.role is Role.CARD
            is_routine = (
                event.actor == USER or what.role is Role.LOG or is_a_request or bool(what.is_a_lesson)
            )
        case _:
            is_routine = False
    return Speed.GATHERED if is_routine else Speed.QUIET


def is_a_result(event: EventRow) -> bool:
    """Of a schedule's task, or the daily report."""
    if isinstance(event.what, Alert):
        return event.what.code == DAILY_REPORT
    return isinstance(event.what, NewEntry) and event.what.kind is EntryKind.DELIVERED


def without_repeats(events: Sequence[EventRow]) -> list[EventRow]:
    """A decision stands for the note or entry that opened it, and an answer for the note that holds it."""
    entries, notes, called_in, given_up, retries = set(), set(), set(), set(), set()
    for event in events:
        match what := event.what:
            case Asked(again=False, cause=Cause.NOTE | "schedule") | Answered():
                notes.add(event.path)
            case Asked(again=False) if what.cause in LastRejection.causes:
                given_up.add(event.path)
            case Asked(again=False, cause=Cause.LINE):
                called_in.add(event.path)
            case Asked(again=False):
                entries.add(what.part)
            case NewEntry(kind=EntryKind.REJECTED, retry=str(retry)):
                retries.add(f"{retry}/{CARD_FILE}")

    def is_a_repeat(event: EventRow) -> bool:
        match what := event.what:
            case FileChange(kind=ChangeKind.NEW) | NewEntry(kind=EntryKind.SUBMITTED) if what.is_scheduled:
                return True  # its result or its decision tells of it
            case NewEntry(kind=EntryKind.REJECTED):
                return event.path in given_up
            case NewEntry():
                return what.entry in entries or what.kind.traits.told is Told.BY_ITS_DECISION
            case FileChange(kind=ChangeKind.EDITED) if event.path in called_in:
                return all(map(_CALLS_THE_PERSON.search, event.excerpt.split("\n")))
            case FileChange(kind=ChangeKind.NEW | ChangeKind.EDITED):
                return event.path in notes or "/".join(event.path.split("/")[-2:]) in retries
        return False

    return [event for event in events if not is_a_repeat(event)]
