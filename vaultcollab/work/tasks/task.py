"""One task or review: its log, put together with what its card says of its status."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Doubt, Field, Progress, Source, Times, Unclear
from vaultcollab.format.cards.projects import project_meant_by
from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.entries.records import ANYONE
from vaultcollab.format.names import NO_PROJECT, USER, as_trace, is_unnamed
from vaultcollab.format.times import parse_utc
from vaultcollab.scan.authorship import activity_around, on_our_clock
from vaultcollab.scan.inboxes import is_meant_for
from vaultcollab.scan.receipts import MOVED
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import CardFields, NoteRow
from vaultcollab.store.journal.tasks import (
    FROM_LOG,
    FROM_NOWHERE,
    LIVE,
    UNFINISHED,
    HeldBack,
    Stage,
    Status,
    Typed,
)
from vaultcollab.store.vault.files import parse_stamp
from vaultcollab.store.vault.layout import log_of
from vaultcollab.work.reviews.rounds import Round, round_number
from vaultcollab.work.tasks.fold import fold
from vaultcollab.work.tasks.lookup import find_card, look_up, task_id
from vaultcollab.work.tasks.plan import ready_steps
from vaultcollab.work.tasks.state import State
from vaultcollab.work.tasks.timing import NO_DATE, Recurrence, Timing, recurrence_of, timing_of

NORMAL_PRIORITY = 2
MOST_RETRIES = 2
_HOLDING_BACK = {
    Progress.STARTED: HeldBack.STARTED,
    Progress.WAITING: HeldBack.WAITING,
    Progress.ARCHIVED: HeldBack.WAITING,
    Progress.UNCLEAR: HeldBack.UNCLEAR,
}


class Task(NamedTuple):
    id: str
    card: NoteRow
    logs: Sequence[NoteRow]  # the log and its conflict copies
    state: State
    trace: str  # the log's, if it has one: a card typed by hand has another on every machine
    status_from: str = FROM_LOG
    typed: Typed | None = None
    project: str | None = ""  # empty for none; None until the person says which
    named_on_card: str = ANYONE  # `card.facts` has those that it is for, even after a hand-over
    timing: Timing = Timing()
    recurrence: Recurrence | None = None
    next_time: float | None = None  # of a schedule: the first that it has not dealt with, which may be past

    @property
    def status(self) -> Status:
        return self.state.status

    @property
    def is_review(self) -> bool:
        return self.card.target is Target.REVIEWS

    @property
    def is_a_meeting(self) -> bool:
        """Its reviewers have cards of their own, and its log is the minutes."""
        return self.is_review and (self.fields.heads_a_meeting or self.state.rounds.opened is not None)

    @property
    def meeting_id(self) -> str:
        """Of one reviewer's card. Empty for any other."""
        return self.fields.meeting if self.is_review and not self.fields.heads_a_meeting else ""

    @property
    def review_id(self) -> str:
        """Of the review that it is, or is a card of."""
        return self.meeting_id or self.id

    @property
    def current_round(self) -> Round:
        """Of a review. One reviewer's first round is the review's own card."""
        if opened := self.state.rounds.opened:
            return opened
        number = round_number(self.fields.round) if self.meeting_id else 1
        cards = [] if self.fields.heads_a_meeting else [self.id]  # its minutes may not have been synced yet
        return Round(number, cards, self.state.verdict.pins if self.state.verdict else None)

    @property
    def round(self) -> int:
        return self.current_round.number

    @property
    def about(self) -> str:
        """The id of the task that a review belongs to. A later round may be for its retry."""
        return self.current_round.task or (self.fields.task if self.is_review else "")

    @property
    def fields(self) -> CardFields:
        return self.card.facts.card

    @property
    def priority(self) -> int:
        return NORMAL_PRIORITY if self.fields.priority is None else self.fields.priority

    @property
    def is_only_archived(self) -> bool:
        """That says nothing of its outcome, which its log knows."""
        return self.fields.progress is Progress.ARCHIVED and bool(self.state.latest or self.fields.id)

    @property
    def doubt(self) -> Doubt | None:
        """Why its status is unclear."""
        return next((each.doubt for each in self.card.facts.unclear if each.field is Field.STATUS), None)

    @property
    def held_back(self) -> HeldBack | None:
        facts, progress = self.card.facts, self.fields.progress
        if self.status not in (Status.OPEN, Status.SCHEDULE):
            return None
        if self.typed not in (None, Typed.ADDRESSEE):
            return HeldBack.WAITING
        # Once it has been claimed, its log knows better whether it is work, and how far that has come.
        is_for_its_log = progress is Progress.STARTED or self.doubt in (Doubt.TICKED, Doubt.INDEX)
        has_a_log = self.state.claims or self.status is Status.SCHEDULE
        if progress in _HOLDING_BACK and not (is_for_its_log and has_a_log):
            return _HOLDING_BACK[progress]
        is_for_a_stranger = facts.names_a_stranger and not facts.to
        if is_for_a_stranger and not self.state.claims:
            return HeldBack.ADDRESSEE
        needs_its_times = self.status is Status.SCHEDULE or not self.state.claims
        if needs_its_times and any(each.field.is_a_time for each in facts.unclear):
            return HeldBack.TIME
        if self.timing.is_early:
            return HeldBack.LATER if self.timing.not_before < NO_DATE else HeldBack.DEFERRED
        return HeldBack.PROJECT if self.project is None and self.fields.project else None

    @property
    def is_readdressed(self) -> bool:
        """Its card has come to name other agents, and its log has still to record that."""
        return self.named_on_card != ANYONE and self.state.handover.card not in ("", self.named_on_card)

    @property
    def lacks_only_its_project(self) -> bool:
        return self.project is None and self.held_back in (None, HeldBack.PROJECT, HeldBack.LATER)

    @property
    def begun_in(self) -> str:
        """Its project, once it has a place there."""
        return begun.project if (begun := self.state.delivery.begun) else ""

    @property
    def author(self) -> str:
        """Of its submission."""
        lease, ended_by = self.state.lease, self.state.ended_by
        return lease.holder if lease else ended_by.by if ended_by else ""

    @property
    def stage(self) -> Stage | None:
        delivery = self.state.delivery
        if not delivery.begun or delivery.is_tidied:
            return None
        if self.status not in LIVE:
            return None if delivery.key and self.state.retry else Stage.TIDY  # its retry has the worktree
        if self.status is not Status.SUBMITTED or delivery.is_halted:
            return None
        if delivery.offered:
            return Stage.LAND if delivery.is_signed else None
        return Stage.REVIEW if delivery.checked else Stage.CHECK

    @property
    def queued_at(self) -> float:
        return parse_utc(self.fields.created) or parse_stamp(self.card.stamp).modified_ns / 1e9

    @property
    def rank(self) -> tuple[int, float, str]:
        return self.priority, self.card.facts.dated, self.id

    @property
    def is_the_persons(self) -> bool:
        """The person gave it, and so accepts it."""
        return not self.is_review and self.card.facts.sender in ("", USER)

    @property
    def is_rejected_for_good(self) -> bool:
        return self.status is Status.FAILED and not self.is_review and not next_retry(self)

    def is_for(self, agent: str) -> bool:
        """Whether `claim` without an id would give it to the agent."""
        facts = self.card.facts
        if self.is_review and (facts.sender == agent or self.is_a_meeting):
            return False
        if self.held_back:
            return False
        if self.meeting_id:
            return agent in facts.to
        if is_unnamed(self.id) and not parse_stamp(self.card.stamp).size:
            return False  # Obsidian has just made it, and the person is about to type
        assignees = {step.assignee for step in ready_steps(self.state.steps)}
        is_for_anyone = facts.for_everyone and not (facts.to and facts.names_a_stranger)
        addressed = is_for_anyone or agent in facts.to or agent in self.state.askers
        return agent in assignees or (addressed and (not assignees or None in assignees))


