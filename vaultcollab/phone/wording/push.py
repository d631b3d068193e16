"""Wording a push: its most pressing item in full and a list of the others, or else a digest of all. Pure."""

from collections.abc import Sequence
from itertools import zip_longest
from urllib.parse import quote

from vaultcollab.attention.headlines import how_to_answer
from vaultcollab.format.config.model import TARGETS, Config, Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.text import numbered, one_line, printable
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.messages import Message
from vaultcollab.phone.urgency import Speed, speed_of
from vaultcollab.phone.wording.fitting import cut, with_room_for
from vaultcollab.phone.wording.headline import gist, headline, subject_of
from vaultcollab.phone.wording.items import Item, items_of, lead_of, open_decision_in
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import Asked, ChangeKind, NewEntry
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Detail
from vaultcollab.words import say

_MOST_NAMED = 40
_MOST_NUMBERS = 5
_LISTED_EXCERPT = 120


def word_push(events: Sequence[EventRow], config: Config, limits: Limits, detail: Detail) -> Message:
    """Every event is named or counted, but for routine ones beside a decision, which a channel keeps back."""
    items = items_of(events if detail is Detail.EXCERPTS else list(map(_without_note_text, events)))
    routine = sum(speed_of(event) is Speed.COUNTED for event in events)
    asks = any(map(open_decision_in, events))
    counted = say(config.language, "push.routine", count=routine) if routine and not asks else ""
    if not items:
        return Message(_title(say(config.language, "push.routine.title"), limits), counted, is_loud=False)
    message = _word_items(items, config, with_room_for(f"\n{counted}", limits) if counted else limits, detail)
    return message._replace(body="\n".join(filter(None, (message.body, counted))))


def _word_items(items: Sequence[Item], config: Config, limits: Limits, detail: Detail) -> Message:
    lead = lead_of(items) if detail < Detail.COUNTS else None
    if lead:
        title, body = _led_by(lead, [item for item in items if item is not lead], config.language, limits)
    else:
        title = _title(_digest_title(items, config.language, limits), limits)
        room, most_named = limits.size - limits.cost(f"{title}\n"), _MOST_NAMED * (detail < Detail.COUNTS)
        body = _listing(items, config.language, limits, room, most_named)
    is_loud = any(item.speed is Speed.LOUD for item in items)
    return Message(title, body, _link(config, [lead] if lead else items), is_loud)


def _without_note_text(event: EventRow) -> EventRow:
    what = event.what._replace(options=()) if isinstance(event.what, Asked) else event.what
    return event._replace(what=what, excerpt="")


def _link(config: Config, items: Sequence[Item]) -> str:
    vault, last = f"obsidian://open?vault={quote(printable(config.vault.name), safe='')}", items[-1].event
    is_one_note = len({subject_of(item.event) for item in items}) == 1
    if not (is_one_note and last.path) or last.change is ChangeKind.DELETED:
        return vault
    return f"{vault}&file={quote(f'{config.space}/{last.path}', safe='')}"


def _title(text: str, limits: Limits) -> str:
    return cut(one_line(text, limits.title_length), limits.size // 3, limits)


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
    matter = cut(
        "\n".join(filter(None, said)), max(room - limits.cost(f"\n{how}{counted}"), room // 3), limits
    )
    text = "\n".join(filter(None, (matter, how)))
    if not rest:
        place = say(language, f"push.group.{lead.event.target or 'other'}")  # as a body cannot be empty
        return title, cut(text if text or limits.is_a_chat else place, room, limits)
    text = cut(text, room - limits.cost(counted), limits)
    listed = _listing(rest, language, limits, room - limits.cost(text), _MOST_NAMED)
    return title, "\n\n".join(filter(None, (text, listed)))


def _digest_title(items: Sequence[Item], language: str, limits: Limits) -> str:
    count, urgent = _count(items), sum(item.speed is Speed.LOUD for item in items)
    asking = filter(None, (open_decision_in(item.event) for item in items))
    numbers = [f"#{asked.number}" for asked in asking][:_MOST_NUMBERS]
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
        return cut(say(language, "push.more", count=_count(items)), room, limits)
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
    is_an_obstacle = isinstance(what := item.event.what, NewEntry) and what.kind is EntryKind.OBSTRUCTED
    length = len(said) if is_an_obstacle else _LISTED_EXCERPT  # it is told once, and its remedy comes last
    lines = (one_line(said, length), *_ways_to_answer(item, language, limits))
    return "".join(f"\n{limits.escaping.indent}{line}" for line in lines if line)
