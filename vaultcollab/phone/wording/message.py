"""From events to the one message that tells them, and fits its service. Pure."""

from collections.abc import Sequence
from itertools import accumulate, groupby, takewhile

from vaultcollab.format.config.model import Config
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.messages import Message
from vaultcollab.phone.wording.fitting import fits, fitted, with_room_for
from vaultcollab.phone.wording.pages import first_page
from vaultcollab.phone.wording.push import word_push
from vaultcollab.store.journal.event_details import Replied
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Detail
from vaultcollab.words import say


def compose(
    events: Sequence[EventRow],
    config: Config,
    limits: Limits,
    detail: Detail,
    *,
    footer: str = "",
    code: Sequence[str] = (),
) -> Message:
    """A push or, in a chat, replies. `footer` is never cut, and `code` is as in `Message`."""
    are_replies = limits.is_a_chat and all(isinstance(event.what, Replied) for event in events)
    word = _word_replies if are_replies else word_push

    def write(within: Limits) -> Message:
        message = word(events, config, with_room_for(footer, within), detail)
        return message._replace(body=message.body + footer, code=code)

    return fitted(write, limits)


def fitting_replies(replies: Sequence[EventRow], limits: Limits) -> Sequence[EventRow]:
    """As many of the first as make one message."""
    texts = accumulate((reply.excerpt for reply in replies), lambda before, text: f"{before}\n\n{text}")
    fitting = takewhile(lambda text: fits(Message.from_text(text), limits), texts)
    return replies[: max(len(list(fitting)), 1)]


def _word_replies(replies: Sequence[EventRow], config: Config, limits: Limits, detail: Detail) -> Message:
    runs = ((text, len(list(alike))) for text, alike in groupby(reply.excerpt for reply in replies))
    said = (
        "\n\n".join(text if count == 1 else f"{text} ×{count}" for text, count in runs)
        if detail < Detail.COUNTS
        else say(config.language, "chat.refused_reply")
    )
    page = first_page(said, limits, config.language)
    return Message.from_text(page.text)._replace(is_loud=False, rest=page.rest)
