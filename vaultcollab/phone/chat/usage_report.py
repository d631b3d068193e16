"""The reply that says what runs have cost, today and this week."""

from collections.abc import Mapping

from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.format.times import midnight_before
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.memory.usage import Figures, in_words, usage_since
from vaultcollab.store.context import Context

_MOST_TASKS = 3


def usage_report(ctx: Context) -> Reply:
    now, mask = ctx.clock(), ctx.credentials.reload().mask
    today, week = usage_since(ctx, midnight_before(now)), usage_since(ctx, now - 7 * 86400)
    costliest = list(week.by_task.values())[:_MOST_TASKS]
    sections = [
        [_line(ctx, ctx.say("chat.usage.today"), today.total)],
        [_line(ctx, ctx.say("chat.usage.week"), week.total), *_listed(ctx, week.by_agent)],
    ]
    if week.by_project:
        sections.append([ctx.say("chat.usage.projects"), *_listed(ctx, week.by_project)])
    if costliest:
        lines = (f"• {_line(ctx, one_line(mask(task.title), HEADLINE_TITLE), task)}" for task in costliest)
        sections.append([ctx.say("chat.usage.tasks"), *lines])
    return Reply("\n\n".join("\n".join(lines) for lines in sections))


def _listed(ctx: Context, groups: Mapping[str, Figures]) -> list[str]:
    return [f"• {_line(ctx, name, figures)}" for name, figures in groups.items()]


def _line(ctx: Context, name: str, figures: Figures) -> str:
    return ctx.say("chat.usage.line", name=name, figures=in_words(ctx, figures))