def next_retry(task: Task) -> tuple[str, int] | None:
    """The stem and the number of the retry that rejecting it opens. None at the third rejection."""
    match = re.fullmatch(r"(.*)-retry(\d+)", task.id) if task.fields.retry_of else None
    base, number = (match[1], int(match[2]) + 1) if match else (task.id, 1)
    return (base, number) if number <= MOST_RETRIES else None


def load_task(ctx: Context, card: NoteRow) -> Task:
    log = log_of(card.path)
    logs = ctx.journal.index.with_copies(log)
    entries = ctx.journal.entries.of(log)
    trace = next(filter(None, (as_trace(entry.trace) for entry in entries)), card.trace)
    task = Task(task_id(ctx, card), card, logs, fold(entries, ctx.clock()), trace)
    if task.is_review:
        task = _as_part_of_its_task(task)
    else:
        task = _with_its_assignees(task._replace(project=_project_of(task, ctx.config)))
    if task.fields.retry_of and task.status is not Status.DONE:
        task = _with_an_earlier_stop(ctx, task)
    if task.status in UNFINISHED:
        return _with_its_times(ctx, _with_what_its_card_says(ctx, task._replace(typed=_typed_on(ctx, task))))
    return (
        task._replace(typed=Typed.CANCELLED) if task.is_rejected_for_good and _was_called_off(task) else task
    )


