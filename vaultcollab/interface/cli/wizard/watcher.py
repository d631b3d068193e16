"""Starting the watcher, and proving that a question gets to the phone and back."""

import time
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from functools import partial

from vaultcollab.errors import RefusedError, WaitTimeoutError
from vaultcollab.interface.cli.wizard.dialogue import Dialogue, uninterrupted

_PATIENCE = 300
_LOOK_AT_CHANNELS_EVERY = 10


class Start(Enum):
    AT_LOGIN = "at_login"
    ONLY_NOW = "only_now"


def start_watcher(dialogue: Dialogue) -> None:
    choices: dict[str, Start | None] = {dialogue.say(f"service.{start.value}"): start for start in Start}
    start = dialogue.choose(dialogue.say("service"), choices | {dialogue.say("skip"): None})
    terminal = dialogue.terminal
    offer = partial(dialogue.confirm, terminal.say("service.linger"))
    install = partial(dialogue.space.service_install, linger=offer)
    with uninterrupted():
        if start is Start.AT_LOGIN and (service := dialogue.attempt(install)):
            dialogue.tell("service.installed", manager=service.manager)
            for warning in service.warnings:
                terminal.tell(f"  {warning}")
        elif start and dialogue.attempt(dialogue.space.start):
            dialogue.tell("service.started")


def ask_the_phone(dialogue: Dialogue, *, by_default: bool) -> None:
    space = dialogue.space
    channels = space.channel_list().channels
    if not (channels and space.status().watcher.running):
        dialogue.tell("trial.impossible")
    elif dialogue.confirm(dialogue.say("trial"), default=by_default):
        can_answer = any(channel.listening is not None for channel in channels)
        dialogue.attempt(partial(_round_trip, dialogue, can_answer))


def _round_trip(dialogue: Dialogue, can_answer_in_a_chat: bool) -> None:
    space = dialogue.space
    ask = partial(
        space.ask, dialogue.say("trial.question"), space.agents[0], options=[dialogue.say("trial.option")]
    )
    question = None
    try:
        with uninterrupted():
            question = ask()
        dialogue.tell(
            "trial.in_a_chat" if can_answer_in_a_chat else "trial.in_a_note",
            number=question.number,
            note=question.path,
        )
        deadline, failures = time.monotonic() + _PATIENCE, set[str]()
        while question.state == "open" and time.monotonic() < deadline:
            with suppress(WaitTimeoutError):
                question = ask(wait=_LOOK_AT_CHANNELS_EVERY)
            _tell_of_new_failures(dialogue, failures)
    except KeyboardInterrupt:
        dialogue.terminal.tell("")  # it skips this step, which is the last
        space.close()  # so that nothing of the interrupted call is left half done
    if question and question.state == "open":
        with uninterrupted(), suppress(RefusedError):  # if the answer has come after all
            space.ask_close(question.number, space.agents[0])
    if question and question.state != "open":
        dialogue.tell("trial.answered", answer=question.answer or "✓")
    else:
        dialogue.tell("trial.unanswered")


def _tell_of_new_failures(dialogue: Dialogue, told: set[str]) -> None:
    for channel in dialogue.space.channel_list().channels:
        if channel.last_error and channel.name not in told:
            told.add(channel.name)
            dialogue.tell("phone.failing", name=channel.name, reason=channel.last_error)


def conclude(dialogue: Dialogue, left_to_do: Sequence[str]) -> None:
    parts = [dialogue.say("done.but" if left_to_do else "done"), *left_to_do]
    can_chat = any(channel.listening is not None for channel in dialogue.space.channel_list().channels)
    parts.append(dialogue.say("next.chat" if can_chat else "next.desk", agent=dialogue.space.agents[-1]))
    dialogue.terminal.tell("\n" + "\n\n".join(parts))
