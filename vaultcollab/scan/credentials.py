"""Keeping track of the credentials note, whatever it is called and wherever in the vault it goes."""

from collections.abc import Collection, Iterable
from pathlib import Path

from vaultcollab.format.config.model import Target
from vaultcollab.format.ledger import Secret
from vaultcollab.format.notes.note import Note, parse_note
from vaultcollab.scan import ledgers
from vaultcollab.scan.unwatched import is_indexed, path_in_space, path_in_vault, unwatched_notes
from vaultcollab.store.context import Context
from vaultcollab.store.journal.secrets import SecretFile
from vaultcollab.store.vault.credentials import sketch
from vaultcollab.store.vault.files import is_inside, parse_stamp, read_content, stamp_of
from vaultcollab.store.vault.layout import is_markdown

_LOOKED_FOR = 7 * 86400  # a sync tool may bring the renamed note long after it took the old one
_LARGEST = 1024 * 1024
_FIRST_SEEN = "first seen"  # as a stamp, which matches no file's


def sketch_of(note: Note) -> frozenset[str]:
    """Pure."""
    return frozenset(sketch(line.strip()) for line in note.lines if line.strip("-#` "))


def is_copy(known: SecretFile, note: Note) -> bool:
    """Even an edited one, as opposed to a message that quotes the credentials. Pure."""
    if not note.lines or sketch(note.lines[0].strip()) not in known.sketch:
        return False
    own = sketch_of(note)
    return len(own & known.sketch) >= max(2, len(own) / 2, len(known.sketch) / 2)


def likeness(known: SecretFile, note: Note, inode: int) -> float:
    """From 1 up, the note is taken for the credentials. Pure."""
    share = len(known.sketch & sketch_of(note)) / max(len(known.sketch), 1)
    same_file = known.stamp != _FIRST_SEEN and inode == parse_stamp(known.stamp).inode
    # Inodes are reused, so one alone does not outweigh a header that makes the note someone's message.
    is_message = any(note.header.value(key) for key in ("from", "to", "id"))
    return 2 * share + (same_file and (share > 0 or not is_message))


def follow_credentials(ctx: Context, changed: Collection[str]) -> set[str]:
    """Call before any of the changed files is recorded. Returns the paths that it has moved away from."""
    table = ctx.journal.secret_files
    own = f"{ctx.config.space}/{ctx.layout.path(Target.CREDENTIALS)}"
    if not (tracked := table.all()):  # an earlier release knew renamed ones only in the index
        renamed = (row for row in ctx.journal.index.secrets() if row.original == row.path)
        tracked = [SecretFile(f"{ctx.config.space}/{row.path}", row.stamp) for row in renamed]
    if all(known.path != own for known in tracked) and (ctx.config.vault / own).is_file():
        tracked.append(SecretFile(own))
    left = set()
    for known in tracked:
        if _follow(ctx, known._replace(stamp=known.stamp or _FIRST_SEEN), changed, is_own=known.path == own):
            left.add(path_in_space(ctx, known.path))
    if (values := ctx.credentials.reload().sketches()) is not None:
        ctx.journal.secret_files.remember_values(values, ctx.clock())
    if {file.sketch for file in table.all()} - {file.sketch for file in tracked}:
        _mask_titles(ctx)
    return left


def _mask_titles(ctx: Context) -> None:
    """A value may have stood in a title before it was known for a secret."""
    index, credentials = ctx.journal.index, ctx.credentials
    with ctx.journal.transaction():
        for path, title in index.titles().items():
            if credentials.may_be_in(title) and (row := index.get(path)):
                index.put(row._replace(title=credentials.mask(title), outdated=True))


def _follow(ctx: Context, known: SecretFile, changed: Collection[str], *, is_own: bool) -> bool:
    """True if it is elsewhere now, and no file has its path."""
    table, now = ctx.journal.secret_files, ctx.clock()
    stamp = stamp_of(file := ctx.config.vault / known.path)
    if stamp == known.stamp and known.sketch:
        return False
    note = _load(ctx, file) if stamp else None
    if stamp and note is None:
        return False  # the scan reports it as unreadable
    is_there = stamp and note and (not known.sketch or likeness(known, note, parse_stamp(stamp).inode) >= 1)
    if not is_there and known.stamp != _FIRST_SEEN:
        last = parse_stamp(known.stamp)
        files: Iterable[Path] = map(Path, changed)
        if not known.lost_at:
            files = unwatched_notes(ctx, last.modified_ns / 1e9, or_inode=last.inode)
        if successor := _most_alike(ctx, known, files):
            table.put(successor)
            ledgers.record(ctx, Secret(successor.path))
            if not ctx.layout.is_secret(successor.path):
                ctx.alert("credentials_moved", name=successor.path)
            if not stamp:
                table.remove(known.path)
                return True
    if stamp and note and (is_there or is_own or not known.lost_at):
        table.put(known._replace(stamp=stamp, sketch=sketch_of(note), lost_at=None))
    elif stamp or (known.lost_at and now - known.lost_at > _LOOKED_FOR):
        table.remove(known.path)  # another note has its name by now, or it is gone for good
    elif not known.lost_at:
        table.put(known._replace(lost_at=now))
    return False


def _load(ctx: Context, file: Path) -> Note | None:
    try:
        return parse_note(read_content(file).data or b"") if is_inside(ctx.config.vault, file) else None
    except OSError:
        return None


def _most_alike(ctx: Context, known: SecretFile, files: Iterable[Path]) -> SecretFile | None:
    tracked = {file.path for file in ctx.journal.secret_files.all()}
    best, best_likeness = None, 0.0
    for file in files:
        path, stamp = path_in_vault(ctx, file), stamp_of(file)
        if not stamp or path in tracked or not is_markdown(path) or is_indexed(ctx, file):
            continue
        parts = parse_stamp(stamp)
        if parts.size <= _LARGEST and (note := _load(ctx, file)):
            # Once it has been missed, its inode may be anyone's.
            score = likeness(known, note, -1 if known.lost_at else parts.inode)
            if score >= 1 and score > best_likeness:
                best, best_likeness = SecretFile(path, stamp, sketch_of(note)), score
    return best
