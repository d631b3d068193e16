"""A chat service on loopback, with the person's phone at its other end."""

import itertools
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support.home import eventually
from tests.support.servers import Raw, http_server


class File(NamedTuple):
    name: str  # empty for a picture, where the service gives that none
    data: bytes
    is_a_picture: bool


def form_in(headers, body):
    """A field with a file has its name and its bytes."""
    boundary = headers["Content-Type"].partition("boundary=")[2].encode()
    fields = {}
    for part in body.split(b"--" + boundary)[1:-1]:
        heading, _, data = part[:-2].partition(b"\r\n\r\n")
        name, file = re.search(r'; name="(\w+)"(?:; filename="(.*?)")?', heading.decode()).groups()
        fields[name] = (file, data) if file else data.decode()
    return fields


@dataclass
class Sent:
    id: str
    text: str  # as the phone shows it
    buttons: dict = field(default_factory=dict)  # data by label
    is_loud: bool = True
    source: str = ""  # as it was sent, where that differs
    at: float = 0
    live: tuple = ()  # the words that a tap would act on
    file: File | None = None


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
        self.held_files, self.fetched = {}, []
        self.files_flow = threading.Event()  # else a download stops halfway
        self.files_flow.set()
        self.cuts_files = False
        self.typing = []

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
                self.files_flow.set()

    def _answer(self, path, headers, body):
        with self.changed:
            self.changed.wait_for(lambda: not self.is_stuck)
            return self.forced or self.answer(path, headers, body)

    def refuse(self, why, answer):
        self.violations.append(why)
        return answer

    def hold_file(self, data):
        self.held_files[key := f"file{next(self.ids)}"] = data
        return key

    def serve_file(self, key):
        def halves(data):
            yield data[: len(data) // 2]
            self.files_flow.wait()
            yield b"" if self.cuts_files else data[len(data) // 2 :]

        self.fetched.append(key)
        data = self.held_files.get(key)
        return (404, "not found") if data is None else (200, Raw(halves(data), len(data)))

    @property
    def files(self):
        return [message.file for message in self.messages if message.file]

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
