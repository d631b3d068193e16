"""What an agent does with tasks in a run that has the person's own words. Their chat is told each time."""

import textwrap
from collections.abc import Sequence

from vaultcollab.agents.own_run import own_run
from vaultcollab.attention.headlines import how_to_answer_in_a_chat, with_project
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.kinds.proposal import PROPOSALS, ToReopen
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.todo import describe
from vaultcollab.errors import RefusedError
from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.notes import markup
from vaultcollab.format.text import one_line
from vaultcollab.mail import talk
from vaultcollab.mail.attachments import files_shown_in, with_embeds
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.mail.compose import checked_text
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.talk import TalkRow
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.store.vault.layout import log_of
from vaultcollab.work.schedules.views import describe_task_or_schedule
from vaultcollab.work.tasks import amending, cards, deferral, giving, handover, log
from vaultcollab.work.tasks.amending import Amendment
from vaultcollab.work.tasks.giving import Request
from vaultcollab.work.tasks.table import latest_try
from vaultcollab.work.tasks.task import find_task
from vaultcollab.work.tasks.views import TaskInfo, summarise

_LONGEST_ECHO = 200


def words_in_hand(ctx: Context, agent: str) -> list[TalkRow]:
    """Those of the person's own that this run was given, oldest first."""
    run = own_run(ctx, agent)
    rows = ctx.journal.talk.ever_given_to(run.id) if run else []
    notes = ((row, ctx.journal.index.get(row.path)) for row in rows)
    return [row for row, note in notes if note and note.version == row.version]


def new_task(ctx: Context, request: Request) -> TaskInfo:
    """For the person, it is a thread of its own, and the agent's to do unless it names another."""
    agent = request.sender
    if not (said := words_in_hand(ctx, agent)):
        is_for_itself = request.every and not request.to and agent != USER  # or its tasks would wake nobody
        return giving.new_task(ctx, request._replace(to=agent) if is_for_itself else request)
    origin = ctx.say("note.opened_for_the_person", agent=markup.literal(agent), words=_quoted(ctx, said))
    theirs = request._replace(sender=USER, to=request.to or agent, origin=origin, trace=new_trace())
    with ctx.writing():
        task = giving.new_task(ctx, theirs)
        if request.every:
            talk.close(ctx, said)  # the question whether to schedule it is the reply
            return task
        named = with_project(ctx.say("chat.quoted", title=task.title), task.project, ctx.config.language)
        told = ctx.say(
            "chat.for_you.task", agent=agent, task=named, to=", ".join(task.to) or ctx.say("chat.everyone")
        )
        talk.tell_the_chat(ctx, said[-1], Reply(told + deferral.its_times(ctx, task), task.path), task.path)
    return task


def defer(ctx: Context, name: str, agent: str, when: str, reason: str) -> TaskInfo:
    said = words_in_hand(ctx, agent)
    with ctx.writing():
        task = deferral.defer(
            ctx, name, agent, deferral.moment_for(when, ctx.clock()), reason, for_the_person=bool(said)
        )
        if said:
            reply = Reply(deferral.in_words(ctx, task), task.card.path)
            talk.tell_the_chat(ctx, said[-1], reply, log_of(task.card.path))
    return describe_task_or_schedule(ctx, task)


def _quoted(ctx: Context, said: Sequence[TalkRow]) -> str:
    """With their pictures and files."""
    notes = filter(None, (ctx.journal.index.get(row.path) for row in said))
    words = "\n\n".join(load_note(ctx, note).body.strip() for note in notes)
    return textwrap.dedent(markup.quoted(markup.without_calls(words)))


def amend(ctx: Context, name: str, agent: str, amendment: Amendment) -> TaskInfo:
    if not (said := words_in_hand(ctx, agent)):
        return describe_task_or_schedule(ctx, amending.amend(ctx, name, agent, amendment))
    notes = filter(None, (ctx.journal.index.get(row.path) for row in said))
    files = [path for note in notes for path in files_shown_in(ctx, load_note(ctx, note).body, note.path)]
    text = checked_text(amendment.text, required=not any(amendment))
    with ctx.writing():
        whole = amendment._replace(text=with_embeds(text, files))
        task = amending.amend(ctx, name, agent, whole, for_the_person=True)
        if amendment.every:
            talk.close(ctx, said)
        else:
            shown = ctx.credentials.reload().mask(text) if talk.may_show_text(ctx, said[-1]) else "…"
            echo = one_line(shown or amendment.title, _LONGEST_ECHO)
            told = ctx.say("chat.for_you.amended", agent=agent, title=task.card.title, text=echo)
            told += deferral.its_times(ctx, summarise(ctx, task)) if amendment.due else ""
            talk.tell_the_chat(ctx, said[-1], Reply(told, task.card.path), task.card.path)
    return describe_task_or_schedule(ctx, task)


def assign(ctx: Context, name: str, to: str, agent: str) -> TaskInfo:
    if not (said := words_in_hand(ctx, agent)):
        return handover.assign(ctx, name, to, agent)
    with ctx.writing():
        task = handover.assign(ctx, name, to, agent, for_the_person=True)
        talk.tell_the_chat(ctx, said[-1], Reply(handover.in_words(ctx, task), task.path), log_of(task.path))
    return task


def refer_to_the_person(ctx: Context, verb: str, name: str, agent: str, reason: str) -> None:
    """Where it is theirs to accept, reject, cancel or reopen that task, they are asked, and this refuses."""
    if not (said := words_in_hand(ctx, agent)):
        return
    named = find_task(ctx, name)
    row = latest_try(ctx, named.card.path)
    if row is None or not (task := find_task(ctx, row.path)).is_the_persons:
        return
    if proposal := PROPOSALS.get(verb):
        if named.status not in proposal.statuses and task.status not in proposal.statuses:
            task = named  # so that the refusal says what has become of that one
        log.require_status(task, *proposal.statuses)
        if isinstance(proposal, ToReopen):
            cards.require_reopenable(ctx, task, USER)
        number = proposal.open(ctx, row, agent, reason, said[-1].path).number
    elif not (number := _put_again(ctx, row, said[-1])):
        return
    talk.close(ctx, said)  # a further reply would keep a bare yes from answering it
    raise RefusedError("person_only.asked", id=task.id, number=number)


def _put_again(ctx: Context, task: TaskRow, said: TalkRow) -> int:
    """The decision that accepts or signs it is open already. Returns its number, or 0."""
    for row in ctx.journal.decisions.open_about(task.id):
        if kind_of(row).asks in (DecisionKind.ACCEPT, DecisionKind.SIGNOFF):
            headline, how = describe(ctx, row).headline, how_to_answer_in_a_chat(row, ctx.config.language)
            text = ctx.say("chat.for_you.accept", agent=said.agent, headline=headline, how=how)
            with ctx.writing():
                talk.tell_the_chat(ctx, said, Reply(text, row.path, [row.id], presents=True))
            return row.number
    return 0
