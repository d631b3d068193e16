"""The files of a review as the person is told of them: by short names, with lines added and removed."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from vaultcollab.format.notes import markup
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.vault.layout import name_of
from vaultcollab.work.pins.files import NOT_READ, file_of, label_of
from vaultcollab.work.pins.record import Change, Pins


class ChangedFile(NamedTuple):
    name: str
    change: Change | None = None  # if git knows of one

    @property
    def is_deleted(self) -> bool:
        return self.change is not None and not self.change.now

    @property
    def is_sealed(self) -> bool:
        return self.change is not None and self.change.is_sealed and not self.is_deleted

    @property
    def lines(self) -> tuple[int, int]:
        return (self.change.added, self.change.removed) if self.change else (0, 0)


def file_lines(ctx: Context, pins: Pins, most: int) -> list[str]:
    return lines_for(ctx, _files(ctx, pins), most)


def lines_for(ctx: Context, changed: Sequence[ChangedFile], most: int) -> list[str]:
    """Every secret file, as only its name is signed for. Then deletions and the largest, up to `most`."""
    ctx.credentials.reload()
    files = sorted(changed, key=lambda file: (not file.is_sealed, not file.is_deleted, -sum(file.lines)))
    most += sum(file.is_sealed for file in files)
    lines = [_line(ctx, file) for file in files[:most]]
    if rest := files[most:]:
        added, removed = map(sum, zip(*(file.lines for file in rest), strict=True))
        lines.append(f"{ctx.say('push.more', count=len(rest))} {_counts(added, removed)}".strip())
    return lines


def short_names(ctx: Context, changed: list[str]) -> str:
    """Of what `files.changed_files` lists."""
    names = (PurePosixPath(line[2:].removeprefix("vault:")).name for line in changed if line[1] == " ")
    return one_line(ctx.credentials.reload().mask(", ".join(names)), 200)


def _files(ctx: Context, pins: Pins) -> list[ChangedFile]:
    """Where git knows what has changed, the other files of a pinned folder are no news."""
    changed = [ChangedFile(*change) for checkout in pins.checkouts for change in checkout.edits().items()]
    changed += [
        ChangedFile(f"{old} → {new}") for each in pins.checkouts for new, old in each.renames().items()
    ]
    tops = [file_of(ctx, checkout.root) for checkout in pins.checkouts if checkout.changes]
    said = {
        label_of(ctx, file_of(ctx, checkout.root) / path)
        for checkout in pins.checkouts
        for path in checkout.changes
    }
    others = (label for label, digest in pins.files.items() if digest != NOT_READ and label not in said)
    return changed + [
        ChangedFile(name_of(file_of(ctx, label).name))
        for label in others
        if label in pins.roots or not any(map(file_of(ctx, label).is_relative_to, tops))
    ]


def _line(ctx: Context, file: ChangedFile) -> str:
    name = one_line(ctx.credentials.mask(file.name), 80)
    deleted = ctx.say("note.files.deleted") if file.is_deleted else ""
    sealed = ctx.say("gate.sealed") if file.is_sealed else ""
    return " ".join(filter(None, (name, _counts(*file.lines), deleted, sealed)))


def _counts(added: int, removed: int) -> str:
    return f"+{added} −{removed}" if added or removed else ""


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {markup.without_calls(markup.literal(line, 400))}" for line in lines)
