"""From a note's new state to the change that the person and the agents hear of."""

from vaultcollab.context import Context, new_trace
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.index import NoteRow
from vaultcollab.notes.difference import added_lines
from vaultcollab.notes.entry import MARKER, RENEWED, Entry, without_comments, without_new_entries
from vaultcollab.notes.markup import one_line, plain_text
from vaultcollab.notes.names import USER, match_name, mention_pattern
from vaultcollab.notes.note import Note
from vaultcollab.scan.examine import Finding, as_trace
from vaultcollab.vault.layout import card_of

_EXCERPT_SOURCE = 4000
_EXCERPT_LENGTH = 500
HEADLINE_TITLE = 60  # characters of a title that a push shows; an excerpt does not repeat them
_SUMMARY_TITLES = 5
TOLD_OF_ENTRIES: tuple[str, ...] = ("verdict", "step", "next", "retry", "holder")
_NEEDS_PERSON = ("verdict", "stale")


def classify(origin: str, base: str, path: str, version: str | None) -> str | None:
    """What happened since the note was last announced at `origin` as `base`. No version: it is gone."""
    if version is None:
        return "deleted" if base else None
    if not base:
        return "new"
    if origin != path:
        return "moved"
    return "edited" if version != base else None


def excerpt_of(ctx: Context, markdown: str, title: str = "") -> str:
    """Masked before it is cut or its markup is read, as either can make a secret unrecognisable."""
    mask = ctx.credentials.mask_excerpt
    source = mask(without_comments(markdown[: 2 * _EXCERPT_SOURCE]))[:_EXCERPT_SOURCE]
    lines = [one_line(line, _EXCERPT_LENGTH) for line in mask(plain_text(source)).split("\n") if line.strip()]
    text = "\n".join(lines[1:] if lines[:1] == [title] and len(title) <= HEADLINE_TITLE else lines)
    return text if len(text) <= _EXCERPT_LENGTH else text[: _EXCERPT_LENGTH - 1] + "…"


def record_change(ctx: Context, before: NoteRow | None, row: NoteRow, finding: Finding | None) -> None:
    """Begin, amend or withdraw the note's unsettled change. Without a finding, the note is gone."""
    events = ctx.journal.events
    note = finding.note if finding else None
    by_entries = note is not None and _record_entries(ctx, before, row, note)
    pending = events.unsettled_at(before.path) if before else None
    if pending:
        origin, base = pending.detail["origin"], pending.detail["base"]
    else:
        origin, base = (before.path, before.version) if before and not before.gone_at else ("", "")
    kind = classify(origin, base, row.path, row.version if finding else None)
    added = _added_text(ctx, row, note, base) if note else ""
    if by_entries and not pending and not _is_written_by_hand(added):
        return
    # A conflict copy is told as a problem, and a log comes and goes with its card.
    if row.original != row.path or row.facts.blank or (row.role == "log" and kind == "moved"):
        kind = None
    if kind is None:
        if pending:
            events.remove(pending)
        return
    owner = finding.place.owner if finding and row.target == "records" else ""
    named = _named(ctx, row, added) if note and base != row.version else []
    event = _event_for(ctx, row, kind)._replace(
        actor=(row.facts.sender if kind == "new" else "") or owner,
        urgent=USER in named,
        excerpt=excerpt_of(ctx, added, row.title),
        detail={"origin": origin, "base": base, "version": row.version, "role": row.role, "named": named},
    )
    events.put(event._replace(seq=pending.seq, at=pending.at) if pending else event)


def _named(ctx: Context, row: NoteRow, added: str) -> list[str]:
    """Those to whom this change speaks. A mention that has long stood on the board is no call."""
    agents = ctx.config.agents
    found = mention_pattern(agents).findall(added) if row.facts.mentions else []
    mentioned = {match_name(name, agents) for name in found}
    return list(dict.fromkeys([*row.facts.to, *(name for name in row.facts.mentions if name in mentioned)]))


def _event_for(ctx: Context, row: NoteRow, kind: str) -> EventRow:
    card = ctx.journal.index.get(card_of(row.path)) if row.role == "log" else None
    return EventRow(ctx.clock(), kind, row.path, row.target, (card or row).title, trace=(card or row).trace)


def _added_text(ctx: Context, row: NoteRow, note: Note, base: str) -> str:
    if base == row.version:
        return ""
    if row.role == "card" and row.target == "reviews" and not base:
        return note.body.rpartition("\n## ")[0]  # without the pins, which come last
    old = ctx.journal.versions.get(row.path, base) if base else None
    if old is None and not note.entries:
        return note.body
    if old is None and base:
        return ""  # nothing to compare with, and the entries speak for themselves
    rest = without_new_entries(note.content if base else note.body, old or "")
    return "\n".join(added_lines(old or "", rest)).strip("\n")


def _is_written_by_hand(added: str) -> bool:
    """More than comes with entries: the heading of a new note, a ticked box, a closed fence."""
    return any(
        line.strip("`~- ") and not line.startswith("# ") and MARKER not in line for line in added.split("\n")
    )


def _record_entries(ctx: Context, before: NoteRow | None, row: NoteRow, note: Note) -> bool:
    """An event for each entry not seen before. Entries are written whole, so these are settled."""
    known = {entry[0] for entry in before.facts.entries} if before else set()
    listed = {entry[0] for entry in row.facts.entries}
    fresh = [entry for entry in note.entries if entry.id in listed and entry.id not in known]
    fresh = [e for e in fresh if e.kind != RENEWED and ctx.journal.events.first_time(e.id, ctx.clock())]
    for entry in fresh:
        ctx.journal.events.put(_entry_event(ctx, row, entry))
    return bool(fresh)


def _entry_event(ctx: Context, row: NoteRow, entry: Entry) -> EventRow:
    event = _event_for(ctx, row, entry.kind if row.role == "log" else "posted")
    detail = {key: entry.string(key) for key in TOLD_OF_ENTRIES if key in entry.data}
    gave_up = entry.kind == "rejected" and not entry.string("retry")
    named = _named(ctx, row, entry.text)
    return event._replace(
        actor=one_line(entry.by, 64),
        trace=as_trace(entry.string("trace")) or event.trace,
        urgent=entry.kind in _NEEDS_PERSON or gave_up or USER in named,
        excerpt=excerpt_of(ctx, entry.text),
        detail={"role": row.role, "entry": entry.id, "named": named, **detail},
        settled_at=event.at,
    )


def remember_entries(ctx: Context, row: NoteRow) -> None:
    """What a first scan finds is not news later, when a conflict copy repeats it."""
    for entry in row.facts.entries:
        ctx.journal.events.first_time(entry[0], ctx.clock())


def record_summary(ctx: Context) -> None:
    index, now = ctx.journal.index, ctx.clock()
    titles = "\n".join(row.title for row in index.newest(_SUMMARY_TITLES))
    summary = EventRow(now, "summary", trace=new_trace(), excerpt=titles, detail={"counts": index.counts()})
    ctx.journal.events.put(summary._replace(settled_at=now))
