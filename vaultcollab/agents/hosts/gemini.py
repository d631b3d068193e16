"""Gemini CLI."""

from types import MappingProxyType

from vaultcollab.agents.hosts.base import Host, Moment


class Gemini(Host):
    name = "gemini"
    hooks_file = mcp_file = ".gemini/settings.json"
    events = MappingProxyType(
        {
            "SessionStart": Moment.START,
            "BeforeAgent": Moment.PROMPT,
            "AfterTool": Moment.TOOL,
            "AfterAgent": Moment.STOP,
        }
    )
    hook_timeout = Host.hook_timeout * 1000  # milliseconds

    def answer(self, event: str, text: str) -> dict[str, object]:
        if self.events[event] is Moment.STOP:
            return {"decision": "deny", "reason": text}
        return super().answer(event, text)
