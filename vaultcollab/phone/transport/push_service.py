"""What the module of a service that only sends says of it. The defaults fit any that apprise knows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.phone.transport.connector import DEFAULT_LIMITS, Limits
from vaultcollab.phone.transport.urls import parameters_of, with_parameter
from vaultcollab.store.journal.outbox import Result

Fields = Mapping[str, object]
KEY = r"((?:[\w-]|\$\{\w+\})+)"  # in a webhook's URL; it may be a variable


class Volume(NamedTuple):
    """The parameter of apprise's that makes a message ring or not. A URL's own value stands for loud."""

    parameter: str
    loud: object
    quiet: object


class PushService:
    schemes: tuple[str, ...] = ()
    webhooks: tuple[tuple[str, str], ...] = ()  # the URL that it shows, without `https://`, and apprise's
    # What a pasted URL's query may hold, with apprise's name for it.
    query: Mapping[str, str] = MappingProxyType({})
    limits = DEFAULT_LIMITS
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

    def adjust(self, plugin: object) -> None:
        """Mend what apprise gets wrong."""

    def attach_link(self, plugin: object, headers: dict[str, str], link: str) -> None:
        """Make a tap on the next message open the link, where the service can."""


class RepliesInJson(PushService, ABC):
    """apprise reports success for several refusals that come inside HTTP 200, so we read them ourselves."""

    @abstractmethod
    def read(self, reply: Fields) -> Result: ...


def dropped(*names: str) -> dict[str, str]:
    """For `Service.query`: those that the URL's pattern takes itself, or that are only a sample message."""
    return dict.fromkeys(names, "")


def by_code(code: object, **meanings: tuple[int, ...]) -> Result:
    found = (Result(name) for name, codes in meanings.items() if str(code) in map(str, codes))
    return next(found, Result.FAILED)
