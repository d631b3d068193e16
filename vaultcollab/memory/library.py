"""What agents may read outside the targets: the rest of the space, the library, and linked notes."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from vaultcollab.errors import UsageError, skipping
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.names import USER
from vaultcollab.format.notes.links import links_in
from vaultcollab.format.notes.note import Note, parse_note
from vaultcollab.format.text import one_line
from vaultcollab.mail.read import NoteText, load_note
from vaultcollab.mail.talk import is_the_persons_own
from vaultcollab.scan.authorship import activity_around, on_our_clock
from vaultcollab.scan.credentials import is_copy
from vaultcollab.scan.lookup import as_path, find_paths
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import read_content
from vaultcollab.store.vault.layout import MAX_DEPTH, is_ignored, is_markdown, name_of
from vaultcollab.store.vault.listing import is_link, key_of
from vaultcollab.store.vault.writes import patiently

Files = dict[str, os.DirEntry[str]]  # by their paths in the vault
_MOST_LINKS = 20  # of one card


def open_files(ctx: Context) -> Files:
    """Those that are searched."""
    layout = ctx.layout
    apart = {*layout.folders, layout.ledger_folder, layout.files_folder, layout.removed_rules_folder}

    def is_part_of_the_rest(path: str) -> bool:
        inner = path.removeprefix(f"{ctx.config.space}/")
        if inner.startswith(f"{layout.pages_folder}/"):
            return True
        is_ours = inner in apart or inner == layout.status_note or layout.place(inner)
        return not (is_ours or layout.is_configured_away(inner))

    files = dict(_notes_under(ctx, ctx.root, is_part_of_the_rest))
    for folder in ctx.config.library:
        if folder.is_dir() and not folder.is_relative_to(ctx.root):
            files |= _notes_outside(ctx, folder)
    return files


def _notes_outside(ctx: Context, folder: Path) -> Files:
    return dict(_notes_under(ctx, folder, lambda path: path != ctx.config.space))


def _notes_under(
    ctx: Context, top: Path, is_wanted: Callable[[str], bool]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """No link is followed, as it could lead to what is closed."""
    left = [(str(top), key_of("".join(f"{part}/" for part in top.relative_to(ctx.config.vault).parts)))]
    while left:
        folder, prefix = left.pop()
        with skipping(prefix), os.scandir(folder) as entries:
            for entry in (entry for entry in entries if not is_ignored(entry.name)):
                path = prefix + key_of(entry.name)
                if not is_wanted(path):
                    continue
                if entry.is_file(follow_symlinks=False) and is_markdown(path):
                    yield path, entry
                elif entry.is_dir() and not is_link(os.lstat(entry)) and path.count("/") < MAX_DEPTH:
                    left.append((entry.path, f"{path}/"))


def load_unless_secret(ctx: Context, path: str, file: os.PathLike[str]) -> Note | None:
    """None for the credentials and their copies, wherever they are."""
    known = ctx.journal.secret_files.all()
    if ctx.layout.is_secret(path) or any(key_of(each.path) == path for each in known):
        return None
    note = parse_note(patiently(lambda: read_content(Path(file))).data or b"")
    return None if any(is_copy(each, note) for each in known) else note


def title_of(ctx: Context, path: str, note: Note) -> str:
    return one_line(ctx.credentials.mask(note.header.title or name_of(path)))


def shown_path(ctx: Context, path: str) -> str:
    return path.removeprefix(f"{ctx.config.space}/")


def read_elsewhere(ctx: Context, name: str, agent: str) -> NoteText | None:
    """None for one that is closed, as for one that is not there."""
    wanted = as_path(ctx, name)
    if os.path.isabs(wanted) and (real := Path(os.path.realpath(wanted))).is_relative_to(ctx.config.vault):
        wanted = key_of(real.relative_to(ctx.config.vault).as_posix())
    files = open_files(ctx)
    if not (paths := _meant_by(wanted, ctx.config.space, list(files))):
        files = _notes_outside(ctx, ctx.config.vault)
        there = _meant_by(wanted, ctx.config.space, list(files))
        paths = [path for path in there if _is_linked(ctx, path, files, agent)]
    if len(paths) > 1:
        raise UsageError("ambiguous", name=name, candidates=sorted(paths)[:10])
    ctx.credentials.reload()
    if not paths or (note := load_unless_secret(ctx, paths[0], files[paths[0]])) is None:
        return None
    title = title_of(ctx, paths[0], note)
    return NoteText(shown_path(ctx, paths[0]), note.version, note.decoded.text, False, title, "")


def _meant_by(link: str, beside: str, paths: Sequence[str]) -> list[str]:
    """As Obsidian finds it: from the top, from that folder, or by its last parts. Pure."""
    whole = (link if is_markdown(link) else f"{link}.md").casefold()
    exact = (posixpath.normpath(whole).lstrip("/"), posixpath.normpath(f"{beside.casefold()}/{whole}"))
    found = [path for path in paths if path.casefold() in exact]
    return found[:1] or [path for path in paths if path.casefold().endswith(f"/{whole}")]


def _is_linked(ctx: Context, path: str, files: Files, agent: str) -> bool:
    """On a card of the person's, or in what they have said in their chat."""
    journal = ctx.journal
    spoken = (note for path in journal.talk.paths() if (note := journal.index.get(path)))
    cards = chain((note for note in spoken if is_the_persons_own(ctx, note)), reversed(journal.index.cards()))
    namesakes = [each for each in files if name_of(each).casefold() == name_of(path).casefold()]
    return any(path in _opened_by(ctx, card, namesakes, agent) for card in cards)


def linked_notes(ctx: Context, card: NoteRow, agent: str) -> list[str]:
    """Those outside the space that it opens to the agent, by their paths in the vault."""
    if all(find_paths(ctx, link) for link in _links_of(ctx, card)):
        return []
    return _opened_by(ctx, card, list(_notes_outside(ctx, ctx.config.vault)), agent)


def _links_of(ctx: Context, card: NoteRow) -> list[str]:
    """Our own header may hold an agent's words, such as its title."""
    if card.facts.sender in ("", USER) and not card.facts.secret:
        with skipping(card.path):
            note = load_note(ctx, card)
            return links_in(without_markers(note.body if card.facts.card.id else note.content))[:_MOST_LINKS]
    return []


def _opened_by(ctx: Context, card: NoteRow, paths: Sequence[str], agent: str) -> list[str]:
    """A link that could mean several notes opens none."""
    opened, beside = [], posixpath.dirname(f"{ctx.config.space}/{card.path}")
    for link in map(key_of, _links_of(ctx, card)):
        meant = _meant_by(link, beside, paths)
        if len(meant) == 1 and (meant[0].removesuffix(".md") == link or not find_paths(ctx, link)):
            opened += meant
    return opened if opened and not _is_doubtful(ctx, card, agent) else []


def _is_doubtful(ctx: Context, card: NoteRow, agent: str) -> bool:
    """Whether an agent may have typed it. One that a recipe keeps out of the vault cannot have."""
    if is_the_persons_own(ctx, card):
        return False
    moment = on_our_clock(ctx, card.facts.written_at)
    activity = activity_around(ctx, card.path, [agent], moment)
    wake = ctx.config.wake.get(agent)
    # A run that began after the edit names the card because it reads it.
    came_first = bool(activity.runs) and all(run.start > moment for run in activity.runs)
    calls = [call for call in activity.tool_calls if not (came_first and call.agent == agent)]
    runs = () if wake and wake.host else activity.runs
    return bool(activity._replace(runs=runs, tool_calls=calls).suspect_at(moment))
