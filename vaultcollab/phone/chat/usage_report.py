"""The reply that says what runs have cost, today and this week."""

from collections.abc import Mapping

from vaultcollab.agents.usage import Figures, usage_since
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.format.times import midnight_before
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.store.context import Context

_MOST_TASKS = 3
_UNITS = {"en": ((10**6, "M"), (10**3, "k")), "zh": ((10**8, " 亿"), (10**4, " 万"))}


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
    if not figures.runs:
        return ctx.say("chat.usage.none", name=name)
    tokens, cost = ctx.say("chat.usage.tokens.unknown"), ""
    if figures.tokens is not None:
        count = "≥" * bool(figures.runs_without_tokens) + _rounded(figures.tokens, ctx.config.language)
        tokens = ctx.say("chat.usage.tokens", count=count)
    if figures.cost_usd is not None:
        cost = ctx.say(
            "chat.usage.cost", amount=f"{'≥' * bool(figures.runs_without_cost)}${figures.cost_usd:.2f}"
        )
    minutes = round(figures.seconds / 60) or "<1"
    runs = ctx.say("chat.usage.runs" + ".one" * (figures.runs == 1), count=figures.runs)
    return ctx.say("chat.usage.line", name=name, runs=runs, minutes=minutes, tokens=tokens, cost=cost)


def _rounded(count: int, language: str) -> str:
    size, unit = next(((size, unit) for size, unit in _UNITS[language] if count >= size), (1, ""))
    return f"{round(count / size, 1):g}{unit}"
