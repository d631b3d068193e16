"""The lines that Claude Code and Qwen Code have in common."""

from collections.abc import Iterator

from vaultcollab.agents.hosts.base import Line
from vaultcollab.agents.hosts.events import (
    AwaitsModel,
    Conversation,
    End,
    Error,
    Event,
    Reply,
    Usage,
    progress_of,
    tokens,
)
from vaultcollab.agents.hosts.settings import nested
from vaultcollab.store.journal.usage import Spending


def hear_message(line: Line, *input_keys: str) -> Iterator[Event]:
    """The figures under `input_keys` add up to a request's input."""
    match line:
        case {"type": "system", "subtype": "init", "session_id": str(conversation)}:
            yield Conversation(conversation)
        case {"type": "assistant", "message": {"content": list(blocks)} as message}:
            if isinstance(step := message.get("id"), str) and step:
                yield Usage(spending_in(message.get("usage"), *input_keys), step)
            for block in blocks:
                yield from _in_a_block(block, line)
        case {"type": "user"}:
            yield AwaitsModel()
        case {"type": "result", "is_error": True}:
            said = (line.get("api_error_status"), line.get("result"), nested(line, "error", "message"))
            errors = line["errors"] if isinstance(line.get("errors"), list) else ()
            yield Error(" ".join(str(each) for each in (*said, *errors) if each) or str(line.get("subtype")))
            yield End()
        case {"type": "result"}:
            yield Reply(result if isinstance(result := line.get("result"), str) else "")
            yield End()


def spending_in(usage: object, *input_keys: str) -> Spending:
    return Spending(tokens(usage, *input_keys), tokens(usage, "output_tokens"))


def _in_a_block(block: object, line: Line) -> Iterator[Event]:
    match block:
        case {"type": "tool_use", "name": str(tool)}:
            yield progress_of(tool, nested(block, "input"))
        case {"type": "text", "text": str(text)} if isinstance(kind := line.get("error"), str):
            yield Error(text, is_a_limit=kind in ("rate_limit", "billing_error"))
        case {"type": "text", "text": str(text)} if not line.get("parent_tool_use_id"):
            yield Reply(text)
