"""Linux: a user unit."""

import os
from pathlib import Path

from vaultcollab.context import Context
from vaultcollab.startup.definition import Definition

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


def user_unit(ctx: Context, name: str) -> Definition:
    def quoted(word: str) -> str:
        return (
            '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
        )

    command = " ".join(quoted(word).replace("$", "$$") for word in ctx.own_command("watch"))
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    systemctl, unit = ("systemctl", "--user"), f"{name}.service"
    return Definition(
        "systemd",
        folder / unit,
        _UNIT.format(command=command, path=quoted(f"PATH={os.environ.get('PATH', os.defpath)}")),
        install=[(*systemctl, "daemon-reload"), (*systemctl, "enable", "--now", unit)],
        uninstall=[(*systemctl, "disable", "--now", unit)],
        path_pattern=r'Environment="PATH=(.*)"',
    )
