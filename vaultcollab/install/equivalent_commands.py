"""The commands that do for this machine what `setup` does."""

from collections.abc import Sequence

from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.machine import hosts_on_path
from vaultcollab.format.config.model import DEFAULT_AGENTS, Config
from vaultcollab.format.shells import command_line
from vaultcollab.install.account import Account
from vaultcollab.install.vaults import known_vaults
from vaultcollab.words import say


def equivalent_commands(
    language: str, existing: Config | None, places: Sequence[str], route: Sequence[str]
) -> list[str]:
    """The person's own flags: `places` for the configuration and the state, `route` for the chat."""
    hosts, known = hosts_on_path(), existing.agents if existing else ()
    names = list(dict.fromkeys([*known, *(host.agent_name for host in hosts)] or DEFAULT_AGENTS))
    newcomers = [name for name in names if name not in known]
    folder = str(existing.vault if existing else next(iter(known_vaults(language)), "VAULT"))
    is_paired = existing and any(channel.chat for channel in existing.channels.values())
    projects = [str(project.path) for project in existing.projects.values()] if existing else []
    commands = [
        ["init", folder, "--language", language, *(word for name in names for word in ("--agent", name))],
        *(
            ["ack", "--all", "--before", Account.BACKLOG_AGE, "--no-footer", "--as", name]
            for name in newcomers
        ),
        *(_connect(host, project) for project in projects or ["PROJECT"] for host in hosts),
        *([] if is_paired else [["pair", "wechat", *route]]),
        ["service", "install"],
        ["ask", say(language, "wizard.trial.question"), "--as", names[0], "--wait", "5m"],
    ]
    return [command_line(["vaultcollab", *places, *words]) for words in commands]


def _connect(host: Host, project: str) -> list[str]:
    waking = ["--wake"] if host.can_be_woken_safely else []
    return ["connect", host.name, "--as", host.agent_name, "--project", project, *waking]
