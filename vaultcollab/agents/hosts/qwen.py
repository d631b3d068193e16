"""Qwen Code. It has Claude's hooks in Gemini's kind of settings."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from vaultcollab.agents.hosts.base import ASLEEP_AFTER, Equipment, Host, Launch, Line, Machine, Needs
from vaultcollab.agents.hosts.events import Event, Usage
from vaultcollab.agents.hosts.gemini import SHELL_RULES
from vaultcollab.agents.hosts.messages import hear_message, spending_in
from vaultcollab.agents.hosts.settings import SERVER
from vaultcollab.format.shells import is_windows


class Qwen(Host):
    name, title, tried_version = "qwen", "Qwen Code", "0.24.4"
    shell_variable = "QWEN_CODE"
    hooks_file = mcp_file = ".qwen/settings.json"
    counts_whole_conversation = True
    longest_silence = ASLEEP_AFTER
    own_variables = ("OPENAI_*", "DASHSCOPE_*", "BAILIAN_*", "QWEN_*_KEY", "QWEN_HOME")

    def hook_command(self, words: Sequence[str]) -> dict[str, object]:
        return super().hook_command(words) | ({"shell": "powershell"} if is_windows() else {})

    def run_arguments(self, launch: Launch) -> list[str]:
        """Its mode `auto-edit` would also edit outside the project."""
        allowed = ",".join([f"mcp__{SERVER}", "edit(./**)", "write_file(./**)", *SHELL_RULES])
        return [
            *("--allowed-tools", allowed, "--approval-mode", "default", "--output-format", "stream-json"),
            "--include-partial-messages",  # or a long answer would pass for sleep
            *super().run_arguments(launch),
        ]

    def hear(self, line: Line) -> Iterator[Event]:
        if line["type"] == "result":
            yield Usage(spending_in(line.get("usage"), "input_tokens"))
        yield from hear_message(line, "input_tokens")

    def equip(self, needs: Needs) -> Equipment:
        """Its approval of a server in a folder's settings holds for that one folder."""
        arguments, kit = [], {}
        if needs.lacks_server:
            kit["server.json"] = json.dumps(self.server_document(needs.installation))
            arguments += ["--mcp-config", str(needs.kit / "server.json")]
        defaults = self.hooks_document(needs.installation) if needs.lacks_hooks else {}
        if folders := [str(folder) for folder in (needs.allowed, needs.readable) if folder]:
            defaults["context"] = {"includeDirectories": folders}
        if needs.allowed:
            defaults["permissions"] = {"allow": [f"Edit({_as_a_pattern(needs.allowed)}/**)"]}
        if not defaults:
            return Equipment(arguments, kit=kit)
        variables = {"QWEN_CODE_SYSTEM_DEFAULTS_PATH": str(needs.kit / "defaults.json")}
        return Equipment(arguments, variables, kit | {"defaults.json": json.dumps(defaults)})

    def missing_trust(self, machine: Machine) -> Iterator[str]:
        if re.search(rf"(?im){SERVER}:.* - .*(pending|rejected)", machine.output_of("mcp", "list")):
            yield "server_unapproved"


def _as_a_pattern(folder: Path) -> str:
    """Two slashes make it absolute."""
    return "//" + re.sub(r"[][*?(){}|]", r"[\g<0>]", folder.as_posix()).lstrip("/")
