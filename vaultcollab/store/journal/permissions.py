"""What a hook that relays a permission prompt waits for. No note has it, so that none can grant it."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.store.journal.database import Table

_REMEMBERED = 30 * 86400


class PermissionRow(NamedTuple):
    decision: str  # its id
    waits_until: float  # the hook moves it on for as long as it lives
    run: str = ""  # the woken run that asks; empty for a chat at the desk
    shown_in: Sequence[str] = ()  # the keys of the chats that have had the whole tool call
    is_granted: bool | None = None
    reason: str = ""


class Permissions(Table):
    def get(self, decision_id: str) -> PermissionRow | None:
        return self._db.row(PermissionRow, "SELECT * FROM permissions WHERE decision = ?", decision_id)

    def put(self, row: PermissionRow) -> None:
        self._db.put("permissions", row)

    def keep_waiting(self, decision_id: str, until: float) -> None:
        self._db.query("UPDATE permissions SET waits_until = ? WHERE decision = ?", until, decision_id)

    def mark_shown(self, decision_id: str, chat: str) -> None:
        sql = "UPDATE permissions SET shown_in = json_insert(shown_in, '$[#]', ?) WHERE decision = ?"
        self._db.query(sql, chat, decision_id)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM permissions WHERE waits_until < ?", now - _REMEMBERED)
