"""What a phone shows of Markdown, by a real parser."""

import re

from markdown_it import MarkdownIt

_COMMONMARK = MarkdownIt("commonmark").enable(["strikethrough", "table"])
_WECHAT = MarkdownIt("commonmark").enable(["strikethrough", "table"]).disable("escape")


def as_commonmark(markdown, line_break=" "):
    return _shown(_COMMONMARK, markdown, str, line_break)


def in_wechat(markdown):
    """A backslash protects nothing there, and underscores vanish even within a word."""
    return _shown(_WECHAT, markdown, lambda text: re.sub("_(.*?)_", r"\1", text), " ")


def _shown(parser, markdown, prose, line_break):
    def inline(token):
        fixed = {"softbreak": line_break, "hardbreak": "\n", "html_inline": "", "image": ""}
        return fixed.get(token.type, prose(token.content) if token.type == "text" else token.content)

    blocks = (token for token in parser.parse(markdown) if token.type in ("inline", "fence", "code_block"))
    return "\n".join(
        "".join(map(inline, block.children)) if block.type == "inline" else block.content.removesuffix("\n")
        for block in blocks
    )
