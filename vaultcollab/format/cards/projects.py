"""Which projects a text names. Pure."""

import re
import unicodedata
from collections.abc import Collection

from vaultcollab.format.names import NAMES_OF_NO_PROJECT, NO_PROJECT, any_name, comparable

_SEARCHED = 20_000  # characters


def projects_in(text: str, projects: Collection[str]) -> list[str]:
    """A Latin name must stand whole, and a longer name hides one that is part of it."""
    spellings = {comparable(name): name for name in projects}
    plain = unicodedata.normalize("NFKC", text[:_SEARCHED]).casefold()
    found = (
        re.findall(rf"(?:(?<![a-z0-9])|(?=[^\x00-\x7f]))(?:{any_name(projects)})", plain) if projects else []
    )
    return list(dict.fromkeys(spellings[comparable(name)] for name in found))


def project_meant_by(value: str, projects: Collection[str]) -> str | None:
    """By a card's value, which may be a link or have a remark. `NO_PROJECT`, or None if it is unclear."""
    opening = re.split(r"[(（|]", value, maxsplit=1)[0]
    opening = opening.rpartition("/")[2] if opening.count("[[") == 1 else opening
    known = {comparable(name): name for name in projects} | dict.fromkeys(NAMES_OF_NO_PROJECT, NO_PROJECT)
    bare = (comparable(text).strip("#*`\"'“”「」《》【】.。") for text in (value, opening))
    names = (name for text in bare for name in (text, text.removesuffix("项目").removesuffix("project")))
    return known.get(comparable(value)) or next((known[name] for name in names if name in known), None)


def opening_project(words: str, projects: Collection[str]) -> tuple[str | None, str]:
    """The one that they open with, set apart like a label, and the rest."""
    # A space sets it apart only beside Chinese: "blog needs a feed" is a sentence.
    space = r"(?<=[^\x00-\x7f])\s++|\s++(?=[\d: ]*+[^\x00-\x7f])"
    label = rf"[\[【]?({any_name(projects)})(?:[\]】]\s*+|\s*+[:：,，]\s*+|{space})(?=\S)"
    match = re.match(label, words, re.IGNORECASE) if projects else None
    return (project_meant_by(match[1], projects), words[match.end() :]) if match else (None, words)
