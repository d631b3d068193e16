"""Opening a space, and what every verb does before and after its own work."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, explain
from vaultcollab.format.config.load import language_in, load_config
from vaultcollab.format.config.model import parse_duration
from vaultcollab.format.names import USER
from vaultcollab.scan.scanner import refresh
from vaultcollab.store import locations, signals
from vaultcollab.store.context import Context
from vaultcollab.words import system_language

AnyPath = str | os.PathLike[str]
Files = AnyPath | Sequence[AnyPath]
Duration = float | str
_P = ParamSpec("_P")
_Result = TypeVar("_Result")
_Self = TypeVar("_Self", bound="OpenSpace")


class OpenSpace:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._serves_an_agent = False
        ctx.journal.database.after_upgrade = self._replace_watcher

    def _replace_watcher(self) -> None:
        from vaultcollab.watcher.process import replace_earlier_release

        replace_earlier_release(self._ctx)

    @classmethod
    def open(
        cls,
        config_path: AnyPath | None = None,
        *,
        state_dir: AnyPath | None = None,
        clock: Callable[[], float] = time.time,
    ) -> Self:
        """Without a path: `VAULTCOLLAB_CONFIG`, else the platform's configuration folder."""
        config = load_config(locations.config_file(config_path))
        try:
            space = cls(Context(config, locations.state_root(state_dir), clock))
            if cls.is_in_a_run():
                space.report_use(os.environ.get("VAULTCOLLAB_AGENT", ""))
            return space
        except (VaultcollabError, OSError) as error:
            raise explain(error, config.language)  # noqa: B904 (`explain` keeps the cause)

    @staticmethod
    def is_in_a_run() -> bool:
        """Whether this process belongs to an agent that the watcher has woken."""
        return signals.MARKER in os.environ

    @staticmethod
    def config_file(config_path: AnyPath | None = None) -> Path:
        """The file that `open` reads. It need not exist."""
        return locations.config_file(config_path)

    @staticmethod
    def language_of(config_path: AnyPath | None = None) -> str:
        """Of a configuration that may not open. The system's if it names none."""
        return language_in(locations.config_file(config_path)) or system_language()

    @property
    def language(self) -> str:
        return self._ctx.config.language

    @property
    def vault(self) -> Path:
        return self._ctx.config.vault

    @property
    def root(self) -> Path:
        """The space's own folder."""
        return self._ctx.root

    @property
    def agents(self) -> list[str]:
        return list(self._ctx.config.agents)

    def close(self) -> None:
        """Let go of the journal. A later verb opens it again."""
        self._ctx.journal.database.close()

    def report_use(self, agent: str) -> None:
        """For a tool of that agent, so that the watcher knows that its run has reached us."""
        self._serves_an_agent = True
        if self._ctx.writable:
            signals.announce_use(str(self._ctx.state), agent)

    def _is_the_person(self) -> bool:
        from vaultcollab.agents.processes import is_an_agents_process

        return not (self._serves_an_agent or is_an_agents_process())

    def _require_the_person(self) -> None:
        if not self._is_the_person():
            raise RefusedError("person_only.caller")

    def _speaker(self, name: str) -> str:
        """For what an agent may do in its own name, but not in the person's."""
        if (speaker := self._ctx.agent(name)) == USER:
            self._require_the_person()
        return speaker

    def _with_attachments(self, agent: str, text: str, files: Files, folder: str = "") -> str:
        names = [os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
        if not names and "![" not in text:
            return text
        from vaultcollab.agents.attaching import with_attachments

        return with_attachments(self._ctx, agent, text, names, folder=folder)

    def _reconfigured(self, result: _Result) -> _Result:
        self.close()
        self._ctx = Context(load_config(self._ctx.config.file), self._ctx.state_root, self._ctx.clock)
        return result

    def _current(self) -> Context:
        """Mail needs only the scan, and must be quick."""
        refresh(self._ctx)
        if self._ctx.journal.notes_that_lost_entries():
            from vaultcollab.writer.restoration import restore_vanished

            restore_vanished(self._ctx)
        return self._ctx

    def _after_a_pass(self, *, patient: bool = False) -> Context:
        """What the person has just typed counts after a short wait, unless a watcher will come back to it."""
        from vaultcollab.engine.passes import run_pass

        if run_pass(self._ctx, patient=patient or not self._ctx.is_watched).has_acted:
            self._write_overview()
        return self._ctx

    @contextmanager
    def _changing(self, *, patient: bool = False) -> Iterator[Context]:
        """Even a refusal can change a task, as when it finds a review stale."""
        ctx = self._after_a_pass(patient=patient)
        try:
            yield ctx
            self._advance_projects()
        finally:
            self._write_overview(needs_a_pass=True)

    def _advance_projects(self) -> None:
        """Not for every verb, as git's hooks call some."""
        if self._ctx.config.projects and not self._ctx.is_watched:
            from vaultcollab.watcher.projects import advance_projects

            advance_projects(self._ctx)

    def _write_overview(self, *, needs_a_pass: bool = False) -> None:
        if not self._ctx.is_watched:
            from vaultcollab.watcher.generated import write_after_command

            write_after_command(self._ctx, needs_a_pass=needs_a_pass)


def verb(method: Callable[Concatenate[_Self, _P], _Result]) -> Callable[Concatenate[_Self, _P], _Result]:
    @functools.wraps(method)
    def explained(self: _Self, /, *args: _P.args, **kwargs: _P.kwargs) -> _Result:
        try:
            return method(self, *args, **kwargs)
        except (VaultcollabError, OSError) as error:
            raise explain(error, self.language)  # noqa: B904

    return explained


def seconds(duration: Duration, what: str) -> float:
    """A bare number counts as seconds here, though not in the configuration."""
    text = str(duration).strip()
    parsed = (
        parse_duration(f"{text}s" if text[-1:].isdigit() else text) if isinstance(duration, str) else duration
    )
    if parsed is None or not parsed >= 0:
        raise UsageError("usage.duration", what=what)
    return parsed


def moment_of(age_or_date: Duration, now: float, what: str) -> float:
    """As text, an age needs its unit: a bare 7 would be seconds, which nobody means."""
    from vaultcollab.format.cards.dates import date_in

    age = parse_duration(age_or_date) if isinstance(age_or_date, str) else seconds(age_or_date, what)
    moment = date_in(str(age_or_date), now) if age is None else now - age
    if moment is None:
        raise UsageError(f"usage.{what}")
    return moment
