"""One scan."""

import json
import os
from collections.abc import Callable, Collection
from enum import IntEnum
from typing import NamedTuple

from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.config.load import load_config
from vaultcollab.format.notes.faults import Fault
from vaultcollab.scan.large_files import hash_large_files, is_large
from vaultcollab.store.context import Context
from vaultcollab.store.journal.database import DamagedJournalError
from vaultcollab.store.vault.files import hash_of
from vaultcollab.store.vault.listing import Snapshot, key_of

Progress = Callable[[int, int], None]
RETURN_GRACE = 60  # a vault comes back file by file; what is not yet there is not deleted
_VANISHING = 10  # seconds within which deletions count as "all at once"
_FEW = 10  # deletions, past which only a full look can tell them from a vault that is vanishing
_READING = 5  # raise it when a release reads the same note differently, and every note is read anew
_OBSTACLES = (Fault.SYMLINK, Fault.UNREADABLE, Fault.TOO_DEEP)


class Trust(IntEnum):
    """What a scan takes from the index without looking."""

    NOTHING = 0  # every file is parsed
    HASHES = 1  # every file but a large one is hashed, which finds an edit that kept its stamp
    STAMPS = 2


class Scan(NamedTuple):
    notes: int  # that it looked at
    changed: list[str]  # paths whose bytes differ from the last scan's


class _Differences(NamedTuple):
    snapshot: Snapshot
    stale: list[str]
    gone: list[str]


def refresh(
    ctx: Context,
    only: Collection[str] | None = None,
    *,
    trust: Trust = Trust.STAMPS,
    large_too: bool = False,
    progress: Progress | None = None,
) -> Scan:
    """Bring the journal up to date. `only` is a hint: the files and folders that may have changed.

    While a watcher runs, large files are left to it, unless `large_too` is set.
    """
    ctx.journal.database.follow_file()
    try:
        return _scan(ctx, only, trust, large_too, progress)
    except DamagedJournalError:
        return _scan(ctx, None, trust, large_too, progress)


def compare(known: dict[str, str], found: dict[str, str]) -> tuple[list[str], list[str]]:
    """The paths to read again, and those that are gone. Pure."""
    if known == found:
        return [], []
    return [path for path, stamp in found.items() if known.get(path) != stamp], [*known.keys() - found.keys()]


def _scan(
    ctx: Context, only: Collection[str] | None, trust: Trust, large_too: bool, progress: Progress | None
) -> Scan:
    standing = ctx.journal.scan_state.get()
    reshaped = _follow_shape(ctx, standing.shape)
    hinted = only is not None and standing.scanned and not (reshaped or standing.missing)
    snapshot, stale, gone = (hinted and _look_at(ctx, only or ())) or _look_everywhere(ctx, trust)

    afresh = trust is Trust.NOTHING
    large = {path for path in stale if is_large(snapshot.stamps[path])}
    now_too = large_too or afresh or not standing.scanned or not ctx.is_watched
    hashes = hash_large_files(ctx, snapshot, large, gone, now_too=now_too, afresh=afresh)
    stale = [path for path in stale if path not in large or path in hashes]

    ledgers = {path: row.stamp for path, row in ctx.journal.ledgers.all().items()}
    if not (stale or gone or ledgers != snapshot.ledgers or trust < Trust.STAMPS or not standing.scanned):
        return Scan(len(snapshot.stamps), [])

    from vaultcollab.scan.credentials import follow_credentials
    from vaultcollab.scan.reader import FileReader
    from vaultcollab.scan.update import Update

    update = Update(ctx, snapshot)
    update.absorb_ledgers(whole=afresh, trust_stamps=trust is Trust.STAMPS)
    moved_away = follow_credentials(ctx, [snapshot.file(path) for path in stale])
    again = update.bury(gone, moved_away)
    update.record({*stale, *again}, FileReader(ctx, snapshot, hashes, reparse=afresh), progress)
    return Scan(len(snapshot.stamps), update.finish())


def _follow_shape(ctx: Context, indexed_for: str) -> bool:
    """With other agents, targets or words, every note and ledger means something else. True if so."""
    journal, config = ctx.journal, ctx.config
    followers = [config.hearing_everything] if config.hearing_everything else []
    projects = [list(config.projects), config.only_project] if config.projects else []
    settings = [config.language, config.agents, config.targets, *config.ignore, *followers, *projects]
    shape = json.dumps([_READING, dict(config.words), *settings])
    if shape == indexed_for:
        return False
    with journal.transaction():
        journal.index.mark_all_outdated()
        journal.ledgers.forget(journal.ledgers.all())
        journal.scan_state.set_shape(shape)
    return True


