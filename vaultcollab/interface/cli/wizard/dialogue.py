"""The wizard's questions and remarks, by their keys in `words.wizard`."""

import os
import re
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import questionary
from questionary.prompts.path import GreatUXPathCompleter

from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import Space
from vaultcollab.words import say

_STEPS = ("vault", "agents", "phone", "service", "trial")
_Value = TypeVar("_Value")


class Dialogue:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal

    @property
    def space(self) -> Space:
        return self.terminal.space

    def say(self, key: str, /, **values: object) -> str:
        return say(self.terminal.language, f"wizard.{key}", **values)

    def tell(self, key: str, /, **values: object) -> None:
        self.terminal.tell(self.say(key, **values))

    def begin(self, step: str) -> None:
        questionary.print(
            f"\n[{_STEPS.index(step) + 1}/{len(_STEPS)}] {self.say(f'step.{step}')}", style="bold"
        )

    def choose(self, question: str, choices: Mapping[str, _Value], default: str | None = None) -> _Value:
        """`choices` are by their labels."""
        prompt = questionary.select(
            question, list(choices), default=default, instruction=self.say("how.choose")
        )
        return choices[prompt.unsafe_ask()]

    def tick(self, question: str, choices: Mapping[str, _Value]) -> list[_Value]:
        """All are ticked at first."""
        ticked = [questionary.Choice(label, checked=True) for label in choices]
        prompt = questionary.checkbox(question, ticked, instruction=self.say("how.tick"))
        prompt.application.erase_when_done = True  # it would sum the answer up in English
        labels = prompt.unsafe_ask()
        self.terminal.tell(f"? {question} {', '.join(labels) or self.say('skip')}")
        return [choices[label] for label in labels]

    def confirm(self, question: str, *, default: bool = True) -> bool:
        """By a list, since an input method for Chinese swallows a typed y or n."""
        yes, no = self.say("yes"), self.say("no")
        return self.choose(question, {yes: True, no: False}, default=yes if default else no)

    def text(self, question: str, default: str = "") -> str:
        return str(questionary.text(question, default).unsafe_ask()).strip()

    def secret(self, question: str) -> str:
        return str(questionary.password(question).unsafe_ask()).strip()

    def folder(self, question: str, default: str = "") -> Path | None:
        return _as_folder(self._typed_folders(question, default))

    def folders(self, question: str, default: str = "") -> list[Path]:
        """With semicolons between them, unless a folder has one in its name."""
        whole = _as_folder(typed := self._typed_folders(question, default))
        parts = [whole] if whole and whole.is_dir() else map(_as_folder, re.split("[;；]", typed))
        return list(dict.fromkeys(filter(None, parts)))

    def _typed_folders(self, question: str, default: str) -> str:
        # Not `questionary.path`: its suggestions swallow the Enter, and it halves the `\\` of a network path.
        at_tab = GreatUXPathCompleter(only_directories=True, expanduser=True)
        typed = questionary.text(
            question, default, completer=at_tab, complete_while_typing=False
        ).unsafe_ask()
        return str(typed)

    def attempt(self, action: Callable[[], _Value]) -> _Value | None:
        """None if it fails, which the person is told. The wizard goes on."""
        try:
            return action()
        except (VaultcollabError, OSError) as error:
            known = explain(error, self.terminal.language)
            self.terminal.tell(f"! {known.message}\n  {known.hint}")
            return None


def _as_folder(typed: str) -> Path | None:
    """Windows' "Copy as path" and a drag into the terminal both add quotes."""
    name = os.path.expandvars(typed.strip().strip("\"'“”"))
    return Path(os.path.expanduser(name)).absolute() if name else None


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl+C takes effect once this is done."""
    interrupts: list[int] = []
    earlier = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
        if interrupts:
            raise KeyboardInterrupt
