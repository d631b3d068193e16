"""`pair`: a channel that the person can answer in."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from vaultcollab.errors import RefusedError, UsageError, VaultcollabError
from vaultcollab.format.config.model import VARIABLE, Channel, ChatService
from vaultcollab.format.patterns import regex
from vaultcollab.mail.chat_replies import Reply, queue_reply
from vaultcollab.phone.channels import check_name, checked_proxy, save_channel
from vaultcollab.phone.chat.intake import use_up
from vaultcollab.phone.connectors import resolve
from vaultcollab.phone.outbox.chat_courier import ChatCourier
from vaultcollab.phone.outbox.failures import describe_outcome
from vaultcollab.phone.services.chats import chat_service, chat_service_named
from vaultcollab.phone.transport.http_client import ServiceError
from vaultcollab.phone.transport.messages import Message
from vaultcollab.phone.transport.pairing import Guide
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Result

_SERVER = regex(r"(https?://)?([^\s/?#@]+(?:/[^\s?#]*?)?)/*", re.IGNORECASE)


@dataclass(frozen=True)
class Paired:
    paired: bool
    name: str
    service: str
    greeted: bool  # else the greeting waits, as some services take nothing before the person has written
    watching: bool  # else nothing listens yet


@dataclass(frozen=True)
class PairingPrompts:
    """What to ask the person for before pairing. One that is empty is not asked."""

    token: str
    proxy: str


def pairing_prompts(ctx: Context, given: str) -> PairingPrompts:
    service = chat_service(chat_service_named(given))
    token, proxy = (ctx.say(key) if key else "" for key in (service.token_prompt, service.proxy_prompt))
    return PairingPrompts(token, proxy)


def pair(
    ctx: Context,
    given: str,
    guide: Guide,
    name: str | None,
    token: str | None,
    server: str | None,
    proxy: str | None,
    is_watched: Callable[[], bool],
) -> Paired:
    ctx.require_state()
    if not ctx.config.primary:
        raise RefusedError("pairing.secondary")
    service = chat_service_named(given)
    wanted = _draft(
        ctx, service, (name or service).strip(), (token or "").strip(), server, checked_proxy(proxy)
    )
    try:
        match = chat_service(service).pair(resolve(wanted, os.environ), guide)
    except ServiceError as error:
        key = _error_for(error.outcome.result, was_given_a_token=bool(token))
        raise VaultcollabError(key, service=service, reason=describe_outcome(ctx, error.outcome)) from None
    token_as_given = wanted.token if VARIABLE.search(wanted.token) else match.channel.token
    paired = match.channel._replace(token=token_as_given, proxy=wanted.proxy)
    if match.is_as_before:  # with the server that the login had named, and so with its cursor and context
        paired = ctx.config.channels[wanted.name]._replace(proxy=wanted.proxy)
    if paired.address not in (other.address for other in ctx.config.channels.values()):
        use_up(ctx, paired, match.heard)  # before a running watcher can find the channel
    channel = save_channel(ctx, paired)
    return Paired(True, channel.name, service.value, _greet(ctx, channel), is_watched())


def _error_for(result: Result, *, was_given_a_token: bool) -> str:
    if result in (Result.UNREACHABLE, Result.UNKNOWN):
        return "pairing.unreached"
    return "pairing.token" if was_given_a_token and result is Result.MISCONFIGURED else "pairing"


def _draft(
    ctx: Context, service: ChatService, name: str, token: str, server: str | None, proxy: str
) -> Channel:
    """Pairing again under the same name replaces the login, as after it has expired."""
    check_name(name)
    rules, replaced = chat_service(service), None
    if not (address := _SERVER.fullmatch((server or rules.server).strip())):
        raise UsageError("usage.server")
    draft = Channel(
        name, f"{(address[1] or 'https://').lower()}{address[2]}", chat=service, token=token, proxy=proxy
    )
    for other in ctx.config.channels.values():
        is_namesake = other.name.lower() == name.lower()
        # That bot's listener would take the code.
        is_that_bot = rules.token_names_a_bot and token and other.token == token
        if is_that_bot or (is_namesake and other.chat is not service):
            raise RefusedError("channel_exists", name=other.name)
        if is_namesake:
            draft, replaced = draft._replace(name=other.name, proxy=proxy or other.proxy), other
    return rules.before_pairing(draft, replaced)


def _greet(ctx: Context, channel: Channel) -> bool:
    text = ctx.say("chat.hello")
    if count := ctx.journal.decisions.open_count():
        text += "\n" + ctx.say("chat.hello.waiting", count=count)
    if channel.replies:
        text += "\n" + ctx.say("chat.hello.replies", link=f"{channel.url}/{channel.replies}")
    outcome = ChatCourier().try_out(ctx, channel, Message.from_text(text))
    with ctx.journal.transaction():
        ctx.journal.outbox.reset_health(channel.name)
        if outcome.result is not Result.ACCEPTED:
            queue_reply(ctx, channel.name, Reply(ctx.say("chat.hello")))
    return outcome.result is Result.ACCEPTED
