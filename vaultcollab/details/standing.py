"""How a card says that it stands, when it may say so in several places."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.details.meanings import Doubt, Footing, Progress, Source, Statement, Term
from vaultcollab.details.values import is_nothing, progress_in
from vaultcollab.details.vocabulary import Vocabulary


class Said(NamedTuple):
    progress: Progress
    word: str  # as it was typed
    source: Source
    doubt: Doubt = Doubt.UNKNOWN  # why, if it is unclear


def status_among(statements: Sequence[Statement], vocabulary: Vocabulary) -> Said | None:
    """They come in the order of precedence. No exception to that hands a card out."""
    all_said = [said for statement in statements if (said := _understood(statement, vocabulary))]
    if not all_said:
        return None
    first = all_said[0]
    if first.progress.closes and first.source is not Source.FOLDER:
        rivals = [said for said in all_said if said.source is first.source and not said.progress.closes]
        return _contradiction(first, rivals[0]) if rivals and not _is_cancelled(first) else first
    closing = [said for said in all_said if said.progress.closes]
    # Moving a file is the last thing that people do, and they seldom edit it as well.
    if folder := next((said for said in closing if said.source is Source.FOLDER), None):
        if folder.progress is Progress.ARCHIVED and len(closing) > 1:
            return next(said for said in closing if said is not folder)
        is_given_up = folder.progress is Progress.ARCHIVED and _says_unfinished(first)
        return folder._replace(progress=Progress.CANCELLED) if is_given_up else folder
    if cancelled := next(filter(_is_cancelled, closing), None):
        return cancelled
    if closing:
        return _contradiction(first, closing[0])
    if on_hold := next(
        (said for said in all_said if said.source is Source.LINE and is_a_hold(said, vocabulary)), None
    ):
        return on_hold
    held = (said for said in all_said if said.source is Source.FOLDER)
    return next(held, first) if first.progress is Progress.OPEN else first


def is_a_hold(said: Said, vocabulary: Vocabulary) -> bool:
    is_waiting = said.progress is Progress.WAITING and not vocabulary.pattern_of(Term.HANDED_IN).search(
        said.word
    )
    return is_waiting or said.doubt is Doubt.LAST_WORD


def _understood(statement: Statement, vocabulary: Vocabulary) -> Said | None:
    word = " / ".join(statement.values)
    progress = progress_in(word, vocabulary)
    if progress is Progress.UNCLEAR and (is_nothing(word, vocabulary) or not statement.is_certain):
        return None  # as in `progress: 40%` or `state: Ohio`
    if statement.footing is Footing.LAST_WORD:
        return Said(Progress.UNCLEAR, word, statement.source, Doubt.LAST_WORD)
    if progress.closes and statement.footing is Footing.STRAY:
        return Said(Progress.UNCLEAR, word, statement.source, Doubt.STRAY)
    return Said(progress, word, statement.source)


def _contradiction(first: Said, other: Said) -> Said:
    return Said(Progress.UNCLEAR, f"{first.word} ≠ {other.word}", first.source, Doubt.CONTRADICTION)


def _is_cancelled(said: Said) -> bool:
    return said.progress is Progress.CANCELLED


def _says_unfinished(said: Said) -> bool:
    return said.source is not Source.FOLDER and said.progress is not Progress.UNCLEAR
