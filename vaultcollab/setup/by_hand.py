"""The commands that do what `setup` does, for this machine's vault and hosts."""

from collections.abc import Sequence

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.shells import Shell, line_for_this_system
from vaultcollab.reports.account import BACKLOG_AGE
from vaultcollab.setup.hosts import hosts_on_path
from vaultcollab.setup.vaults import known_vaults
from vaultcollab.words import say


def equivalent_commands(language: str, vault: str | None, flags: Sequence[str]) -> list[str]:
    """`flags` name the configuration and the state, if the person has."""
    hosts = hosts_on_path() or [HOSTS["claude"], HOSTS["codex"]]
    names = [host.agent_name for host in hosts]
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
        ["pair", "wechat"],
        ["service", "install"],
        ["ask", say(language, "wizard.trial.question"), "--as", names[0], "--wait", "5m"],
    ]
    return [line_for_this_system(["vaultcollab", *flags, *words], Shell.CMD) for words in commands]
