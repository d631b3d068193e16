"""What each kind of decision knows: how to find one, how to describe it, and how to apply its answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultcollab.attention import edits
from vaultcollab.attention.meaning import DecisionKind, Reading, read_named
from vaultcollab.attention.numbers import id_for
from vaultcollab.attention.turns import Turn
from vaultcollab.format.notes.note import Note
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending, Route
from vaultcollab.store.journal.event_details import Asked
from vaultcollab.store.journal.tasks import Need, Status, TaskRow
from vaultcollab.store.vault.layout import LOG_FILE
from vaultcollab.work.tasks.table import latest_try, task_named


class Answer(NamedTuple):
    reading: Reading
    route: Route
    source: str = ""  # the key of the chat, or the path of the note, in which it was given


class Effect(NamedTuple):
    """What the person should hear of, beyond that their answer was carried out."""

    changed: Sequence[str] = ()  # the files, since a review that was signed
    task_status: Status | None = None  # if a sign-off has decided its task too
    failed_reviews: Sequence[str] = ()  # of a task that was accepted
    news: str = ""  # what has become of work that was signed, or of a rest
    landed: str = ""  # its commit


class Over(NamedTuple):
    """An open decision that needs the person no longer."""

    row: DecisionRow
    ending: Ending
    due: float = 0  # from when that is so


class Outstanding(NamedTuple):
    """What every kind looks at, read once for all of them."""

    open: Sequence[DecisionRow]  # oldest first
    needing: Sequence[TaskRow]  # the tasks that wait for the person
    turns: Sequence[Turn] = ()  # those of agents that may be overdue


# A draft of a decision that stands, one that is over, or a moment at which to look again.
Finding = DecisionRow | Over | float


class Kind:
    causes: tuple[str, ...]  # each names its push's sentence, `push.decision.CAUSE`, and is in the ledger
    asks = DecisionKind.STUCK  # which words answer it
    has_boxes = False  # under its entry in a log
    outcomes = ("retried", "cancelled")  # of a yes, and of a no
    is_the_primarys = False  # no other machine knows whether it still stands
    keeps_to_targets = True  # it goes only to the channels that watch its note
    rings = True

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        """It writes nothing. `outstanding` has only the open decisions of this kind."""
        raise NotImplementedError

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        """With its title, its excerpt and its options, as things stand."""
        return row

    def adopt(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        """For one that opens, or that the ledger has brought."""
        return self.describe(ctx, row)

    def actor(self, ctx: Context, row: DecisionRow) -> str:
        """Whom its push names."""
        return row.agent

    def parties(self, ctx: Context, row: DecisionRow) -> set[str]:
        """The agents that have a stake in the answer."""
        task = task_named(ctx, row.task)
        return {row.agent, *((task.holder, task.sender, *task.to) if task else ())} & {*ctx.config.agents}

    def read(self, row: DecisionRow, words: str) -> Reading:
        """For words that name the decision."""
        return read_named(self.asks, row.options, words)

    def tasks_to_hand_over(self, ctx: Context, row: DecisionRow) -> list[TaskRow]:
        """If the answer is that another agent is to do the work."""
        task = latest_try(ctx, row.task)
        return [task] if task else []

    def way_to_answer(self, asked: Asked, path: str) -> str:
        """Away from a chat. It names a sentence, `push.how.WAY`."""
        return "tick" if self.has_boxes else "command"

    def edits_in(self, ctx: Context, note: Note, row: DecisionRow) -> list[edits.Line]:
        if row.path.endswith(LOG_FILE):
            return edits.added_to_a_log(note, note.entries.find(row.part), row, ctx.config.agents)
        return edits.added_to_a_text(note.lines, row, ctx.config.agents)

    def is_answerable(self, ctx: Context, row: DecisionRow) -> bool:
        return row.ending is None

    def take_back(self, ctx: Context, row: DecisionRow, reason: str) -> bool:
        """For a no after a yes. False if the yes has had its effect."""
        return False

    def record(self, ctx: Context, answered: DecisionRow, answer: Answer) -> None:
        """It refuses an answer that could not be carried out."""
        ctx.journal.decisions.put(answered)

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        """It goes by how things stand, so that it can be called again after a crash."""
        raise NotImplementedError

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        return ctx.say(f"note.ended.{row.ending}")


class AnsweredByNumber(Kind):
    """Its note has no boxes, and what is typed there is for the agents."""

    has_boxes = False

    def edits_in(self, ctx: Context, note: Note, row: DecisionRow) -> list[edits.Line]:
        return []


class TaskKind(Kind):
    """A decision that follows from how a task stands, and lapses with it."""

    need: Need

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        found = list(self.standing(ctx, outstanding.needing))
        ids = {each.id for each in found if isinstance(each, DecisionRow)}
        yield from found
        yield from (Over(row, Ending.LAPSED) for row in outstanding.open if row.id not in ids)

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        return (self.draft_for(task) for task in needing if task.need is self.need)

    def draft_for(self, task: TaskRow) -> DecisionRow:
        cause, agent = self.causes[0], task.sender if task.is_review else task.holder
        draft = DecisionRow(cause, task.log, task.ended_by, agent, task.last_at, task.id)
        return draft._replace(id=id_for(cause, task.ended_by), title=task.title)

    def has_a_tick(self, ctx: Context, draft: DecisionRow) -> bool:
        """Its boxes are there from the start, and the person need not wait to be asked."""
        log = ctx.journal.index.get(draft.path)
        if log is None or not log.seen_at or log.facts.written_at < ctx.journal.scan_state.get().began_at:
            return False  # we have written to it last, or nobody has in our time
        return bool(edits.ticks_of(self.edits_in(ctx, load_note(ctx, log), draft)))

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        if (task := task_named(ctx, row.task)) is None:
            return row
        return row._replace(title=task.title, excerpt=self.excerpt(ctx, row, task))

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        return ""

    def waiting_task(self, ctx: Context, row: DecisionRow) -> TaskRow | None:
        """If it still stands as it did when the person was asked."""
        task = task_named(ctx, row.task)
        return task if task and task.need is self.need and task.ended_by == row.part else None

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        task = task_named(ctx, row.task)
        if task is None or self.waiting_task(ctx, row):
            return super().how_it_ended(ctx, row)
        if task.is_review and task.status in (Status.DONE, Status.FAILED):
            return ctx.say("note.ended.signed" if task.status is Status.DONE else "note.ended.declined")
        if task.is_a_meeting and task.ended_by != row.part and task.status is not Status.CANCELLED:
            return ctx.say("note.ended.round", round=task.round)
        return ctx.say("note.ended.task", status=ctx.say(f"note.state.{task.status}").lower())
