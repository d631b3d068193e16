"""Why the gate does not let a change through, and what would help."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from vaultcollab.errors import RefusedError
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Need, Status, TaskRow
from vaultcollab.work.gate.coverage import end_alike
from vaultcollab.work.gate.reviewed_files import Reviewed
from vaultcollab.work.gate.rulings import Rulings
from vaultcollab.work.pins.exclusions import changes_with_the_mail, is_our_secret, is_secret_file
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.gitignore import written_by_connect
from vaultcollab.work.pins.record import Change
from vaultcollab.work.reviews.cards import pins_if_sound
from vaultcollab.work.reviews.status import has_failed, is_pending, is_superseded
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import find_task

_MOST_NAMED = 100
_MOST_SET_BACK = 10  # of each status
_SHORT_ID = 10


class Gap(StrEnum):
    UNREVIEWED = "unreviewed"
    DELETED = "deleted"
    DIFFERS = "differs"  # from the version that was approved
    OUTDATED = "outdated"  # this version was approved, but the file has changed since
    NOT_ADDED = "not_added"  # the reviewed version is the working file
    NO_VERDICT = "no_verdict"
    UNSIGNED = "unsigned"
    SET_BACK = "set_back"  # its review needs another round
    SECRET = "secret"
    OUR_SECRET = "our_secret"
    MAIL = "mail"  # a note of the space, which `--changed` passes over
    CONNECTED = "connected"  # as `connect` wrote it, which `--changed` passes over too
    COMMITTED = "committed"
    TAKEN_BACK = "taken_back"  # a later commit undoes it, but the push would still carry it


class Unsigned(NamedTuple):
    """A file that stops a push."""

    commit: str
    change: Change | None  # that all the new commits make together


_NEED_A_REQUEST = (Gap.UNREVIEWED, Gap.DELETED, Gap.DIFFERS, Gap.OUTDATED)
_Found = tuple[Gap, str]  # with the id of a review or a commit


def refusal_of_commit(
    ctx: Context, worktree: Worktree, rulings: Rulings, left: Mapping[str, Change]
) -> RefusedError:
    causes = _Causes(ctx, worktree, rulings)
    gaps = {path: causes.of_staged(path, left[path]) for path in islice(left, _MOST_NAMED)}
    needs_a_request = any(gap in _NEED_A_REQUEST for gap, _ in gaps.values())
    key = "not_covered" if needs_a_request else "not_covered.otherwise"
    return RefusedError(key, files=_lines(ctx, gaps, len(left)))


def refusal_of_push(
    ctx: Context,
    worktree: Worktree,
    rulings: Rulings,
    left: Mapping[str, Unsigned],
    start: str,
    elsewhere: str,
) -> RefusedError:
    """The new commits build on `start`. They are `elsewhere` if their branch or tag is not checked out."""
    causes = _Causes(ctx, worktree, rulings)
    gaps = {path: causes.of_pushed(path, left[path]) for path in islice(left, _MOST_NAMED)}
    undo = f"git reset --soft {start[:_SHORT_ID]}" if start else "git update-ref -d HEAD"
    files = _lines(ctx, gaps, len(left))
    if elsewhere:  # an undoing that is pasted here would rewind the wrong branch
        name = one_line(elsewhere.removeprefix("refs/heads/").removeprefix("refs/tags/"))
        return RefusedError("not_covered.elsewhere", files=files, name=name)
    is_reviewable = all(gap is not Gap.TAKEN_BACK for gap, _ in gaps.values())
    return RefusedError("not_covered.pushed" if is_reviewable else "not_covered.undo", files=files, undo=undo)


def _lines(ctx: Context, gaps: Mapping[str, _Found], count: int) -> list[str]:
    lines = [ctx.say(f"gate.{gap}", path=one_line(path, 300), id=name) for path, (gap, name) in gaps.items()]
    return lines + ([ctx.say("push.more", count=count - len(gaps))] if count > len(gaps) else [])


class _Causes:
    def __init__(self, ctx: Context, worktree: Worktree, rulings: Rulings) -> None:
        self._ctx = ctx
        self._root = worktree.root
        self._rulings = rulings
        self._unsigned = list(_unsigned(ctx, worktree))
        self._connected = written_by_connect(worktree)

    def of_staged(self, path: str, change: Change) -> _Found:
        signed = self._rulings.latest_approval(path)
        if found := (
            self._waiting(path, change)
            or self._ruled(path, change)
            or self._in_another_version(path, change, signed)
            or self._passed_over(path, change)
        ):
            return found
        if change.now and signed and signed.began_at(path, change.was):
            return Gap.DIFFERS, signed.id
        return Gap.UNREVIEWED if change.now else Gap.DELETED, ""

    def of_pushed(self, path: str, unsigned: Unsigned) -> _Found:
        commit, change = unsigned.commit[:_SHORT_ID], unsigned.change
        if change is None:
            return Gap.TAKEN_BACK, commit
        found = self._waiting(path, change) or self._ruled(path, change) or self._passed_over(path, change)
        return found or (Gap.COMMITTED, commit)

    def _waiting(self, path: str, change: Change) -> _Found | None:
        for row, reviewed in self._unsigned:
            if is_pending(row) and reviewed.knows(path) and reviewed.is_of(path, change):
                return Gap.UNSIGNED if row.need is Need.SIGN else Gap.NO_VERDICT, row.id
        return None

    def _ruled(self, path: str, change: Change) -> _Found | None:
        for ruling in self._rulings.latest_first(path, change):
            if change.now and end_alike(ruling.change, change):
                return Gap.OUTDATED if ruling.is_signed else Gap.SET_BACK, ruling.review
        return None

    def _in_another_version(self, path: str, staged: Change, signed: Reviewed | None) -> _Found | None:
        about_it: Sequence[tuple[TaskRow, Reviewed]] = [
            (row, each)
            for row, each in self._unsigned
            if each.knows(path) and each.began_at(path, staged.was)
        ]
        for reviewed in filter(None, (signed, *(each for row, each in about_it if is_pending(row)))):
            if (
                staged.was != staged.now
                and reviewed.began_at(path, staged.was)
                and reviewed.is_in_the_worktree(path)
            ):
                return Gap.NOT_ADDED, reviewed.id
        return next(((Gap.SET_BACK, row.id) for row, _ in about_it if not is_pending(row)), None)

    def _passed_over(self, path: str, change: Change) -> _Found | None:
        file = self._root / path
        if change.now and is_secret_file(self._ctx, file):
            return Gap.OUR_SECRET if is_our_secret(self._ctx, file) else Gap.SECRET, ""
        if file in self._connected:
            return Gap.CONNECTED, ""
        return (Gap.MAIL, "") if changes_with_the_mail(self._ctx, file) else None


def _unsigned(ctx: Context, worktree: Worktree) -> Iterator[tuple[TaskRow, Reviewed]]:
    """Those that are under way, and the latest that may have another round."""
    table = current_tasks(ctx)
    for status in (status for status in Status if status is not Status.CANCELLED):
        for place, row in enumerate(table.reviews(status)):
            is_set_back = place < _MOST_SET_BACK and (has_failed(row) or status is Status.STALE)
            if not (is_pending(row) or is_set_back) or is_superseded(ctx, row):
                continue
            if pins := pins_if_sound(ctx, find_task(ctx, row.path)):
                yield row, Reviewed(ctx, worktree, row, pins)
