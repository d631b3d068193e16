"""What a word can mean, and where it can stand. Each meaning's value is its name under `words`."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Field(StrEnum):
    TO = "to"
    COPY = "cc"
    SENDER = "from"
    STATUS = "status"
    PRIORITY = "priority"
    AFTER = "after"
    TITLE = "title"
    DATE = "created"
    ID = "id"
    KIND = "type"


class Progress(StrEnum):
    OPEN = "open"
    STARTED = "started"
    WAITING = "waiting"
    DONE = "done"
    CANCELLED = "cancelled"
    ARCHIVED = "archived"  # done, unless something says that it never was
    UNCLEAR = "unclear"

    @property
    def closes(self) -> bool:
        return self in (Progress.DONE, Progress.CANCELLED, Progress.ARCHIVED)


class Urgency(StrEnum):
    """In the order of P0 to P3."""

    URGENT = "urgent"
    HIGH = "high"
    NORMAL = "normal"
    LOW = "low"


class Term(StrEnum):
    ANYONE = "anyone"  # in the place of a name
    NOTHING = "nothing"  # in the place of any value
    REFERENCE = "note"  # the name of a file in the queue that is no task
    PATTERN = "template"  # such a name too, which also counts for a folder and as a `type`
    FILLER = "filler"  # says nothing in such a name, or before an address
    SECTION = "section"  # a heading that is no title
    SUMMARY = "summary"  # part of a heading under which details are listed
    INBOX = "inbox"  # a folder, beside the name of the agent that it is for
    OUTCOME = "outcome"  # a heading under which a status counts, however far down it stands
    COMPANION = "companion"  # a key that people write beside a status
    ROLE = "role"  # a key that names who does a card, but in a message may name its author
    RESERVATION = "reservation"  # in a remark, it takes `done` back
    HOLD = "hold"  # in a remark, it takes `open` back
    HANDED_IN = "handed_in"  # in a waiting status, it says that the work is over, and not that it is to stop
    PERIOD = "period"  # says nothing in a folder's name


Meaning = Field | Progress | Urgency | Term
CONFIGURABLE = tuple(
    meaning.value
    for kind in (Field, Progress, Urgency, Term)
    for meaning in kind
    if meaning is not Progress.UNCLEAR
)


class Source(StrEnum):
    """In the order of precedence."""

    FRONTMATTER = "frontmatter"
    LINE = "line"
    HEADING = "heading"
    FILE_NAME = "file_name"
    FOLDER = "folder"


class Footing(Enum):
    """How surely a statement is about its own note."""

    FIRM = auto()
    LOOSE = auto()  # after prose, or under a key that is a role
    STRAY = auto()  # after prose, and among data that is about something else
    LAST_WORD = auto()  # a word alone, at the very end


class Statement(NamedTuple):
    field: Field
    values: tuple[str, ...]  # as they were typed
    source: Source
    is_certain: bool = True  # its key means nothing else
    is_a_list: bool = False
    footing: Footing = Footing.FIRM

    @property
    def text(self) -> str:
        return ", ".join(self.values)


class Doubt(StrEnum):
    UNKNOWN = "unknown"
    CONTRADICTION = "contradiction"  # the value is both sides of it
    STRAY = "stray_status"
    LAST_WORD = "last_word"


class Unclear(NamedTuple):
    """A value that was not understood."""

    field: Field
    value: str
    doubt: Doubt = Doubt.UNKNOWN
