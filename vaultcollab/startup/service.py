"""Starting the watcher at login and after a crash, through the system's own service manager."""

import logging
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.notes.encoding import decode
from vaultcollab.notes.text import one_line
from vaultcollab.startup import process
from vaultcollab.startup.definition import Definition
from vaultcollab.startup.launchd import launch_agent
from vaultcollab.startup.systemd import user_unit
from vaultcollab.startup.task_scheduler import scheduled_task

logger = logging.getLogger(__name__)

_PROXY_VARIABLES = ("https_proxy", "http_proxy", "all_proxy")


@dataclass(frozen=True)
class ServiceChange:
    manager: str
    file: str
    definition: str
    warnings: list[str]


def define(ctx: Context, platform: str = sys.platform) -> Definition:
    name = f"vaultcollab-{ctx.state.name}"
    return {"win32": scheduled_task, "darwin": launch_agent}.get(platform, user_unit)(ctx, name)


def watchers_environment(ctx: Context) -> Mapping[str, str]:
    """The running watcher's; else this one, with the PATH of the login service if one is installed."""
    import psutil

    if pid := process.watcher_status(ctx).pid:
        try:
            return psutil.Process(pid).environ()
        except psutil.Error as error:
            logger.warning("%s", error)
    definition = define(ctx)
    is_installed = definition.path_pattern and definition.file.exists()
    path = (
        re.search(definition.path_pattern, definition.file.read_text(definition.encoding))
        if is_installed
        else None
    )
    return {**os.environ, "PATH": path[1]} if path else os.environ


def _warnings(ctx: Context, manager: str) -> list[str]:
    names = [name for channel in ctx.config.channels.values() for name in channel.variables]
    names += [name for wake in ctx.config.wake.values() for name in wake.pass_env]
    key = f"cli.service.variable.{manager.split()[0].lower()}"
    warnings = [ctx.say(key, name=name) for name in dict.fromkeys(names)]
    without_proxy = [channel.name for channel in ctx.config.channels.values() if not channel.proxy]
    if without_proxy and any(os.environ[name] for name in os.environ if name.lower() in _PROXY_VARIABLES):
        warnings.append(ctx.say("cli.service.proxy", names=", ".join(without_proxy)))
    return warnings


def _run(commands: Sequence[Sequence[str]], definition: Definition, warnings: list[str]) -> None:
    for command in commands:
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=False
            )
            failure = (
                f"{done.returncode} {decode(done.stderr or done.stdout).text}" if done.returncode else ""
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            failure = str(error)
        if failure:
            reason = one_line(failure, 300)
            raise VaultcollabError(
                "service", command=" ".join(command), reason=reason, file=definition.file, notes=warnings
            )


def install(ctx: Context, *, dry_run: bool) -> ServiceChange:
    definition = define(ctx)
    warnings = _warnings(ctx, definition.manager)
    if not dry_run:
        definition.file.parent.mkdir(parents=True, exist_ok=True)
        definition.file.write_text(definition.text, definition.encoding)
        was_running = process.watcher_status(ctx).running
        process.stop(ctx)  # so that the service's own watcher gets the lock
        try:
            _run(definition.install, definition, warnings)
        except VaultcollabError:
            if was_running:
                process.start(ctx)
            raise
    return ServiceChange(definition.manager, str(definition.file), definition.text, warnings)


def uninstall(ctx: Context) -> ServiceChange:
    definition = define(ctx)
    if definition.file.exists():
        try:
            _run(definition.uninstall, definition, [])
        finally:
            definition.file.unlink()
        process.stop(ctx)
    return ServiceChange(definition.manager, str(definition.file), "", [])
