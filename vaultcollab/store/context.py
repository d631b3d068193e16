"""An opened space: its configuration, folders, journal and clock, as every part needs them."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.config.model import Config
from vaultcollab.format.names import USER, match_name, new_trace, safe_file_name
from vaultcollab.format.times import spoken_time
from vaultcollab.store import locations, signals
from vaultcollab.store.journal import Journal
from vaultcollab.store.journal.folder import JOURNAL_FILE, claim_folder, find_folder, owner_for
from vaultcollab.store.vault.files import confined, is_inside
from vaultcollab.store.vault.layout import Layout
from vaultcollab.words import did_you_mean, say

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from vaultcollab.format.cards.vocabulary import Vocabulary
    from vaultcollab.store.vault.credentials import Credentials

_LOCK_TIMEOUT = 60


def check_places(config: Config, state_root: Path) -> None:
    """Whoever can edit a note must not get to choose a command or a URL."""
    for place in (config.file, state_root):
        if is_inside(config.vault, place):
            raise UsageError("config.inside_vault", file=place)
    confined(config.vault, config.vault / config.space)


class Context:
    def __init__(self, config: Config, state_root: Path, clock: Callable[[], float] = time.time) -> None:
        check_places(config, state_root)
        self.config = config
        self.clock = clock
        self.layout = Layout(config)
        self.root = config.vault / config.space
        self.log_file = config.vault / "scripts" / "logs" / "watchdog.log"
        self.state_root = state_root
        self.state = find_folder(state_root, self.root, config.file)
        journal_file = self.state / JOURNAL_FILE
        self.writable = _can_write(journal_file)
        if self.writable:
            claim_folder(self.state, owner_for(self.root, config.file))
        self.journal = Journal(journal_file, writable=self.writable)

    def say(self, key: str, /, **values: object) -> str:
        return say(self.config.language, key, **values)

    def spoken(self, moment: float) -> str:
        return spoken_time(moment, self.clock(), self.config.language)

    def file(self, spelling: str) -> Path:
        return confined(self.config.vault, self.root / spelling)

    def agent(self, name: str, *, allow_user: bool = True) -> str:
        """The configured spelling of a name."""
        known = (*self.config.agents, USER) if allow_user else self.config.agents
        found = match_name(name, self.config.agents)
        if found is None or found not in known:
            nearest = did_you_mean(name, known)
            raise UsageError("unknown_agent", name=name, nearest=nearest, known=", ".join(known))
        return found

    @cached_property
    def machine(self) -> str:
        """Stable without any stored state, and apart for two copies of a vault on one host."""
        import socket

        host = safe_file_name(socket.gethostname().partition(".")[0], 24) or "machine"
        return self.config.machine or f"{host}-{locations.short_hash(str(self.state), 4)}"

    @cached_property
    def credentials(self) -> "Credentials":
        from vaultcollab.store.vault.credentials import Credentials, channel_secrets

        configured = channel_secrets(self.config.channels.values(), os.environ)
        return Credentials(self.config.vault, self.root, self.layout, self.journal.secret_files, configured)

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        from vaultcollab.format.cards.vocabulary import Vocabulary

        return Vocabulary(self.config.agents, self.config.words)

    def alert(
        self,
        code: str,
        path: str = "",
        *,
        trace: str = "",
        excerpt: str = "",
        urgent: bool = True,
        once: str = "",
        **values: str | int,
    ) -> None:
        """Tell the person. `code` names the sentence in `words.pushes`. Each `once` is told only once."""
        from vaultcollab.store.journal.event_details import Alert
        from vaultcollab.store.journal.events import EventRow

        now = self.clock()
        event = EventRow(now, Alert(code, values), path, trace=trace or new_trace(), excerpt=excerpt)
        with self.journal.transaction():
            if not once or self.journal.events.first_time(once, now):
                self.journal.events.put(event._replace(urgent=urgent, settled_at=now))

    def own_command(self, *arguments: str, python: str = sys.executable) -> list[str]:
        """A command line that reaches this space from any folder, in an empty environment."""
        places = ["--config", str(self.config.file), "--state-dir", str(self.state_root)]
        return [python, "-P", "-m", "vaultcollab", *places, *arguments]  # -P: nothing from the working folder

    @property
    def is_watched(self) -> bool:
        """By the watcher's heartbeat."""
        return signals.is_beating(str(self.state))

    @property
    def is_vault_missing(self) -> bool:
        return self.journal.scan_state.get().missing

    def require_state(self) -> None:
        if not self.writable:
            raise VaultcollabError("state_read_only", folder=self.state_root)

    @cached_property
    def _write_lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.state / "write.lock", timeout=_LOCK_TIMEOUT, poll_interval=0.005)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One vaultcollab process at a time writes to the vault. Never wait for stillness inside."""
        if not self.writable:
            yield  # a sandbox relies on the guards that hold against every other writer
            return
        from filelock import Timeout

        try:
            with self._write_lock:
                yield
        except Timeout:
            raise VaultcollabError("locked", file=self._write_lock.lock_file) from None


def _can_write(journal: Path) -> bool:
    """By trying: a sandbox can forbid what the permission bits allow."""
    try:
        journal.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        os.close(os.open(journal.with_name("writable"), os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        return False
    return os.access(journal, os.W_OK) or not journal.exists()
