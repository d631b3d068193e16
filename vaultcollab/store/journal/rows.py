"""Records as rows. A column has its field's name, and holds JSON unless that is text, a number or an enum."""

import json
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from typing import Any

from vaultcollab.format.records import Reader, reader_for, to_plain, without_none

_AS_THEY_ARE = (str, int, float)


def columns_of(record: Any) -> dict[str, object]:
    columns: dict[str, object] = record._asdict()
    return columns | {name: json.dumps(to_plain(columns[name])) for name in _in_json(record.__class__)}


@cache
def decoder(kind: Any, columns: tuple[str, ...]) -> Callable[[Sequence[object]], Any]:
    """Of columns with the same name, the last one counts."""
    position = {name: number for number, name in enumerate(columns)}
    positions = [position[name] for name in kind._fields]
    readers = [
        (number, _reader(kind, name))
        for number, name in enumerate(kind._fields)
        if without_none(kind.__annotations__[name]) not in _AS_THEY_ARE
    ]

    def decode(row: Sequence[object]) -> Any:
        values = [row[number] for number in positions]
        for number, read in readers:
            values[number] = read(values[number])
        return kind._make(values)

    return decode


def _reader(kind: Any, name: str) -> Reader:
    read = reader_for(kind.__annotations__[name])
    return (lambda text: read(json.loads(text))) if name in _in_json(kind) else read


@cache
def _in_json(kind: Any) -> list[str]:
    types = {name: without_none(annotation) for name, annotation in kind.__annotations__.items()}
    return [
        name
        for name, each in types.items()
        if not (isinstance(each, type) and issubclass(each, (*_AS_THEY_ARE, Enum)))
    ]
