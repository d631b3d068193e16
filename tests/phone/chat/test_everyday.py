"""Everyday messages have no effect that was not meant, in any situation, and every stop among them stops.

The messages and their labels are a model's, written without sight of the code.
"""

from itertools import count, product
from pathlib import Path

import pytest

from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind, Meaning, plain_words, read_named
from vaultcollab.phone.chat.understanding.choice import Quote, Scene, choose
from vaultcollab.phone.chat.understanding.phrases import parse
from vaultcollab.store.journal.chat_messages import ActionKind
from vaultcollab.store.journal.decisions import Cause, DecisionRow, Ending

AGENTS = ("Codex", "Claude")
ROWS = Path(__file__).with_name("everyday_messages.tsv").read_text("utf-8").splitlines()
MESSAGES = [(label, text.replace("\\n", "\n")) for label, text in (row.split("\t") for row in ROWS)]
DECISIONS = [
    DecisionRow(cause, "note", "", "Codex", 0, "T-1", id="d", number=412, options=options)
    for cause, options in [
        (Cause.NOTE, ()),
        (Cause.NOTE, ("UTF-8", "GBK")),
        *((cause, ()) for cause in ("submission", "approval", "tries", Cause.TOOL)),
    ]
]
OLDER = DecisionRow("approval", "log", "", "Claude", 0, "R-1", id="older", number=587)
MEANT_BY = {
    Meaning.YES: ("yes", "retry"),
    Meaning.NO: ("no", "cancel"),
    Meaning.SEEN: ("smalltalk",),
    ActionKind.CANCEL: ("cancel",),
    ActionKind.RESUME: ("resume",),
}


def situations():
    """Each with what stands before the message, and whether that names the decision."""
    for decision, paused in product(DECISIONS, ([], ["Claude"])):
        scene = Scene(AGENTS, paused, [decision], numbered={412: decision})
        yield scene._replace(in_focus=decision), "", False
        yield scene, "", False
        yield scene._replace(open=[decision, OLDER]), "", False
        yield scene._replace(open=[OLDER], closed=decision._replace(ending=Ending.SUPERSEDED)), "", False
        yield scene._replace(quote=Quote((), "a task's card", "T-1")), "", False
        yield scene._replace(quote=Quote([decision], "note", "T-1")), "", True
        yield scene, "412 ", True
    yield Scene(AGENTS), "", False


def is_meant(action, label, scene, is_named):
    if action.kind is ActionKind.ANSWER and not scene.closed:
        decision = next(each for each in scene.open if each.id == action.subject)
        meaning = read_named(kind_of(decision).asks, decision.options, action.words).meaning
        if kind_of(decision).asks is DecisionKind.QUESTION and meaning is Meaning.ANSWER:
            # Any words answer a question that they name, or that is in focus and has no options.
            may_be_free = is_named or (scene.in_focus and not decision.options and label != "smalltalk")
            return label != "question" and (may_be_free or (scene.in_focus and action.words in "12"))
        is_for_it = is_named or scene.in_focus
        if is_named and meaning is Meaning.NO and action.words.startswith("reject "):
            return True  # which is how the bot says to reject
        return meaning not in MEANT_BY or (is_for_it and label in MEANT_BY[meaning])
    if action.kind is ActionKind.ANSWER:
        return action.subject == scene.closed.id
    if action.kind is ActionKind.PAUSE:
        return label.startswith("stop")
    return action.kind is not ActionKind.TASK and label in MEANT_BY.get(action.kind, [label])


def test_there_are_enough_in_both_languages():
    assert sum(text.isascii() for _, text in MESSAGES) > 100 < sum(not text.isascii() for _, text in MESSAGES)


@pytest.mark.parametrize(("label", "text"), MESSAGES, ids=range(len(MESSAGES)))
def test_no_effect_is_unmeant(label, text):
    said = {before: parse(before + text, AGENTS) for before in ("", "412 ")}
    for scene, before, is_named in situations():
        for action in choose(said[before], scene):
            assert is_meant(action, label, scene, is_named), (text, before, action, scene)


@pytest.mark.parametrize(
    ("label", "text"), [row for row in MESSAGES if row[0].startswith("stop")], ids=count()
)
def test_every_stop_stops(label, text):
    for scene, _, _ in situations():
        first, *_ = choose(parse(text, AGENTS), scene)
        named = [
            agent for agent in label.split(":")[1:] if agent.lower() in plain_words(text)
        ]  # a typo stops all
        assert (first.kind, list(first.names)) == (ActionKind.PAUSE, named), text
