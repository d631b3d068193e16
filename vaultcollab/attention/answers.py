"""Where an answer takes effect. Every route ends in `decide`, which records it and has its kind apply it."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from vaultcollab.attention.handover_words import handover_in
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.kinds.acceptance import Acceptance
from vaultcollab.attention.kinds.base import Answer, Effect, TaskKind
from vaultcollab.attention.kinds.projects import Landing
from vaultcollab.attention.kinds.signoff import SignOff
from vaultcollab.attention.meaning import DecisionKind, Meaning, Reading
from vaultcollab.attention.numbers import open_decision
from vaultcollab.attention.remarks import write_remark, write_unplaced
from vaultcollab.attention.todo import Decision, describe, how_it_ended, options_of, with_description
from vaultcollab.errors import RefusedError, UsageError, skipping
from vaultcollab.format.names import USER
from vaultcollab.format.text import one_line
from vaultcollab.mail import compose
from vaultcollab.mail.compose import checked_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Route, Verdict
from vaultcollab.store.ledger import write_queued
from vaultcollab.work.reviews.cards import find_whole
from vaultcollab.work.reviews.signoff import sign_off
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.handover import assign, in_words
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.views import TaskInfo, summarise

REMARK, HANDED_OVER = "remark", "handed_over"


@dataclass(frozen=True)
class Outcome(Decision):
    # answered, seen, filed, accepted, rejected, signed, declined, retried, cancelled, granted, refused,
    # waits, handed_over or remark
    outcome: str
    answer: str  # or the reason, or the remark
    changed: list[str] = field(default_factory=list)  # the files, since a review that was signed
    task_status: str | None = None  # `done` or `failed`, if a sign-off has decided its task too
    failed_reviews: list[str] = field(default_factory=list)  # of a task that was accepted
    news: str | None = None  # what has become of work that was signed or handed over, or of a rest
    landed: str | None = None  # its commit


def decide(ctx: Context, row: DecisionRow, answer: Answer) -> Outcome:
    """Call while writing, with a reading that decides. After a crash, the next pass does the rest."""
    kind, reading, table = kind_of(row), answer.reading, ctx.journal.decisions
    row = with_description(ctx, table.get(row.id) or row)
    kind.record(ctx, row.answered(reading.verdict, answer.route, reading.text, ctx.clock()), answer)
    with skipping(ctx.layout.ledger_folder):
        write_queued(ctx)
    answered = table.get(row.id) or row
    effect = follow_up(ctx, answered)
    return Outcome(
        **vars(describe(ctx, row)),
        outcome=str(answered.ending) if row.is_a_question else kind.outcomes[reading.verdict is Verdict.NO],
        answer=reading.text,
        changed=list(effect.changed),
        task_status=effect.task_status and effect.task_status.value,
        failed_reviews=list(effect.failed_reviews),
        news=effect.news or None,
        landed=effect.landed or None,
    )


def follow_up(ctx: Context, row: DecisionRow) -> Effect:
    effect = kind_of(row).apply(ctx, row)
    with ctx.journal.transaction():
        if (stored := ctx.journal.decisions.get(row.id)) and stored.ending == row.ending:
            ctx.journal.decisions.put(stored._replace(followed_up=True, words=""))
    return effect


def answer(ctx: Context, given: int | str, text: str) -> Outcome:
    compose.checked_text(text)
    ctx.require_state()
    with ctx.writing():
        rows = numbered(ctx, given)
        if len(rows) != 1:
            number = one_line(str(given), 20).removeprefix("#")
            note = write_unplaced(ctx, number, text)
            raise UsageError("ambiguous.decision" if rows else "not_found.decision", number=number, note=note)
        return answer_in_words(ctx, rows[0], text, Route.COMMAND)


def numbered(ctx: Context, given: int | str) -> list[DecisionRow]:
    """Several only if two machines have each given the number out."""
    spelt = re.fullmatch(r"#?(\d{1,9})", unicodedata.normalize("NFKC", str(given)).strip())
    rows = ctx.journal.decisions.numbered(int(spelt[1])) if spelt else []
    still_open = [row for row in rows if row.ending is None]
    if len(still_open) == 1 and not still_open[0].title:
        return []  # only the ledger has brought it so far
    return still_open or [with_description(ctx, row) for row in rows[:1]]


def answer_in_words(ctx: Context, row: DecisionRow, text: str, route: Route, chat: str = "") -> Outcome:
    """Call while writing, for words that name the decision. Those that decide nothing go to its agent."""
    reading = kind_of(row).read(row, text)
    if reading.meaning is not Meaning.NO and (news := _hand_over(ctx, row, reading.text)):
        return Outcome(**vars(describe(ctx, row)), outcome=HANDED_OVER, answer=reading.text, news=news)
    if not kind_of(row).is_answerable(ctx, row):
        if reading.meaning is Meaning.NO and kind_of(row).take_back(ctx, row, reading.text):
            return Outcome(**vars(describe(ctx, row)), outcome=kind_of(row).outcomes[1], answer=reading.text)
        words = reading.text if reading.meaning is Meaning.ANSWER else text
        note = "" if reading.meaning is Meaning.SEEN else write_remark(ctx, row, words)
        key = "closed.kept" if note else "closed"
        raise RefusedError(key, number=row.number, how=how_it_ended(ctx, row), note=note)
    if reading.meaning is Meaning.NO_SUCH_OPTION:
        listed = [f"{n} {option}" for n, option in enumerate(options_of(ctx, row), 1)]
        raise UsageError("no_such_option", number=row.number, given=one_line(text, 20), options=listed)
    if not reading.decides:
        write_remark(ctx, row, reading.text)
        return Outcome(**vars(describe(ctx, row)), outcome=REMARK, answer=reading.text)
    try:
        news = _hand_the_retry_over(ctx, row, reading)
        outcome = decide(ctx, row, Answer(reading, route, chat))
        return replace(outcome, news=news) if news else outcome
    except RefusedError:
        if reading.text:
            write_remark(ctx, row, text)
        raise


def _hand_over(ctx: Context, row: DecisionRow, words: str) -> str:
    """Returns what was done; "" if the words say something else, or may answer an agent's question.

    It answers nothing: a decision that no longer stands lapses, and any other stays open.
    """
    wish = handover_in(words, ctx.config.agents)
    if wish is None or wish.title or (row.is_a_question and (words in row.options or not wish.is_outright)):
        return ""
    tasks = kind_of(row).tasks_to_hand_over(ctx, row)
    return "\n".join(in_words(ctx, assign(ctx, task.path, wish.agent, USER)) for task in tasks)


def _hand_the_retry_over(ctx: Context, row: DecisionRow, reading: Reading) -> str:
    """For a rejection whose reason ends in such words. Call before it opens the retry."""
    kind = kind_of(row)
    if reading.meaning is not Meaning.NO or kind.asks not in (DecisionKind.ACCEPT, DecisionKind.SIGNOFF):
        return ""
    wish = handover_in(re.split(r"[,，;；。\n]", reading.text.rstrip("。"))[-1], ctx.config.agents)
    tasks = [task for task in kind.tasks_to_hand_over(ctx, row) if not task.is_review]
    if wish is None or wish.title or not tasks:
        return ""
    assign(ctx, tasks[0].path, wish.agent, USER)
    return ctx.say("note.handed_over.retry", agent=wish.agent)


@dataclass(frozen=True)
class Signature(TaskInfo):
    changed: list[str]  # since the request; `verify` fails while there are any


def accept(ctx: Context, name: str, agent: str, text: str) -> TaskInfo:
    """From the person, this and the next two commands are each the answer to a decision."""
    with log.changing(ctx, name) as task:
        if agent != USER or (row := _decision_on(ctx, task, Acceptance(), Landing())) is None:
            return cards.accept(ctx, name, agent, text)
        decide(ctx, row, _answer(Meaning.YES, checked_text(text, required=False)))
        return summarise(ctx, find_task(ctx, task.card.path))


def reject(ctx: Context, name: str, agent: str, reason: str) -> cards.Rejection:
    checked_text(reason, "REASON")
    with log.changing(ctx, name) as task:
        if agent != USER or (row := _decision_on(ctx, task, Acceptance(), Landing())) is None:
            return cards.reject(ctx, name, agent, reason)
        decide(ctx, row, _answer(Meaning.NO, reason))
        return cards.as_rejection(ctx, find_task(ctx, task.card.path))


def sign(ctx: Context, name: str, agent: str, text: str, *, reject: bool) -> Signature:
    """A verdict against the work asks nothing of the person, who may still agree with it or not."""
    if agent != USER:
        raise RefusedError("person_only")
    checked_text(text, required=False)
    with log.changing(ctx, find_whole(ctx, name).card.path) as review:
        if review.fields.lands_with_its_task:
            raise RefusedError("wrong_status.lands", id=review.id, task=review.about)
        if row := _decision_on(ctx, review, SignOff()):
            changed = decide(ctx, row, _answer(Meaning.NO if reject else Meaning.YES, text)).changed
        else:
            changed = sign_off(ctx, review.card.path, text, reject=reject, for_its_task=False)
        return Signature(**vars(summarise(ctx, find_task(ctx, review.card.path))), changed=changed)


def _answer(meaning: Meaning, text: str) -> Answer:
    return Answer(Reading(meaning, text), Route.TASK_COMMAND)


def _decision_on(ctx: Context, task: Task, *kinds: TaskKind) -> DecisionRow | None:
    """The person need not wait to be asked."""
    row = current_tasks(ctx).get(task.card.path)
    if row is None or (kind := next((each for each in kinds if each.need is row.need), None)) is None:
        return None
    draft = kind.draft_for(row)
    with ctx.journal.transaction():
        return ctx.journal.decisions.get(draft.id) or open_decision(ctx, draft)
