"""Telegram's Bot API, with its limits, its offsets and its errors."""

import json
import re

from tests.support.chats.base import ChatApp, Sent

PERSON = 4242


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

    def __init__(self, *clock):
        super().__init__(*clock)
        self.updates, self.next_update = [], 700
        self.allowed = ["poll"]  # as another program left it
        self.poller = None
        self.sent_at = float("-inf")
        self.menu, self.answered_taps = [], []

    def answer(self, path, headers, body):
        token, _, method = path.removeprefix("/bot").partition("/")
        if token != self.token:
            return error(401, "Unauthorized")
        result = getattr(self, f"on_{method}")(**json.loads(body))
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

    def send_picture(self):
        self.say(None, photo=[{"file_id": "f"}])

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
