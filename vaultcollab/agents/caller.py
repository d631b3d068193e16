"""Whether this process is an agent's, and so may not act as the person."""

import os

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.store.signals import MARKER


def is_an_agents_process() -> bool:
    """An editor may set a host's variable in the person's own terminal too."""
    is_under_a_host = any(os.environ.get(host.shell_variable) for host in HOSTS.values())
    return MARKER in os.environ or (is_under_a_host and not any(map(_is_a_terminal, (0, 1, 2))))


def _is_a_terminal(descriptor: int) -> bool:
    try:
        os.get_terminal_size(descriptor)  # `isatty` takes NUL for one on Windows
    except OSError:
        return False
    return True
