"""The notes that a text links to. Pure.

A link on the person's card opens its note to the agents. So where an agent's words go onto such a card,
each link is *disowned* by an invisible sign after it, which Obsidian passes over.
"""

import re
from urllib.parse import unquote

from vaultcollab.format.patterns import regex

_DISOWNED = "\u2060"
# Code and a chat's files come first, since neither is a link.
_LINK = regex(
    r"^ *```.*?^ *```|`[^`\n]++`|📎 !\[\[[^\[\]\n]{1,700}+\]\]"
    r"|\[\[(?P<linked>[^\[\]|#\\\n]{1,500}+)[^\[\]\n]{0,200}+\]\]"
    r"|(?<!\\)\[[^\[\]\n]{0,200}+\]\(<?(?P<inline>[^()<>#:\n]{1,500}+)[^()\n]{0,200}+\)",
    re.MULTILINE | re.DOTALL,
)


def links_in(markdown: str) -> list[str]:
    """Their paths, as they are written."""
    owned = (match for match in _LINK.finditer(markdown) if not markdown.startswith(_DISOWNED, match.end()))
    return list(dict.fromkeys(filter(None, map(_path_in, owned))))


def with_links_disowned(markdown: str) -> str:
    return _LINK.sub(lambda match: match[0] + _DISOWNED * bool(_path_in(match)), markdown)


def _path_in(match: re.Match[str]) -> str:
    is_an_address = match["inline"] and "://" in match[0].rpartition("](")[2]
    return "" if is_an_address else (match["linked"] or unquote(match["inline"] or "")).strip()
