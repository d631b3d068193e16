"""What a service's module says of it. As it stands, this is any service that apprise knows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from vaultcollab.connectors.base import Connector, Limits, Result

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
    limits = Limits("apprise", 4000, len)
    plugin = ""  # apprise's module for it, if that is not named after the scheme
    text_format = ""  # apprise's `format`, where its default would let markup through
    newline = "\n"
    volume: Volume | None = None

    def from_webhook(self, url: str) -> str | None:
        for pattern, replacement in self.webhooks:
            if match := re.match(f"https?://{pattern}", url, re.IGNORECASE):
                return match.expand(replacement)
        return None

    def check(self, url: str) -> None:
        """Raises `UsageError` for a URL that would send messages astray."""

    def limits_for(self, url: str) -> Limits:
        return self.limits

    def connect(self, url: str, limits: Limits, proxy: str) -> Connector:
        from vaultcollab.connectors.transport import AppriseConnector

        return AppriseConnector(self, url, limits, proxy)

    def attach_link(self, plugin: object, headers: dict[str, str], link: str) -> None:
        """Make a tap on the next message open the link, where the service can."""


class RepliesInJson(Service, ABC):
    """apprise reports success for several refusals that come inside HTTP 200, so we read them ourselves."""

    @abstractmethod
    def read(self, reply: Fields) -> Result: ...


def by_code(code: object, **meanings: tuple[int, ...]) -> Result:
    found = (Result(name) for name, codes in meanings.items() if str(code) in map(str, codes))
    return next(found, Result.FAILED)
