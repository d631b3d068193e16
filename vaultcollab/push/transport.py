"""Sending one message through apprise, and hearing what the service really said."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import apprise
import requests

from vaultcollab.errors import UsageError
from vaultcollab.notes.markup import one_line
from vaultcollab.push.message import Message
from vaultcollab.push.replies import Outcome, Reply, Result, judge
from vaultcollab.push.services import OTHER, service_of
from vaultcollab.push.urls import scrub, with_parameter

READ_TIMEOUT = 30.0  # at apprise's 4 s, a slow server gets two copies
_LONGEST_REPLY = 64 * 1024
_LONGEST_LINK = 1000


@dataclass
class _Exchange:
    headers: dict[str, str]
    replies: list[Reply] = field(default_factory=list)
    error: Exception | None = None


_exchange: ContextVar[_Exchange | None] = ContextVar("exchange", default=None)


@cache
def _listen() -> None:
    """apprise keeps replies to itself and logs secrets, so overhear the one and silence the other."""
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    send: Callable[..., requests.Response] = requests.Session.send

    def overheard(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> Any:
        if (exchange := _exchange.get()) is None:
            return send(session, request, **options)
        request.headers.update(exchange.headers)
        try:
            response = send(session, request, **options)
        except requests.RequestException as error:
            exchange.error = error
            raise
        if not response.is_redirect:
            text = response.content[:_LONGEST_REPLY].decode("utf-8", "replace")
            exchange.replies.append(
                Reply(response.status_code, text, response.headers.get("Retry-After", ""))
            )
        return response

    requests.Session.send = overheard  # type: ignore[method-assign, assignment]


class Sender:
    def __init__(self, url: str) -> None:
        _listen()
        self.url = url
        self.service = service = service_of(url)
        plugin: Any = apprise.Apprise.instantiate(
            with_parameter(url, "format", service.text_format) if service.text_format else url
        )
        if plugin is None:
            raise UsageError("channel_url")
        # Retrying, pacing and fitting are ours, and `optional` would turn failure into success.
        plugin.retry, plugin.optional = 0, False
        plugin.overflow_mode = apprise.OverflowMode.UPSTREAM
        plugin.interpret_emojis = False
        plugin.socket_read_timeout = max(plugin.socket_read_timeout, READ_TIMEOUT)
        plugin.socket_connect_timeout = max(plugin.socket_connect_timeout, 10)
        if service is OTHER:
            self.service = OTHER._replace(
                name=str(plugin.service_name), size=min(OTHER.size, plugin.body_maxlen)
            )
        else:
            plugin.throttle = lambda *_, **__: None
        self._plugin = plugin

    def send(self, message: Message) -> Outcome:
        link = message.link if len(message.link) <= _LONGEST_LINK else ""
        # apprise would encode ntfy's link twice.
        exchange = _Exchange({"X-Click": link} if link and self.service.name == "ntfy" else {})
        if self.service.name == "Bark":
            self._plugin.click = link or None
        notifier = apprise.Apprise()
        notifier.add(self._plugin)
        token = _exchange.set(exchange)
        try:
            body = message.body.replace("\n", self.service.newline)
            sent = bool(notifier.notify(title=message.title, body=body, body_format="text"))
        finally:
            _exchange.reset(token)
        outcome = self._outcome(sent, exchange)
        length = 80 if outcome.result == Result.ACCEPTED else 300
        return outcome._replace(answer=one_line(scrub(outcome.answer, self.url), length))

    def _outcome(self, sent: bool, exchange: _Exchange) -> Outcome:
        if sent and self.service.read is None:
            return Outcome(
                Result.ACCEPTED, "".join(f"HTTP {reply.status}" for reply in exchange.replies[-1:])
            )
        if exchange.error:
            # Only its kind: the text of such an error holds the URL.
            unanswered = isinstance(exchange.error, requests.ReadTimeout) or "aborted" in str(exchange.error)
            return Outcome(
                Result.UNKNOWN if unanswered else Result.UNREACHABLE, type(exchange.error).__name__
            )
        if not exchange.replies:
            return Outcome(Result.UNREACHABLE)
        outcomes = [judge(reply, self.service.read) for reply in exchange.replies]
        if sent and outcomes[-1].result == Result.ACCEPTED:
            return outcomes[-1]
        refusal = next((outcome for outcome in outcomes if outcome.result != Result.ACCEPTED), None)
        return refusal or outcomes[-1]._replace(
            result=Result.ACCEPTED if self.service.read else Result.FAILED
        )
