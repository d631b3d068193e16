"""A host's program on this machine, in the folder and the environment that a run gives it."""

import logging
import os
import shutil
import subprocess
import threading
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.sites import home_of
from vaultcollab.format import jsonc
from vaultcollab.format.config.model import Wake
from vaultcollab.format.encoding import decode
from vaultcollab.processes.environment import allowed_environment, find_program
from vaultcollab.store.context import Context

logger = logging.getLogger(__name__)


_PATIENCE = 30


@dataclass(frozen=True)
class ThisMachine:
    program: str
    project: Path
    environment: Mapping[str, str]

    @property
    def home(self) -> Path:
        return Path.home()

    @property
    def program_file(self) -> str | None:
        return find_program(self.program, self.environment)

    def settings_in(self, file: Path) -> Mapping[str, Any]:
        try:
            text = decode(file.read_bytes()).text
            settings = tomllib.loads(text) if file.suffix == ".toml" else jsonc.loads(text)
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            logger.warning("%s: %s", file, error)
            return {}
        return settings if isinstance(settings, dict) else {}

    def files_in(self, folder: Path, pattern: str) -> Mapping[str, float]:
        found = {}
        for file in folder.glob(pattern):
            with suppress(FileNotFoundError):  # gone since it was listed
                found[file.name] = file.stat().st_mtime
        return found

    def output_of(
        self, *arguments: str, say: str = "", until: Callable[[str], bool] = lambda line: False
    ) -> str:
        """Both streams. With `say`, its input stays open up to the line that `until` waits for."""
        if (program := self.program_file) is None:
            return ""
        try:
            with subprocess.Popen(
                [program, *arguments],
                stdin=subprocess.PIPE if say else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=self.project if self.project.is_dir() else None,
                env=self.environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process:
                return _listen(process, say, until)
        except OSError as error:
            return str(error)


def machine_for(
    ctx: Context, agent: str, wake: Wake, inherited: Mapping[str, str] = os.environ
) -> ThisMachine:
    environment = allowed_environment(inherited, wake.pass_env)
    return ThisMachine(wake.command[0], home_of(ctx, agent, wake), environment)


def hosts_on_path() -> list[Host]:
    return [host for host in HOSTS.values() if shutil.which(host.name)]


def _listen(process: "subprocess.Popen[bytes]", say: str, until: Callable[[str], bool]) -> str:
    assert process.stdout
    alarm = threading.Timer(_PATIENCE, _end, [process.pid])
    alarm.start()
    lines = []
    try:
        if process.stdin:
            process.stdin.write(say.encode())
            process.stdin.flush()
        for line in process.stdout:
            lines.append(decode(line).text)
            if until(lines[-1]):
                _end(process.pid)
                break
        process.wait()
    finally:
        alarm.cancel()
    return "".join(lines)


def _end(pid: int) -> None:
    """With its children, as npm starts a program through a script."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.kill()
