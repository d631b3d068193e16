"""From what the person has written, and how things stood, to actions. Pure. Doubt decides nothing."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from vaultcollab.attention.handover_words import handover_in
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.kinds.proposal import ToCancel
from vaultcollab.attention.meaning import (
    DecisionKind,
    Meaning,
    is_a_verdict,
    is_an_option,
    opens_with_a_verdict,
    plain_words,
    read_named,
    read_unnamed,
)
from vaultcollab.format.names import comparable
from vaultcollab.phone.chat.understanding.deferral_words import Deferring, Wish
from vaultcollab.phone.chat.understanding.memory_words import may_be_about_a_rule
from vaultcollab.phone.chat.understanding.phrases import (
    Form,
    Numbered,
    ParsedMessage,
    first_named,
    numbered_parts,
)
from vaultcollab.phone.chat.understanding.small_talk import small_talk_in
from vaultcollab.phone.chat.understanding.stop_words import mentions_stopping, stop_in
from vaultcollab.store.journal.chat_messages import Action, ActionKind, Refusal, SmallTalk
from vaultcollab.store.journal.decisions import DecisionRow

_PLAIN_COMMANDS = {
    Form.CHECK: ActionKind.CHECK,
    Form.TODO: ActionKind.TODO,
    Form.HELP: ActionKind.HELP,
    Form.USAGE: ActionKind.USAGE,
    Form.SCHEDULES: ActionKind.SCHEDULES,
}
_DAYS_REPORTED = {Form.DAILY_REPORT: "1", Form.WEEKLY_REPORT: "7"}
_ABOUT_NO_DECISION = (*_PLAIN_COMMANDS, *_DAYS_REPORTED, Form.RULES, Form.REMEMBER, Form.MORE, Form.TASK)
_ON_WORK = (DecisionKind.ACCEPT, DecisionKind.SIGNOFF)
_SHOWING = (ActionKind.SHOW, ActionKind.SHOW_DECISION, ActionKind.MORE)
_CHOOSING = (ActionKind.LIST_NOTES, ActionKind.SEARCH)
_LISTING = (*_CHOOSING, ActionKind.SHOW, ActionKind.RULES)  # whose `names` are those of the latest list

Actions = list[Action]  # empty if a rule does not apply


class Quote(NamedTuple):
    """What the quoted push carried. Nothing, if it is none of ours."""

    decisions: Sequence[DecisionRow] = ()
    path: str = ""
    task: str = ""  # its id
    key: str = ""  # of that push
    is_a_schedule: bool = False


class Scene(NamedTuple):
    agents: Sequence[str] = ()
    paused: Sequence[str] = ()
    open: Sequence[DecisionRow] = ()
    in_focus: DecisionRow | None = None  # the only one that words without a number can be for
    closed: DecisionRow | None = None  # the one that the chat spoke of last, if it has ended
    quote: Quote | None = None
    numbered: Mapping[int, DecisionRow] = MappingProxyType({})  # those whose numbers the message has
    previous: Sequence[Action] = ()  # of the message just before
    notes: Sequence[str] = ()  # the paths of those whose titles were said, or that a search finds
    rules: Sequence[tuple[str, str]] = ()  # their paths and texts, if the message is about them
    tasks: Sequence[tuple[str, str]] = ()  # the ids and titles of the unfinished ones that it may mean
    resting: Sequence[str] = ()
    is_talking: bool = False  # with one agent
    asked_in: str = ""  # the path of an agent's reply that asks something, if that is the last message
    has_more: bool = False  # the last message has a further page
    has_files: bool = False  # that go with the words
    deferring: Deferring | None = None
    to_defer: str = ""  # the id of the one task or schedule that this can be for

    @property
    def quoted(self) -> DecisionRow | None:
        return self.quote.decisions[0] if self.quote and len(self.quote.decisions) == 1 else None

    @property
    def thread(self) -> str:
        return self.quote.path if self.quote else ""


def choose(said: ParsedMessage, scene: Scene) -> Actions:
    if option := _exact_option(said, scene):
        return option
    chosen = (rule(said, scene) for rule in (_deferral, _stop, _by_quote, _by_number, _command))
    actions = next(filter(None, chosen), None) or _unnamed(said.whole, scene)
    kinds = {action.kind for action in actions}
    is_only_talk = (
        bool(kinds & {ActionKind.MESSAGE, ActionKind.REMARK, ActionKind.ANSWER})
        and ActionKind.PAUSE not in kinds
    )
    if is_only_talk and not scene.paused and mentions_stopping(said.whole):
        return [*actions, Action(ActionKind.NOT_PAUSED)]
    if ActionKind.MESSAGE in kinds and may_be_about_a_rule(said.whole):
        return [*actions, Action(ActionKind.NO_RULE)]
    return actions


def without_words(scene: Scene) -> Actions:
    """For files alone, which decide nothing."""
    if (decision := scene.quoted if scene.quote else scene.in_focus) and not decision.is_a_permission:
        return [Action(ActionKind.REMARK, decision.id)]
    return [Action(ActionKind.MESSAGE, scene.thread or scene.asked_in)]


def _answer(decision: DecisionRow, words: str) -> Actions:
    return [Action(ActionKind.ANSWER, decision.id, words)]


def _refuse(refusal: Refusal, words: str = "", names: Sequence[str] = ()) -> Actions:
    return [Action(ActionKind.REFUSE, refusal, words, names)]


def _would_decide(decision: DecisionRow, words: str) -> bool:
    return decision.ending is None and read_named(kind_of(decision).asks, decision.options, words).decides


def _is_bare(words: str, decisions: Sequence[DecisionRow]) -> bool:
    """They say nothing of what they are for."""
    return is_a_verdict(words) or any(is_an_option(each.options, words) for each in decisions)


def _exact_option(said: ParsedMessage, scene: Scene) -> Actions:
    """Even if it is a stop word or a command too."""
    question = scene.quoted if scene.quote else scene.in_focus
    is_chosen = question and question.ending is None and is_an_option(question.options, said.whole)
    return _answer(question, said.whole) if question and is_chosen else []


def _deferral(said: ParsedMessage, scene: Scene) -> Actions:
    """A stop that says nothing more is for the agents, whatever a schedule is called."""
    deferring, task = scene.deferring, scene.to_defer
    is_for_the_agents = said.form in (Form.STOP, Form.RESUME) and not said.rest
    if deferring is None or not task or is_for_the_agents or scene.has_files:
        return []
    if deferring.wish is Wish.REMOVE:
        return [Action(ActionKind.CANCEL, task)]
    return [Action(ActionKind.DEFER, task, deferring.when)]


def _stop(said: ParsedMessage, scene: Scene) -> Actions:
    if said.form is not Form.STOP:
        return []
    answers = [action for action in _by_number(said, scene) if action.kind is not ActionKind.PAUSE]
    kind = ActionKind.MESSAGE if said.agents or scene.thread else ActionKind.ANNOUNCE
    rest = [Action(kind, scene.thread, said.rest, said.agents)] if said.rest else []
    is_for_a_schedule = scene.quote and scene.quote.is_a_schedule and not said.agents
    schedule = [Action(ActionKind.DEFER, scene.quote.task)] if scene.quote and is_for_a_schedule else []
    return [Action(ActionKind.PAUSE, names=said.agents), *schedule, *(answers or rest)]


def _by_quote(said: ParsedMessage, scene: Scene) -> Actions:
    if (decision := scene.quoted) is None:
        return []
    kind = kind_of(decision).asks
    match said.form:
        case form if form in (*_ABOUT_NO_DECISION, Form.UNKNOWN_AGENT):
            return []
        case Form.RESUME if said.is_explicit or said.agents:
            return []
        case Form.MESSAGE if said.is_explicit:
            return _answer(decision, said.rest) if said.rest and list(said.agents) == [decision.agent] else []
        case Form.SHOW if not said.title or said.number or scene.notes:
            return [] if said.title else [Action(ActionKind.SHOW_DECISION, decision.id)]
        case Form.ASSIGN if scene.tasks:
            return []
        case Form.CANCEL if said.number in scene.numbered:
            return []
        case Form.CANCEL if not said.title and (kind in _ON_WORK or decision.cause in ToCancel.causes):
            return [Action(ActionKind.CANCEL, decision.task, said.rest)]
    parts = numbered_parts(said.whole, {decision.number})
    if parts and parts[0].number == decision.number:
        return _for_a_number(parts[0], scene._replace(numbered={decision.number: decision}))
    return _answer(decision, said.whole)


def _by_number(said: ParsedMessage, scene: Scene) -> Actions:
    parts = numbered_parts(said.whole, scene.numbered)
    if not parts or (scene.thread and not _is_surely_an_answer(parts[0], scene)):
        return []
    if parts[0].number not in scene.numbered and not _is_surely_an_answer(parts[0], scene):
        return []  # an amount
    return [action for part in parts for action in _for_a_number(part, scene)]


def _is_surely_an_answer(part: Numbered, scene: Scene) -> bool:
    is_a_confirmation = not part.words and any(action.kind is ActionKind.OFFER for action in scene.previous)
    is_a_handover = handover_in(part.words, scene.agents) is not None
    return (
        part.has_a_sign
        or is_a_confirmation
        or is_a_handover
        or _is_bare(part.words, list(scene.numbered.values()))
    )


def _for_a_number(part: Numbered, scene: Scene) -> Actions:
    if (decision := scene.numbered.get(part.number)) is None:
        lost = Action(ActionKind.LOST_ANSWER, str(part.number), part.words)
        return [lost] if part.words else _refuse(Refusal.NO_NOTE, f"#{part.number}")
    if not part.words:
        offers = (
            each for each in scene.previous if each.kind is ActionKind.OFFER and decision.id in each.names
        )
        words = next((offer.words for offer in offers), "")
        return _answer(decision, words) if words else [Action(ActionKind.SHOW_DECISION, decision.id)]
    if not _would_decide(decision, part.words) and (order := stop_in(part.words, scene.agents)):
        return [Action(ActionKind.PAUSE, names=order.agents), *_answer(decision, part.words)]
    return _answer(decision, part.words)


def _command(said: ParsedMessage, scene: Scene) -> Actions:
    match said.form:
        case form if form in _PLAIN_COMMANDS:
            return [Action(_PLAIN_COMMANDS[said.form])]
        case form if form in _DAYS_REPORTED:
            return [Action(ActionKind.REPORT, _DAYS_REPORTED[said.form])]
        case Form.RULES:
            return [Action(ActionKind.RULES, names=[path for path, _ in scene.rules])]
        case Form.REMEMBER:
            is_like_a_stop = stop_in(said.rest, scene.agents) and not scene.paused
            return [
                Action(ActionKind.REMEMBER, words=said.rest),
                *[Action(ActionKind.NOT_PAUSED)] * bool(is_like_a_stop),
            ]
        case Form.FORGET:
            return _forget(said, scene)
        case Form.SEARCH if not scene.has_files and (
            said.is_explicit or (scene.notes and not scene.in_focus)
        ):
            return [Action(ActionKind.SEARCH, words=said.rest, names=scene.notes)]
        case Form.MORE if said.is_explicit or scene.has_more:
            return [Action(ActionKind.MORE, scene.quote.key if scene.quote else "")]
        case Form.RESUME:
            return _resume(said, scene)
        case Form.TASK | Form.MESSAGE if not said.rest.strip(" .。"):
            return (
                [Action(ActionKind.MESSAGE, names=said.agents)]
                if scene.has_files
                else _refuse(Refusal.NO_TEXT)
            )
        case Form.TASK:
            return [Action(ActionKind.TASK, "", said.rest, said.agents)]
        case Form.MESSAGE:
            return [
                Action(ActionKind.MESSAGE, scene.thread, said.rest, said.agents or scene.agents),
                *_reminder(scene),
            ]
        case Form.UNKNOWN_AGENT:
            return _refuse(Refusal.UNKNOWN_AGENT, said.title)
        case Form.CANCEL:
            return _cancel(said, scene)
        case Form.ASSIGN:
            return _assign(said, scene)
        case Form.SHOW if not scene.has_files or said.number in scene.numbered:
            return _show(said, scene)
    return []


def _forget(said: ParsedMessage, scene: Scene) -> Actions:
    """A number counts only in the list that was just shown, since the rules may have changed."""
    listed = next(
        (each.names for each in scene.previous if each.kind in (ActionKind.RULES, ActionKind.FORGET)), ()
    )
    paths, wanted = [path for path, _ in scene.rules], comparable(said.title)
    meant = [path for path, text in scene.rules if wanted and wanted in comparable(text)]
    meant += [path for number, path in enumerate(listed, 1) if number == said.number and path in paths]
    if len(meant) == 1:
        return [Action(ActionKind.FORGET, meant[0], names=[path for path in paths if path not in meant])]
    return [Action(ActionKind.RULES, "which", names=paths)] if said.is_explicit or listed else []


def _reminder(scene: Scene) -> Actions:
    return [Action(ActionKind.STILL_OPEN, scene.in_focus.id)] if scene.in_focus and not scene.quote else []


def _resume(said: ParsedMessage, scene: Scene) -> Actions:
    """The everyday word may also answer a question, ask to be shown more, or be meant for an agent."""
    is_paused = any(agent in (*scene.paused, *scene.resting) for agent in said.agents or scene.agents)
    focus, is_to_all = scene.in_focus, not said.agents
    is_an_answer = is_to_all and focus and focus.is_a_question and focus.agent not in scene.paused
    was_shown = any(action.kind in _SHOWING for action in scene.previous)
    if said.is_explicit:
        return [Action(ActionKind.RESUME, names=said.agents)]
    if is_to_all and scene.has_more and not is_an_answer and (was_shown or not is_paused):
        return [Action(ActionKind.MORE)]
    if is_paused and not is_an_answer:
        is_in_doubt = is_to_all and was_shown
        return _refuse(Refusal.NOT_RESUMED) if is_in_doubt else [Action(ActionKind.RESUME, names=said.agents)]
    return [Action(ActionKind.MESSAGE, scene.thread, said.whole, said.agents)] if said.agents else []


def _cancel(said: ParsedMessage, scene: Scene) -> Actions:
    if decision := scene.numbered.get(said.number):
        is_an_answer = kind_of(decision).asks is DecisionKind.STUCK and not decision.ending
        if is_an_answer or decision.task:
            return _answer(decision, "cancel") if is_an_answer else [Action(ActionKind.CANCEL, decision.task)]
    if not said.title and scene.quote and scene.quote.task:
        return [Action(ActionKind.CANCEL, scene.quote.task, said.rest)]
    if not said.title:
        asking = (each for each in scene.open if each == scene.in_focus or not each.is_a_question)
        is_an_answer = any(_would_decide(each, said.whole) for each in asking) or any(
            is_an_option(each.options, said.whole) for each in scene.open
        )
        if scene.in_focus and scene.in_focus.cause in ToCancel.causes:
            return _answer(scene.in_focus, "yes")
        talk = _as_talk(said.whole, scene) if scene.is_talking else []  # whose agent may know which is meant
        return [] if is_an_answer else [*_refuse(Refusal.NO_TASK), *talk]
    is_named_whole = any(comparable(title) == comparable(said.title) for _, title in scene.tasks)
    if len(scene.tasks) == 1 and (is_named_whole or (said.is_explicit and not scene.in_focus)):
        return [Action(ActionKind.CANCEL, scene.tasks[0][0])]
    if scene.tasks:
        return _refuse(Refusal.WHICH_TASK, names=[f"{title} ({task})" for task, title in scene.tasks])
    return [*_refuse(Refusal.NO_TASK), *_as_talk(said.whole, scene)] if said.is_explicit else []


def _assign(said: ParsedMessage, scene: Scene) -> Actions:
    """Words that name no task of ours may be about anything."""
    is_named_whole = any(comparable(title) == comparable(said.title) for _, title in scene.tasks)
    if len(scene.tasks) == 1 and (is_named_whole or said.is_explicit):
        return [Action(ActionKind.ASSIGN, scene.tasks[0][0], names=said.agents)]
    if said.title:
        return _refuse(Refusal.WHOSE_TASK, said.agents[0]) if scene.tasks and said.is_explicit else []
    if scene.quote and scene.quote.task:
        return [Action(ActionKind.ASSIGN, scene.quote.task, names=said.agents)]
    if (focus := scene.in_focus) and not scene.quote:
        may_be_its_answer = focus.is_a_question and not (focus.task and said.is_explicit)
        return [] if may_be_its_answer else _answer(focus, said.whole)
    return [] if scene.thread or not said.is_explicit else _refuse(Refusal.WHOSE_TASK, said.agents[0])


def _show(said: ParsedMessage, scene: Scene) -> Actions:
    if decision := scene.numbered.get(said.number):
        return [Action(ActionKind.SHOW_DECISION, decision.id)]
    if picked := _picked_from_a_list(said.title, scene, _LISTING):
        return picked
    if len(scene.notes) > 1:
        return [Action(ActionKind.LIST_NOTES, said.title, names=scene.notes)]
    if path := next(iter(scene.notes), "" if said.title else scene.thread):
        return [Action(ActionKind.SHOW, path)]
    if not said.title:
        return [
            Action(ActionKind.SHOW_DECISION, scene.open[0].id)
            if len(scene.open) == 1
            else Action(ActionKind.HELP)
        ]
    is_a_name = said.is_explicit and " " not in said.title
    return _refuse(Refusal.NO_NOTE, said.title) if is_a_name else _as_talk(said.whole, scene)


def _picked_from_a_list(words: str, scene: Scene, kinds: Sequence[ActionKind]) -> Actions:
    listed = next((action.names for action in scene.previous if action.kind in kinds), ())
    path = {str(number): path for number, path in enumerate(listed, 1)}.get(plain_words(words))
    return [Action(ActionKind.SHOW, path, names=listed)] if path else []


def _unnamed(words: str, scene: Scene) -> Actions:
    small_talk = None if scene.has_files else small_talk_in(words, scene.agents)
    if scene.thread and not (scene.quote and scene.quote.decisions):
        return (
            _as_talk(words, scene)
            if small_talk in (None, SmallTalk.NOD)
            else _as_small_talk(small_talk, scene)
        )
    focus, closed = (None, None) if scene.quote else (scene.in_focus, scene.closed)
    if focus and _answers_unnamed(focus, words, scene):
        return _answer(focus, words)
    if picked := _picked_from_a_list(words, scene, _CHOOSING):
        return picked
    if closed and not scene.asked_in and _is_bare(words, [closed]):
        return [Action(ActionKind.CLOSED, closed.id)]
    if closed and not scene.asked_in and opens_with_a_verdict(words):
        return _answer(closed, words)
    if scene.open and small_talk is SmallTalk.GREETING:
        return [Action(ActionKind.TODO)]  # as people write to open WeChat's allowance
    among = (
        scene.quote.decisions if scene.quote and scene.quote.decisions else [focus] if focus else scene.open
    )
    fitting = [each.id for each in among if _would_decide(each, words)]
    offer = [Action(ActionKind.OFFER, "", words, fitting)] if fitting else []
    if offer and _is_bare(words, among):
        return [*(_as_talk(words, scene) if scene.asked_in else [Action(ActionKind.KEEP, "", words)]), *offer]
    if small_talk and not (small_talk is SmallTalk.NOD and scene.asked_in):
        return _as_small_talk(small_talk, scene)
    return [*_as_talk(words, scene), *(offer if opens_with_a_verdict(words) else [])]


def _answers_unnamed(focus: DecisionRow, words: str, scene: Scene) -> bool:
    is_for_another = first_named(words, scene.agents) not in ([], [focus.agent])
    reading = read_unnamed(kind_of(focus).asks, focus.options, words)
    return reading.meaning is not Meaning.REMARK and not is_for_another


def _as_small_talk(kind: SmallTalk, scene: Scene) -> Actions:
    return _reminder(scene) or [Action(ActionKind.SMALL_TALK, kind)]


def _as_talk(words: str, scene: Scene) -> Actions:
    named, focus = first_named(words, scene.agents), None if scene.quote else scene.in_focus
    if focus and named in ([], [focus.agent]):
        return [Action(ActionKind.REMARK, focus.id, words)]
    about = scene.thread or ("" if named else scene.asked_in)
    return [Action(ActionKind.MESSAGE, about, words, named), *_reminder(scene)]
