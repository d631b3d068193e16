"""An event in words for a lock screen: what happened to what, and what is wanted. Pure."""

import re
from itertools import zip_longest

from vaultcollab.attention.headlines import Headline, decision_headline, decision_text, worded
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import APPROVED
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.names import USER
from vaultcollab.format.text import one_line
from vaultcollab.format.times import parse_utc, spoken_time
from vaultcollab.store.journal.event_details import (
    Alert,
    Answered,
    Asked,
    Backlog,
    ChangeKind,
    FileChange,
    NewEntry,
    Summary,
    kind_of,
)
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.vault.layout import LOG_FILE, Role, card_of, name_of
from vaultcollab.words import Phrase, knows, say
from vaultcollab.work.tasks.envelope import without_control

_LONGEST_VALUE = 300
_FOR_AGENTS = (EntryKind.VOTED, EntryKind.REMINDED)


def subject_of(event: EventRow) -> str:
    """The note that it is about: for a task, its card."""
    return card_of(event.path) if event.path.endswith(LOG_FILE) else event.path


def headline(event: EventRow, language: str) -> Headline:
    if isinstance(event.what, Asked):
        return decision_headline(event, event.what, language)
    key, particulars = _sentence_for(event, language)
    is_review = event.target is Target.REVIEWS and event.role in (Role.CARD, Role.LOG)
    thing = "review" if is_review else event.target
    values = {name: one_line(str(value), _LONGEST_VALUE) for name, value in particulars.items()}
    said = worded(key, event, language, {**values, "thing": Phrase(f"push.thing.{thing}") if thing else ""})
    if isinstance(event.what, FileChange) and event.what.unheeded:
        return said._replace(advice=say(language, f"push.unheeded.{event.what.unheeded}"))
    if isinstance(event.what, FileChange) and event.what.starts_at:
        time = spoken_time(event.what.starts_at, event.at, language)
        return said._replace(advice=say(language, "push.starts", time=time))
    return said


def gist(event: EventRow) -> str:
    """Its excerpt, without what only a program needs."""
    if isinstance(event.what, Asked):
        return decision_text(event.what, event.excerpt)
    if isinstance(event.what, NewEntry) and event.what.kind in _FOR_AGENTS:
        return ""
    if isinstance(event.what, NewEntry) and event.what.kind is EntryKind.CONCLUDED:
        return event.excerpt.partition("\n")[2] if event.what.verdict else ""  # without its callout's title
    if isinstance(event.what, NewEntry) and event.what.kind in (EntryKind.STALE, EntryKind.MISMATCH):
        return re.sub(r"(?m)^.*[/\\]|^(APPROVED|CHANGES_REQUESTED)$\n?", "", event.excerpt)
    if isinstance(event.what, NewEntry) and event.what.kind is EntryKind.RETURNED:
        return event.excerpt.partition("\n")[0]  # the output is for its author
    return without_control(event.excerpt)


def _sentence_for(event: EventRow, language: str) -> tuple[str, dict[str, str | int]]:
    match what := event.what:
        case Answered():
            return f"push.decided.{what.ending}", {"number": what.number}
        case Alert():
            return f"push.alert.{what.code}", dict(what.values)
        case Summary():
            groups = (f"{say(language, f'push.group.{name}')} {count}" for name, count in what.counts.items())
            return "push.event.summary", {"count": sum(what.counts.values()), "groups": ", ".join(groups)}
        case Backlog():
            return "push.event.backlog", {"count": what.changes}
        case FileChange(kind=ChangeKind.MOVED):
            return _move(what.origin, event.path, top=say(language, "push.top_folder"))
        case FileChange():
            return f"push.event.{_change_key(what, event.actor)}", {}
        case NewEntry():
            named = {
                "step": what.step,
                "next": what.next,
                "number": what.number,
                "holder": what.holder,
                "round": what.round,
                "until": what.until and spoken_time(parse_utc(what.until) or 0, event.at, language),
            }
            return f"push.event.{_entry_key(what)}", {name: value or "?" for name, value in named.items()}
    return "push.event.logged", {}  # runs and pushes stay in the history


def _move(origin: str, path: str, top: str) -> tuple[str, dict[str, str | int]]:
    """By the two names or, if it changed folders, by the innermost folders that differ."""
    *old_folders, old_name = origin.split("/")
    *new_folders, new_name = path.split("/")
    if old_folders == new_folders:
        return "push.event.renamed", {"old": name_of(old_name), "new": name_of(new_name)}
    pairs = zip_longest(reversed(old_folders), reversed(new_folders), fillvalue=top)
    old, new = next((old, new) for old, new in pairs if old != new)
    return "push.event.moved", {"old": old, "new": new}


def _change_key(change: FileChange, actor: str) -> str:
    if change.kind is ChangeKind.DELETED:
        return change.kind
    if change.role is Role.LOG:
        return "edited.log"
    if actor == USER and change.kind is ChangeKind.NEW:
        return "new.yours"
    return f"{change.kind}.by" if actor else change.kind


def _entry_key(entry: NewEntry) -> str:
    if entry.kind is EntryKind.REJECTED and not entry.retry:
        return "rejected.last"
    if entry.kind is EntryKind.DEFERRED and not entry.until:
        return "deferred.no_date"
    if entry.kind is EntryKind.STEP_DONE and entry.next:
        return "step_done.next"
    if entry.verdict == APPROVED and knows(f"push.event.{entry.kind}.approved"):
        return f"{entry.kind}.approved"
    if entry.kind is EntryKind.CONCLUDED and not entry.verdict:
        return "concluded.stale"
    return kind_of(entry) if knows(f"push.event.{kind_of(entry)}") else EntryKind.LOGGED
