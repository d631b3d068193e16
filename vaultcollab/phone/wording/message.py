"""From events to one message that fits its service. Pure."""

from collections.abc import Callable, Sequence
from itertools import accumulate, groupby, takewhile, zip_longest
from typing import NamedTuple
from urllib.parse import quote

from vaultcollab.attention.headlines import how_to_answer
from vaultcollab.format.config.model import TARGETS, Config, Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.text import numbered, one_line, printable
from vaultcollab.phone.outbox.speed import Speed, speed_of
from vaultcollab.phone.transport.messages import Limits, Message
from vaultcollab.phone.wording.headline import gist, headline, subject_of
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.happenings import Answered, Asked, ChangeKind, NewEntry
from vaultcollab.store.journal.outbox import Detail
from vaultcollab.store.vault.layout import Role
from vaultcollab.words import say

_MOST_NAMED = 40
_MOST_NUMBERS = 5
_LISTED_EXCERPT = 120


class Item(NamedTuple):
    event: EventRow
    changes: int = 1  # that it stands for

    @property
    def speed(self) -> Speed:
        return speed_of(self.event)


def compose(events: Sequence[EventRow], config: Config, limits: Limits, detail: Detail) -> Message:
    """Every event is named or counted."""
    return fitted(lambda within: _compose(events, config, within, detail), limits)


