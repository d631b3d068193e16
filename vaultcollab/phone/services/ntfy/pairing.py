"""ntfy: two topics that nobody can guess, and a button that proves both."""

import secrets

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.services.ntfy.chat import NtfyChat
from vaultcollab.phone.transport.http_client import ServiceError
from vaultcollab.phone.transport.messages import Button, Message
from vaultcollab.phone.transport.pairing import Guide, Invitation, Match, await_code, new_code
from vaultcollab.store.journal.outbox import Result


def pair(channel: Channel, guide: Guide) -> Match:
    person, replies = (f"{name}-{secrets.token_hex(12)}" for name in ("vaultcollab", "reply"))
    chat, code = NtfyChat(channel := channel._replace(person=person, replies=replies)), new_code()
    link, replies_link = f"{channel.url}/{person}", f"{channel.url}/{replies}"
    message = Message.from_text(guide.say("ntfy.push", replies=replies_link))
    outcome = chat.send(message._replace(buttons=[Button(guide.say("ntfy.button"), code)]))
    if outcome.result is not Result.ACCEPTED:
        raise ServiceError(outcome)
    guide.invite(Invitation(link, code, guide.say("ntfy", code=code, replies=replies_link), replies_link))
    return Match(channel, await_code(chat, code, guide)[1])
