"""Joining a long text again that the person's app has cut into several messages. Pure."""

from collections.abc import Sequence

from vaultcollab.phone.chat.understanding.phrases import Form, parse
from vaultcollab.store.journal.chat_messages import Action, ActionKind, MessageRow, Part, Refusal

_LONGEST = 256 * 1024  # bytes

# Telegram Desktop cuts at the best break in the second half of a message, and drops the space there.
_SHORTEST_SHARE = 0.48
_OVER_ONE_MESSAGE = 0.97
_QUIET_FOR = 2  # seconds by the service's clock, which counts whole ones
_GIVEN_UP_AFTER = 5  # by ours


def if_more_may_follow(part: Part) -> Part | None:
    return part if part.share >= _SHORTEST_SHARE else None


def goes_on(paste: MessageRow, message: MessageRow, part: Part, agents: Sequence[str]) -> bool:
    if (last := paste.last_part) is None or message.content is not paste.content:
        return False
    said = parse(message.text, agents)
    is_another_task = said.form is Form.TASK and message.text.startswith(("@", "＠"))
    return (
        last.share + part.share > _OVER_ONE_MESSAGE
        and abs(part.written_at - last.written_at) <= _QUIET_FOR + 1
        and message.quotes in ("", paste.quotes)
        and not is_another_task
    )


def extended(paste: MessageRow, text: str, part: Part) -> MessageRow:
    """A paste that grows too long is refused whole, so that no agent works on half of it."""
    was_full = paste.last_part is not None and paste.last_part.share >= 1
    has_its_space = paste.text[-1:].isspace() or text[:1].isspace()
    whole = paste.text + ("" if was_full or has_its_space else "\n") + text
    longer = paste._replace(text=whole, last_part=if_more_may_follow(part))
    if paste.actions or len(whole.encode()) > _LONGEST:
        refusal = Action(ActionKind.REFUSE, Refusal.TOO_LONG, f"{_LONGEST // 1024} KiB")
        return longer._replace(text="", actions=[refusal])
    return longer


def has_ended(paste: MessageRow, asked_at: float, now: float) -> bool:
    """After a poll that has brought nothing, which was at `asked_at` by the service's clock."""
    last = paste.last_part
    return not last or asked_at >= last.written_at + _QUIET_FOR or abs(now - last.heard_at) > _GIVEN_UP_AFTER
