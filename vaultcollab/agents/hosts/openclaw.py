"""OpenClaw. It has no hooks, and keeps its MCP servers outside the project."""

import json
from types import MappingProxyType

from vaultcollab.agents.hosts.base import Host, Installation, Launch
from vaultcollab.agents.hosts.settings import SERVER
from vaultcollab.agents.hosts.shells import line_for_this_system
from vaultcollab.words import Phrase


class OpenClaw(Host):
    name, title, tried_version = "openclaw", "OpenClaw", "2026.9.6"
    shell_variable = "OPENCLAW_SHELL"
    events = MappingProxyType({})
    keeps_to_project = False  # its gateway runs the turn, with whatever the person has allowed it
    own_variables = ("OPENCLAW_*",)

    def steps_to_connect(self, installation: Installation) -> list[Phrase]:
        words = ["openclaw", "mcp", "set", SERVER, json.dumps(installation.server_entry)]
        return [Phrase("cli.connect.openclaw", register=line_for_this_system(words, self.windows_shell))]

    def steps_to_remove(self) -> list[Phrase]:
        return [Phrase("cli.connect.unset")]

    def run_arguments(self, launch: Launch) -> list[str]:
        key = f"{SERVER}-{launch.conversation}"
        return ["agent", "--agent", "main", "--session-key", key, "--message-file", str(launch.notice)]
