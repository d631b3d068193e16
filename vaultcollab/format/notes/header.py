"""A note's frontmatter, read as forgivingly as people type it."""

import re
from functools import lru_cache
from typing import NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from vaultcollab.format.patterns import regex

MAX_BYTES = 64 * 1024
MAX_DEPTH = 20
STYLE_KEY, STYLE = "cssclasses", "vaultcollab"  # by which a snippet in Obsidian finds the notes that we write

# Base loaders keep every scalar as text: `22:30` and `no` stay what was typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# The library's own boundary lets `\s*` swallow the blank lines after it.
_HANDLER = YAMLHandler(fm_boundary=regex(r"^---[^\S\n]*$", re.MULTILINE))
_KEY_LINE = regex(r"([^\s:：#\-][^:：]{0,80})[:：](.*)")
# The parser gives up on these before it has said how deep they go.
_BRACKETS = regex(rf"(?:[\[{{]\s*){{{MAX_DEPTH + 1}}}")
_COMMENTS = regex(r"(?:(?:<!--.*?-->|%%.*?%%)\s*+)++", re.DOTALL)
_LATE_HEADER_LINES = 200
_SYNONYMS = {"收件人": "to", "发件人": "from", "标题": "title", "状态": "status", "优先级": "priority"}


class Header(NamedTuple):
    raw: str  # the block with its two `---` lines; empty if there is none
    fields: dict[str, object]
    refused: bool = False  # too large, too deep or with aliases: `fields` is empty
    remarks: tuple[tuple[str, str], ...] = ()  # key and ` #…`: a comment to YAML, but often text to people

    def value(self, key: str) -> object:
        for name, value in self.fields.items():
            if _plain_key(name) == key:
                return value
        return None

    @property
    def title(self) -> str:
        """With all of `PR #41`."""
        remark = "".join(text for name, text in self.remarks if _plain_key(name) == "title")
        return f"{self.text('title')} {remark}".strip()

    def text(self, key: str) -> str:
        """Obsidian turns a property into a list of one when its type is changed."""
        value = self.value(key)
        if value is None or isinstance(value, dict):
            return ""
        texts = _texts(value)
        return texts[0].strip() if len(texts) == 1 else ""

    def texts_under(self, name: str) -> tuple[str, ...]:
        """By the key as it was typed. With all of `#12`, which to YAML is a comment and no value."""
        texts = [text.strip() for text in _texts(self.fields[name]) if text.strip()]
        return tuple(texts or (text for key, text in self.remarks if key == name and text[1:2].isdigit()))

    def items(self, key: str, *, split_listed: bool = True) -> list[str]:
        """A list, whether it was typed as one or as `a, b`."""
        parts = _texts(value := self.value(key))
        if split_listed or not isinstance(value, list):
            parts = [part for text in parts for part in re.split(r"[,，、;；]|\s(?=@)", text)]
        return [cleaned for part in parts if (cleaned := part.strip(" \t\u3000[]\"'"))]


NO_HEADER = Header("", {})


@lru_cache(1024)
def _plain_key(name: str) -> str:
    spelt = name.strip().casefold().replace("-", "_")
    return _SYNONYMS.get(spelt, spelt)


def _texts(value: object) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [] if value is None else [str(value)]


def opens_header(text: str) -> bool:
    return _HANDLER.detect(text)


def _split(text: str) -> tuple[str, str] | None:
    """What stands between the two `---` lines, and what follows them."""
    if not opens_header(text):
        return None
    try:
        return _HANDLER.split(text)
    except ValueError:  # it is never closed
        return None


def split_unparsed(text: str) -> tuple[str, str]:
    """The same two parts as text, for where YAML would take too long."""
    block, body = _split(text) or ("", text)
    return (block, body) if any(map(_KEY_LINE.fullmatch, block.split("\n"))) else ("", text)


