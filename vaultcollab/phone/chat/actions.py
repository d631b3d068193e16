"""Carrying out an action, through the functions that the commands use, and saying what was done."""

from collections.abc import Sequence

from vaultcollab.agents.pauses import pause, resume_agents
from vaultcollab.attention.answers import HANDED_OVER, REMARK, answer_in_words
from vaultcollab.attention.handover_words import handover_in
from vaultcollab.attention.headlines import how_to_answer_in_a_chat
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.remarks import write_remark, write_unplaced
from vaultcollab.attention.todo import describe, how_it_ended, options_of, with_description
from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.config.model import Channel
from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.notes import markup
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.memory.report import DAY, report_since
from vaultcollab.phone.chat import memory, reports
from vaultcollab.phone.chat.conversation import (
    Origin,
    announce,
    attach,
    partner,
    pass_on,
    who_cannot_run,
    with_files,
    write_words,
)
from vaultcollab.phone.chat.tasks import defer_task, give_task
from vaultcollab.phone.chat.usage_report import usage_report
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Action, ActionKind, Refusal, SmallTalk
from vaultcollab.store.journal.decisions import DecisionRow, Route
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.pins.summary import short_names
from vaultcollab.work.tasks import cards, handover
from vaultcollab.work.tasks.table import latest_try, task_named


def perform(ctx: Context, origin: Origin, action: Action) -> Reply | None:
    (kind, subject, words, names), channel = action, origin.channel
    match kind:
        case ActionKind.CHECK:
            return reports.check(ctx, channel)
        case ActionKind.TODO:
            return reports.todo(ctx, channel)
        case ActionKind.HELP:
            return Reply(ctx.say("chat.help", agent=ctx.config.agents[0]))
        case ActionKind.USAGE:
            return usage_report(ctx)
        case ActionKind.SCHEDULES:
            return reports.schedules(ctx)
        case ActionKind.REPORT:
            text = report_since(ctx, ctx.clock() - int(subject) * DAY).text
            return Reply(text if channel.excerpts else text.partition("\n\n")[0])
        case ActionKind.RULES:
            return memory.list_rules(ctx, channel, names, asks_which=bool(subject))
        case ActionKind.REMEMBER:
            return memory.remember(ctx, words)
        case ActionKind.FORGET:
            return memory.forget(ctx, channel, subject, names)
        case ActionKind.NO_RULE:
            return Reply(ctx.say("memory.rules.unchanged"))
        case ActionKind.SEARCH:
            return memory.list_results(ctx, channel, words, names)
        case ActionKind.SHOW:
            return reports.show_note(ctx, channel, subject)
        case ActionKind.SHOW_DECISION:
            return reports.show_decision(ctx, channel, _decision(ctx, subject))
        case ActionKind.LIST_NOTES:
            return reports.list_notes(ctx, subject, names)
        case ActionKind.MORE:
            return reports.more(ctx, channel, subject)
        case ActionKind.SMALL_TALK:
            return _small_talk(ctx, SmallTalk(subject))
        case ActionKind.ANSWER:
            return _answer(ctx, channel, _decision(ctx, subject), words)
        case ActionKind.REMARK:
            write_remark(ctx, row := _decision(ctx, subject), with_files(ctx, words, origin.files))
            return _passed_on(ctx, row)
        case ActionKind.ASIDE:
            write_remark(ctx, _decision(ctx, subject), words)
            return None
        case ActionKind.STILL_OPEN:
            return Reply(_still_open(ctx, _decision(ctx, subject)))
        case ActionKind.CLOSED:
            return _closed(ctx, _decision(ctx, subject), "tap")
        case ActionKind.LOST_ANSWER:
            return Reply(ctx.say("chat.lost_answer", number=subject), write_unplaced(ctx, subject, words))
        case ActionKind.OFFER:
            return _offer(ctx, channel, words, [_decision(ctx, name) for name in names])
        case ActionKind.KEEP:
            text = ctx.say("chat.kept", text=markup.quoted(words))
            write_words(ctx, [], text, new_trace(), heading=ctx.say("chat.kept.title", words=words))
            return None
        case ActionKind.TASK:
            return give_task(ctx, origin, words, names)
        case ActionKind.MESSAGE:
            return pass_on(ctx, origin, words, names, ctx.journal.index.get(subject))
        case ActionKind.ANNOUNCE:
            return announce(ctx, origin, words, ctx.journal.index.get(subject))
        case ActionKind.ATTACH:
            return attach(ctx, origin, subject)
        case ActionKind.PAUSE:
            return _pause(ctx, names)
        case ActionKind.NOT_PAUSED:
            return Reply(ctx.say("chat.not_paused"))
        case ActionKind.RESUME:
            return _resume(ctx, names)
        case ActionKind.CANCEL:
            return _cancel(ctx, subject, words)
        case ActionKind.ASSIGN:
            task = handover.assign(ctx, subject, names[0], USER)
            return Reply(handover.in_words(ctx, task) + who_cannot_run(ctx, names), task.path)
        case ActionKind.DEFER:
            return defer_task(ctx, origin, subject, words)
        case ActionKind.REFUSE:
            return _refusal(ctx, Refusal(subject), words, names)
        case ActionKind.IGNORE:
            return None


def reply_if_it_was_done(ctx: Context, action: Action, *, has_written: bool) -> Reply | None:
    """For an answer that a crash cut short. Its closed decision would take it for a late one."""
    if action.kind is not ActionKind.ANSWER or (row := _decision(ctx, action.subject)).ending is None:
        return None
    return _closed(ctx, row, "done") if has_written or row.route is Route.CHAT else None


