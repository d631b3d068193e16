"""The replies that only tell: what needs the person, how things stand, and more of one note."""

import math
from collections.abc import Sequence

from vaultcollab.attention.headlines import with_project
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.situation import Work, situation
from vaultcollab.attention.todo import describe, how_it_ended, with_description
from vaultcollab.attention.unclear import count_of_values, not_understood
from vaultcollab.engine.passes import run_pass
from vaultcollab.format.config.model import Channel, Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.names import USER
from vaultcollab.format.notes.header import split_header
from vaultcollab.format.secrets import mask_keys
from vaultcollab.format.text import HEADLINE_TITLE, numbered, one_line
from vaultcollab.format.times import local_time
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.mail.read import load_note
from vaultcollab.memory.library import read_elsewhere
from vaultcollab.phone.chat.conversation import who_cannot_run
from vaultcollab.phone.outbox.sources import may_be_shown, own_text, text_of_entry
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.scan.excerpts import whole_text
from vaultcollab.scan.scanner import Trust
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import Cause, DecisionRow
from vaultcollab.store.journal.event_details import Attached
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import PUT_OFF, Status
from vaultcollab.store.vault.layout import LOG_FILE, Role, card_of
from vaultcollab.work.pins.summary import file_lines
from vaultcollab.work.reviews.cards import find_whole, pins_if_sound
from vaultcollab.work.reviews.minutes import changes_warning, findings_in_full
from vaultcollab.work.reviews.status import standing_reviews
from vaultcollab.work.schedules.views import list_schedules
from vaultcollab.work.tasks import deferral
from vaultcollab.work.tasks.table import current_tasks, latest_try, task_named
from vaultcollab.work.tasks.task import Task, find_task

_MOST_FILES = 300
_OF_A_GROWING_NOTE = 6000  # characters, from its end
_LATEST_ENTRIES = 3
_NOT_SPOKEN = (EntryKind.OUTPUT, EntryKind.SCHEDULED)


def listing(ctx: Context, channel: Channel, heading: str, decisions: Sequence[DecisionRow]) -> Reply:
    lines = [heading]
    for row in decisions:
        decision = describe(ctx, row)
        call = one_line(decision.text, HEADLINE_TITLE) if row.is_a_permission and channel.excerpts else ""
        lines += filter(None, (decision.headline, call, _options_line(ctx, channel, row.options)))
    return Reply("\n".join(lines), decisions=[row.id for row in decisions])


def _options_line(ctx: Context, channel: Channel, options: Sequence[str]) -> str:
    return numbered([ctx.credentials.mask(option) for option in options]) if channel.excerpts else ""


def todo(ctx: Context, channel: Channel) -> Reply:
    if not (decisions := ctx.journal.decisions.latest_open()):
        return Reply(ctx.say("note.status.nothing_needed"))
    reply = listing(ctx, channel, ctx.say("note.status.needs_you"), decisions)
    return reply._replace(text=f"{reply.text}\n{ctx.say('chat.todo.how', number=decisions[0].number)}")


def check(ctx: Context, channel: Channel) -> Reply:
    run_pass(ctx, scan=Trust.NOTHING)
    now, needs_you = situation(ctx, in_detail=channel.excerpts), todo(ctx, channel)
    unread = ", ".join(
        f"{agent} {count}"
        for agent in ctx.config.agents
        if (count := ctx.journal.reading.unread_count(agent))
    )
    problems = len(ctx.journal.problems.all()) + count_of_values(not_understood(ctx))
    sections = (
        needs_you.text if now.decisions else now.without_decisions(ctx.config.language),
        _tasks(ctx, "work", now.under_way, now.more_work)
        or ("" if now.stuck else ctx.say("note.status.no_work")),
        "\n".join(now.rests),
        _tasks(ctx, "stuck", now.stuck, 0),
        _tasks(ctx, "upcoming", now.upcoming, 0),
        now.paused and ctx.say("chat.paused", agents=", ".join(now.paused)),
        unread and ctx.say("chat.unread", counts=unread),
        problems and ctx.say("chat.problems", count=problems),
    )
    return needs_you._replace(text="\n\n".join(str(section) for section in sections if section))


