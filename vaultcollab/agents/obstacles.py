"""What keeps a host from working with nobody there. Most of it fails silently."""

import logging
import os
import re
import subprocess
import threading
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from vaultcollab.agents.child import allowed_environment, find_program
from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.hosts.settings import SERVER, nested
from vaultcollab.format import jsonc
from vaultcollab.format.config.model import Wake
from vaultcollab.format.encoding import decode
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.text import one_line
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.store import locations
from vaultcollab.store.context import Context

_VERSION = re.compile(r"(?m)^(?:[\w-]+ )?v?(\d+\.\d+\.\d+)\b")
_LOGGED_OUT = re.compile(
    r"not logged in|/login|\b401\b|unauthori[sz]ed|failed to authenticate|authentication.(?:error|failed)"
    r"|(?:invalid|incorrect|missing|no) (?:x-)?(?:api.)?key|api.key (?:is missing|not valid|environment)"
    r"|missing environment variable|(?:set an|no) auth (?:method|type)",
    re.IGNORECASE,
)
_UNKNOWN_FLAG = re.compile(
    r"(?:unknown|unrecognized|unexpected) (?:option|argument|subcommand)", re.IGNORECASE
)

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
                cwd=self.project,
                env=self.environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as process:
                return _listen(process, say, until)
        except OSError as error:
            return str(error)


class HostProject(NamedTuple):
    """An agent's host in its project."""

    agent: str
    host: Host
    machine: ThisMachine


def folder_of(ctx: Context, agent: str, wake: Wake) -> Path:
    return ctx.config.file.parent / locations.expanded(wake.cwd) if wake.cwd else ctx.state / "work" / agent


def machine_for(
    ctx: Context, agent: str, wake: Wake, inherited: Mapping[str, str] = os.environ
) -> ThisMachine:
    folder = Path(os.path.realpath(folder_of(ctx, agent, wake)))
    return ThisMachine(wake.command[0], folder, allowed_environment(inherited, wake.pass_env))


def problem_at(ctx: Context, site: HostProject, code: str, **values: object) -> Problem:
    host, project = site.host, str(site.machine.project)
    return describe_problem(ctx, code, project, agent=site.agent, host=host.name, title=host.title, **values)


def missing_trust(ctx: Context, site: HostProject) -> Iterator[Problem]:
    return (problem_at(ctx, site, code) for code in site.host.missing_trust(site.machine))


def fatal_comments(ctx: Context, host: Host, project: Path) -> Iterator[Problem]:
    """We keep them, as they are the person's. But some hosts read nothing of a file that has one."""
    for file in (project / name for name in host.settings_files if name.endswith(".json")):
        if Liberty.COMMENT not in host.json_liberties and file.is_file():
            text = decode(file.read_bytes()).text
            if lines := {
                text.count("\n", 0, start) + 1: None for start, _ in jsonc.places(text, Liberty.COMMENT)
            }:
                listed = ", ".join(map(str, lines))
                yield describe_problem(
                    ctx, "settings_comment", str(file), title=host.title, file=file, lines=listed
                )


def version_of(site: HostProject) -> tuple[str, str]:
    """Empty if it names none, and what it printed."""
    printed = site.machine.output_of("--version")
    return match[1] if (match := _VERSION.search(printed)) else "", one_line(printed)


def program_problems(ctx: Context, site: HostProject, *, newer_too: bool) -> Iterator[Problem]:
    """Hosts are released weekly, so a newer version is worth a word, but is no fault."""
    (version, printed), tried = version_of(site), site.host.tried_version
    if not version:
        yield problem_at(ctx, site, "host_broken", printed=printed or "…")
        return
    if _numbers(version) < _numbers(tried) or (newer_too and version != tried):
        yield problem_at(ctx, site, "host_version", version=version, tried=tried)
    if site.host.is_logged_out(site.machine):
        yield problem_at(ctx, site, "logged_out")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def likely_cause(ctx: Context, site: HostProject, errors: str | None) -> Problem | None:
    """Of a run that reached none of our tools. `errors` is what it printed; None if it did not fail."""
    host, machine = site.host, site.machine
    if not machine.project.is_dir():
        return problem_at(ctx, site, "project_missing")
    if machine.program_file is None:
        return describe_problem(ctx, "wake_command", agent=site.agent, command=machine.program)
    if errors and _LOGGED_OUT.search(errors):
        return problem_at(ctx, site, "logged_out")
    if comment := next(fatal_comments(ctx, host, machine.project), None):
        return comment
    if host.mcp_file and not nested(
        machine.settings_in(machine.project / host.mcp_file), host.mcp_key, SERVER
    ):
        return problem_at(ctx, site, "hooks_outdated")
    if untrusted := next((each for each in missing_trust(ctx, site) if each.code != "hooks_untrusted"), None):
        return untrusted
    if errors is None:
        return None
    version, printed = version_of(site)
    if not version:
        return problem_at(ctx, site, "host_broken", printed=printed or "…")
    if _UNKNOWN_FLAG.search(errors) and version != host.tried_version:
        return problem_at(ctx, site, "host_version", version=version, tried=host.tried_version)
    return None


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
