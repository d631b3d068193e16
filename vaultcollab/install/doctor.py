"""`doctor`: everything that `status` sees, and what only a closer look finds, each with its remedy."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.shells import command_line
from vaultcollab.install.host_checks import host_problems, project_problems
from vaultcollab.install.obsidian import missing_embed
from vaultcollab.install.status import SpaceStatus, as_problem, status
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.phone.outbox.couriers import courier_for
from vaultcollab.phone.transport.messages import Outcome
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Result
from vaultcollab.store.vault.files import is_inside
from vaultcollab.watcher import overview
from vaultcollab.work.gate.displacement import check_gates
from vaultcollab.work.gate.problems import gate_problems


def doctor(ctx: Context) -> SpaceStatus:
    found = []
    try:
        ctx.require_state()
        ctx.journal.check_integrity()
    except VaultcollabError as error:
        found.append(as_problem(ctx, error))
    gates = gate_problems(ctx, check_gates(ctx, [Path.cwd()]))
    standing = status(ctx)
    if not standing.watcher.running:
        found.append(describe_problem(ctx, "watcher_stopped"))
    if sys.platform != "win32" and ctx.config.file.stat().st_mode & 0o077:
        found.append(describe_problem(ctx, "config_readable", str(ctx.config.file)))
    found += [*_targets(ctx), *_channels(ctx, standing), *host_problems(ctx), *project_problems(ctx)]
    found += [problem for problem in gates if problem not in standing.problems]
    return replace(standing, problems=standing.problems + found)


def _targets(ctx: Context) -> Iterator[Problem]:
    if not ctx.root.is_dir():
        return  # reported as the missing vault
    for path in (*ctx.layout.folders, *ctx.layout.single_notes):
        if not (ctx.root / path).exists():
            command = command_line(["vaultcollab", "init", str(ctx.config.vault)])
            yield describe_problem(ctx, "target_missing", path, command=command)
    if not is_inside(ctx.config.vault, ctx.root / ctx.layout.status_note) or overview.is_taken(ctx):
        yield describe_problem(ctx, "status_taken", ctx.layout.status_note)
    elif embed := missing_embed(ctx.config):
        yield describe_problem(ctx, "status_not_embedded", ctx.layout.status_note, embed=embed)


def _channels(ctx: Context, standing: SpaceStatus) -> Iterator[Problem]:
    if not ctx.config.primary:
        return
    if not ctx.config.channels:
        yield describe_problem(ctx, "no_channel")
    for name, channel in ctx.config.channels.items():
        prepared = courier_for(channel).prepare(ctx, channel)
        if ctx.journal.outbox.health(name).result is Result.CLOSED and standing.channels[name].listening:
            yield describe_problem(ctx, "chat_closed", name=name, count=standing.channels[name].pending)
        elif (
            reason := prepared.answer if isinstance(prepared, Outcome) else standing.channels[name].last_error
        ):
            yield describe_problem(ctx, "channel", name=name, reason=reason)
