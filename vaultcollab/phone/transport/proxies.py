"""Sending through a channel's proxy, and saying so when that fails."""

from typing import Any
from urllib.request import getproxies

import requests
from urllib3.exceptions import ReadTimeoutError

from vaultcollab.format.config.model import NO_PROXY
from vaultcollab.phone.transport.messages import Outcome
from vaultcollab.store.journal.outbox import Result


def proxy_options(proxy: str) -> dict[str, Any]:
    """For a call of requests. None overrides what the environment names."""
    url = None if proxy == NO_PROXY else proxy
    return {"proxies": dict.fromkeys(("http", "https", "all"), url)} if proxy else {}


def outcome_of_error(error: Exception, proxy: str) -> Outcome:
    """Only its kind: the text of such an error holds the URL."""
    is_unanswered = isinstance(error, requests.ReadTimeout | ReadTimeoutError) or "aborted" in str(error)
    blames_a_proxy = isinstance(error, requests.exceptions.ProxyError) or "SOCKS" in str(error)
    inherited = (
        next(filter(None, map(getproxies().get, ("https", "http", "all"))), "") if blames_a_proxy else ""
    )
    answer = f"{type(error).__name__}{through(proxy or inherited)}"
    return Outcome(Result.UNKNOWN if is_unanswered else Result.UNREACHABLE, answer)


def through(proxy: str) -> str:
    """Without its password."""
    place = proxy.rpartition("://")[2].rpartition("@")[2].rstrip("/")
    return "" if proxy in ("", NO_PROXY) else f" (proxy {place})"
