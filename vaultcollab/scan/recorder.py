"""Putting one file into the journal: look up what is known, decide, and apply. Call in a transaction."""

from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.names import new_trace
from vaultcollab.format.notes.faults import Fault
from vaultcollab.scan import entries, moves
from vaultcollab.scan.changes import Announced, EventMaker, Subject
from vaultcollab.scan.examiner import Examined
from vaultcollab.scan.file_meaning import Conclusion, Known, decide, is_secret
from vaultcollab.scan.inboxes import store_mirror, update_inboxes
from vaultcollab.scan.large_files import MOVE_TAKES
from vaultcollab.scan.lookup import find_paths
from vaultcollab.scan.moves import moved_from
from vaultcollab.scan.reader import FileRead
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import FileChange
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import CARD_FILE, Role, card_of, log_of


class Recorder:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._journal = ctx.journal
        self._event_maker = EventMaker(ctx.config, ctx.credentials)
        self._began = ctx.clock()
        self.changed: list[str] = []  # the paths whose bytes differ from the last scan's
        self.news: set[str] = set()  # the agents that have something new

    def record(self, read: FileRead, examined: Examined, *, announce: bool) -> None:
        ctx, journal = self._ctx, self._journal
        before = journal.index.get_even_if_gone(read.path)
        appeared = before is None or bool(before.gone_at)
        twins = journal.index.with_version(examined.version) if appeared else []
        still_leaving = bool(twins and journal.events.unsettled_at(read.path))
        source = moved_from(read.path, before, twins, still_leaving=still_leaving, scan_began=self._began)
        if source:
            before = moves.follow_move(ctx, source, read.path)
        elif before and before.sha256 == read.sha256 and before.version != examined.version:
            before = moves.follow_new_reading(ctx, before, examined.version)
        elif before and before.role is Role.CARD and before.facts.handled and examined.note:
            moves.follow_reformatting(ctx, before, examined.note)
        if is_secret(examined, before, twins):
            examined = examined.concealed(read.path)
        if examined.role is Role.CARD and self._is_no_task(read, examined):
            examined = examined.as_plain_note()
        examined, unheard = self._with_entries(read.path, examined, before)

        card = self._card_of(read.path, examined.role)
        known = Known(
            before=before,
            twins=twins,
            typed=journal.reading.typed_in(read.path),
            readers=journal.reading.readers(read.path, examined.version),
            thread=earlier.trace if (earlier := card or before) else self._thread_of(examined),
            announced=self._announced(before, read.path, examined) if announce else None,
            unheard=unheard,
            card=card,
        )
        conclusion = decide(read, examined, known, self._event_maker, ctx.clock())
        self._apply(conclusion, examined, known)
        if appeared and examined.role is Role.CARD and examined.note:
            if examined.facts.card.id and read.path.endswith(f"/{CARD_FILE}"):
                journal.index.mark_outdated_in(read.path.rpartition("/")[0], but=read.path)
            if announce and not source:
                moves.follow_arrival(ctx, before, conclusion.row, examined.note)
        self.news |= update_inboxes(ctx, conclusion.row)
        is_other = appeared or before is None or before.outdated or before.version != examined.version
        if is_other and examined.may_concern_a_decision:
            journal.decisions.look_into(read.path)
        if appeared or (before and before.sha256 != read.sha256):
            self.changed.append(read.path)

    def bury(self, row: NoteRow, *, unwatched: bool) -> None:
        """With `unwatched` the file is not deleted, but only no longer in a target."""
        journal, now = self._journal, self._ctx.clock()
        announced = self._announced(row, row.path, None)
        tombstone = row._replace(gone_at=now, facts=row.facts._replace(unwatched=unwatched))
        journal.index.put(tombstone)
        journal.reading.set_unread(row, ())
        journal.problems.replace(row.path, (), now)
        if not unwatched:
            entries.follow_deletion(self._ctx, row)
            subject = Subject(tombstone, self._card_of(row.path, row.role))
            self._set_change(announced, self._event_maker.change(subject, announced, None, now))
        self.news |= update_inboxes(self._ctx, row)
        if row.target is Target.RULES:
            self.news.update(self._ctx.config.agents)  # their conversations may still have it
        self.changed.append(row.path)

    def _with_entries(
        self, path: str, examined: Examined, before: NoteRow | None
    ) -> tuple[Examined, list[Entry]]:
        """Stores them. Returns the file with their fault, if any, and those that are news."""
        if examined.note is None:
            return examined, []
        keep = entries.keeps_history(examined.role, examined.place.target)
        was_deleted = (
            before and before.path == path and before.gone_at and before.gone_at < self._began - MOVE_TAKES
        )
        if was_deleted and examined.role is not Role.LOG:
            self._journal.entries.forget_all(path)  # its posts went with it
        gained = entries.store_entries(self._ctx, path, examined.note, before, keep=keep)
        if keep and gained.unreadable:
            examined = examined._replace(faults=[*examined.faults, Fault.MARKER])
        return examined, gained.unheard

    def _apply(self, conclusion: Conclusion, examined: Examined, known: Known) -> None:
        journal, row, change = self._journal, conclusion.row, conclusion.change
        journal.index.put(row)
        journal.problems.replace(row.path, examined.faults, self._ctx.clock())
        store_mirror(self._ctx, row.path, conclusion.receipts)
        for event in conclusion.entry_events:
            journal.events.put(event)
        if known.announced:
            self._set_change(known.announced, change)
        if examined.note and not journal.versions.has(row.path, row.version):
            base = known.announced.base if known.announced and change else ""
            journal.versions.put(row.path, row.version, examined.note.content, also_keep=base)

    def _set_change(self, announced: Announced, change: EventRow | None) -> None:
        if change:
            self._journal.events.put(change)
        elif announced.pending:
            self._journal.events.remove(announced.pending)

    def _announced(self, before: NoteRow | None, path: str, examined: Examined | None) -> Announced:
        pending = self._journal.events.unsettled_at(before.path) if before else None
        if pending and isinstance(pending.what, FileChange):
            origin, base = pending.what.origin, pending.what.base
        elif before and not before.facts.unwritten and (before.facts.unwatched or not before.gone_at):
            origin, base = before.path, before.version
        else:
            return Announced()
        is_a_deleted_rule = examined is None and before is not None and before.target is Target.RULES
        differs = is_a_deleted_rule or (examined and examined.note and examined.version != base)
        return Announced(origin, base, self._journal.versions.get(path, base) if differs else None, pending)

    def _is_no_task(self, read: FileRead, examined: Examined) -> bool:
        """Whatever has been worked on stays a task, however it is named."""
        if examined.facts.is_reference:
            return not (self._ctx.root / log_of(read.spelling)).exists()
        return not read.path.endswith(f"/{CARD_FILE}") and self._is_in_a_tasks_folder(read.path)

    def _is_in_a_tasks_folder(self, path: str) -> bool:
        """Whatever that folder is called now. What an agent leaves there is no further task."""
        folder = path
        while "/" in (folder := folder.rpartition("/")[0]):
            owner = self._journal.index.get(f"{folder}/{CARD_FILE}")
            if owner and owner.path != path and owner.facts.card.id:
                return True
        return False

    def _card_of(self, path: str, role: Role) -> NoteRow | None:
        return self._journal.index.get(card_of(path)) if role is Role.LOG else None

    def _thread_of(self, examined: Examined) -> str:
        parents = find_paths(self._ctx, examined.reply_to) if examined.reply_to and not examined.trace else []
        parent = self._journal.index.get(parents[0]) if len(parents) == 1 else None
        return parent.trace if parent else new_trace()
