"""Pinning what a request names, or what an earlier round did."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, explain
from vaultcollab.format.names import nfc
from vaultcollab.format.text import printable
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.work.pins.commits import unpushed_base
from vaultcollab.work.pins.exclusions import changes_with_the_mail, is_our_secret, is_secret_file
from vaultcollab.work.pins.files import NOT_READ, file_of, hash_files, label_of
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.gitignore import written_by_connect
from vaultcollab.work.pins.record import Checkout, Pins, Rules
from vaultcollab.work.pins.snapshot import snapshot

logger = logging.getLogger(__name__)


class TaskWork(NamedTuple):
    """In a task's own worktree, where what has been committed so far is part of the work."""

    root: Path
    base: str  # the commit that it has started from
    is_work: Callable[[Path], bool]


class Scope(NamedTuple):
    """What is to be reviewed."""

    roots: Sequence[Path]
    whole: Worktree | None  # of which all that differs from HEAD is meant too
    task: TaskWork | None = None


class Taken(NamedTuple):
    pins: Pins
    left_out: list[str]  # the secret files

    @property
    def file_count(self) -> int:
        """Of the files that are pinned, deleted ones too."""
        deleted = sum(not change.now for each in self.pins.checkouts for change in each.changes.values())
        return deleted + sum(digest != NOT_READ for digest in self.pins.files.values())


def scope_of_request(ctx: Context, given: Sequence[str | os.PathLike[str]], changed_in: Path | None) -> Scope:
    roots = []
    for name in given:
        file = locations.expanded(name).absolute()
        if not file.is_file() and not file.is_dir():
            raise UsageError("not_found.file", file=name)
        if file.is_file() and is_secret_file(ctx, file) and not _can_be_signed_for(ctx, file):
            raise RefusedError("secret_file", file=name)
        roots.append(file.parent.resolve() / file.name if file.is_symlink() else file.resolve())
    return Scope(list(dict.fromkeys(roots)), Worktree.required_around(changed_in) if changed_in else None)


def _can_be_signed_for(ctx: Context, secret: Path) -> bool:
    """Nobody reads it, so its review is of use only to the gate."""
    return not is_our_secret(ctx, secret) and Worktree.around(secret.parent) is not None


def scope_of(ctx: Context, earlier: Pins) -> Scope:
    whole = next((file_of(ctx, each.root) for each in earlier.checkouts if each.is_whole), None)
    roots = [file_of(ctx, label) for label in earlier.roots]
    return Scope(roots, Worktree.required_around(whole) if whole else None)


def pin(ctx: Context, scope: Scope, checks: Sequence[str], own: Sequence[str]) -> Taken:
    named = Pins(checks, [label_of(ctx, root) for root in scope.roots], {}, Rules.CURRENT, own)
    named = named._replace(files=hash_files(ctx, named))
    checkouts, secrets = _compare_with_git(ctx, scope, named)
    pins = named._replace(checkouts=checkouts)
    if scope.whole or NOT_READ in named.files.values():
        pins = pins._replace(files=hash_files(ctx, pins))
    left_out = {*secrets, *(label for label, digest in pins.files.items() if digest == NOT_READ)}
    taken = Taken(pins, sorted(map(printable, left_out)))
    if not taken.file_count and not any(checkout.changes for checkout in checkouts):
        if scope.whole:
            raise RefusedError("nothing_changed", folder=scope.whole.root)
        raise UsageError("empty.review")
    return taken


def is_all_that_changed(ctx: Context, pins: Pins) -> bool:
    """Whether its worktree is still as it was reviewed, with nothing more. It may have been committed."""
    reviewed = next((checkout for checkout in pins.checkouts if checkout.is_whole), None)
    if reviewed is None or (worktree := Worktree.around(file_of(ctx, reviewed.root))) is None:
        return False
    named = [file_of(ctx, label) for label in pins.roots]
    try:
        now, _ = snapshot(ctx, worktree, reviewed.base, ".", _test_for_work(ctx, worktree), named)
    except VaultcollabError as error:
        logger.warning("%s", explain(error, ctx.config.language))
        return False
    return now == reviewed.changes


def _test_for_work(ctx: Context, worktree: Worktree) -> Callable[[Path], bool]:
    """Whether `--changed` takes a file: not what vaultcollab itself has written."""
    connected = written_by_connect(worktree)
    return lambda file: file not in connected and not changes_with_the_mail(ctx, file)


def _compare_with_git(ctx: Context, scope: Scope, named: Pins) -> tuple[list[Checkout], list[str]]:
    by_worktree: dict[Path, list[Path]] = {scope.whole.root: []} if scope.whole else {}
    for root in scope.roots:
        if worktree := Worktree.around(root.parent if root.is_symlink() else root):
            by_worktree.setdefault(worktree.root, []).append(root)
    checkouts, secrets = [], []
    for top, roots in by_worktree.items():
        is_whole = scope.whole is not None and top == scope.whole.root
        try:
            checkout, left_out = _checkout(ctx, Worktree(top), roots, named, scope)
        except VaultcollabError as error:
            if is_whole:
                raise
            logger.warning("%s", ctx.say("cli.review.without_git", why=explain(error, ctx.config.language)))
        else:
            checkouts.append(checkout)
            secrets += [label_of(ctx, file) for file in left_out]
    return checkouts, secrets


def _checkout(
    ctx: Context, worktree: Worktree, roots: Sequence[Path], named: Pins, scope: Scope
) -> tuple[Checkout, list[Path]]:
    labels, folders = set(map(nfc, named.files)), set(roots)
    is_whole = scope.whole is not None and worktree.root == scope.whole.root
    task = scope.task if scope.task and scope.task.root == worktree.root else None
    is_work = task.is_work if task else _test_for_work(ctx, worktree)

    def is_wanted(file: Path) -> bool:
        if nfc(label_of(ctx, file)) in labels or (is_whole and is_work(file)):
            return True
        # What has no hash of its own: a file that was deleted, or a submodule.
        return not file.is_file() and not folders.isdisjoint((file, *file.parents))

    top = worktree.root
    below = "." if is_whole else Path(os.path.commonpath(roots)).relative_to(top).as_posix()
    base = worktree.tree_of(task.base) if task else worktree.base()
    changes, left_out = snapshot(ctx, worktree, base, below, is_wanted, folders)
    if not (changes or task) and (earlier := unpushed_base(worktree)):
        base = earlier
        changes, left_out = snapshot(ctx, worktree, base, below, is_wanted, folders)
    return Checkout(label_of(ctx, top), label_of(ctx, worktree.repository), base, is_whole, changes), left_out
