"""From how things stand to what is to be done. Pure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from vaultcollab.attention import problems
from vaultcollab.attention.edits import Edit, EditPlace
from vaultcollab.attention.kinds.base import Finding, Over
from vaultcollab.attention.meaning import Meaning
from vaultcollab.attention.numbers import told_key
from vaultcollab.attention.problems import Attention
from vaultcollab.engine.actions import (
    Action,
    Close,
    DropLead,
    FollowUp,
    MarkExamined,
    NoteTimes,
    Open,
    Owed,
    Rescan,
    Respond,
    SetAside,
    Tell,
    WriteEntry,
)
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.store.journal.index import NoteRow

_TIME_FOR_A_REASON = 3  # times `still_after`, since people tick "reject" first and then type


class OwedEntry(NamedTuple):
    card: str  # its path
    owed: Owed
    due: float = 0


class Survey(NamedTuple):
    still_after: float
    debts: Sequence[OwedEntry] = ()
    findings: Sequence[Finding] = ()
    known: Mapping[str, DecisionRow] = {}  # the decisions that the findings name, by id
    edits: Sequence[Edit] = ()
    leads: Sequence[NoteRow] = ()  # notes that may ask something, or be a reply
    to_follow_up: Sequence[DecisionRow] = ()
    to_tell: Sequence[DecisionRow] = ()  # the open ones
    problems: Sequence[Attention] = ()
    told: Mapping[str, float] = {}  # when, by key


class Later(NamedTuple):
    at: float
    unstill: str = ""  # the spelling of a note that is still being written, if that is why


class Plan(NamedTuple):
    actions: list[Action]
    later: list[Later]  # complete only once there are no actions


Step = Action | Later


def plan(state: Survey, now: float, tried: Collection[Action] = ()) -> Plan:
    """The first stage that has anything to do, since what it does changes what the next ones see."""
    later: list[Later] = []
    for stage in (_entries, _decisions, _edits, _consequences):
        steps = list(stage(state, now, tried))
        later += (step for step in steps if isinstance(step, Later))
        if actions := [step for step in steps if not isinstance(step, Later) and step not in tried]:
            return Plan(list(dict.fromkeys(actions)), later)
    return Plan([], later)


def _entries(state: Survey, now: float, tried: Collection[Action]) -> Iterator[Step]:
    for card, owed, due in state.debts:
        is_typed = owed in (Owed.TYPED_STATUS, Owed.HANDOVER, Owed.RULE)
        yield WriteEntry(card, owed) if due <= now else Later(due, card if is_typed else "")


def _decisions(state: Survey, now: float, tried: Collection[Action]) -> Iterator[Step]:
    for finding in state.findings:
        if isinstance(finding, Over):
            row, ending, due = finding
            yield Close(row.id, ending) if due <= now else Later(due, row.path if row.title else "")
        elif not isinstance(finding, DecisionRow):
            yield Later(finding)
        elif (known := state.known.get(finding.id)) is None:
            yield Open(finding.id or f"{finding.path} {finding.part} {finding.sketch}", finding)
        elif not known.is_final and (
            known.ending or not known.title or (known.path, known.title) != (finding.path, finding.title)
        ):
            yield Open(
                known.id, known._replace(ending=None, closed_at=0, path=finding.path, task=finding.task)
            )


def _edits(state: Survey, now: float, tried: Collection[Action]) -> Iterator[Step]:
    for edit in (edit for edit in state.edits if edit.has_changed):
        yield from _for_an_edit(edit, state.still_after, now, tried)
    for matter in _untold(state):
        if matter.is_a_fault_of_a_file and matter.due <= now:
            yield Rescan(matter.path)


def _for_an_edit(edit: Edit, still_after: float, now: float, tried: Collection[Action]) -> Iterator[Step]:
    subject, note = _subject_of(edit), edit.note
    patience = still_after * (_TIME_FOR_A_REASON if edit.has_a_new_refusal else 1)
    # Our own writes count as still at once, so the lines' own times count too.
    typed_at = 0 if edit.place is EditPlace.REPLY else max(edit.times.values(), default=0)
    if (due := still_at(max(note.seen_at, typed_at), now, patience)) > now:
        yield Later(due, note.spelling)
        if edit.place is not EditPlace.REPLY and edit.times != edit.row.noticed:
            yield NoteTimes(subject, edit)
        return
    reading, doubts = edit.reading(), edit.doubts()
    is_a_cancellation = edit.place is EditPlace.CARD and reading and reading.meaning is Meaning.NO
    if (rescan := Rescan(note.spelling)) not in tried:
        yield rescan
    elif doubts and not is_a_cancellation:  # which always counts
        yield SetAside(subject, edit, list(doubts), next(iter(doubts.values())))
    elif reading:
        yield Respond(subject, edit, reading)
    elif edit.place is not EditPlace.REPLY:
        yield MarkExamined(subject, edit)


def _consequences(state: Survey, now: float, tried: Collection[Action]) -> Iterator[Step]:
    for edit in state.edits:
        if not edit.has_changed and edit.place is not EditPlace.REPLY:
            yield MarkExamined(_subject_of(edit), edit)
    for row in state.to_follow_up:
        yield FollowUp(f"{row.id} {row.ending}", row)
    for matter in _untold(state):
        yield Tell(matter.key, matter) if matter.due <= now else Later(matter.due)
    for note in state.leads:
        due = still_at(note.seen_at, now, state.still_after)
        yield DropLead(note.path, note.version) if due <= now else Later(due, note.spelling)


def _untold(state: Survey) -> list[Attention]:
    asked = (problems.of_decision(row, state.told.get(told_key(row.id))) for row in state.to_tell)
    matters = (*(matter for each in asked for matter in each), *state.problems)
    return [matter for matter in matters if matter.key not in state.told]


def _subject_of(edit: Edit) -> str:
    return f"{edit.row.id} {edit.note.path} {edit.versions or edit.note.version}"
