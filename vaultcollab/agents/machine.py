"""This machine's hosts."""

import shutil

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host


def hosts_on_path() -> list[Host]:
    return [host for host in HOSTS.values() if shutil.which(host.name)]
