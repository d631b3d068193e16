"""Files that take long to hash. One is hashed once it is still, and until then it delays nothing."""

import time
from collections.abc import Collection, Iterable

from vaultcollab.format.notes.faults import Fault
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.scans import LargeFile
from vaultcollab.store.vault.files import hash_if_unchanged, parse_stamp
from vaultcollab.store.vault.listing import Snapshot

LARGE_BYTES = 32 * 1024 * 1024
COARSEST_CLOCK = 2  # seconds: FAT's
MOVE_TAKES = 60  # a sync tool moves a note by deleting it and creating it


def is_large(stamp: str) -> bool:
    return int(stamp.partition(":")[0]) > LARGE_BYTES


def hashable_at(file: LargeFile, now: float, still_after: float) -> float:
    """When it will have rested long enough for its stamp to be trusted. Pure."""
    return now if file.seen_at > now else file.seen_at + max(still_after, COARSEST_CLOCK)


def known_hash(stamp: str, rows: Iterable[NoteRow]) -> str | None:
    """Of the same file, which may have moved: that changes nothing of a stamp but its ctime. Pure."""
    wanted = parse_stamp(stamp)._replace(changed_ns=0)
    return next((row.sha256 for row in rows if parse_stamp(row.stamp)._replace(changed_ns=0) == wanted), None)


def hash_large_files(
    ctx: Context,
    snapshot: Snapshot,
    paths: Collection[str],
    gone: Collection[str],
    *,
    now_too: bool,
    afresh: bool,
) -> dict[str, str]:
    """The hashes that are known and, with `now_too`, of the files that are still. The others wait."""
    index, waiting = ctx.journal.index, ctx.journal.large_files
    if not paths:
        return {}
    departed = [*filter(None, map(index.get, gone)), *index.gone_since(ctx.clock() - MOVE_TAKES)]
    hashes = {}
    for path in paths:
        stamp, row = snapshot.stamps[path], index.get(path)
        if row is None:
            sha256 = known_hash(stamp, departed)
        else:
            sha256 = row.sha256 if row.stamp == stamp and not afresh else None
        if sha256 is None and _has_rested(ctx, path, stamp) and now_too:
            sha256 = _hash(ctx, snapshot, path)
        if sha256:
            hashes[path] = sha256
            waiting.remove(path)
    return hashes


def mark_unreadable(ctx: Context, path: str) -> None:
    """It stays a problem, told once, until a scan has read it."""
    journal = ctx.journal
    with journal.transaction():
        journal.problems.add(path, Fault.UNREADABLE, ctx.clock())
        if (row := journal.index.get(path)) and not row.doubtful:
            journal.index.put(row._replace(doubtful=True))


def _has_rested(ctx: Context, path: str, stamp: str) -> bool:
    """At first sight its own times speak for it, and after that only the stamps that were observed."""
    waiting, now = ctx.journal.large_files, ctx.clock()
    file = waiting.all().get(path)
    if file is None or file.stamp != stamp:
        parts = parse_stamp(stamp)
        age = 0 if file else max(time.time() - max(parts.modified_ns, parts.changed_ns) / 1e9, 0)
        waiting.put(file := LargeFile(path, stamp, now - age))
    return hashable_at(file, now, ctx.config.still_after) <= now


def _hash(ctx: Context, snapshot: Snapshot, path: str) -> str | None:
    try:
        return hash_if_unchanged(snapshot.file(path), snapshot.stamps[path])
    except FileNotFoundError:
        return None  # the next scan finds it gone
    except OSError:
        mark_unreadable(ctx, path)
        ctx.journal.large_files.remove(path)  # until the next full scan
        return None
