"""WeChat's iLink, with its login, its cursor, its allowance and its Markdown."""

import base64
import hashlib
import json
import os
import re
from urllib.parse import parse_qsl, urlsplit

from Crypto.Cipher import AES  # another library than the product's
from Crypto.Util.Padding import pad, unpad

from tests.support.chats.base import ChatApp, File, Sent
from tests.support.rendering import in_wechat
from tests.support.servers import Raw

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
        self.uploads, self.takes_files = {}, True

    def answer(self, path, headers, body):
        url = urlsplit(path)
        method, query = url.path.removeprefix("/ilink/bot/"), dict(parse_qsl(url.query))
        if method.startswith("/c2c/"):
            if "Authorization" in headers:
                return self.refuse("the token went to the CDN", (400, {}))
            return self.upload(body, **query) if body else self.serve_file(query["encrypted_query_param"])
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
        (item,) = msg["item_list"]
        text, file = (item["text_item"]["text"], None) if item["type"] == 1 else ("", self.file_in(item))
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
        self.messages.append(Sent(FIRST_ID + next(self.ids), in_wechat(text), source=text, at=now, file=file))
        return {"message_id": self.last.id}

    def on_getuploadurl(self, filekey, to_user_id, no_need_thumb, **promised):
        if not self.takes_files:
            return {"ret": -2}
        assert re.fullmatch("[0-9a-f]{32}", filekey) and to_user_id == PERSON and no_need_thumb
        self.uploads[filekey] = promised
        address = f"{self.server}/c2c/upload?encrypted_query_param=up&filekey={filekey}"
        return {"upload_full_url": address} if len(self.uploads) % 2 else {"upload_param": "up"}

    def upload(self, body, encrypted_query_param, filekey):
        promised = self.uploads[filekey]
        data = unpad(AES.new(bytes.fromhex(promised["aeskey"]), AES.MODE_ECB).decrypt(body), 16)
        found = {"rawsize": len(data), "filesize": len(body), "rawfilemd5": hashlib.md5(data).hexdigest()}
        if encrypted_query_param != "up" or not found.items() <= promised.items():
            return self.refuse("upload", (400, {}))
        promised["data"] = data
        return 200, Raw([], 0, {"x-encrypted-param": filekey})

    def file_in(self, item):
        is_a_picture = item["type"] == 2
        fields = item["image_item" if is_a_picture else "file_item"]
        upload = self.uploads[fields["media"]["encrypt_query_param"]]
        assert base64.b64decode(fields["media"]["aes_key"]).decode() == upload["aeskey"]
        assert (item["type"], upload["media_type"], fields["media"]["encrypt_type"]) in ((2, 1, 1), (4, 3, 1))
        assert (
            fields["mid_size"] == upload["filesize"]
            if is_a_picture
            else fields["len"] == str(upload["rawsize"])
        )
        return File(fields.get("file_name", ""), upload["data"], is_a_picture)

    def on_getconfig(self, ilink_user_id, context_token):
        return {"typing_ticket": "ticket"} if context_token in self.contexts else {"ret": -2}

    def on_sendtyping(self, ilink_user_id, typing_ticket, status):
        assert (ilink_user_id, typing_ticket) == (PERSON, "ticket")
        self.typing.append(status == 1)
        return {}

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

    def encrypted(self, data, spelling=bytes):
        """The key comes as its bytes, or as their hex digits."""
        key = os.urandom(16)
        held = self.hold_file(AES.new(key, AES.MODE_ECB).encrypt(pad(data, 16)))
        return {"encrypt_query_param": held, "aes_key": base64.b64encode(spelling(key)).decode()}

    def send_picture(self, data, caption="", **envelope):
        """It has no captions, so the app sends the words after it."""
        media = self.encrypted(data)
        key = base64.b64decode(media.pop("aes_key")).hex()
        media["full_url"] = (
            f"{self.server}/c2c/download?encrypted_query_param={media.pop('encrypt_query_param')}"
        )
        self.deliver({"type": 2, "image_item": {"media": media, "aeskey": key}}, **envelope)
        if caption:
            self.say(caption, **envelope)

    def send_file(self, name, data, caption="", **fields):
        media = self.encrypted(data, lambda key: key.hex().encode())
        self.deliver(
            {"type": 4, "file_item": {"media": media, "file_name": name, "len": str(len(data))} | fields}
        )
        if caption:
            self.say(caption)

    def send_voice(self, data):
        self.deliver({"type": 3, "voice_item": {"media": self.encrypted(data)}})
