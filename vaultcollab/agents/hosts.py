"""All that differs between agent hosts. Pure."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.words import did_you_mean

_HOOK_TIMEOUT = 30
_COMMON_EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "stop",
}


class Host(NamedTuple):
    name: str
    hooks_file: str = ""
    events: Mapping[str, str] = {}  # the host's name for each moment
    mcp_file: str = ""
    skills: str = ".agents/skills"
    flat: bool = False  # hooks are not nested in matcher groups, and answers not in an envelope
    timeout: int = _HOOK_TIMEOUT
    continue_with: str = "block"
    windows_shell: str = "powershell"

    def hook_entry(self, command: str) -> dict[str, Any]:
        if self.flat:
            return {"command": command}
        return {"matcher": "*", "hooks": [{"type": "command", "command": command, "timeout": self.timeout}]}

    def answer(self, event: str, text: str) -> dict[str, Any]:
        if self.events[event] == "stop":
            return (
                {"followup_message": text} if self.flat else {"decision": self.continue_with, "reason": text}
            )
        if self.flat:
            return {"additional_context": text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def moment(self, given: Mapping[str, Any]) -> str | None:
        """None if the hook must stay silent: its words would reach the wrong reader, or loop."""
        moment = self.events.get(str(given.get("hook_event_name")))
        borrowed = "cursor_version" in given and self.name != "cursor"  # Cursor runs Claude's hooks too
        continued = given.get("stop_hook_active") or given.get("loop_count")
        interrupted = given.get("status") in ("aborted", "error")
        if borrowed or given.get("agent_id") or (moment == "stop" and (continued or interrupted)):
            return None
        return moment


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude",
            ".claude/settings.json",
            _COMMON_EVENTS,
            ".mcp.json",
            ".claude/skills",
            windows_shell="sh",
        ),
        Host("codex", ".codex/hooks.json", _COMMON_EVENTS, ".codex/config.toml", windows_shell="cmd"),
        Host(
            "gemini",
            ".gemini/settings.json",
            {"SessionStart": "start", "BeforeAgent": "prompt", "AfterTool": "tool", "AfterAgent": "stop"},
            ".gemini/settings.json",
            timeout=_HOOK_TIMEOUT * 1000,
            continue_with="deny",
        ),
        Host(
            "cursor",
            ".cursor/hooks.json",
            {"sessionStart": "start", "postToolUse": "tool", "stop": "stop"},
            ".cursor/mcp.json",
            flat=True,
        ),
        Host("openclaw"),
    )
}


def host_named(name: str) -> Host:
    if (host := HOSTS.get(name.strip().lower())) is None:
        raise UsageError(
            "usage.host", name=name, nearest=did_you_mean(name, list(HOSTS)), known=", ".join(HOSTS)
        )
    return host


def shell_line(words: Sequence[str], shell: str) -> str:
    """For `sh`, `cmd` or `powershell`."""
    if shell == "sh":
        return shlex.join(words)
    if shell == "cmd":
        return " ".join(word if re.fullmatch(r"[\w:\\.-]+", word) else f'"{word}"' for word in words)
    quoted = ("'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'" for word in words)
    return f"& {' '.join(quoted)}"
