"""JSON from a service, in which any field may be absent or of another type. Pure."""

import json
from collections.abc import Iterator

from vaultcollab.format.text import printable


class Document:
    def __init__(self, value: object = None) -> None:
        self.value = value

    @classmethod
    def parse(cls, data: bytes | str) -> "Document":
        """What is no JSON has no fields."""
        try:
            return cls(json.loads(data))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, name: str) -> "Document":
        return Document(self.value.get(name) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Document"]:
        return map(Document, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def is_an_object(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def text(self) -> str:
        """Ids come as numbers too."""
        return printable(str(self.value)) if isinstance(self.value, str | int) else ""

    @property
    def number(self) -> int:
        digits = self.text.removeprefix("-")
        return int(self.text) if digits.isdecimal() and len(digits) < 19 else 0
