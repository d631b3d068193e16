"""A decision in words, the same in a push, in `todo` and in the overview. Pure."""

from collections.abc import Mapping
from typing import NamedTuple

from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.format.names import USER
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.store.journal.decisions import PERMISSIONS, Cause, DecisionRow
from vaultcollab.store.journal.event_details import Asked
from vaultcollab.store.journal.events import EventRow
from vaultcollab.words import knows, say
from vaultcollab.work.tasks.envelope import without_control


class Headline(NamedTuple):
    sentence: str
    advice: str  # what the person can do about it, if anything


def worded(key: str, event: EventRow, language: str, values: Mapping[str, object]) -> Headline:
    """That sentence, with the event's actor as `who` and its title as `title`."""
    who = say(language, "push.you") if event.actor == USER else event.actor or say(language, "push.someone")
    text = say(language, key, **{**values, "who": who, "title": one_line(event.title, HEADLINE_TITLE)})
    sentence, _, advice = text.partition("\n")
    if language == "zh" and not who[-1].isascii():  # the space after a name is for Latin letters
        sentence = sentence.replace(f"{who} ", who, 1)
    return Headline(sentence[:1].upper() + sentence[1:] if event.actor in ("", USER) else sentence, advice)


def decision_headline(event: EventRow, asked: Asked, language: str) -> Headline:
    variant = "over" if asked.is_over else "again" if asked.again else asked.cause
    said = worded(f"push.decision.{variant}", event, language, {"number": asked.number})
    return said._replace(sentence=with_project(said.sentence, asked.project, language))


def with_project(text: str, project: str | None, language: str) -> str:
    return say(language, "project.after", text=text, name=project) if project else text


def decision_text(asked: Asked, excerpt: str) -> str:
    """A tool call is shown to the letter."""
    return excerpt if asked.cause in PERMISSIONS else without_control(excerpt)


def how_to_answer_in_a_chat(decision: DecisionRow | Asked, language: str) -> str:
    asks = kind_of(decision).asks
    way = "options" if asks is DecisionKind.QUESTION and decision.options else asks
    key = decision.cause if knows(f"chat.how.{decision.cause}") else way
    return say(language, f"chat.how.{key}", number=decision.number)


def how_to_answer(asked: Asked, path: str, language: str, is_a_chat: bool) -> str:
    if is_a_chat or asked.cause == Cause.LONG_TOOL:
        return how_to_answer_in_a_chat(asked, language)
    return say(language, f"push.how.{kind_of(asked).way_to_answer(asked, path)}", number=asked.number)
