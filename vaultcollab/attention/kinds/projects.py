"""What only the person decides of a task in a project: which project, and whether its work lands."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from vaultcollab.attention.kinds.base import Answer, AnsweredByNumber, Effect, TaskKind
from vaultcollab.attention.kinds.stuck import StuckTask
from vaultcollab.attention.meaning import DecisionKind, Meaning
from vaultcollab.attention.numbers import id_for
from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.cards.projects import project_meant_by
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Placed
from vaultcollab.format.names import USER
from vaultcollab.format.text import one_line
from vaultcollab.scan.excerpts import LENGTH, excerpt_of
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Verdict
from vaultcollab.store.journal.tasks import Need, Stage, Status, TaskRow
from vaultcollab.store.vault.layout import CARD_FILE
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import Task, find_task


class WhichProject(AnsweredByNumber, TaskKind):
    causes, asks, need = ("project",), DecisionKind.QUESTION, Need.PROJECT
    outcomes, is_the_primarys = ("filed", "filed"), True

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        """Not for the backlog that a first scan finds, nor while its card is being typed."""
        began, now = ctx.journal.scan_state.get().began_at, ctx.clock()
        for task in (task for task in needing if task.need is self.need):
            card, is_backlog = ctx.journal.index.get(task.path), task.queued_at <= began
            if (
                card is None
                or card.facts.unwritten
                or (is_backlog and not task.path.endswith(f"/{CARD_FILE}"))
            ):
                continue
            names = (task.id, task.active_at, *ctx.config.projects)  # so that its options never change
            draft = DecisionRow(self.causes[0], task.path, "", "", task.queued_at, task.id, title=task.title)
            asked = (row for row in ctx.journal.decisions.open_about(task.id) if row.cause == draft.cause)
            same = (row.id for row in asked if list(row.options[:-1]) == list(ctx.config.projects))
            draft = draft._replace(id=next(same, id_for(draft.cause, *names)))
            due = still_at(card.seen_at, now, ctx.config.still_after)
            yield draft if due <= now or ctx.journal.decisions.open_about(task.id) else due

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        return super().describe(ctx, row)._replace(options=[*ctx.config.projects, ctx.say("project.none")])

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        typed = find_task(ctx, task.path).fields.project
        return ctx.say("project.not_known", name=typed) if typed else ""

    def record(self, ctx: Context, answered: DecisionRow, answer: Answer) -> None:
        is_an_answer = answer.reading.meaning is Meaning.ANSWER
        if not (is_an_answer and project_meant_by(answered.words, ctx.config.projects)):
            listed = [f"{number} {option}" for number, option in enumerate(answered.options, 1)]
            given = one_line(answered.words, 20)
            raise UsageError("no_such_option", number=answered.number, given=given, options=listed)
        super().record(ctx, answered, answer)

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        task, project = self.waiting_task(ctx, row), project_meant_by(row.words, ctx.config.projects)
        if task and project:
            with log.changing(ctx, task.path) as whole:
                log.append(ctx, whole, EntryKind.FILED, USER, data=Placed(project))
        return Effect()


class Landing(TaskKind):
    """Its work is checked and reviewed, and the person signs it."""

    causes, need, outcomes = ("landing",), Need.LAND, ("signed", "rejected")
    asks, has_boxes = DecisionKind.SIGNOFF, True

    def draft_for(self, task: TaskRow) -> DecisionRow:
        """Its id names the commit, so that a yes is never for another."""
        return super().draft_for(task)._replace(id=id_for(self.causes[0], task.ended_by, task.offered))

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        whole = find_task(ctx, task.path)
        words = log.words_of(ctx, whole, whole.state.ended_by) if whole.state.ended_by else ""
        said = one_line(excerpt_of(words, ctx.credentials.reload()), LENGTH // 2)
        return "\n".join(
            filter(None, (what_was_offered(ctx, whole), said and ctx.say("push.review.result", text=said)))
        )

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        task = task_named(ctx, row.task)
        if task is None or self.draft_for(task).id != row.id:
            return Effect()
        if row.verdict is Verdict.NO and task.status in (Status.SUBMITTED, Status.DONE):
            cards.reject(ctx, task.path, USER, row.words or ctx.say("note.no_reason"), overrules=True)
        elif row.verdict is Verdict.YES and task.need is self.need:
            return _sign_and_land(ctx, task, row.words)
        return Effect()

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        task = task_named(ctx, row.task)
        if (
            task
            and task.status in (Status.OPEN, Status.CLAIMED, Status.SUBMITTED)
            and task.ended_by != row.part
        ):
            return ctx.say("project.ended.changed")
        if self._waiting_to_land(ctx, row):
            return ctx.say("project.ended.landing", number=row.number)
        if task and task.landed:
            return ctx.say("project.ended.landed", commit=task.landed[:7])
        return super().how_it_ended(ctx, row)

    def take_back(self, ctx: Context, row: DecisionRow, reason: str) -> bool:
        if task := self._waiting_to_land(ctx, row):
            cards.reject(ctx, task.path, USER, reason or ctx.say("note.no_reason"))
        return task is not None

    def _waiting_to_land(self, ctx: Context, row: DecisionRow) -> TaskRow | None:
        task = task_named(ctx, row.task)
        return task if task and task.stage is Stage.LAND and self.draft_for(task).id == row.id else None


def _sign_and_land(ctx: Context, row: TaskRow, words: str) -> Effect:
    """At once if it can, so that the reply says so. What takes longer is left to the pipeline."""
    from vaultcollab.work.projects import landing, stages  # they load git

    task, overtaken = landing.sign(ctx, row.path, row.offered, words), None
    if ctx.config.primary:
        with suppress(VaultcollabError):  # which its log has, and is shown below
            overtaken = stages.land_at_once(ctx, task)
    delivery = find_task(ctx, row.path).state.delivery
    if delivery.landed:
        news = landing.in_words(ctx, delivery.landed, _onto(task))
        return Effect(task_status=Status.DONE, news=news, landed=delivery.landed)
    if delivery.obstacle:
        return Effect(news=ctx.say("project.waits", why=log.words_of(ctx, task, delivery.obstacle)))
    cause = (overtaken.cause or "check") if overtaken else "later"
    return Effect(news=ctx.say(f"project.signed.{cause}", branch=_onto(task), agent=task.author))


def _onto(task: Task) -> str:
    return offered.onto if (offered := task.state.delivery.offered) else ""


def what_was_offered(ctx: Context, task: Task) -> str:
    """The check's result, the reviewers and the files, as we have found them. Empty outside a project."""
    entry = task.state.delivery.offer
    return ctx.credentials.reload().mask(log.words_of(ctx, task, entry)) if entry else ""


class Setbacks(StuckTask):
    """Its submissions keep failing their check or their review."""

    causes, need, has_boxes = ("setbacks",), Need.UNBLOCK, True

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        whole = find_task(ctx, task.path)
        setback = whole.state.delivery.setback
        why, _, details = (log.words_of(ctx, whole, setback) if setback else "").partition("\n\n")
        last_lines = "\n".join(details.split("\n")[-6:])
        return excerpt_of(f"{why}\n{last_lines}", ctx.credentials.reload())

    def try_again(self, ctx: Context, task: TaskRow, remark: str) -> None:
        from vaultcollab.work.projects.setbacks import go_on

        go_on(ctx, task.path, remark)
