"""The person's signature, and what it means for the task that was reviewed.

A yes accepts the task too if what was signed is the work as it was handed in. A verdict that fails this
test is listed under `decided` in the task's log, so that undoing a change later accepts nothing.
"""

from collections.abc import Sequence

from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Reported, Ruled, Submitted
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Need, Status, TaskRow
from vaultcollab.store.vault.layout import log_of
from vaultcollab.work.pins.files import changed_files
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.reviews.cards import pins_if_sound, read_pins, require_review
from vaultcollab.work.reviews.status import standing_reviews
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import Task, find_task


def sign_off(ctx: Context, name: str, text: str, *, reject: bool, for_its_task: bool) -> list[str]:
    """Returns the files that have changed. With `for_its_task`, `settle_task` carries it over to the task."""
    with log.changing(ctx, name) as review:
        require_review(review)
        if review.status in (Status.OPEN, Status.CLAIMED):
            raise RefusedError("wrong_status.verdict", id=review.id)
        log.require_status(review, Status.SUBMITTED)
        changed = [] if reject else changed_files(ctx, read_pins(ctx, review))
        _append_ruling(ctx, review, text, reject=reject, task=review.about if for_its_task else "")
    return changed


def _append_ruling(ctx: Context, review: Task, text: str, *, reject: bool, task: str) -> Task:
    """A refusal names its verdict, so that it outweighs a signature that it did not know of."""
    data = Ruled(task=task, undoes=review.state.verdict.entry.id if reject and review.state.verdict else "")
    return log.append(ctx, review, EntryKind.DECLINED if reject else EntryKind.SIGNED, USER, text, data)


def overrule(ctx: Context, name: str, text: str) -> Status | None:
    """Decline a review that is signed, and its task if the signature has accepted that."""
    with log.changing(ctx, name) as review:
        was_for_its_task, task = _is_for_its_task(review.state.ruling), task_named(ctx, review.about)
        review = _append_ruling(ctx, review, text, reject=True, task=review.about)
        if task and task.status is Status.DONE and was_for_its_task and task.sender in ("", USER):
            cards.reject(ctx, task.path, USER, _reason_in(ctx, review), overrules=True)
            return Status.FAILED
    return None


def answers_to(ctx: Context, seen: TaskRow) -> list[Task]:
    """The reviews whose rulings decide a submitted task: a declined one, or all once all are signed."""
    standing = standing_reviews(ctx, seen.id) if seen.need is Need.ACCEPT else []
    if not (ruled := _ruled(ctx, standing)) or not (submission := find_task(ctx, seen.path).state.ended_by):
        return []
    decided = submission.data.decided.split() if isinstance(submission.data, Submitted) else []
    passed_over = {*decided, *outdated_verdicts(ctx, seen)}
    answered = [
        review
        for verdict, review in ruled.items()
        if verdict not in passed_over and _is_for_its_task(review.state.ruling)
    ]
    declined = [review for review in answered if not review.state.signed]
    return declined[:1] or (answered if all(row.has_succeeded for row in standing) else [])


def settle_task(ctx: Context, seen: TaskRow) -> Status | None:
    """Accept or reject a submitted task as the person has answered its reviews. Returns what it became."""
    if not (answered := answers_to(ctx, seen)):
        return None
    if not answered[0].state.signed:
        cards.reject(ctx, seen.path, USER, _reason_in(ctx, answered[0]))
        return Status.FAILED
    pinned = [pins_if_sound(ctx, review) for review in answered]
    is_unchanged = all(pins and not changed_files(ctx, pins) for pins in pinned)
    if not (is_unchanged and _is_all_the_work(ctx, pinned[-1], signed_first=False)):
        _note_as_outdated(ctx, seen, answered)
        return None
    cards.accept(ctx, seen.path, USER, ctx.say("note.with_signature"))
    return Status.DONE


def _note_as_outdated(ctx: Context, seen: TaskRow, reviews: Sequence[Task]) -> None:
    verdicts = [review.state.verdict.entry for review in reviews if review.state.verdict]
    data = Reported(decided=" ".join(verdict.id for verdict in verdicts))
    with log.changing(ctx, seen.path) as task:
        text = ctx.say("note.changed_after_review")
        log.append(ctx, task, EntryKind.LOGGED, "vaultcollab", text, data, follows=verdicts[-1])


def outdated_verdicts(ctx: Context, task: TaskRow) -> list[str]:
    """The ids of those that were signed, and did not accept it as its files had changed."""
    logged = (entry.data for entry in ctx.journal.entries.of(task.log) if isinstance(entry.data, Reported))
    return [verdict for data in logged for verdict in data.decided.split()]


def decided_before(ctx: Context, name: str) -> str:
    """For a submission that is about to be logged: the verdicts whose rulings were not about this work."""
    if (task := task_named(ctx, name[:1000])) is None or not (
        ruled := _ruled(ctx, standing_reviews(ctx, task.id))
    ):
        return ""
    was_reopened = any(entry.kind is EntryKind.REOPENED for entry in ctx.journal.entries.of(task.log))
    return " ".join(
        verdict
        for verdict, review in ruled.items()
        if was_reopened
        or not (review.state.signed and _is_all_the_work(ctx, pins_if_sound(ctx, review), signed_first=True))
    )


def _ruled(ctx: Context, rows: Sequence[TaskRow]) -> dict[str, Task]:
    """Those of the reviews that the person has signed or declined, by the ids of their verdicts."""
    reviews = (find_task(ctx, row.path) for row in rows if row.status in (Status.DONE, Status.FAILED))
    return {review.state.verdict.entry.id: review for review in reviews if review.state.verdict}


def _is_for_its_task(ruling: Entry | None) -> bool:
    return ruling is not None and isinstance(ruling.data, Ruled) and bool(ruling.data.task)


def _is_all_the_work(ctx: Context, pins: Pins | None, *, signed_first: bool) -> bool:
    """Git can tell of a review of all changes. Named files count only if the person knew the submission."""
    from vaultcollab.work.pins.scope import is_all_that_changed  # it loads git, which no idle pass needs

    if pins is None:
        return False
    return is_all_that_changed(ctx, pins) if pins.is_whole else not signed_first


def _reason_in(ctx: Context, review: Task) -> str:
    words = log.words_of(ctx, review, review.state.ruling) if review.state.ruling else ""
    minutes = markup.wikilink(f"{ctx.config.space}/{log_of(review.card.path)}", ctx.say("note.its_review"))
    return "\n\n".join(filter(None, (words, ctx.say("note.with_refusal", minutes=minutes))))
