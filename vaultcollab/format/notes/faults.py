"""What can be wrong with a file of the space. `words.problems` has each one's remedy."""

from enum import StrEnum


class Fault(StrEnum):
    CONFLICT = "conflict"
    ENCODING = "encoding"
    HEADER = "header"
    LEFT_BEHIND = "left_behind"
    MARKER = "marker"
    NOT_RESTORED = "not_restored"
    SYMLINK = "symlink"
    TOO_DEEP = "too_deep"
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"
