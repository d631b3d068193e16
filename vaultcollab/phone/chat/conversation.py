"""What is neither a command nor an answer: it goes to one agent, in a thread that continues."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.attention import rests
from vaultcollab.format.config.model import Channel
from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.mail.attachments import with_embeds
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.mail.post import Mail, add_to, last_writer, title_from, write_message
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import (
    Action,
    ActionKind,
    ChatFile,
    Content,
    FileKind,
    MessageRow,
)
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.talk import TalkRow
from vaultcollab.store.journal.waking import WakeReason
from vaultcollab.store.vault.layout import Role
from vaultcollab.work.tasks.table import current_tasks, task_named

_AN_AGENT_HAS_THE_FLOOR = 30 * 60
_A_THREAD_GOES_ON = 86400


class Origin(NamedTuple):
    """The message that an action comes from, with the files that go with it."""

    channel: Channel
    message: MessageRow
    files: Sequence[ChatFile] = ()


def partner(ctx: Context) -> str:
    """The agent that has lately replied, asked or been spoken to; empty if there is none."""
    journal, since = ctx.journal, ctx.clock() - _AN_AGENT_HAS_THE_FLOOR
    turns = [(row.opened_at, row.agent) for row in journal.decisions.latest_open() if row.is_a_question]
    if (last := journal.talk.latest(since)) and (last.reply or len(journal.talk.at(last.path)) == 1):
        turns.append((last.at, last.agent))
    return max(
        ((at, agent) for at, agent in turns if at > since and agent in ctx.config.agents), default=(0, "")
    )[1]


def pass_on(ctx: Context, origin: Origin, words: str, named: Sequence[str], parent: NoteRow | None) -> Reply:
    to = (
        list(named) or _concerned_with(ctx, parent) or list(filter(None, [partner(ctx) or _first_awake(ctx)]))
    )
    reminder = "" if named or parent else _that_it_answers_nothing(ctx)
    if not to:
        reply = announce(ctx, origin, words, parent)
        return reply._replace(text=reply.text + reminder)
    trace = parent.trace if parent else _thread_with(ctx, to[0]) if len(to) == 1 else new_trace()
    path = write_words(ctx, to, with_files(ctx, words, origin.files), trace, parent)
    said = ctx.say("chat.message", agents=", ".join(to), files=enclosed(ctx, origin.files))
    return Reply(said + (who_cannot_run(ctx, to) or _why_it_may_take_long(ctx, to)) + reminder, path)


def announce(ctx: Context, origin: Origin, words: str, parent: NoteRow | None) -> Reply:
    """Every agent gets it, and one is woken for it."""
    journal, trace = ctx.journal, parent.trace if parent else new_trace()
    path = write_words(ctx, [], with_files(ctx, words, origin.files), trace, parent)
    if first := _first_awake(ctx):
        journal.waking.put_reason(WakeReason(first, path, trace, 0, 0, journal.events.latest_seq()))
    said = ctx.say("chat.message.everyone", files=enclosed(ctx, origin.files))
    return Reply(said + who_cannot_run(ctx, ctx.config.agents), path)


def attach(ctx: Context, origin: Origin, path: str) -> Reply:
    """To the note or card that the words before them have made."""
    if (note := ctx.journal.index.get(path)) is None:
        return pass_on(ctx, origin, "", (), None)
    add_to(ctx, note, with_files(ctx, "", origin.files), USER)
    longer = ctx.journal.index.get(path) or note
    for row in ctx.journal.talk.at(path):
        version = longer.version if row.version == note.version else ""
        is_a_message = note.role is not Role.CARD and bool(row.version)
        ctx.journal.talk.put(
            row._replace(at=ctx.clock(), version=version, awaits_a_reply=is_a_message, has_grown=True)
        )
    return Reply(ctx.say("chat.attached", title=_short_title(note), files=counted(ctx, origin.files)), path)


def write_words(
    ctx: Context, to: list[str], words: str, trace: str, parent: NoteRow | None = None, heading: str = ""
) -> str:
    # `via` says that it has been weighed as an answer already.
    mail = Mail(USER, to, title_from(ctx, heading or words), words, trace, parent, {"via": "chat"})
    return write_message(ctx, mail)


def remember(ctx: Context, origin: Origin, action: Action, occasion: str) -> str:
    """Call in the lock in which it was done. Returns the path of any note or card that it has made."""
    journal, message = ctx.journal, origin.message
    row = TalkRow("", "", origin.channel.name, message.id.removesuffix("/files"), ctx.clock())
    written = (journal.index.get(write.path) for write in journal.writes.under(occasion))
    if (note := next((each for each in written if each and each.role is not Role.LOG), None)) is None:
        decision = journal.decisions.get(action.subject) if action.kind is ActionKind.ANSWER else None
        if (
            decision
            and decision.agent
            and decision.path
            and not journal.talk.get(decision.path, decision.agent)
        ):
            journal.talk.put(row._replace(path=decision.path, agent=decision.agent))
        return ""
    is_a_message = note.role is not Role.CARD and not load_note(ctx, note).header.text("answers")
    are_their_words = (
        is_a_message or action.kind is ActionKind.TASK
    ) and message.content is not Content.FORWARD
    row = row._replace(path=note.path, version=note.version * are_their_words, awaits_a_reply=is_a_message)
    for agent in note.facts.to or ctx.config.agents:
        journal.talk.put(row._replace(agent=agent))
    return note.path


def with_files(ctx: Context, words: str, files: Sequence[ChatFile]) -> str:
    """The agent learns of one that has not arrived, too."""
    text = with_embeds(words, [file.path for file in files if file.path])
    missing = [ctx.say("chat.file.missing")] if any(file.failure for file in files) else []
    return "\n\n".join(filter(None, (text, *missing)))


def enclosed(ctx: Context, files: Sequence[ChatFile]) -> str:
    """For the end of a sentence."""
    return ctx.say("chat.enclosed", files=count) if (count := counted(ctx, files)) else ""


def counted(ctx: Context, files: Sequence[ChatFile]) -> str:
    counts = Counter("pictures" if file.kind is FileKind.PICTURE else "files" for file in files if file.path)
    parts = (
        ctx.say(f"chat.count.{what}" + ".one" * (count == 1), count=count) for what, count in counts.items()
    )
    return ctx.say("push.comma").join(parts)


def who_cannot_run(ctx: Context, agents: Sequence[str]) -> str:
    paused = [agent for agent in agents if agent in ctx.journal.waking.paused_agents()]
    lines = [ctx.say("chat.paused", agents=", ".join(paused))] if paused else []
    lines += (rests.in_words(ctx, rest) for rest in rests.current_rests(ctx) if rest.agent in agents)
    return "".join(f"\n{line}" for line in lines)


def _that_it_answers_nothing(ctx: Context) -> str:
    """Words out of the blue may have been meant for a decision. Those within a conversation were not."""
    journal = ctx.journal
    last, waiting = (
        journal.talk.latest(ctx.clock() - _AN_AGENT_HAS_THE_FLOOR),
        journal.decisions.latest_open(),
    )
    is_in_doubt = waiting and not (last and last.at > waiting[0].opened_at)
    return "\n" + ctx.say("chat.message.no_answer", count=len(waiting)) if is_in_doubt else ""


def _why_it_may_take_long(ctx: Context, agents: Sequence[str]) -> str:
    lines = [
        ctx.say("chat.not_woken", agent=each)
        for each in agents
        if ctx.config.wake and each not in ctx.config.wake
    ]
    for run in ctx.journal.waking.runs_under_way() if ctx.is_watched else ():
        if run.agent in agents and run.claimed and (card := ctx.journal.index.get(run.path)):
            lines.append(ctx.say("chat.busy", agent=run.agent, title=_short_title(card)))
    return "".join(f"\n{line}" for line in lines)


def _short_title(note: NoteRow) -> str:
    return one_line(note.title, HEADLINE_TITLE // 2)


def _first_awake(ctx: Context) -> str:
    """The first that can run, or else the first once it can. Empty if none is ever woken."""
    unable = rests.paused_or_resting(ctx)
    wakeable = (agent for agent in ctx.config.agents if agent in ctx.config.wake)
    return min(wakeable, key=lambda agent: agent in unable, default="")


def _thread_with(ctx: Context, agent: str) -> str:
    """The latest. That of a task in a project leads into its folder, and so is left sooner."""
    last = ctx.journal.talk.latest(ctx.clock() - _A_THREAD_GOES_ON, agent)
    if last is None or (note := ctx.journal.index.get(last.path)) is None:
        return new_trace()
    is_a_tasks = any(task.trace == note.trace for task in current_tasks(ctx).begun())
    return new_trace() if is_a_tasks and last.at < ctx.clock() - _AN_AGENT_HAS_THE_FLOOR else note.trace


def _concerned_with(ctx: Context, note: NoteRow | None) -> list[str]:
    """Its task's holder, or its author, or else whoever it is for."""
    if note is None:
        return []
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