def split_header(text: str) -> tuple[Header, str]:
    """The header and the body. A block that holds no key at all belongs to the body."""
    if not (parts := _split(text)):
        return NO_HEADER, text
    block, body = parts
    raw = text[: len(text) - len(body)]
    if len(block.encode("utf-8", "replace")) > MAX_BYTES:
        return Header(raw, {}, refused=True), body
    try:
        if _BRACKETS.search(block) or _is_too_intricate(block):
            return Header(raw, {}, refused=True), body
        fields = _HANDLER.load(block, Loader=_LOADER)
    except (yaml.YAMLError, ValueError):
        fields = None
    if not isinstance(fields, dict) or any("：" in key for key in fields):
        fields = _read_lines(block)
        return (Header(raw, fields), body) if fields or not block.strip() else (NO_HEADER, text)
    return Header(raw, fields, remarks=_remarks(block)), body


def late_header(lines: list[str]) -> tuple[Header, list[str]]:
    """One after a comment or a blank line, and the lines below it. To the fingerprint it is text."""
    if not lines or not lines[0].startswith(("---", "<!--", "%%")):
        return NO_HEADER, lines
    opening = "\n".join(lines[:_LATE_HEADER_LINES])
    comments = _COMMENTS.match(opening)
    rest = opening[comments.end() if comments else 0 :]
    header, body = split_header(rest)
    if not header.raw and len(lines) <= _LATE_HEADER_LINES and all(map(_is_of_a_header, rest.split("\n"))):
        header, body = split_header(f"{rest}\n---\n")  # a note's last `---` is not among its lines
    if not header.fields or not all(map(_is_of_a_header, header.raw.split("\n"))):
        return NO_HEADER, lines
    return header, body.lstrip("\n").split("\n") + lines[_LATE_HEADER_LINES:]


def _is_of_a_header(line: str) -> bool:
    """As opposed to markdown between two rules."""
    return line[:1] in ("", " ", "-") or (line[0].isalnum() and _KEY_LINE.fullmatch(line) is not None)


def _remarks(block: str) -> tuple[tuple[str, str], ...]:
    """What YAML drops after an unquoted value."""
    if not re.search(r"[ \t]#", block):
        return ()
    lines, found = block.split("\n"), []
    mapping = yaml.compose(block, Loader=_LOADER)
    assert isinstance(mapping, yaml.MappingNode)
    for key, value in mapping.value:
        for node in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            if isinstance(node, yaml.ScalarNode) and not node.style and node.end_mark.line < len(lines):
                rest = lines[node.end_mark.line][node.end_mark.column :].strip()
                if rest.startswith("#"):
                    found.append((str(key.value), rest))
    return tuple(found)


def _is_too_intricate(block: str) -> bool:
    """Checked on the event stream, before anything is built. A repeated key would hide a value."""
    depth = 0
    keys: list[str] = []
    position = 0
    for event in yaml.parse(block, Loader=_LOADER):
        if isinstance(event, yaml.AliasEvent):
            return True
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            if position % 2 == 0 and isinstance(event, yaml.ScalarEvent):
                keys.append(event.value)
            position += 1
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            return True
    if len(keys) != len(set(keys)):
        raise ValueError("repeated key")
    return False


def _read_lines(block: str) -> dict[str, object]:
    """For `to: @Agent B`, `title: Re: x` and `status：done`, which are not YAML. Drops no line."""
    values: dict[str, list[str]] = {}
    listed: set[str] = set()
    key = ""
    for line in filter(str.strip, block.split("\n")):
        if match := _KEY_LINE.fullmatch(line):
            key, value = _unquote(match[1]), match[2].strip()
            if value.startswith("[") and value.endswith("]") and not value.startswith("[["):
                listed.add(key)
                values.setdefault(key, []).extend(filter(None, map(_unquote, value[1:-1].split(","))))
            else:
                values.setdefault(key, []).extend([_unquote(value)] if value else [])
        else:
            listed.add(key)
            values.setdefault(key, []).append(_unquote(line.strip().removeprefix("- ")))
    if not any(values.keys()):
        return {}
    return {
        key: items if key in listed or len(items) > 1 else "".join(items) for key, items in values.items()
    }


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def with_header(fields: dict[str, object], body: str) -> str:
    """A new note. An existing note's header is never written again."""
    return f"---\n{_HANDLER.export(fields, sort_keys=False, width=10_000)}\n---\n\n{body.rstrip()}\n"
