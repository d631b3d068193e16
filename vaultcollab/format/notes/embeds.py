"""The files that a note shows within itself. Pure."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from vaultcollab.format.patterns import regex

# Code comes first, since an embed within it is none.
_EMBED = regex(
    r"^ *```.*?^ *```|`[^`\n]++`"
    r"|!\[\[(?P<linked>[^\[\]|#\n]{1,500}+)[^\[\]\n]{0,200}+\]\]"
    r"|!\[[^\[\]\n]{0,200}+\]\(<?(?P<inline>[^()<>\"\n]{1,500}+)>?(?: ?\"[^\"\n]{0,200}+\")?\)",
    re.MULTILINE | re.DOTALL,
)


def embeds_in(markdown: str) -> list[str]:
    """Their paths, as they are written."""
    return list(dict.fromkeys(filter(None, map(_path_in, _EMBED.finditer(markdown)))))


def with_embeds_replaced(markdown: str, replacement: Callable[[str], str]) -> str:
    """One stays as it is if its path gets an empty replacement."""

    def replaced(match: re.Match[str]) -> str:
        return (replacement(path) if (path := _path_in(match)) else "") or match[0]

    return _EMBED.sub(replaced, markdown)


def _path_in(match: re.Match[str]) -> str:
    return (match["linked"] or unquote(match["inline"] or "")).strip().replace("\0", "")
