"""What `git add` would stage, found with an index and objects of our own. The repository is not written."""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Collection
from pathlib import Path

from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.work.pins.exclusions import is_our_secret, is_secret_file
from vaultcollab.work.pins.files import require_within_limits, seal, size_of
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import Change

_KEPT_FOR = 30 * 86400  # so that a later round can be compared with this one
_OWN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false")


def with_our_objects(ctx: Context, worktree: Worktree) -> Worktree:
    folder = _store(ctx) / locations.short_hash(str(worktree.repository), 12)
    (folder / "info").mkdir(parents=True, exist_ok=True)
    (folder / "info" / "alternates").write_bytes(os.fsencode(worktree.path("objects").as_posix()) + b"\n")
    return worktree.using(GIT_OBJECT_DIRECTORY=folder)


def snapshot(
    ctx: Context,
    worktree: Worktree,
    base: str,
    below: str,
    is_wanted: Callable[[Path], bool],
    named: Collection[Path],
) -> tuple[dict[str, Change], list[Path]]:
    """How the wanted files differ from `base`, and the secret ones that are left out.

    A secret file counts if git tracks it or if it is `named`. Its text is neither copied nor counted.
    """
    _forget_old_objects(ctx)
    with tempfile.TemporaryDirectory(dir=ctx.state) as folder:
        ours = with_our_objects(ctx, worktree).using(GIT_INDEX_FILE=Path(folder, "index"))
        # A copy keeps what git knows of line ends, modes and files that are checked out sparsely.
        if (index := worktree.path("index")).exists():
            shutil.copy2(index, Path(folder, "index"))
        listed = ours.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard", "--", below)
        # A name with a slash at its end is another repository, which has its own commits.
        unstaged = [path for path in listed if not path.endswith("/") and is_wanted(worktree.root / path)]
        require_within_limits(len(unstaged), 0)
        secret = [path for path in unstaged if _holds_a_secret(ctx, worktree.root / path)]
        stage(ours, list(set(unstaged).difference(secret)))
        lines = ours.staged_lines(base, below)
        tracked = set(ours.fields("ls-files", "-z", "--", below)) if secret else set()
        left_out = {path for path in secret if path not in tracked and worktree.root / path not in named}
        if to_seal := [path for path in secret if path not in left_out]:
            stage(ours, to_seal, "--info-only")
        staged = {path: each for path, each in ours.staged(base).items() if is_wanted(worktree.root / path)}
    changes = {}
    for path, change in staged.items():
        if not is_secret_file(ctx, worktree.root / path):
            changes[path] = Change(change.mode, change.was, change.now, *lines.get(path, ()))
        elif path in left_out or (change.now and is_our_secret(ctx, worktree.root / path)):
            left_out.add(path)
        else:
            changes[path] = Change(change.mode, seal(ctx, change.was), seal(ctx, change.now))
    return changes, [worktree.root / path for path in sorted(left_out)]


def _holds_a_secret(ctx: Context, file: Path) -> bool:
    return os.path.lexists(file) and is_secret_file(ctx, file)


def stage(ours: Worktree, paths: list[str], *options: str) -> None:
    require_within_limits(len(paths), sum(size_of(ours.root / path) for path in paths))
    # Deletions first, as a file may stand where a folder was.
    ordered = sorted(set(paths), key=lambda path: (os.path.lexists(ours.root / path), path))
    given = b"".join(os.fsencode(path) + b"\0" for path in ordered)
    command = ("update-index", "--add", "--remove", "--replace", *options, "-z", "--stdin")
    ours.output(*_OWN_INDEX, *command, given=given)


def _store(ctx: Context) -> Path:
    return ctx.state / "reviewed"


def _forget_old_objects(ctx: Context) -> None:
    for file in _store(ctx).glob("*/??/*"):
        if file.stat().st_mtime < time.time() - _KEPT_FOR:
            file.chmod(stat.S_IWRITE)  # or Windows would not delete it
            file.unlink()
