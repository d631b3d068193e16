"""The commands that run the watcher and say how it fares."""

from __future__ import annotations

import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vaultcollab.errors import UsageError
from vaultcollab.format.times import local_time, parse_utc
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import Space
from vaultcollab.words import knows, say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import SpaceStatus, WatcherStatus


@options.command()
@click.argument("vault", required=False, type=click.Path(path_type=Path))
@click.option("--once", is_flag=True)
@click.option("--unless-stopped", is_flag=True)
def watch(terminal: Terminal, vault: Path | None, once: bool, unless_stopped: bool) -> None:
    if vault and not terminal.is_set_up:
        from vaultcollab.interface.cli.setup import set_up

        terminal.tell(set_up(terminal, vault)[1])
    space, stopping = terminal.space, threading.Event()
    if vault and not space.is_in(vault):
        raise UsageError(
            "config.other_vault", file=terminal.config_file, vault=space.vault, language=space.language
        )
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name) and not once:
            signal.signal(getattr(signal, name), lambda *_: stopping.set())

    def report(line: str) -> None:
        with suppress(OSError):  # a closed terminal is no reason to stop watching
            terminal.tell(line)

    with terminal.progress() as progress:
        result = space.watch(
            once=once, unless_stopped=unless_stopped, stop=stopping, report=report, progress=progress
        )
    if once or terminal.as_json:
        terminal.answer(result, terminal.say("watch.once", count=result.notes))


def _watcher_line(terminal: Terminal, watcher: WatcherStatus) -> str:
    return terminal.say("watcher.running" if watcher.running else "watcher.stopped", pid=watcher.pid)


@options.command()
def start(terminal: Terminal) -> None:
    result = terminal.space.start()
    terminal.answer(result, _watcher_line(terminal, result))


@options.command()
def stop(terminal: Terminal) -> None:
    try:
        result = terminal.space.stop()
    except UsageError:
        if (stopped := Space.stop_watchers_of(terminal.config, state_dir=terminal.state_dir)) is None:
            raise
        result = stopped
    terminal.answer(result, terminal.say("watcher.ended"))


service = options.group("service")


@options.command(service)
@click.option("--dry-run", is_flag=True)
@click.option("--linger/--no-linger", default=None)
def install(terminal: Terminal, dry_run: bool, linger: bool | None) -> None:
    def offer() -> bool:
        if linger is None and sys.stdin.isatty() and sys.stdout.isatty() and not terminal.as_json:
            return click.confirm(terminal.say("service.linger"), default=True)
        return bool(linger)

    result = terminal.space.service_install(dry_run=dry_run, linger=offer)
    done = terminal.say("service.installed", manager=result.manager, file=result.file)
    terminal.answer(result, f"{result.file}\n\n{result.definition}" if dry_run else done, *result.warnings)


@options.command(service)
def uninstall(terminal: Terminal) -> None:
    result = terminal.space.service_uninstall()
    terminal.answer(result, terminal.say("service.removed", manager=result.manager))


def _show_status(terminal: Terminal, result: SpaceStatus, all_well: str = "") -> None:
    channels = [
        terminal.say("status.channel", name=name, count=channel.pending)
        + terminal.listening(channel.listening)
        + (f" · {channel.last_error}" if channel.last_error else "")
        for name, channel in result.channels.items()
    ]
    counts = (
        ", ".join(f"{name} {count}" for name, count in counted.items()) or "–"
        for counted in (result.unread, {terminal.status(name): n for name, n in result.tasks.items()})
    )
    space, config, unread, tasks, resting, phone = terminal.say("status.rows").split("|")
    rows = [(space, result.space), (config, result.config), *zip((unread, tasks), counts, strict=True)]
    until = {agent: local_time(parse_utc(moment) or 0) for agent, moment in result.resting.items()}
    rows += [
        (resting, terminal.say("status.resting", agent=agent, time=time)) for agent, time in until.items()
    ]
    rows += [(phone, line) for line in channels or ["–"]]
    terminal.answer(
        result,
        _watcher_line(terminal, result.watcher),
        terminal.table((), rows),
        terminal.problems(result.problems) or all_well,
    )


@options.command()
def status(terminal: Terminal) -> None:
    _show_status(terminal, terminal.space.status())


@options.command()
def doctor(terminal: Terminal) -> None:
    result = terminal.space.doctor()
    _show_status(terminal, result, "\n" + terminal.say("doctor.fine"))


@options.command()
@click.option("--trace", metavar="TRACE")
@click.option("--limit", type=click.IntRange(0), metavar="N", default=200)
def history(terminal: Terminal, trace: str | None, limit: int) -> None:
    result = terminal.space.history(trace=trace, limit=limit)
    rows = [
        (
            local_time(parse_utc(e.at) or 0),
            e.trace[:8],
            say(terminal.language, f"history.{e.kind}") if knows(f"history.{e.kind}") else e.kind,
            e.actor or e.detail.get("channel", ""),
            e.title or e.detail.get("code", ""),
        )
        for e in result.events
    ]
    terminal.answer(result, terminal.table((), rows) if rows else terminal.say("history.none"))
