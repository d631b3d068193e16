"""What the person has written in a chat. A message is stored, then given its actions, and then done."""

import json
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.store.journal.database import Table

_IDS_LAST = 90 * 86400  # far longer than any service goes on delivering one


class Content(StrEnum):
    TEXT = "text"  # typed or dictated
    TAP = "tap"  # the text is the button's data
    FORWARD = "forward"  # someone else's words
    EDIT = "edit"  # the new text of an earlier message
    OTHER = "other"  # a picture, a file, or speech without a transcript


class ActionKind(StrEnum):
    """The comments say what an action's `subject` is."""

    CHECK = "check"
    TODO = "todo"
    HELP = "help"
    USAGE = "usage"
    SHOW = "show"  # a note's path
    SHOW_DECISION = "show_decision"  # its id
    ANSWER = "answer"  # a decision's id, as for the next four
    REMARK = "remark"
    ASIDE = "aside"  # a remark that goes with an answer, and needs no reply of its own
    STILL_OPEN = "still_open"
    CLOSED = "closed"
    LOST_ANSWER = "lost_answer"  # a number that no decision has
    OFFER = "offer"  # asks whether its words were meant for a decision
    KEEP = "keep"  # words that are worth no run
    TASK = "task"
    MESSAGE = "message"  # the path of the note that it replies to, if any
    PAUSE = "pause"
    NOT_PAUSED = "not_paused"  # tells so, as the words may have been meant as a stop
    RESUME = "resume"
    CANCEL = "cancel"  # a task's id
    ASSIGN = "assign"  # the same
    REFUSE = "refuse"  # a `Refusal`
    IGNORE = "ignore"


class Refusal(StrEnum):
    UNSUPPORTED = "unsupported"
    EDITED = "edited"
    TOO_LONG = "too_long"
    TOO_MANY = "too_many"
    MAYBE_OLD = "maybe_old"
    UNKNOWN_AGENT = "unknown_agent"
    NO_TEXT = "no_text"
    NO_NOTE = "no_note"
    NO_TASK = "no_task"
    WHOSE_TASK = "whose_task"  # it names an agent to hand over to, but no task
    WHICH_TASK = "which_task"
    NOT_RESUMED = "not_resumed"


class Action(NamedTuple):
    kind: ActionKind
    subject: str = ""
    words: str = ""
    names: Sequence[str] = ()  # of agents; for `OFFER` the ids of decisions, and for `WHICH_TASK` titles


class Part(NamedTuple):
    """One of the messages into which an app has cut a long text."""

    share: float  # of the longest message that the service takes
    written_at: float
    heard_at: float


class MessageRow(NamedTuple):
    chat: str
    id: str
    content: Content
    text: str
    written_at: float  # by the service's clock
    heard_at: float
    quotes: str = ""
    quoted_number: int = 0  # that the quoted text begins with
    is_done: bool = False
    actions: Sequence[Action] = ()  # chosen once, as they depend on what they will change
    quoted_at: float = 0  # when the quoted message was sent, by the service's clock
    selection: str = ""  # the part of it that the person has picked
    last_part: Part | None = None  # for as long as another may follow
    seq: int = 0


class ChatMessages(Table):
    def _select(self, condition: str, *parameters: object) -> list[MessageRow]:
        return self._db.rows(MessageRow, f"SELECT * FROM chat_messages WHERE {condition}", *parameters)

    def put(self, message: MessageRow) -> None:
        subject = message.actions[0].subject if message.actions else ""
        self._db.put("chat_messages", message, seq=message.seq or None, subject=subject)

    def has(self, chat: str, message_id: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM chat_messages WHERE chat = ? AND id = ?", chat, message_id))

    def next_waiting(self, listened_to: Collection[str] = ()) -> MessageRow | None:
        """It passes over a paste whose rest may still come from one of those chats."""
        condition = """NOT is_done AND (last_part = 'null' OR chat NOT IN (SELECT value FROM json_each(?)))
                       ORDER BY seq LIMIT 1"""
        return next(iter(self._select(condition, json.dumps(list(listened_to)))), None)

    def open_paste(self, chat: str) -> MessageRow | None:
        return next(iter(self._select("NOT is_done AND +chat = ? AND last_part != 'null'", chat)), None)

    def has_one_dated(self, chat: str, moment: float) -> bool:
        """To the second, if the moment has no fraction."""
        sql = "SELECT 1 FROM chat_messages WHERE chat = ? AND written_at >= ? AND written_at < ?"
        return bool(self._db.query(sql, chat, moment, moment + (0.001 if moment % 1 else 1)))

    def before(self, message: MessageRow) -> MessageRow | None:
        condition = "+chat = ? AND seq < ? ORDER BY seq DESC LIMIT 1"
        return next(iter(self._select(condition, message.chat, message.seq)), None)

    def has_one_between(self, moment: float, message: MessageRow) -> bool:
        """In any chat."""
        return bool(
            self._db.query("SELECT 1 FROM chat_messages WHERE heard_at > ? AND +seq < ?", moment, message.seq)
        )

    def about(self, subject: str) -> list[MessageRow]:
        return self._select("subject = ?", subject)

    def taken_between(self, chat: str, start: float, end: float) -> int:
        """By when they were written, and without those that were refused as too many."""
        sql = """SELECT count(*) FROM chat_messages
                 WHERE chat = ? AND written_at > ? AND written_at <= ? AND subject != ?"""
        return int(self._db.value(sql, chat, start, end, Refusal.TOO_MANY))

    def was_refused(self, chat: str, refusal: Refusal, since: float) -> bool:
        """With a reply."""
        refused = self._select("chat = ? AND written_at > ? AND +subject = ?", chat, since, refusal)
        return any(message.actions[0].kind is ActionKind.REFUSE for message in refused)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM chat_messages WHERE is_done AND heard_at < ?", now - _IDS_LAST)
