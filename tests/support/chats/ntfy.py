"""The ntfy app, on a real server."""

import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.support import servers
from tests.support.chats.base import ChatApp, File, Sent


class NtfyApp(ChatApp):
    service = "ntfy"

    def __init__(self):
        self.violations, self._files = [], {}

    @contextmanager
    def running(self):
        with servers.ntfy() as self._ntfy:
            self.server = f"http://127.0.0.1:{self._ntfy.port}"
            yield self

    @property
    def messages(self):
        return [
            Sent(
                each["id"],
                "\n".join(filter(None, (each.get("title"), each["message"]))),
                {action["label"]: (action["url"], action["body"]) for action in each.get("actions", ())},
                each["priority"] > 3,
                file=self._file(**each["attachment"]) if "attachment" in each else None,
            )
            for each in self._ntfy.messages(self._topic)
        ]

    def _file(self, name, type, url, **_):
        if url not in self._files:
            with urllib.request.urlopen(url) as response:
                self._files[url] = File(name, response.read(), type.startswith("image/"))
        return self._files[url]

    def accept(self, invitation):
        self._topic, self.replies = invitation.link.rpartition("/")[2], invitation.replies
        self.tap(*self.last.buttons.values())

    def say(self, text, headers=None):
        urllib.request.urlopen(urllib.request.Request(self.replies, text.encode(), headers or {})).close()

    def send_file(self, name, data, caption=""):
        query = urlencode({"filename": name, "message": caption})
        urllib.request.urlopen(urllib.request.Request(f"{self.replies}?{query}", data, method="PUT")).close()

    def send_picture(self, data, caption=""):
        self.send_file("screenshot.png", data, caption)

    def tap(self, action):
        url, body = action
        urllib.request.urlopen(url, body.encode()).close()
