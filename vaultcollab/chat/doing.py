"""Carrying out an action, through the functions that the commands use, and saying what was done."""

from collections.abc import Sequence

from vaultcollab.agents.pausing import pause, resume
from vaultcollab.attention.answering import Outcome, answer_row, keep_unplaced
from vaultcollab.attention.views import describe, how_it_ended, options_of, with_description
from vaultcollab.chat import showing
from vaultcollab.chat.reply import Reply
from vaultcollab.config.model import Channel
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.chat_messages import Action, Deed, Refusal
from vaultcollab.journal.decisions import OF_PERMISSIONS, OF_WAKING, DecisionRow
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.tasks import Status
from vaultcollab.journal.waking import WakeReason
from vaultcollab.mail.post import Message, last_writer, title_from, write_message
from vaultcollab.notes.names import USER
from vaultcollab.notes.text import HEADLINE_TITLE, one_line
from vaultcollab.notes.traces import new_trace
from vaultcollab.pins.listing import short_names
from vaultcollab.push.headline import numbered
from vaultcollab.push.health import chat_key
from vaultcollab.tasks import cards
from vaultcollab.tasks.table import task_named

_MOST_RETRIES = 2


def perform(ctx: Context, channel: Channel, action: Action) -> Reply | None:
    deed, subject, words, names = action
    match deed:
        case Deed.CHECK:
            return showing.check(ctx, channel)
        case Deed.TODO:
            return showing.todo(ctx, channel)
        case Deed.HELP:
            return Reply(ctx.say("chat.help", agent=ctx.config.agents[0]))
        case Deed.SHOW:
            return showing.show_note(ctx, channel, subject)
        case Deed.SHOW_DECISION:
            return showing.show_decision(ctx, channel, _decision(ctx, subject))
        case Deed.ANSWER | Deed.LATE_ANSWER:
            return _answer(ctx, channel, _decision(ctx, subject), words)
        case Deed.LATE_TAP:
            return _closed(ctx, _decision(ctx, subject), "tap")
        case Deed.LOST_ANSWER:
            return Reply(ctx.say("chat.lost_answer", number=subject), keep_unplaced(ctx, subject, words))
        case Deed.WHICH:
            return showing.listing(
                ctx, channel, ctx.say("chat.which"), [_decision(ctx, name) for name in names]
            )
        case Deed.TASK:
            return _give_task(ctx, words, names)
        case Deed.MESSAGE:
            return _pass_on(ctx, words, names, ctx.journal.index.get(subject))
        case Deed.PAUSE:
            return _pause(ctx, names)
        case Deed.RESUME:
            return _resume(ctx, names)
        case Deed.CANCEL:
            return _cancel(ctx, subject, words)
        case Deed.REFUSE:
            return _refusal(ctx, Refusal(subject), words, names)
        case Deed.IGNORE:
            return None


def reply_if_it_was_done(ctx: Context, action: Action, *, has_written: bool) -> Reply | None:
    """For an answer that a crash cut short. Its closed decision would take it for a late one."""
    if action.deed is not Deed.ANSWER or (row := _decision(ctx, action.subject)).ending is None:
        return None
    return _closed(ctx, row, "done") if has_written or row.cause in (*OF_WAKING, *OF_PERMISSIONS) else None


def _decision(ctx: Context, decision_id: str) -> DecisionRow:
    if (row := ctx.journal.decisions.get(decision_id)) is None:
        raise LookupError(decision_id)  # none is ever removed
    return with_description(ctx, row)


def _short(ctx: Context, text: str) -> str:
    return one_line(ctx.credentials.reload().mask(text), HEADLINE_TITLE)


def _answer(ctx: Context, channel: Channel, row: DecisionRow, words: str) -> Reply:
    values = {
        "number": row.number,
        "title": _short(ctx, row.title),
        "agent": row.agent or ctx.say("chat.everyone"),
    }
    options = options_of(ctx, row)
    try:
        with ctx.writing():
            outcome = answer_row(ctx, row, words, chat_key(channel))
    except (RefusedError, UsageError) as refusal:
        if refusal.code == "closed":
            return _closed(ctx, row, "words")
        if refusal.code == "not_shown_whole":
            refusal.language = ctx.config.language
            return Reply(f"{refusal.message}\n{refusal.hint}", row.path, [row.id])
        if refusal.code != "no_such_option":
            raise
        return Reply(
            ctx.say("chat.no_such_option", number=row.number, count=len(options)), row.path, [row.id]
        )
    values |= {"answer": _short(ctx, outcome.answer), "files": short_names(ctx, outcome.changed)}
    text = ctx.say(f"chat.outcome.{_key_for(row, outcome)}", options=numbered(options), **values)
    if outcome.outcome in ("rejected", "declined") and not outcome.answer:
        text += "\n" + ctx.say("chat.say_why", **values)
    if outcome.outcome == "refused" and (request := ctx.journal.permissions.get(row.id)) and not request.run:
        text += "\n" + ctx.say("chat.desk_first")
    if outcome.task_status:
        text += "\n" + ctx.say(f"cli.outcome.task.{outcome.task_status}")
    if outcome.failed_reviews:
        text += "\n" + ctx.say("push.review.against")
    others = [other for other in ctx.journal.decisions.latest_open() if other.id != row.id]
    if len(others) == 1:  # which a bare answer would now go to
        text += "\n" + ctx.say("chat.next", headline=describe(ctx, others[0]).headline)
    return Reply(text, row.path, [row.id])


