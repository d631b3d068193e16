"""What a command talks to: the space that it opens, and the streams that it prints on."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from vaultcollab.errors import VaultcollabError, WaitTimeoutError
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import printable
from vaultcollab.interface.space import Space
from vaultcollab.words import say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Problem

_MOST_PROBLEMS = 30
_MOST_PATHS = 5
_CONTROLS = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a note must not steer the terminal
_PROGRESS_ABOVE = 400


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # pythonw
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            # Git Bash, in which agents run on Windows, reads UTF-8 whatever the code page.
            in_git_bash = "MSYSTEM" in os.environ and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if in_git_bash else None, errors="replace")


def _write(text: str, stream: TextIO) -> None:
    """In UTF-8 where the code page lacks the text's letters. For a mere emoji, readers of GBK keep theirs."""
    if isinstance(stream, io.TextIOWrapper) and not stream.encoding.lower().startswith("utf"):
        try:
            "".join(filter(str.isalpha, text)).encode(stream.encoding)
        except UnicodeEncodeError:
            stream.reconfigure(encoding="utf-8", errors="replace")
    print(_CONTROLS.sub("\ufffd", text), file=stream, flush=True)


class Terminal:
    def __init__(self, *, as_json: bool = False) -> None:
        self.as_json = as_json
        self.config: Path | None = None
        self.state_dir: Path | None = None
        self._answered = False

    @cached_property
    def language(self) -> str:
        """Until a space is open, or a flag names one."""
        return Space.language_of(self.config)

    @property
    def config_file(self) -> Path:
        return Space.config_file(self.config)

    @property
    def is_set_up(self) -> bool:
        return self.config_file.exists()

    def open_space(self) -> Space:
        return Space.open(self.config, state_dir=self.state_dir)

    @cached_property
    def space(self) -> Space:
        space = self.open_space()
        self.language = space.language
        return space

    def close(self) -> None:
        if "space" in vars(self):
            self.space.close()

    def reopen(self) -> None:
        """After the configuration has changed."""
        self.close()
        self.space = self.open_space()
        self.language = self.space.language

    def say(self, key: str, /, **values: object) -> str:
        return say(self.language, f"cli.{key}", **values)

    def status(self, name: str) -> str:
        return say(self.language, f"note.state.{name}").lower()

    def listening(self, is_listening: bool | None) -> str:
        """What to add to a channel's line."""
        return (
            ""
            if is_listening is None
            else f" · {self.say('channel.listening' if is_listening else 'channel.deaf')}"
        )

    def files(self, files: Sequence[str]) -> str:
        return "\n".join(self.say("file", file=file) for file in files)

    def failed_reviews(self, ids: Sequence[str]) -> str:
        """A warning beside a task that is accepted in spite of them."""
        return f"! {self.say('task.failed_reviews', ids=', '.join(ids))}" if ids else ""

    def tell(self, text: str) -> None:
        """Beside the answer: with `--json`, standard output holds one document and nothing else."""
        _write(text, sys.stderr if self.as_json else sys.stdout)

    def show(self, text: str) -> None:
        _write(text, sys.stdout)

    def complain(self, text: str) -> None:
        _write(text, sys.stderr)

    def answer(self, result: Any, *lines: str) -> None:
        if self.as_json:
            self._print_json(asdict(result))
        else:
            self.tell("\n".join(filter(None, lines)))

    def announce(self, step: Any) -> None:
        """A line of JSON before the answer, from a command that waits for the person."""
        self._print_json(asdict(step))
        self._answered = False

    def _print_json(self, document: object) -> None:
        is_utf8 = sys.stdout.encoding.lower().replace("-", "") == "utf8" and sys.platform != "win32"
        print(printable(dumps(document, ensure_ascii=not is_utf8)), flush=True)
        self._answered = True

    def fail(self, error: VaultcollabError) -> int:
        error.language = self.language
        if self.as_json and not self._answered:
            still_open = (
                asdict(error.question) if isinstance(error, WaitTimeoutError) and error.question else {}
            )
            self._print_json(
                {**still_open, "error": {"code": error.code, "message": error.message, "hint": error.hint}}
            )
        else:
            self.complain(f"{error.message}\n{error.hint}")
        return error.exit_status

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
        """Aligned by cells, of which a Chinese character takes two. Never cut, so that ids can be copied."""
        from rich.cells import cell_len

        cells = [[str(cell) for cell in row] for row in ([headings] if headings else []) + list(rows)]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        padded = (
            (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            for row in cells
        )
        return "\n".join("  ".join(row).rstrip() for row in padded)

    def problems(self, problems: Sequence[Problem]) -> str:
        """Those about one value stand together."""
        groups: dict[object, list[Problem]] = {}
        for problem in problems:
            groups.setdefault((problem.value, problem.message) if problem.value else id(problem), []).append(
                problem
            )
        described = "".join(map(self._problem, list(groups.values())[:_MOST_PROBLEMS]))
        left = len(groups) - _MOST_PROBLEMS
        return described + ("\n" + say(self.language, "push.more", count=left) if left > 0 else "")

    def _problem(self, alike: Sequence[Problem]) -> str:
        first, paths = alike[0], list(dict.fromkeys(path for each in alike for path in each.paths))
        if len(paths) < 2:
            return f"\n! {first.path + ': ' if first.path else ''}{first.message}\n  {first.hint}"
        listed = "".join(f"\n    {path}" for path in paths[:_MOST_PATHS])
        more = "\n    …" if len(paths) > _MOST_PATHS else ""
        return (
            f"\n! {self.say('problem.notes', count=len(paths))}{first.message}\n  {first.hint}{listed}{more}"
        )

    @contextmanager
    def progress(self) -> Iterator[Callable[[int, int], None] | None]:
        if not sys.stderr.isatty():
            yield None
            return
        from rich.console import Console
        from rich.progress import Progress

        bar = Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
        )
        task = bar.add_task(self.say("scanning"))

        def advance(done: int, total: int) -> None:
            if total > _PROGRESS_ABOVE:
                bar.update(task, completed=done, total=total)
                (bar.start if done < total else bar.stop)()

        try:
            yield advance
        finally:
            if bar.live.is_started:
                bar.stop()
