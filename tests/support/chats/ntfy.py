"""The ntfy app, on a real server."""

import urllib.request
from contextlib import contextmanager

from tests.support import servers
from tests.support.chats.base import ChatApp, Sent


class NtfyApp(ChatApp):
    service = "ntfy"

    def __init__(self):
        self.violations = []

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
            )
            for each in self._ntfy.messages(self._topic)
        ]

    def accept(self, invitation):
        self._topic, self.replies = invitation.link.rpartition("/")[2], invitation.replies
        self.tap(*self.last.buttons.values())

    def say(self, text, headers=None):
        urllib.request.urlopen(urllib.request.Request(self.replies, text.encode(), headers or {})).close()

    def tap(self, action):
        url, body = action
        urllib.request.urlopen(url, body.encode()).close()
