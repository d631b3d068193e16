"""Which files an agent may send. Our commands run outside its sandbox, and must be no way out of it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vaultcollab.agents.own_run import own_run
from vaultcollab.agents.sites import known_connections
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.names import USER
from vaultcollab.format.notes.embeds import with_embeds_replaced
from vaultcollab.format.pictures import is_named_like_a_picture
from vaultcollab.mail import attachments
from vaultcollab.scan.unwatched import path_in_space, path_in_vault
from vaultcollab.store.context import Context
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.work.pins.exclusions import is_secret_file
from vaultcollab.work.projects.places import own_workplace


def with_attachments(
    ctx: Context, agent: str, text: str, files: Sequence[str], *, folder: str = "", run: RunRow | None = None
) -> str:
    """The text, with copies of the files and of its own pictures embedded. `folder` is that of its task."""
    if len(files) > attachments.MOST:
        raise UsageError("too_large", what="--attach", limit=attachments.MOST)
    run = run or own_run(ctx, agent)
    allowed = None if agent == USER else _folders_of(ctx, agent, run)
    starts = [Path(start) for start in (os.getcwd(), folder, run and run.folder, ctx.root) if start]

    def copy_of_a_picture(written: str) -> str:
        if is_named_like_a_picture(written) and not attachments.files_shown_in(ctx, f"![[{written}]]", ""):
            with suppress(UsageError, RefusedError):  # as with one from the web, its words then stay
                return attachments.embed(_copy(ctx, _checked(ctx, written, starts, allowed)))
        return ""

    checked = [_checked(ctx, name, starts, allowed) for name in files]
    return attachments.with_embeds(
        with_embeds_replaced(text, copy_of_a_picture), [_copy(ctx, file) for file in checked]
    )


def _folders_of(ctx: Context, agent: str, run: RunRow | None) -> list[Path]:
    """At the desk, an agent is wherever the person has opened it."""
    if run and not run.is_an_open_chats:
        project = ctx.config.project_named(run.project) if run.project else None
        folders = [Path(run.folder), *([project.path] if project else [])]
    else:
        folders = [project.path for project in ctx.config.projects.values()]
        folders += (Path(row.project) for row in known_connections(ctx) if row.agent == agent)
        folders += [own_workplace(ctx, agent).folder] if agent in ctx.config.wake else []
    return [folder.resolve() for folder in (*folders, ctx.root)]


def _checked(ctx: Context, name: str, starts: Sequence[Path], allowed: Sequence[Path] | None) -> Path:
    """With its links followed."""
    folders = ", ".join(dict.fromkeys(map(str, allowed or starts)))
    if name.startswith(("\\\\", "//")) and not any(Path(name).is_relative_to(each) for each in starts):
        # Even a look at it would call that server.
        raise RefusedError("not_sendable.outside", file=name, folders=folders)
    existing = list(filter(os.path.isfile, (start / os.path.expanduser(name) for start in starts)))
    if not existing:
        raise UsageError("not_found.file", file=name)
    within = [
        each for each in existing if allowed is None or any(map(each.resolve().is_relative_to, allowed))
    ]
    if (file := next(iter(within), None)) is None:
        raise RefusedError("not_sendable.outside", file=name, folders=folders)
    if is_never_sent(ctx, file):
        raise RefusedError("not_sendable.secret", file=name)
    status = file.stat()
    if status.st_nlink > 1:
        raise RefusedError("not_sendable.linked", file=name)
    if not status.st_size:
        raise UsageError("empty", what=name)
    attachments.check_size(name, status.st_size)
    return file.resolve()


def is_never_sent(ctx: Context, file: Path) -> bool:
    """A secret file, the credentials under any name, and what git and we keep for ourselves."""
    real, state = file.resolve(), ctx.state_root.resolve()
    is_ours = real.is_relative_to(state) and not real.is_relative_to(ctx.state.resolve() / "work")
    in_vault = path_in_vault(ctx, real) if real.is_relative_to(ctx.config.vault) else ""
    note = ctx.journal.index.get(path_in_space(ctx, in_vault))
    are_credentials = in_vault in ctx.journal.secret_files.paths() or (note is not None and note.facts.secret)
    return is_secret_file(ctx, file) or is_ours or are_credentials or ".git" in map(str.lower, real.parts)


def _copy(ctx: Context, file: Path) -> str:
    """So that the note keeps it as it is now, whatever becomes of the work."""
    if file.is_relative_to(folder := ctx.root.resolve() / ctx.layout.files_folder):
        return file.relative_to(folder.parent).as_posix()
    with file.open("rb") as stream:
        return attachments.store(ctx, file.name, attachments.chunks_of(stream))
