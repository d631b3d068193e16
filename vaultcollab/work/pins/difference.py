"""The difference that a reviewer or the person is shown: bounded, and with secrets masked."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.encoding import decode
from vaultcollab.format.notes import markup
from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets import MASK, mask, secret_values
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.work.pins.files import file_of
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.long_lines import where_they_differ
from vaultcollab.work.pins.record import SUBMODULE, Change, Checkout, Pins
from vaultcollab.work.pins.snapshot import with_our_objects

logger = logging.getLogger(__name__)

_LONGEST_NAME = 300
_OTHER_LINE_ENDS = regex("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_HUNK_HEADING = regex(r"(?m)^(@@[^@\n]*@@).*")  # git quotes a line after it, which may be part of a key
# Languages in which a secret needs quotation marks.
_SOURCE = regex(r"\.(py|[jt]sx?|mjs|vue|java|kt|cs|go|rs|c|cpp|h|rb|php|swift)\Z")
_PATCH = ("-c", "core.bigFileThreshold=1m", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "-U3")


class Room(NamedTuple):
    characters: int
    files: int
    lines_of_a_file: int
    line: int  # its characters


FOR_A_REVIEWER = Room(24_000, 30, 200, 300)  # who has the files themselves too
FOR_THE_PERSON = Room(300_000, 300, 10_000, 20_000)


class _Step(NamedTuple):
    checkout: Checkout
    path: str
    change: Change


class FileText(NamedTuple):
    """How one file differs."""

    path: str
    state: str  # `new`, `changed` or `deleted`
    hunks: str = ""
    remark: str = ""  # in their place


def of_checkout(ctx: Context, checkout: Checkout, room: Room) -> str:
    """As plain text, like the next."""
    steps = [_Step(checkout, *change) for change in checkout.edits().items()]
    return _plain(ctx, _patches(ctx, _texts_of(ctx, steps), room), len(steps))


def of_texts(ctx: Context, texts: Sequence[FileText], room: Room) -> str:
    return _plain(ctx, _patches(ctx, sorted(texts, key=lambda text: len(text.hunks)), room), len(texts))


def against_head(ctx: Context, pins: Pins) -> str:
    """A fenced block, or nothing."""
    return _block(ctx, [_Step(each, *change) for each in pins.checkouts for change in each.edits().items()])


def since(ctx: Context, earlier: Pins, pins: Pins) -> str:
    """A fenced block, or nothing."""
    before = {checkout.root: checkout for checkout in earlier.checkouts}
    pairs = ((before[checkout.root], checkout) for checkout in pins.checkouts if checkout.root in before)
    return _block(ctx, [step for then, now in pairs for step in _steps_between(then, now)])


def _steps_between(then: Checkout, now: Checkout) -> Iterator[_Step]:
    for path in sorted({*then.changes, *now.changes}):
        first, second = then.changes.get(path), now.changes.get(path)
        if first and second:
            change = Change(second.mode, first.now, second.now)
        elif first and then.base == now.base:  # it was put back; after a commit it may as well have stayed
            change = Change(first.mode, first.now, first.was)
        elif second:
            change = second
        else:
            continue
        if change.was != change.now:
            yield _Step(now, path, change)


def _block(ctx: Context, steps: Sequence[_Step]) -> str:
    if not (patches := _patches(ctx, _texts_of(ctx, steps), FOR_A_REVIEWER)):
        return ""
    text = "\n".join(patches)
    masked = ctx.say("note.diff.masked", mask=MASK) if MASK in text else ""
    return "\n\n".join(filter(None, (fenced(text), masked, _files_left(ctx, len(steps) - len(patches)))))


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return markup.inert(f"{fence}diff\n{text}\n{fence}") if text else ""


def _plain(ctx: Context, patches: Sequence[str], count: int) -> str:
    return "\n".join(filter(None, (*patches, _files_left(ctx, count - len(patches)))))


def _files_left(ctx: Context, count: int) -> str:
    return ctx.say("note.diff.more_files", count=count) if count else ""


def _patches(ctx: Context, texts: Iterable[FileText], room: Room) -> list[str]:
    ctx.credentials.reload()
    patches: list[str] = []
    for text in islice(texts, room.files):
        patches.append("\n".join(_bounded(ctx, _lines(ctx, text, room), room)))
        if (room := room._replace(characters=room.characters - len(patches[-1]))).characters < _LONGEST_NAME:
            break
    return sorted(patches)


def _texts_of(ctx: Context, steps: Sequence[_Step]) -> Iterator[FileText]:
    """The small ones first, so that a generated file takes no room from them."""
    worktrees: dict[str, Worktree] = {}
    values = {value for step in steps if step.change.is_sealed for value in _former_values(ctx, step)}
    for step in sorted(steps, key=lambda step: step.change.added + step.change.removed):
        if (root := step.checkout.root) not in worktrees:
            worktrees[root] = with_our_objects(ctx, Worktree(file_of(ctx, root)))
        yield _text_of(ctx, worktrees[root], step, values)


def _former_values(ctx: Context, step: _Step) -> set[str]:
    """Of a secret file that has gone, since it may be there under another name."""
    worktree = Worktree(file_of(ctx, step.checkout.root))
    blob = "" if step.change.now else worktree.resolve(f"{step.checkout.base}:{step.path}")
    return secret_values(decode(worktree.output("cat-file", "blob", blob)).text) if blob else set()


def _text_of(ctx: Context, worktree: Worktree, step: _Step, values: Collection[str]) -> FileText:
    change = step.change
    text = FileText(step.path, "deleted" if not change.now else "changed" if change.was else "new")
    if change.mode == SUBMODULE or change.is_sealed or not (change.was or change.now):
        return text
    try:
        patch = "" if worktree.is_filtered(step.path) else _patch(worktree, change)  # it may be encrypted
    except VaultcollabError as error:  # the earlier round was long ago, or on another machine
        logger.info("%s: %s", step.path, error)
        return text._replace(remark=ctx.say("note.diff.gone"))
    if "\n@@" not in patch:
        return text._replace(remark=ctx.say("note.diff.no_text"))
    hunks = patch[patch.index("\n@@") + 1 :]
    return text._replace(hunks=mask(hunks, values, is_code=_is_code(step.path)) if values else hunks)


def _lines(ctx: Context, text: FileText, room: Room) -> list[str]:
    heading = f"diff {one_line(text.path, _LONGEST_NAME)} ({ctx.say(f'note.diff.{text.state}')})"
    if text.hunks:
        return [heading, *where_they_differ(_masked(ctx, text.hunks, room, is_code=_is_code(text.path)))]
    return [heading, f"\\ {text.remark}"] if text.remark else [heading]


def _is_code(path: str) -> bool:
    return bool(_SOURCE.search(path))


def _patch(worktree: Worktree, change: Change) -> str:
    is_one_sided = not (change.was and change.now)
    empty = worktree.line("hash-object", "-w", "--stdin") if is_one_sided else ""
    return decode(worktree.output(*_PATCH, change.was or empty, change.now or empty)).text


def _masked(ctx: Context, hunks: str, room: Room, *, is_code: bool) -> list[str]:
    """As a whole, for a key of several lines, and then each line without its sign."""
    hide = partial(ctx.credentials.mask_excerpt, is_code=is_code)
    text = _HUNK_HEADING.sub(r"\1", _OTHER_LINE_ENDS.sub("", hunks))
    lines = hide(text).rstrip("\n").split("\n")
    shown, only_counted = lines[: room.lines_of_a_file], lines[room.lines_of_a_file :]
    return [line[:1] + hide(line[1:]) for line in shown] + only_counted


def _bounded(ctx: Context, lines: Sequence[str], room: Room) -> Iterable[str]:
    left = room.characters
    for count, line in enumerate(lines):
        shown = line if len(line) <= room.line else f"{line[: room.line]}…"
        left -= len(shown) + 1
        if count and (left < 0 or count > room.lines_of_a_file):
            yield f"\\ {ctx.say('note.diff.more_lines', count=len(lines) - count)}"
            return
        yield shown
