"""A proxy, as people write it. Pure."""

import re
import unicodedata

from vaultcollab.config.model import NO_PROXY, VARIABLE

_PROXY = re.compile(r"(?:(\w+)://)?((?:[^\s/]+@)?(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?)/?")
# The proxy looks names up: where one is needed, the local answer is often false.
_SCHEMES = {"http": "http", "https": "https", **dict.fromkeys(("socks", "socks5", "socks5h"), "socks5h")}


def may_be_a_proxy(given: str) -> bool:
    """One with a variable in it can be judged only when it is used."""
    return bool(VARIABLE.search(given) or proxy_url(given))


def proxy_url(given: str) -> str | None:
    """Its URL or `NO_PROXY`; None if it is neither."""
    text = unicodedata.normalize("NFKC", given).strip()
    if text.lower() in (NO_PROXY, "direct", "no", "off", "false"):
        return NO_PROXY
    match = _PROXY.fullmatch(text)
    if match is None or not (match[1] or match[3]) or int(match[3] or 0) > 65535:
        return None
    scheme = _SCHEMES.get((match[1] or "http").lower())
    return scheme and f"{scheme}://{match[2]}"
