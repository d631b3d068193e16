"""Looking up what a message may be about."""

from vaultcollab.attention.answers import numbered
from vaultcollab.attention.meaning import is_a_question, widths_evened
from vaultcollab.attention.rests import current_rests
from vaultcollab.attention.todo import with_description
from vaultcollab.format.names import USER, comparable
from vaultcollab.mail.check import missing_from_the_library
from vaultcollab.mail.read import load_note
from vaultcollab.memory.rules import list_rules
from vaultcollab.memory.search.results import search
from vaultcollab.phone.chat.conversation import partner
from vaultcollab.phone.chat.understanding.choice import Quote, Scene
from vaultcollab.phone.chat.understanding.deferral_words import Deferring, Wish, deferring_in
from vaultcollab.phone.chat.understanding.phrases import Form, ParsedMessage, numbers_in
from vaultcollab.phone.outbox.sources import may_be_shown
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import MessageRow
from vaultcollab.store.journal.chats import PushRow
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import LIVE, PUT_OFF, Status, TaskRow
from vaultcollab.store.vault.layout import Role
from vaultcollab.work.tasks.deferral import DEFERRABLE
from vaultcollab.work.tasks.table import current_tasks, task_named

_A_BARE_NUMBER_LASTS = 7 * 86400  # after its decision has closed; later it is just a number
_A_TOPIC_LASTS = 600
_SHORTEST_PART = 5  # bytes of a title by which a task may be cancelled
_MOST_TASKS = 5
_MOST_FOUND = 5
_LONGEST_CASUAL_SEARCH = 24
_MOST_RULES = 99
_ITS_ENDING = 400  # characters of a reply in which a question would stand


def scene_of(ctx: Context, message: MessageRow, said: ParsedMessage) -> Scene:
    journal = ctx.journal
    before = journal.chat_messages.before(message)
    is_one_topic = before is not None and message.written_at <= before.written_at + _A_TOPIC_LASTS
    named = {number: _numbered(ctx, number, said.whole) for number in numbers_in(said.whole)}
    quote, deferring = _quote(ctx, message) if message.quotes else None, deferring_in(said.whole)
    return Scene(
        agents=ctx.config.agents,
        paused=journal.waking.paused_agents(),
        resting=[rest.agent for rest in current_rests(ctx)],
        open=_open_decisions(ctx, message),
        in_focus=_in_focus(ctx, message),
        closed=_just_closed(ctx, message, before),
        quote=quote,
        numbered={number: row for number, row in named.items() if row},
        previous=before.actions if before and is_one_topic else (),
        notes=_notes_for(ctx, said),
        rules=_rules(ctx) if said.form in (Form.RULES, Form.FORGET) else (),
        tasks=_tasks_titled(ctx, said) if said.form in (Form.CANCEL, Form.ASSIGN) and said.title else (),
        is_talking=bool(partner(ctx)),
        asked_in=_reply_that_asks(ctx, message),
        has_more=_has_more(ctx, message),
        deferring=deferring,
        to_defer=_to_defer(ctx, deferring, quote) if deferring else "",
    )


def _open_decisions(ctx: Context, message: MessageRow) -> list[DecisionRow]:
    """First any that the chat has spoken of last."""
    last = ctx.journal.chats.last_sent(message.chat, message.heard_at, naming_a_decision=True)
    named = {push.decision for push in last}
    return sorted(ctx.journal.decisions.latest_open(), key=lambda row: row.id not in named)


def _has_more(ctx: Context, message: MessageRow) -> bool:
    """Its files may have followed it."""
    chats = ctx.journal.chats
    last, unfinished = chats.last_sent(message.chat, message.heard_at), chats.latest_with_a_rest(message.chat)
    return bool(last and unfinished) and last[0].path == unfinished[0].path


def _reply_that_asks(ctx: Context, message: MessageRow) -> str:
    last = ctx.journal.chats.last_sent(message.chat, message.heard_at)
    note = ctx.journal.index.get(last[0].path) if last else None
    if note is None or not note.facts.is_a_reply or message.quotes:
        return ""
    return note.path if is_a_question(load_note(ctx, note).body[-_ITS_ENDING:]) else ""


def _in_focus(ctx: Context, message: MessageRow) -> DecisionRow | None:
    """The bot's last message has put it to the person, and nothing else has been open or said since."""
    journal = ctx.journal
    last = journal.chats.last_sent(message.chat, message.heard_at)
    if len(last) != 1 or not (push := last[0]).presents or not was_sent_before(push, message):
        return None
    if journal.chat_messages.has_one_between(push.sent_at, message):
        return None
    since = (*journal.decisions.latest_open(), *journal.decisions.closed_since(push.sent_at))
    told = [row for row in since if journal.chats.naming(message.chat, row.id)]
    return told[0] if [(row.id, row.ending) for row in told] == [(push.decision, None)] else None


def _just_closed(ctx: Context, message: MessageRow, before: MessageRow | None) -> DecisionRow | None:
    last = ctx.journal.chats.last_sent(message.chat, message.heard_at, naming_a_decision=True)
    if len(last) != 1 or (before and before.heard_at > last[0].sent_at):
        return None
    row = ctx.journal.decisions.get(last[0].decision)
    return with_description(ctx, row) if row and row.ending else None


def was_sent_before(push: PushRow, message: MessageRow) -> bool:
    """By our clock and by the service's, as either may be wrong. Pure."""
    dated = push.dated or push.sent_at - 1
    return bool(push.message_id) and push.sent_at <= message.heard_at and dated <= message.written_at


