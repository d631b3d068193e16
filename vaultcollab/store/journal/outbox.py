"""What waits for each channel, what each has been sent, and how each is faring."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import NamedTuple

from vaultcollab.store.journal.database import Table
from vaultcollab.store.journal.events import EventRow, query_events

_TABLES_BY_CHANNEL = ("deliveries", "attempts", "health")
_REMEMBERED = 2 * 86400  # covers a day's quota and any sensible cooldown


class Result(StrEnum):
    ACCEPTED = "accepted"
    WAIT = "wait"
    OUT_OF_QUOTA = "out_of_quota"
    MISCONFIGURED = "misconfigured"
    UNSENDABLE = "unsendable"  # this message; another might pass
    FAILED = "failed"  # the service answered, but not as it should
    UNREACHABLE = "unreachable"
    UNKNOWN = "unknown"  # it may have arrived
    UNCONFIRMED = "unconfirmed"  # the service took it, and may have dropped it
    CLOSED = "closed"  # until the person writes, or a throttle lifts
    EXPIRED = "expired"  # the login
    CONTESTED = "contested"  # another program takes the bot's messages


class Attempt(NamedTuple):
    at: float
    counts: bool  # against the quota: it was accepted, or may have been
    urgent: bool


class Detail(IntEnum):
    """A message that a service refuses is tried again with less of the notes in it."""

    EXCERPTS = 0
    TITLES = 1
    COUNTS = 2


class Health(NamedTuple):
    """Stored, so that backoff and quotas survive a restart."""

    url_hash: str = ""  # of the URL that failed
    failures: int = 0
    failed_at: float = 0
    not_before: float = 0
    result: Result | None = None
    error: str = ""
    detail: Detail = Detail.EXCERPTS
    told: bool = False  # the other channels have heard of it


class Outbox(Table):
    def add(self, channel: str, seq: int) -> bool:
        """False if the channel has it already, or was spared it."""
        sql = "INSERT OR IGNORE INTO deliveries VALUES (?, ?, NULL) RETURNING 1"
        return bool(self._db.query(sql, channel, seq))

    def pending(self, channel: str) -> list[EventRow]:
        sql = """SELECT events.* FROM deliveries INDEXED BY deliveries_by_time JOIN events USING (seq)
                 WHERE channel = ? AND sent_at IS NULL ORDER BY seq"""
        return query_events(self._db, sql, channel)

    def sent_since(self, channel: str, since: float) -> list[EventRow]:
        """Oldest first."""
        sql = """SELECT events.* FROM deliveries JOIN events USING (seq)
                 WHERE channel = ? AND sent_at > ? ORDER BY sent_at, seq"""
        return query_events(self._db, sql, channel, since)

    def pending_count(self, channel: str) -> int:
        sql = "SELECT count(*) FROM deliveries WHERE channel = ? AND sent_at IS NULL"
        return int(self._db.value(sql, channel))

    def mark_sent(self, channel: str, events: Iterable[EventRow], now: float) -> None:
        for event in events:
            sql = "UPDATE deliveries SET sent_at = ? WHERE channel = ? AND seq = ?"
            self._db.query(sql, now, channel, event.seq)

    def spare(self, channel: str, events: Iterable[EventRow], now: float) -> None:
        """The channel knows of them, whether or not they have been handed to it yet."""
        for event in events:
            self._db.put("deliveries", channel=channel, seq=event.seq, sent_at=now)

    def withdraw(self, channel: str, events: Iterable[EventRow]) -> None:
        for event in events:
            self._db.query("DELETE FROM deliveries WHERE channel = ? AND seq = ?", channel, event.seq)

    def last_pushed(self, channel: str, since: float) -> dict[str, float]:
        sql = """SELECT path, max(sent_at) FROM deliveries JOIN events USING (seq)
                 WHERE channel = ? AND sent_at > ? GROUP BY path"""
        return dict(self._db.query(sql, channel, since))

    def attempts(self, channel: str, since: float) -> list[Attempt]:
        sql = "SELECT at, counts, urgent FROM attempts WHERE channel = ? AND at > ? ORDER BY at"
        return self._db.rows(Attempt, sql, channel, since)

    def add_attempt(self, channel: str, attempt: Attempt) -> int:
        return self._db.put("attempts", attempt, channel=channel)

    def discount_attempt(self, number: int) -> None:
        self._db.query("UPDATE attempts SET counts = 0 WHERE rowid = ?", number)

    def redate_attempt(self, number: int, at: float) -> None:
        self._db.query("UPDATE attempts SET at = ? WHERE rowid = ?", at, number)

    def rewind(self, channel: str, now: float) -> None:
        """After the clock was set back, nothing may lie in the future."""
        self._db.query("UPDATE attempts SET at = ?1 WHERE channel = ?2 AND at > ?1", now, channel)
        self._db.query("UPDATE deliveries SET sent_at = ?1 WHERE channel = ?2 AND sent_at > ?1", now, channel)

    def health(self, channel: str) -> Health:
        return self._db.row(Health, "SELECT * FROM health WHERE channel = ?", channel) or Health()

    def set_health(self, channel: str, health: Health) -> None:
        self._db.put("health", health, channel=channel)

    def reset_health(self, channel: str) -> None:
        self._db.query("DELETE FROM health WHERE channel = ?", channel)

    def channels(self) -> dict[str, str]:
        """Each that has been in the configuration, with the hash of its URL."""
        return dict(self._db.query("SELECT name, url_hash FROM channels"))

    def put_channel(self, name: str, url_hash: str) -> None:
        self._db.put("channels", name=name, url_hash=url_hash)

    def rename_channel(self, old: str, new: str) -> None:
        for table in _TABLES_BY_CHANNEL:
            self._db.query(f"UPDATE OR IGNORE {table} SET channel = ? WHERE channel = ?", new, old)
        self.remove_channel(old)

    def remove_channel(self, name: str) -> None:
        for table in _TABLES_BY_CHANNEL:
            self._db.query(f"DELETE FROM {table} WHERE channel = ?", name)
        self._db.query("DELETE FROM channels WHERE name = ?", name)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM deliveries WHERE sent_at < ?", now - _REMEMBERED)
        self._db.query("DELETE FROM attempts WHERE at < ?", now - _REMEMBERED)
