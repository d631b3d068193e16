"""The language, the vault, and its space."""

from __future__ import annotations

from enum import Enum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vaultcollab.interface.cli.account import in_words
from vaultcollab.interface.cli.wizard.dialogue import Dialogue, uninterrupted
from vaultcollab.interface.space import Space

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Account, SpaceLocation

_LANGUAGES = {"中文": "zh", "English": "en"}


class Missing(Enum):
    """Why the configured space is not there."""

    MOVED = "moved"
    AWAY = "away"
    DELETED = "deleted"


def greet(dialogue: Dialogue, language: str | None) -> None:
    terminal = dialogue.terminal
    if not (language or terminal.is_set_up):
        own = next(name for name, code in _LANGUAGES.items() if code == terminal.language)
        terminal.language = dialogue.choose("语言 / Language", _LANGUAGES, default=own)
    dialogue.tell("greeting")


def choose(dialogue: Dialogue) -> SpaceLocation | None:
    """None if the person names no vault."""
    return _configured_site(dialogue) if dialogue.terminal.is_set_up else _ask_for_site(dialogue)


def _configured_site(dialogue: Dialogue) -> SpaceLocation | None:
    space = dialogue.space
    if not space.root.is_dir() and not _settle_missing_space(dialogue):
        return None
    dialogue.tell("vault.kept", vault=space.vault, config=dialogue.terminal.config_file)
    return space.location


def _settle_missing_space(dialogue: Dialogue) -> bool:
    """Returns whether to go on. An empty space in its place would look as if everything were deleted."""
    space = dialogue.space
    choices = {dialogue.say(f"missing.{each.value}"): each for each in Missing}
    while not space.root.is_dir():
        match dialogue.choose(dialogue.say("missing", folder=space.root), choices):
            case Missing.MOVED:
                if folder := _ask_for_folder(dialogue, "missing.where"):
                    dialogue.attempt(partial(space.follow_vault, folder))
            case Missing.AWAY:
                return False
            case Missing.DELETED:
                return True
    return True


def _ask_for_site(dialogue: Dialogue) -> SpaceLocation | None:
    terminal = dialogue.terminal
    locate = partial(Space.locate, language_if_new=terminal.language, state_dir=terminal.state_dir)
    while folder := _ask_for_folder(dialogue, "vault.which"):
        site = dialogue.attempt(partial(locate, folder, terminal.config))
        if site and (folder.exists() or dialogue.confirm(dialogue.say("vault.create", folder=folder))):
            if site.language != terminal.language:
                dialogue.tell("vault.other_language")
            return site
    return None


def _ask_for_folder(dialogue: Dialogue, question: str) -> Path | None:
    vaults = Space.known_vaults(dialogue.terminal.language)
    known: dict[str, Path | None] = {str(vault): vault for vault in vaults}
    chosen = (
        dialogue.choose(dialogue.say(question), known | {dialogue.say("vault.other"): None})
        if known
        else None
    )
    return chosen or dialogue.folder(dialogue.say("vault.path"))


def adopt_or_create(dialogue: Dialogue, site: SpaceLocation, agents: list[str]) -> None:
    terminal, is_first_time = dialogue.terminal, not dialogue.terminal.is_set_up
    with uninterrupted():
        made = Space.init(
            site.chosen, terminal.config, language=site.language, agents=agents, state_dir=terminal.state_dir
        )
    terminal.reopen()
    if is_first_time:
        key = "init.adopted" if made.adopted else "init.created"
        terminal.tell(terminal.say(key, space=made.space, agents=", ".join(made.agents), config=made.config))
    if made.adopted and made.created:
        terminal.tell(terminal.say("init.added", paths=made.created))
    if made.adopted:
        with terminal.progress() as progress:
            account = dialogue.space.account(progress=progress)
        if is_first_time:
            terminal.tell(in_words(terminal, account))
        _start_from_this_week(dialogue, account, by_default=is_first_time)


def _start_from_this_week(dialogue: Dialogue, account: Account, *, by_default: bool) -> None:
    if not account.backlog:
        return
    dialogue.tell("backlog", count=max(account.backlog.values()))
    if dialogue.confirm(dialogue.say("backlog.question"), default=by_default):
        with uninterrupted():
            for agent in account.backlog:
                dialogue.space.ack_all(agent, before=account.BACKLOG_AGE, footer=False)
        dialogue.tell("backlog.done")
