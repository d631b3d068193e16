"""Cursor. Its hooks are not nested in matcher groups, and its answers not in an envelope."""

from types import MappingProxyType

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.base import HookInput, Host, Moment
from vaultcollab.agents.hosts.settings import Document


class Cursor(Host):
    name = "cursor"
    hooks_file = ".cursor/hooks.json"
    mcp_file = ".cursor/mcp.json"
    events = MappingProxyType({"sessionStart": Moment.START, "postToolUse": Moment.TOOL, "stop": Moment.STOP})

    def set_hooks(self, document: Document, command: str | None) -> None:
        if command:
            document.setdefault("version", 1)
        changed = settings.set_hooks(document, self.events, {"command": command} if command else None)
        if changed and list(document) == ["version"]:
            document.clear()

    def may_continue(self, given: HookInput) -> bool:
        return not given.get("loop_count") and given.get("status") not in ("aborted", "error")

    def answer(self, event: str, text: str) -> dict[str, object]:
        return {"followup_message" if self.events[event] is Moment.STOP else "additional_context": text}
