"""Sending one message through apprise, and hearing what the service really said."""

import logging
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import apprise
import requests

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import NO_PROXY
from vaultcollab.format.text import one_line
from vaultcollab.mail.attachments import MEGABYTE
from vaultcollab.phone.transport.connector import DEFAULT_LIMITS, Limits
from vaultcollab.phone.transport.http_responses import Response, judge
from vaultcollab.phone.transport.messages import Message, Outcome, Upload
from vaultcollab.phone.transport.proxies import outcome_of_error, proxy_options
from vaultcollab.phone.transport.push_service import PushService, RepliesInJson
from vaultcollab.phone.transport.urls import scrub, with_parameter
from vaultcollab.store.journal.outbox import Result

READ_TIMEOUT = 30.0  # at apprise's 4 s, a slow server gets two copies
_LONGEST_REPLY = 64 * 1024
_LONGEST_LINK = 1000
_LARGEST_FILE = 5 * MEGABYTE  # apprise holds several copies of one in memory


@dataclass
class _Exchange:
    """All that passes over HTTP for one message."""

    proxy: str
    headers: dict[str, str] = field(default_factory=dict)
    replies: list[Response] = field(default_factory=list)
    error: Exception | None = None

    def request(self, send: Callable[..., requests.Response], *arguments: Any, **options: Any) -> Any:
        options["headers"] = {**(options.get("headers") or {}), **self.headers}
        try:
            response = send(*arguments, **options | proxy_options(self.proxy))
        except requests.RequestException as error:
            self.error = error
            raise
        text = response.content[:_LONGEST_REPLY].decode("utf-8", "replace")
        self.replies.append(Response(response.status_code, text, response.headers.get("Retry-After", "")))
        return response


_exchange: ContextVar[_Exchange | None] = ContextVar("exchange", default=None)


class _OverheardRequests:
    """What apprise's modules get in place of `requests`. It offers no hook, and keeps replies to itself."""

    def __getattr__(self, name: str) -> object:
        exchange, real = _exchange.get(), getattr(requests, name)
        sends = name in ("get", "post", "put", "patch", "delete", "request")
        return partial(exchange.request, real) if exchange and sends else real


def _overhear_apprise() -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith("apprise.plugins.") and vars(module).get("requests") is requests:
            vars(module)["requests"] = _OverheardRequests()


def _sends_by_http(plugin: object) -> bool:
    modules = (sys.modules[kind.__module__] for kind in type(plugin).__mro__)
    return any(isinstance(vars(module).get("requests"), _OverheardRequests) for module in modules)


def _load_plugin(url: str, module_name: str) -> Any:
    """apprise itself would load all of its plugins, which take 18 MB, to find one."""
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)  # they log secrets
    scheme = url.partition("://")[0].lower()
    plugin_class = _plugin_class(scheme, module_name) if scheme.isalnum() else None
    if plugin_class is None:
        plugin = apprise.Apprise.instantiate(url)
    else:
        try:
            fields = plugin_class.parse_url(url.replace("/#", "/%23"))
            plugin = plugin_class(**fields) if fields and plugin_class.enabled else None
        except Exception:  # noqa: BLE001 (whatever it is, its text may hold the URL)
            raise UsageError("channel_url") from None
    if plugin is None:
        raise UsageError("channel_url")
    return plugin


def _plugin_class(scheme: str, module_name: str) -> Any:
    plain = scheme.removesuffix("s")  # which stands for TLS
    for name in filter(None, (module_name, scheme, plain, f"custom_{plain}")):
        if find_spec(f"apprise.plugins.{name}"):
            for found in vars(import_module(f"apprise.plugins.{name}")).values():
                is_plugin = isinstance(found, type) and issubclass(found, apprise.NotifyBase)
                if is_plugin and scheme in found.schemas(found):
                    return found
    return None


def _attachment(upload: Upload) -> Any:
    """Not by its path alone, which apprise would read as a URL."""
    return import_module("apprise.attachment.file").AttachFile(
        str(upload.file), name=upload.name, mimetype=upload.media_type
    )


class AppriseConnector:
    def __init__(self, service: PushService, url: str, limits: Limits, proxy: str) -> None:
        self._service = service
        self._proxy = proxy
        self._url = url
        self._read = service.read if isinstance(service, RepliesInJson) else None
        formatted = with_parameter(url, "format", service.text_format) if service.text_format else url
        self._plugin = plugin = _load_plugin(formatted, service.plugin)
        _overhear_apprise()
        service.adjust(plugin)
        if proxy not in ("", NO_PROXY) and not _sends_by_http(plugin):
            raise UsageError("channel_url.proxy_unused")
        # Retrying, pacing and fitting are ours, and `optional` would turn failure into success.
        plugin.retry, plugin.optional = 0, False
        plugin.overflow_mode = apprise.OverflowMode.UPSTREAM
        plugin.interpret_emojis = False
        plugin.socket_read_timeout = max(plugin.socket_read_timeout, READ_TIMEOUT)
        plugin.socket_connect_timeout = max(plugin.socket_connect_timeout, 10)
        if limits is DEFAULT_LIMITS:
            limits = limits._replace(name=str(plugin.service_name), size=min(limits.size, plugin.body_maxlen))
        else:
            plugin.throttle = lambda *_, **__: None
        self.limits = limits._replace(largest_file=_LARGEST_FILE * bool(plugin.attachment_support))
        self._volume = volume = service.volume
        if volume and re.search(f"[?&]{volume.parameter}=", url, re.IGNORECASE):
            self._volume = volume._replace(loud=getattr(plugin, volume.parameter))

    def send(self, message: Message) -> Outcome:
        exchange = _Exchange(self._proxy)
        link = message.link if len(message.link) <= _LONGEST_LINK else ""
        self._service.attach_link(self._plugin, exchange.headers, link)
        if volume := self._volume:
            setattr(self._plugin, volume.parameter, volume.loud if message.is_loud else volume.quiet)
        notifier = apprise.Apprise()
        notifier.add(self._plugin)
        token = _exchange.set(exchange)
        try:
            escaped, text_format = self.limits.escaped(message), self._service.text_format or "text"
            attach = _attachment(message.upload) if message.upload else None
            sent = bool(
                notifier.notify(
                    title=escaped.title, body=escaped.body, body_format=text_format, attach=attach
                )
            )
        finally:
            _exchange.reset(token)
        if exchange.error and not (sent and self._read is None):
            return outcome_of_error(exchange.error, self._proxy)
        outcome = self._outcome(sent, exchange)
        length = 80 if outcome.result is Result.ACCEPTED else 300
        return outcome._replace(answer=one_line(scrub(outcome.answer, self._url), length))

    def _outcome(self, sent: bool, exchange: _Exchange) -> Outcome:
        if sent and self._read is None:
            return Outcome(
                Result.ACCEPTED, "".join(f"HTTP {reply.status}" for reply in exchange.replies[-1:])
            )
        if not exchange.replies:
            return Outcome(Result.UNREACHABLE)
        outcomes = [judge(reply, self._read) for reply in exchange.replies]
        if sent and outcomes[-1].result is Result.ACCEPTED:
            return outcomes[-1]
        refusal = next((outcome for outcome in outcomes if outcome.result is not Result.ACCEPTED), None)
        return refusal or outcomes[-1]._replace(result=Result.ACCEPTED if self._read else Result.FAILED)
