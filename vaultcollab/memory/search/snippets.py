"""The few words of a passage that show why it was found."""

import re
from collections.abc import Sequence

from vaultcollab.attention.meaning import widths_evened
from vaultcollab.format.terms import is_unspaced
from vaultcollab.format.text import one_line
from vaultcollab.scan.excerpts import whole_text
from vaultcollab.store.journal.search_index import StoredPassage, Term
from vaultcollab.store.vault.credentials import Credentials
from vaultcollab.store.vault.layout import LOG_FILE

LENGTH = 160  # columns, of which a Chinese character takes two
_LEAD_IN = 30
_MOST_PLACES = 200


def snippet_of(passage: StoredPassage, terms: Sequence[Term], credentials: Credentials) -> str | None:
    """Masked before it is cut. None if a term is only in a secret, which nobody may test by searching."""
    text = whole_text(f"{passage.text}\n".removeprefix(f"# {passage.title}\n"), credentials)
    text = one_line(text, len(text))
    unseen = (term for term in terms if not _places(text, [term]))
    if any(_is_only_in_a_secret(term, passage, credentials) for term in unseen):
        return None
    latest_first = passage.path.endswith(LOG_FILE)  # as its last word outranks the earlier ones
    places = sorted(_places(text, terms), reverse=latest_first)[:_MOST_PLACES]

    def terms_near(at: int) -> int:
        return len({term for other, term in places if at <= other < at + LENGTH // 2})

    return _window(text, max((at for at, _ in places), key=terms_near, default=0))


def _is_only_in_a_secret(term: Term, passage: StoredPassage, credentials: Credentials) -> bool:
    if not _places(passage.text, [term]):
        return False
    return not _places(f"{credentials.mask(passage.title)}\n{credentials.mask_excerpt(passage.text)}", [term])


def _places(text: str, terms: Sequence[Term]) -> list[tuple[int, Term]]:
    even = widths_evened(text)
    found = ((match.start(), term) for term in terms for match in re.finditer(_pattern(term), even, re.I))
    return list(found)


def _pattern(term: Term) -> str:
    """SQLite goes by a word's stem, which is nearly always how it begins."""
    if is_unspaced(word := term.text):
        return re.escape(word)
    return f"(?<![a-z]){re.escape(word[: max(len(word) - 3, 4)] if word.isalpha() else word)}"


def _window(text: str, at: int) -> str:
    before = text[max(at - _LEAD_IN, 0) : at]
    clauses = list(re.finditer(r"[。；！？]|[.;!?] ", before))
    start = at - len(before) + (clauses[-1].end() if clauses else before.find(" ") + 1)
    if at <= _LEAD_IN or _end_from(text, 0) == len(text):
        start = 0
    end = _end_from(text, start)
    return "…" * bool(start) + text[start:end].strip() + "…" * (end < len(text))


def _end_from(text: str, start: int) -> int:
    end, room = start, LENGTH
    while end < len(text) and room > 0:
        end, room = end + 1, room - 1 - is_unspaced(text[end])
    return end
