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
    layout = Layout(config)
    status, base = (
        f"{config.space}/{name}" for name in (layout.status_note.removesuffix(".md"), layout.base)
    )
    return Template(_template(config.language, target)).substitute(agent=agent, status=status, base=base)


def is_an_empty_starter(config: Config, note: NoteRow) -> bool:
    """A board may be from before it had the base."""
    if note.target not in _WITHOUT_CONTENT or (place := Layout(config).place(note.path)) is None:
        return False
    text = starter_text(config, place.target, place.owner)
    return note.version in map(_version_of, (text, text.replace(f"{base_embed(config)}\n\n", "")))


def base_text(config: Config) -> str:
    text = locations.template(config.language, "space/tasks.base")
    return Template(text).substitute(folder=Layout(config).pages_folder)


def base_embed(config: Config) -> str:
    return f"![[{config.space}/{Layout(config).base}]]"


def version_of_the_first_rules(config: Config) -> str:
    return _version_of(starter_text(config, Target.RULES))


@lru_cache
def _template(language: str, target: Target) -> str:
    return locations.template(language, f"space/{target}.md")


@lru_cache
def _version_of(text: str) -> str:
    return parse_note(text.encode()).version
