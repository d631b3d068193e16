"""What pasting, or typing Chinese, does to YAML: undone if its meaning is sure, and else named. Pure."""

import re
from typing import NamedTuple

import yaml

from vaultcollab.format.patterns import regex

_ODD_SPACES = regex(r"(?m)(?:^|(?<=:))[ \u00a0\u3000]+")
_FENCE = regex(r"(?m)^[ \t]*+(?=(?:`{3,}+|~{3,}+)[ \t]*+(?:ya?ml)?[ \t]*+$)", re.IGNORECASE)
_CAUSES = {  # in a line, without its comment
    "colon": regex(r"^[\s-]*+[\w -]++："),
    "comment": regex(r"^\s*+(?://|/\*|＃|;)"),
    "tab": regex(r"\t"),
    "no_space": regex(r"^\s*+\w\w++:(?!//)\S"),
}
_IN_VALUES = {
    "curly": regex(r"^[“”‘’].*[“”‘’]$|^[“”‘’][^“”‘’]*+$"),
    "wide": regex(r"^［|^【[^】]*[,，、].*】$"),
    "comment": regex(r"\s(?://\s|＃)"),
}


class Slip(NamedTuple):
    line: int
    cause: str  # names its sentence


def tidied(text: str) -> str:
    """Every line keeps its number. A code fence becomes a comment, unless it is part of a value."""
    text = _ODD_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
    return _FENCE.sub("# ", text) if _FENCE.search(text) and not _is_a_mapping(text) else text


def _is_a_mapping(text: str) -> bool:
    try:
        return isinstance(yaml.compose(text, Loader=yaml.BaseLoader), yaml.MappingNode)
    except (yaml.YAMLError, RecursionError):
        return False


def slip_in_syntax(text: str, noticed_in: int) -> Slip | None:
    """The parser often notices it only some lines later."""
    lines = [re.sub(r"(?:^|\s)#.*", "", line) for line in text.split("\n")]
    fences = [
        number for number, line in enumerate(text.split("\n"), 1) if _FENCE.match(line.removeprefix("#"))
    ]
    for number, line in enumerate(lines[:noticed_in], 1):
        is_outside = fences and sum(fence < number for fence in fences) % 2 == 0
        if is_outside and line.strip() and not re.match(r"\s|[\w-]+[:：]\s*\S|[a-z_]+:", line):
            return Slip(number, "prose")
        if cause := next((cause for cause, pattern in _CAUSES.items() if pattern.search(line)), None):
            return Slip(number, cause)
    return None


def slip_in_value(value: str) -> str:
    """Its cause, if any. YAML takes these for part of a value without quotes, and so says nothing."""
    return next((cause for cause, pattern in _IN_VALUES.items() if pattern.search(value)), "")
