"""Making a message fit its service's size. Pure."""

from bisect import bisect_right
from collections.abc import Callable

from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.messages import Message


def fitted(write: Callable[[Limits], Message], limits: Limits) -> Message:
    """Written in about the most room in which it still fits with what escaping adds."""
    if fits(whole := write(limits), limits):
        return whole
    fitting, low, high = None, 0, limits.size
    while high - low > max(limits.size // 50, 1):
        middle = (low + high) // 2
        if fits(message := write(limits._replace(size=middle)), limits):
            fitting, low = message, middle
        else:
            high = middle
    return fitting or write(limits._replace(size=low))


def fits(message: Message, limits: Limits) -> bool:
    return len(message.text) <= limits.size and limits.cost(limits.escaped(message).text) <= limits.size


def with_room_for(text: str, limits: Limits) -> Limits:
    return limits._replace(size=limits.size - limits.cost(text)) if text else limits


def cut(text: str, room: int, limits: Limits) -> str:
    if limits.cost(text) <= room:
        return text
    length = bisect_right(range(1, len(text)), room, key=lambda end: limits.cost(f"{text[:end]}…"))
    return f"{text[:length]}…" if length else ""
