"""The hosts that this machine has, and the commands that do for it what `setup` does."""

import shutil
from collections.abc import Sequence

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host
from vaultcollab.format.config.model import DEFAULT_AGENTS
from vaultcollab.format.shells import command_line
from vaultcollab.install.account import BACKLOG_AGE
from vaultcollab.install.vaults import known_vaults
from vaultcollab.words import say


def equivalent_commands(
    language: str, vault: str | None, places: Sequence[str], route: Sequence[str]
) -> list[str]:
    """The person's own flags: `places` for the configuration and the state, `route` for the chat."""
    hosts = hosts_on_path()
    names = [host.agent_name for host in hosts] or DEFAULT_AGENTS
    vault = vault or next(map(str, known_vaults(language)), "VAULT")
    commands = [
        ["init", vault, "--language", language, *(word for name in names for word in ("--agent", name))],
        *(["ack", "--all", "--before", BACKLOG_AGE, "--no-footer", "--as", name] for name in names),
        *(
            [
                "connect",
                host.name,
                "--as",
                host.agent_name,
                "--project",
                "PROJECT",
                *["--wake"] * host.can_be_woken_safely,
            ]
            for host in hosts
        ),
        ["pair", "wechat", *route],
        ["service", "install"],
        ["ask", say(language, "wizard.trial.question"), "--as", names[0], "--wait", "5m"],
    ]
    return [command_line(["vaultcollab", *places, *words]) for words in commands]


def hosts_on_path() -> list[Host]:
    return [host for host in HOSTS.values() if shutil.which(host.name)]
