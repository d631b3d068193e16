"""Qwen Code. It has Claude's hooks in Gemini's kind of settings."""

import re
from collections.abc import Iterator, Sequence

from vaultcollab.agents.hosts.base import Host, Launch, Machine
from vaultcollab.agents.hosts.gemini import SHELL_RULES
from vaultcollab.agents.hosts.settings import SERVER
from vaultcollab.format.shells import is_windows


class Qwen(Host):
    name, title, tried_version = "qwen", "Qwen Code", "0.24.4"
    shell_variable = "QWEN_CODE"
    hooks_file = mcp_file = ".qwen/settings.json"
    own_variables = ("OPENAI_*", "DASHSCOPE_*", "BAILIAN_*", "QWEN_*_KEY", "QWEN_HOME")

    def hook_command(self, words: Sequence[str]) -> dict[str, object]:
        return super().hook_command(words) | ({"shell": "powershell"} if is_windows() else {})

    def run_arguments(self, launch: Launch) -> list[str]:
        """Its mode `auto-edit` would also edit outside the project."""
        allowed = ",".join([f"mcp__{SERVER}", "edit(./**)", "write_file(./**)", *SHELL_RULES])
        return ["--allowed-tools", allowed, "--approval-mode", "default", *super().run_arguments(launch)]

    def missing_trust(self, machine: Machine) -> Iterator[str]:
        if re.search(rf"(?im){SERVER}:.* - .*(pending|rejected)", machine.output_of("mcp", "list")):
            yield "server_unapproved"
