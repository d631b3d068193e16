"""The one codec: a `NamedTuple` to plain JSON values and back, by its annotations. Pure.

A record whose fields all have defaults is an object without those that are at theirs. Any other is a list.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

Record = TypeVar("Record", bound=tuple[object, ...])
Reader = Callable[[Any], Any]


def to_plain(value: Any) -> Any:
    kind: Any = type(value)
    if is_a_record(kind) and len(kind._field_defaults) == len(kind._fields):
        pairs = zip(kind._field_defaults.items(), value, strict=True)
        return {name: to_plain(field) for (name, default), field in pairs if not _is_default(field, default)}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, frozenset):
        return sorted(value)
    return [to_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _is_default(value: object, default: object) -> bool:
    return value == default or (default == () and not value)


def from_plain(kind: type[Record], plain: Any) -> Record:
    """Notes are edited by hand and by later releases, so a field that is unknown or unfit is left out."""
    readers, fields = _readers_of(kind), {}
    for name, value in plain.items() if isinstance(plain, dict) else zip(readers, plain, strict=False):
        try:
            fields[name] = readers[name](value)
        except (KeyError, TypeError, ValueError, OverflowError):
            continue
    return kind(**fields)


@cache
def _readers_of(kind: Any) -> dict[str, Reader]:
    return {name: reader_for(annotation) for name, annotation in kind.__annotations__.items()}


def reader_for(annotation: Any) -> Reader:
    """It raises `TypeError` or `ValueError` for a value that does not fit."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is UnionType:
        read = reader_for(without_none(annotation))
        return lambda value: None if value is None else read(value)
    if origin in (Sequence, tuple, frozenset):
        read, collect = reader_for(arguments[0]), list if origin is Sequence else origin
        return lambda items: collect(map(read, items))
    if origin is Mapping:
        read = reader_for(arguments[0])
        return lambda items: {read(key): value for key, value in dict(items).items()}
    if is_a_record(annotation):
        return partial(from_plain, annotation)
    return _text if annotation is str else annotation  # an enum or a number reads itself


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def without_none(annotation: Any) -> Any:
    if get_origin(annotation) is not UnionType:
        return annotation
    return next(each for each in get_args(annotation) if each is not NoneType)


def is_a_record(kind: Any) -> bool:
    return hasattr(kind, "_field_defaults")
