"""How people and programs tie a value to its label, and where that value ends. Pure.

Every pattern looks only so far ahead, which keeps masking linear.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets.spans import Span


class Tie(Enum):
    ASSIGNED = auto()  # `password: x`, or a table's cell
    SAID = auto()  # `the password for staging is x`
    BESIDE = auto()  # `password x`, or `the password page is x`
    NEAR = auto()  # in the same sentence


class Value(NamedTuple):
    start: int
    text: str
    is_literal: bool = False  # as in quotation marks, so it is neither code nor prose

    @property
    def end(self) -> int:
        return self.start + len(self.text)


_CLOSERS = r"""[\\"'`*\])）】」]*+"""  # of the quotes or the markup round a label
_REMARK = r"(?: ?[(（][^()（）\n]{1,24}[)）]\**+)?"  # password (staging)
_TYPE = r"(?:: ?&?[A-Za-z]{3,10}(?= ?= ))?"  # password: str =
_ASSIGNING = (
    r"[ \t]*+(?:=>|:=|::|[:：＝→|]|=(?!=))",
    r">(?=\S{1,200}</)",  # <password>…</password>
    r"\s{1,40}value:",  # name: PASSWORD, and its value on the next line
)
_SAYING = (
    rf"{_REMARK}(?: (?:for|of|on|to|at) [\w ./@'-]{{1,40}}?)?"
    r"(?: (?:is|was|are)(?: now| still)?| (?:(?:is|was|has been) )?(?:re)?(?:set|changed) to)[ :]++",
    r" ?(?:[还還就也都仍]?|默[认認]|[现現]在|[应應][该該]|好像)[是为為][ :：]*+",
    r"[^\0-~，。；！？]{0,8}?[改换換设設置][成为為]了?[ :：]*+",  # 密码我改成了
    r"(?<![ -~]) ?(?=[!-~])",  # Chinese needs no verb
)
_ASSIGNS = regex(rf"{_CLOSERS}{_REMARK}{_TYPE}(?:{'|'.join(_ASSIGNING)})\**+[ \t]*+")
_SAYS = regex(rf"{_CLOSERS}(?:{'|'.join(_SAYING)})")
_LAST_WORD = regex(r" [a-z]{6,40}(?:[.,]?(?:\n|\Z)|[.,] )")  # log in with password ….
_LEADS_IN = regex(
    r"(?:\b(?:is|was|to|as|with|use)|[:：=/→是为為成用了]|\A[\"']?[(,] ?(?=[\"']))[\s\\\"'`*“「]*\Z"
)
_FOR_ANOTHER_NAME = regex(r"""[,;&，]\s*[\\"']*[A-Za-z_]+[\\"']* ?[:=][\s\\"']*\Z""")
_NEXT_LINE = regex(
    rf"{_CLOSERS}(?:[^\n.。]{{0,8}}[:：是]\**)? ?\n"
    r"(?:[ \t>]*+(?:```\w*)?\n){0,2}"  # a blank line, or a fence
    r"[ \t>*-]*+(?=[!-~]++[ \t]*(?:\n|\Z))"
)

_QUOTED = regex(
    r'\\?"((?:[^"\\\n]|\\[^"\n]){0,200}+)\\?"'
    r"|'([^'\n]{0,200})'|`([^`\n]{0,200})`|[“‘「]([^”’」\n]{0,200})[”’」]"
)
# Up to the next parameter, a closing tag, an escaped line break, or a chain of calls.
_BARE = regex(r"(?:(?![;&,][A-Za-z_ ]{1,24}=|</|\\[nr]|[)\]][.()\]])[!-{}~]){1,200}+")
_CHINESE = regex(r"[^\0-~，。；！？、（）“”…•]{4,24}+")
_REST_OF_WORD = regex(r"[!-~]*+")


def tie_after(text: str, label: re.Match[str]) -> tuple[Tie, int]:
    """With where its value would begin."""
    end = label.end()
    is_a_flag = re.search(r"(?<!\S)--?(?:[a-z][a-z-]*)?\Z", text[max(label.start() - 24, 0) : label.start()])
    if is_a_flag and text.startswith(" ", end):
        return Tie.ASSIGNED, end + 1
    for tie, pattern in ((Tie.ASSIGNED, _ASSIGNS), (Tie.SAID, _SAYS)):
        if binder := pattern.match(text, end):
            return tie, binder.end()
    is_given = text.endswith((" with ", " and "), 0, label.start()) and _LAST_WORD.match(text, end)
    return Tie.SAID if is_given else Tie.BESIDE, end + text.startswith(" ", end)


def tie_across(between: str) -> Tie | None:
    """To a word further off. None if that is the value of something else."""
    if _FOR_ANOTHER_NAME.search(between):
        return None
    return Tie.BESIDE if _LEADS_IN.search(between) else Tie.NEAR


def value_at(text: str, start: int) -> Value | None:
    start += 2 * text.startswith("**", start)
    if quoted := _QUOTED.match(text, start):
        group = quoted.lastindex or 0
        return Value(quoted.start(group), quoted[group], is_literal=True)
    if bare := _BARE.match(text, start) or _CHINESE.match(text, start):
        return Value(start, bare[0].rstrip(""".,;:)]}"'`*\\"""))
    return None


def value_below(text: str, position: int) -> Value | None:
    """One that stands alone on the next line."""
    below = _NEXT_LINE.match(text, position)
    return value_at(text, below.end()) if below else None


def extent_of(text: str, value: Value) -> Span:
    """A value is only the beginning of a very long word."""
    rest = _REST_OF_WORD.match(text, value.end) if len(value.text) >= 190 else None
    return value.start, rest.end() if rest else value.end