def _with_its_times(ctx: Context, task: Task) -> Task:
    facts, times, now = task.card.facts, task.fields.times, ctx.clock()
    if task.is_review or not (task.state.deferral or times != Times()):
        return task
    task = task._replace(timing=timing_of(facts, task.state, ctx.journal.scan_state.get().watched_since, now))
    if not (times.repeat.words and task.status is Status.OPEN):
        return task
    # Nobody is asked for a schedule's project, unless its card names one that we do not know.
    project = task.project or (None if task.project is None and task.fields.project else "")
    task = task._replace(state=task.state._replace(status=Status.SCHEDULE), project=project)
    if (recurrence := recurrence_of(facts, task.id, task.state, task.timing)) is None:
        return task
    dealt_with = ctx.journal.occurrences.latest(recurrence.key, now)
    recurrence = recurrence._replace(counts_from=max(recurrence.counts_from, dealt_with))
    is_active = task.held_back in (None, HeldBack.LATER)
    next_time = recurrence.rule.next_after(recurrence.counts_from) if is_active else None
    return task._replace(recurrence=recurrence, next_time=next_time)


def _project_of(task: Task, config: Config) -> str | None:
    """Nothing is guessed for work that has been begun elsewhere, or that is over. Pure."""
    delivery, fields = task.state.delivery, task.fields
    if delivery.begun or not config.projects:
        return delivery.begun.project if delivery.begun else ""
    is_new = task.status is Status.OPEN and not task.state.claims and not _is_closed_by_its_card(task)
    stated = (project_meant_by(value, config.projects) for value in (fields.project, delivery.filed_under))
    if project := next(filter(None, stated), None):
        return "" if project == NO_PROJECT else project
    if not is_new:
        return ""
    if fields.project:
        return None
    return fields.projects_in_text[0] if len(fields.projects_in_text) == 1 else config.only_project or None


def _with_its_assignees(task: Task) -> Task:
    facts, handover = task.card.facts, task.state.handover
    task = task._replace(named_on_card=", ".join(sorted(facts.to)) or ANYONE)
    if not handover.assignees or task.is_readdressed:
        return task
    unclear = tuple(each for each in facts.unclear if each.field is not Field.TO)
    facts = facts._replace(to=handover.assignees, for_everyone=False, unclear=unclear)
    return task._replace(card=task.card._replace(facts=facts))


def _as_part_of_its_task(review: Task) -> Task:
    """The person signs its task's work, and so its approval is all that it needs."""
    is_done = (
        review.fields.lands_with_its_task and review.status is Status.SUBMITTED and review.state.is_approved
    )
    review = review._replace(project=review.fields.project if review.fields.lands_with_its_task else "")
    return review._replace(state=review.state._replace(status=Status.DONE)) if is_done else review


def _with_an_earlier_stop(ctx: Context, retry: Task) -> Task:
    """What cancels or holds a card covers its retries, as if it stood on their own."""
    card, facts = retry.card, retry.card.facts
    for _ in range(MOST_RETRIES):
        earlier = look_up(ctx, card.facts.card.retry_of) if card.facts.card.retry_of else []
        if len(earlier) != 1 or facts.card.progress is Progress.CANCELLED:
            break
        card, said = earlier[0], earlier[0].facts.card
        if card.facts.status_changed_at and (said.is_on_hold or said.progress is Progress.CANCELLED):
            own = facts.card._replace(
                status=said.status,
                progress=said.progress,
                status_from=said.status_from,
                is_on_hold=said.is_on_hold,
            )
            facts = facts._replace(card=own, status_changed_at=card.facts.status_changed_at)
    return retry._replace(card=retry.card._replace(facts=facts))


