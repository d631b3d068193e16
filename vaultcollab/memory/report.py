"""The report: what was done, landed, decided and spent, what is stuck, and what comes next. No agent runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from vaultcollab.attention.headlines import with_project
from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.situation import Situation, Work, situation
from vaultcollab.attention.todo import with_description
from vaultcollab.format.names import new_trace
from vaultcollab.format.text import one_line
from vaultcollab.format.times import local_time, midnight_before, with_offset
from vaultcollab.memory import usage
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending, Verdict
from vaultcollab.store.journal.event_details import DAILY_REPORT, Alert
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.work.tasks.table import current_tasks, latest_try

DAY, WEEK = 86400, 7 * 86400
# So that it is one message on every service.
_MOST_CHARACTERS, _MOST_BYTES = 1050, 1850
_MOST_LISTED = 6
_LONGEST_TITLE, _LONGEST_REMARK = 30, 50


@dataclass(frozen=True)
class WorkReport:
    text: str  # its first line sums it up
    since: str
    done: int
    landed: int
    decided: int
    spent: usage.Figures


def report_since(ctx: Context, since: float) -> WorkReport:
    ctx.credentials.reload()
    done = current_tasks(ctx).done_since(since)
    answered = (row for row in ctx.journal.decisions.closed_since(since) if row.ending is Ending.ANSWERED)
    decided = sorted((row for row in answered if not row.is_a_permission), key=lambda row: -row.closed_at)
    spent, now = usage.added_up(ctx.journal.usage.sums(since)), situation(ctx, in_detail=False)
    counts = {"done": len(done), "landed": sum(bool(task.landed) for task in done), "decided": len(decided)}
    opening = [
        ctx.say("memory.report.summary", period=_period(ctx, since), **counts),
        ctx.say("memory.report.spent", figures=usage.in_words(ctx, spent)) if spent.runs else "",
    ]
    outcomes = list(_decided(ctx, decided))
    sections = {
        "waiting": (
            [_short(ctx, each.headline, _LONGEST_REMARK) for each in now.decisions],
            now.more_decisions,
        ),
        "stuck": (list(_stuck(ctx, now)), 0),
        "done": ([_done(ctx, task) for task in sorted(done, key=lambda task: bool(task.from_schedule))], 0),
        "decided": (outcomes, len(decided) - len(outcomes)),
        "next": ([_work(ctx, each) for each in _what_comes_next(now)], now.more_work),
    }
    for most in range(_MOST_LISTED, -1, -1):
        blocks = (_section(ctx, name, lines, most, more) for name, (lines, more) in sections.items() if lines)
        text = "\n\n".join(["\n".join(filter(None, opening)), *blocks])
        if len(text) <= _MOST_CHARACTERS and len(text.encode()) <= _MOST_BYTES:
            break
    return WorkReport(text, with_offset(since), spent=spent, **counts)


def _period(ctx: Context, since: float) -> str:
    """An hour more or less is a change of the clocks, or a report that came late."""
    for name, length in (("day", DAY), ("week", WEEK)):
        if abs(ctx.clock() - since - length) <= 3600:
            return ctx.say(f"memory.report.{name}")
    return ctx.say("memory.report.since", time=ctx.spoken(since))


def _section(ctx: Context, name: str, lines: Sequence[str], most: int, more: int) -> str:
    left_out = more + len(lines[most:])
    rest = [ctx.say("push.more", count=left_out)] if left_out else []
    return "\n".join([ctx.say(f"memory.report.{name}"), *(f"• {line}" for line in lines[:most]), *rest])


def _short(ctx: Context, text: str, limit: int = _LONGEST_TITLE) -> str:
    """English needs twice the letters."""
    return one_line(ctx.credentials.mask(text[:2000]), limit * (1 + text.isascii()))


def _done(ctx: Context, task: TaskRow) -> str:
    title = with_project(_short(ctx, task.title), task.project, ctx.config.language)
    landed = task.landed and ctx.say("memory.report.landed", commit=task.landed[:7])
    return " · ".join(filter(None, (title, task.holder, landed)))


def _decided(ctx: Context, decisions: Sequence[DecisionRow]) -> Iterator[str]:
    """A yes to some work shows in what was done, and takes the place of an earlier no."""
    telling = (row for row in decisions if row.is_a_question or _is_a_standing_no(ctx, row))
    for row in (with_description(ctx, row) for row in telling):
        answer = answer_to(ctx, row) if row.is_a_question else ctx.say("memory.report.no")
        if row.title and answer:
            yield f"{_short(ctx, row.title)} → {_short(ctx, answer)}"


def _is_a_standing_no(ctx: Context, decision: DecisionRow) -> bool:
    if decision.verdict is not Verdict.NO:
        return False
    task = latest_try(ctx, decision.task) if decision.task else None
    return task is None or task.status is not Status.DONE


def _stuck(ctx: Context, now: Situation) -> Iterator[str]:
    """Without what a decision has just called stuck."""
    told = {decision.task for decision in now.decisions if decision.kind == DecisionKind.STUCK}
    yield from (_work(ctx, each) for each in now.stuck if each.id not in told)
    yield from now.rests
    if now.idle_paused:
        yield ctx.say("note.why.paused", agent=", ".join(now.idle_paused))


def _what_comes_next(now: Situation) -> list[Work]:
    """Without what is listed as waiting for the person."""
    asked_about = {decision.task for decision in now.decisions}
    under_way = [each for each in now.under_way if each.id and each.id not in asked_about]
    return [*under_way[:2], *now.upcoming[:2], *under_way[2:], *now.upcoming[2:]]


def _work(ctx: Context, work: Work) -> str:
    title = with_project(_short(ctx, work.title), work.project, ctx.config.language)
    return " · ".join((title, work.agent, _short(ctx, work.state, _LONGEST_REMARK)))


def send_daily_report(ctx: Context) -> float | None:
    """Returns when it is next due. It covers the time since the last one, and so any day that is missed."""
    if ctx.config.report_at is None or not ctx.config.primary or ctx.is_vault_missing:
        return None
    now, events, minutes = ctx.clock(), ctx.journal.events, ctx.config.report_at
    if now < (due := _at(now, 0, minutes)):
        return due
    today, *earlier = (f"report:{local_time(midnight_before(now, -days))[:10]}" for days in range(8))
    if not events.has_come_up(today):
        since = max(events.times_of(earlier).values(), default=now - DAY)
        summary, _, rest = report_since(ctx, since).text.partition("\n")
        event = EventRow(now, Alert(DAILY_REPORT, {"summary": summary}), trace=new_trace(), excerpt=rest)
        with ctx.journal.transaction():
            if events.first_time(today, now):
                events.put(event._replace(settled_at=now))
    return _at(now, 1, minutes)


def _at(now: float, days_later: int, minutes: int) -> float:
    """By the local clock."""
    return (datetime.fromtimestamp(midnight_before(now, days_later)) + timedelta(minutes=minutes)).timestamp()