def _key_for(row: DecisionRow, outcome: Outcome) -> str:
    if outcome.outcome == "remark" and row.cause in OF_PERMISSIONS:
        return "remark.permission"
    return "signed_but_changed" if outcome.changed else outcome.outcome


def _closed(ctx: Context, row: DecisionRow, why: str) -> Reply:
    return Reply(
        ctx.say(f"chat.closed.{why}", number=row.number, how=how_it_ended(ctx, row)), row.path, [row.id]
    )


def _give_task(ctx: Context, words: str, agents: Sequence[str]) -> Reply:
    title = title_from(ctx, words).rstrip("。") or "…"
    body = "" if title == words.strip().rstrip("。") else words
    task = cards.new_task(ctx, title, USER, agents, body, (), None)
    key = "chat.task" if agents else "chat.task.anyone"
    return Reply(
        ctx.say(key, agents=", ".join(agents), title=task.title) + _who_is_paused(ctx, agents), task.path
    )


def _pass_on(ctx: Context, words: str, named: Sequence[str], parent: NoteRow | None) -> Reply:
    to = list(named) or (_concerned_with(ctx, parent) if parent else [])
    trace = parent.trace if parent else new_trace()
    # `via` says that it has been weighed as an answer already.
    path = write_message(
        ctx, Message(USER, to, title_from(ctx, words), words, trace, parent, {"via": "chat"})
    )
    if to:
        return Reply(ctx.say("chat.message", agents=", ".join(to)) + _who_is_paused(ctx, to), path)
    first = next((agent for agent in ctx.config.agents if agent in ctx.config.wake), None)
    if first:
        ctx.journal.waking.put_reason(WakeReason(first, path, trace, 0, 0, ctx.journal.events.latest_seq()))
    said = ctx.say("chat.message.woken", agent=first) if first else ctx.say("chat.message.everyone")
    waiting = ctx.journal.decisions.open_count()
    return Reply(f"{said}\n{ctx.say('chat.message.no_answer', count=waiting)}" if waiting else said, path)


def _concerned_with(ctx: Context, note: NoteRow) -> list[str]:
    """Its task's holder, or its author, or else whoever it is for."""
    task, place = task_named(ctx, note.path), ctx.layout.place(note.path)
    choices = (
        [task.holder if task else ""],
        [last_writer(ctx, note)],
        note.facts.to,
        [place.owner if place else ""],
    )
    return next(
        filter(None, ([name for name in names if name in ctx.config.agents] for names in choices)), []
    )


def _who_is_paused(ctx: Context, agents: Sequence[str]) -> str:
    paused = [agent for agent in agents if agent in ctx.journal.waking.paused_agents()]
    return f"\n{ctx.say('chat.paused', agents=', '.join(paused))}" if paused else ""


def _pause(ctx: Context, agents: Sequence[str]) -> Reply:
    paused = pause(ctx, agents or ctx.config.agents)
    lines = (
        ctx.say("chat.paused", agents=", ".join(paused.agents)),
        ctx.say("chat.paused.in_a_chat", agents=", ".join(paused.in_a_chat)) if paused.in_a_chat else "",
        ctx.say("chat.paused.not_woken", agents=", ".join(paused.not_woken)) if paused.not_woken else "",
    )
    return Reply("\n".join(filter(None, lines)))


def _resume(ctx: Context, agents: Sequence[str]) -> Reply:
    results = [resume(ctx, agent) for agent in agents or [""]]
    if resumed := [agent for result in results for agent in result.agents]:
        return Reply(ctx.say("chat.resumed", agents=", ".join(resumed)))
    return Reply(
        ctx.say("chat.resumed.threads" if any(result.notes for result in results) else "chat.resumed.none")
    )


def _cancel(ctx: Context, name: str, reason: str) -> Reply:
    if (task := task_named(ctx, name)) is None:
        return _refusal(ctx, Refusal.NO_TASK, "", ())
    for _ in range(_MOST_RETRIES):  # a retry is what goes on under that title
        task = task_named(ctx, task.retry) or task
    try:
        if task.status is not Status.CANCELLED:
            cards.cancel(ctx, task.path, USER, reason)
    except RefusedError as refusal:
        if refusal.code != "wrong_status":
            raise
        status = ctx.say(f"note.state.{task.status}").lower()
        return Reply(ctx.say("chat.cancelled.not", title=_short(ctx, task.title), status=status), task.path)
    return Reply(ctx.say("chat.cancelled", title=_short(ctx, task.title)), task.path)


def _refusal(ctx: Context, refusal: Refusal, words: str, names: Sequence[str]) -> Reply:
    agents = ctx.config.agents
    values = {
        "words": _short(ctx, words),
        "names": list(names),
        "agents": ", ".join(agents),
        "agent": agents[0],
    }
    return Reply(ctx.say(f"chat.refusal.{refusal}", **values))
