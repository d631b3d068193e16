"""Starting the watcher at login and after a crash, through the system's own service manager."""

import logging
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.encoding import decode
from vaultcollab.format.text import one_line
from vaultcollab.install.login_service.definition import Definition, ManagerCommand
from vaultcollab.install.login_service.launchd import launch_agent
from vaultcollab.install.login_service.systemd import LINGER, lingers, user_unit
from vaultcollab.install.login_service.task_scheduler import scheduled_task
from vaultcollab.store.context import Context
from vaultcollab.watcher import process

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


def _failure_of(order: ManagerCommand) -> str:
    try:
        done = subprocess.run(
            order.words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=False,
            start_new_session=True,  # Ctrl+C must not end it halfway
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return f"{done.returncode} {decode(done.stderr or done.stdout).text}" if done.returncode else ""


def _carry_out(order: ManagerCommand, definition: Definition, warnings: list[str]) -> None:
    failure = _failure_of(order)
    for _ in range(order.tries - 1):
        if failure:
            time.sleep(1)
            failure = _failure_of(order)
    if failure and not order.may_fail:
        command, reason = " ".join(order.words), one_line(failure, 300)
        raise VaultcollabError(
            "service", command=command, reason=reason, file=definition.file, notes=warnings
        )


def install(ctx: Context, *, dry_run: bool, linger: Callable[[], bool]) -> ServiceChange:
    """`linger` is asked only if the watcher would end at logout."""
    definition = define(ctx)
    warnings = [ctx.say(each.key, **each.values) for each in definition.warnings]
    warnings += _warnings(ctx, definition.manager)
    if not dry_run:
        definition.file.parent.mkdir(parents=True, exist_ok=True)
        definition.file.write_text(definition.text, definition.encoding)
        _hand_over(ctx, definition, warnings)
    if definition.can_linger and not (lingering := lingers()):
        if dry_run or lingering is None or not linger():
            warnings.append(ctx.say("cli.service.logout"))
        elif failure := _failure_of(LINGER):
            warnings.append(ctx.say("cli.service.logout.refused", reason=one_line(failure, 300)))
    return ServiceChange(definition.manager, str(definition.file), definition.text, warnings)


def _hand_over(ctx: Context, definition: Definition, warnings: list[str]) -> None:
    """A manager's success proves nothing: only the watcher's lock does."""
    earlier = process.watcher_status(ctx)
    process.stop(ctx)
    process.await_exit(earlier)  # or its manager would take it for running, and start none
    try:
        for order in definition.install:
            _carry_out(order, definition, warnings)
        if not process.await_watcher(ctx).running:
            raise VaultcollabError(
                "service.silent", manager=definition.manager, file=definition.file, notes=warnings
            )
    except VaultcollabError:
        if earlier.running:
            process.start(ctx)
        raise


def halt(ctx: Context) -> None:
    """Its manager may be about to start a watcher, as after a crash."""
    definition = define(ctx)
    if definition.file.exists():
        for order in definition.halt:
            _carry_out(order, definition, [])


def uninstall(ctx: Context) -> ServiceChange:
    definition = define(ctx)
    if definition.file.exists():
        try:
            for order in definition.uninstall:
                _carry_out(order, definition, [])
        finally:
            definition.file.unlink()
        process.stop(ctx)
    return ServiceChange(definition.manager, str(definition.file), "", [])
