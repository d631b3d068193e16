"""The manual that the package carries, so that a message can point to it."""

from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.store import locations
from vaultcollab.words import did_you_mean

_EXAMPLE = "config.example.yaml"


class Page(NamedTuple):
    name: str
    file: Path

    @property
    def text(self) -> str:
        return self.file.read_text("utf-8")

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ")


def pages(language: str) -> list[Page]:
    """In English where there is no translation."""
    docs = locations.packaged("docs")
    files = {file.stem: file for file in sorted(docs.glob("*.md"))} | {"config": locations.packaged(_EXAMPLE)}
    translated = {name: docs / language / file.name for name, file in files.items()}
    return [Page(name, translated[name] if translated[name].exists() else files[name]) for name in files]


def page_named(name: str, language: str) -> Page:
    """By its name or its title."""
    known = {word.lower(): page for page in pages(language) for word in (page.title, page.name)}
    if (page := known.get(Path(name.strip().lower()).stem)) is None:
        raise UsageError("not_found.page", name=name, nearest=did_you_mean(name, list(known)))
    return page