def _tasks(ctx: Context, heading: str, tasks: Sequence[Work], left_out: int) -> str:
    def line(task: Work) -> str:
        title = one_line(ctx.credentials.mask(task.title), HEADLINE_TITLE)
        title = with_project(title, task.project, ctx.config.language)
        return ctx.say("chat.work", agent=task.agent, title=title, state=task.state)

    lines = [*map(line, tasks), *([ctx.say("push.more", count=left_out)] if left_out else [])]
    return "\n".join([ctx.say(f"note.status.{heading}"), *lines]) if tasks else ""


def schedules(ctx: Context) -> Reply:
    """With the tasks that are put off."""
    lines = [
        ctx.say(
            "chat.schedule",
            title=each.title,
            rule=each.rule,
            agents=", ".join(each.to) or ctx.say("note.doing.anyone"),
            summary=each.summary,
        )
        for each in list_schedules(ctx).schedules
    ]
    tasks = sorted(current_tasks(ctx).with_status(Status.OPEN), key=lambda task: task.not_before or math.inf)
    put_off = (task for task in tasks if task.held_back in PUT_OFF)
    lines += (f"• {deferral.in_words(ctx, find_task(ctx, task.path))}" for task in put_off)
    how = ctx.say("chat.schedules.how" if lines else "chat.schedules.none", agent=ctx.config.agents[0])
    return Reply("\n".join([*lines, how]) + who_cannot_run(ctx, ctx.config.agents if lines else ()))


def more(ctx: Context, channel: Channel, quoted: str) -> Reply | None:
    """The next page of the message with that key, or else of the latest that has one."""
    chats = ctx.journal.chats
    pushes = chats.with_key(quoted) if quoted else chats.latest_with_a_rest(chat_key(channel))
    if pushes and (push := pushes[0]).rest:
        decisions = [each.decision for each in pushes if each.decision]
        return Reply(push.rest, push.path, decisions, push.presents, continues=push.key)
    brings_files = any(isinstance(event.what, Attached) for event in ctx.journal.outbox.pending(channel.name))
    return None if brings_files else Reply(ctx.say("chat.more.none"))


def list_notes(ctx: Context, words: str, paths: Sequence[str]) -> Reply:
    lines = [ctx.say("chat.notes", words=one_line(words, HEADLINE_TITLE))]
    for number, note in enumerate(map(ctx.journal.index.get, paths), 1):
        if note:
            task = task_named(ctx, note.path)
            state = ctx.say(f"note.state.{task.status}") if task else ""
            day = local_time(note.facts.written_at).partition(" ")[0]
            particulars = (
                one_line(note.title, HEADLINE_TITLE),
                ctx.say(f"push.group.{note.target}"),
                state,
                day,
            )
            lines.append(f"{number} {' · '.join(filter(None, particulars))}")
    return Reply("\n".join(lines))


def show_decision(ctx: Context, channel: Channel, row: DecisionRow) -> Reply:
    row = with_description(ctx, row)
    decision, note = describe(ctx, row), ctx.journal.index.get(row.path)
    if row.is_a_permission:
        matter = decision.text if channel.excerpts else ""
    elif note is None or not _may_quote(channel, note):
        matter = ""
    elif diff := _diff_for(ctx, row):
        matter = "\n".join(filter(None, (_whole(ctx, text_of_entry(ctx, note, row.part)), diff)))
    elif kind_of(row).asks is DecisionKind.ACCEPT or row.cause == Cause.ENTRY:
        matter = _whole(ctx, text_of_entry(ctx, note, row.part), row.title) or _content(ctx, note)
    elif row.cause == Cause.NOTE or row.path.endswith(LOG_FILE):
        matter = _content(ctx, note)
    else:
        matter = decision.text
    standing = how_it_ended(ctx, row) if row.ending else _options_line(ctx, channel, decision.options)
    return Reply(
        "\n".join(filter(None, (decision.headline, matter, standing))), row.path, [row.id], presents=True
    )


def _diff_for(ctx: Context, row: DecisionRow) -> str:
    """Of the work in a project that a decision is about, with its reviewers' words. Empty for any other."""
    asked_about = task_named(ctx, row.task)
    if not (asked_about and asked_about.has_begun and asked_about.ended_by == row.part):
        return ""
    from vaultcollab.work.pins.difference import FOR_THE_PERSON  # these load git
    from vaultcollab.work.projects.changes import diff_of

    task = find_task(ctx, asked_about.path)
    if (work := task.state.delivery.offered) is None or not (
        diff := diff_of(ctx, task, work, FOR_THE_PERSON)
    ):
        return ""
    reviews = [find_task(ctx, each.path) for each in standing_reviews(ctx, task.id) if each.has_succeeded][
        -1:
    ]
    return "\n".join([diff, *(findings_in_full(ctx, review) for review in reviews)])


