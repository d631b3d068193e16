"""`hook HOST`: what an agent's host runs after every tool call.

It parses its own flags: exit status 2, which a parser gives for a typo, blocks the person's
prompt. And with nothing new it loads nothing but `json`.
"""

import json
import os
import sys

from vaultcollab import signals

_FLAGS = ("--config", "--state-dir", "--as", "--signals")
_LONGEST_INPUT = 64 * 1024 * 1024


def is_called(arguments: list[str]) -> bool:
    values = {position + 1 for position, word in enumerate(arguments) if word in _FLAGS}
    words = [
        word for position, word in enumerate(arguments) if position not in values and not word.startswith("-")
    ]
    return words[:1] == ["hook"] and "--help" not in arguments


def run(arguments: list[str]) -> int:
    try:
        answer = _answer(arguments)
        if answer:
            print(json.dumps(answer), flush=True)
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
        elif word != "--json":
            words.append(word)
    if len(words) != 2:
        raise ValueError("usage: vaultcollab hook HOST --as AGENT")
    return words[1], flags


def _answer(arguments: list[str]) -> object:
    host_name, flags = _parse(arguments)
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_LONGEST_INPUT)
    given = json.loads(data.decode(json.detect_encoding(data), "replace")) if data.strip() else {}
    if not isinstance(given, dict):
        raise ValueError("the input is not a JSON object")
    woken_as = os.environ.get("VAULTCOLLAB_AGENT", "")
    agent, folder = flags.get("--as") or woken_as, flags.get("--signals")
    if "VAULTCOLLAB_RUN" in os.environ and agent != woken_as:
        return None  # another agent was woken in this one's project
    conversation = str(given.get("conversation_id") or given.get("session_id") or "")[:200]
    starting = str(given.get("hook_event_name")).lower() == "sessionstart"
    if (
        folder
        and not starting
        and signals.is_beating(folder)
        and signals.is_caught_up(folder, agent, conversation)
    ):
        return None

    from vaultcollab.agents.hosts import host_named
    from vaultcollab.space import Space

    host = host_named(host_name)
    if (moment := host.moment(given)) is None:
        return None
    text = Space.open(flags.get("--config"), state_dir=flags.get("--state-dir")).hook(
        agent, conversation, moment
    )
    return host.answer(given["hook_event_name"], text) if text else None