def _look_at(ctx: Context, spellings: Collection[str]) -> _Differences | None:
    """None if only a full look can tell what happened."""
    index, snapshot = ctx.journal.index, Snapshot(ctx.config.vault, ctx.root, ctx.layout)
    known: dict[str, str] = {}
    for spelling in spellings:
        known |= index.stamps_at(key_of(spelling))
    if not snapshot.take(spellings):
        return None
    named = {path: "" for path in map(key_of, spellings) if path in known}  # an event outranks a stamp
    stale, gone = compare(known | named, snapshot.stamps)
    if gone:
        lately = len(gone) + index.count_gone_since(ctx.clock() - _VANISHING)
        spelt_otherwise = any(row.spelling != row.path for row in filter(None, map(index.get, gone[:_FEW])))
        if lately > _FEW or spelt_otherwise or not index.has_more_than(_FEW):
            return None
    return _Differences(snapshot, stale, gone)


def _look_everywhere(ctx: Context, trust: Trust) -> _Differences:
    journal, snapshot = ctx.journal, Snapshot(ctx.config.vault, ctx.root, ctx.layout)
    # The index is read first, so that a note that another process adds meanwhile is not "gone".
    known = journal.index.stamps()
    snapshot.take_all()
    _guard(ctx, snapshot, len(known))
    if trust is Trust.NOTHING:
        known = dict.fromkeys(known, "")
    elif trust is Trust.HASHES:
        known |= dict.fromkeys(_with_other_bytes(ctx, snapshot, known), "")
    stale, gone = compare(known, snapshot.stamps)
    _note_obstacles(ctx, snapshot)
    for path in journal.large_files.all().keys() - set(stale):
        journal.large_files.remove(path)
    return _Differences(snapshot, stale, [path for path in gone if not snapshot.hides(path)])


def _with_other_bytes(ctx: Context, snapshot: Snapshot, known: dict[str, str]) -> list[str]:
    """Among the files whose stamps are unchanged."""
    differing, root = [], os.path.join(ctx.root, "")
    for path, sha256 in ctx.journal.index.hashes().items():
        if (stamp := snapshot.stamps.get(path)) and stamp == known.get(path) and not is_large(stamp):
            try:
                found = hash_of(root + snapshot.spellings.get(path, path))
            except OSError:
                found = None  # reading it properly will name the cause
            if found != sha256:
                differing.append(path)
    return differing


def _guard(ctx: Context, snapshot: Snapshot, known: int) -> None:
    """An unmounted drive looks like a thousand deletions. Report it once, and record none."""
    journal, now = ctx.journal, ctx.clock()
    was_missing = journal.scan_state.get().missing
    emptied = known > 0 and not snapshot.stamps and not snapshot.obstacles
    if emptied and not was_missing:
        emptied = known + journal.index.count_gone_since(now - _VANISHING) > 1
    missing = emptied or not ctx.root.is_dir()
    if missing != was_missing and not (missing and _is_configured_elsewhere(ctx)):
        with journal.transaction():
            if missing != journal.scan_state.get().missing:
                journal.scan_state.set_missing(missing, now)
                ctx.alert("vault_missing" if missing else "vault_back", urgent=missing, folder=str(ctx.root))
    if missing:
        raise VaultcollabError("vault_missing", folder=ctx.root)


def _is_configured_elsewhere(ctx: Context) -> bool:
    """For a few seconds after a move is entered, a watcher still looks at the old place."""
    try:
        config = load_config(ctx.config.file)
    except UsageError:
        return False  # a wrong configuration has its own alert
    return config.vault / config.space != ctx.root


def _is_left_behind(ctx: Context, path: str) -> bool:
    layout = ctx.layout
    is_watched = any(
        f"{target}/".startswith(f"{path}/") for target in (*layout.folders, *layout.single_notes)
    )
    return not is_watched and not layout.ignores(path) and os.path.lexists(ctx.root / path)


def _note_obstacles(ctx: Context, snapshot: Snapshot) -> None:
    problems = ctx.journal.problems
    recorded = set()
    for problem in problems.all():
        if problem.fault in _OBSTACLES:
            recorded.add((problem.path, problem.fault))
        elif problem.fault is Fault.LEFT_BEHIND and not _is_left_behind(ctx, problem.path):
            problems.remove(problem.path, problem.fault)
    for path, fault in snapshot.obstacles.items() - recorded:
        problems.add(path, fault, ctx.clock())
    for path, fault in recorded - snapshot.obstacles.items():
        row = ctx.journal.index.get(path)
        if path not in snapshot.stamps or (row and not row.doubtful):  # else reading it will tell
            problems.remove(path, fault)
