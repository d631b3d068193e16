"""Linux: a user unit."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from vaultcollab.format.patterns import regex
from vaultcollab.install.login_service.definition import Definition, ManagerCommand
from vaultcollab.store.context import Context

logger = logging.getLogger(__name__)

_REFUSED_IN_A_PROGRAM = regex(r"""['"\\$*?\[\n]""")  # systemd takes these in an argument only
LINGER = ManagerCommand(("loginctl", "--no-ask-password", "enable-linger"))
_UNIT = """\
[Unit]
Description=vaultcollab watcher

[Service]
ExecStart={command}
Environment={path}
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""


def lingers() -> bool | None:
    """Whether the account's units outlast its logout. None if no login manager says."""
    question = (
        "loginctl",
        "show-user",
        str(os.getuid() if sys.platform != "win32" else 0),
        "--property=Linger",
    )
    try:
        answer = subprocess.run(
            question, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        logger.info("%s", error)
        return None
    return {b"yes": True, b"no": False}.get(answer.stdout.strip().removeprefix(b"Linger="))


def user_unit(ctx: Context, name: str) -> Definition:
    def quoted(word: str) -> str:
        return (
            '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
        )

    words = ctx.own_command("watch", python=sys.executable)
    if _REFUSED_IN_A_PROGRAM.search(words[0]):
        words = ["/bin/sh", "-c", 'exec "$@"', "sh", *words]
    command = " ".join(quoted(word).replace("$", "$$") for word in words)
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    systemctl, unit = ("systemctl", "--user"), f"{name}.service"
    return Definition(
        "systemd",
        folder / unit,
        _UNIT.format(command=command, path=quoted(f"PATH={os.environ.get('PATH', os.defpath)}")),
        install=[
            ManagerCommand((*systemctl, "daemon-reload")),
            ManagerCommand((*systemctl, "enable", "--now", unit)),
        ],
        uninstall=[ManagerCommand((*systemctl, "disable", "--now", unit))],
        halt=[ManagerCommand((*systemctl, "stop", unit), may_fail=True)],
        path_pattern=r'Environment="PATH=(.*)"',
        can_linger=True,
    )
