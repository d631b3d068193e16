"""An event in one sentence: who did what. Pure."""

from vaultcollab.config.model import Target
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import Alert, Backlog, ChangeKind, FileChange, NewEntry, Summary, kind_of
from vaultcollab.notes.entry import APPROVED
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.names import USER
from vaultcollab.notes.text import HEADLINE_TITLE, one_line
from vaultcollab.vault.layout import Role, card_of
from vaultcollab.words import Phrase, knows, say

_LONGEST_VALUE = 300


def subject_of(event: EventRow) -> str:
    """The path to show: for a task, its card."""
    return card_of(event.path) if event.role is Role.LOG else event.path


def headline(event: EventRow, language: str) -> tuple[str, str]:
    """The sentence, and what the person can do about it, if anything."""
    key, particulars = _sentence_for(event, language)
    is_review = event.target is Target.REVIEWS and event.role in (Role.CARD, Role.LOG)
    thing = "review" if is_review else event.target
    values = {
        **{name: one_line(str(value), _LONGEST_VALUE) for name, value in particulars.items()},
        "who": Phrase("push.you") if event.actor == USER else event.actor or Phrase("push.someone"),
        "title": one_line(event.title, HEADLINE_TITLE),
        "thing": Phrase(f"push.thing.{thing}") if thing else "",
    }
    sentence, _, advice = say(language, key, **values).partition("\n")
    return sentence[:1].upper() + sentence[1:] if event.actor in ("", USER) else sentence, advice


def _sentence_for(event: EventRow, language: str) -> tuple[str, dict[str, str | int]]:
    match what := event.what:
        case Alert():
            return f"push.alert.{what.code}", dict(what.values)
        case Summary():
            groups = (f"{say(language, f'push.group.{name}')} {count}" for name, count in what.counts.items())
            return "push.event.summary", {"count": sum(what.counts.values()), "groups": ", ".join(groups)}
        case Backlog():
            return "push.event.backlog", {"count": what.changes}
        case FileChange():
            return f"push.event.{_change_key(what, event.actor)}", {"origin": what.origin}
        case NewEntry():
            named = {"step": what.step, "next": what.next, "retry": what.retry, "holder": what.holder}
            return f"push.event.{_entry_key(what)}", {name: value or "?" for name, value in named.items()}
    return "push.event.logged", {}  # runs and pushes stay in the history


def _change_key(change: FileChange, actor: str) -> str:
    if change.kind not in (ChangeKind.NEW, ChangeKind.EDITED):
        return change.kind
    if change.role is Role.LOG:
        return "edited.log"
    return f"{change.kind}.by" if actor else change.kind


def _entry_key(entry: NewEntry) -> str:
    if entry.kind is EntryKind.REJECTED and not entry.retry:
        return "rejected.last"
    if entry.kind is EntryKind.STEP_DONE and entry.next:
        return "step_done.next"
    if entry.kind is EntryKind.VERDICT and entry.verdict == APPROVED:
        return "verdict.approved"
    return kind_of(entry) if knows(f"push.event.{kind_of(entry)}") else EntryKind.LOGGED
