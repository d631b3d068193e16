"""`python -m tests.support.hosts.install FOLDER HOST...` installs the versions that the recipes name."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.hosts.isolation import SYSTEM_PATH, isolated
from tests.support.hosts.programs import PROGRAMS
from vaultcollab.agents.hosts import HOSTS


def install(folder, names):
    node = folder / "node"
    subprocess.run(
        ["micromamba", "create", "-y", "-q", "-p", node, "-c", "conda-forge", "nodejs=24"], check=True
    )
    environment = {**os.environ, "PATH": f"{node}/bin:{os.environ['PATH']}"}
    for name in names:
        program, prefix = PROGRAMS[name], folder / name
        package = f"{program.package}@{HOSTS[name].tried_version}"
        npm = ["npm", "install", "--silent", "--no-package-lock", "--ignore-scripts", "--prefix", prefix]
        subprocess.run([*npm, package], env=environment, check=True)
        if program.after_install:
            script = prefix / "node_modules" / program.package / program.after_install
            subprocess.run(
                isolated(["node", script], PATH=f"{node}/bin:{SYSTEM_PATH}", HOME=prefix), check=True
            )


if __name__ == "__main__":
    install(Path(sys.argv[1]).resolve(), sys.argv[2:])
