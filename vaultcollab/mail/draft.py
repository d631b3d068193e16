"""The text of a post that begins with frontmatter of its own, as agents like to write it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vaultcollab.format.cards.addressees import names_in
from vaultcollab.format.cards.meanings import Field, Source, Statement
from vaultcollab.format.cards.vocabulary import plain
from vaultcollab.format.notes.header import split_header
from vaultcollab.store.context import Context

# These have effects, which only a command may bring about: text cannot sign for the person, or forge a task.
_OURS = frozenset(
    map(
        plain,
        (
            "id",
            "trace",
            "reply_to",
            "answers",
            "about",
            "via",
            "task",
            "options",
            "retry_of",
            "meeting",
            "round",
        ),
    )
)
_GIVEN_BY_THE_COMMAND = (Field.SENDER, Field.TITLE, Field.DATE)


class Draft(NamedTuple):
    text: str
    to: Sequence[str] = ()
    title: str = ""
    more_fields: Mapping[str, object] = {}


def read_draft(ctx: Context, text: str) -> Draft:
    opening = text.lstrip("\ufeff \r\n")
    header, body = split_header(opening.replace("\r\n", "\n"))
    if not header.fields or "" in header.fields or not (body.strip() or header.title):
        return Draft(text)
    vocabulary, addressing, kept = ctx.vocabulary, [], {}
    for key, value in header.fields.items():
        field, is_certain = vocabulary.key(key) or (None, False)
        if field is Field.TO and is_certain:
            addressing.append(Statement(field, header.texts_under(key), Source.FRONTMATTER))
        elif plain(key) not in _OURS and not (field in _GIVEN_BY_THE_COMMAND and is_certain):
            kept[key] = value
    names = names_in(tuple(addressing), vocabulary)
    to = () if names.has_everyone else (*names.known, *names.unknown)
    return Draft(body.strip("\n") or header.title, to, header.title, kept)
