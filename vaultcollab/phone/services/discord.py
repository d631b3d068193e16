"""Discord: a channel's webhook."""

import re
from collections.abc import Sequence
from typing import Any

from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.escaping import WIDE_SPACE, Escaping, as_markdown
from vaultcollab.phone.transport.push_service import PushService


def _with_backslashes(line: str) -> str:
    return re.sub(r"[\\`*_~|\[\]<>]|&(?=#?\w+;)|^[-+#]|(?<=\d)\.(?= )", r"\\\g<0>", line)


def _body(text: str, code: Sequence[str]) -> str:
    if "```" in text:  # which would end a fence of any length, even within a line
        return "\n".join(map(_with_backslashes, text.split("\n")))
    return as_markdown(text, code, _with_backslashes, "\n")


class Discord(PushService):
    schemes = ("discord",)
    limits = Limits("Discord", 1000, len, escaping=Escaping(_with_backslashes, _body, WIDE_SPACE))
    text_format = "markdown"

    def adjust(self, plugin: Any) -> None:
        """A mention in an embed calls nobody, but apprise would copy it to where it does."""
        pings_for = plugin.ping_payload
        plugin.ping_payload = lambda *_: pings_for(" ".join(plugin.ping or ()))
        plugin.fields = False  # or it would make sections of what looks like a heading
