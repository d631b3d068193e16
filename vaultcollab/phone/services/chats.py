"""Finding a service that can be paired. Each name in `ChatService` is a folder here, with a `SERVICE`."""

from importlib import import_module
from typing import TYPE_CHECKING

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel, ChatService
from vaultcollab.phone.transport.chat_service import BaseChatService
from vaultcollab.store.locations import short_hash
from vaultcollab.words import did_you_mean

if TYPE_CHECKING:
    from vaultcollab.phone.transport.chat_connector import ChatConnector


def chat_service(name: ChatService) -> BaseChatService:
    service: BaseChatService = import_module(f"{__package__}.{name}").SERVICE
    return service


def chat_service_named(given: str) -> ChatService:
    spelt = given.strip().lower()
    for name in ChatService:
        if spelt == name or spelt in chat_service(name).aliases:
            return name
    raise UsageError(
        "usage.chat_service", known=", ".join(ChatService), nearest=did_you_mean(spelt, tuple(ChatService))
    )


def connect_chat(channel: Channel) -> "ChatConnector":
    """For one that is resolved."""
    if not (channel.chat and chat_service(channel.chat).is_paired(channel)):
        raise UsageError("not_paired", service=channel.chat)
    return chat_service(channel.chat).connector(channel)


def chat_key(channel: Channel) -> str:
    """By which the journal knows its chat, whatever the channel is called."""
    return short_hash(chat_service(channel.chat).identity(channel) if channel.chat else channel.address, 16)
