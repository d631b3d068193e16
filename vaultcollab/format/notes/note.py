"""A parsed note, and which note it replies to."""

import re
from dataclasses import dataclass
from functools import cached_property

from vaultcollab.format.encoding import MIXED, Decoded, decode
from vaultcollab.format.entries.parser import Entries
from vaultcollab.format.fences import Code, find_code, may_hold_code, outside_code
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.notes.fingerprint import LENGTH, content_hash, reduce_body
from vaultcollab.format.notes.header import Header, split_header
from vaultcollab.format.notes.receipt import Receipt
from vaultcollab.format.patterns import regex

_OPENING = regex(r"(?:re|reply(?: to)?|answer|回复|回覆|回答)[:：\s]*+(\[\[[^\[\]]++\]\])[:：,，\s]*+", re.I)


@dataclass(frozen=True)
class Note:
    data: bytes
    decoded: Decoded
    header: Header
    lines: list[str]  # the body as the fingerprint sees it
    receipts: list[Receipt]
    renewals: list[str]
    content_hash: str

    @property
    def version(self) -> str:
        return self.content_hash[:LENGTH]

    @property
    def hash_without_remarks(self) -> str:
        """What the first release made of it, and wrote into footers and pins."""
        return (
            content_hash(self.header._replace(remarks=()), self.lines)
            if self.header.remarks
            else self.content_hash
        )

    @cached_property
    def body(self) -> str:
        return "\n".join(self.lines)

    @property
    def content(self) -> str:
        """Header and body without receipts: what versions are compared by."""
        return f"{self.header.raw}\n{self.body}" if self.header.raw else self.body

    @cached_property
    def entries(self) -> Entries:
        return Entries([*self.lines, *self.renewals], self.code)

    @cached_property
    def code(self) -> Code:
        return find_code(self.lines if may_hold_code(self.body) else ())

    @cached_property
    def prose(self) -> str:
        """The body outside fenced code."""
        return "\n".join(outside_code(self.lines, self.code)) if self.code.lines else self.body

    @cached_property
    def without_code(self) -> str:
        """Nor inline code, by a rule that is quicker and rougher than the parser."""
        return re.sub(r"`[^`\n]*`", " ", self.prose)

    @property
    def faults(self) -> list[Fault]:
        checks = {
            Fault.ENCODING: self.decoded.encoding == MIXED,
            Fault.HEADER: self.header.refused,
            Fault.CONFLICT: "<<<<<<< " in self.decoded.text and self._has_merge_markers(),
        }
        return [fault for fault, found in checks.items() if found]

    def _has_merge_markers(self) -> bool:
        text = f"{self.header.raw}\n{self.prose}"
        return all(re.search(f"^{marker}", text, re.MULTILINE) for marker in ("<{7} ", ">{7} "))


def parse_note(data: bytes) -> Note:
    decoded = decode(data)
    header, body = split_header(decoded.text)
    lines, receipts, renewals = reduce_body(body)
    return Note(data, decoded, header, lines, receipts, renewals, content_hash(header, lines))


def reply_to_of(note: Note) -> str:
    """By `reply_to`, or by opening with `Re: [[the other]]`."""
    opening = _OPENING.match(note.lines[0]) if note.lines else None
    return "".join(note.header.items("reply_to")[:1]) or (opening[1] if opening else "")


def reply_lines(note: Note) -> list[str]:
    """Without that opening."""
    opening = _OPENING.match(note.lines[0]) if note.lines else None
    return [note.lines[0][opening.end() :], *note.lines[1:]] if opening else note.lines
