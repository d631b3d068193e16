"""The replies about rules, and those of a search."""

from collections.abc import Sequence

from vaultcollab.format.config.model import Channel, Target
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.format.times import local_time
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.memory import rules
from vaultcollab.memory.search.results import Result, search
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.store.context import Context

_LONGEST_RULE = 120  # characters, in a list


def remember(ctx: Context, words: str) -> Reply:
    if not words:
        return Reply(ctx.say("memory.rules.how.add"))
    if (path := rules.add_the_persons_rule(ctx, words)) is None:
        return Reply(ctx.say("memory.rules.known"))
    said = ctx.say("memory.rules.added", text=one_line(ctx.credentials.reload().mask(words), _LONGEST_RULE))
    return Reply(said + _that_they_are_too_long(ctx, rules.list_rules(ctx)), path)


def forget(ctx: Context, channel: Channel, path: str, others: Sequence[str]) -> Reply:
    said = []
    if row := ctx.journal.index.get(path):
        rule = next((each for each in rules.list_rules(ctx).rules if each.path == path), None)
        text = _gist_of(ctx, channel, rule) if rule else row.title
        rules.remove_rule(ctx, row)
        said = [ctx.say("memory.rules.removed", text=text, folder=ctx.layout.removed_rules_folder)]
    return Reply("\n\n".join([*said, list_rules(ctx, channel, others).text]))


def list_rules(ctx: Context, channel: Channel, paths: Sequence[str], *, asks_which: bool = False) -> Reply:
    """Each keeps the number that it had when the message was understood."""
    present = rules.list_rules(ctx)
    by_path = {rule.path: rule for rule in present.rules}
    lines = [ctx.say("memory.rules.which" if asks_which else "memory.rules.heading")]
    for number, rule in enumerate(map(by_path.get, paths), 1):
        if rule:
            text = _gist_of(ctx, channel, rule)
            whose = ctx.say(f"memory.rules.whose.{rule.kind_of_author}", agent=rule.author)
            lines.append(ctx.say("memory.rules.line", number=number, text=text, whose=whose))
    if not lines[1:]:
        return Reply(f"{ctx.say('memory.rules.none')}\n{ctx.say('memory.rules.how.add')}")
    lines += [ctx.say("push.more", count=more)] if (more := len(by_path.keys() - set(paths))) else []
    return Reply(
        "\n".join([*lines, ctx.say("memory.rules.how.remove")]) + _that_they_are_too_long(ctx, present)
    )


def _gist_of(ctx: Context, channel: Channel, rule: rules.Rule) -> str:
    text = rule.text if _may_quote(channel, Target.RULES) else None
    return one_line(excerpt_of(text, ctx.credentials.reload()) if text else rule.title, _LONGEST_RULE)


def _that_they_are_too_long(ctx: Context, present: rules.Rules) -> str:
    count = len(present.left_out)
    return "\n" + ctx.say("memory.rules.too_long", limit=rules.ROOM, count=count) if count else ""


def _may_quote(channel: Channel, target: Target | None) -> bool:
    return channel.excerpts and (target is None or target in channel.targets)


def list_results(ctx: Context, channel: Channel, words: str, paths: Sequence[str]) -> Reply:
    """Each keeps the number that it had when the message was understood."""
    found = {each.path: each for each in search(ctx, words, 2 * len(paths)).results}
    shown = [
        _result(ctx, channel, number, found[path]) for number, path in enumerate(paths, 1) if path in found
    ]
    query = one_line(ctx.credentials.reload().mask(words), HEADLINE_TITLE // 2)
    if not shown:
        return Reply(ctx.say("memory.search.none", words=query, agent=ctx.config.agents[0]))
    return Reply("\n\n".join([ctx.say("memory.search.found", words=query), *shown]))


def _result(ctx: Context, channel: Channel, number: int, result: Result) -> str:
    note = ctx.journal.index.get(result.path)
    place = ctx.say(f"push.group.{note.target}") if note else result.path.rpartition("/")[0]
    day = local_time(note.facts.written_at)[:10] if note else ""
    heading = " · ".join(filter(None, (one_line(result.title, HEADLINE_TITLE), place, day)))
    has_more_to_say = result.snippet not in heading and _may_quote(channel, note.target if note else None)
    return f"{number} {heading}" + f"\n{result.snippet}" * has_more_to_say
