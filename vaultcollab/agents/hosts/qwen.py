"""Qwen Code. It has Claude's hooks in Gemini's kind of settings."""

import re
from collections.abc import Iterator

from vaultcollab.agents.hosts.base import Host, Launch, Machine
from vaultcollab.agents.hosts.gemini import SHELL_RULES
from vaultcollab.agents.hosts.settings import SERVER


class Qwen(Host):
    name, title, tried_version = "qwen", "Qwen Code", "0.24.4"
    hooks_file = mcp_file = ".qwen/settings.json"
    own_variables = ("OPENAI_*", "DASHSCOPE_*", "BAILIAN_*", "QWEN_*_KEY", "QWEN_HOME")

    def run_arguments(self, launch: Launch) -> list[str]:
        allowed = ",".join([f"mcp__{SERVER}", *SHELL_RULES])
        return ["--allowed-tools", allowed, "--approval-mode", "auto-edit", *super().run_arguments(launch)]

    def missing_trust(self, machine: Machine) -> Iterator[str]:
        if re.search(rf"(?im){SERVER}:.* - .*(pending|rejected)", machine.output_of("mcp", "list")):
            yield "server_unapproved"
