"""Readers for single values of the configuration. Each takes a YAML node."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import TypeVar

from yaml import Node, ScalarNode, SequenceNode

from vaultcollab.format.config.model import (
    LONGEST_PERMISSION_WAIT,
    NO_PROXY,
    TARGETS,
    VARIABLE,
    Target,
    parse_duration,
)
from vaultcollab.format.config.slips import slip_in_value
from vaultcollab.format.names import (
    NAMES_OF_NO_PROJECT,
    USER,
    comparable,
    match_name,
    means_everyone,
    nfc,
    safe_file_name,
)
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line
from vaultcollab.words import Phrase, did_you_mean

LONGEST_PROJECT_NAME = 40
_LONGEST_WORD = 30

_CLOCK = r"([01]?\d|2[0-4])[:：]([0-5]\d)"
_PROXY = regex(r"(?:(\w+)://)?((?:[^\s/]+@)?(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?)/?")
_Choice = TypeVar("_Choice", bound=StrEnum)


class WrongValueError(Exception):
    def __init__(self, key: str, /, **values: object) -> None:
        self.phrase = Phrase(key, **values)


def text(node: Node) -> str:
    if not isinstance(node, ScalarNode) or not node.value.strip():
        raise WrongValueError("config.text")
    if re.search(r"[\x00-\x1f]", node.value.strip()):
        raise WrongValueError("config.backslash")
    if not node.style and (cause := slip_in_value(node.value)):
        raise WrongValueError(f"config.{cause}")
    return str(node.value).strip()


def texts(node: Node) -> tuple[str, ...]:
    items = map(text, node.value) if isinstance(node, SequenceNode) else [text(node)]
    return tuple(part.strip() for item in items for part in re.split("[,，、]", item) if part.strip())


def patterns(node: Node) -> tuple[str, ...]:
    return tuple(map(nfc, texts(node)))


def folders(node: Node) -> tuple[str, ...]:
    """In quotes, a comma is part of a name."""
    items = node.value if isinstance(node, SequenceNode) else [node]
    names = (name for item in items for name in ([text(item)] if getattr(item, "style", "") else texts(item)))
    return tuple(nfc(name).replace("\\", "/") for name in names)


def words(node: Node) -> tuple[str, ...]:
    if any(len(word) > _LONGEST_WORD for word in texts(node)):
        raise WrongValueError("config.long_word", most=_LONGEST_WORD)
    return texts(node)


def command(node: Node) -> tuple[str, ...]:
    words = node.value if isinstance(node, SequenceNode) else []
    if not words or not all(isinstance(word, ScalarNode) for word in words):
        raise WrongValueError("config.command")
    if not words[0].style and (cause := "wide" if "，" in words[0].value else slip_in_value(words[0].value)):
        raise WrongValueError(f"config.{cause}")  # its arguments may hold any text
    return tuple(word.value for word in words)


def optional_command(node: Node) -> tuple[str, ...]:
    return () if node.value == [] else command(node)


def is_a_project_name(name: str, others: Iterable[str]) -> bool:
    is_taken = comparable(name) in (*map(comparable, others), *NAMES_OF_NO_PROJECT)
    return not is_taken and any(map(str.isalnum, name)) and name == one_line(name, LONGEST_PROJECT_NAME)


def flag(node: Node) -> bool:
    word = text(node).lower()
    if word not in ("true", "yes", "on", "false", "no", "off"):
        raise WrongValueError("config.flag")
    return word in ("true", "yes", "on")


def duration(node: Node) -> float:
    if (seconds := parse_duration(text(node))) is None:
        raise WrongValueError("config.duration")
    return seconds


def positive_duration(node: Node) -> float:
    if not (seconds := duration(node)):
        raise WrongValueError("config.positive")
    return seconds


def permission_wait(node: Node) -> float:
    if (seconds := positive_duration(node)) > LONGEST_PERMISSION_WAIT:
        raise WrongValueError("config.at_most", most="1h")
    return seconds


def number(least: int) -> Callable[[Node], int]:
    def read(node: Node) -> int:
        if not re.fullmatch(r"\d{1,9}", text(node)) or int(text(node)) < least:
            raise WrongValueError("config.number", least=least)
        return int(text(node))

    return read


def one_of(choices: type[_Choice]) -> Callable[[Node], _Choice]:
    return lambda node: choices(_choose(text(node), tuple(choices)))


def proxy(node: Node) -> str:
    if not may_be_a_proxy(given := text(node)):
        raise WrongValueError("config.proxy")
    return given


def _choose(word: str, options: tuple[str, ...]) -> str:
    if word.lower() not in options:
        raise WrongValueError(
            "config.choice", options=", ".join(options), nearest=did_you_mean(word, options)
        )
    return word.lower()


def language(node: Node) -> str:
    return _choose(re.split("[-_]", text(node))[0], ("zh", "en"))


def target_names(node: Node) -> tuple[Target, ...]:
    return tuple(Target(_choose(word, TARGETS)) for word in texts(node))


def inner_path(node: Node) -> str:
    path = nfc(text(node)).replace("\\", "/").rstrip("/")
    parts = [part for part in path.split("/") if part != "."]
    if ":" in path or not parts or any(not part or part.startswith(".") for part in parts):
        raise WrongValueError("config.inner_path")
    return "/".join(parts)


def hours(node: Node) -> tuple[int, int]:
    if not (match := re.fullmatch(rf"{_CLOCK}\s*[-–~～]\s*{_CLOCK}", text(node))):
        raise WrongValueError("config.hours")
    return _minutes(match[1], match[2]), _minutes(match[3], match[4])


def time_of_day(node: Node) -> int:
    if not (match := re.fullmatch(_CLOCK, text(node))):
        raise WrongValueError("config.time_of_day")
    return _minutes(match[1], match[2])


def _minutes(hour: str, minute: str) -> int:
    return (int(hour) * 60 + int(minute)) % 1440


def file_name(node: Node) -> str:
    if safe_file_name(text(node)) != nfc(text(node)):
        raise WrongValueError("config.name", name=text(node))
    return nfc(text(node))


def agent_names(node: Node) -> tuple[str, ...]:
    return check_agents(texts(node))


def check_agents(names: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(" ".join(nfc(name).lstrip("@").split()) for name in names)
    if not names:
        raise WrongValueError("config.text")
    for position, name in enumerate(names):
        if not comparable(name) or safe_file_name(name) != name or re.search("[@,，、;；{}]", name):
            raise WrongValueError("config.name", name=name)
        if match_name(name, ()) == USER or means_everyone(name) or match_name(name, names[:position]):
            raise WrongValueError("config.name_taken", name=name)
    return names


# The proxy looks names up: where one is needed, the local answer is often false.
_SCHEMES = {"http": "http", "https": "https", **dict.fromkeys(("socks", "socks5", "socks5h"), "socks5h")}


def may_be_a_proxy(given: str) -> bool:
    """One with a variable in it can be judged only when it is used."""
    return bool(VARIABLE.search(given) or proxy_url(given))


def proxy_url(given: str) -> str | None:
    """Its URL or `NO_PROXY`; None if it is neither."""
    text = unicodedata.normalize("NFKC", given).strip()
    if text.lower() in (NO_PROXY, "direct", "no", "off", "false"):
        return NO_PROXY
    match = _PROXY.fullmatch(text)
    if match is None or not (match[1] or match[3]) or int(match[3] or 0) > 65535:
        return None
    scheme = _SCHEMES.get((match[1] or "http").lower())
    return scheme and f"{scheme}://{match[2]}"
