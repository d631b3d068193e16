"""Writing a page anew, and keeping all that somebody has typed into it. Pure.

Our part ends in a comment with a hash of each line and property that we wrote. Whatever else is found above
that comment is moved below it, where nothing is ever changed.
"""

import base64
import hashlib
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from vaultcollab.format.notes.header import STYLE, STYLE_KEY, split_header, with_header
from vaultcollab.format.patterns import regex

_SEAL = regex(r"(?m)^<!-- vaultcollab page ([\w\s+/]*+)-->")
_PROPERTY = regex(r"(?m)^(?=[^\s-])")
_HASH_LENGTH = 4
_STYLE = f"{STYLE_KEY}:\n  - {STYLE}"


class Page(NamedTuple):
    properties: dict[str, object]
    body: str


class _Typed(NamedTuple):
    properties: list[str]  # each as it was typed
    above: str
    below: str


def written_over(earlier: str, page: Page, heading: str) -> str:
    """`heading` stands over what is moved. A property that we leave empty is theirs to fill."""
    filled_in = set(map(_key_of, _typed_in(earlier, ()).properties))
    values = {key: value for key, value in page.properties.items() if value or key not in filled_in}
    header, body = split_header(with_header(values, page.body))
    ours = _properties_in(header.raw)
    hashes = dict.fromkeys([*map(_hash_of_a_property, ours), *map(_hash, _lines_with_text(body))])
    typed = _typed_in(earlier, hashes)
    kept = [each for each in typed.properties if _key_of(each) not in values]
    displaced = [each for each in typed.properties if each not in kept]
    style = [] if STYLE_KEY in map(_key_of, kept) else [_STYLE]
    moved = "\n\n".join(filter(None, (*displaced, typed.above)))
    below = [heading if moved and heading not in typed.below else "", typed.below, moved]
    seal = f"<!-- vaultcollab page {''.join(hashes)} -->"
    blocks = ["\n".join(["---", *ours, *style, *kept, "---"]), body.strip(), seal, *below]
    return "\n\n".join(filter(None, blocks)) + "\n"


def typed_into(page: str) -> str:
    typed = _typed_in(page, ())
    properties = (each for each in typed.properties if _key_of(each) != STYLE_KEY)
    return "\n\n".join(filter(None, (typed.above, typed.below, *properties)))


def is_sealed(text: str) -> bool:
    return _SEAL.search(text) is not None


def _typed_in(page: str, also_ours: Collection[str]) -> _Typed:
    header, body = split_header(page)
    seal = _SEAL.search(body)
    above, below = (body[: seal.start()], body[seal.end() :]) if seal else (body, "")
    sealed = re.findall(rf"\S{{{_HASH_LENGTH}}}", "".join(seal[1].split())) if seal else []
    ours = {*sealed, *also_ours, _hash_of_a_property(_STYLE)}
    lines = ("" if _hash(line) in ours else line for line in above.split("\n"))
    return _Typed(
        [each for each in _properties_in(header.raw) if _hash_of_a_property(each) not in ours],
        re.sub(r"\n\s*\n", "\n\n", "\n".join(lines)).strip("\n"),
        below.strip("\n"),
    )


def _properties_in(header: str) -> list[str]:
    inner = "\n".join(header.split("\n")[1:-1])
    return [each.rstrip() for each in _PROPERTY.split(inner) if each.strip()]


def _key_of(written: str) -> str:
    return written.partition(":")[0].strip("\"' ")


def _lines_with_text(text: str) -> Iterable[str]:
    return filter(str.strip, text.split("\n"))


def _hash_of_a_property(written: str) -> str:
    """Obsidian quotes and indents them in its own way when any of them is edited."""
    return _hash(re.sub(r"[\"'\s]", "", written))


def _hash(line: str) -> str:
    digest = hashlib.blake2b(line.rstrip().encode("utf-8", "replace"), digest_size=3).digest()
    return base64.b64encode(digest).decode()
