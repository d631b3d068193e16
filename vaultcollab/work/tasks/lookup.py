"""A card's id, and finding a card by whatever it is called."""

import re

from vaultcollab.errors import UsageError
from vaultcollab.format.cards.values import as_number, number_in
from vaultcollab.format.config.model import Target
from vaultcollab.scan.lookup import as_path, find_paths
from vaultcollab.store.context import Context
from vaultcollab.store.journal.departures import Departure
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import CARD_FILE, Role, card_of, name_of
from vaultcollab.store.vault.listing import key_of
from vaultcollab.words import did_you_mean, status_named


def id_by_path(ctx: Context, card: str) -> str:
    inner = card.removeprefix(f"{ctx.layout.folder_of(card)}/")
    folder, _, name = inner.rpartition("/")
    return folder if folder and name == CARD_FILE else inner.removesuffix(name) + name_of(name)


def task_id(ctx: Context, card: NoteRow) -> str:
    """The one in its card, wherever that is. A typed card, or a copy of another, goes by its path."""
    by_path, declared = id_by_path(ctx, card.path), card.facts.card.id
    if declared in ("", by_path):
        return by_path
    owner = _card_with_id(ctx, declared)
    has_it = owner.path == card.path if owner else bool(card.gone_at)
    return declared if has_it else by_path


def _is_an_edited_copy(ctx: Context, card: NoteRow) -> bool:
    """Of a task that has left the queue since: it served as a template."""
    declared = card.facts.card.id
    departure = None if declared in card.path else ctx.journal.departures.find(declared, [])
    return departure is not None and departure.version not in ("", card.version)


def _card_with_id(ctx: Context, declared: str) -> NoteRow | None:
    cards = ctx.journal.index.cards_with_id(declared)
    return min(
        (card for card in cards if not card.gone_at and not _is_an_edited_copy(ctx, card)),
        key=lambda card: (id_by_path(ctx, card.path) != declared, len(card.path), card.path),
        default=None,
    )


def card_path(ctx: Context, name: str) -> str:
    return f"{ctx.layout.path(Target.QUEUE)}/{name}/{CARD_FILE}"


def paths_for(ctx: Context, name: str) -> list[str]:
    """Where a card with that id would be."""
    endings = (f"/{CARD_FILE}", ".md", ".markdown")
    return [f"{folder}/{name}{ending}" for folder in ctx.layout.folders for ending in endings]


def find_departure(ctx: Context, name: str) -> Departure | None:
    wanted = as_path(ctx, name).removeprefix(f"{ctx.config.space}/")
    paths = [wanted, f"{wanted}.md", *paths_for(ctx, wanted)]
    return ctx.journal.departures.find(wanted, [*paths, *ctx.journal.renames.card_once_at(paths)])


def look_up(ctx: Context, name: str) -> list[NoteRow]:
    """The cards that an id, a path, a wikilink, a name or a title can mean."""
    index, wanted = ctx.journal.index, key_of(name.strip())
    for path in (card_path(ctx, wanted), f"{ctx.layout.path(Target.QUEUE)}/{wanted}.md"):
        if (row := index.get(path)) and row.role is Role.CARD:
            return [row]
    if owner := _card_with_id(ctx, wanted):
        return [owner]
    # Tools give the number of an archived card to the next one, and then people mean that one.
    found = _by_another_name(ctx, wanted)
    number = number_in(wanted)
    numbered = index.cards_numbered(number) if number and number == as_number(wanted) else []
    return _live(found) or _live(_tasks_among(numbered)) or found


def _live(cards: list[NoteRow]) -> list[NoteRow]:
    return [card for card in cards if not (card.facts.card.progress and card.facts.card.progress.closes)]


def _tasks_among(cards: list[NoteRow]) -> list[NoteRow]:
    return [card for card in cards if card.target is Target.QUEUE and not card.facts.card.retry_of]


def _by_another_name(ctx: Context, wanted: str) -> list[NoteRow]:
    index = ctx.journal.index
    rows = filter(None, map(index.get, find_paths(ctx, wanted)))
    cards = [index.get(card_of(row.path)) if row.role is Role.LOG else row for row in rows]
    if found := [card for card in cards if card and card.role is Role.CARD]:
        return found
    # Whoever holds a task still knows it by the name that it had when it was claimed.
    renamed = map(index.get, ctx.journal.renames.card_once_at(paths_for(ctx, wanted)))
    if found := [row for row in renamed if row and row.role is Role.CARD][:1]:
        return found
    return [] if find_departure(ctx, wanted) else _as_people_call_it(ctx, wanted)


def _as_people_call_it(ctx: Context, name: str) -> list[NoteRow]:
    """By its title or by its author's own number, perhaps with a remark after it."""
    index, bare = ctx.journal.index, re.split("[(（]", name)[0].strip()
    numbers = filter(None, (as_number(bare), number_in(name)))
    candidates = (index.cards_titled(name), index.cards_titled(bare), *map(index.cards_numbered, numbers))
    for cards in candidates:
        if tasks := _tasks_among(cards):
            return tasks
    return look_up(ctx, bare) if bare and bare != name else []


def find_card(ctx: Context, name: str) -> NoteRow:
    cards = look_up(ctx, name[:1000]) if name.strip() else []
    if len(cards) > 1:
        raise UsageError("ambiguous", name=name, candidates=[card.path for card in cards[:10]])
    if not cards and (gone := find_departure(ctx, name[:1000])):
        raise UsageError("not_found.departed", id=gone.id, status=status_named(gone.status))
    if not cards:
        known = [card.facts.card.id or id_by_path(ctx, card.path) for card in ctx.journal.index.cards()]
        raise UsageError("not_found.task", name=name[:200], nearest=did_you_mean(name[:200], known))
    return cards[0]
