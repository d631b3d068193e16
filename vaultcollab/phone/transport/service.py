"""What a service's module says of it. As it stands, this is any service that apprise knows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import unquote

from vaultcollab.errors import UsageError
from vaultcollab.format.secrets import MASK, mask
from vaultcollab.phone.transport.messages import Connector, Limits
from vaultcollab.store.journal.outbox import Result

Fields = Mapping[str, object]
KEY = r"((?:[\w-]|\$\{\w+\})+)"  # in a webhook's URL; it may be a variable


class Volume(NamedTuple):
    """The parameter of apprise's that makes a message ring or not. A URL's own value stands for loud."""

    parameter: str
    loud: object
    quiet: object


class Service:
    schemes: tuple[str, ...] = ()
    webhooks: tuple[tuple[str, str], ...] = ()  # the URL that it shows, without `https://`, and apprise's
    # What a pasted URL's query may hold, with apprise's name for it.
    query: Mapping[str, str] = MappingProxyType({})
    limits = Limits("apprise", 4000, len)
    plugin = ""  # apprise's module for it, if that is not named after the scheme
    text_format = ""  # apprise's `format`, which the escaping is for. Without one, apprise converts the text
    volume: Volume | None = None

    def from_webhook(self, url: str) -> str | None:
        for pattern, replacement in self.webhooks:
            if match := re.match(f"https?://{pattern}", url, re.IGNORECASE):
                return self._with_query_of(url, match.expand(replacement))
        return None

    def _with_query_of(self, pasted: str, url: str) -> str:
        for name, value in parameters_of(pasted):
            if own_name := self.query.get(name):
                url = with_parameter(url, own_name, value)
        return url

    def check_pasted(self, url: str) -> None:
        """Raises `UsageError` rather than drop a part of the URL that the service showed."""
        if lost := [name for name, _ in parameters_of(url) if name not in self.query]:
            raise UsageError("channel_url.parameter", name=lost[0][:20])

    def check(self, url: str) -> None:
        """Raises `UsageError` for a URL that would send messages astray."""

    def limits_for(self, url: str) -> Limits:
        return self.limits

    def connect(self, url: str, limits: Limits, proxy: str) -> Connector:
        from vaultcollab.phone.transport.apprise_sender import AppriseConnector

        return AppriseConnector(self, url, limits, proxy)

    def adjust(self, plugin: object) -> None:
        """Mend what apprise gets wrong."""

    def attach_link(self, plugin: object, headers: dict[str, str], link: str) -> None:
        """Make a tap on the next message open the link, where the service can."""


class RepliesInJson(Service, ABC):
    """apprise reports success for several refusals that come inside HTTP 200, so we read them ourselves."""

    @abstractmethod
    def read(self, reply: Fields) -> Result: ...


def dropped(*names: str) -> dict[str, str]:
    """For `Service.query`: those that the URL's pattern takes itself, or that are only a sample message."""
    return dict.fromkeys(names, "")


def by_code(code: object, **meanings: tuple[int, ...]) -> Result:
    found = (Result(name) for name, codes in meanings.items() if str(code) in map(str, codes))
    return next(found, Result.FAILED)


def parameters_of(url: str) -> list[tuple[str, str]]:
    """Names in lower case, and values still encoded."""
    pairs = (pair.partition("=") for pair in url.partition("?")[2].split("&") if pair)
    return [(name.lower(), value) for name, _, value in pairs]


def names_a_recipient(url: str) -> bool:
    """In its path or as `to`. A variable after the last `@` may hold one."""
    place = url.partition("://")[2].partition("?")[0]
    in_query = any(name == "to" and value for name, value in parameters_of(url))
    return bool(place.partition("/")[2].strip("/")) or in_query or "${" in place.rpartition("@")[2]


def with_parameter(url: str, name: str, value: str) -> str:
    place, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not pair.lower().startswith(f"{name.lower()}=")]
    return f"{place}?{'&'.join([*kept, f'{name}={value}'])}"


def scrub(text: str, url: str) -> str:
    """A service's answer without any part of the URL. An ntfy topic is a password, however short."""
    place, _, query = url.partition("://")[2].partition("?")
    values = [value for pair in query.split("&") if len(value := pair.partition("=")[2]) >= 8]
    parts = {form for part in (*re.split("[/:@,]", place), *values) for form in (part, unquote(part))}
    text = re.sub(r'("(?:topic|access_token)": ")[^"]*', rf"\1{MASK}", text)
    return mask(text, [part for part in parts if len(part) >= 4])
