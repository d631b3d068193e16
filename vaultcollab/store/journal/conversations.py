"""Agents' conversations with their hosts: those that a run can continue, and those open at the desk."""

from typing import NamedTuple

from vaultcollab.store.journal.database import Table
from vaultcollab.store.journal.usage import Spending

_CONTINUED_FOR = 30 * 86400  # hosts keep theirs about as long


class ConversationRow(NamedTuple):
    agent: str
    place: str  # the host and its folder, outside which the id means nothing
    task: str  # the id of its first try; empty for a run that had only notes
    thread: str
    id: str = ""
    used_at: float = 0
    counted: Spending = Spending()  # over all its runs


class OpenChatRow(NamedTuple):
    agent: str
    pid: int
    started: float  # of that process, as ids are reused
    host: str
    conversation: str


class Conversations(Table):
    def _latest(self, column: str, agent: str, place: str, value: str) -> ConversationRow | None:
        sql = f"""SELECT * FROM conversations WHERE agent = ? AND place = ? AND {column} = ?
                  ORDER BY used_at DESC LIMIT 1"""
        return self._db.row(ConversationRow, sql, agent, place, value)

    def about_task(self, agent: str, place: str, task: str) -> ConversationRow | None:
        return self._latest("task", agent, place, task)

    def in_thread(self, agent: str, place: str, thread: str) -> ConversationRow | None:
        return self._latest("thread", agent, place, thread)

    def put(self, row: ConversationRow) -> None:
        self._db.put("conversations", row)

    def remove(self, row: ConversationRow) -> None:
        sql = "DELETE FROM conversations WHERE agent = ? AND place = ? AND id = ?"
        self._db.query(sql, row.agent, row.place, row.id)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM conversations WHERE used_at < ?", now - _CONTINUED_FOR)


class OpenChats(Table):
    def of(self, agent: str) -> list[OpenChatRow]:
        return self._db.rows(OpenChatRow, "SELECT * FROM open_chats WHERE agent = ?", agent)

    def put(self, row: OpenChatRow) -> None:
        self._db.put("open_chats", row)

    def remove(self, row: OpenChatRow) -> None:
        sql = "DELETE FROM open_chats WHERE agent = ? AND pid = ? AND started = ?"
        self._db.query(sql, row.agent, row.pid, row.started)
