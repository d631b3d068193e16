"""What a folder's disk does otherwise than a plain local one."""

import os
import sys
from pathlib import Path

from vaultcollab.format.names import nfc

# WSL's view of a Windows drive, shared folders of virtual machines, and network drives.
_SHARED = ("9p", "v9fs", "drvfs", "virtiofs", "vboxsf", "cifs", "smb3", "nfs", "nfs4", "fuse.sshfs")


def as_spelt_on_disk(path: Path) -> Path:
    """macOS opens `~/notes` for `~/Notes`, but names it only as the latter in file events."""
    spelt = Path(path.anchor)
    for part in path.parts[1:]:
        try:
            names = os.listdir(spelt)
        except OSError:  # a folder may let us through without letting us list it
            names = []
        alike = (name for name in names if nfc(name).casefold() == nfc(part).casefold())
        spelt /= part if part in names else next(alike, part)
    return spelt


def shared_mount_under(folder: Path) -> str:
    """Its kind, if others change its files without an event here; else ""."""
    if sys.platform != "linux":
        return ""
    import psutil

    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    innermost = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return innermost.fstype if innermost and innermost.fstype in _SHARED else ""
