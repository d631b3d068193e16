"""A model on loopback whose every answer the test gives."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.hosts.wire import BY_ENDING, Refusal, texts_in

_PATIENCE = 120  # it only ends a failing test


class Request:
    def __init__(self, api, body):
        self.api, self.tools = api, api.tools(body)
        self.history = body[api.history]
        self.text = "\n".join(texts_in(self.history))
        self.whole = "\n".join(texts_in(body))  # with the system prompt and the tools
        self.answers = queue.Queue()


class Model:
    def __init__(self):
        self.waiting = queue.Queue()
        self.latest = None
        self.only_answer = None
        self.answered = 0  # requests, without those for a title or the like
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.daemon_threads, server.model = True, self
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"

    def prompted(self):
        """Waits for the host's next request, and returns its whole conversation."""
        self.latest = self.waiting.get(timeout=_PATIENCE)
        return self.latest.text

    def answer_everything(self, answer):
        """With a text or a refusal, until this is called with None."""
        self.only_answer = answer

    def refuse(self, refusal):
        """This request, and all that follow."""
        self.answer_everything(refusal)
        self.say(refusal)

    def say(self, text):
        """It ends the turn."""
        self.latest.answers.put(text)

    def use(self, call, meanwhile=lambda: None):
        """Returns what the conversation has gained by that tool call."""
        known = len(self.latest.history)
        self.latest.answers.put(call)
        meanwhile()
        self.prompted()
        return "\n".join(texts_in(self.latest.history[known:]))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, path = self.server.model, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        api = next((api for ending, api in BY_ENDING.items() if path.endswith(ending)), None)
        if api is None:
            self.reply(404, "application/json", "{}")
        elif not (request := Request(api, body)).tools:  # a title, a summary or the like
            self.answer(api, body, "{}")
        elif model.only_answer:
            self.answer(api, body, model.only_answer)
        else:
            model.waiting.put(request)
            self.answer(api, body, request.answers.get())

    def answer(self, api, body, said):
        if isinstance(said, Refusal):
            self.reply(said.status, "application/json", json.dumps(said.body), said.headers)
        else:
            self.server.model.answered += said != "{}"
            self.reply(200, "text/event-stream", api.answer(body, said))

    def reply(self, status, kind, text, headers=()):
        self.send_response(status)
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(text.encode()),
            **dict(headers),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