def fitted(write: Callable[[Limits], Message], limits: Limits) -> Message:
    """Written in about the most room in which it still fits with what escaping adds."""
    if _cost_when_sent(whole := write(limits), limits) <= limits.size:
        return whole
    fitting, low, high = None, 0, limits.size
    while high - low > max(limits.size // 50, 1):
        middle = (low + high) // 2
        if _cost_when_sent(message := write(limits._replace(size=middle)), limits) <= limits.size:
            fitting, low = message, middle
        else:
            high = middle
    return fitting or write(limits._replace(size=low))


def _cost_when_sent(message: Message, limits: Limits) -> int:
    return limits.cost(limits.escaped(message).text)


def _compose(events: Sequence[EventRow], config: Config, limits: Limits, detail: Detail) -> Message:
    items = items_of(events if detail is Detail.EXCERPTS else list(map(_without_note_text, events)))
    lead = lead_of(items) if detail < Detail.COUNTS else None
    if lead:
        title, body = _led_by(lead, [item for item in items if item is not lead], config.language, limits)
    else:
        title = _title(_digest_title(items, config.language, limits), limits)
        room, most_named = limits.size - limits.cost(f"{title}\n"), _MOST_NAMED * (detail < Detail.COUNTS)
        body = _listing(items, config.language, limits, room, most_named)
    is_loud = any(item.speed is Speed.LOUD for item in items)
    return Message(title, body, _link(config, [lead] if lead else items), is_loud)


def fitting_replies(replies: Sequence[EventRow], limits: Limits) -> Sequence[EventRow]:
    """As many of the first as make one message."""
    texts = accumulate((reply.excerpt for reply in replies), lambda before, text: f"{before}\n\n{text}")
    fitting = takewhile(lambda text: _cost_when_sent(_as_reply(text), limits) <= limits.size, texts)
    return replies[: max(len(list(fitting)), 1)]


def compose_replies(replies: Sequence[EventRow], language: str, limits: Limits, detail: Detail) -> Message:
    runs = ((text, len(list(alike))) for text, alike in groupby(reply.excerpt for reply in replies))
    said = (
        "\n\n".join(text if count == 1 else f"{text} ×{count}" for text, count in runs)
        if detail < Detail.COUNTS
        else say(language, "chat.refused_reply")
    )
    return _as_reply(_cut(said, limits.size, limits))


def _as_reply(text: str) -> Message:
    title, _, body = text.partition("\n")
    return Message(title, body, is_loud=False)


def note_of(events: Sequence[EventRow]) -> str:
    """The one that their message is about, if there is one."""
    lead = lead_of(items := items_of(events))
    subjects = {subject_of(item.event) for item in ([lead] if lead else items)}
    return subjects.pop() if len(subjects) == 1 else ""


def _without_note_text(event: EventRow) -> EventRow:
    what = event.what._replace(options=()) if isinstance(event.what, Asked) else event.what
    return event._replace(what=what, excerpt="")


def _link(config: Config, items: Sequence[Item]) -> str:
    vault, last = f"obsidian://open?vault={quote(printable(config.vault.name), safe='')}", items[-1].event
    is_one_note = len({subject_of(item.event) for item in items}) == 1
    if not (is_one_note and last.path) or last.change is ChangeKind.DELETED:
        return vault
    return f"{vault}&file={quote(f'{config.space}/{last.path}', safe='')}"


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


def _ways_to_answer(item: Item, language: str, limits: Limits) -> list[str]:
    asked = open_decision_in(item.event)
    if asked is None:
        return []
    options = "" if asked.cause == Cause.LONG_TOOL else numbered(asked.options)
    return list(filter(None, (options, how_to_answer(asked, item.event.path, language, limits.is_a_chat))))


def _led_by(lead: Item, rest: Sequence[Item], language: str, limits: Limits) -> tuple[str, str]:
    sentence, advice = headline(lead.event, language)
    whole = sentence + _earlier(lead, language)
    title = _title(whole, limits)
    room = limits.size - limits.cost(f"{title}\n\n\n")
    how = "\n".join(_ways_to_answer(lead, language, limits))
    said = (whole if whole != title else "", advice, gist(lead.event))
    counted = _listing(rest, language, limits, room // 2, most_named=0) if rest else ""
    # What is to be judged comes first, and is cut before the options are.
    matter = _cut(
        "\n".join(filter(None, said)), max(room - limits.cost(f"\n{how}{counted}"), room // 3), limits
    )
    text = "\n".join(filter(None, (matter, how)))
    if not rest:
        place = say(language, f"push.group.{lead.event.target or 'other'}")  # as a body cannot be empty
        return title, _cut(text if text or limits.is_a_chat else place, room, limits)
    text = _cut(text, room - limits.cost(counted), limits)
    listed = _listing(rest, language, limits, room - limits.cost(text), _MOST_NAMED)
    return title, "\n\n".join(filter(None, (text, listed)))


def _digest_title(items: Sequence[Item], language: str, limits: Limits) -> str:
    count, urgent = _count(items), sum(item.speed is Speed.LOUD for item in items)
    numbers = [f"#{asked.number}" for asked in (open_decision_in(item.event) for item in items) if asked][
        :_MOST_NUMBERS
    ]
    key = "push.digest.urgent" if urgent else "push.digest" if count > 1 else "push.digest.one"
    counts = say(language, key, count=count, urgent=urgent)
    while numbers[1:] and len(" ".join([*numbers, counts])) > limits.title_length:
        numbers.pop()
    return " ".join([*numbers, counts])


def _count(items: Sequence[Item]) -> int:
    return sum(item.changes for item in items)


def _listing(items: Sequence[Item], language: str, limits: Limits, room: int, most_named: int) -> str:
    """Counts first, then as many names as fit, and then what more there is to say of each."""
    groups: dict[str, list[Item]] = {name: [] for name in ("urgent", "other", *TARGETS)}
    for item in items:
        groups["urgent" if item.speed is Speed.LOUD else item.event.target or "other"].append(item)
    groups = {name: group for name, group in groups.items() if group}
    lines: dict[str, list[str]] = {name: [] for name in groups}

    def text() -> str:
        rows = []
        for name, group in groups.items():
            rows += [f"{say(language, f'push.group.{name}')} ({_count(group)})", *lines[name]]
            if 0 < len(lines[name]) < len(group):
                rows.append(say(language, "push.more", count=_count(group[len(lines[name]) :])))
        return "\n".join(rows)

    if limits.cost(text()) > room:
        return _cut(say(language, "push.more", count=_count(items)), room, limits)
    shown = []
    for name, item in _in_turns(groups)[:most_named]:
        lines[name].append(f"• {headline(item.event, language).sentence}{_earlier(item, language)}")
        if limits.cost(text()) > room:
            lines[name].pop()
            break
        shown.append((name, len(lines[name]) - 1, item))
    for name, position, item in shown:
        line = lines[name][position]
        lines[name][position] += _more_of(item, language, limits)
        if limits.cost(text()) > room:
            lines[name][position] = line
    return text()


def _in_turns(groups: dict[str, list[Item]]) -> list[tuple[str, Item]]:
    """The urgent first, and then the targets in turn, so that a flood in one hides no other."""
    others = ([(name, item) for item in group] for name, group in groups.items() if name != "urgent")
    urgent = [("urgent", item) for item in groups.get("urgent", ())]
    return urgent + [turn for row in zip_longest(*others) for turn in row if turn]


def _earlier(item: Item, language: str) -> str:
    return say(language, "push.earlier", count=item.changes - 1) if item.changes > 1 else ""


def _more_of(item: Item, language: str, limits: Limits) -> str:
    """What follows its name. What is gathered keeps to one line."""
    said = " · ".join(filter(None, (headline(item.event, language).advice, gist(item.event))))
    if item.speed is Speed.GATHERED and item.changes > 1 and item.event.target is Target.REVIEWS:
        return ""  # a new card repeats the findings that were just told
    if item.speed is Speed.GATHERED:
        return f" · {one_line(said, _LISTED_EXCERPT // 2)}" if said else ""
    lines = (one_line(said, _LISTED_EXCERPT), *_ways_to_answer(item, language, limits))
    return "".join(f"\n{limits.escaping.indent}{line}" for line in lines if line)


def items_of(events: Sequence[EventRow]) -> list[Item]:
    """The edits of one note are one item, and so is all that is gathered of one task or decision."""
    groups: dict[str | int, list[EventRow]] = {}
    for position, event in enumerate(_merge_edits(events)):
        groups.setdefault(_topic(event) or position, []).append(event)
    return [Item(_most_telling(group), len(group)) for group in groups.values()]


def _topic(event: EventRow) -> str:
    what = event.what
    if isinstance(what, Answered) or (isinstance(what, Asked) and what.is_over):
        return f"#{what.number}"
    is_routine = speed_of(event) is Speed.GATHERED and event.role in (Role.CARD, Role.LOG)
    if is_routine and event.target is Target.REVIEWS:
        return f"{event.trace} {event.title}"  # which all the cards of a meeting share
    return subject_of(event) if is_routine else ""


def open_decision_in(event: EventRow) -> Asked | None:
    return event.what if isinstance(event.what, Asked) and not event.what.is_over else None


def lead_of(items: Sequence[Item]) -> Item | None:
    """The one that is more pressing than all the others, if there is one."""
    for speed in Speed:
        if alike := [item for item in items if item.speed is speed]:
            return alike[0] if len(alike) == 1 else None
    return None


def _most_telling(events: Sequence[EventRow]) -> EventRow:
    """The latest, unless that only closes the run in which a step was done."""
    for event in reversed(events):
        kind = event.what.kind if isinstance(event.what, NewEntry) else None
        if kind not in (EntryKind.OUTPUT, EntryKind.RELEASED):
            return event if kind in (EntryKind.STEP_DONE, EntryKind.REPLAN) else events[-1]
    return events[-1]


def _merge_edits(events: Sequence[EventRow]) -> list[EventRow]:
    merged: list[EventRow] = []
    position: dict[str, int] = {}
    for event in events:
        if event.change is ChangeKind.EDITED and event.path in position:
            first = merged[position[event.path]]
            lines = first.excerpt.splitlines()
            lines += [line for line in event.excerpt.splitlines() if line not in lines]
            merged[position[event.path]] = first._replace(
                title=event.title, excerpt="\n".join(lines), urgent=first.urgent or event.urgent
            )
            continue
        position.pop(event.path, None)
        if event.change in (ChangeKind.NEW, ChangeKind.EDITED):
            position[event.path] = len(merged)
        merged.append(event)
    return merged
