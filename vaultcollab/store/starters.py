"""The notes with which a new space begins."""

from functools import lru_cache
from string import Template

from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.notes.note import parse_note
from vaultcollab.store import locations
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import Layout

_WITHOUT_CONTENT = (Target.BOARD, Target.LETTERS, Target.CREDENTIALS)  # they only say what they are for


def starter_text(config: Config, target: Target, agent: str = "") -> str:
    status = f"{config.space}/{Layout(config).status_note.removesuffix('.md')}"
    return Template(_template(config.language, target)).substitute(agent=agent, status=status)


def is_an_empty_starter(config: Config, note: NoteRow) -> bool:
    place = Layout(config).place(note.path) if note.target in _WITHOUT_CONTENT else None
    return place is not None and note.version == _version_of(starter_text(config, place.target, place.owner))


@lru_cache
def _template(language: str, target: Target) -> str:
    return locations.template(language, f"space/{target}.md")


@lru_cache
def _version_of(text: str) -> str:
    return parse_note(text.encode()).version
