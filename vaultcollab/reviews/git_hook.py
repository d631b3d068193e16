"""Git's pre-commit hook, which runs the gate after whatever hook was there before.

A folder of hooks may be committed, or shared by many repositories. So the script holds no path of this
machine: the command is in the repository's own configuration, and without one the script does nothing.
"""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError
from vaultcollab.pins.git import Worktree
from vaultcollab.vault.writing import replace_file

_KEY = "vaultcollab.gate"
_HOOK = "pre-commit"
_KEPT = f"{_HOOK}.before-vaultcollab"
_OURS = "# Written by `vaultcollab review gate`"
_USERS = re.compile(r"(?m)^# In use by: (.*)$")
_SHELL_LINE = re.compile(rb"#! ?((?:[\w/.-]+/env +|[\w/.-]+/)(?:ba|da|k|z)?sh(?: +-[a-z]+)?)\s*")
_SCRIPT = """#!/bin/sh
{ours}, and taken out with `--remove`.
# In use by: {users}
kept="${{0%/*}}/{kept}"
if [ -x "$kept" ]; then
    {run_kept} || exit
fi
gate=$(git config --local --get {key})
[ $? = 1 ] && exit 0
eval "$gate review verify --staged" && exit 0
[ $? = 3 ] || echo {broken} >&2
exit 1
"""


@dataclass(frozen=True)
class Gate:
    repository: str
    installed: bool
    hooks: list[str]  # that were written or taken out
    kept: list[str]  # the hooks that were there before, and that run first
    notes: list[str]  # what else the person should know


def install(ctx: Context, project: Path) -> Gate:
    worktree = Worktree.required_around(project)
    hooks = _hooks_of(worktree)
    for hook in hooks:
        kept = hook.with_name(_KEPT)
        if _is_anothers(hook) and os.path.lexists(kept) and hook.read_bytes() != kept.read_bytes():
            raise RefusedError("two_hooks", hook=hook, kept=kept)
    command = [word.replace(os.sep, "/") for word in ctx.own_command(python=sys.executable)]
    worktree.line("config", "--local", _KEY, shlex.join(command))
    for hook in hooks:
        users = _users_of(hook) | {_name_of(worktree)}
        if _is_anothers(hook):
            hook.replace(hook.with_name(_KEPT))
        _write(ctx, hook, users)
    kept_hooks = [hook.with_name(_KEPT) for hook in hooks if os.path.lexists(hook.with_name(_KEPT))]
    notes = _worth_knowing(ctx, worktree, kept_hooks)
    return Gate(str(worktree.root), True, list(map(str, hooks)), list(map(str, kept_hooks)), notes)


def remove(ctx: Context, project: Path) -> Gate:
    worktree = Worktree.required_around(project)
    if _is_wanted(worktree):
        worktree.line("config", "--local", "--unset-all", _KEY)
    hooks = [hook for hook in _hooks_of(worktree) if _is_ours(hook)]
    restored = []
    for hook in hooks:
        if others := _users_of(hook) - {_name_of(worktree)} if _is_shared(worktree, hook) else set():
            _write(ctx, hook, others)
        elif os.path.lexists(kept := hook.with_name(_KEPT)):
            restored.append(str(kept.replace(hook)))
        else:
            hook.unlink()
    return Gate(str(worktree.root), False, list(map(str, hooks)), restored, [])


def missing_hooks(folder: Path) -> list[Path]:
    """Of a repository that has asked for the gate: another tool or a new worktree has undone it."""
    worktree = Worktree.around(folder)
    if worktree is None or not _is_wanted(worktree):
        return []
    return [hook for hook in _hooks_of(worktree) if not _is_ours(hook)]


def _is_wanted(worktree: Worktree) -> bool:
    return bool(worktree.line("config", "--local", "--default", "", "--get", _KEY))


def _hooks_of(worktree: Worktree) -> list[Path]:
    """With a relative `core.hooksPath`, each worktree has its own."""
    roots = (root for root in worktree.all_roots if (root / ".git").exists())
    return list(dict.fromkeys(Worktree(root).path("hooks") / _HOOK for root in roots))


def _name_of(worktree: Worktree) -> str:
    return locations.short_hash(str(worktree.repository), 8)


def _is_shared(worktree: Worktree, hook: Path) -> bool:
    return not any(map(hook.is_relative_to, (worktree.repository, *worktree.all_roots)))


def _is_ours(hook: Path) -> bool:
    return hook.is_file() and _OURS.encode() in hook.read_bytes()


def _is_anothers(hook: Path) -> bool:
    return os.path.lexists(hook) and not _is_ours(hook)


def _users_of(hook: Path) -> set[str]:
    listed = _USERS.search(hook.read_bytes().decode(errors="replace")) if _is_ours(hook) else None
    return set(listed[1].split()) if listed else set()


def _write(ctx: Context, hook: Path, users: set[str]) -> None:
    script = _SCRIPT.format(
        ours=_OURS,
        users=" ".join(sorted(users)),
        kept=_KEPT,
        run_kept=_line_that_runs(hook.with_name(_KEPT)),
        key=_KEY,
        broken=shlex.quote(ctx.say("cli.gate.broken")),
    )
    hook.parent.mkdir(parents=True, exist_ok=True)
    replace_file(hook, script.encode())
    hook.chmod(0o755)


def _line_that_runs(kept: Path) -> str:
    """A shell script keeps its name as `$0`, by which husky and the like know which hook they are."""
    is_plain = kept.is_file() and not kept.is_symlink()
    shell = _SHELL_LINE.fullmatch(kept.read_bytes().partition(b"\n")[0]) if is_plain else None
    return f"""{shell[1].decode()} -c '. "${{0%/*}}/{_KEPT}"' "$0\"""" if shell else '"$kept"'


def _worth_knowing(ctx: Context, worktree: Worktree, kept_hooks: list[Path]) -> list[str]:
    notes = [
        ctx.say("cli.gate.older", file=kept)
        for kept in kept_hooks
        if kept.is_file() and b"vaultcollab.review" in kept.read_bytes()
    ]
    folder = worktree.path("hooks")
    if folder.is_relative_to(worktree.root) and not folder.is_relative_to(worktree.repository):
        notes.append(ctx.say("cli.gate.in_worktree", folder=folder))
    return notes
