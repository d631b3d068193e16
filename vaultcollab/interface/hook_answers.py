"""What the hook does when there is something to do: tell of mail, ask the phone, or listen for a call."""

from __future__ import annotations

import os
import sys
import time
from contextlib import closing
from typing import TYPE_CHECKING

from vaultcollab.agents.hosts import host_named
from vaultcollab.agents.hosts.base import PERMISSION_EVENT, Host, Moment
from vaultcollab.store.signals import ChatTurn

if TYPE_CHECKING:
    from vaultcollab.interface.hook import Firing
    from vaultcollab.interface.space import Space

_LOOK_EVERY = 0.5
_WAKES_THE_CHAT = 2  # the exit status of a hook in the background


def _open_space(firing: Firing) -> Space:
    from vaultcollab.interface.space import Space

    return Space.open(firing.flags.get("--config"), state_dir=firing.flags.get("--state-dir"))


def answer_to(firing: Firing) -> dict[str, object] | None:
    host = host_named(firing.host)
    if firing.event == PERMISSION_EVENT and host.relays_permissions:
        return _ask_phone(firing, host)
    moment = host.moment(firing.given)
    if moment is None or (firing.run and host.is_silent_in_a_run(moment)):
        return None
    space = _open_space(firing)
    if not firing.folder:  # else it has been reported
        space.hook_tool_call(firing.agent, firing.tool_arguments)
    if moment is Moment.START and not firing.run:
        space.hook_opened(host.name, firing.agent, firing.conversation)
    is_ending_a_run = moment is Moment.STOP and firing.run
    if is_ending_a_run and not space.hook_may_continue(firing.run, host.reply_in(firing.given)):
        return None
    text = space.hook(firing.agent, firing.conversation, moment)
    return host.answer(firing.event, text) if text else None


def _ask_phone(firing: Firing, host: Host) -> dict[str, object] | None:
    """Claude lets the hook run on when the person answers at the desk."""
    given, chat, call = firing.given, firing.chat, firing.tool_call
    if given.get("tool_name") in host.needs_the_desk:
        return None
    if firing.folder:
        chat.begin()
        chat.record(ChatTurn.WORKING)

    def is_moot() -> bool:
        has_gone_on = chat.turn() in (ChatTurn.IDLE, ChatTurn.PROMPTED) and not given.get("agent_id")
        return has_gone_on or chat.finished_call() == call

    tool, folder = str(given.get("tool_name", "")), str(given.get("cwd") or os.getcwd())
    ruling = _open_space(firing).hook_permission(
        firing.agent, tool, given.get("tool_input"), folder, firing.run, is_moot
    )
    return host.ruling(*ruling) if ruling else None


def listen(firing: Firing) -> int:
    """In the background of an idle chat, until the watcher calls it. Each turn's end starts another."""
    from vaultcollab.agents.processes import chat_process

    process = chat_process(host_named(firing.host)) if firing.folder and not firing.run else None
    if process is None:
        return 0  # without a chat, the host would wait for this hook
    chat = firing.chat
    chat.begin()
    me = chat.begin_listening()
    while chat.listener() in (me, "") and process.is_running():
        if os.path.exists(chat.call_file):
            with closing(_open_space(firing)) as space:
                text = space.hook(firing.agent, firing.conversation, Moment.PROMPT)
            if text:
                chat.record(ChatTurn.PROMPTED)
                sys.stderr.buffer.write(text.encode("utf-8", "replace"))
                return _WAKES_THE_CHAT
        time.sleep(_LOOK_EVERY)
    return 0
