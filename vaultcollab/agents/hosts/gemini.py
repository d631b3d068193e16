"""Gemini CLI."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from vaultcollab.agents.hosts.base import (
    AGENT_COMMANDS,
    Equipment,
    HookInput,
    Host,
    Launch,
    Line,
    Machine,
    Moment,
    Needs,
)
from vaultcollab.agents.hosts.events import Conversation, End, Error, Event, Reply, Usage, progress_of, tokens
from vaultcollab.agents.hosts.settings import SERVER, Document, nested
from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.usage import Spending

SHELL_RULES = tuple(f"run_shell_command(vaultcollab {command})" for command in AGENT_COMMANDS)
_JOINED_ENVELOPE = regex(r'(?<=[^\s`])(?=\{\s*+"control"[^{}]*+\}\s*+\Z)')


class Gemini(Host):
    name, title, tried_version = "gemini", "Gemini CLI", "0.72.0"
    shell_variable = "GEMINI_CLI"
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
    needs_trust_to_start = True
    own_variables = ("GEMINI_API_KEY", "GEMINI_MODEL", "GEMINI_CLI_HOME", "GOOGLE_*")

    def is_silent_in_a_run(self, moment: Moment) -> bool:
        """What this hook says goes before the notice, and a resumed conversation then drops both."""
        return moment is Moment.START

    def reply_in(self, given: HookInput) -> str:
        return self.in_lines(str(given.get("prompt_response", "")))

    def answer(self, event: str, text: str) -> dict[str, object]:
        if self.events[event] is Moment.STOP:
            return {"decision": "deny", "reason": text}
        return super().answer(event, text)

    def run_arguments(self, launch: Launch) -> list[str]:
        allowed = ",".join([f"mcp_{SERVER}_*", "activate_skill", *SHELL_RULES])
        return [
            *("--allowed-tools", allowed, "--approval-mode", "auto_edit", "--output-format", "stream-json"),
            *super().run_arguments(launch),
        ]

    def hear(self, line: Line) -> Iterator[Event]:
        match line:
            case {"type": "init", "session_id": str(conversation)}:
                yield Conversation(conversation)
            case {"type": "message", "role": "assistant", "content": str(text)}:
                yield Reply(text, is_a_piece=True)
            case {"type": "tool_use", "tool_name": str(tool)}:
                yield progress_of(tool, line.get("parameters"))
            case {"type": "error", "severity": "error", "message": str(text)}:
                yield Error(text)
            case {"type": "result"}:
                yield Usage(_spending_in(line.get("stats")))
                if line.get("status") == "error":
                    is_a_limit = str(nested(line, "error", "type")).endswith("QuotaError")
                    yield Error(str(nested(line, "error", "message") or "error"), is_a_limit)
                else:
                    yield Reply("")
                yield End()

    def equip(self, needs: Needs) -> Equipment:
        """It takes a file that a variable names only if that is the administrator's."""

        folders = [str(folder) for folder in (needs.allowed, needs.readable) if folder]
        fits_a_flag = not (needs.allowed or "," in "".join(folders))  # which splits a name at a comma

        def change(document: Document) -> None:
            self.configure(self.mcp_file, document, needs.installation)
            if not fits_a_flag:
                document["context"] = {"includeDirectories": folders}

        return Equipment(
            [f"--include-directories={folder}" for folder in folders if fits_a_flag],
            settings=change if needs.lacks_server or needs.lacks_hooks or not fits_a_flag else None,
        )

    def in_lines(self, reply: str) -> str:
        """It joins the texts of a turn with nothing between them."""
        return _JOINED_ENVELOPE.sub("\n", reply)

    def is_logged_out(self, machine: Machine) -> bool:
        way = nested(_own_file(machine, "settings.json"), "security", "auth", "selectedType")
        has_variables = any(name.startswith(("GEMINI_API", "GOOGLE_")) for name in machine.environment)
        return not (way or has_variables)  # with a way chosen, the key may be in a keychain or a file

    def missing_trust(self, machine: Machine) -> Iterator[str]:
        asks = nested(_own_file(machine, "settings.json"), "security", "folderTrust", "enabled") is not False
        if not asks or machine.environment.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return
        rules = {
            Path(folder).parent if rule == "TRUST_PARENT" else Path(folder): rule
            for folder, rule in _own_file(machine, "trustedFolders.json").items()
        }
        around = (rules.get(folder) for folder in (machine.project, *machine.project.parents))
        if next(filter(None, around), "DO_NOT_TRUST") == "DO_NOT_TRUST":
            yield "untrusted"


def _spending_in(stats: object) -> Spending:
    """Only its total has the model's thoughts, which are paid for as output."""
    read, written, total = (tokens(stats, f"{kind}_tokens") for kind in ("input", "output", "total"))
    return Spending(read, max(total - read, written or 0) if total and read is not None else written)


def _own_file(machine: Machine, name: str) -> Mapping[str, Any]:
    return machine.settings_in(
        Path(machine.environment.get("GEMINI_CLI_HOME") or machine.home, ".gemini", name)
    )