def _numbered(ctx: Context, number: int, text: str) -> DecisionRow | None:
    rows = numbered(ctx, number)
    is_long_closed = bool(rows and rows[0].ending) and rows[0].closed_at < ctx.clock() - _A_BARE_NUMBER_LASTS
    is_an_amount = is_long_closed and f"#{number}" not in widths_evened(text)
    return rows[0] if len(rows) == 1 and not is_an_amount else None


def _quote(ctx: Context, message: MessageRow) -> Quote:
    pushes = ctx.journal.chats.quoted(message.chat, message.quotes) or _quoted_by_time(ctx, message)
    named = _numbered(ctx, message.quoted_number, f"#{message.quoted_number}")
    if named and all(push.path == named.path and not push.decision for push in pushes):
        return Quote([named], named.path, named.task)  # an alert about it, or a crash has taken the record
    own = [each.note for each in ctx.journal.chat_messages.quoted_by(message) if each.note]
    if not (pushes or own):
        return Quote()
    decisions = filter(None, (ctx.journal.decisions.get(push.decision) for push in pushes))
    path = pushes[0].path if pushes else own[0]
    task = task_named(ctx, path)
    return Quote(
        [with_description(ctx, each) for each in decisions],
        task.path if task else path,
        task.id if task else "",
        pushes[0].key if pushes else "",
        task is not None and task.status is Status.SCHEDULE,
    )


def _quoted_by_time(ctx: Context, message: MessageRow) -> list[PushRow]:
    """Only if no other message, ours or the person's, can be from that moment."""
    journal, moment = ctx.journal, message.quoted_at
    if not moment or message.quoted_number or journal.chat_messages.has_one_dated(message.chat, moment):
        return []
    pushes = journal.chats.dated_around(message.chat, moment)
    return pushes if len({push.key for push in pushes}) == 1 else []


def _rules(ctx: Context) -> list[tuple[str, str]]:
    return [(rule.path, rule.text or rule.title) for rule in list_rules(ctx).rules[:_MOST_RULES]]


def _notes_for(ctx: Context, said: ParsedMessage) -> list[str]:
    """Words that may as well be a request to an agent are a search only if some note has them all."""
    if said.form is not Form.SEARCH:
        return _notes_titled(ctx, said) if said.form is Form.SHOW and said.title else []
    if not said.is_explicit and (len(said.rest) > _LONGEST_CASUAL_SEARCH or missing_from_the_library(ctx)):
        return []
    found = search(ctx, said.rest, _MOST_FOUND, every_word=not said.is_explicit)
    return [result.path for result in found.results]


def _notes_titled(ctx: Context, said: ParsedMessage) -> list[str]:
    """Those with just that title, or else with a part of it. What was said in this chat is no match."""
    if task := task_named(ctx, said.title) if said.is_explicit else None:
        return [task.path]
    wanted = comparable(said.title)
    rows = [row for row in ctx.journal.index.titled(wanted) if may_be_shown(row)]
    rows = [row for row in rows if not _was_said_here(ctx, row)] or rows
    whole = [row for row in rows if comparable(row.title) == wanted]
    return [row.path for row in whole or (rows if said.is_explicit else ())]


def _was_said_here(ctx: Context, note: NoteRow) -> bool:
    return note.facts.is_a_reply or (
        note.role is Role.NOTE and note.facts.sender == USER and bool(ctx.journal.talk.at(note.path))
    )


def _tasks_titled(ctx: Context, said: ParsedMessage) -> list[tuple[str, str]]:
    fitting = _with_that_title(_live_tasks(ctx), said.title)
    # A review often has its task's title.
    chosen = [task for task in fitting if not task.is_review] or fitting
    return [(task.id, task.title) for task in chosen[:_MOST_TASKS]]


def _live_tasks(ctx: Context) -> list[TaskRow]:
    return [task for status in LIVE for task in current_tasks(ctx).with_status(status) if not task.meeting]


def _with_that_title(tasks: list[TaskRow], title: str) -> list[TaskRow]:
    wanted = comparable(title)
    may_be_a_part = len(wanted.encode()) >= _SHORTEST_PART
    whole = [task for task in tasks if wanted in (comparable(task.title), comparable(task.id))]
    return whole or [task for task in tasks if may_be_a_part and wanted in comparable(task.title)]


def _to_defer(ctx: Context, deferring: Deferring, quote: Quote | None) -> str:
    """Words for a question are its answer. To pause what is being worked on is a stop."""
    wish, title, _ = deferring
    tasks = [task for task in _live_tasks(ctx) if task.status in DEFERRABLE and not task.is_review]
    numbered = _numbered(ctx, int(title), title) if title.isdecimal() and len(title) < 5 else None
    if any(row.is_a_question for row in ([numbered] if numbered else quote.decisions if quote else ())):
        return ""
    if title and not numbered:
        fitting = [task for task in tasks if _can_be_meant(task, wish) or task.status is Status.CLAIMED]
        named = _with_that_title(fitting, title)
    else:
        meant = task_named(ctx, numbered.task if numbered else quote.task if quote else "")
        is_for_its_schedule = meant and meant.from_schedule and wish in (Wish.PAUSE, Wish.REMOVE)
        meant = task_named(ctx, meant.from_schedule) if meant and is_for_its_schedule else meant
        named = [task for task in tasks if task == meant]
    return named[0].id if len(named) == 1 and _can_be_meant(named[0], wish) else ""


def _can_be_meant(task: TaskRow, wish: Wish) -> bool:
    if wish is Wish.RELEASE:
        return task.held_back in PUT_OFF
    return wish is Wish.PUT_OFF or task.status is Status.SCHEDULE
