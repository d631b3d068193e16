"""Where a real host may run: with no environment, no network but loopback, and no other process in sight."""

import os
import socket
import subprocess
import sys

_MARK = "VAULTCOLLAB_TEST_ISOLATED"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def is_isolated():
    return _MARK in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]


def isolated(command, **variables):
    """A command line. When it ends, the kernel ends everything that it has started."""
    variables = {"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", _MARK: "1", **variables}
    as_root = ["--map-root-user"] if os.getuid() else []
    return [
        *("env", "-i", *(f"{name}={value}" for name, value in variables.items())),
        *("unshare", *as_root, "--net", "--pid", "--mount-proc", "--fork", "--kill-child"),
        *("sh", "-c", 'ip link set lo up && "$@"; exit', "reaper", *map(str, command)),
    ]


def can_isolate():
    return sys.platform == "linux" and subprocess.run(isolated(["true"]), capture_output=True).returncode == 0
