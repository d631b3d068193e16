"""The commands that do for this machine what `setup` does."""

from collections.abc import Sequence
from pathlib import Path

from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.machine import hosts_on_path
from vaultcollab.format.config.model import DEFAULT_AGENTS
from vaultcollab.format.shells import command_line
from vaultcollab.install.account import Account
from vaultcollab.install.vaults import known_vaults
from vaultcollab.words import say


def equivalent_commands(
    language: str, vault: Path | None, places: Sequence[str], route: Sequence[str]
) -> list[str]:
    """The person's own flags: `places` for the configuration and the state, `route` for the chat."""
    hosts = hosts_on_path()
    names = [host.agent_name for host in hosts] or DEFAULT_AGENTS
    folder = str(vault or next(iter(known_vaults(language)), "VAULT"))
    commands = [
        ["init", folder, "--language", language, *(word for name in names for word in ("--agent", name))],
        *(["ack", "--all", "--before", Account.BACKLOG_AGE, "--no-footer", "--as", name] for name in names),
        *map(_connect, hosts),
        ["pair", "wechat", *route],
        ["service", "install"],
        ["ask", say(language, "wizard.trial.question"), "--as", names[0], "--wait", "5m"],
    ]
    return [command_line(["vaultcollab", *places, *words]) for words in commands]


def _connect(host: Host) -> list[str]:
    waking = ["--wake"] if host.can_be_woken_safely else []
    return ["connect", host.name, "--as", host.agent_name, "--project", "PROJECT", *waking]
