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
    FILES = "files"  # without words
    OTHER = "other"  # such as a place or a contact


class FileKind(StrEnum):
    """Each names a word, `chat.file.KIND`."""

    PICTURE = "picture"
    VOICE = "voice"  # without a transcript
    VIDEO = "video"
    OTHER = "other"


class ChatFile(NamedTuple):
    """It waits to be fetched until it has a `path` or a `failure`."""

    kind: FileKind
    name: str = ""  # as its sender gave it
    size: int = 0  # 0 if the service does not say
    source: str = ""  # by which its service finds it
    key: str = ""  # with which it is encrypted
    path: str = ""  # in the space
    failure: str = ""  # why it was not taken, in a sentence

    @property
    def is_waiting(self) -> bool:
        return not (self.path or self.failure)


class ActionKind(StrEnum):
    """The comments say what an action's `subject` is."""

    CHECK = "check"
    TODO = "todo"
    HELP = "help"
    USAGE = "usage"
    SCHEDULES = "schedules"
    REPORT = "report"  # the number of days
    RULES = "rules"  # it lists those in `names`; with a subject, in place of removing one that is unclear
    REMEMBER = "remember"
    FORGET = "forget"  # a rule's path; it then lists the others, as `RULES` does
    NO_RULE = "no_rule"  # tells so, as the words may have been meant to add or remove one
    SEARCH = "search"  # it lists the notes in `names`
    SHOW = "show"  # a note's path
    SHOW_DECISION = "show_decision"  # its id
    LIST_NOTES = "list_notes"  # the words that their titles have
    MORE = "more"  # the key of the push that is to go on, if one was quoted
    SMALL_TALK = "small_talk"  # a `SmallTalk`
    ANSWER = "answer"  # a decision's id, as for the next four
    REMARK = "remark"
    ASIDE = "aside"  # a remark that goes with an answer, and needs no reply of its own
    STILL_OPEN = "still_open"
    CLOSED = "closed"
    LOST_ANSWER = "lost_answer"  # a number that no decision has
    OFFER = "offer"  # asks whether its words were meant for a decision
    KEEP = "keep"  # words that are worth no run
    TASK = "task"
    MESSAGE = "message"  # the path of the note that it replies to, if any, as for the next
    ANNOUNCE = "announce"  # for all to read, and one to be woken for
    ATTACH = "attach"  # the path of the note or card that gets the files
    PAUSE = "pause"
    NOT_PAUSED = "not_paused"  # tells so, as the words may have been meant as a stop
    RESUME = "resume"
    CANCEL = "cancel"  # a task's id
    ASSIGN = "assign"  # the same
    DEFER = "defer"  # the same; its words say until when
    REFUSE = "refuse"  # a `Refusal`
    IGNORE = "ignore"


class SmallTalk(StrEnum):
    GREETING = "greeting"
    COURTESY = "courtesy"
    NOD = "nod"  # which is a yes only after a question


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
    names: Sequence[str] = ()  # of agents; for `OFFER` ids, for a list its paths, for `WHICH_TASK` titles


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
    files: Sequence[ChatFile] = ()
    note: str = ""  # the path of the note or card that its words have made
    seq: int = 0


class ChatMessages(Table):
    def _select(self, condition: str, *parameters: object) -> list[MessageRow]:
        return self._db.rows(MessageRow, f"SELECT * FROM chat_messages WHERE {condition}", *parameters)

    def put(self, message: MessageRow) -> None:
        subject = message.actions[0].subject if message.actions else ""
        self._db.put("chat_messages", message, seq=message.seq or None, subject=subject)

    def has(self, chat: str, message_id: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM chat_messages WHERE chat = ? AND id = ?", chat, message_id))

    def get(self, seq: int) -> MessageRow | None:
        return next(iter(self._select("seq = ?", seq)), None)

    def waiting(self, listened_to: Collection[str] = ()) -> list[MessageRow]:
        """Oldest first, without a paste whose rest may still come from one of those chats."""
        condition = """NOT is_done AND (last_part = 'null' OR chat NOT IN (SELECT value FROM json_each(?)))
                       ORDER BY seq"""
        return self._select(condition, json.dumps(list(listened_to)))

    def written_around(self, message: MessageRow, seconds: float) -> list[MessageRow]:
        """In its chat, oldest first."""
        condition = "chat = ?1 AND written_at BETWEEN ?2 - ?3 AND ?2 + ?3 ORDER BY +seq"
        return self._select(condition, message.chat, message.written_at, seconds)

    def quoted_by(self, message: MessageRow) -> list[MessageRow]:
        """The person's own message, and its files. Our id for it may go on after a sign."""
        condition = (
            "chat = ?1 AND id BETWEEN ?2 AND ?2 || 'A' AND substr(id, length(?2) + 1, 1) IN ('', '@', '/')"
        )
        return self._select(condition, message.chat, message.quotes) if message.quotes else []

    def set_actions(self, message: MessageRow) -> None:
        """Its files may be being fetched meanwhile."""
        with self._db.transaction():
            if stored := self.get(message.seq):
                self.put(stored._replace(actions=message.actions))

    def set_file(self, message: MessageRow, position: int, file: ChatFile) -> None:
        with self._db.transaction():
            if stored := self.get(message.seq):
                self.put(
                    stored._replace(files=[*stored.files[:position], file, *stored.files[position + 1 :]])
                )

    def open_paste(self, chat: str) -> MessageRow | None:
        return next(iter(self._select("NOT is_done AND +chat = ? AND last_part != 'null'", chat)), None)

    def has_one_dated(self, chat: str, moment: float) -> bool:
        """To the second, if the moment has no fraction."""
        sql = "SELECT 1 FROM chat_messages WHERE chat = ? AND written_at >= ? AND written_at < ?"
        return bool(self._db.query(sql, chat, moment, moment + (0.001 if moment % 1 else 1)))

    def before(self, message: MessageRow) -> MessageRow | None:
        """Like the next, it passes over files without words."""
        condition = "+chat = ? AND seq < ? AND content != ? ORDER BY seq DESC LIMIT 1"
        return next(iter(self._select(condition, message.chat, message.seq, Content.FILES)), None)

    def has_one_between(self, moment: float, message: MessageRow) -> bool:
        """In any chat."""
        sql = "SELECT 1 FROM chat_messages WHERE heard_at > ? AND +seq < ? AND content != ?"
        return bool(self._db.query(sql, moment, message.seq, Content.FILES))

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
