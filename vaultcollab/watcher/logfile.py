"""The watcher's log."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from vaultcollab.format.secrets import mask
from vaultcollab.format.text import printable
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import is_inside

MAX_BYTES = 1024 * 1024
_BACKUPS = 3


class _LogFile(logging.Handler):
    """Open only while a line is written, so that no sync tool or unmount finds it held."""

    def __init__(self, current: Callable[[], Context]) -> None:
        super().__init__()
        self._current = current
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))

    def _places(self) -> list[Path]:
        ctx = self._current()
        # Never into a mount point whose drive is away.
        in_vault = (
            ctx.config.primary and any(ctx.root.glob("*")) and is_inside(ctx.config.vault, ctx.log_file)
        )
        return [*([ctx.log_file] if in_vault else []), ctx.state / ctx.log_file.name]

    def emit(self, record: logging.LogRecord) -> None:
        line = printable(mask(self.format(record)))
        for file in self._places():
            try:
                return _append(file, line)
            except OSError as error:
                line = f"{line} ({file}: {error.strerror})"
        return self.handleError(record)


def _append(file: Path, line: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.exists() and file.stat().st_size > MAX_BYTES:
        RotatingFileHandler(file, backupCount=_BACKUPS, delay=True).doRollover()
    with file.open("a", encoding="utf-8-sig") as stream:  # the mark makes PowerShell 5.1 read UTF-8
        stream.write(f"{line}\n")


class _Report(logging.Handler):
    def __init__(self, report: Callable[[str], None]) -> None:
        super().__init__()
        self._report = report

    def emit(self, record: logging.LogRecord) -> None:
        if not getattr(record, "routine", False):
            self._report(record.getMessage())  # people get the sentence; the stack is for the file


@contextmanager
def logging_to(current: Callable[[], Context], report: Callable[[str], None]) -> Iterator[None]:
    logger = logging.getLogger("vaultcollab")
    handlers, level = (_LogFile(current), _Report(report)), logger.level
    logger.setLevel(logging.INFO)
    for handler in handlers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        logger.setLevel(level)
        for handler in handlers:
            logger.removeHandler(handler)
