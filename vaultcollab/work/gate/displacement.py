"""Gates that another tool has displaced. The journal keeps what the last look found."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from vaultcollab.errors import skipping
from vaultcollab.store.context import Context
from vaultcollab.store.journal.projects import GateRow
from vaultcollab.work.gate.git_hook import is_wanted, missing_hooks, put_back
from vaultcollab.work.pins.git import Worktree


def remember_gate(ctx: Context, worktree: Worktree) -> None:
    """Whenever the gate runs, so that it is found again after a move, or after the journal was lost."""
    root = str(_main_root(worktree))
    if ctx.writable and all(row.root != root for row in ctx.journal.gates.all()) and is_wanted(worktree):
        with ctx.journal.transaction():
            ctx.journal.gates.put(GateRow(root, None))


def check_gates(ctx: Context, also: Iterable[Path] = ()) -> list[GateRow]:
    """The known ones, and any in the agents' projects or in `also`. Returns those that are displaced."""
    known = {row.root: row for row in ctx.journal.gates.all()}
    projects = (*also, *(Path(connection.project) for connection in ctx.journal.connections.all()))
    found = dict(known)  # one that cannot be looked at stays as it was
    for folder in dict.fromkeys([*map(Path, known), *projects]):
        with skipping(str(folder)):
            gate = _gate_at(ctx, folder, known)
            found.pop(str(folder), None)
            found |= {gate.root: gate} if gate else {}
    if ctx.writable and found != known:
        with ctx.journal.transaction():
            for root in known.keys() - found.keys():
                ctx.journal.gates.remove(root)
            for row in found.values():
                ctx.journal.gates.put(row)
    return [row for row in found.values() if row.displaced_at is not None]


def restore_gates(ctx: Context) -> None:
    """Puts the displaced ones back, and says so. One that stays displaced needs the person's attention."""
    for root, _ in check_gates(ctx):
        with skipping(root):
            if put_back(ctx, Worktree(Path(root))):
                with ctx.journal.transaction():
                    ctx.journal.gates.put(GateRow(root, None))
                    ctx.alert("gate_restored", folder=root)


def _gate_at(ctx: Context, folder: Path, known: Mapping[str, GateRow]) -> GateRow | None:
    worktree = Worktree.around(folder)
    if worktree is None or not _may_have_a_gate(worktree) or not is_wanted(worktree):
        return None
    root = str(_main_root(worktree))
    since = known[root].displaced_at if root in known else None
    return GateRow(root, (since or ctx.clock()) if missing_hooks(worktree) else None)


def _may_have_a_gate(worktree: Worktree) -> bool:
    """Without running git, which is then not needed for most projects."""
    settings = worktree.root / ".git" / "config"
    return not settings.is_file() or b"vaultcollab" in settings.read_bytes()


def _main_root(worktree: Worktree) -> Path:
    """So that a repository is told of once, however many worktrees it has."""
    return worktree.repository.parent if worktree.repository.name == ".git" else worktree.root
