"""Codex."""

from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.hosts.shells import Shell


class Codex(Host):
    name = "codex"
    hooks_file = ".codex/hooks.json"
    mcp_file = ".codex/config.toml"
    mcp_key = "mcp_servers"
    windows_shell = Shell.CMD

    def chat_command(self, conversation: str, text: str) -> list[str]:
        return ["codex", "queue", "--thread", conversation, "--message", text]
