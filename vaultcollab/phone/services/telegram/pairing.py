"""Telegram: a link that sends the bot a code, so that nobody looks up a chat id."""

import re

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.services.telegram.chat import TelegramChat
from vaultcollab.phone.transport.pairing import Guide, Invitation, Match, await_code, new_code

_MENU = ("check", "todo", "pause", "resume", "help")


def pair(channel: Channel, guide: Guide) -> Match:
    token = re.search(r"\d+:[\w-]+", channel.token, re.ASCII)  # people paste BotFather's whole message
    if token is None:
        raise UsageError("usage.telegram_token")
    chat, code = TelegramChat(channel := channel._replace(token=token[0])), new_code()
    link = f"https://t.me/{chat.bot_name()}?start={code}"
    cursor = chat.listen("", wait=False).cursor  # what came before is no try at the code
    guide.invite(Invitation(link, code, guide.say("telegram", code=code)))
    message, heard = await_code(chat, code, guide, cursor)
    chat.set_menu({command: guide.say(f"menu.{command}") for command in _MENU})
    return Match(channel._replace(person=message.sender), heard)
