"""What the person has written in a chat. A message is stored, then given its action, and then done."""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.connectors.incoming import Content
from vaultcollab.journal.database import Table

_IDS_LAST = 90 * 86400  # far longer than any service goes on delivering one


class Deed(StrEnum):
    """The comments say what an action's `subject` is."""

    CHECK = "check"
    TODO = "todo"
    HELP = "help"
    SHOW = "show"  # a note's path
    SHOW_DECISION = "show_decision"  # its id
    ANSWER = "answer"  # an open decision's id
    LATE_ANSWER = "late_answer"  # a closed one's
    LATE_TAP = "late_tap"  # the same
    LOST_ANSWER = "lost_answer"  # a number that no decision has
    WHICH = "which"
    TASK = "task"
    MESSAGE = "message"  # the path of the note that it replies to, if any
    PAUSE = "pause"
    RESUME = "resume"
    CANCEL = "cancel"  # a task's id
    REFUSE = "refuse"  # a `Refusal`
    IGNORE = "ignore"


class Refusal(StrEnum):
    UNSUPPORTED = "unsupported"
    TOO_LONG = "too_long"
    TOO_MANY = "too_many"
    MAYBE_OLD = "maybe_old"
    UNKNOWN_AGENT = "unknown_agent"
    TWO_ANSWERS = "two_answers"
    NO_TEXT = "no_text"
    NO_NOTE = "no_note"
    NO_TASK = "no_task"
    WHICH_TASK = "which_task"


class Action(NamedTuple):
    deed: Deed
    subject: str = ""
    words: str = ""
    names: Sequence[str] = ()  # of agents; for `WHICH` the ids of decisions, and for `WHICH_TASK` titles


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
    action: Action | None = None  # chosen once, as it depends on what it will change
    seq: int = 0


class ChatMessages(Table):
    def _select(self, condition: str, *parameters: object) -> list[MessageRow]:
        rows = []
        for seq, chat, message_id, content, *middle, deed, subject, words, names in self._db.query(
            f"SELECT * FROM chat_messages WHERE {condition}", *parameters
        ):
            action = deed and Action(Deed(deed), subject, words, json.loads(names))
            rows.append(MessageRow._make((chat, message_id, Content(content), *middle, action, seq)))
        return rows

    def put(self, message: MessageRow) -> None:
        *plain, _, _ = message
        deed, subject, words, names = message.action or (None, "", "", ())
        self._db.put("chat_messages", message.seq or None, *plain, deed, subject, words, json.dumps(names))

    def has(self, chat: str, message_id: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM chat_messages WHERE chat = ? AND id = ?", chat, message_id))

    def next_waiting(self) -> MessageRow | None:
        return next(iter(self._select("NOT is_done ORDER BY seq LIMIT 1")), None)

    def before(self, message: MessageRow) -> MessageRow | None:
        condition = "+chat = ? AND seq < ? ORDER BY seq DESC LIMIT 1"
        return next(iter(self._select(condition, message.chat, message.seq)), None)

    def about(self, subject: str) -> list[MessageRow]:
        return self._select("subject = ?", subject)

    def taken_between(self, chat: str, start: float, end: float) -> int:
        """By when they were written, and without those that were refused as too many."""
        sql = """SELECT count(*) FROM chat_messages
                 WHERE chat = ? AND written_at > ? AND written_at <= ? AND subject != ?"""
        return int(self._db.value(sql, chat, start, end, Refusal.TOO_MANY))

    def was_refused(self, chat: str, refusal: Refusal, since: float) -> bool:
        """With a reply."""
        return bool(
            self._select(
                "chat = ? AND written_at > ? AND +subject = ? AND deed = ?", chat, since, refusal, Deed.REFUSE
            )
        )

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM chat_messages WHERE is_done AND heard_at < ?", now - _IDS_LAST)
