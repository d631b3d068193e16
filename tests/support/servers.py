"""Servers on loopback: a phone that records what it is sent, and a real ntfy."""

import base64
import json
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import urllib3

from tests.support.home import eventually
from tests.support.needs import program


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Raw(NamedTuple):
    chunks: Iterable[bytes]
    length: int
    headers: dict = {}


@contextmanager
def http_server(answer, clock=time.time):
    """`answer(path, headers, body)` gives a status, and a JSON value, text or a `Raw`. Yields the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) < length:
                return  # the sender was killed
            status, reply = answer(self.path, self.headers, body)
            if not isinstance(reply, Raw):
                data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
                reply = Raw([data], len(data))
            self.send_response(status)
            for name, value in {"Content-Length": reply.length, **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in reply.chunks:
                self.wfile.write(chunk)

        do_GET = do_PATCH = do_DELETE = do_POST

        def date_time_string(self, _=None):
            return super().date_time_string(clock())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # a sender that hung up
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server.server_port
    finally:
        server.shutdown()
        server.server_close()


class Phone:
    def __init__(self):
        self.messages, self.files = [], {}
        self.status = lambda text: 200
        self.url = ""

    def answer(self, _path, _headers, body):
        fields = json.loads(body)
        text = f"{fields['title']}\n{fields['message']}"
        if (status := self.status(text)) == 200:
            self.messages.append(text)
            self.files |= {
                each["filename"]: base64.b64decode(each["base64"]) for each in fields["attachments"]
            }
        return status, {}

    def heard(self, words):
        return [message for message in self.messages if words in message]


@contextmanager
def phone():
    recorder = Phone()
    with http_server(recorder.answer) as port:
        recorder.url = f"json://127.0.0.1:{port}/"
        yield recorder


class Ntfy:
    def __init__(self, port):
        self.port = port
        self.url = f"ntfy://127.0.0.1:{port}/s3cr3t-topic?mode=private"

    def messages(self, topic="s3cr3t-topic"):
        """Under load, the server now and then answers a poll with an error."""
        retries = urllib3.Retry(5, status_forcelist=[500], backoff_factor=0.1)
        reply = urllib3.request("GET", f"http://127.0.0.1:{self.port}/{topic}/json?poll=1", retries=retries)
        return [json.loads(line) for line in reply.data.splitlines()]


@contextmanager
def ntfy():
    port = free_port()
    command = [program("ntfy"), "serve", "--listen-http", f"127.0.0.1:{port}"]
    command += ["--visitor-request-limit-burst", "100000"]  # tests poll it
    command += ["--base-url", f"http://127.0.0.1:{port}", "--attachment-file-size-limit", "60M"]
    command += ["--visitor-attachment-total-size-limit", "500M"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory() as files,
        subprocess.Popen([*command, "--attachment-cache-dir", files], **quiet) as server,
    ):
        try:
            eventually(lambda: is_listening(port))
            yield Ntfy(port)
        finally:
            server.terminate()
