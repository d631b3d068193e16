"""Running a project's `prepare` and `check`. They execute an agent's code, and get what its run would."""

import os
import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import RefusedError
from vaultcollab.format.config.model import Project, Wake
from vaultcollab.format.secrets import mask
from vaultcollab.processes.child import Child, Tail, end_run
from vaultcollab.processes.environment import allowed_environment, find_program, passed_secrets
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.signals import MARKER

_LOOK_EVERY = 0.25
_KEPT = 6000  # characters, from the end of each stream


class InterruptedCommandError(Exception):
    """It was ended from outside, which says nothing of the work."""


class Finished(NamedTuple):
    failure: str  # in a sentence; empty if it has succeeded
    output: str = ""  # masked


class Setting(NamedTuple):
    folder: Path
    environment: Mapping[str, str]
    timeout: float
    secrets: Sequence[str] = ()  # the values of variables, which it may print


def as_for_a_run(ctx: Context, agent: str, folder: Path) -> Setting:
    wake = ctx.config.wake.get(agent) or Wake(())
    passed = passed_secrets(os.environ, wake.pass_env)
    return Setting(folder, allowed_environment(os.environ, wake.pass_env), wake.timeout, passed)


def require_program(project: Project, command: Sequence[str], setting: Setting) -> None:
    """One that is given by a path may be made by `prepare`, or by the agent."""
    if command and not os.path.dirname(command[0]) and not find_program(command[0], setting.environment):
        raise RefusedError("command_missing", name=project.name, program=command[0])


def run_command(
    ctx: Context, command: Sequence[str], setting: Setting, should_stop: Callable[[], bool]
) -> Finished:
    end_leftovers(setting.folder)
    shown, words = shlex.join(command), [_program_of(command, setting.folder), *command[1:]]
    environment = {**setting.environment, MARKER: _marker_of(setting.folder)}
    output, errors = Tail(), Tail()
    try:
        child = Child(words, Path(os.devnull), setting.folder, environment, output.add, errors.add)
    except OSError as error:
        return Finished(ctx.say("project.command.not_started", command=mask(shown), reason=error.strerror))
    deadline = time.monotonic() + setting.timeout
    try:
        while (status := child.wait(_LOOK_EVERY)) is None and time.monotonic() < deadline:
            if should_stop():
                raise InterruptedCommandError
    finally:
        child.end()
    hide = ctx.credentials.reload().mask_excerpt
    printed = (hide(mask(stream.text(), setting.secrets))[-_KEPT:] for stream in (output, errors))
    key = "project.command.timeout" if status is None else "project.command.failed"
    failure = "" if status == 0 else ctx.say(key, command=hide(shown), status=status)
    return Finished(failure, "\n".join(filter(None, printed)))


def end_leftovers(folder: Path) -> None:
    """Of a command that has outlived whoever started it there."""
    end_run(_marker_of(folder))


def _marker_of(folder: Path) -> str:
    return locations.short_hash(str(folder), 24)


def _program_of(command: Sequence[str], folder: Path) -> str:
    """One that is given by a path is the project's own."""
    return str(folder / os.path.expanduser(command[0])) if os.path.dirname(command[0]) else command[0]
