"""Every sentence that people read, in English and Chinese.

A key's first part names its module, whose `WORDS` maps the rest to an (English, Chinese) pair.
"""

import os
import sys
from importlib import import_module

LANGUAGES = ("en", "zh")
_MODULES = {
    "error": "errors",
    "config": "settings",
    "problem": "problems",
    "push": "pushes",
    "chat": "chat",
    "note": "generated",
    "cli": "terminal",
    "wizard": "wizard",
    "gate": "gate",
    "project": "projects",
    "memory": "memory",
    "help": "help",
    "history": "history",
}


class Phrase:
    """A sentence whose language is chosen later, by the sentence that it is put into."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values


def _pair(key: str) -> tuple[str, str] | None:
    module, _, name = key.partition(".")
    pair: tuple[str, str] | None = import_module(f"{__name__}.{_MODULES[module]}").WORDS.get(name)
    return pair


def knows(key: str) -> bool:
    return _pair(key) is not None


def say(language: str, key: str, /, **values: object) -> str:
    if (pair := _pair(key)) is None:
        raise KeyError(key)
    filled = {name: _render(language, value) for name, value in values.items()}
    return pair[LANGUAGES.index(language)].format(**filled)


def _render(language: str, value: object) -> object:
    if isinstance(value, Phrase):
        return say(language, value.key, **value.values)
    if isinstance(value, list):
        return "".join(f"\n  {_render(language, item)}" for item in value)
    return value


def status_named(first: str, *others: str) -> Phrase:
    """For within a sentence: one status, or any of several."""
    name = Phrase(f"note.in_a_sentence.{first}")
    return Phrase("error.one_or_other", one=name, other=status_named(*others)) if others else name


def did_you_mean(given: str, known: "list[str] | tuple[str, ...]") -> Phrase | str:
    import difflib

    spelling = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(given.casefold(), spelling, n=1)
    return Phrase("error.did_you_mean", name=spelling[nearest[0]]) if nearest else ""


def system_language() -> str:
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return "zh" if value.lower().startswith("zh") else "en"
    if sys.platform == "win32":
        import ctypes

        lang_chinese = 0x04
        if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == lang_chinese:
            return "zh"
    return "en"
