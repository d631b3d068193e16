"""OpenClaw. It has no hooks, and keeps its MCP servers outside the project."""

import json
from types import MappingProxyType

from vaultcollab.agents.hosts.base import Host, Installation
from vaultcollab.agents.hosts.settings import SERVER
from vaultcollab.agents.hosts.shells import line_for_this_system
from vaultcollab.words import Phrase


class OpenClaw(Host):
    name = "openclaw"
    events = MappingProxyType({})

    def steps_to_connect(self, installation: Installation) -> list[Phrase]:
        words = ["openclaw", "mcp", "set", SERVER, json.dumps(installation.server_entry)]
        return [Phrase("cli.connect.openclaw", register=line_for_this_system(words, self.windows_shell))]

    def steps_to_remove(self) -> list[Phrase]:
        return [Phrase("cli.connect.unset")]
