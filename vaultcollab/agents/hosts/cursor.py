"""Cursor. Its hooks are not nested in matcher groups, and its answers not in an envelope."""

from collections.abc import Sequence
from types import MappingProxyType

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.base import HookInput, Host, Moment
from vaultcollab.agents.hosts.settings import Document, Hook


class Cursor(Host):
    name, title = "cursor", "Cursor"
    shell_variable = "CURSOR_AGENT"
    hooks_file = ".cursor/hooks.json"
    mcp_file = ".cursor/mcp.json"
    events = MappingProxyType({"sessionStart": Moment.START, "postToolUse": Moment.TOOL, "stop": Moment.STOP})

    def hook_entry(self, words: Sequence[str], timeout: int, **more: object) -> dict[str, object]:
        return self.hook_command(words)

    def set_hooks(self, document: Document, hooks: Sequence[Hook]) -> None:
        if hooks:
            document.setdefault("version", 1)
        changed = settings.set_hooks(document, self.events, hooks)
        if changed and list(document) == ["version"]:
            document.clear()

    def may_continue(self, given: HookInput) -> bool:
        return not given.get("loop_count") and given.get("status") not in ("aborted", "error")

    def answer(self, event: str, text: str) -> dict[str, object]:
        return {"followup_message" if self.events[event] is Moment.STOP else "additional_context": text}
