"""The programs that agents run in: one module for each, behind the interface in `base`. Pure."""

from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.hosts.claude import Claude
from vaultcollab.agents.hosts.codex import Codex
from vaultcollab.agents.hosts.cursor import Cursor
from vaultcollab.agents.hosts.gemini import Gemini
from vaultcollab.agents.hosts.openclaw import OpenClaw
from vaultcollab.agents.hosts.opencode import OpenCode
from vaultcollab.agents.hosts.qwen import Qwen
from vaultcollab.errors import UsageError
from vaultcollab.words import did_you_mean

HOSTS: dict[str, Host] = {
    host.name: host for host in (Claude(), Codex(), Gemini(), Qwen(), OpenCode(), Cursor(), OpenClaw())
}


def host_named(name: str) -> Host:
    if (host := HOSTS.get(name.strip().lower())) is None:
        raise UsageError(
            "usage.host", name=name, nearest=did_you_mean(name, list(HOSTS)), known=", ".join(HOSTS)
        )
    return host
