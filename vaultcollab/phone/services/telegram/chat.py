"""Telegram: a bot, by long polling."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from vaultcollab.format.patterns import regex
from vaultcollab.mail.attachments import MEGABYTE
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.connector import Limits, Rate, in_utf16
from vaultcollab.phone.transport.escaping import UNCHANGED, lines_of_code
from vaultcollab.phone.transport.http_client import JsonResponse, ServiceError, TooLargeError
from vaultcollab.phone.transport.http_responses import failure_by_status, seconds_in
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.phone.transport.messages import (
    Heard,
    Incoming,
    Message,
    Outcome,
    Upload,
    content_of,
    with_address,
)
from vaultcollab.store.journal.chat_messages import ChatFile, Content, FileKind
from vaultcollab.store.journal.outbox import Result

_POLL = 40  # seconds
_LONGEST = 4096
# A mention, or a command that a tap would send.
_LIVE = regex(r"(?<![\w/])(?:@\w++|/\w++(?!/))", re.ASCII)
_MOST_ENTITIES = 100
_LARGEST_PHOTO, _LARGEST_DOWNLOAD = 10 * MEGABYTE, 20 * MEGABYTE
_FILE_FIELDS = {
    "document": FileKind.OTHER,
    "audio": FileKind.OTHER,
    "voice": FileKind.VOICE,
    "video": FileKind.VIDEO,
    "video_note": FileKind.VIDEO,
}


class TelegramChat(ChatConnector):
    limits = Limits(
        "Telegram",
        _LONGEST,
        in_utf16,
        (Rate(1, 1),),
        escaping=UNCHANGED,
        is_a_chat=True,
        buttons=20,
        largest_file=50 * MEGABYTE,
    )

    def _call(self, method: str, held_for: float = 0, /, **fields: object) -> JsonResponse:
        return self._checked(self._http.call("POST", self._url(method), json=fields, held_for=held_for))

    def _url(self, method: str) -> str:
        return f"{self._channel.url}/bot{self._channel.token}/{method}"

    def _checked(self, answer: JsonResponse) -> JsonResponse:
        if answer.fields["ok"].value is True:
            return answer
        code, words = answer.fields["error_code"].number or answer.status, answer.fields["description"].text
        wait = seconds_in(answer.fields["parameters"]["retry_after"].text)
        raise self._http.refusal(_meaning(code, words), f"{code} {words}", wait)

    def _send(self, message: Message) -> Outcome:
        keyboard = [[{"text": button.label, "callback_data": button.data}] for button in message.buttons]
        answer = self._call(
            "sendMessage",
            chat_id=self._chat_id,
            text=message.text,
            entities=_as_code(message),
            disable_notification=not message.is_loud,
            link_preview_options={"is_disabled": True},
            **({"reply_markup": {"inline_keyboard": keyboard}} if keyboard else {}),
        )
        return Outcome(Result.ACCEPTED, message_id=answer.fields["result"]["message_id"].text, at=answer.at)

    def _send_file(self, upload: Upload, message: Message) -> Outcome:
        if upload.is_a_picture and upload.size <= _LARGEST_PHOTO:
            try:
                return self._upload("sendPhoto", "photo", upload)
            except ServiceError as error:
                if error.outcome.result is not Result.UNSENDABLE:  # as a very long screenshot is
                    raise
        return self._upload("sendDocument", "document", upload)

    def _upload(self, method: str, name: str, upload: Upload) -> Outcome:
        fields = {"chat_id": str(self._chat_id), "disable_notification": "true"}
        answer = self._checked(self._http.call_with_a_file(self._url(method), fields, name, upload, {}))
        return Outcome(Result.ACCEPTED, message_id=answer.fields["result"]["message_id"].text, at=answer.at)

    def fetch(self, file: ChatFile) -> Iterator[bytes]:
        try:
            path = self._call("getFile", file_id=file.source).fields["result"]["file_path"].text
        except ServiceError as error:
            if "too big" in error.outcome.answer:
                raise TooLargeError(_LARGEST_DOWNLOAD) from None
            raise
        return self._http.download(f"{self._channel.url}/file/bot{self._channel.token}/{quote(path)}")

    def show_typing(self, context: str, message_id: str) -> None:
        self._call("sendChatAction", chat_id=self._chat_id, action="typing")

    def listen(self, cursor: str, *, wait: bool = True) -> Heard:
        timeout, offset = _POLL if wait else 0, {"offset": int(cursor)} if cursor else {}
        kinds = ["message", "edited_message", "callback_query"]  # or those of whichever program polled last
        answer = self._call("getUpdates", timeout, timeout=timeout, allowed_updates=kinds, **offset)
        updates = list(answer.fields["result"])
        messages = (
            _tap(update["callback_query"]) or _message(update["message"]) or _edit(update["edited_message"])
            for update in updates
        )
        # An offset is dropped once it has done its work: after a week's silence, ids start anywhere.
        cursor = str(updates[-1]["update_id"].number + 1) if updates else ""
        return Heard(list(filter(None, messages)), cursor, answer.at)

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


def _as_code(message: Message) -> list[dict[str, object]]:
    """The entities that mark its code, and all in which Telegram would otherwise find something to tap."""
    text, lines = message.text, message.text.split("\n")
    blocks = [
        (sum(len(line) + 1 for line in lines[: numbers.start]), len("\n".join(lines[: numbers.stop])))
        for numbers in lines_of_code(text, message.code)
    ]
    words = (match.span() for match in _LIVE.finditer(text))
    spans = sorted({*blocks, *(word for word in words if not any(a <= word[0] < b for a, b in blocks))})
    return [
        {"type": "code", "offset": in_utf16(text[:start]), "length": in_utf16(text[start:end])}
        for start, end in (spans if len(spans) <= _MOST_ENTITIES else [(spans[0][0], spans[-1][1])])
    ]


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
    text = _with_addresses(
        (message["text"] or message["caption"]).text, message["entities"] or message["caption_entities"]
    )
    files, is_forwarded = _files_in(message), message["forward_origin"] or message["forward_date"]
    quoted = message["reply_to_message"]
    return Incoming(
        id=f"{message['message_id'].text}@{message['date'].text}",  # each bot counts from 1
        sender=message["from"]["id"].text,
        content=Content.FORWARD if text and is_forwarded else content_of(text, files),
        text=text,
        at=message["date"].number,
        quotes=quoted["message_id"].text,
        quoted_text=quoted["text"].text if quoted["from"]["id"].text != message["from"]["id"].text else "",
        selection=message["quote"]["text"].text,
        share=in_utf16(message["text"].text) / _LONGEST,
        files=files,
    )


def _files_in(message: Document) -> list[ChatFile]:
    """A photo comes in several sizes, the largest last."""
    photos = [(FileKind.PICTURE, size) for size in message["photo"]][-1:]
    others = [(kind, message[field]) for field, kind in _FILE_FIELDS.items() if message[field]]
    return [
        ChatFile(kind, file["file_name"].text, file["file_size"].number, file["file_id"].text)
        for kind, file in (*photos, *others)
    ]


def _edit(message: Document) -> Incoming | None:
    if (edited := _message(message)) is None or edited.content is not Content.TEXT:
        return None
    at = message["edit_date"].number
    return Incoming(f"{edited.id}/{at}", edited.sender, Content.EDIT, edited.text, at)


def _with_addresses(text: str, entities: Document) -> str:
    """An entity's place is counted in UTF-16."""
    units, parts, done = text.encode("utf-16-le"), [], 0

    def between(start: int, end: int) -> str:
        return units[2 * start : 2 * end].decode("utf-16-le", "replace")

    links = (each for each in entities if each["type"].text == "text_link")
    for link in sorted(links, key=lambda each: each["offset"].number):
        start = max(link["offset"].number, done)
        end = max(link["offset"].number + link["length"].number, start)
        parts += [between(done, start), with_address(between(start, end), link["url"].text)]
        done = end
    return "".join([*parts, between(done, len(units))])
