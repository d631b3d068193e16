"""Errors that say what happened and what to do. Their wording is in `words.errors`."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vaultcollab.words import Phrase, say, system_language

_OF_THE_WHOLE_SPACE = ("journal", "disk_full", "locked", "vault_missing")


class VaultcollabError(Exception):
    """Something failed. `code` is stable; `message` and `hint` are for people."""

    exit_status = 1

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self._key = key
        self._values = values
        self.code = key.partition(".")[0]
        self.language = system_language()

    @property
    def message(self) -> str:
        return say(self.language, f"error.{self._key}", **self._values).rpartition("\n")[0]

    @property
    def hint(self) -> str:
        return say(self.language, f"error.{self._key}", **self._values).rpartition("\n")[2]

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"


class UsageError(VaultcollabError):
    """The arguments or the configuration are wrong."""

    exit_status = 2


class RefusedError(VaultcollabError):
    """The request is well formed, but the state of the space does not allow it."""

    exit_status = 3


class WaitTimeoutError(VaultcollabError):
    """Nothing arrived in time."""

    exit_status = 4
    question: Any = None  # after `ask`: what it would have returned without a wait


def explain(error: Exception, language: str) -> VaultcollabError:
    """Any exception as one that people can act on."""
    if isinstance(error, VaultcollabError):
        known = error
    else:
        known = (
            _from_os_error(error)
            if isinstance(error, OSError)
            else VaultcollabError("internal", kind=type(error).__name__)
        )
        known.__cause__ = error
    known.language = language
    return known


@contextmanager
def skipping(subject: str) -> Iterator[None]:
    """One note that cannot be read or written must not hold up the others, or a command."""
    try:
        yield
    except (OSError, VaultcollabError) as error:
        if isinstance(error, VaultcollabError) and error.code in _OF_THE_WHOLE_SPACE:
            raise
        import logging

        logging.getLogger(__name__).warning("%s: %s", subject, error)


def _from_os_error(error: OSError) -> VaultcollabError:
    file = error.filename or Phrase("error.a_file")
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return VaultcollabError("disk_full", file=file)
    if isinstance(error, PermissionError):
        return VaultcollabError("permission", file=file)
    return VaultcollabError("io", file=file, reason=error.strerror or type(error).__name__)
