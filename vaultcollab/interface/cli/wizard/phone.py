"""Pairing the phone, or adding a channel that only sends."""

from functools import partial
from typing import NamedTuple

from vaultcollab.interface.cli.pairing import pair_here
from vaultcollab.interface.cli.wizard.dialogue import Dialogue

_WEBHOOK = "webhook"
_REPORT_TIMES = ("08:00", "18:00", "21:00")


class ServiceFlags(NamedTuple):
    """What the flags say of the way to the service."""

    server: str | None
    proxy: str | None


def set_up(dialogue: Dialogue, route: ServiceFlags) -> bool:
    """Returns whether there is a new channel. After a failure, the person chooses again."""
    while way := _ask_for_way(dialogue):
        step = _add_webhook if way == _WEBHOOK else partial(_pair, service=way)
        if dialogue.attempt(partial(step, dialogue, route)):
            return True
    return False


def offer_a_report(dialogue: Dialogue) -> None:
    space = dialogue.space
    if space.channel_list().channels and not space.has_a_daily_report:
        times = {dialogue.say("no"): "", **{time: time for time in _REPORT_TIMES}}
        if time := dialogue.choose(dialogue.say("phone.report"), times):
            dialogue.attempt(partial(space.set_daily_report, time))


def _ask_for_way(dialogue: Dialogue) -> str:
    ways = {dialogue.say(f"phone.{way}"): way for way in (*dialogue.space.chat_services(), _WEBHOOK)}
    channels = dialogue.space.channel_list().channels
    for channel in (channel for channel in channels if channel.last_error):
        dialogue.tell("phone.failing", name=channel.name, reason=channel.last_error)
    kept = dialogue.say("phone.keep", names=", ".join(channel.name for channel in channels))
    return dialogue.choose(
        dialogue.say("phone"), {kept: ""} | ways if channels else ways | {dialogue.say("skip"): ""}
    )


def _pair(dialogue: Dialogue, route: ServiceFlags, service: str) -> bool:
    token, proxy, prompts = None, route.proxy, dialogue.space.pairing_prompts(service)
    if prompts.token and not (token := dialogue.secret(dialogue.say("phone.token", prompt=prompts.token))):
        return False
    if prompts.proxy and not proxy:
        proxy = dialogue.text(dialogue.say("phone.proxy", prompt=prompts.proxy))
    try:
        paired = pair_here(dialogue.terminal, service, token=token, server=route.server, proxy=proxy)
    except KeyboardInterrupt:  # the only way out of waiting for a scan
        dialogue.tell("phone.given_up")
        return False
    dialogue.tell("phone.paired" if paired.greeted else "phone.write_first")
    return True


def _add_webhook(dialogue: Dialogue, route: ServiceFlags) -> bool:
    if not (url := dialogue.secret(dialogue.say("phone.url"))):
        return False
    space = dialogue.space
    taken = {channel.name.lower() for channel in space.channel_list().channels}
    name = next(
        name for name in ("phone", *(f"phone-{n + 2}" for n in range(len(taken)))) if name not in taken
    )
    space.channel_add(name, url, proxy=route.proxy)
    works = False
    try:
        (tried,) = space.channel_test(name).channels
        works = tried.ok
    finally:
        if not works:
            space.channel_remove(name)
    dialogue.tell("phone.added" if works else "phone.not_added", answer=tried.answer)
    return works