def show_note(ctx: Context, channel: Channel, path: str) -> Reply:
    note = ctx.journal.index.get(path)
    if note is None and channel.excerpts and (other := read_elsewhere(ctx, path, USER)):
        return Reply(f"{other.title}\n{_whole(ctx, split_header(other.text)[1], other.title)}".strip())
    if note is None or not _may_quote(channel, note):
        return Reply(ctx.say("chat.not_shown"))
    return Reply(f"{note.title}\n{_content(ctx, note)}".strip(), path)


def _may_quote(channel: Channel, note: NoteRow) -> bool:
    return may_be_shown(note) and channel.excerpts and note.target in channel.targets


def _content(ctx: Context, note: NoteRow) -> str:
    card = ctx.journal.index.get(card_of(note.path)) if note.role is Role.LOG else note
    if card is None or card.role is not Role.CARD or not may_be_shown(card):
        return _text_of(ctx, note)
    task = find_whole(ctx, card.path)
    card = task.card
    holder = task.state.lease.holder if task.state.lease else ""
    standing = " · ".join(filter(None, (ctx.say(f"note.state.{task.status}"), holder)))
    if task.status is Status.SCHEDULE or task.timing.is_early:
        standing = deferral.in_words(ctx, task)
    if task.is_review and (
        task.status is Status.SUBMITTED or (task.is_a_meeting and task.status is Status.OPEN)
    ):
        standing = _warning(ctx, task)  # its findings say how it stands
    said = _review(ctx, task) if task.is_review else _latest_words(ctx, task)
    brief = _text_of(ctx, card)
    return "\n".join(filter(None, (standing, brief, *said, *_its_retry(ctx, task))))


def _its_retry(ctx: Context, task: Task) -> list[str]:
    """Or a rejected result would be the last word."""
    latest = latest_try(ctx, task.id) if task.status is Status.FAILED and not task.is_review else None
    if latest is None or latest.id == task.id:
        return []
    standing = ctx.say("chat.retry", state=ctx.say(f"note.state.{latest.status}"))
    return [standing, *_latest_words(ctx, find_whole(ctx, latest.path))]


def _warning(ctx: Context, review: Task) -> str:
    pins = pins_if_sound(ctx, review) if review.state.is_approved else None
    return changes_warning(ctx, pins) if pins else ""


def _review(ctx: Context, review: Task) -> list[str]:
    """The findings of its latest round, and its files."""
    pins = pins_if_sound(ctx, review)
    return [
        ctx.say("push.review.round", round=review.round) if review.round > 1 else "",
        findings_in_full(ctx, review),
        *(file_lines(ctx, pins, _MOST_FILES) if pins else ()),
    ]


def _latest_words(ctx: Context, task: Task) -> list[str]:
    """Of its log, without the raw output of runs."""
    logs = (load_note(ctx, log) for log in task.logs if may_be_shown(log))
    entries = (found.entry for log in logs for found in log.entries.each_written())
    spoken = [entry for entry in entries if entry.text and entry.kind not in _NOT_SPOKEN]
    latest, lines = spoken[-_LATEST_ENTRIES:], []
    for entry in latest:
        who = ctx.say("push.you") if entry.by == USER else entry.by
        lines.append(ctx.say("chat.entry", who=who, text=_whole(ctx, entry.text)))
    return lines


def _text_of(ctx: Context, note: NoteRow) -> str:
    """A board or a letter grows at its end, and may hold a year."""
    body = without_markers(mask_keys(own_text(ctx, note)))
    if note.target in (Target.BOARD, Target.LETTERS) and len(body) > _OF_A_GROWING_NOTE:
        masked = ctx.credentials.reload().mask(body[-4 * _OF_A_GROWING_NOTE :])
        body = "…\n\n" + masked[-_OF_A_GROWING_NOTE:].partition("\n")[2]
    return _whole(ctx, body, note.title)


def _whole(ctx: Context, markdown: str, title: str = "") -> str:
    text = whole_text(markdown, ctx.credentials.reload())
    first_line, _, rest = text.partition("\n")
    return rest.lstrip("\n") if first_line == title and len(title) <= HEADLINE_TITLE else text
