"""A host's permission prompt, relayed to the phone. Silence never allows."""

import json
import os
import time
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from vaultcollab.attention.kinds.base import Answer, Effect, Finding, Kind, Outstanding, Over
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.numbers import open_decision
from vaultcollab.errors import RefusedError
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import PERMISSIONS, Cause, DecisionRow, Ending, Route, Verdict
from vaultcollab.store.journal.permissions import PermissionRow

_LOOK_EVERY = 0.1
_SIGN_OF_LIFE_LASTS = 10  # seconds; a host may kill the hook, which then closes nothing

LONGEST = 1000  # characters, which every chat service takes beside the rest of the message
_BEGINNING = 300
_MASKED_AT_MOST = 20_000
_STEERS_A_SHELL = "$`;|&<>()* \t\n"
_RIGHT_TO_LEFT = ("R", "AL", "AN")
_AS_AN_EMOJI = "\ufe0f"
# Letters and marks that are drawn as nothing: fillers, joiners, variation selectors and blank Braille.
_BLANK = regex(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


class ToolCall(NamedTuple):
    tool: str
    arguments: object
    folder: str
    run: str = ""  # the id of the woken run that makes it, if any


class Shown(NamedTuple):
    text: str
    is_whole: bool


class PermissionAnswer(NamedTuple):
    is_granted: bool
    message: str  # for the agent


class Permission(Kind):
    causes, asks, outcomes = PERMISSIONS, DecisionKind.PERMISSION, ("granted", "refused")
    is_the_primarys = True

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        """Its hook opens and closes it, unless that has died."""
        for row in outstanding.open:
            request = ctx.journal.permissions.get(row.id)
            due = request.waits_until if request and not _has_gone(ctx, request) else 0
            yield Over(row, Ending.SUPERSEDED, due)

    def record(self, ctx: Context, answered: DecisionRow, answer: Answer) -> None:
        """The grant is in the journal alone. Anyone may refuse."""
        journal, number, is_granted = ctx.journal, answered.number, answered.verdict is Verdict.YES
        with journal.transaction():
            request, current = journal.permissions.get(answered.id), journal.decisions.get(answered.id)
            if request is None or current is None or current.ending or _has_gone(ctx, request):
                raise RefusedError("closed", number=number, how=ctx.say("note.ended.permission"))
            if is_granted and answer.route is not Route.CHAT:
                raise RefusedError("chat_only", number=number)
            if is_granted and answered.cause == Cause.LONG_TOOL:
                raise RefusedError("not_shown_whole", number=number)
            if is_granted and answer.source not in request.shown_in:
                raise RefusedError("not_shown_whole.yet", number=number)
            journal.permissions.put(request._replace(is_granted=is_granted, reason=answered.words))
            journal.decisions.put(answered)

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        """The hook that waits takes the ruling to its host."""
        return Effect()

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        request = ctx.journal.permissions.get(row.id)
        ruling = {True: ".granted", False: ".refused", None: ""}[request.is_granted if request else None]
        return ctx.say(f"note.ended.permission{ruling}")


def chats_that_can_answer(ctx: Context) -> list[str]:
    """A channel without excerpts would not show the command."""
    channels = ctx.config.active_channels.values()
    return [channel.name for channel in channels if channel.chat and channel.excerpts]


def relay(ctx: Context, agent: str, call: ToolCall, is_moot: Callable[[], bool]) -> PermissionAnswer | None:
    """Waits for the person. None leaves it to the host."""
    if not (ctx.writable and chats_that_can_answer(ctx) and ctx.is_watched):
        return None
    journal, deadline = ctx.journal, ctx.clock() + ctx.config.permission_wait
    decision = open_permission(ctx, agent, call)
    try:
        while ctx.clock() < deadline and not is_moot() and _keep_waiting(ctx, decision):
            time.sleep(_LOOK_EVERY)
    finally:
        with journal.transaction():
            if (row := journal.decisions.get(decision)) and row.ending is None:
                journal.decisions.put(row.ended(Ending.SUPERSEDED, ctx.clock()))
                if call.run and ctx.clock() >= deadline:
                    ctx.alert(
                        "permission_lapsed", urgent=False, number=row.number, agent=agent, tool=row.title
                    )
    request = journal.permissions.get(decision)
    if request is None or request.is_granted is None:
        return None
    return PermissionAnswer(
        request.is_granted, f"{ctx.say('note.permission.refused')} {request.reason}".strip()
    )


def open_permission(ctx: Context, agent: str, call: ToolCall) -> str:
    """Returns the decision's id."""
    now, mask = ctx.clock(), ctx.credentials.reload().mask_excerpt
    shown = show(call, mask)
    cause = Cause.TOOL if shown.is_whole else Cause.LONG_TOOL
    title = one_line(mask(call.tool), HEADLINE_TITLE) or "?"
    draft = DecisionRow(cause, "", os.urandom(8).hex(), agent, now, title=title, excerpt=shown.text)
    with ctx.journal.transaction():
        row = open_decision(ctx, draft)
        ctx.journal.permissions.put(PermissionRow(row.id, now + _SIGN_OF_LIFE_LASTS, call.run))
    return row.id


def _keep_waiting(ctx: Context, decision: str) -> bool:
    row, request = ctx.journal.decisions.get(decision), ctx.journal.permissions.get(decision)
    if row is None or request is None or row.ending:
        return False
    if request.waits_until < ctx.clock() + _SIGN_OF_LIFE_LASTS * 0.7:
        ctx.journal.permissions.keep_waiting(decision, ctx.clock() + _SIGN_OF_LIFE_LASTS)
    return True


def _has_gone(ctx: Context, request: PermissionRow) -> bool:
    run = ctx.journal.waking.run(request.run) if request.run else None
    return request.waits_until <= ctx.clock() or (run is not None and run.ended is not None)


def show(call: ToolCall, mask: Callable[[str], str]) -> Shown:
    """Not whole if it is too long, if a character had to be spelt out, or if a mask hides a command."""
    name = [call.tool] if one_line(_visible(call.tool), HEADLINE_TITLE) != call.tool else []  # else its title
    exact = "\n".join([*name, *_lines(call.arguments), f"📁 {call.folder}"])[:_MASKED_AT_MOST]
    masked = mask(text := _visible(exact))
    hides_a_command = any(text.count(sign) != masked.count(sign) for sign in _STEERS_A_SHELL)
    if len(masked) > LONGEST or len(text) >= _MASKED_AT_MOST:
        return Shown(f"{masked[:_BEGINNING]}…", is_whole=False)
    return Shown(masked, is_whole=text == exact and not hides_a_command)


def _lines(arguments: object) -> list[str]:
    if not isinstance(arguments, dict):
        return [_as_text(arguments)]
    rest = dict(arguments)
    command = [_as_text(rest.pop("command"))] if "command" in rest else []
    if command:
        rest.pop("description", None)  # the agent's own account of it, which proves nothing
    return [*command, *(f"{name}: {_as_text(value)}" for name, value in rest.items())]


def _as_text(value: object) -> str:
    return value.strip("\n") if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _visible(text: str) -> str:
    """Characters that a phone would hide, or that would turn the text round, are spelt out."""
    return "".join(
        ascii(character)[1:-1] if _is_hidden(character, before) else character
        for before, character in pairwise(f" {text}")
    )


def _is_hidden(character: str, before: str) -> bool:
    if character in "\n\t " or (character == _AS_AN_EMOJI and unicodedata.category(before) == "So"):
        return False
    return (
        unicodedata.category(character)[0] in "CZ"
        or unicodedata.bidirectional(character) in _RIGHT_TO_LEFT
        or _BLANK.match(character) is not None
    )
