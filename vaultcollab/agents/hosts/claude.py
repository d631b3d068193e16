"""Claude Code."""

from vaultcollab.agents.hosts.base import HookInput, Host, Moment
from vaultcollab.agents.hosts.shells import Shell


class Claude(Host):
    name = "claude"
    hooks_file = ".claude/settings.json"
    mcp_file = ".mcp.json"
    skills = ".claude/skills"
    windows_shell = Shell.SH  # Git Bash

    def moment(self, given: HookInput) -> Moment | None:
        return None if "cursor_version" in given else super().moment(given)  # Cursor runs these hooks too
