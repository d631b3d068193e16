"""A chat service on loopback, with the person's phone at its other end."""

import itertools
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.home import eventually
from tests.support.servers import http_server


@dataclass
class Sent:
    id: str
    text: str  # as the phone shows it
    buttons: dict = field(default_factory=dict)  # data by label
    is_loud: bool = True
    source: str = ""  # as it was sent, where that differs
    at: float = 0
    live: tuple = ()  # the words that a tap would act on


class ChatApp:
    token = None
    hold = 25  # seconds at most for a poll

    def __init__(self, clock=time.time):
        self.clock = clock
        self.messages = []
        self.violations = []  # what the real service would have refused
        self.forced = None  # the answer to every request
        self.is_stuck = False
        self.changed = threading.Condition()
        self.ids = itertools.count(1)

    @contextmanager
    def running(self):
        with http_server(self._answer, self.clock) as port:
            self.server = f"http://127.0.0.1:{port}"
            try:
                yield self
            finally:
                with self.changed:
                    self.hold, self.is_stuck = 0, False
                    self.changed.notify_all()

    def _answer(self, path, headers, body):
        with self.changed:
            self.changed.wait_for(lambda: not self.is_stuck)
            return self.forced or self.answer(path, headers, body)

    def refuse(self, why, answer):
        self.violations.append(why)
        return answer

    def pair(self, home, **settings):
        self.paired = home.space.pair(
            self.service, self.accept, token=self.token, server=self.server, **settings
        )
        return self

    def heard(self, words):
        return [message for message in self.messages if words in message.text]

    def awaited(self, words, seconds=60):
        return eventually(lambda: self.heard(words), seconds)[-1]

    @property
    def last(self):
        return self.messages[-1]
