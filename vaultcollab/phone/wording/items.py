"""Which events a push tells as one item, and which item leads it. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.phone.urgency import Speed, speed_of
from vaultcollab.phone.wording.headline import subject_of
from vaultcollab.store.journal.event_details import Answered, Asked, ChangeKind
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.vault.layout import Role


class Item(NamedTuple):
    event: EventRow
    changes: int = 1  # that it stands for

    @property
    def speed(self) -> Speed:
        return speed_of(self.event)


def items_of(events: Sequence[EventRow]) -> list[Item]:
    """The edits of one note are one item, and so is all that is gathered of one task or decision.

    What is only counted is none.
    """
    events = [event for event in events if speed_of(event) is not Speed.COUNTED]
    groups: dict[str | int, list[EventRow]] = {}
    for position, event in enumerate(_merge_edits(events)):
        groups.setdefault(_topic(event) or position, []).append(event)
    return [Item(group[-1], len(group)) for group in groups.values()]


def lead_of(items: Sequence[Item]) -> Item | None:
    """The one that is more pressing than all the others, if there is one."""
    for speed in Speed:
        if alike := [item for item in items if item.speed is speed]:
            return alike[0] if len(alike) == 1 else None
    return None


def note_of(events: Sequence[EventRow]) -> str:
    """The one that their message is about, if there is one."""
    lead = lead_of(items := items_of(events))
    subjects = {subject_of(item.event) for item in ([lead] if lead else items)}
    return subjects.pop() if len(subjects) == 1 else ""


def open_decision_in(event: EventRow) -> Asked | None:
    return event.what if isinstance(event.what, Asked) and not event.what.is_over else None


def _topic(event: EventRow) -> str:
    what = event.what
    if isinstance(what, Answered) or (isinstance(what, Asked) and what.is_over):
        return f"#{what.number}"
    is_routine = speed_of(event) is Speed.GATHERED and event.role in (Role.CARD, Role.LOG)
    if is_routine and event.target is Target.REVIEWS:
        return f"{event.trace} {event.title}"  # which all the cards of a meeting share
    return subject_of(event) if is_routine else ""


def _merge_edits(events: Sequence[EventRow]) -> list[EventRow]:
    merged: list[EventRow] = []
    position: dict[str, int] = {}
    for event in events:
        if event.change is ChangeKind.EDITED and event.path in position:
            first = merged[position[event.path]]
            lines = first.excerpt.splitlines()
            lines += [line for line in event.excerpt.splitlines() if line not in lines]
            merged[position[event.path]] = first._replace(
                title=event.title, excerpt="\n".join(lines), urgent=first.urgent or event.urgent
            )
            continue
        position.pop(event.path, None)
        if event.change in (ChangeKind.NEW, ChangeKind.EDITED):
            position[event.path] = len(merged)
        merged.append(event)
    return merged
