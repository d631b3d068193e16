"""Why the gate does not let a change through, and what would help."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum

from vaultcollab.context import Context
from vaultcollab.errors import RefusedError
from vaultcollab.journal.tasks import Need, Status, TaskRow
from vaultcollab.notes.text import one_line
from vaultcollab.pins.exclusions import changes_with_the_mail, is_secret_file
from vaultcollab.pins.git import Worktree
from vaultcollab.pins.record import Change
from vaultcollab.reviews.coverage import Reviewed
from vaultcollab.tasks.catalog import find_task
from vaultcollab.tasks.in_review import has_failed, is_pending
from vaultcollab.tasks.meetings import pins_if_sound
from vaultcollab.tasks.table import current_tasks

_MOST_NAMED = 100
_MOST_SET_BACK = 10  # of each status


class Gap(StrEnum):
    UNREVIEWED = "unreviewed"
    DELETED = "deleted"
    DIFFERS = "differs"  # from the version that was approved
    NOT_ADDED = "not_added"  # the reviewed version is the working file
    NO_VERDICT = "no_verdict"
    UNSIGNED = "unsigned"
    SET_BACK = "set_back"  # its review needs another round
    SECRET = "secret"
    MAIL = "mail"  # a note of the space, which `--changed` passes over


_NEED_A_REQUEST = (Gap.UNREVIEWED, Gap.DELETED, Gap.DIFFERS)
_Reviews = Sequence[tuple[TaskRow, Reviewed]]


def refusal(
    ctx: Context, worktree: Worktree, left: Mapping[str, Change], signed: Mapping[str, Reviewed]
) -> RefusedError:
    """`signed` has the latest approval of another version of each file, if there is one."""
    unsigned = list(_unsigned(ctx, worktree))

    def gap_of(path: str, change: Change) -> tuple[Gap, str]:
        if change.now and is_secret_file(ctx, worktree.root / path):
            return Gap.SECRET, ""
        if found := _gap_in_a_review(path, change, unsigned, signed.get(path)):
            return found
        if changes_with_the_mail(ctx, worktree.root / path):
            return Gap.MAIL, ""
        if change.now and path in signed and signed[path].began_at(path, change.was):
            return Gap.DIFFERS, signed[path].id
        return Gap.UNREVIEWED if change.now else Gap.DELETED, ""

    gaps = {path: gap_of(path, left[path]) for path in list(left)[:_MOST_NAMED]}
    lines = [
        ctx.say(f"cli.gate.{gap}", path=one_line(path, 300), id=review)
        for path, (gap, review) in gaps.items()
    ]
    if len(left) > len(gaps):
        lines.append(ctx.say("push.more", count=len(left) - len(gaps)))
    needs_a_request = any(gap in _NEED_A_REQUEST for gap, _ in gaps.values())
    return RefusedError("not_covered" if needs_a_request else "not_covered.otherwise", files=lines)


def _gap_in_a_review(
    path: str, staged: Change, unsigned: _Reviews, signed: Reviewed | None
) -> tuple[Gap, str] | None:
    about_it = [(row, each) for row, each in unsigned if each.knows(path) and each.began_at(path, staged.was)]
    pending = [(row, reviewed) for row, reviewed in about_it if is_pending(row)]
    for row, reviewed in pending:
        if reviewed.covers(path, staged):
            return Gap.UNSIGNED if row.need is Need.SIGN else Gap.NO_VERDICT, row.id
    for reviewed in filter(None, (signed, *(reviewed for _, reviewed in pending))):
        if (
            staged.was != staged.now
            and reviewed.began_at(path, staged.was)
            and reviewed.is_in_the_worktree(path)
        ):
            return Gap.NOT_ADDED, reviewed.id
    set_back = (row for row, _ in about_it if not is_pending(row))
    return next(((Gap.SET_BACK, row.id) for row in set_back), None)


def _unsigned(ctx: Context, worktree: Worktree) -> Iterator[tuple[TaskRow, Reviewed]]:
    """Those that are under way, and the latest that may have another round."""
    table = current_tasks(ctx)
    for status in (status for status in Status if status is not Status.CANCELLED):
        for place, row in enumerate(table.reviews(status)):
            is_set_back = place < _MOST_SET_BACK and (has_failed(row) or status is Status.STALE)
            if not (is_pending(row) or is_set_back) or table.is_superseded(row):
                continue
            review = find_task(ctx, row.path)
            if pins := pins_if_sound(ctx, review):
                yield row, Reviewed(ctx, worktree, review, pins)
