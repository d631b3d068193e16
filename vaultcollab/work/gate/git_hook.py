"""Putting the gate among a repository's hooks, beside whatever else is there, and taking it out.

Its scripts go into git's usual folder. Where `core.hooksPath` names another, that one may be shared,
committed or written anew by husky, so git is pointed to a folder of ours, which passes every hook on.
A git that knows hooks in its configuration also finds the gate there, where no other tool writes.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from vaultcollab.errors import RefusedError
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.gate import hook_scripts
from vaultcollab.work.gate.hook_scripts import CHECKS, KEPT, KEY, LEGACY, MARK, OWN_HOOKS, PRE_COMMITS_MARK
from vaultcollab.work.pins import git
from vaultcollab.work.pins.commits import folder_of_the_gate, mark_the_beginning
from vaultcollab.work.pins.git import Worktree

_INCLUDED = "vaultcollab/config"  # from the repository's own, whose last word it then has
_CONFIGURED_HOOKS_SINCE = (2, 54)
_SET_ASIDE = ".old"  # ends the name that lefthook gives to a hook that it finds
_GENERATED = (PRE_COMMITS_MARK, "call_lefthook")
# Passed on even if they come later. Any other slows git down, or changes what it does, by being there.
_USUAL_HOOKS = (
    *("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"),
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-rebase", "post-rewrite", "pre-auto-gc"),
    *("post-checkout", "post-merge"),
)


@dataclass(frozen=True)
class Gate:
    repository: str
    installed: bool
    hooks: list[str]  # that were written or taken out
    kept: list[str]  # the hooks that were there before, and that go on running
    notes: list[str] = field(default_factory=list)  # always empty, but a JSON key is never taken away


def install(ctx: Context, worktree: Worktree) -> Gate:
    command = [word.replace(os.sep, "/") for word in ctx.own_command(python=sys.executable)]
    with ctx.writing():  # or the watcher might put it back meanwhile
        return _install(ctx, worktree, shlex.join(command))


def put_back(ctx: Context, worktree: Worktree) -> bool:
    """Only a gate that has lost nothing but its hooks. Any other, the person may have meant to end."""
    with ctx.writing():
        if not (folder_of_the_gate(worktree).exists() and (command := _command_of(worktree))):
            return False
        return _install(ctx, worktree, command).installed


def _install(ctx: Context, worktree: Worktree, command: str) -> Gate:
    usual = [worktree.repository / "hooks" / name for name in CHECKS]
    has_its_own = _has_its_own_folder(worktree)
    for hook in () if has_its_own else usual:
        _require_room(hook)
    mark_the_beginning(worktree)
    worktree.line("config", "--local", KEY, command)
    broken = ctx.say("gate.broken")
    _configure(worktree, broken)
    if has_its_own:
        for hook in usual:
            _take_out(hook)
        theirs = worktree.path("hooks")
        hooks = _pass_on(worktree, theirs, broken)
        first = [theirs / name for name in CHECKS]
    else:
        hooks = [_put_in(hook, broken) for hook in usual]
        first = [_beside(hook, KEPT) for hook in usual]
    if missing := missing_hooks(worktree):
        raise RefusedError("gate_outweighed", hook=missing[0])
    kept = [file for file in first if file.is_file()]
    return Gate(str(worktree.root), True, list(map(str, hooks)), list(map(str, kept)))


def remove(ctx: Context, worktree: Worktree) -> Gate:
    with ctx.writing():
        if _command_of(worktree):
            worktree.line("config", "--local", "--unset-all", KEY)
    _stop_including(worktree)
    removed = [file for name in CHECKS if (file := worktree.repository / OWN_HOOKS / name).exists()]
    _give_up_our_folder(worktree)
    if folder_of_the_gate(worktree).exists():
        shutil.rmtree(folder_of_the_gate(worktree))
    # An earlier version wrote into the folder of `core.hooksPath`. In a shared one, others may need that.
    own = (worktree.repository, *worktree.all_roots)
    named = (folder for folder in _folders_in_use(worktree) if any(map(folder.is_relative_to, own)))
    restored: list[Path] = []
    for hook in (folder / name for folder in {worktree.repository / "hooks", *named} for name in CHECKS):
        removed += _ours_at(hook)
        restored += filter(None, [_take_out(hook)])
    return Gate(str(worktree.root), False, sorted(map(str, removed)), sorted(map(str, restored)))


def is_wanted(worktree: Worktree) -> bool:
    return folder_of_the_gate(worktree).exists() or bool(_command_of(worktree))


def missing_hooks(worktree: Worktree) -> list[Path]:
    """Those by which git, in any of the repository's worktrees, would not reach the gate."""
    command = _command_of(worktree)
    return [
        folder / name
        for folder in _folders_in_use(worktree)
        for name in CHECKS
        if not (command and (_leads_to_us(folder / name) or _stands_by(worktree, name)))
    ]


def _has_its_own_folder(worktree: Worktree) -> bool:
    """Or will have, since husky names its folder only at a clone's first `npm install`."""
    named = (path for path in _values(worktree, "core.hooksPath") if not path.endswith(OWN_HOOKS))
    return any(named) or (worktree.root / ".husky").is_dir()


def _command_of(worktree: Worktree) -> str:
    return worktree.line("config", "--local", "--default", "", "--get", KEY)


def _folders_in_use(worktree: Worktree) -> list[Path]:
    roots = (root for root in worktree.all_roots if (root / ".git").exists())
    return list(dict.fromkeys(Worktree(root).path("hooks") for root in roots if _is_linked(root)))


