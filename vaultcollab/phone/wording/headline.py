"""An event in words for a lock screen: what happened to what, and what is wanted. Pure."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import APPROVED
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.names import USER
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.store.journal.decisions import Cause, DecisionKind
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.happenings import (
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
from vaultcollab.store.vault.layout import LOG_FILE, Role, card_of, name_of
from vaultcollab.words import Phrase, knows, say
from vaultcollab.work.tasks.control import without_control

_LONGEST_VALUE = 300
_LONGEST_OPTION = 40
_FOR_AGENTS = (EntryKind.OUTPUT, EntryKind.VOTED, EntryKind.REMINDED)
_WITH_BOXES = (Cause.SUBMISSION, Cause.APPROVAL, Cause.REJECTIONS, Cause.ROUNDS)


class Headline(NamedTuple):
    sentence: str
    advice: str  # what the person can do about it, if anything


def subject_of(event: EventRow) -> str:
    """The note that it is about: for a task, its card."""
    return card_of(event.path) if event.path.endswith(LOG_FILE) else event.path


def headline(event: EventRow, language: str) -> Headline:
    key, particulars = _sentence_for(event, language)
    is_review = event.target is Target.REVIEWS and event.role in (Role.CARD, Role.LOG)
    thing = "review" if is_review else event.target
    who = say(language, "push.you") if event.actor == USER else event.actor or say(language, "push.someone")
    values = {
        **{name: one_line(str(value), _LONGEST_VALUE) for name, value in particulars.items()},
        "who": who,
        "title": one_line(event.title, HEADLINE_TITLE),
        "thing": Phrase(f"push.thing.{thing}") if thing else "",
    }
    sentence, _, advice = say(language, key, **values).partition("\n")
    if isinstance(event.what, FileChange) and event.what.unheeded:
        advice = say(language, f"push.unheeded.{event.what.unheeded}")
    if language == "zh" and not who[-1].isascii():  # the space after a name is for Latin letters
        sentence = sentence.replace(f"{who} ", who, 1)
    return Headline(sentence[:1].upper() + sentence[1:] if event.actor in ("", USER) else sentence, advice)


def numbered(options: Sequence[str]) -> str:
    return "  ".join(f"{n} {one_line(option, _LONGEST_OPTION)}" for n, option in enumerate(options, 1))


def how_to_answer_in_a_chat(cause: Cause, number: int, has_options: bool, language: str) -> str:
    way = "options" if cause.kind is DecisionKind.QUESTION and has_options else cause.kind
    return say(language, f"chat.how.{cause if cause is Cause.LONG_TOOL else way}", number=number)


def how_to_answer(asked: Asked, path: str, language: str, is_a_chat: bool) -> str:
    if is_a_chat or asked.cause is Cause.LONG_TOOL:
        return how_to_answer_in_a_chat(asked.cause, asked.number, bool(asked.options), language)
    if asked.cause.kind is not DecisionKind.QUESTION:
        way = "tick" if asked.cause in _WITH_BOXES else "command"
    elif asked.cause is Cause.LINE or path.endswith(LOG_FILE):
        way = "command"
    else:
        way = "options" if asked.options else "type"
    return say(language, f"push.how.{way}", number=asked.number)


def gist(event: EventRow) -> str:
    """Its excerpt, without what only a program needs."""
    if isinstance(event.what, Asked) and event.what.cause.kind is DecisionKind.PERMISSION:
        return event.excerpt
    if isinstance(event.what, NewEntry) and event.what.kind in _FOR_AGENTS:
        return ""
    if isinstance(event.what, NewEntry) and event.what.kind is EntryKind.CONCLUDED:
        return event.excerpt.partition("\n")[2] if event.what.verdict else ""  # without its callout's title
    if isinstance(event.what, NewEntry) and event.what.kind in (EntryKind.STALE, EntryKind.MISMATCH):
        return re.sub(r"(?m)^.*[/\\]|^(APPROVED|CHANGES_REQUESTED)$\n?", "", event.excerpt)
    return without_control(event.excerpt)


def _sentence_for(event: EventRow, language: str) -> tuple[str, dict[str, str | int]]:
    match what := event.what:
        case Asked():
            variant = "over" if what.is_over else "again" if what.again else what.cause
            return f"push.decision.{variant}", {"number": what.number}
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
            return _move(what.origin, event.path)
        case FileChange():
            return f"push.event.{_change_key(what, event.actor)}", {}
        case NewEntry():
            named = {
                "step": what.step,
                "next": what.next,
                "number": what.number,
                "holder": what.holder,
                "round": what.round,
            }
            return f"push.event.{_entry_key(what)}", {name: value or "?" for name, value in named.items()}
    return "push.event.logged", {}  # runs and pushes stay in the history


def _move(origin: str, path: str) -> tuple[str, dict[str, str | int]]:
    """By the two names or, if it changed folders, by the innermost folders that differ."""
    *old_folders, old_name = origin.split("/")
    *new_folders, new_name = path.split("/")
    if old_folders == new_folders:
        return "push.event.renamed", {"old": name_of(old_name), "new": name_of(new_name)}
    pairs = zip_longest(reversed(old_folders), reversed(new_folders), fillvalue="…")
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
    if entry.kind is EntryKind.RELEASED and entry.number:
        return "released.waiting"
    if entry.kind is EntryKind.STEP_DONE and entry.next:
        return "step_done.next"
    if entry.verdict == APPROVED and knows(f"push.event.{entry.kind}.approved"):
        return f"{entry.kind}.approved"
    if entry.kind is EntryKind.CONCLUDED and not entry.verdict:
        return "concluded.stale"
    return kind_of(entry) if knows(f"push.event.{kind_of(entry)}") else EntryKind.LOGGED
