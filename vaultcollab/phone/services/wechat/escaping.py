"""WeChat reads every message as Markdown, in which a backslash protects nothing. Pure."""

import re

from vaultcollab.phone.transport.escaping import (
    MARKDOWN_SIGN,
    WIDE_SPACE,
    Escaping,
    as_markdown,
    ticks_longer_than,
)

_ASCII_WORD = re.compile(r"[!-~]+")


def _in_code_spans(line: str) -> str:
    """Each word with a sign in it becomes inline code."""
    spans: list[tuple[int, int]] = []
    for word in _ASCII_WORD.finditer(line):
        if MARKDOWN_SIGN.search(line, word.start(), word.end()):
            follows_one = spans and not line[spans[-1][1] : word.start()].strip(" ")
            spans.append((spans.pop()[0] if follows_one else word.start(), word.end()))
    for start, end in reversed(spans):
        words = line[start:end]
        ticks, gap = ticks_longer_than(re.findall("`+", words), least=1), " " * ("`" in words)
        line = f"{line[:start]}{ticks}{gap}{words}{gap}{ticks}{line[end:]}"
    return line


# WeChat takes even an underscore within a word for emphasis. Two spaces keep a line's end.
WECHAT = Escaping(
    _in_code_spans, lambda text, code: as_markdown(text, code, _in_code_spans, "  \n"), WIDE_SPACE
)
