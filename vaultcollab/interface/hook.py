"""`hook HOST`: what an agent's host runs after every tool call, to tell of mail or to ask the phone.

It parses its own flags: exit status 2, which a parser gives for a typo, blocks the person's
prompt. And with nothing new it loads nothing but `json`, so `Space` is imported where it is used.
"""

import json
import os
import sys
import time

from vaultcollab.store import signals
from vaultcollab.store.signals import ChatTurn

TYPE_CHECKING = False  # importing `typing` would double the cost
if TYPE_CHECKING:
    from vaultcollab.interface.space import Space
    from vaultcollab.interface.space.results import Host

_FLAGS = ("--config", "--state-dir", "--as", "--signals")
_SWITCHES = ("--json", "--listen")
_LONGEST_INPUT = 64 * 1024 * 1024
_TURN_AFTER = {"UserPromptSubmit": ChatTurn.PROMPTED, "PostToolUse": ChatTurn.WORKING, "Stop": ChatTurn.IDLE}
_AFTER_A_TOOL = ("posttooluse", "aftertool")
_ONLY_READ = ("read", "read_file", "read_many_files", "grep", "grep_search", "glob", "ls", "list_directory")
_FORGETTING = ("clear", "compact")  # why a conversation starts again under the same id
_LOOK_EVERY = 0.5
_WAKES_THE_CHAT = 2  # the exit status of a hook in the background


class Firing:
    """One run of the hook: its flags, and what the host has given it."""

    def __init__(self, arguments: list[str]) -> None:
        self.host, self.flags = _parse(arguments)
        self.given = _read_input()
        self.event = str(self.given.get("hook_event_name"))
        self.conversation = str(self.given.get("conversation_id") or self.given.get("session_id") or "")[:200]
        self.run = os.environ.pop(signals.MARKER, "")  # taken out, as a hook is no use of our tools
        self.agent = self.flags.get("--as") or os.environ.get("VAULTCOLLAB_AGENT", "")
        self.folder = self.flags.get("--signals", "")
        self.chat = signals.ChatSignals(self.folder, self.agent, self.conversation)

    @property
    def tool_call(self) -> str:
        """The same before and after the call."""
        arguments = self.given.get("tool_input")
        if isinstance(arguments, dict):
            arguments = arguments.get("command") or arguments.get("file_path") or arguments
        return signals.digest(f"{self.given.get('tool_name')} {json.dumps(arguments, sort_keys=True)}")

    @property
    def tool_arguments(self) -> str:
        """Of a call that has been made, and may have written to a file."""
        tool = str(self.given.get("tool_name")).lower()
        if self.event.lower() not in _AFTER_A_TOOL or tool in _ONLY_READ or "vaultcollab" in tool:
            return ""
        arguments = self.given.get("tool_input")
        return " ".join(map(str, arguments.values() if isinstance(arguments, dict) else [arguments]))

    def has_nothing_to_do(self) -> bool:
        return (
            bool(self.folder)
            and self.event.lower() not in ("sessionstart", "permissionrequest")
            and signals.is_beating(self.folder)
            and signals.is_caught_up(self.folder, self.agent, self.conversation)
            and not os.path.exists(self.chat.call_file)
        )


def is_called(arguments: list[str]) -> bool:
    values = {position + 1 for position, word in enumerate(arguments) if word in _FLAGS}
    words = [
        word for position, word in enumerate(arguments) if position not in values and not word.startswith("-")
    ]
    return words[:1] == ["hook"] and "--help" not in arguments


def run(arguments: list[str]) -> int:
    try:
        firing = Firing(arguments)
        if firing.folder:
            signals.report_tool_call(firing.folder, firing.agent, firing.tool_arguments)
        if firing.run and firing.agent != os.environ.get("VAULTCOLLAB_AGENT"):
            return 0  # another agent was woken in this one's project
        if "--listen" in arguments:
            return _listen(firing)
        _answer(firing)
    except Exception as error:  # noqa: BLE001 (a hook that fails must not stop the agent)
        print(f"vaultcollab hook: {error}", file=sys.stderr)
    return 0


def _parse(arguments: list[str]) -> tuple[str, dict[str, str]]:
    flags, words = {}, []
    remaining = iter(arguments)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name in _FLAGS:
            flags[name] = value if equals else next(remaining, "")
        elif word not in _SWITCHES:
            words.append(word)
    if len(words) != 2:
        raise ValueError("usage: vaultcollab hook HOST --as AGENT")
    return words[1], flags


def _read_input() -> dict[str, object]:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_LONGEST_INPUT)
    given = json.loads(data.decode(json.detect_encoding(data), "replace")) if data.strip() else {}
    if not isinstance(given, dict):
        raise ValueError("the input is not a JSON object")
    return given


def _answer(firing: Firing) -> None:
    answer = None if firing.has_nothing_to_do() else _answer_to(firing)
    if answer:
        print(json.dumps(answer), flush=True)
    if firing.folder and (turn := _TURN_AFTER.get(firing.event)):
        if firing.given.get("agent_id") and firing.chat.turn() == ChatTurn.IDLE:
            return  # a subagent in the background
        goes_on = answer and turn == ChatTurn.IDLE
        firing.chat.record(ChatTurn.WORKING if goes_on else turn, firing.tool_call)


def _open_space(firing: Firing) -> "Space":
    from vaultcollab.interface.space import Space

    return Space.open(firing.flags.get("--config"), state_dir=firing.flags.get("--state-dir"))


def _answer_to(firing: Firing) -> dict[str, object] | None:
    from vaultcollab.interface.space import Space

    host = Space.host(firing.host)
    if host.is_a_permission_prompt(firing.given):
        return _ask_phone(firing, host)
    moment = host.moment(firing.given)
    if moment is None or (firing.run and host.is_silent_in_a_run(moment)):
        return None
    space = _open_space(firing)
    if not firing.folder:  # else it has been reported
        space.hook_tool_call(firing.agent, firing.tool_arguments)
    if moment == "start" and not firing.run:
        space.hook_opened(host.name, firing.agent, firing.conversation)
    is_ending_a_run = moment == "stop" and firing.run
    if is_ending_a_run and not space.hook_may_continue(firing.run, host.reply_in(firing.given)):
        return None
    afresh = moment == "start" and firing.given.get("source") in _FORGETTING
    text = space.hook(firing.agent, firing.conversation, moment, firing.run, afresh=afresh)
    return host.answer(firing.event, text) if text else None


def _ask_phone(firing: Firing, host: "Host") -> dict[str, object] | None:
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


def _listen(firing: Firing) -> int:
    """In the background of an idle chat, until the watcher calls it. Each turn's end starts another."""
    from contextlib import closing

    from vaultcollab.interface.space import Space

    is_open = Space.hook_chat_is_open(firing.host) if firing.folder and not firing.run else None
    if is_open is None:
        return 0  # without a chat, the host would wait for this hook
    chat = firing.chat
    chat.begin()
    me = chat.begin_listening()
    while chat.listener() in (me, "") and is_open():
        if os.path.exists(chat.call_file):
            with closing(_open_space(firing)) as space:
                text = space.hook(firing.agent, firing.conversation, "prompt")
            if text:
                chat.record(ChatTurn.PROMPTED)
                sys.stderr.buffer.write(text.encode("utf-8", "replace"))
                return _WAKES_THE_CHAT
        time.sleep(_LOOK_EVERY)
    return 0
