"""What the person has said to each agent from a paired chat. No note could prove that."""

from typing import NamedTuple

from vaultcollab.store.journal.database import Table

_REMEMBERED = 30 * 86400


class TalkRow(NamedTuple):
    path: str  # of the note or card that their words have made
    agent: str
    channel: str
    message: str  # its id in that chat
    at: float  # when it was said or, since then, replied to
    version: str = ""  # in which the note holds their own words; empty if it never did
    awaits_a_reply: bool = False
    run: str = ""  # the id of the run that was given it last
    reply: str = ""  # the path of the latest
    has_grown: bool = False  # by a file, since that run was given it


class Talk(Table):
    def _select(self, condition: str, *parameters: object) -> list[TalkRow]:
        return self._db.rows(TalkRow, f"SELECT * FROM talk WHERE {condition}", *parameters)

    def put(self, row: TalkRow) -> None:
        self._db.put("talk", row)

    def get(self, path: str, agent: str) -> TalkRow | None:
        return next(iter(self._select("path = ? AND agent = ?", path, agent)), None)

    def at(self, path: str) -> list[TalkRow]:
        return self._select("path = ?", path)

    def paths(self) -> list[str]:
        """The latest first."""
        return self._db.column("SELECT path FROM talk GROUP BY path ORDER BY max(at) DESC")

    def latest(self, since: float, agent: str = "") -> TalkRow | None:
        """With that agent, or with any."""
        rows = self._select("at > ?1 AND ?2 IN ('', agent) ORDER BY at DESC LIMIT 1", since, agent)
        return next(iter(rows), None)

    def awaiting_a_reply(self, agent: str = "") -> list[TalkRow]:
        """Oldest first."""
        return self._select("awaits_a_reply AND ? IN ('', agent) ORDER BY at", agent)

    def given_to(self, run: str) -> list[TalkRow]:
        """As they now stand, and oldest first."""
        return self._select("run = ? AND NOT has_grown ORDER BY at", run)

    def ever_given_to(self, run: str) -> list[TalkRow]:
        return self._select("run = ? ORDER BY at", run)

    def give(self, path: str, agent: str, run: str) -> None:
        sql = "UPDATE talk SET run = ?, has_grown = 0 WHERE path = ? AND agent = ? AND awaits_a_reply"
        self._db.query(sql, run, path, agent)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM talk WHERE at < ?", now - _REMEMBERED)
