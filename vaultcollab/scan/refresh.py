"""One scan."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.journal.database import DamagedJournalError
from vaultcollab.vault.listing import Snapshot

Progress = Callable[[int, int], None]
RETURN_GRACE = 60  # a vault comes back file by file; what is not yet there is not deleted
_VANISHING = 10  # seconds within which deletions count as "all at once"
_OBSTACLES = ("symlink", "unreadable")


class Scan(NamedTuple):
    notes: int
    changed: list[str]  # paths whose bytes differ from the last scan's


def refresh(
    ctx: Context,
    only: Collection[str] | None = None,
    *,
    afresh: bool = False,
    progress: Progress | None = None,
) -> Scan:
    """Bring the journal up to date. `only` is a hint; `afresh` trusts no stamp."""
    ctx.journal.database.follow_file()
    try:
        return _scan(ctx, only, afresh, progress)
    except DamagedJournalError:
        return _scan(ctx, None, afresh, progress)


def compare(known: dict[str, str], found: dict[str, str]) -> tuple[list[str], list[str]]:
    """The paths to read again, and those that are gone."""
    if known == found:
        return [], []
    return [path for path, stamp in found.items() if known.get(path) != stamp], [*known.keys() - found.keys()]


def _scan(ctx: Context, only: Collection[str] | None, afresh: bool, progress: Progress | None) -> Scan:
    journal, config = ctx.journal, ctx.config
    shape = [config.language, list(config.agents), dict(config.targets)]
    reshaped = journal.get("shape") != shape
    missing = journal.get("missing")
    snapshot = Snapshot(config.vault, ctx.root, ctx.layout)
    if only is not None and not (reshaped or missing) and snapshot.take(only):
        snapshot.take_ledgers()
        stale, gone = list(snapshot.stamps), list[str]()
    else:
        snapshot = Snapshot(config.vault, ctx.root, ctx.layout)
        # The index is read first, so that a note that another process adds meanwhile is not "gone".
        known = journal.index.stamps()
        snapshot.take_all()
        _guard(ctx, snapshot, len(known), missing)
        stale, gone = compare(dict.fromkeys(known, "") if afresh or reshaped else known, snapshot.stamps)
        gone = [path for path in gone if not snapshot.hides(path)]
        _note_obstacles(ctx, snapshot)

    changed = []
    if stale or gone or reshaped or snapshot.ledgers != journal.get("ledgers", {}):
        from vaultcollab.scan.update import Update  # the parsers load only when there is work

        changed = Update(ctx, snapshot, reparse=afresh or reshaped).run(stale, gone, progress)
        if reshaped:
            journal.set("shape", shape)
    return Scan(len(snapshot.stamps), changed)


def _guard(ctx: Context, snapshot: Snapshot, known: int, missing: bool) -> None:
    """An unmounted drive looks like a thousand deletions. Report it once, and record none."""
    journal, now = ctx.journal, ctx.clock()
    emptied = known > 0 and not snapshot.stamps and not snapshot.obstacles
    if emptied and not missing:
        emptied = known + journal.index.count_gone_since(now - _VANISHING) > 1
    absent = emptied or not ctx.root.is_dir()
    if absent != bool(missing):
        with journal.transaction():
            if absent != bool(journal.get("missing")):
                journal.set("missing", absent)
                journal.set("returned_at", None if absent else now)
                ctx.alert("vault_missing" if absent else "vault_back", folder=str(ctx.root))
    if absent:
        raise VaultcollabError("vault_missing", folder=ctx.root)


def _note_obstacles(ctx: Context, snapshot: Snapshot) -> None:
    problems = ctx.journal.problems
    recorded = {(problem.path, problem.code) for problem in problems.all() if problem.code in _OBSTACLES}
    for path, code in snapshot.obstacles.items() - recorded:
        problems.add(path, code, ctx.clock())
    for path, code in recorded - snapshot.obstacles.items():
        row = ctx.journal.index.get(path)
        if path not in snapshot.stamps or (row and not row.doubtful):  # else reading it will tell
            problems.remove(path, code)