def _was_called_off(task: Task) -> bool:
    return bool(task.card.facts.status_changed_at) and task.fields.progress is Progress.CANCELLED


def _typed_on(ctx: Context, task: Task) -> Typed | None:
    if _was_called_off(task):
        return Typed.CANCELLED
    if task.fields.is_on_hold and (lease := task.state.held) and lease.terms.rules:
        return None if lease.terms.status == Typed.HOLD else Typed.HOLD  # it may be claimed by its id
    setback = task.state.delivery.setback  # after which the card still says what it said
    is_old_news = setback and on_our_clock(ctx, task.card.facts.status_changed_at) <= setback.written_at
    is_to_be_handed_in = not (task.is_review or is_old_news) and task.status is not Status.SUBMITTED
    if is_to_be_handed_in and _says_done(task) and who_marked_it_done(ctx, task):
        return Typed.DONE
    return Typed.ADDRESSEE if task.is_readdressed else None


def _says_done(task: Task) -> bool:
    return _is_closed_by_its_card(task) and task.fields.progress is not Progress.CANCELLED


def who_marked_it_done(ctx: Context, task: Task) -> str:
    """Its last holder, or else an agent that may have edited it. Empty if that was the person."""
    if claims := task.state.claims:
        return claims[-1].holder if claims[-1].terms.rules else ""
    if not (changed_at := task.card.facts.status_changed_at):
        return ""
    moment = on_our_clock(ctx, changed_at)
    return activity_around(ctx, task.card.path, task.card.facts.to, moment).suspect_at(moment)


def _is_only_handed_in(task: Task) -> bool:
    """Once an agent has worked on it, "done" on its card accepts and signs nothing."""
    entries = (task.state.ended_by, *(lease.claim for lease in task.state.claims))
    return task.typed is Typed.DONE or any(entry and entry.has_rules for entry in entries)


def _with_what_its_card_says(ctx: Context, task: Task) -> Task:
    """A log that has ended the work outranks the card, and the card outranks a typed footer."""
    state, progress, source = task.state, task.fields.progress, task.fields.status_from or FROM_NOWHERE
    if _is_closed_by_its_card(task) and not (_says_done(task) and _is_only_handed_in(task)):
        status = Status.CANCELLED if progress is Progress.CANCELLED else Status.DONE
        return task._replace(state=state._replace(status=status), status_from=source)
    states_nothing = progress is None or (task.doubt is not None and task.doubt.is_a_sign)
    if task.card.facts.handled and states_nothing and not (task.logs or state.latest):
        return _with_its_typed_footer(ctx, task)
    if state.ended_by and not task.is_review:
        for retry in ctx.journal.tasks.retries_of(task.id):
            if retry.queued_at >= state.ended_by.at:  # a crash came between its card and the log's entry
                return task._replace(state=state._replace(status=Status.FAILED, retry=retry.id))
    if state.latest and not (progress and task.held_back):
        return task
    return task._replace(status_from=source)


def _with_its_typed_footer(ctx: Context, task: Task) -> Task:
    """From an agent that the card is for, it means done. From another, it may only mean read."""
    card, facts = task.card, task.card.facts
    typed = (each for each in ctx.journal.reading.typed_in(card.path) if each.version == card.version)
    signers = {each.agent for each in typed if not each.mark.startswith(MOVED)}
    if any(is_meant_for(facts, signer) for signer in signers):
        return task._replace(state=task.state._replace(status=Status.DONE), status_from=Source.FOOTER)
    word = f"✅ {', '.join(sorted(signers))}"
    facts = facts._replace(
        card=facts.card._replace(status=word, progress=Progress.UNCLEAR, status_from=Source.FOOTER),
        unclear=(Unclear(Field.STATUS, word, Doubt.RECEIPT), *facts.unclear),
    )
    return task._replace(card=card._replace(facts=facts), status_from=Source.FOOTER)


def _is_closed_by_its_card(task: Task) -> bool:
    progress = task.fields.progress
    if task.is_only_archived:
        return False
    if task.fields.status_from is Source.FOLDER and task.status is not Status.OPEN:
        return progress is Progress.CANCELLED  # its holder may file it away before handing it in
    return progress is not None and progress.closes


def find_task(ctx: Context, name: str) -> Task:
    return load_task(ctx, find_card(ctx, name))
