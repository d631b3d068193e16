"""Feishu's long connection, in a process of its own, since the SDK has a global loop and no way to stop.

The child gets the channel on standard input. It prints a line when it has loaded the SDK, and then one
for each event, which it acknowledges once the parent has answered with a line. It ends with the
connection, or with its input.
"""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import NoReturn

from vaultcollab.errors import UsageError
from vaultcollab.extras import command_to_add
from vaultcollab.format.config.model import NO_PROXY, Channel
from vaultcollab.phone.transport.json_document import Document
from vaultcollab.store.journal.outbox import Result

_HANDSHAKE_TIMEOUT = 10
_LONGEST_START = 60  # seconds; the SDK is large, and a cold or busy machine is slow to load it
_STARTED = {"started": True}
_ENDED = {"failure": Result.UNREACHABLE}


def require_sdk() -> None:
    if find_spec("lark_channel") is None:
        raise UsageError("feishu_missing", command=command_to_add("feishu"))


class Socket:
    """The parent's end."""

    def __init__(self, channel: Channel) -> None:
        require_sdk()
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # its tracebacks hold the connection's ticket
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._reports: queue.Queue[Document] = queue.Queue()
        self._started = threading.Event()
        self._owes_acknowledgement = False
        threading.Thread(target=self._collect, name="feishu", daemon=True).start()
        self._tell({"server": channel.url, "token": channel.token, "proxy": channel.proxy})

    def next_report(self, seconds: float) -> Document:
        """It has an `event`, or a `failure`, or nothing if the time ran out."""
        self._started.wait(_LONGEST_START)
        if self._owes_acknowledgement:
            self._tell("stored")
        try:
            report = self._reports.get(timeout=seconds)
        except queue.Empty:
            report = Document()
        self._owes_acknowledgement = bool(report["event"])
        return report

    def close(self) -> None:
        self._child.kill()

    def _tell(self, value: object) -> None:
        with suppress(OSError, ValueError):  # the child has ended, which `_collect` reports
            if self._child.stdin:
                self._child.stdin.write(f"{json.dumps(value)}\n".encode())
                self._child.stdin.flush()

    def _collect(self) -> None:
        with suppress(OSError), self._child as child:  # closing its input fails if a line was left in it
            for line in child.stdout or ():
                if (report := Document.parse(line))["started"].value:
                    self._started.set()
                else:
                    self._reports.put(report)
        self._reports.put(Document(_ENDED))
        self._started.set()


def _report(value: object) -> None:
    print(json.dumps(value), flush=True)


def _fail(result: Result, words: str = "") -> NoReturn:
    _report({"failure": result, "words": words})
    os._exit(0)  # from within the SDK's loop, which would catch anything less


def _await_parent(acknowledged: threading.Semaphore) -> None:
    for _ in sys.stdin:
        acknowledged.release()
    os._exit(0)


def _relay() -> None:
    import lark_channel
    from lark_channel.core.log import logger
    from lark_channel.ws import Client
    from lark_channel.ws.exception import ClientException

    logger.disabled = True  # it prints on standard output, and with the connection's ticket
    given, acknowledged = json.loads(sys.stdin.readline()), threading.Semaphore(0)
    threading.Thread(target=_await_parent, args=[acknowledged], daemon=True).start()

    def pass_on(event: object) -> None:
        _report({"event": json.loads(lark_channel.JSON.marshal(event))})
        acknowledged.acquire()

    handlers = lark_channel.EventDispatcherHandler.builder("", "")
    handlers.register_p2_im_message_receive_v1(pass_on).register_p2_card_action_trigger(pass_on)
    app_id, _, secret = given["token"].partition(":")
    client = Client(
        app_id,
        secret,
        event_handler=handlers.build(),
        domain=given["server"],
        proxy_url=None if given["proxy"] == NO_PROXY else given["proxy"],
        trust_env_proxy=not given["proxy"],
        handshake_timeout=_HANDSHAKE_TIMEOUT,
    )
    client.on_reconnecting = lambda: _fail(Result.UNREACHABLE)  # the parent does that, and sooner
    _report(_STARTED)
    try:
        client.start()
    except ClientException as refusal:
        _fail(Result.MISCONFIGURED, str(refusal))


if __name__ == "__main__":
    _relay()
