"""From what the person has written, and how things stood, to one action. Pure. Doubt decides nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.attention.meaning import is_a_verdict, is_an_option, is_casual, plain_words
from vaultcollab.chat.phrases import Form, Said
from vaultcollab.journal.chat_messages import Action, Deed, Refusal
from vaultcollab.journal.decisions import OF_PERMISSIONS, DecisionKind, DecisionRow
from vaultcollab.notes.names import comparable

_SECOND_THOUGHTS = re.compile(
    r"[哦噢啊呃]?[\s,]*+(?:不对|等等|等一下|撤回|[点说发]错|(?:wait|oops|sorry|undo|actually)\b)"
)
_GREETINGS = ("在吗", "在么", "在不在", "你好", "hi", "hello", "ping", "")
_LINE_WITH_A_NUMBER = re.compile(r"\n\s*+[#＃]?(\d{3,4})(?!\d)")
_WHATEVER_IS_QUOTED = (
    Form.CHECK,
    Form.TODO,
    Form.HELP,
    Form.PAUSE,
    Form.MESSAGE,
    Form.TASK,
    Form.UNKNOWN_AGENT,
)


class Quote(NamedTuple):
    """What the quoted push carried. Nothing, if it is none of ours."""

    decisions: Sequence[DecisionRow] = ()
    path: str = ""
    task: str = ""  # its id


class Scene(NamedTuple):
    seen: Sequence[DecisionRow] = ()  # open, and told to this chat, when the person wrote
    unseen: Sequence[DecisionRow] = ()  # open, and told only later
    untold: Sequence[DecisionRow] = ()
    quote: Quote | None = None
    numbered: DecisionRow | None = None  # the one whose number was said
    note: str = ""  # the path of the one whose title was said
    tasks: Sequence[tuple[str, str]] = ()  # the ids and titles of the unfinished ones that it may mean
    asked_which: Action | None = None  # if that was the reply to the message before
    in_focus: Sequence[str] = ()  # the ids of those that the chat spoke of last, with no message since
    just_decided: DecisionRow | None = None  # by the message before
    awaits_a_reason: bool = False  # that message was a tap on "reject"
    is_anything_paused: bool = False
    lapsed: DecisionRow | None = None  # pushed since their last message, and closed with no answer

    @property
    def every(self) -> list[DecisionRow]:
        return [*self.seen, *self.unseen, *self.untold]

    @property
    def only(self) -> DecisionRow | None:
        return self.seen[0] if len(self.seen) == 1 else None


def choose(said: Said, scene: Scene) -> Action:
    return (
        _by_number(said, scene)
        or _by_quote(said, scene)
        or _command(said, scene)
        or _by_itself(said.whole, scene)
    )


def answer_with(words: str, decision: DecisionRow) -> Action:
    return Action(Deed.LATE_ANSWER if decision.ending else Deed.ANSWER, decision.id, words)


def _refuse(refusal: Refusal, words: str = "", names: Sequence[str] = ()) -> Action:
    return Action(Deed.REFUSE, refusal, words, names)


def _which(words: str, decisions: Sequence[DecisionRow]) -> Action | None:
    still_open = [decision.id for decision in decisions if decision.ending is None]
    return Action(Deed.WHICH, "", words, still_open) if still_open else None


def _by_number(said: Said, scene: Scene) -> Action | None:
    if said.form is not Form.NUMBERED:
        return None
    if (decision := scene.numbered) is None:
        if said.rest and (said.is_explicit or is_a_verdict(said.rest)):
            return Action(Deed.LOST_ANSWER, str(said.number), said.rest)
        is_meant = said.is_explicit or (scene.asked_which and not said.rest)
        return _refuse(Refusal.NO_NOTE, f"#{said.number}") if is_meant else None
    if {int(number) for number in _LINE_WITH_A_NUMBER.findall(said.rest)} & {
        each.number for each in scene.every
    }:
        return _refuse(Refusal.TWO_ANSWERS)
    if said.rest:
        return answer_with(said.rest, decision)
    if scene.asked_which and decision.id in scene.asked_which.names:
        return answer_with(scene.asked_which.words, decision)
    return Action(Deed.SHOW_DECISION, decision.id)


def _by_quote(said: Said, scene: Scene) -> Action | None:
    decisions = scene.quote.decisions if scene.quote else ()
    if len(decisions) != 1:
        return _which(said.whole, decisions) if said.form in (Form.WORDS, Form.NUMBERED) else None
    (decision,) = decisions
    if is_an_option(decision.options, said.whole):
        return answer_with(said.whole, decision)
    if said.form is Form.MESSAGE and said.rest and list(said.agents) == [decision.agent]:
        return answer_with(said.rest, decision)
    if said.form is Form.SHOW and not said.title:
        return Action(Deed.SHOW_DECISION, decision.id)
    is_stuck = decision.cause.kind is DecisionKind.STUCK and decision.ending is None
    if said.form is Form.CANCEL and not said.title and decision.task and not is_stuck:
        return Action(Deed.CANCEL, decision.task, said.rest)
    is_a_command = (said.form in _WHATEVER_IS_QUOTED and said.is_explicit) or said.agents
    return None if is_a_command else answer_with(said.whole, decision)


def _command(said: Said, scene: Scene) -> Action | None:
    if scene.quote is None and _is_rather_an_answer(said, scene):
        return None
    match said.form:
        case Form.CHECK | Form.TODO | Form.HELP | Form.PAUSE | Form.RESUME:
            return Action(Deed[said.form.name], names=said.agents)
        case Form.TASK | Form.MESSAGE if not said.rest.strip(" .。"):
            return _refuse(Refusal.NO_TEXT)
        case Form.TASK:
            return Action(Deed.TASK, "", said.rest, said.agents)
        case Form.MESSAGE:
            return Action(Deed.MESSAGE, scene.quote.path if scene.quote else "", said.rest, said.agents)
        case Form.UNKNOWN_AGENT:
            return _refuse(Refusal.UNKNOWN_AGENT, said.title)
        case Form.CANCEL:
            return _cancel(said, scene)
        case Form.SHOW:
            return _show(said, scene)
    return None


def _is_rather_an_answer(said: Said, scene: Scene) -> bool:
    """An agent may well ask "go on, or cancel?"."""
    if (only := scene.only) is None or only.ending or said.agents:
        return False
    kind = only.cause.kind
    if said.form is Form.RESUME and not scene.is_anything_paused:
        return kind in (DecisionKind.QUESTION, DecisionKind.STUCK)
    if said.form is Form.PAUSE and not said.is_explicit and kind is DecisionKind.QUESTION:
        return True
    if said.form is Form.CANCEL and not said.title and kind is DecisionKind.STUCK:
        return True
    return is_an_option(only.options, said.whole)


def _cancel(said: Said, scene: Scene) -> Action | None:
    if scene.numbered and scene.numbered.cause.kind is DecisionKind.STUCK and not scene.numbered.ending:
        return answer_with("cancel", scene.numbered)
    if scene.numbered and scene.numbered.task:
        return Action(Deed.CANCEL, scene.numbered.task)
    if not said.title and scene.quote and scene.quote.task:
        return Action(Deed.CANCEL, scene.quote.task, said.rest)
    is_named_whole = any(comparable(title) == comparable(said.title) for _, title in scene.tasks)
    if len(scene.tasks) == 1 and (said.is_explicit or is_named_whole):
        return Action(Deed.CANCEL, scene.tasks[0][0])
    if scene.tasks and (said.is_explicit or not scene.only):
        return _refuse(Refusal.WHICH_TASK, names=[f"{title} ({task})" for task, title in scene.tasks])
    return _refuse(Refusal.NO_TASK) if said.is_explicit else None


def _show(said: Said, scene: Scene) -> Action | None:
    if scene.numbered:
        return Action(Deed.SHOW_DECISION, scene.numbered.id)
    if path := scene.note or (scene.quote.path if scene.quote and not said.title else ""):
        return Action(Deed.SHOW, path)
    if not said.title:
        return Action(Deed.SHOW_DECISION, scene.only.id) if scene.only else Action(Deed.HELP)
    return _refuse(Refusal.NO_NOTE, said.title) if said.is_explicit else None


def _by_itself(words: str, scene: Scene) -> Action:
    if scene.quote and scene.quote.path:
        return Action(Deed.MESSAGE, scene.quote.path, words)
    is_bare = is_a_verdict(words) or any(is_an_option(each.options, words) for each in scene.every)
    if scene.just_decided and scene.quote is None and _adds_to_the_last_answer(words, scene, is_bare=is_bare):
        return answer_with(words, scene.just_decided)
    if (only := scene.only) and scene.quote is None:
        if not is_bare and plain_words(words).rstrip("?") in _GREETINGS:
            return Action(Deed.TODO)  # as people write to open WeChat's allowance
        is_in_passing = (
            only.cause.kind is not DecisionKind.QUESTION
            and is_casual(words)
            and only.id not in scene.in_focus
        )
        if not (is_bare and (scene.unseen or is_in_passing)):
            return answer_with(words, only)
    if is_bare and scene.lapsed and not scene.every and _is_meant_for(scene.lapsed, words):
        return Action(Deed.LATE_TAP, scene.lapsed.id)
    return (_which(words, scene.every) if is_bare else None) or Action(Deed.MESSAGE, "", words)


def _is_meant_for(lapsed: DecisionRow, words: str) -> bool:
    """Passed on, a yes could be read as consent, and an option's number would mean nothing."""
    return lapsed.cause in OF_PERMISSIONS or plain_words(words).isdigit()


def _adds_to_the_last_answer(words: str, scene: Scene, *, is_bare: bool) -> bool:
    """Then it must not fall to the next decision."""
    if _SECOND_THOUGHTS.match(plain_words(words)):
        return True
    return not (scene.every or is_casual(words)) if is_bare else scene.awaits_a_reason
