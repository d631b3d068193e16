"""Giving the shared rules to a conversation: once, and again when they have changed."""

import json
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.mail.ack import ack_shown
from vaultcollab.memory.rules import ROOM, Rule, Rules, edition_of_the_rules, list_rules
from vaultcollab.store import signals
from vaultcollab.store.context import Context

LATEST_RUN = "its latest run"  # stands for a conversation whose id its hooks may know before we do
_MOST_TITLES = 20


class GivenRules(NamedTuple):
    edition: str = ""
    rules: Rules = Rules([])  # none if the conversation has them already
    text: str = ""


def rules_for(ctx: Context, agent: str, conversation: str | None) -> GivenRules:
    """None stands for one that has not been given any, or has forgotten them."""
    with ctx.writing():  # so that a rule that is being added for the person has its proof
        edition = edition_of_the_rules(ctx)
        earlier = "" if conversation is None else _edition_of(ctx, agent, conversation)
        if edition == earlier:
            return GivenRules(edition)
        rules = list_rules(ctx)
    if (left_out := rules.left_out) and ctx.writable:
        path = left_out[0].path
        ctx.alert("rules_too_long", path, urgent=False, once=f"rules:{path}", limit=ROOM, count=len(left_out))
    return GivenRules(edition, rules, _in_words(ctx, rules, replaces=bool(earlier)))


def take_rules(ctx: Context, agent: str, conversation: str, *, afresh: bool) -> str:
    """For a hook. Empty if the conversation has them as they are."""
    with ctx.writing():
        given = rules_for(ctx, agent, None if afresh else conversation)
        note_as_given(ctx, agent, conversation, given)
    mark_as_read(ctx, agent, given)
    return given.text


def note_as_given(ctx: Context, agent: str, conversation: str, given: GivenRules) -> None:
    file = _file_of(ctx, agent, conversation)
    if ctx.writable and (given.edition or file.exists()):
        file.parent.mkdir(exist_ok=True)
        file.write_text(given.edition, "ascii")


def mark_as_read(ctx: Context, agent: str, given: GivenRules) -> None:
    """Those that it was given whole."""
    for rule in (rule for rule in given.rules.rules if rule.text is not None):
        if (row := ctx.journal.index.get(rule.path)) and row.version == rule.version:
            ack_shown(ctx, row, agent)


def _file_of(ctx: Context, agent: str, conversation: str) -> Path:
    return Path(f"{signals.conversation_file(str(ctx.state), agent, conversation)}.rules")


def _edition_of(ctx: Context, agent: str, conversation: str) -> str:
    file = _file_of(ctx, agent, conversation)
    return file.read_text("ascii", "replace") if file.is_file() else ""


def _in_words(ctx: Context, rules: Rules, *, replaces: bool) -> str:
    if not rules.rules:
        return ctx.say("memory.rules.none_left") if replaces else ""
    lines = [ctx.say("memory.rules.given"), ctx.say("memory.rules.replaced") if replaces else ""]
    lines += (_line(ctx, rule, rule.text) for rule in rules.rules if rule.text is not None)
    if left_out := rules.left_out:
        lines.append(ctx.say("memory.rules.by_title"))
        for rule in left_out[:_MOST_TITLES]:
            lines.append(f"{_line(ctx, rule, one_line(rule.title, HEADLINE_TITLE))} {one_line(rule.path)}")
        lines += [ctx.say("push.more", count=more)] if (more := len(left_out[_MOST_TITLES:])) else []
    return "\n".join(filter(None, lines))


def _line(ctx: Context, rule: Rule, text: str) -> str:
    """Quoted on one line, so that a rule cannot add a line under another's name."""
    author = ctx.say(f"memory.rules.author.{rule.kind_of_author}", agent=rule.author)
    lines = "\n".join(text.splitlines())  # JSON would leave Unicode's own line ends as they are
    return f"- [{author}] {json.dumps(lines, ensure_ascii=False)}"
