"""How a task's work stands on its way from a project's folder to the project's branch. Pure."""

from typing import NamedTuple

from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.records import Placed, Work
from vaultcollab.format.patterns import regex

MOST_SETBACKS = 3
_KEY = regex(r"[0-9a-f]{8}|")
_COMMIT = regex(r"[0-9a-f]{40,64}|")


class Delivery(NamedTuple):
    filed_under: str = ""  # the project that the person has chosen, or `NO_PROJECT`
    begun: Placed | None = None
    checked: Work | None = None  # the present submission has passed the check, if there is one
    offer: Entry | None = None  # and its reviewers too
    is_signed: bool = False
    landed: str = ""  # a commit
    setback: Entry | None = None  # why it last went back to its author
    setbacks: int = 0  # since the person last let it go on
    is_halted: bool = False  # by the last of those
    obstacle: Entry | None = None  # until anything else happens to it
    is_tidied: bool = False

    @property
    def key(self) -> str:
        return self.begun.key if self.begun else ""

    @property
    def offered(self) -> Work | None:
        return self.offer.data if self.offer and isinstance(self.offer.data, Work) else None

    @property
    def may_be_accepted(self) -> bool:
        """Like any task, as nothing of it has to land."""
        return not self.key or (self.offered is not None and not self.offered.commit)

    def anew(self) -> "Delivery":
        """For the next submission."""
        return Delivery(self.filed_under, self.begun, setback=self.setback, setbacks=self.setbacks)


def is_a_key(text: str) -> bool:
    """Or empty. A log is a note, and must not choose a path."""
    return bool(_KEY.fullmatch(text))


def are_commits(*texts: str) -> bool:
    """Or empty. They go on git's command line."""
    return all(map(_COMMIT.fullmatch, texts))
