"""OpenClaw. It has no hooks, and keeps its MCP servers outside the project."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from types import MappingProxyType

from vaultcollab.agents.hosts.base import Host, Installation, Launch, Line
from vaultcollab.agents.hosts.events import End, Error, Event, Progress, Reply, Usage, amount, tokens
from vaultcollab.agents.hosts.settings import SERVER, nested
from vaultcollab.format.shells import command_line, is_windows
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import Activity
from vaultcollab.words import Phrase


class OpenClaw(Host):
    name, title, tried_version = "openclaw", "OpenClaw", "2026.9.6"
    shell_variable = "OPENCLAW_SHELL"
    events = MappingProxyType({})
    keeps_to_project = False  # its gateway runs the turn, with whatever the person has allowed it
    works_in_worktrees = False  # and in a folder of its own
    runs_in_a_gateway = True
    own_variables = ("OPENCLAW_*",)

    def steps_to_connect(self, installation: Installation) -> list[Phrase]:
        if is_windows():
            register = f'openclaw config set mcp.servers.{SERVER} "{_in_json5(installation.server)}"'
        else:
            register = command_line(["openclaw", "mcp", "set", SERVER, json.dumps(installation.server_entry)])
        return [Phrase("cli.connect.openclaw", register=register)]

    def steps_to_remove(self) -> list[Phrase]:
        return [Phrase("cli.connect.unset")]

    def run_arguments(self, launch: Launch) -> list[str]:
        key = f"{SERVER}-{launch.conversation}"
        return [
            *("agent", "--json", "--agent", "main", "--session-key", key),
            *("--timeout", str(math.ceil(launch.timeout))),  # or it ends the turn after ten minutes
            *("--message-file", str(launch.notice)),
        ]

    def is_an_event(self, line: Line) -> bool:
        return not line.keys().isdisjoint(("runId", "ok", "payloads", "result"))

    def hear(self, line: Line) -> Iterator[Event]:
        """It prints one document, at the end."""
        result = line.get("result", line)  # as it is through the gateway
        if amount(nested(result, "meta", "toolSummary", "calls")):
            yield Progress(Activity.WORKING)
        if isinstance(payloads := nested(result, "payloads"), list):
            yield Reply("\n".join(text for each in payloads if isinstance(text := nested(each, "text"), str)))
        figures = nested(result, "meta", "agentMeta")
        usage = nested(figures, "usage")
        cost = amount(nested(figures, "costUsd")) or amount(nested(usage, "cost", "total")) or None
        yield Usage(
            Spending(tokens(usage, "input", "cacheRead", "cacheWrite"), tokens(usage, "output"), cost)
        )
        if error := nested(line, "error", "message") or nested(result, "meta", "error", "message"):
            yield Error(str(error))
        yield End()


def _in_json5(server: Sequence[str]) -> str:
    """With no character that a shell reads. Windows PowerShell would strip the quotes of JSON."""

    def quoted(word: str) -> str:
        path = word.replace("\\", "/")
        return (
            "'" + re.sub(r"[^\w:/.\U00010000-\U0010ffff-]", lambda sign: f"\\u{ord(sign[0]):04x}", path) + "'"
        )

    return f"{{command:{quoted(server[0])},args:[{','.join(map(quoted, server[1:]))}]}}"
