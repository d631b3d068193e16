"""Markdown as a reader sees it: mentions, plain text, and text made safe to write."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from vaultcollab.format.entries.markers import OPENING
from vaultcollab.format.fences import find_code
from vaultcollab.format.notes.note import Note
from vaultcollab.format.notes.receipt import parse_receipt
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import TITLE_LENGTH, one_line, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_NO_PROSE = regex(r"<!--[^<>]*+>|\]\([^()\s]*+\)|://[!-~]*+|[._][a-z]++/@")  # a comment, address or path
# Not a shell's test, nor a subscript.
_WIKILINK = regex(r"""(?<![A-Za-z0-9_])!?\[\[(?![ "'])(?:[^\[\]|]*\|)?([^\[\]]*)\]\]""")
MAX_PARSED = 128 * 1024  # characters; the parser does about a megabyte a second


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    from vaultcollab.format.notes.bare_code import keep_bare_code

    # At the default nesting limit, everything after a list ten levels deep is dropped.
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("strikethrough").use(keep_bare_code)


@cache
def _code_parser() -> "MarkdownIt":
    """Only what tells code from prose. The rules for links and tags can take more than linear time."""
    from markdown_it import MarkdownIt

    slow = ["link", "image", "autolink", "html_inline", "emphasis", "reference"]
    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(slow)


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "reference"])


def plain_text(markdown: str) -> str:
    if not re.search(r"[*_`\[<#>&\\~]|^[^\S\n]*+[-+=]", markdown, re.MULTILINE):
        return markdown.strip()
    lines = []
    for token in _parser().parse(markdown[:MAX_PARSED]):
        if token.type == "inline":
            lines.append(_inline_text(token.children or ()))
        elif token.type in ("fence", "code_block", "html_block"):
            lines.append(token.content)
    text = _without_notation("\n".join(lines))
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


def readable_text(markdown: str) -> str:
    """Like `plain_text`, but for reading at length: with paragraphs, the marks of lists, and addresses."""
    if len(markdown) > MAX_PARSED:
        return markdown.strip()
    lines, depth, mark = list[str](), 0, ""
    for token in _parser().parse(markdown):
        if token.level == 0 and token.map and not token.type.endswith("list_open"):
            lines.append("")
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            mark = (
                "\u3000" * (depth - 1) + (f"{token.info}. " if token.info else "• ")
                if token.nesting > 0
                else ""
            )
        elif token.type == "inline":
            lines.append(mark + _inline_text(_with_addresses(token.children or ())))
            mark = ""
        elif token.type in ("fence", "code_block", "html_block"):
            lines.append(token.content.rstrip("\n"))
    return re.sub(r"\n{3,}", "\n\n", _without_notation("\n".join(lines))).strip("\n")


def _with_addresses(tokens: Iterable["Token"]) -> Iterator["Token"]:
    address = ""
    for token in tokens:
        if token.type == "link_open" and token.markup != "autolink":
            address = str(token.attrs["href"])
        yield token.copy(content=f" ({address})") if token.type == "link_close" and address else token
        address = "" if token.type == "link_close" else address


def _without_notation(text: str) -> str:
    """Comments, and the kind of a callout."""
    text = re.sub(r"<!--(?:(?!<!--).)*?-->", "", text, flags=re.DOTALL)
    return re.sub(r"(?m)^\[![\w-]{1,30}\][+-]? *", "", text)


def _inline_text(tokens: Iterable["Token"]) -> str:
    pieces = []
    for is_code, run in groupby(tokens, key=lambda token: token.type == "code_inline"):
        text = "".join("\n" if each.type in ("softbreak", "hardbreak") else each.content for each in run)
        pieces.append(text if is_code else _WIKILINK.sub(r"\1", text))
    return "".join(pieces)


def mentions(note: Note, pattern: re.Pattern[str]) -> list[str]:
    """The names that are @-mentioned outside code."""
    if not pattern.search(note.body):
        return []
    if len(note.body) > MAX_PARSED:
        return pattern.findall(_NO_PROSE.sub(" ", note.without_code))
    spans = (
        child.content
        for token in _code_parser().parse(note.body)
        for child in token.children or ()
        if child.type == "text"
    )
    return pattern.findall(_NO_PROSE.sub(" ", "\n".join(spans)))


def ends_inside_something(note: Note) -> bool:
    """Whether an addition would land inside a fence, a comment or a formula."""
    if note.code.open_fence:
        return True
    prose = note.without_code
    if prose.count("%%") % 2 or prose.count("$$") % 2 or prose.rfind("<!--") > prose.rfind("-->"):
        return True
    if len(note.body) > MAX_PARSED or not re.search(r"```|~~~|<[?!a-zA-Z]", note.body):
        return False
    return _block_parser().parse(f"{note.body}\n\n---\n")[-1].type != "hr"


def inert(text: str) -> str:
    """Someone's text, such that no line of it is a receipt or an entry, and no fence stays open."""
    lines = OPENING.sub("&lt;!--", printable(text).replace("\ufeff", "").replace("\0", "")).splitlines()
    lines = [f"> {line}" if parse_receipt(line) else line for line in lines]
    fence = find_code(lines).open_fence
    return "\n".join([*lines, fence] if fence else lines).strip("\n")


def quoted(text: str) -> str:
    """Someone's text under a log entry. Obsidian's comment marks would hide the entries after it."""
    lines = inert(text).replace("%%", "%\u200b%").split("\n")
    return "".join(f"  > {line}".rstrip() + "\n" for line in lines) if text.strip() else ""


def without_calls(text: str) -> str:
    """For a copy of someone's text: whoever it mentions has been called already."""
    return re.sub("([@＠])", "\\1\u200b", text)


def literal(text: str, limit: int = TITLE_LENGTH) -> str:
    """One line that renders as itself in a generated note."""
    return re.sub(r"([\\`*_\[\]<>#|$%~=!&])", r"\\\1", one_line(text, limit))


def wikilink(path: str, label: str) -> str:
    if re.search(r"[\[\]|#^<>`%\n]", path):
        return literal(label)  # Obsidian cannot link to such a name
    alias = one_line(re.sub(r"[\[\]|<>`%$]", " ", label))
    return f"[[{path.removesuffix('.md')}|{alias}]]"
