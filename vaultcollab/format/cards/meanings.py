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
    PROJECT = "project"
    START = "start"
    DUE = "due"
    REPEAT = "repeat"

    @property
    def is_a_time(self) -> bool:
        return self in (Field.START, Field.DUE, Field.REPEAT)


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
    RECORD = "record"  # in a remark, it leaves `done` plain
    TOPIC = "topic"  # it may mean an archive, or what the work is about
    HOLD = "hold"  # in a remark, it takes `open` back
    HANDED_IN = "handed_in"  # in a waiting status, it says that the work is over, and not that it is to stop
    PERIOD = "period"  # says nothing in a folder's name


Meaning = Field | Progress | Urgency | Term
_MEANINGS = (*Field, *Progress, *Urgency, *Term)
# Stored configurations may list `reservation`, whose words are now doubted like any other remark.
CONFIGURABLE = (*(meaning.value for meaning in _MEANINGS if meaning is not Progress.UNCLEAR), "reservation")


class Source(StrEnum):
    """In the order of precedence."""

    FRONTMATTER = "frontmatter"
    LINE = "line"
    HEADING = "heading"
    FILE_NAME = "file_name"
    FOLDER = "folder"
    BODY = "body"  # below the opening
    FOOTER = "footer"


class Footing(Enum):
    """How surely a statement is about its own note."""

    FIRM = auto()
    LOOSE = auto()  # after prose, or under a key that is a role
    STRAY = auto()  # after prose, and among data that is about something else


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
    QUALIFIED = "qualified_status"  # `done`, with a remark that may take it back
    STRAY = "stray_status"
    LAST_WORD = "last_word"  # the last status that stands in no place of a status
    TOPIC = "topic_or_archive"
    TICKED = "all_ticked"
    INDEX = "may_be_an_index"
    RECEIPT = "others_receipt"

    @property
    def is_a_sign(self) -> bool:
        """Nothing has been stated, but something suggests that the card is no work to hand out."""
        return self not in (Doubt.UNKNOWN, Doubt.CONTRADICTION, Doubt.QUALIFIED)


class Unclear(NamedTuple):
    """A value that was not understood."""

    field: Field
    value: str
    doubt: Doubt = Doubt.UNKNOWN


class StatedTime(NamedTuple):
    words: str = ""
    said_at: float = 0  # from when "tomorrow" counts
    is_revised: bool = False  # by a command, and so not typed


class Times(NamedTuple):
    """`times` has what they come to."""

    start: StatedTime = StatedTime()
    due: StatedTime = StatedTime()
    repeat: StatedTime = StatedTime()

    def by_field(self) -> list[tuple[Field, StatedTime]]:
        return [(Field.START, self.start), (Field.DUE, self.due), (Field.REPEAT, self.repeat)]
