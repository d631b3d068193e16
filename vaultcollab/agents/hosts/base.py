"""What a host's module says of it. The defaults are what most hosts have in common."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.settings import Document
from vaultcollab.agents.hosts.shells import Shell, line_for_this_system
from vaultcollab.words import Phrase

HookInput = Mapping[str, object]


class Moment(StrEnum):
    """When a host runs the hook."""

    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"
    STOP = "stop"


class Installation(NamedTuple):
    """What `connect` gives a host."""

    hook: Sequence[str]
    server: Sequence[str]
    state: Path
    space: Path

    @property
    def server_entry(self) -> dict[str, object]:
        return {"command": self.server[0], "args": list(self.server[1:])}


class Host:
    name: str
    hooks_file = ""  # these three are in the agent's project
    mcp_file = ""
    skills = ".agents/skills"
    mcp_key = "mcpServers"
    events: Mapping[str, Moment] = MappingProxyType(
        {
            "SessionStart": Moment.START,
            "UserPromptSubmit": Moment.PROMPT,
            "PostToolUse": Moment.TOOL,
            "Stop": Moment.STOP,
        }
    )
    hook_timeout = 30
    windows_shell = Shell.POWERSHELL

    def configure(self, file: str, document: Document, installation: Installation | None) -> None:
        """Put our entries into one of its settings files or, with None, take them out."""
        if file == self.hooks_file:
            self.set_hooks(
                document, installation and line_for_this_system(installation.hook, self.windows_shell)
            )
        if file == self.mcp_file:
            settings.set_server(document, self.mcp_key, installation and installation.server_entry)

    def set_hooks(self, document: Document, command: str | None) -> None:
        hook = {"type": "command", "command": command, "timeout": self.hook_timeout}
        settings.set_hooks(document, self.events, {"matcher": "*", "hooks": [hook]} if command else None)

    def steps_to_connect(self, installation: Installation) -> list[Phrase]:
        """What is left to the person."""
        return [Phrase(f"cli.connect.{self.name}", state=installation.state, space=installation.space)]

    def steps_to_remove(self) -> list[Phrase]:
        return []

    def moment(self, given: HookInput) -> Moment | None:
        """None if the hook must stay silent: its words would reach the wrong reader, or loop."""
        moment = self.events.get(str(given.get("hook_event_name")))
        in_subagent = given.get("agent_id")
        return None if in_subagent or (moment is Moment.STOP and not self.may_continue(given)) else moment

    def may_continue(self, given: HookInput) -> bool:
        """Whether a turn that is ending may be made to go on."""
        return not given.get("stop_hook_active")

    def answer(self, event: str, text: str) -> dict[str, object]:
        """What the hook prints to tell the agent that text."""
        if self.events[event] is Moment.STOP:
            return {"decision": "block", "reason": text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def chat_command(self, conversation: str, text: str) -> list[str] | None:
        """A command that puts the text into a chat that is open but idle; None if the host has none."""
        return None
