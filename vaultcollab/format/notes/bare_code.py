"""Code that was written without backticks, and whose signs Markdown would take for its own. Pure."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets import MASK, mask

_REACH = 100  # characters of a word that are looked at, on either side of a sign
_OF_A_WORD = regex(r"[!-~]*")
# For each sign, the words in which it is meant as it stands: names, globs, products, calls and Windows paths.
_MEANT_IN = {
    "_": regex(r"__\w+__|[/\\]_|_[/\\]|_\.\w", re.ASCII),
    "*": regex(r"(?<!\*)\*\.\w|/\*|\w\*\*?\w", re.ASCII),
    "[": regex(r"\w\[\w+\]\(\w*[,)]", re.ASCII),
    "\\": regex(r"(?<!\w)(?:[A-Za-z]:|\.\.?|~|\\)\\|\\[A-Za-z]|\\\.\w", re.ASCII),
}
# A hunk, removed lines with an added one straight after them, or a line of a crontab.
_OPENING = regex(r"@@ |diff --git |--- \S|(?:-[^\n]{0,300}\n){1,20}\+|\* (?:[*\d][\d*/,-]* ){4}")
_WITHIN_A_DIFF = regex(r"[-+ \\]|@@ |diff |index ")


def keep_bare_code(parser: MarkdownIt) -> None:
    """A plugin."""
    parser.inline.ruler.before("escape", "bare_sign", _sign)
    parser.block.ruler.before("hr", "bare_diff", _diff, {"alt": ["paragraph"]})


def _sign(state: StateInline, silent: bool) -> bool:
    text, at = state.src, state.pos
    if (meant_in := _MEANT_IN.get(text[at])) is None:
        return False
    before, after = text[max(at - _REACH, 0) : at], text[at : at + _REACH]
    word = _opening_word(before[::-1])[::-1] + _opening_word(after)
    if not meant_in.search(word) or _is_a_bold_label(word):
        return False
    state.pending += "" if silent else text[at]
    state.pos += 1
    return True


def _is_a_bold_label(word: str) -> bool:
    """Of a secret, such as `__password__`, which masking must find without its markup."""
    name = re.match(r"__(\w+)__", word)
    return name is not None and MASK in mask(f"{name[1]}: Zx81qq7plain")


def _opening_word(text: str) -> str:
    return word[0] if (word := _OF_A_WORD.match(text)) else ""


def _diff(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    if not _OPENING.match(state.src, state.bMarks[first]):
        return False
    if not silent:
        others = (n for n in range(first + 1, end) if not _WITHIN_A_DIFF.match(state.src, state.bMarks[n]))
        state.line = next(others, end)
        state.push("code_block", "code", 0).content = state.getLines(first, state.line, 0, True)
    return True
