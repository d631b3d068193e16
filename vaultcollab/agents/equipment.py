"""Giving a run what `connect` has not written where it starts: in a worktree, or in another project.

Flags and variables carry what they can. A file that the host reads only where it starts is lent to it.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from vaultcollab.agents import project_files
from vaultcollab.agents.hosts.base import Equipment, Host, Needs
from vaultcollab.agents.hosts.settings import UnparsableError
from vaultcollab.agents.project_files import SKILL, installed, write_file
from vaultcollab.agents.sites import connected_folders, desk_of, home_of, site_for, start_folder
from vaultcollab.errors import VaultcollabError, skipping
from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import is_inside
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.pins.gitignore import keep_out_of_git
from vaultcollab.work.projects.places import Workplace, worktree_root
from vaultcollab.work.projects.workplace import making_by_products, worktree_at

logger = logging.getLogger(__name__)


class _Loan(NamedTuple):
    file: Path
    before: bytes | None  # None if there was no such file
    lent: bytes


@contextmanager
def equipped(
    ctx: Context, host: Host, agent: str, place: Workplace, environment: Mapping[str, str]
) -> Iterator[Equipment]:
    folder = start_folder(ctx, agent, place)
    if not folder.is_dir():  # the start fails, and says so
        yield Equipment()
        return
    needs = _needs(ctx, host, agent, place, environment)
    try:
        equipment = host.equip(needs)
    except UnparsableError as error:  # in a variable of the person's
        raise VaultcollabError("host_settings", file=host.title, reason=error) from None
    for name, text in equipment.kit.items():
        write_file(needs.kit / name, text, needs.kit)
    texts = {}
    if equipment.settings:
        texts[host.mcp_file] = project_files.edited_text(folder / host.mcp_file, equipment.settings)
    if (place.key or folder == desk_of(ctx, agent)) and not host.reads_the_checkout:
        texts |= {**host.own_files(needs.installation), f"{host.skills}/{SKILL}": needs.skill}
    with _lending(ctx, host, place, folder, texts):
        yield equipment


def _needs(ctx: Context, host: Host, agent: str, place: Workplace, environment: Mapping[str, str]) -> Needs:
    folder = start_folder(ctx, agent, place)
    site = site_for(ctx, agent, place.project.path) if place.project else folder
    is_connected = site in connected_folders(ctx, host, agent)
    with_its_choices = site if is_connected else home_of(ctx, agent, ctx.config.wake[agent])
    read = site if host.reads_the_checkout else folder
    is_ours = read != site or read == desk_of(ctx, agent)  # where nobody approves a server
    return Needs(
        installation=installed(ctx, host, agent, with_its_choices),
        skill=project_files.skill_text(ctx),
        environment=environment,
        kit=ctx.state / "kits" / signals.digest(agent),
        lacks_server=is_ours or not project_files.has_server(host, agent, read),
        lacks_hooks=not project_files.has_hooks(host, agent, read),
        checkout=site if place.key else None,
        allowed=place.folder if folder != place.folder else None,
        readable=_files_folder(ctx),
    )


def _files_folder(ctx: Context) -> Path | None:
    """A host takes only one that exists, and the first picture may come during a run."""
    folder = ctx.file(ctx.layout.files_folder)
    if any(channel.chat for channel in ctx.config.channels.values()):
        with skipping(ctx.layout.files_folder):
            folder.mkdir(exist_ok=True)
    return folder if folder.is_dir() else None


@contextmanager
def _lending(
    ctx: Context, host: Host, place: Workplace, folder: Path, texts: Mapping[str, str]
) -> Iterator[None]:
    """Afterwards, the files are as they were, so that no check, review or commit meets ours."""
    root = worktree_root(place.project, place.key) if place.project and place.key else folder
    wanted = {}
    for name, text in texts.items():
        if not is_inside(root, file := folder / name):
            logger.warning("%s", ctx.say("cli.connect.leads_out", file=file))
        elif text != project_files.text_of(file):
            wanted[file] = text
    if not wanted:
        yield
        return
    worktree, loans = worktree_at(ctx, place), []
    by_products = set(filterfalse(worktree.is_work(), wanted)) if worktree else set()
    try:
        with making_by_products(ctx, place, new_files_only=False):
            for file, text in wanted.items():
                before = file.read_bytes() if file.exists() else None
                write_file(file, text, root)
                loans.append(_Loan(file, before, file.read_bytes()))
        if not worktree:
            keep_out_of_git(ctx, folder, wanted)
        yield
    finally:
        for loan in loans:
            stays_no_work = loan.before is not None and loan.file in by_products
            meanwhile = (
                making_by_products(ctx, place, new_files_only=False) if stays_no_work else nullcontext()
            )
            with skipping(str(loan.file)), meanwhile:
                _take_back(host, loan, folder, root)
        if not worktree:
            keep_out_of_git(ctx, folder, wanted)


def _take_back(host: Host, loan: _Loan, folder: Path, root: Path) -> None:
    """What the agent has changed in it stays."""
    file, name = Path(os.path.realpath(loan.file)), loan.file.relative_to(folder).as_posix()
    if not (file.is_file() and file.is_relative_to(root)):
        return
    if file.read_bytes() != loan.lent:
        if name in host.settings_files:
            write_file(file, project_files.settings_text(host, folder, name, None), root)
    elif loan.before is None:
        write_file(file, "", folder if file.is_relative_to(folder) else root)
    else:
        replace_file(file, loan.before)
