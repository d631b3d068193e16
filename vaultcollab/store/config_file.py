"""Changing the configuration file, keeping its comments."""

import io
import os
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.util import load_yaml_guess_indent

from vaultcollab.format.config.load import parse_config
from vaultcollab.format.config.model import Config
from vaultcollab.format.config.slips import tidied
from vaultcollab.format.encoding import decode
from vaultcollab.store.vault.writes import replace_file


def edit_config(file: Path, change: Callable[[dict[str, Any]], object]) -> Config:
    decoded = decode(file.read_bytes())
    text = tidied(decoded.text)
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 10_000
    if offset := load_yaml_guess_indent(text)[2]:
        yaml.indent(sequence=offset + 2, offset=offset)
    document = yaml.load(text)
    change(document)
    output = io.StringIO()
    yaml.dump(document, output)
    return save_config(file, _with_comments_of(text, output.getvalue()), decoded.newline)


def _with_comments_of(before: str, after: str) -> str:
    """The library drops the comments below a value that is replaced, though they head what follows it."""
    old, new = before.split("\n"), after.rstrip("\n").split("\n")
    lines = []
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        lost = (
            line
            for line in old[old_start:old_end]
            if line.lstrip().startswith("#") and line.strip() not in after
        )
        lines += [*new[new_start:new_end], *lost]
    return "\n".join(lines) + "\n"


def remove_from_config(file: Path, section: str, name: str) -> Config:
    """By its lines, since the library would take the comments that follow it along."""
    decoded = decode(file.read_bytes())
    text = tidied(decoded.text)
    document = YAML().load(text)
    key = spelt_key(document, section)
    name = name if name in document[key] else spelt_key(document[key], name)
    if document[key].fa.flow_style():
        return edit_config(file, lambda edited: edited[key].pop(name))
    line, column = document[key].lc.key(name)
    *before, rest = text.split("\n", line)
    after = re.sub(rf"\A.*\n?(?:\n* {{{column + 1}}}.*\n?)*", "", rest)
    return save_config(file, "\n".join([*before, after]), decoded.newline)


def in_one_line(value: object) -> object:
    """For a list, as the manual writes it."""
    if not isinstance(value, list | tuple):
        return value
    line = CommentedSeq(value)
    line.fa.set_flow_style()
    return line


def spelt_key(document: dict[str, Any], key: str) -> str:
    """The key as this file spells it."""
    return next((name for name in document if _plain(name) == _plain(key)), key)


def _plain(key: object) -> str:
    return re.sub("[ -]", "_", str(key).lower())


def save_config(file: Path, text: str, newline: str = "\n") -> Config:
    """Only a valid configuration is written, whole, and readable by its owner alone."""
    config = parse_config(text, file)
    file = Path(os.path.realpath(file))
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, text.replace("\n", newline).encode(), durable=True, private=True)
    return config
