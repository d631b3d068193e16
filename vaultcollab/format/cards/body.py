"""A card's whole text: a status that was added further down, its boxes and its lists."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field, Footing, Progress, Source, Statement, Term
from vaultcollab.format.cards.pairs import may_hold_a_key, shielded
from vaultcollab.format.cards.preamble import HEADING, MOST_LINES, FoundKey, found_in, opening_of, shown
from vaultcollab.format.cards.prose import RULE, ProseLine
from vaultcollab.format.cards.values import is_a_stop, opens_with_done, progress_in
from vaultcollab.format.cards.vocabulary import Vocabulary
from vaultcollab.format.patterns import regex

_WORD_ALONE = regex(r"(?![-+*] |\d)[^\s#>|`][^:：]{0,29}")
# A callout's title, or what follows a date, as in `12/30 update: …`.
_ANNOUNCEMENT = regex(r"(?:> ?\[![\w-]{1,30}\][+-]? |[\d/.月日-]{3,10} ?[^\s:：]{0,8}[:：] ?)(.{1,30})")
_ROW = regex(r"[\s>]*+(?:(?:[-*+]|\d{1,9}[.)])\s++(?:\[(?P<box>.)\](?!\S))?|\|)")
_LINK = regex(r"\[\[|\.md\)")
_TICKS, _STRUCK_OUT = "xX√✓✔", "-"


class Lists(NamedTuple):
    rows: int  # items of lists, and rows of tables
    ticked: int  # boxes, if none is left open
    track_notes: bool  # most lines are boxes or rows of a table that link to a note


def statements_in(lines: Sequence[str], vocabulary: Vocabulary, written_at: float) -> list[Statement]:
    """Of the statuses that stand in no place of a status, only the last is kept, if it may end the work."""
    found = list(_find(lines, vocabulary, written_at))
    stated = [each.statement for each in found if each.statement.source is not Source.BODY]
    signs = {each.line: each.statement for each in found if each.statement.source is Source.BODY}
    last = [signs[max(signs)]] if signs else []
    return stated + [each for each in last if _may_end_the_work(each.text, vocabulary)]


def as_mere_text(markdown: str, vocabulary: Vocabulary) -> str:
    """It looks the same, but none of its lines says anything of the card that it is put into."""
    lines = markdown.split("\n")
    for found in list(_find(markdown.rstrip().split("\n"), vocabulary, written_at=math.inf)):
        lines[found.line] = shielded(lines[found.line], found.key)
    return "\n".join(lines)


def lists_in(lines: Sequence[str]) -> Lists:
    texts = [text for _, text in shown(lines) if text and text[0] != "#" and not RULE.fullmatch(text)]
    rows = [row for row in map(_ROW.match, texts) if row]
    boxes = [row["box"] for row in rows if row["box"] and row["box"] != _STRUCK_OUT]
    tracking = [row for row in rows if (row["box"] or row[0].endswith("|")) and _LINK.search(row.string)]
    return Lists(
        rows=len(rows),
        ticked=len(boxes) if all(box in _TICKS for box in boxes) else 0,
        track_notes=2 * len(tracking) > len(texts) > 1,
    )


def only_lists_notes(lines: Sequence[str]) -> bool:
    """As an index does: under its headings, there is nothing but rows and items with links."""
    rows = [line for line in lines[:MOST_LINES] if line and line[0] != "#" and not RULE.fullmatch(line)]
    if rows and rows[0].startswith("|"):
        del rows[0]
    return len(rows) > 2 and all(row.lstrip()[:1] in "-*+|" and _LINK.search(row) for row in rows)


def _may_end_the_work(value: str, vocabulary: Vocabulary) -> bool:
    is_halted = progress_in(value, vocabulary) in (Progress.CANCELLED, Progress.WAITING)
    return is_halted or opens_with_done(value, vocabulary)


def _find(lines: Sequence[str], vocabulary: Vocabulary, written_at: float) -> Iterator[FoundKey]:
    opening, whole = opening_of(lines, vocabulary), list(shown(lines))
    yield from found_in(opening, vocabulary, written_at)
    yield from _words_alone(whole, vocabulary)
    yield from _announcements(whole, vocabulary)
    for section in _sections(whole[len(opening) :]):
        if may_hold_a_key([line.text for line in section], vocabulary):
            yield from _statuses_in(section, vocabulary, written_at, last_line=len(lines) - 1)


def _sections(lines: list[ProseLine]) -> Iterator[list[ProseLine]]:
    """Each from its heading on. A long one comes in parts, as walking it takes more than linear time."""
    section: list[ProseLine] = []
    for line in lines:
        if HEADING.match(line.text) or len(section) == MOST_LINES:
            yield section
            section = []
        section.append(line)
    yield section


def _statuses_in(
    section: list[ProseLine], vocabulary: Vocabulary, written_at: float, last_line: int
) -> Iterator[FoundKey]:
    is_its_place = _heads_a_status(section[0].text[:200], vocabulary)
    for found in found_in(section, vocabulary, written_at):
        said = found.statement
        if said.field is not Field.STATUS:
            continue
        is_last = found.line == last_line  # where the cursor is, for someone who wants the work to stop
        if is_its_place:  # under a result, `status: 200` is no status of the card's
            yield found._replace(statement=said._replace(is_certain=False))
        elif is_last and _is_surely_a_stop(said, vocabulary):
            yield found
        elif opens_with_done(said.text, vocabulary) or (
            progress_in(said.text, vocabulary) is not Progress.UNCLEAR
            and (is_last or said.footing is not Footing.STRAY)
        ):
            yield found._replace(statement=said._replace(source=Source.BODY))


@lru_cache(1024)
def _heads_a_status(line: str, vocabulary: Vocabulary) -> bool:
    heading = line.lstrip("#") if line.startswith("#") else ""
    return vocabulary.means(Term.OUTCOME, heading) or vocabulary.key(heading) == (Field.STATUS, True)


def _is_surely_a_stop(said: Statement, vocabulary: Vocabulary) -> bool:
    """Pasted output may well end in `status: failed`."""
    is_certain = said.is_certain and vocabulary.progress(said.text, certain_only=True) is not None
    return is_certain and is_a_stop(said.text, vocabulary)


def _words_alone(lines: list[ProseLine], vocabulary: Vocabulary) -> Iterator[FoundKey]:
    """On the last line, or as a paragraph that surely says done and heads no list."""
    texts = [line for line in lines if line.text]
    for position, (number, text) in enumerate(texts):
        word = text.strip("*.!。！")
        if not (_WORD_ALONE.fullmatch(text) and vocabulary.progress(word)):
            continue
        before = texts[position - 1].text if position else ""
        if position == len(texts) - 1:
            counts = bool(before)
        else:
            is_done = vocabulary.progress(word, certain_only=True) is Progress.DONE
            follows_text = position > 0 and texts[position - 1].number == number - 1 and before[0] != "#"
            counts = is_done and not follows_text and not _ROW.match(texts[position + 1].text)
        if counts and not before.rstrip("*_").endswith((":", "：")):
            yield FoundKey(number, word, Statement(Field.STATUS, (word,), Source.BODY))


def _announcements(lines: list[ProseLine], vocabulary: Vocabulary) -> Iterator[FoundKey]:
    for number, text in lines:
        word = match[1].strip("*.!。！") if (match := _ANNOUNCEMENT.fullmatch(text)) else ""
        if word and vocabulary.progress(word, certain_only=True):
            yield FoundKey(number, word, Statement(Field.STATUS, (word,), Source.BODY))
