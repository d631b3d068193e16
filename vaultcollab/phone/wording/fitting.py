"""Making a message fit its service's size. Pure."""

from collections.abc import Callable

from vaultcollab.phone.transport.limits import Limits
from vaultcollab.phone.transport.messages import Message


def fitted(write: Callable[[Limits], Message], limits: Limits) -> Message:
    """Written in about the most room in which it still fits with what escaping adds."""
    if cost_when_sent(whole := write(limits), limits) <= limits.size:
        return whole
    fitting, low, high = None, 0, limits.size
    while high - low > max(limits.size // 50, 1):
        middle = (low + high) // 2
        if cost_when_sent(message := write(limits._replace(size=middle)), limits) <= limits.size:
            fitting, low = message, middle
        else:
            high = middle
    return fitting or write(limits._replace(size=low))


def cost_when_sent(message: Message, limits: Limits) -> int:
    return limits.cost(limits.escaped(message).text)


def cut(text: str, room: int, limits: Limits) -> str:
    if limits.cost(text) <= room:
        return text
    low, high = 0, len(text)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if limits.cost(text[:middle] + "…") <= room else (low, middle - 1)
    return text[:low] + "…" if low else ""
