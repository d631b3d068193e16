"""opencode. It has plugins in the place of hooks, so nothing tells it of mail during a turn."""

import json
import uuid
from collections.abc import Iterator
from functools import partial
from types import MappingProxyType

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.base import (
    AGENT_COMMANDS,
    ASLEEP_AFTER,
    Equipment,
    Host,
    Installation,
    Launch,
    Line,
    Needs,
)
from vaultcollab.agents.hosts.events import (
    AwaitsModel,
    Conversation,
    End,
    Error,
    Event,
    Reply,
    Usage,
    amount,
    progress_of,
    tokens,
)
from vaultcollab.agents.hosts.refusals import is_a_refusal
from vaultcollab.agents.hosts.settings import nested
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.usage import Spending

# By default it allows everything. Of the patterns that fit, the last one counts.
_PERMISSIONS = {
    "bash": {"*": "deny", **{f"vaultcollab {command} *": "allow" for command in AGENT_COMMANDS}},
    **dict.fromkeys(("external_directory", "webfetch"), "deny"),
}
# `small` is the model that only gives the conversation a title.
_OF_THE_CONVERSATION = regex(r" session\.id=(\w++) small=false\b")
_SETTINGS = "OPENCODE_CONFIG_CONTENT"


class OpenCode(Host):
    name, title, tried_version = "opencode", "opencode", "1.19.5"
    shell_variable = "OPENCODE"
    mcp_file = "opencode.json"
    mcp_key = "mcp"
    json_liberties = tuple(Liberty)
    events = MappingProxyType({})
    longest_silence = ASLEEP_AFTER
    own_variables = ("OPENCODE_*", "*_API_KEY")
    run_variables = MappingProxyType({"OPENCODE_PERMISSION": json.dumps(_PERMISSIONS)})

    def server_entry(self, installation: Installation) -> dict[str, object]:
        return {"type": "local", "command": list(installation.server)}

    def run_arguments(self, launch: Launch) -> list[str]:
        return [
            *("run", "--format", "json", "--print-logs", "--log-level", "ERROR"),
            *(("--session", launch.conversation) if launch.resumes else ()),
        ]

    def equip(self, needs: Needs) -> Equipment:
        variables = {}
        if needs.lacks_server:
            add = partial(self.configure, self.mcp_file, installation=needs.installation)
            variables[_SETTINGS] = settings.edited(needs.environment.get(_SETTINGS, ""), add, toml=False)
        if folders := [f"{folder.as_posix()}/*" for folder in (needs.allowed, needs.readable) if folder]:
            permissions = {
                **_PERMISSIONS,
                "external_directory": {"*": "deny", **dict.fromkeys(folders, "allow")},
            }
            if needs.readable:  # these patterns are matched from its working folder
                permissions["edit"] = {f"*/{needs.readable.parent.name}/{needs.readable.name}/*": "deny"}
            variables["OPENCODE_PERMISSION"] = json.dumps(permissions)
        return Equipment(variables=variables)

    def hear(self, line: Line) -> Iterator[Event]:
        if isinstance(conversation := line.get("sessionID"), str):
            yield Conversation(conversation)
        match line:
            case {"type": "step_start"}:
                yield AwaitsModel(False)
            case {"type": "tool_use", "part": {"tool": str(tool)} as part}:
                yield progress_of(tool, nested(part, "state", "input"))
            case {"type": "text", "part": {"text": str(text)} as part}:
                yield AwaitsModel() if part.get("synthetic") else Reply(text)
            case {"type": "step_finish", "part": dict(part)}:
                yield Usage(_spending_in(part), step=str(part.get("id") or uuid.uuid4()))
                yield End(needs_a_reply=True) if part.get("reason") == "stop" else AwaitsModel()
            case {"type": "error", "error": dict(error)}:
                said = (
                    nested(error, "data", "statusCode"),
                    nested(error, "data", "message") or error.get("name"),
                )
                yield Error(" ".join(str(each) for each in said if each))

    def hear_log(self, line: str) -> Iterator[Event]:
        """Only there does it tell of a refusal, which it then sleeps through for as long as that asks."""
        about, _, error = line.rstrip().partition(" error.error=")
        conversation = _OF_THE_CONVERSATION.search(about) if 'message="stream error"' in about else None
        if conversation and is_a_refusal(error):
            yield from (Conversation(conversation[1]), Error(error.strip('"')), End())


def _spending_in(step: Line) -> Spending:
    """It has a cost of 0 for a model whose price it does not know."""
    counts, cached = step.get("tokens"), tokens(nested(step, "tokens", "cache"), "read", "write")
    own = Spending(
        tokens(counts, "input"), tokens(counts, "output", "reasoning"), amount(step.get("cost")) or None
    )
    return own.plus(Spending(cached))
