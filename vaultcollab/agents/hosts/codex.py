"""Codex."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.base import (
    AGENT_COMMANDS,
    Equipment,
    Host,
    Installation,
    Launch,
    Line,
    Machine,
    Needs,
    ProcessKind,
)
from vaultcollab.agents.hosts.events import (
    Conversation,
    End,
    Error,
    Event,
    Progress,
    Reply,
    Usage,
    name_of_file,
    tokens,
)
from vaultcollab.agents.hosts.settings import SERVER, Document, nested
from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import Activity
from vaultcollab.words import Phrase

_FOR_WAKING = {
    "default_tools_approval_mode": "approve",
    "env_vars": ["VAULTCOLLAB_RUN", "VAULTCOLLAB_TASK", "VAULTCOLLAB_TRACE"],
}
# It gives each of two tries half of that time. Its own 30 seconds are too few on a busy machine.
_TIMEOUT_KEY, _TIMEOUT = "startup_timeout_sec", 90
_RULES_FILE = f".codex/rules/{SERVER}.rules"
_BY_A_SHELL = regex(r"""(?i)\A.{0,200}? -(?:l?c|Command) (['"]?)(.*)\1\Z""", re.DOTALL)
_ABOUT_APPROVALS = regex(r"(?m)^WARNING: This thread is configured to ask.*\n?(?:- To .*\n?)*")
_HEADLESS = {"exec", "e", "review", "queue", "mcp-server"}


class Codex(Host):
    name, title, tried_version = "codex", "Codex", "0.177.3"
    shell_variable = "CODEX_THREAD_ID"
    hooks_file = ".codex/hooks.json"
    mcp_file = ".codex/config.toml"
    mcp_key = "mcp_servers"
    windows_shell = None  # the person's own, or else cmd
    json_liberties = ()
    relays_permissions = True
    needs_connecting_for_hooks = True  # their trust goes by their file, which is the checkout's in a worktree
    counts_whole_conversation = True
    own_variables = ("OPENAI_*", "CODEX_API_KEY")

    def configure(self, file: str, document: Document, installation: Installation | None) -> None:
        super().configure(file, document, installation)
        if file != self.mcp_file or not installation:
            return
        entry = document[self.mcp_key][SERVER]
        if installation.wakes:
            entry.setdefault(_TIMEOUT_KEY, _TIMEOUT)
        elif installation.woke_before:
            for key in _FOR_WAKING:
                entry.pop(key, None)
            if entry.get(_TIMEOUT_KEY) == _TIMEOUT:  # any other is the person's own
                del entry[_TIMEOUT_KEY]

    def server_entry(self, installation: Installation) -> dict[str, object]:
        return {**installation.server_entry, **(_FOR_WAKING if installation.wakes else {})}

    def own_files(self, installation: Installation | None) -> dict[str, str]:
        """Our commands leave the sandbox. If it could write the journal, it could grant itself anything."""
        patterns = (json.dumps(["vaultcollab", *command.split()]) for command in AGENT_COMMANDS)
        rules = "".join(f'prefix_rule(pattern={pattern}, decision="allow")\n' for pattern in patterns)
        return {_RULES_FILE: rules if installation and installation.wakes else ""}

    def steps_to_connect(self, installation: Installation) -> list[Phrase]:
        sandbox = Phrase("cli.connect.codex.sandbox", state=installation.state, space=installation.space)
        programs = Phrase("cli.connect.codex.programs")
        return [*super().steps_to_connect(installation), programs if installation.wakes else sandbox]

    def run_arguments(self, launch: Launch) -> list[str]:
        return [
            *("exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write"),
            *("-c", "allow_login_shell=false"),  # which would lose our PATH
            *("-c", f"mcp_servers.{SERVER}.required=true"),  # or the turn starts before our server has
            *(("resume", launch.conversation) if launch.resumes else ()),
            "-",
        ]

    def equip(self, needs: Needs) -> Equipment:
        arguments = ["--add-dir", str(needs.allowed)] if needs.allowed else []
        if needs.lacks_server:
            for key, value in {**self.server_entry(needs.installation), _TIMEOUT_KEY: _TIMEOUT}.items():
                arguments += ["-c", f"{self.mcp_key}.{SERVER}.{key}={_in_toml(value)}"]
        return Equipment(arguments)

    def hear(self, line: Line) -> Iterator[Event]:
        match line:
            case {"type": "thread.started", "thread_id": str(thread)}:
                yield Conversation(thread)
            case {"type": "item.started" | "item.completed", "item": item}:
                yield from _in_an_item(item)
            case {"type": "error", "message": str(text)}:
                yield Error(text)
            case {"type": "turn.failed"}:
                yield Error(str(nested(line, "error", "message") or line["type"]))
                yield End()
            case {"type": "turn.completed"}:
                usage = line.get("usage")
                yield Usage(Spending(tokens(usage, "input_tokens"), tokens(usage, "output_tokens")))
                yield Reply("")  # so an error before it was only a retry
                yield End()

    def without_noise(self, errors: str) -> str:
        return _ABOUT_APPROVALS.sub("", errors)

    def process_kind(self, arguments: Sequence[str]) -> ProcessKind:
        if "app-server" in arguments:
            return ProcessKind.SERVER
        return ProcessKind.HEADLESS if _HEADLESS & set(arguments) else ProcessKind.CHAT

    def may_have_left(self, machine: Machine, conversation: str, active_at: float) -> bool:
        """After `/new` it runs no hook until a prompt, and would give the turn to what is off the screen."""
        folder = _own_folder(machine)
        loaded = {name.removesuffix(".lock") for name in machine.files_in(folder, "thread-writer-locks/*")}
        shown = machine.files_in(folder, "tui-thread-reference-capabilities/*")
        later = (thread for thread in loaded & shown.keys() - {conversation} if shown[thread] > active_at)
        unprompted = (
            thread for thread in later if not machine.files_in(folder, f"sessions/*/*/*/*{thread}*")
        )
        return (bool(loaded) and conversation not in loaded) or any(unprompted)

    def ring_arguments(self, conversation: str, text: str) -> list[str]:
        return ["queue", "--thread", conversation, "--message", text]

    def variables(self, machine: Machine) -> Sequence[str]:
        return [*self.own_variables, *filter(None, [_provider_key(machine)])]

    def is_logged_out(self, machine: Machine) -> bool:
        if key := _provider_key(machine):
            return key not in machine.environment
        account = _ask(machine, "account/read", {})
        has_a_login = account.get("account") or "CODEX_API_KEY" in machine.environment
        return bool(account.get("requiresOpenaiAuth")) and not has_a_login

    def missing_trust(self, machine: Machine) -> Iterator[str]:
        projects = _own_settings(machine).get("projects", {})
        levels = {_comparable(folder): entry.get("trust_level") for folder, entry in projects.items()}
        folders = (machine.project, *machine.project.parents)
        around = (levels.get(_comparable(folder)) for folder in folders)
        if next(filter(None, around), None) != "trusted":
            yield "untrusted"
            return
        repository = next((each for each in folders if machine.files_in(each, ".git")), machine.project)
        if repository != machine.project and levels.get(_comparable(repository)) != "trusted":
            yield "hooks_untrusted.repository"  # a worktree has its trust from there alone
        for listed in _ask(machine, "hooks/list", {"cwds": [str(machine.project)]}).get("data", []):
            ours = list(filter(settings.is_our_hook, listed["hooks"]))
            if any(hook.get("trustStatus") not in ("trusted", "managed") for hook in ours):
                yield "hooks_untrusted"


def _in_an_item(item: object) -> Iterator[Event]:
    match item:
        case {"type": "agent_message", "text": str(text)}:
            yield Reply(text)
        case {"type": "command_execution", "command": str(command)}:
            yield Progress(Activity.RUNNING, _BY_A_SHELL.sub(r"\2", command[:4000]))
        case {"type": "file_change", "changes": [{"path": str(path)}, *_]}:
            yield Progress(Activity.EDITING, name_of_file(path))
        case {"type": "mcp_tool_call", "tool": str(tool)}:
            yield Progress(Activity.USING, tool)
        case {"type": "web_search", "query": str(query)}:
            yield Progress(Activity.SEARCHING, query)


def _in_toml(value: object) -> str:
    """With no character that cmd reads, through which npm starts it on Windows."""
    written = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[&|<>^%!()]", lambda sign: f"\\u{ord(sign[0]):04x}", written)


def _own_folder(machine: Machine) -> Path:
    return Path(machine.environment.get("CODEX_HOME") or machine.home / ".codex")


def _own_settings(machine: Machine) -> Mapping[str, Any]:
    return machine.settings_in(_own_folder(machine) / "config.toml")


def _provider_key(machine: Machine) -> str:
    """The variable that holds the key, if the person has a provider of their own."""
    own = _own_settings(machine)
    return str(nested(own, "model_providers", own.get("model_provider", ""), "env_key") or "")


def _comparable(folder: str | Path) -> str:
    return os.path.normcase(os.path.normpath(str(folder).removeprefix("\\\\?\\")))


def _ask(machine: Machine, method: str, parameters: Mapping[str, object]) -> Mapping[str, Any]:
    """Of its app server. Empty if that does not answer."""
    hello = {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": SERVER, "version": "1"}}}
    question = {"id": "asked", "method": method, "params": parameters}
    lines = f"{json.dumps(hello)}\n{json.dumps(question)}\n"
    last = machine.output_of("app-server", say=lines, until=_is_the_answer).strip().rpartition("\n")[2]
    answer: Mapping[str, Any] = json.loads(last).get("result", {}) if _is_the_answer(last) else {}
    return answer


def _is_the_answer(line: str) -> bool:
    return line.startswith("{") and '"id":"asked"' in line.replace(" ", "")
