"""Telegram: a bot, by long polling."""

from collections.abc import Mapping

from vaultcollab.connectors.base import MENTIONS, Limits, Message, Outcome, Rate, Result, in_utf16
from vaultcollab.connectors.chats.base import Chat
from vaultcollab.connectors.chats.document import Document
from vaultcollab.connectors.chats.web import Answer
from vaultcollab.connectors.incoming import Content, Heard, Incoming
from vaultcollab.connectors.replies import failure_by_status, seconds_in

_POLL = 40  # seconds
_COMMANDS = r"(?<!\S)/(?=[A-Za-z]\w*+(?!/))"  # which the app would send at a tap, unless it is a path


class TelegramChat(Chat):
    limits = Limits(
        "Telegram", 4096, in_utf16, (Rate(1, 1),), live=f"{MENTIONS}|{_COMMANDS}", is_a_chat=True, buttons=20
    )

    def _call(self, method: str, held_for: float = 0, /, **fields: object) -> Answer:
        url = f"{self._channel.url}/bot{self._channel.token}/{method}"
        answer = self._web.call("POST", url, json=fields, held_for=held_for)
        if answer.fields["ok"].value is True:
            return answer
        code, words = answer.fields["error_code"].number or answer.status, answer.fields["description"].text
        wait = seconds_in(answer.fields["parameters"]["retry_after"].text)
        raise self._web.refusal(_meaning(code, words), f"{code} {words}", wait)

    def _send(self, message: Message) -> Outcome:
        keyboard = [[{"text": button.label, "callback_data": button.data}] for button in message.buttons]
        answer = self._call(
            "sendMessage",
            chat_id=self._chat_id,
            text=message.text,
            disable_notification=not message.is_loud,
            link_preview_options={"is_disabled": True},
            **({"reply_markup": {"inline_keyboard": keyboard}} if keyboard else {}),
        )
        return Outcome(Result.ACCEPTED, message_id=answer.fields["result"]["message_id"].text, at=answer.at)

    def listen(self, cursor: str, *, wait: bool = True) -> Heard:
        timeout, offset = _POLL if wait else 0, {"offset": int(cursor)} if cursor else {}
        kinds = ["message", "callback_query"]  # or those of whichever program polled last
        answer = self._call("getUpdates", timeout, timeout=timeout, allowed_updates=kinds, **offset)
        updates = list(answer.fields["result"])
        messages = (_tap(update["callback_query"]) or _message(update["message"]) for update in updates)
        # An offset is dropped once it has done its work: after a week's silence, ids start anywhere.
        return Heard(
            list(filter(None, messages)), str(updates[-1]["update_id"].number + 1) if updates else ""
        )

    def acknowledge(self, tap: Incoming) -> None:
        self._call("answerCallbackQuery", callback_query_id=tap.id)

    def remove_buttons(self, message_id: str, text: str) -> None:
        place = {"chat_id": self._chat_id, "message_id": Document(message_id).number}
        self._call("editMessageReplyMarkup", **place, reply_markup={"inline_keyboard": []})

    def bot_name(self) -> str:
        return self._call("getMe").fields["result"]["username"].text

    def set_menu(self, commands: Mapping[str, str]) -> None:
        self._call(
            "setMyCommands",
            commands=[{"command": name, "description": words} for name, words in commands.items()],
        )

    @property
    def _chat_id(self) -> int:
        return Document(self._channel.person).number


def _meaning(code: int, words: str) -> Result:
    if code == 409:
        return Result.CONTESTED
    if code == 400 and "chat not found" in words:
        return Result.MISCONFIGURED
    return failure_by_status(code)


def _tap(query: Document) -> Incoming | None:
    sender, chat = query["from"]["id"].text, query["message"]["chat"]["id"].text
    if not query or chat not in ("", sender):
        return None
    return Incoming(query["id"].text, sender, Content.TAP, query["data"].text)


def _message(message: Document) -> Incoming | None:
    if message["chat"]["type"].text != "private":
        return None
    content = Content.FORWARD if message["forward_origin"] or message["forward_date"] else Content.TEXT
    quoted = message["reply_to_message"]
    return Incoming(
        id=f"{message['message_id'].text}@{message['date'].text}",  # each bot counts from 1
        sender=message["from"]["id"].text,
        content=content if message["text"] else Content.OTHER,
        text=message["text"].text,
        at=message["date"].number,
        quotes=quoted["message_id"].text,
        quoted_text=quoted["text"].text if quoted["from"]["id"].text != message["from"]["id"].text else "",
    )