def _is_linked(root: Path) -> bool:
    """Not a worktree whose repository has moved away, in which git does nothing."""
    link = root / ".git"
    return link.is_dir() or (root / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip()).exists()


def _leads_to_us(hook: Path) -> bool:
    return all(os.access(file, os.X_OK) for file in (hook, _our_place(hook))) and _holds(
        _our_place(hook), MARK
    )


def _stands_by(worktree: Worktree, name: str) -> bool:
    return git.version() >= _CONFIGURED_HOOKS_SINCE and bool(
        worktree.setting(f"hook.vaultcollab-{name}.event")
    )


# The repository's configuration


def _configure(worktree: Worktree, broken: str) -> None:
    lines = []
    for name in CHECKS:
        _write(folder_of_the_gate(worktree) / name, hook_scripts.standing_by(name, broken))
        command = rf"sh \"$(git rev-parse --git-common-dir)/vaultcollab/{name}\""
        lines += [f'[hook "vaultcollab-{name}"]', f"\tevent = {name}", f"\tcommand = {command}"]
    replace_file(worktree.repository / _INCLUDED, "".join(f"{line}\n" for line in lines).encode())
    _stop_including(worktree)
    worktree.line("config", "--local", "--add", "include.path", _INCLUDED)
    _give_up_our_folder(worktree)


def _give_up_our_folder(worktree: Worktree) -> None:
    """Once git has left it. A hook that another tool has put there goes where it was meant to be."""
    if not (ours := worktree.repository / OWN_HOOKS).exists():
        return
    for file in [file for file in ours.iterdir() if not _holds(file, MARK)]:
        place = worktree.path("hooks") / file.name
        place.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(place):
            place.replace(_beside(place, _SET_ASIDE))
        shutil.move(file, place)
    shutil.rmtree(ours)


def _stop_including(worktree: Worktree) -> None:
    if _INCLUDED in _values(worktree, "include.path"):
        worktree.line("config", "--local", "--fixed-value", "--unset-all", "include.path", _INCLUDED)


def _values(worktree: Worktree, key: str) -> Iterator[str]:
    settings = (each.partition("\n") for each in worktree.line("config", "--list", "-z").split("\0"))
    return (value for name, _, value in settings if name == key.lower())


def _pass_on(worktree: Worktree, theirs: Path, broken: str) -> list[Path]:
    ours, included = worktree.repository / OWN_HOOKS, worktree.repository / _INCLUDED
    present = (file.name for file in theirs.glob("*-*") if re.fullmatch(r"[a-z0-9-]+", file.name))
    for name in {*_USUAL_HOOKS, *present}:
        _write(ours / name, hook_scripts.in_our_folder(name, broken))
    # The main worktree gets a relative path, which still holds after its folder is renamed.
    replace_file(included.with_name("main"), f"[core]\n\thooksPath = .git/{OWN_HOOKS}\n".encode())
    worktree.line("config", "--file", str(included), "core.hooksPath", ours.as_posix())
    if worktree.repository.name == ".git" and worktree.repository.parent in worktree.all_roots:
        worktree.line("config", "--file", str(included), "includeIf.gitdir:**/.git.path", "main")
    return [ours / name for name in CHECKS]


# Git's usual folder


def _put_in(hook: Path, broken: str) -> Path:
    _take_out(hook)
    place, kept = _our_place(hook), _beside(hook, KEPT)
    if os.path.lexists(place):
        place.replace(kept)
    is_plain = kept.is_file() and not kept.is_symlink()
    first_line = kept.read_bytes().partition(b"\n")[0] if is_plain else b""
    _write(place, hook_scripts.in_its_place(hook.name, first_line, broken))
    return place


def _take_out(hook: Path) -> Path | None:
    """The hook that was kept goes where ours was, even if another tool has moved that. Returns its place."""
    ours, kept = _ours_at(hook), _beside(hook, KEPT)
    for file in ours:
        file.unlink()
    if os.path.lexists(kept) and _is_written_anew(kept, hook):
        kept.unlink()
    place = next((file for file in (*ours, _our_place(hook)) if not os.path.lexists(file)), None)
    return kept.replace(place) if place and os.path.lexists(kept) else None


def _require_room(hook: Path) -> None:
    place, kept = _our_place(hook), _beside(hook, KEPT)
    are_two = os.path.lexists(place) and os.path.lexists(kept) and not _is_written_anew(kept, hook)
    if are_two and not _ours_at(hook):
        raise RefusedError("two_hooks", hook=place, kept=kept)


def _is_written_anew(kept: Path, hook: Path) -> bool:
    is_the_same = kept.is_file() and hook.is_file() and kept.read_bytes() == hook.read_bytes()
    return is_the_same or any(_holds(kept, mark) and _holds(hook, mark) for mark in _GENERATED)


def _our_place(hook: Path) -> Path:
    """`pre-commit` runs one other hook itself, and fails if that calls it again."""
    return _beside(hook, LEGACY) if _holds(hook, PRE_COMMITS_MARK) else hook


def _ours_at(hook: Path) -> list[Path]:
    return [file for file in (hook, _beside(hook, LEGACY), _beside(hook, _SET_ASIDE)) if _holds(file, MARK)]


def _beside(hook: Path, ending: str) -> Path:
    return hook.with_name(hook.name + ending)


def _holds(file: Path, text: str) -> bool:
    return file.is_file() and text.encode() in file.read_bytes()


def _write(file: Path, script: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, script.encode())
    file.chmod(0o755)
