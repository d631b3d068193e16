"""From events to one message that fits its service. Pure."""

from collections.abc import Sequence
from itertools import accumulate, groupby, takewhile

from vaultcollab.format.config.model import Config
from vaultcollab.phone.transport.limits import Limits
from vaultcollab.phone.transport.messages import Message
from vaultcollab.phone.wording.fitting import cost_when_sent, cut, fitted
from vaultcollab.phone.wording.push import word_push
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Detail
from vaultcollab.words import say


def compose(events: Sequence[EventRow], config: Config, limits: Limits, detail: Detail) -> Message:
    """Every event is named or counted."""
    return fitted(lambda within: word_push(events, config, within, detail), limits)


def fitting_replies(replies: Sequence[EventRow], limits: Limits) -> Sequence[EventRow]:
    """As many of the first as make one message."""
    texts = accumulate((reply.excerpt for reply in replies), lambda before, text: f"{before}\n\n{text}")
    fitting = takewhile(lambda text: cost_when_sent(_as_reply(text), limits) <= limits.size, texts)
    return replies[: max(len(list(fitting)), 1)]


def compose_replies(replies: Sequence[EventRow], language: str, limits: Limits, detail: Detail) -> Message:
    runs = ((text, len(list(alike))) for text, alike in groupby(reply.excerpt for reply in replies))
    said = (
        "\n\n".join(text if count == 1 else f"{text} ×{count}" for text, count in runs)
        if detail < Detail.COUNTS
        else say(language, "chat.refused_reply")
    )
    return _as_reply(cut(said, limits.size, limits))


def _as_reply(text: str) -> Message:
    title, _, body = text.partition("\n")
    return Message(title, body, is_loud=False)
