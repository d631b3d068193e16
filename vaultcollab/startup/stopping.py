"""`stop` holds until `start` or the next login. Meanwhile nothing starts the watcher of its own accord."""

import getpass
import logging
from pathlib import Path

from vaultcollab.errors import RefusedError

logger = logging.getLogger(__name__)

_PERSON, _AGENT = "person", "agent"


def _record(state: Path) -> Path:
    return state / "watcher.stopped"


def keep_stopped(state: Path, *, by_the_person: bool) -> None:
    if by_the_person or not is_kept_stopped(state):
        _record(state).write_text(_PERSON if by_the_person else _AGENT, "ascii")


def is_kept_stopped(state: Path) -> bool:
    try:
        return _record(state).stat().st_mtime > _logged_in_at()
    except FileNotFoundError:
        return False


def allow_starting(state: Path, *, by_the_person: bool) -> None:
    """Agents run `start` in passing, which must not undo what the person has said."""
    if not by_the_person and is_kept_stopped(state) and _record(state).read_text("ascii") == _PERSON:
        raise RefusedError("kept_stopped")
    if _record(state).exists():  # in a sandbox, even deleting nothing fails
        _record(state).unlink(missing_ok=True)


def _logged_in_at() -> float:
    """The oldest login that lasts, as each terminal may count as one. Fast Startup keeps the boot time."""
    import psutil

    try:
        me = getpass.getuser().casefold()
        logins = [login.started for login in psutil.users() if login.name.casefold() == me]
    except (OSError, KeyError, ImportError) as error:  # no list of sessions, or an account without a name
        logger.info("Only a restart counts as a login: %s", error)
        logins = []
    return max(psutil.boot_time(), min(logins, default=0))
