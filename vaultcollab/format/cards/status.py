"""How a card says that it stands, when it may say so in several places."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Doubt, Footing, Progress, Source, Statement, Term
from vaultcollab.format.cards.values import is_a_stop, is_nothing, opens_with_done, progress_in
from vaultcollab.format.cards.vocabulary import Vocabulary


class StatedStatus(NamedTuple):
    progress: Progress
    word: str  # as it was typed
    source: Source
    doubt: Doubt = Doubt.UNKNOWN  # why, if it is unclear


def status_among(statements: Sequence[Statement], vocabulary: Vocabulary) -> StatedStatus | None:
    """They come in the order of precedence. Only a plain statement closes a card. A sign holds it back."""
    all_said = [said for statement in statements if (said := _understood(statement, vocabulary))]
    stated = _settled([said for said in all_said if not said.doubt.is_a_sign])
    if stated and stated.progress.closes:
        return stated
    holds = (said for said in all_said if said.source is not Source.FOLDER and is_a_hold(said, vocabulary))
    # Other data may hold any status, so that sign alone yields to what the card states.
    signs = (said for said in all_said if said.doubt.is_a_sign and not (stated and said.doubt is Doubt.STRAY))
    if stated and stated.progress is Progress.UNCLEAR:
        return next(holds, stated)
    return next(holds, None) or next(signs, stated)


def _settled(all_said: Sequence[StatedStatus]) -> StatedStatus | None:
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
    if rivals := closing or [said for said in all_said if said.doubt is Doubt.QUALIFIED]:
        return first if first.doubt is Doubt.QUALIFIED else _contradiction(first, rivals[0])
    held = (said for said in all_said if said.source is Source.FOLDER)
    return next(held, first) if first.progress is Progress.OPEN else first


def is_a_hold(said: StatedStatus, vocabulary: Vocabulary) -> bool:
    may_be_one = said.progress is Progress.WAITING or said.doubt is Doubt.LAST_WORD
    return may_be_one and is_a_stop(said.word, vocabulary)


def _understood(statement: Statement, vocabulary: Vocabulary) -> StatedStatus | None:
    word = " / ".join(statement.values)
    progress = progress_in(word, vocabulary)
    is_qualified = progress is Progress.UNCLEAR and opens_with_done(word, vocabulary)
    if statement.source is Source.BODY or (is_qualified and not statement.is_certain):
        doubt = Doubt.LAST_WORD
    elif is_qualified:
        doubt = Doubt.QUALIFIED
    elif progress.closes and statement.footing is Footing.STRAY:
        doubt = Doubt.STRAY
    elif vocabulary.means(Term.TOPIC, word) and not vocabulary.progress(word, certain_only=True):
        doubt = Doubt.TOPIC
    elif progress is Progress.UNCLEAR and (is_nothing(word, vocabulary) or not statement.is_certain):
        return None  # as in `progress: 40%` or `state: Ohio`
    else:
        return StatedStatus(progress, word, statement.source)
    return StatedStatus(Progress.UNCLEAR, word, statement.source, doubt)


def _contradiction(first: StatedStatus, other: StatedStatus) -> StatedStatus:
    return StatedStatus(Progress.UNCLEAR, f"{first.word} ≠ {other.word}", first.source, Doubt.CONTRADICTION)


def _is_cancelled(said: StatedStatus) -> bool:
    return said.progress is Progress.CANCELLED


def _says_unfinished(said: StatedStatus) -> bool:
    return said.source is not Source.FOLDER and said.progress is not Progress.UNCLEAR
