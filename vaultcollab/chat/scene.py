"""Looking up what a message may be about."""

from collections.abc import Sequence

from vaultcollab.attention.views import with_description
from vaultcollab.chat.choosing import Quote, Scene
from vaultcollab.chat.phrases import Form, Said
from vaultcollab.chat.showing import may_be_shown
from vaultcollab.connectors.incoming import Content
from vaultcollab.context import Context
from vaultcollab.journal.chat_messages import Action, Deed, MessageRow
from vaultcollab.journal.chats import PushRow
from vaultcollab.journal.decisions import DecisionKind, DecisionRow, Ending
from vaultcollab.journal.tasks import UNFINISHED
from vaultcollab.notes.names import comparable
from vaultcollab.tasks.table import current_tasks, task_named

_A_BARE_NUMBER_LASTS = 7 * 86400  # after its decision has closed; later it is just a number
_A_TOPIC_LASTS = 600
_CLOCK_ERROR = 2  # seconds; services give whole ones
_SHORTEST_PART = 5  # bytes of a title by which a task may be cancelled
_MOST_TASKS = 5


def scene_of(ctx: Context, message: MessageRow, said: Said) -> Scene:
    journal = ctx.journal
    seen, unseen, untold = (list[DecisionRow]() for _ in range(3))
    recent = journal.decisions.closed_since(min(message.written_at, message.heard_at))
    for decision in (*journal.decisions.latest_open(), *recent):
        first = next(
            (push for push in journal.chats.naming(message.chat, decision.id) if push.message_id), None
        )
        if first and was_sent_before(first, message):
            if decision.ending is None or _was_open_to_them(ctx, decision, first, message):
                seen.append(decision)
        elif decision.ending is None:
            (unseen if first else untold).append(decision)
    before = journal.chat_messages.before(message)
    pushes = journal.chats.between(message.chat, before.heard_at if before else 0, message.heard_at)
    since = [push for push in pushes if was_sent_before(push, message)]
    decided = _just_decided(ctx, _just_before(before, message, Deed.ANSWER, Deed.LATE_ANSWER), since)
    was_a_tap_on_no = before is not None and (before.content, before.text) == (Content.TAP, "2")
    is_amount = said.form is Form.NUMBERED and not said.is_explicit
    return Scene(
        seen=seen,
        unseen=unseen,
        untold=untold,
        quote=_quote(ctx, message) if message.quotes else None,
        numbered=_numbered(ctx, said.number, ctx.clock() - _A_BARE_NUMBER_LASTS if is_amount else 0),
        note=_note_titled(ctx, said) if said.form is Form.SHOW and said.title else "",
        tasks=_tasks_titled(ctx, said) if said.form is Form.CANCEL and said.title else (),
        asked_which=_just_before(before, message, Deed.WHICH),
        in_focus=_in_focus(since),
        just_decided=decided,
        awaits_a_reason=was_a_tap_on_no
        and decided is not None
        and decided.cause.kind is not DecisionKind.QUESTION,
        is_anything_paused=bool(journal.waking.paused_agents()),
        lapsed=_lapsed(ctx, since),
    )


def _lapsed(ctx: Context, pushes: Sequence[PushRow]) -> DecisionRow | None:
    last = next((push.decision for push in reversed(pushes) if push.decision), "")
    row = ctx.journal.decisions.get(last)
    return row if row and row.ending in (Ending.SUPERSEDED, Ending.SEEN) else None


def _just_before(before: MessageRow | None, message: MessageRow, *deeds: Deed) -> Action | None:
    if before is None or message.written_at > before.written_at + _A_TOPIC_LASTS:
        return None
    return before.action if before.action and before.action.deed in deeds else None


def _in_focus(pushes: Sequence[PushRow]) -> list[str]:
    last = [push for push in pushes if push.key == pushes[-1].key]
    return [push.decision for push in last if not push.invites_anything]


def _just_decided(ctx: Context, answer: Action | None, pushes: Sequence[PushRow]) -> DecisionRow | None:
    """Unless another has been pushed since."""
    if answer is None or any(push.decision not in ("", answer.subject) for push in pushes):
        return None
    decision = ctx.journal.decisions.get(answer.subject)
    return with_description(ctx, decision) if decision and decision.ending else None


def was_sent_before(push: PushRow, message: MessageRow) -> bool:
    """By our clock and by the service's, as either may be wrong. Pure."""
    dated = push.dated or push.sent_at - 1
    return push.sent_at <= message.heard_at and dated <= message.written_at


def _was_open_to_them(ctx: Context, decision: DecisionRow, push: PushRow, message: MessageRow) -> bool:
    """For one that has closed since they wrote, and not by an earlier message of theirs."""
    written_at = message.written_at + (push.sent_at - push.dated if push.dated else 0)
    is_later = decision.closed_at > min(written_at + _CLOCK_ERROR, message.heard_at)
    earlier = ctx.journal.chat_messages.about(decision.id)
    return is_later and not any(each.action and each.action.deed is Deed.ANSWER for each in earlier)


def _numbered(ctx: Context, number: int, closed_since: float) -> DecisionRow | None:
    rows = ctx.journal.decisions.numbered(number)
    is_shared = sum(row.ending is None for row in rows) > 1  # two machines have each given it out
    if not rows or is_shared or (rows[0].ending and rows[0].closed_at < closed_since):
        return None
    return with_description(ctx, rows[0])


def _quote(ctx: Context, message: MessageRow) -> Quote:
    pushes = ctx.journal.chats.quoted(message.chat, message.quotes)
    if not pushes:  # a crash or a lost journal has taken the record
        named = _numbered(ctx, message.quoted_number, 0)
        return Quote([named], named.path, named.task) if named else Quote()
    decisions = filter(None, (ctx.journal.decisions.get(push.decision) for push in pushes))
    path = pushes[0].path
    task = task_named(ctx, path)
    return Quote(
        [with_description(ctx, each) for each in decisions],
        task.path if task else path,
        task.id if task else "",
    )


def _note_titled(ctx: Context, said: Said) -> str:
    if task := task_named(ctx, said.title) if said.is_explicit else None:
        return task.path
    rows = (row for row in ctx.journal.index.titled(comparable(said.title)) if may_be_shown(row))
    row = next(rows, None)
    return row.path if row and (said.is_explicit or comparable(row.title) == comparable(said.title)) else ""


def _tasks_titled(ctx: Context, said: Said) -> list[tuple[str, str]]:
    wanted, table = comparable(said.title), current_tasks(ctx)
    tasks = [task for status in UNFINISHED for task in table.with_status(status) if not task.meeting]
    may_be_a_part = len(wanted.encode()) >= _SHORTEST_PART
    whole = [task for task in tasks if wanted in (comparable(task.title), comparable(task.id))]
    fitting = whole or [task for task in tasks if may_be_a_part and wanted in comparable(task.title)]
    # A review often has its task's title.
    chosen = [task for task in fitting if not task.is_review] or fitting
    return [(task.id, task.title) for task in chosen[:_MOST_TASKS]]
