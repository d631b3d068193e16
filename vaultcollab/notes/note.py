"""A parsed note."""

import re
from dataclasses import dataclass
from functools import cached_property

from vaultcollab.notes.encoding import MIXED, Decoded, decode
from vaultcollab.notes.entry import MARKER, Entry, parse_entries
from vaultcollab.notes.fences import mark_code
from vaultcollab.notes.fingerprint import LENGTH, content_hash, is_renewal, separate_receipts
from vaultcollab.notes.header import Header, split_header
from vaultcollab.notes.receipt import Receipt


@dataclass(frozen=True)
class Note:
    data: bytes
    decoded: Decoded
    header: Header
    lines: list[str]  # the body as the fingerprint sees it
    receipts: list[Receipt]
    content_hash: str

    @property
    def version(self) -> str:
        return self.content_hash[:LENGTH]

    @cached_property
    def body(self) -> str:
        return "\n".join(self.lines)

    @property
    def content(self) -> str:
        """Header and body without receipts: what versions are compared by."""
        return f"{self.header.raw}\n{self.body}" if self.header.raw else self.body

    @cached_property
    def entries(self) -> list[Entry]:
        text = self.decoded.text
        if MARKER not in text:
            return []
        renewals = filter(is_renewal, text.split("\n"))  # which are not among the lines
        return parse_entries(self.lines) + parse_entries(list(renewals))

    @cached_property
    def prose(self) -> str:
        """The body outside fenced code."""
        fenced, _ = mark_code(self.lines)
        return "\n".join(line for line, code in zip(self.lines, fenced, strict=True) if not code)

    @property
    def faults(self) -> list[str]:
        """Problem codes."""
        checks = {
            "encoding": self.decoded.encoding == MIXED,
            "header": self.header.refused,
            "conflict": "<<<<<<< " in self.decoded.text and self._has_merge_markers(),
        }
        return [code for code, found in checks.items() if found]

    def _has_merge_markers(self) -> bool:
        text = f"{self.header.raw}\n{self.prose}"
        return all(re.search(f"^{marker}", text, re.MULTILINE) for marker in ("<{7} ", ">{7} "))


def parse_note(data: bytes) -> Note:
    decoded = decode(data)
    header, body = split_header(decoded.text)
    lines, receipts = separate_receipts(body)
    return Note(data, decoded, header, lines, receipts, content_hash(header, lines))
