"""From events to one message that fits its service. Pure."""

from collections.abc import Sequence
from itertools import zip_longest
from urllib.parse import quote

from vaultcollab.config.model import TARGETS, Config
from vaultcollab.connectors.base import Limits, Message
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import Alert, ChangeKind
from vaultcollab.journal.outbox import Detail
from vaultcollab.notes.text import one_line, printable
from vaultcollab.push.headline import headline, subject_of
from vaultcollab.vault.layout import Role
from vaultcollab.words import say

_MOST_NAMED = 40
_DIGEST_EXCERPT = 120


def compose(events: Sequence[EventRow], config: Config, limits: Limits, detail: Detail) -> Message:
    """Every event is named or counted. Defusing comes first, as it makes text longer."""
    items = _merge_edits(events)
    if detail > Detail.EXCERPTS:
        items = [item._replace(excerpt="") for item in items]
    if len(items) == 1 and detail < Detail.COUNTS:
        title, body = _single(items[0], config.language, limits)
    else:
        title, body = _digest(items, config.language, limits, _MOST_NAMED if detail < Detail.COUNTS else 0)
    subjects = {subject_of(item) for item in items}
    path = items[-1].path if len(subjects) == 1 and items[-1].change is not ChangeKind.DELETED else ""
    return Message(title, body, _link(config, path))


def _merge_edits(events: Sequence[EventRow]) -> list[EventRow]:
    items: list[EventRow] = []
    position: dict[str, int] = {}
    for event in events:
        if event.change is ChangeKind.EDITED and event.path in position:
            first = items[position[event.path]]
            lines = dict.fromkeys(filter(None, f"{first.excerpt}\n{event.excerpt}".split("\n")))
            items[position[event.path]] = first._replace(
                title=event.title, excerpt="\n".join(lines), urgent=first.urgent or event.urgent
            )
            continue
        position.pop(event.path, None)
        if event.change in (ChangeKind.NEW, ChangeKind.EDITED):
            position[event.path] = len(items)
        items.append(event)
    return items


def _link(config: Config, path: str) -> str:
    vault = f"obsidian://open?vault={quote(printable(config.vault.name), safe='')}"
    return f"{vault}&file={quote(f'{config.space}/{path}', safe='')}" if path else vault


def _cut(text: str, room: int, limits: Limits) -> str:
    if limits.cost(text) <= room:
        return text
    low, high = 0, len(text)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if limits.cost(text[:middle] + "…") <= room else (low, middle - 1)
    return text[:low] + "…" if low else ""


def _title(text: str, limits: Limits) -> str:
    return _cut(one_line(text, limits.title_length), limits.size // 3, limits)


def _single(event: EventRow, language: str, limits: Limits) -> tuple[str, str]:
    whole, advice = (limits.defuse(text) for text in headline(event, language))
    title = _title(whole, limits)
    room = limits.size - limits.cost(f"{title}\n\n")
    place = _cut(limits.defuse(one_line(subject_of(event), 300)), room // 2, limits)
    parts = (whole if whole != title else "", advice, limits.defuse(event.excerpt))
    text = _cut("\n".join(filter(None, parts)), room - limits.cost(place), limits)
    return title, "\n".join(filter(None, (text, place))) or title


def _digest(items: list[EventRow], language: str, limits: Limits, most_named: int) -> tuple[str, str]:
    groups: dict[str, list[EventRow]] = {name: [] for name in ("urgent", "other", *TARGETS)}
    for item in items:
        groups["urgent" if item.urgent else item.target or "other"].append(item)
    key = "push.digest.urgent" if groups["urgent"] else "push.digest" if len(items) > 1 else "push.digest.one"
    title = _title(say(language, key, count=len(items), urgent=len(groups["urgent"])), limits)
    groups = {name: group for name, group in groups.items() if group}
    lines: dict[str, list[str]] = {name: [] for name in groups}

    def body() -> str:
        rows = []
        for name, group in groups.items():
            rows += [f"{say(language, f'push.group.{name}')} ({len(group)})", *lines[name]]
            if 0 < len(lines[name]) < len(group):
                rows.append(say(language, "push.more", count=len(group) - len(lines[name])))
        return "\n".join(rows)

    def fits() -> bool:
        return limits.cost(f"{title}\n{body()}") <= limits.size

    # The urgent first, and then the targets in turn, so that a flood in one hides no other.
    others = (((name, item) for item in group) for name, group in groups.items() if name != "urgent")
    turns = [("urgent", item) for item in groups.get("urgent", ())]
    turns += [turn for row in zip_longest(*map(list, others)) for turn in row if turn]
    shown = []
    for name, item in turns[:most_named]:
        lines[name].append(limits.defuse(_digest_line(item, language)))
        if not fits():
            lines[name].pop()
            break
        shown.append((name, len(lines[name]) - 1, item))
    for name, position, item in shown:
        line = lines[name][position]
        if more := one_line(
            " · ".join(filter(None, (headline(item, language)[1], item.excerpt))), _DIGEST_EXCERPT
        ):
            lines[name][position] = f"{line}\n  {limits.defuse(more)}"
            if not fits():
                lines[name][position] = line
    return title, _cut(body(), limits.size - limits.cost(f"{title}\n"), limits)


def _digest_line(event: EventRow, language: str) -> str:
    with_place = isinstance(event.what, Alert) or event.role in (Role.CARD, Role.LOG)
    place = f" · {one_line(subject_of(event))}" if with_place and event.path else ""
    return f"• {headline(event, language)[0]}{place}"
