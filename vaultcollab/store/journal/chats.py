"""How each paired chat stands, and what each push to it carried."""

from typing import NamedTuple

from vaultcollab.store.journal.database import Table

_PUSHES_LAST = 180 * 86400  # as long as a decision keeps its number
_A_REST_LASTS = 2 * 86400


class ChatRow(NamedTuple):
    key: str  # a hash of its channel's address, so that it outlives a rename
    cursor: str = ""
    context: str = ""  # what the service gave with the person's last message
    written_at: float = 0  # that message, by the service's clock
    heard_at: float = 0  # and by ours
    closed_at: float = 0  # when the service last refused to send more
    trouble: str = ""  # why it is not listened to
    unsure_until: float = 0  # a journal that was lost may have handled what is older
    refusals: int = 0  # in a row, since the person last wrote


class PushRow(NamedTuple):
    """One for each decision that a message names, or else one for the message."""

    chat: str
    key: str  # of the message
    decision: str  # its id
    path: str  # of the note that it is about, if there is only one
    sent_at: float
    dated: float = 0  # by the service's clock
    message_id: str | None = None  # None while it is on its way, and empty if it was not confirmed
    above_buttons: str = ""  # its text, for as long as it has any
    presents: bool = False  # it puts that decision to the person, and invites no other reply
    took: float = 0  # seconds for which it was on its way
    rest: str = ""  # what it had no room for, until the person asks for more


class Chats(Table):
    def get(self, key: str) -> ChatRow:
        return self._db.row(ChatRow, "SELECT * FROM chats WHERE key = ?", key) or ChatRow(key)

    def has(self, key: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM chats WHERE key = ?", key))

    def put(self, chat: ChatRow) -> None:
        self._db.put("chats", chat)

    def _pushes(self, condition: str, *parameters: object) -> list[PushRow]:
        return self._db.rows(PushRow, f"SELECT * FROM chat_pushes WHERE {condition}", *parameters)

    def put_push(self, push: PushRow) -> None:
        self._db.put("chat_pushes", push)

    def remove_push(self, key: str) -> None:
        self._db.query("DELETE FROM chat_pushes WHERE key = ?", key)

    def quoted(self, chat: str, message_id: str) -> list[PushRow]:
        return self._pushes("chat = ? AND message_id = ?", chat, message_id)

    def dated_around(self, chat: str, moment: float) -> list[PushRow]:
        """Those that the service may have taken then. It may give either time in whole seconds."""
        return self._pushes("chat = ?1 AND dated AND ?2 > dated - 1 AND ?2 < dated + took + 1", chat, moment)

    def naming(self, chat: str, decision: str) -> list[PushRow]:
        """Oldest first."""
        return self._pushes("decision = ? AND +chat = ? ORDER BY sent_at", decision, chat)

    def last_sent(self, chat: str, until: float, *, naming_a_decision: bool = False) -> list[PushRow]:
        """The rows of one message."""
        latest = f"""SELECT key FROM chat_pushes WHERE chat = ?1 AND sent_at <= ?2
                     {"AND decision != ''" * naming_a_decision} ORDER BY sent_at DESC LIMIT 1"""
        return self._pushes(f"key = ({latest}) AND +chat = ?1", chat, until)

    def latest_with_a_rest(self, chat: str) -> list[PushRow]:
        """The rows of one message."""
        latest = "SELECT key FROM chat_pushes WHERE chat = ? AND rest != '' ORDER BY sent_at DESC LIMIT 1"
        return self._pushes(f"key = ({latest})", chat)

    def with_key(self, key: str) -> list[PushRow]:
        return self._pushes("key = ?", key)

    def drop_rest(self, key: str) -> None:
        self._db.query("UPDATE chat_pushes SET rest = '' WHERE key = ?", key)

    def is_sending(self, chat: str, since: float) -> bool:
        return bool(self._pushes("chat = ? AND message_id ISNULL AND sent_at > ?", chat, since))

    def with_idle_buttons(self, chat: str) -> list[PushRow]:
        """Their decisions are closed."""
        is_open = "EXISTS (SELECT 1 FROM decisions WHERE id = decision AND ending ISNULL)"
        return self._pushes(f"chat = ? AND above_buttons != '' AND NOT {is_open}", chat)

    def forget(self, chat: str) -> None:
        self._db.query("DELETE FROM chats WHERE key = ?", chat)
        for table in ("chat_pushes", "chat_messages"):
            self._db.query(f"DELETE FROM {table} WHERE chat = ?", chat)

    def prune(self, now: float) -> None:
        sql = """DELETE FROM chat_pushes WHERE sent_at < ?
                 AND decision NOT IN (SELECT id FROM decisions WHERE ending ISNULL)"""
        self._db.query(sql, now - _PUSHES_LAST)
        self._db.query(
            "UPDATE chat_pushes SET rest = '' WHERE rest != '' AND sent_at < ?", now - _A_REST_LASTS
        )
