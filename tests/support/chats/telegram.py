"""Telegram's Bot API, with its limits, its offsets and its errors."""

import json
import re
import struct

from tests.support.chats.base import ChatApp, File, Sent, form_in

PERSON = 4242
MB = 1024 * 1024


def error(code, description, **more):
    return code, {"ok": False, "error_code": code, "description": description, **more}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def live_words(text, entities):
    """Telegram finds mentions and commands everywhere but in code."""
    code = [range(e["offset"], e["offset"] + e["length"]) for e in entities if e["type"] in ("code", "pre")]
    words = re.finditer(r"(?<![\w/])(?:@\w{3,}|/\w+\b(?!/))", text, re.ASCII)
    return tuple(word[0] for word in words if not any(units(text[: word.start()]) in span for span in code))


def cut(text, at_a_break):
    """As the desktop app does, at a break in the second half of a message, or else at the limit."""
    while len(text) > 4096:
        breaks = (text.rfind(gap, 2049, 4096) for gap in ("\n\n", "\n") if at_a_break)
        end = next((place for place in breaks if place > 0), 4096)
        yield text[:end].strip()
        text = text[end:].lstrip()
    yield text


class TelegramApp(ChatApp):
    service, token = "telegram", "123456789:AAH" + "x" * 32
    largest_download, longest_side = 20 * MB, 10_000

    def __init__(self, *clock):
        super().__init__(*clock)
        self.updates, self.next_update = [], 700
        self.allowed = ["poll"]  # as another program left it
        self.poller = None
        self.sent_at = float("-inf")
        self.menu, self.answered_taps = [], []

    def answer(self, path, headers, body):
        token, _, method = path.removeprefix("/file").removeprefix("/bot").partition("/")
        if token != self.token:
            return error(401, "Unauthorized")
        if path.startswith("/file"):
            return self.serve_file(method.removeprefix("documents/"))
        fields = form_in(headers, body) if "multipart" in headers["Content-Type"] else json.loads(body)
        result = getattr(self, f"on_{method}")(**fields)
        return result if isinstance(result, tuple) else (200, {"ok": True, "result": result})

    def on_getMe(self):
        return {"id": 123456789, "is_bot": True, "username": "notes_bot"}

    def on_getUpdates(self, timeout, allowed_updates=None, offset=0):
        self.allowed = allowed_updates or self.allowed
        self.updates = [update for update in self.updates if update["update_id"] >= offset]
        self.poller = me = object()
        self.changed.notify_all()
        self.changed.wait_for(
            lambda: self.updates or self.poller is not me or not self.hold, min(timeout, self.hold)
        )
        if self.poller is not me:
            return error(409, "Conflict: terminated by other getUpdates request")
        return [update for update in self.updates if set(update) & set(self.allowed)][:100]

    def on_sendMessage(self, chat_id, text, disable_notification, reply_markup=None, entities=(), **_):
        rows = (reply_markup or {}).get("inline_keyboard", [])
        buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
        if chat_id != PERSON:
            return self.refuse("a stranger was written to", error(400, "Bad Request: chat not found"))
        if not 0 < len(text.encode("utf-16-le")) <= 2 * 4096:
            return self.refuse("length", error(400, "Bad Request: message is too long"))
        if not all(0 < len(data.encode()) <= 64 for data in buttons.values()):
            return self.refuse("button", error(400, "Bad Request: BUTTON_DATA_INVALID"))
        if self.clock() < self.sent_at + 0.9:
            return self.refuse("rate", error(429, "Too Many Requests", parameters={"retry_after": 1}))
        if len(entities) > 100 or any(e["offset"] + e["length"] > units(text) for e in entities):
            return self.refuse("entities", error(400, "Bad Request: can't parse entities"))
        self.sent_at = self.clock()
        self.messages.append(
            Sent(next(self.ids), text, buttons, not disable_notification, live=live_words(text, entities))
        )
        return {"message_id": self.last.id, "date": int(self.clock())}

    def on_sendPhoto(self, chat_id, photo, disable_notification):
        if len(photo[1]) > 10 * MB or max(struct.unpack(">II", photo[1][16:24])) > self.longest_side:
            return error(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
        return self.receive(chat_id, File("", photo[1], True))

    def on_sendDocument(self, chat_id, document, disable_notification):
        return self.receive(chat_id, File(*document, False))

    def receive(self, chat_id, file):
        if chat_id != str(PERSON) or len(file.data) > 50 * MB or self.clock() < self.sent_at + 0.9:
            return self.refuse("file", error(413, "Request Entity Too Large"))
        self.sent_at = self.clock()
        self.messages.append(Sent(next(self.ids), "", is_loud=False, file=file))
        return {"message_id": self.last.id, "date": int(self.clock())}

    def on_getFile(self, file_id):
        if len(self.held_files.get(file_id, b"")) > self.largest_download:
            return error(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_path": f"documents/{file_id}"}

    def on_sendChatAction(self, chat_id, action):
        self.typing.append((chat_id, action) == (PERSON, "typing"))
        return True

    def on_editMessageReplyMarkup(self, chat_id, message_id, reply_markup):
        message = next(message for message in self.messages if message.id == message_id)
        if not message.buttons:
            return error(400, "Bad Request: message is not modified")
        message.buttons = dict(reply_markup["inline_keyboard"])
        return True

    def on_answerCallbackQuery(self, callback_query_id):
        self.answered_taps.append(callback_query_id)
        return True

    def on_setMyCommands(self, commands):
        self.menu = [command["command"] for command in commands]
        if not all(re.fullmatch("[a-z0-9_]{1,32}", name) for name in self.menu):
            return self.refuse("menu", error(400, "Bad Request: BOT_COMMAND_INVALID"))
        return True

    def deliver(self, **update):
        with self.changed:
            self.next_update += 1
            self.updates.append({"update_id": self.next_update, **update})
            self.changed.notify_all()
        return update

    def accept(self, invitation):
        self.say(f"/start {invitation.link.removeprefix('https://t.me/notes_bot?start=')}")

    def say(self, text, quoting=None, sender=PERSON, ago=0, **more):
        message = {
            "message_id": next(self.ids),
            "date": int(self.clock() - ago),
            "from": {"id": sender},
            "text": text,
        }
        message["chat"] = {"id": sender, "type": "private"}
        if quoting:
            message["reply_to_message"] = {
                "message_id": quoting.id,
                "text": quoting.text,
                "from": {"id": 123456789},
            }
        return self.deliver(message=message | more)

    def paste(self, text, at_a_break=True, **details):
        return [self.say(part, **details) for part in cut(text, at_a_break)]

    def edit(self, update, text):
        self.deliver(edited_message=update["message"] | {"text": text, "edit_date": int(self.clock())})

    def send_picture(self, data, caption="", **more):
        sizes = [{"file_id": self.hold_file(each), "file_size": len(each)} for each in (b"thumbnail", data)]
        return self.say(None, photo=sizes, caption=caption or None, **more)

    def send_file(self, name, data, caption="", **fields):
        document = {"file_id": self.hold_file(data), "file_name": name, "file_size": len(data)}
        return self.say(None, document=document | fields, caption=caption or None)

    def send_voice(self, data):
        self.say(None, voice={"file_id": self.hold_file(data)})

    def tap(self, data, sender=PERSON):
        message = {"message_id": 1, "chat": {"id": sender}}
        self.deliver(
            callback_query={
                "id": str(next(self.ids)),
                "from": {"id": sender},
                "data": data,
                "message": message,
            }
        )
