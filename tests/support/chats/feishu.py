"""Feishu's registration, its HTTP API and its long connection, for the official SDK to talk to."""

import json
import re
import threading
from contextlib import contextmanager
from importlib.util import find_spec
from urllib.parse import parse_qsl

from tests.support.chats.base import ChatApp, File, Sent, form_in
from tests.support.needs import absent

PERSON, APP_ID, SECRET, ACCESS = "ou_person", "cli_a1b2c3", "s3cret" * 5, "t-access-token"


class FeishuApp(ChatApp):
    service = "feishu"

    def __init__(self, *clock):
        super().__init__(*clock)
        self.polls = ["authorization_pending"]  # the errors before the app is made
        self.unacknowledged, self.connections, self.uuids = {}, [], {}

    @contextmanager
    def running(self):
        if not find_spec("lark_channel"):
            absent("Feishu's SDK")
        from websockets.sync.server import serve

        with serve(self._converse, "127.0.0.1", 0) as sockets, super().running():
            self.socket_url = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}/?device_id=1&service_id=7"
            threading.Thread(target=sockets.serve_forever, daemon=True).start()
            yield self

    def answer(self, path, headers, body):
        if path == "/oauth/v1/app/registration":
            return self.register(**dict(parse_qsl(body.decode())))
        is_a_form = "multipart" in headers.get("Content-Type", "")
        fields = form_in(headers, body) if is_a_form else json.loads(body or "{}")
        if path == "/callback/ws/endpoint":
            is_ours = fields == {"AppID": APP_ID, "AppSecret": SECRET}
            return 200, {"code": 0, "data": {"URL": self.socket_url}} if is_ours else {
                "code": 514,
                "msg": "auth failed",
            }
        if path == "/open-apis/auth/v3/tenant_access_token/internal":
            is_ours = fields == {"app_id": APP_ID, "app_secret": SECRET}
            return 200, {"code": 0, "tenant_access_token": ACCESS, "expire": 7200} if is_ours else {
                "code": 10014,
                "msg": "app secret invalid",
            }
        if headers["Authorization"] != f"Bearer {ACCESS}":
            return self.refuse("token", (400, {"code": 99991663}))
        if path == "/open-apis/im/v1/messages?receive_id_type=open_id":
            return self.send(**fields)
        if is_a_form:
            return self.upload(path.removeprefix("/open-apis/im/v1/"), fields)
        if resource := re.search(r"/messages/om_\d+/resources/(\w+)\?type=(\w+)$", path):
            is_a_picture = self.held_files.get(resource[1], b"").startswith(b"\x89PNG")
            return (
                self.serve_file(resource[1])
                if is_a_picture == (resource[2] == "image")
                else (400, {"code": 234001})
            )
        if re.search(r"/messages/om_\d+/reactions(/r1)?$", path):
            self.typing.append(fields == {"reaction_type": {"emoji_type": "Typing"}})
            return 200, {"code": 0, "data": {"reaction_id": "r1"}}
        message = next(message for message in self.messages if path.endswith(f"/messages/{message.id}"))
        message.text, message.buttons = read_card(fields["content"])
        return 200, {"code": 0}

    def register(self, action, **form):
        if action == "init":
            return 200, {"supported_auth_methods": ["client_secret"]}
        if action == "begin":
            return 200, {
                "device_code": "d",
                "verification_uri_complete": f"{self.server}/verify?user_code=ABCD",
                "interval": 1,
                "expires_in": 3600,
            }
        if self.polls:
            return 400, {"error": self.polls.pop(0)}
        return 200, {"client_id": APP_ID, "client_secret": SECRET, "user_info": {"open_id": PERSON}}

    def upload(self, kind, form):
        if kind == "images" and form["image_type"] == "message":
            return 200, {"code": 0, "data": {"image_key": self.hold_file(File("", form["image"][1], True))}}
        assert (kind, form["file_type"]) == ("files", "stream") and len(form["file"][1]) <= 30 * 1024 * 1024
        key = self.hold_file(File(form["file_name"], form["file"][1], False))
        return 200, {"code": 0, "data": {"file_key": key}}

    def send(self, receive_id, msg_type, content, uuid):
        if receive_id != PERSON or len(content.encode()) > 30_000 or len(uuid) > 50:
            return self.refuse("arguments", (400, {"code": 230001}))
        if uuid not in self.uuids and msg_type in ("image", "file"):
            file = self.held_files[json.loads(content)[f"{msg_type}_key"]]
            self.messages.append(Sent(f"om_{next(self.ids)}", "", file=file))
            self.uuids[uuid] = self.last.id
        elif uuid not in self.uuids:
            said = read_card(content) if msg_type == "interactive" else (read_text(content), {})
            self.messages.append(Sent(f"om_{next(self.ids)}", *said))
            self.uuids[uuid] = self.last.id
        return 200, {"code": 0, "data": {"message_id": self.uuids[uuid]}}

    def _converse(self, connection):
        from lark_channel.ws.pb.pbbp2_pb2 import Frame
        from websockets.exceptions import ConnectionClosed

        with self.changed:
            self.connections.append(connection)
            for frame in self.unacknowledged.values():
                connection.send(frame)
        try:
            for data in connection:
                frame = Frame.FromString(data)
                if frame.method == 1 and json.loads(frame.payload)["code"] == 200:
                    with self.changed:
                        self.unacknowledged.pop(frame.SeqID, None)
        except ConnectionClosed:
            return  # its process was ended
        finally:
            self.connections.remove(connection)

    def deliver(self, kind, event):
        from lark_channel.ws.pb.pbbp2_pb2 import Frame

        number = next(self.ids)
        payload = {"schema": "2.0", "header": {"event_id": f"e{number}", "event_type": kind}, "event": event}
        frame = Frame(SeqID=number, LogID=0, service=7, method=1, payload=json.dumps(payload).encode())
        for key, value in {"type": "event", "message_id": number, "trace_id": 0, "sum": 1, "seq": 0}.items():
            frame.headers.add(key=key, value=str(value))
        with self.changed:
            self.unacknowledged[number] = frame.SerializeToString()
            for connection in self.connections[-1:]:
                connection.send(self.unacknowledged[number])

    def accept(self, invitation):
        if "/verify" in invitation.link and not invitation.link.endswith("?user_code=ABCD&createOnly=true"):
            self.violations.append("the page has offered the person's other apps")
        if invitation.code:
            self.say(invitation.code)

    def say(self, text, quoting=None, sender=PERSON, **more):
        message = {"message_id": f"om_{next(self.ids)}", "chat_type": "p2p", "message_type": "text"}
        message |= {"content": json.dumps({"text": text}), "create_time": str(int(self.clock() * 1000))}
        message |= {"parent_id": quoting.id} if quoting else {}
        self.deliver(
            "im.message.receive_v1", {"sender": {"sender_id": {"open_id": sender}}, "message": message | more}
        )

    def send_picture(self, data, caption=""):
        """With words, it is a post."""
        picture = {"image_key": self.hold_file(data)}
        post = {"title": "", "content": [[{"tag": "img", **picture}], [{"tag": "text", "text": caption}]]}
        self.say(
            "", message_type="post" if caption else "image", content=json.dumps(post if caption else picture)
        )

    def send_file(self, name, data, caption=""):
        self.say(
            "", message_type="file", content=json.dumps({"file_key": self.hold_file(data), "file_name": name})
        )
        if caption:
            self.say(caption)

    def send_voice(self, data):
        self.say("", message_type="audio", content=json.dumps({"file_key": self.hold_file(data)}))

    def tap(self, data, sender=PERSON):
        self.deliver(
            "card.action.trigger", {"operator": {"open_id": sender}, "action": {"value": {"data": data}}}
        )


def read_text(content):
    """A text message has styles, mentions and links. A card's `plain_text` has none."""
    text = re.sub(r"</?(?:[bius]|at)\b[^>]*>", "", json.loads(content)["text"])
    return re.sub(r"\*\*(.+?)\*\*|\[(.*?)\]\(.*?\)", lambda match: match[1] or match[2], text)


def read_card(content):
    card = json.loads(content)
    assert card["config"]["update_multi"]
    text, *rest = card["elements"]
    assert text["text"]["tag"] == "plain_text"
    return text["text"]["content"], {
        b["text"]["content"]: b["value"]["data"] for each in rest for b in each["actions"]
    }
