"""What a stored message asks for, be it a tap, a forward or the person's own words. It changes nothing."""

from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import Meaning, read_named
from vaultcollab.attention.todo import with_description
from vaultcollab.format.notes import markup
from vaultcollab.phone.chat.understanding.choice import choose, without_words
from vaultcollab.phone.chat.understanding.phrases import parse
from vaultcollab.phone.chat.understanding.scene import scene_of
from vaultcollab.phone.outbox.buttons import SEEN
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Action, ActionKind, Content, MessageRow


def understand(ctx: Context, message: MessageRow, *, has_files: bool) -> list[Action]:
    if message.content is Content.TAP:
        return [_for_a_tap(ctx, message)]
    if message.content is Content.FORWARD:
        return [Action(ActionKind.MESSAGE, "", ctx.say("chat.forwarded", text=markup.quoted(message.text)))]
    said = parse(message.text, ctx.config.agents)
    actions = choose(said, scene_of(ctx, message, said)._replace(has_files=has_files))
    if not message.selection.strip():
        return actions
    return [each for action in actions for each in _with_selection(ctx, action, message.selection)]


def understand_files(ctx: Context, message: MessageRow, words_before: MessageRow | None) -> list[Action]:
    if words_before:
        return [Action(ActionKind.ATTACH, words_before.note)]
    return without_words(scene_of(ctx, message, parse("", ctx.config.agents)))


def _with_selection(ctx: Context, action: Action, selection: str) -> list[Action]:
    """The agent gets the lines that the person has picked, but they never change what is decided."""
    both = ctx.say("chat.selection", words=action.words, text=markup.quoted(selection).rstrip())
    if action.kind is not ActionKind.ANSWER or (row := ctx.journal.decisions.get(action.subject)) is None:
        is_for_an_agent = action.kind in (
            ActionKind.MESSAGE,
            ActionKind.ANNOUNCE,
            ActionKind.TASK,
            ActionKind.REMARK,
        )
        return [action._replace(words=both) if is_for_an_agent else action]
    alone, together = (read_named(kind_of(row).asks, row.options, words) for words in (action.words, both))
    if together.meaning is alone.meaning and alone.text not in ("", *row.options):
        return [action._replace(words=both)]
    if not (alone.decides or row.ending or alone.meaning is Meaning.NO_SUCH_OPTION):
        return [Action(ActionKind.REMARK, row.id, both)]
    return [action] if row.is_a_permission else [Action(ActionKind.ASIDE, row.id, both), action]


def _for_a_tap(ctx: Context, tap: MessageRow) -> Action:
    if (row := ctx.journal.decisions.get(tap.quotes)) is None:
        return Action(ActionKind.IGNORE)
    if row.ending:
        earlier = ctx.journal.chat_messages.about(row.id)
        is_a_repeat = any((each.content, each.text) == (Content.TAP, tap.text) for each in earlier)
        return Action(ActionKind.IGNORE if is_a_repeat else ActionKind.CLOSED, row.id)
    words = {SEEN: "seen", **dict(enumerate(with_description(ctx, row).options, 1))}
    return Action(ActionKind.ANSWER, row.id, words.get(int(tap.text), tap.text))
