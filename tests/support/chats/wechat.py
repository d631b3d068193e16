"""WeChat's iLink, with its login, its cursor, its allowance and its Markdown."""

import base64
import json
from urllib.parse import parse_qsl, urlsplit

from tests.support.chats.base import ChatApp, Sent
from tests.support.rendering import in_wechat

PERSON = "someone@im.wechat"
FIRST_ID = 7480000000000000000  # past what a float holds


class WeChatApp(ChatApp):
    service = "wechat"

    def __init__(self, *clock):
        super().__init__(*clock)
        self.bot_token = "b0t-t0ken-" + "w" * 20
        self.logins = []  # the statuses that the QR code goes through before it is confirmed
        self.pin = None
        self.inbox, self.contexts, self.client_ids = [], set(), set()
        self.sends_left, self.open_until = 0, 0
        self.is_muted = False
        self.tries, self.throttled_until = [], 0
        self.starts, self.poll_ms = 0, None

    def answer(self, path, headers, body):
        url = urlsplit(path)
        method = url.path.removeprefix("/ilink/bot/")
        if (headers["iLink-App-Id"], headers["iLink-App-ClientVersion"]) != ("bot", "132105"):
            return self.refuse("headers", (400, {}))
        if method == "get_qrcode_status":
            return 200, self.login(**dict(parse_qsl(url.query)))
        if (
            headers["AuthorizationType"] != "ilink_bot_token"
            or not base64.b64decode(headers["X-WECHAT-UIN"]).isdigit()
        ):
            return self.refuse("headers", (400, {}))
        if method == "get_bot_qrcode":
            code = f"code{next(self.ids)}"
            return 200, {"qrcode": code, "qrcode_img_content": f"{self.server}/q/{code}"}
        fields = json.loads(body)
        if headers["Authorization"] != f"Bearer {self.bot_token}":
            return 200, {"errcode": -14, "errmsg": "session timeout"}
        if not fields.pop("base_info")["channel_version"].startswith("2.4.9"):
            return self.refuse("version", (200, {"ret": -3}))
        return 200, getattr(self, f"on_{method.removeprefix('msg/')}")(**fields)

    def login(self, qrcode, verify_code=None):
        if self.logins:
            return {"status": self.logins.pop(0), "redirect_host": urlsplit(self.server).netloc}
        if self.pin and verify_code != self.pin:
            return {"status": "need_verifycode"}
        return {
            "status": "confirmed",
            "bot_token": self.bot_token,
            "baseurl": self.server,
            "ilink_user_id": PERSON,
        }

    def on_notifystart(self):
        self.starts += 1
        return {"ret": 0}

    def on_getupdates(self, get_updates_buf):
        start = int(get_updates_buf or 0)
        self.changed.wait_for(lambda: self.inbox[start:] or not self.hold, self.hold)
        batch = self.inbox[start : start + 20]
        news = {"msgs": batch, "get_updates_buf": str(start + len(batch))} if batch else {}
        return news | ({"longpolling_timeout_ms": self.poll_ms} if self.poll_ms else {})

    def on_sendmessage(self, msg):
        text = msg["item_list"][0]["text_item"]["text"]
        if msg["to_user_id"] != PERSON or len(text) > 4000 or msg["client_id"] in self.client_ids:
            return self.refuse("arguments", {"ret": -3})
        self.tries.append(now := self.clock())
        if now < self.throttled_until or sum(at > now - 1 for at in self.tries) > 2:
            self.throttled_until = max(self.throttled_until, now + 3600)  # each try lengthens it
            return self.refuse("throttle", {"ret": -2, "errmsg": "prepare failed"})
        if not (msg["context_token"] in self.contexts and self.sends_left and self.clock() < self.open_until):
            return self.refuse("allowance", {"ret": -2, "errmsg": "prepare failed"})
        self.client_ids.add(msg["client_id"])
        self.sends_left -= 1
        if self.is_muted:
            return {"ret": 0}
        self.messages.append(Sent(FIRST_ID + next(self.ids), in_wechat(text), source=text, at=now))
        return {"message_id": self.last.id}

    def accept(self, invitation):
        """Scanning is what `logins` plays."""

    def deliver(self, item, sender=PERSON, ago=0):
        with self.changed:
            context = f"context-{(number := next(self.ids))}"
            sent = {
                "message_id": FIRST_ID + number,
                "from_user_id": sender,
                "message_type": 1,
                "item_list": [item],
            }
            self.inbox.append(
                sent | {"create_time_ms": int((self.clock() - ago) * 1000), "context_token": context}
            )
            if sender == PERSON:
                self.contexts.add(context)
                self.sends_left, self.open_until = 10, self.clock() - ago + 86400
            self.changed.notify_all()

    def say(self, text, quoting=None, quoted_item=None, **envelope):
        """Some releases of the app send no id with a quote, but an item that has a text or a time."""
        reference = {"svr_id": str(quoting.id)} if quoting else quoted_item and {"message_item": quoted_item}
        quote = {"ref_msg": reference} if reference else {}
        self.deliver({"type": 1, "text_item": {"text": text}, **quote}, **envelope)

    def dictate(self, transcript):
        self.deliver({"type": 3, "voice_item": {"text": transcript}})

    def send_picture(self):
        self.deliver({"type": 2, "image_item": {}})
