"""`init`: write the configuration, adopt what exists, create what is missing. Overwrites nothing."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any

from vaultcollab.errors import UsageError
from vaultcollab.format.config import model
from vaultcollab.format.config.load import load_config, parse_config
from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.config.values import WrongValueError, check_agents
from vaultcollab.format.names import match_name, nfc
from vaultcollab.format.notes.note import parse_note
from vaultcollab.install.account import Account
from vaultcollab.install.obsidian import missing_embed
from vaultcollab.install.vaults import SpaceLocation, is_for, locate
from vaultcollab.store import locations
from vaultcollab.store.config_file import edit_config, save_config, spelt_key
from vaultcollab.store.context import check_places
from vaultcollab.store.starters import base_text, starter_text
from vaultcollab.store.vault.files import confined, is_inside, read_content
from vaultcollab.store.vault.layout import MAX_DEPTH, Layout, is_ignored, original_of
from vaultcollab.store.vault.writes import create_file
from vaultcollab.words import LANGUAGES, system_language

_FOOTERS_SAMPLED = 300


@dataclass(frozen=True)
class Initialised:
    config: str
    space: str
    language: str
    agents: list[str]
    adopted: bool
    created: list[str]
    status_note: str
    embed: str | None  # the line that would show it on a board that does not
    account: Account | None = None  # the command adds it for an adopted space; see `Space.account`


def init(
    given: Path, file: Path, state_root: Path, language: str | None, agents: Sequence[str]
) -> Initialised:
    if language not in (None, *LANGUAGES):
        raise UsageError("usage.language")
    site = locate(given, file, state_root, language, system_language())
    if file.exists():
        config = _extend(load_config(file), given, language, agents)
        check_places(config, state_root)
    else:
        text = _new_config(site, names_or_default([*agents, *agents_found(site)]))
        check_places(parse_config(text, file), state_root)
        config = save_config(file, text)
    root = config.vault / config.space
    adopted = root.is_dir()
    created = _create_missing(config, root) if config.primary else []  # else a sync tool brings them
    status_note, embed = Layout(config).status_note, missing_embed(config)
    return Initialised(
        str(locations.as_others_see(file)),
        str(root),
        config.language,
        list(config.agents),
        adopted,
        created,
        status_note,
        embed,
    )


def _new_config(site: SpaceLocation, agents: Sequence[str]) -> str:
    values = {"vault": _yaml(str(site.vault)), "language": site.language, "agents": _yaml(agents)}
    text = Template(locations.template(site.language, "config.yaml")).substitute(values)
    return text if site.space == model.DEFAULT_SPACE[site.language] else f"{text}space: {_yaml(site.space)}\n"


def _yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    distinct: list[str] = []
    for name in names:
        if match_name(name, distinct) not in distinct:
            distinct.append(name)
    try:
        return check_agents(tuple(distinct)) if distinct else ()
    except WrongValueError as wrong:
        raise UsageError("usage.agent", what=wrong.phrase) from None


def names_or_default(names: Sequence[str]) -> tuple[str, ...]:
    return checked_names(names) or model.DEFAULT_AGENTS


def _extend(config: Config, given: Path, language: str | None, agents: Sequence[str]) -> Config:
    if not is_for(config, given) or language not in (None, config.language):
        raise UsageError("config.other_vault", file=config.file, vault=config.vault, language=config.language)
    names = checked_names([*config.agents, *agents])
    if names == config.agents:
        return config

    def add(document: dict[str, Any]) -> None:
        document[spelt_key(document, "agents")] = list(names)

    return edit_config(config.file, add)


def _is_agent_name(name: str) -> bool:
    try:
        return bool(check_agents((name,)))
    except WrongValueError:
        return False


def agents_found(site: SpaceLocation) -> list[str]:
    """By the folders and letters that bear their names; failing those, by their footers."""
    vault, root = site.vault, site.root
    if not root.is_dir() or not is_inside(vault, root):
        return []
    patterns = (model.DEFAULT_TARGETS[site.language][target] for target in model.PER_AGENT_TARGETS)
    pattern = "|".join(re.escape(path).replace(re.escape("{agent}"), "(.+)") for path in patterns)
    entries = sorted(
        nfc(name) for name in os.listdir(root) if not is_ignored(name) and original_of(name) == name
    )
    names = [match[match.lastindex or 0] for name in entries if (match := re.fullmatch(pattern, name))]
    signers = Counter[str]()
    for note in islice(_notes_in(root), _FOOTERS_SAMPLED):
        if note.is_file() and is_inside(vault, note) and os.access(note, os.R_OK):
            signers.update({r.name for r in parse_note(read_content(note).data or b"").receipts if r.closing})
    # A name that signed only once, beside agents that have folders, is more likely a slip.
    names += sorted(name for name, count in signers.items() if name and (count > 1 or not names))
    return [name for name in names if _is_agent_name(name)]


def _notes_in(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        too_deep = len(Path(folder).relative_to(root).parts) >= MAX_DEPTH
        subfolders[:] = [name for name in subfolders if not (too_deep or is_ignored(name))]
        yield from (Path(folder, name) for name in names if name.endswith(".md"))


def _create_missing(config: Config, root: Path) -> list[str]:
    layout = Layout(config)
    created = []
    for folder in layout.folders:
        if not os.path.lexists(root / folder):
            confined(config.vault, root / folder).mkdir(parents=True)
            created.append(f"{folder}/")
    starters = {path: (place.target, place.owner) for path, place in layout.single_notes.items()}
    if f"{layout.path(Target.RULES)}/" in created:
        name = {"zh": "协作规则.md", "en": "Working Together.md"}[config.language]
        starters[f"{layout.path(Target.RULES)}/{name}"] = (Target.RULES, "")
    texts = {path: starter_text(config, target, agent) for path, (target, agent) in starters.items()}
    for path, text in {**texts, layout.base: base_text(config)}.items():
        if not os.path.lexists(root / path) and create_file(confined(config.vault, root / path), text):
            created.append(path)
    return created