def what_is_next(ctx: Context, actions: Sequence[Action]) -> Reply | None:
    """After an answer. It names nothing, so that a quote of the reply is not for two decisions."""
    dealt_with = {
        action.subject for action in actions if action.kind in (ActionKind.ANSWER, ActionKind.CLOSED)
    }
    others = [row for row in ctx.journal.decisions.latest_open() if dealt_with and row.id not in dealt_with]
    return (
        Reply(ctx.say("chat.next", headline=describe(ctx, others[0]).headline)) if len(others) == 1 else None
    )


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
            outcome = answer_in_words(ctx, row, words, Route.CHAT, chat_key(channel))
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
    if outcome.outcome == REMARK:
        return _passed_on(ctx, row)
    if is_a_proposal := kind_of(row).asks is DecisionKind.CONFIRM:
        run_pass(ctx, scan=None)  # which closes the other decisions about its task
    if outcome.outcome == HANDED_OVER:
        wish = handover_in(outcome.answer, ctx.config.agents)
        return Reply(f"{outcome.news}{who_cannot_run(ctx, [wish.agent] if wish else [])}", row.path)
    values |= {"answer": _short(ctx, outcome.answer), "files": short_names(ctx, outcome.changed)}
    if outcome.news and outcome.outcome != "rejected":
        has_its_own = outcome.outcome in ("waits", "scheduled", "not_scheduled")
        key = f"chat.outcome.{outcome.outcome if has_its_own else 'landing'}"
        return Reply(ctx.say(key, news=outcome.news, **values), row.path, [row.id])
    text = ctx.say(f"chat.outcome.{'signed_but_changed' if outcome.changed else outcome.outcome}", **values)
    if outcome.outcome in ("rejected", "declined") and not (outcome.answer or is_a_proposal):
        text += "\n" + ctx.say("chat.say_why", **values)
    if outcome.news:
        text += f"\n{outcome.news}"
    if outcome.outcome in ("rejected", "retried") and (task := latest_try(ctx, row.task)):
        text += who_cannot_run(ctx, task.to)
    if outcome.outcome == "refused" and (request := ctx.journal.permissions.get(row.id)) and not request.run:
        text += "\n" + ctx.say("chat.desk_first")
    if outcome.task_status:
        text += "\n" + ctx.say(f"cli.outcome.task.{outcome.task_status}")
    if outcome.failed_reviews:
        text += "\n" + ctx.say("push.review.against")
    return Reply(text, row.path, [row.id])


def _still_open(ctx: Context, row: DecisionRow) -> str:
    how = how_to_answer_in_a_chat(row, ctx.config.language)
    return ctx.say("chat.still_open", number=row.number, how=how)


def _passed_on(ctx: Context, row: DecisionRow) -> Reply:
    agent = row.agent or ctx.say("chat.everyone")
    if row.is_a_permission:
        return Reply(ctx.say("chat.remark.permission", number=row.number, agent=agent), row.path, [row.id])
    said = ctx.say("chat.remark", agent=agent, still_open=_still_open(ctx, row))
    return Reply(said + who_cannot_run(ctx, [row.agent]), row.path, [row.id])


def _offer(ctx: Context, channel: Channel, words: str, decisions: Sequence[DecisionRow]) -> Reply:
    values = {"words": _short(ctx, words), "number": decisions[0].number}
    return reports.listing(
        ctx, channel, ctx.say("chat.offer" + ".several" * bool(decisions[1:]), **values), decisions
    )


def _closed(ctx: Context, row: DecisionRow, why: str) -> Reply:
    return Reply(
        ctx.say(f"chat.closed.{why}", number=row.number, how=how_it_ended(ctx, row)), row.path, [row.id]
    )


def _small_talk(ctx: Context, kind: SmallTalk) -> Reply:
    """A nod may have been meant as a yes, so the person hears that it has gone nowhere."""
    if kind is SmallTalk.NOD and (agent := partner(ctx)):
        return Reply(ctx.say("chat.small_talk.not_passed_on", agent=agent))
    return Reply(ctx.say("chat.small_talk.greeting" if kind is SmallTalk.GREETING else "chat.small_talk"))


def _pause(ctx: Context, agents: Sequence[str]) -> Reply:
    paused = pause(ctx, agents or ctx.config.agents)
    lines = (
        ctx.say("chat.paused", agents=", ".join(paused.agents)),
        ctx.say("chat.paused.in_a_chat", agents=", ".join(paused.in_a_chat)) if paused.in_a_chat else "",
        ctx.say("chat.paused.not_woken", agents=", ".join(paused.not_woken)) if paused.not_woken else "",
    )
    return Reply("\n".join(filter(None, lines)))


def _resume(ctx: Context, agents: Sequence[str]) -> Reply:
    """What is stuck is a decision, and goes on only by its answer."""
    resumed = resume_agents(ctx, agents or ctx.config.agents)
    return Reply(
        ctx.say("chat.resumed", agents=", ".join(resumed)) if resumed else ctx.say("chat.resumed.none")
    )


def _cancel(ctx: Context, name: str, reason: str) -> Reply:
    if (task := latest_try(ctx, name) or task_named(ctx, name)) is None:  # a retry goes on under that title
        return _refusal(ctx, Refusal.NO_TASK, "", ())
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
