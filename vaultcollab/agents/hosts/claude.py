"""Claude Code."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from types import MappingProxyType

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.base import (
    AGENT_COMMANDS,
    Equipment,
    HookInput,
    Host,
    Installation,
    Launch,
    Line,
    Machine,
    Moment,
    Needs,
    ProcessKind,
)
from vaultcollab.agents.hosts.events import Error, Event, Usage, amount, tokens
from vaultcollab.agents.hosts.messages import hear_message
from vaultcollab.agents.hosts.settings import Document, Hook
from vaultcollab.format.patterns import regex
from vaultcollab.format.shells import is_windows
from vaultcollab.store.journal.usage import Spending

_OUR_TOOLS = f"mcp__{settings.SERVER}"
_SHELL_TOOLS = ("Bash", "PowerShell")
_ABOUT_OUR_ENTRY = regex(r"(?m)^Ignoring \d+ permissions\.allow entr.*\n?")  # which only chats need
_LONGEST_IDLE = 7 * 86400


class Claude(Host):
    name, title, tried_version = "claude", "Claude Code", "2.1.358"
    shell_variable = "CLAUDECODE"
    hooks_file = ".claude/settings.json"
    mcp_file = ".mcp.json"
    skills = ".claude/skills"
    json_liberties = ()
    relays_permissions = True
    reads_the_checkout = True
    counts_whole_conversation = True
    needs_the_desk = ("AskUserQuestion", "ExitPlanMode")
    own_variables = (
        "ANTHROPIC_*",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_USE_*",
        "CLAUDE_CODE_GIT_BASH_PATH",
    )
    # Or, on a busy machine, the turn starts before our server has.
    run_variables = MappingProxyType({"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "30000"})

    def configure(self, file: str, document: Document, installation: Installation | None) -> None:
        super().configure(file, document, installation)
        if file == self.hooks_file and (not installation or installation.wakes or installation.woke_before):
            # Or a chat that mail has woken would stop at its first tool, with nobody there.
            settings.set_allowed(document, _OUR_TOOLS, allowed=bool(installation and installation.wakes))

    def hooks(self, installation: Installation) -> list[Hook]:
        listening = self.hook_entry([*installation.hook, "--listen"], _LONGEST_IDLE, asyncRewake=True)
        for_waking = [Hook("SessionStart", listening), Hook("Stop", listening)] if installation.wakes else []
        return super().hooks(installation) + for_waking

    def hook_command(self, words: Sequence[str]) -> dict[str, object]:
        """On Windows with no shell, which would be Git Bash or PowerShell. The latter hides exit status 2."""
        return {"command": words[0], "args": list(words[1:])} if is_windows() else super().hook_command(words)

    def moment(self, given: HookInput) -> Moment | None:
        return None if "cursor_version" in given else super().moment(given)  # Cursor runs these hooks too

    def run_arguments(self, launch: Launch) -> list[str]:
        commands = (f"{tool}(vaultcollab {command}:*)" for tool in _SHELL_TOOLS for command in AGENT_COMMANDS)
        allowed = ",".join([_OUR_TOOLS, *commands])
        return [
            *("-p", "--allowedTools", allowed, "--permission-mode", "acceptEdits"),
            *("--output-format", "stream-json", "--verbose"),
            *super().run_arguments(launch),
        ]

    def equip(self, needs: Needs) -> Equipment:
        arguments = ["--project-config-root", str(needs.checkout)] if needs.checkout else []
        kit = {}
        if needs.lacks_server:
            kit["server.json"] = json.dumps(self.server_document(needs.installation))
            arguments += ["--mcp-config", str(needs.kit / "server.json")]
        if needs.lacks_hooks:
            for_a_run = needs.installation._replace(wakes=False)  # which has no chat to listen in
            kit[f"{settings.SERVER}/hooks/hooks.json"] = json.dumps(self.hooks_document(for_a_run))
            kit[f"{settings.SERVER}/skills/{settings.SERVER}/SKILL.md"] = needs.skill
            arguments += ["--plugin-dir", str(needs.kit / settings.SERVER)]
        permissions = {}
        if needs.allowed:  # `--add-dir` would also load the skills that lie there
            permissions["additionalDirectories"] = [str(needs.allowed)]
        if needs.readable:
            permissions["allow"] = [f"Read({_as_a_pattern(needs.readable)}/**)"]
        if permissions:
            kit["settings.json"] = json.dumps({"permissions": permissions})
            arguments += ["--settings", str(needs.kit / "settings.json")]
        return Equipment(arguments, kit=kit)

    def hear(self, line: Line) -> Iterator[Event]:
        match line:
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected"} as limit}:
                if not limit.get("isUsingOverage"):
                    yield Error("", is_a_limit=True, resets_at=amount(limit.get("resetsAt")) or 0)
            case {"type": "result", "modelUsage": dict(models)} if models:  # its `usage` leaves subagents out
                yield Usage(_sum_of(models)._replace(cost_usd=amount(line.get("total_cost_usd"))))
        yield from hear_message(
            line, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
        )

    def without_noise(self, errors: str) -> str:
        return _ABOUT_OUR_ENTRY.sub("", errors)

    def process_kind(self, arguments: Sequence[str]) -> ProcessKind:
        is_headless = {"-p", "--print", "--output-format"} & {word.partition("=")[0] for word in arguments}
        return ProcessKind.HEADLESS if is_headless else ProcessKind.CHAT

    def is_logged_out(self, machine: Machine) -> bool:
        return re.search(r'"loggedIn":\s*false', machine.output_of("auth", "status")) is not None


def _as_a_pattern(folder: PurePath) -> str:
    """Two slashes make it absolute, and it spells `C:` as `c`. `?` stands for a sign that it would read."""
    path = re.sub(r"\A([A-Za-z]):", lambda drive: drive[1].lower(), folder.as_posix())
    return "//" + re.sub(r"[][*()\\]", "?", path).lstrip("/")


def _sum_of(models: Mapping[str, object]) -> Spending:
    total = Spending()
    for used in models.values():
        read = tokens(used, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
        total = total.plus(Spending(read, tokens(used, "outputTokens")))
    return total
