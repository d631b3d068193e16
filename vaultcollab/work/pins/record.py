"""Pins, as they stand in a review's card. Pure."""

import json
import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.format.text import printable
from vaultcollab.store import locations

_FENCE = "```json pins"
_OBJECT = "[0-9a-f]{40,64}"
SEALED = "sealed:"  # begins what stands for the id of a secret file's blob
_BLOB = f"(?:{SEALED})?{_OBJECT}|-"
_CHANGE = regex(rf"(\d{{6}}) ({_BLOB}) ({_BLOB}) \+(\d{{1,12}}) -(\d{{1,12}})")
SUBMODULE, PLAIN_FILE = "160000", "100"  # a mode, and how two others begin


class Rules(IntEnum):
    """By which files are chosen and hashed. A stored review is checked by its own."""

    FIRST = 1  # they pass over links, and over dotfiles in the space
    CURRENT = 2


class Change(NamedTuple):
    """Of one file, in git's terms."""

    mode: str
    was: str  # the id of its blob; empty for a new file
    now: str  # empty for a deleted one
    added: int = 0  # lines
    removed: int = 0

    @property
    def is_sealed(self) -> bool:
        """It is of a secret file, whose text is shown to nobody."""
        return (self.now or self.was).startswith(SEALED)

    def written(self) -> str:
        return f"{self.mode} {self.was or '-'} {self.now or '-'} +{self.added} -{self.removed}"

    @classmethod
    def read(cls, text: str) -> "Change":
        if (match := _CHANGE.fullmatch(text)) is None:
            raise ValueError(text)
        return cls(match[1], match[2].strip("-"), match[3].strip("-"), int(match[4]), int(match[5]))


class Checkout(NamedTuple):
    """A git worktree that holds files of the review."""

    root: str  # these two are labels
    repository: str  # the folder that all its worktrees share
    base: str  # the id of the tree that its changes start from
    is_whole: bool  # all that differs from HEAD was asked for
    changes: Mapping[str, Change]  # by path within the repository

    def renames(self) -> dict[str, str]:
        """The former path of each file that has only moved."""
        gone = {change.was: path for path, change in self.changes.items() if change.was and not change.now}
        new = (
            (path, change.now)
            for path, change in self.changes.items()
            if not change.was and not change.is_sealed
        )
        return {path: gone.pop(blob) for path, blob in new if blob in gone}

    def edits(self) -> dict[str, Change]:
        """Its changes without those."""
        moved = {path for paths in self.renames().items() for path in paths}
        return {path: change for path, change in self.changes.items() if path not in moved}

    def written(self) -> dict[str, object]:
        return {**self._asdict(), "changes": {path: each.written() for path, each in self.changes.items()}}

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> "Checkout":
        changes = {path: Change.read(text) for path, text in fields["changes"].items()}
        if not re.fullmatch(_OBJECT, fields["base"]):
            raise ValueError(fields["base"])
        return cls(**{**fields, "changes": changes})


class Pins(NamedTuple):
    checks: Sequence[str]
    roots: Sequence[str]  # the labels of the files and folders that were named
    files: Mapping[str, str]  # hashes, by label
    rules: Rules = Rules.FIRST
    own: Sequence[str] = ()  # the ids of the review's cards, which may lie in a pinned folder
    checkouts: Sequence[Checkout] = ()

    @property
    def is_whole(self) -> bool:
        """They are of all that had changed in a worktree, and not only of files that were named."""
        return any(checkout.is_whole for checkout in self.checkouts)

    def block(self) -> str:
        fields = {**self._asdict(), "checkouts": [checkout.written() for checkout in self.checkouts]}
        text = json.dumps(fields, ensure_ascii=False, indent=1)
        return f"{_FENCE}\n{text if printable(text) == text else json.dumps(fields, indent=1)}\n```"

    def digest(self) -> str:
        covered = (self.checks, self.roots, self.files) if self.rules is Rules.FIRST else self
        return locations.short_hash(json.dumps(covered), 64)


def pins_in(card: str, card_id: str) -> Pins | None:
    """None if its block is missing or damaged."""
    block = card.rpartition(f"\n{_FENCE}\n")[2].partition("\n```")[0]
    try:
        pins = Pins(**json.loads(block))
        if Rules(pins.rules) is Rules.FIRST:
            pins = Pins(pins.checks, pins.roots, pins.files, own=[card_id])
        else:
            checkouts = [Checkout.read(fields) for fields in json.loads(block)["checkouts"]]
            pins = pins._replace(rules=Rules(pins.rules), checkouts=checkouts)
        in_git = (text for each in pins.checkouts for text in (each.root, each.repository, *each.changes))
        texts = [*pins.checks, *pins.roots, *pins.own, *pins.files.values(), *in_git]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    is_sound = all(isinstance(text, str) and "\0" not in text for text in texts)
    return pins if is_sound and (pins.roots or pins.checkouts) else None
