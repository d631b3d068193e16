"""Gathering a note's statements from all their sources, and settling on one value for each field."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from vaultcollab.format.cards import body, preamble
from vaultcollab.format.cards.addressees import Names, names_in
from vaultcollab.format.cards.dates import date_in
from vaultcollab.format.cards.meanings import (
    Doubt,
    Field,
    Footing,
    Progress,
    Source,
    Statement,
    Term,
    Times,
    Unclear,
)
from vaultcollab.format.cards.status import StatedStatus, status_among
from vaultcollab.format.cards.times import stated_among
from vaultcollab.format.cards.titles import NameReader, is_a_placeholder
from vaultcollab.format.cards.values import (
    as_a_checkbox,
    as_number,
    dependencies_in,
    is_nothing,
    number_in,
    priority_in,
    statuses_among,
)
from vaultcollab.format.cards.vocabulary import Vocabulary
from vaultcollab.format.notes.header import Header, late_header
from vaultcollab.format.notes.markup import plain_text
from vaultcollab.format.notes.note import Note

_RANKS = {source: rank for rank, source in enumerate(Source)}


class Setting(NamedTuple):
    """Where a note lies, and so what may be made of it."""

    name: str  # of its file; for a `task.md`, of its folder
    folders: tuple[str, ...]  # those between its target and it
    is_a_card: bool
    is_mail: bool  # it is in the queue or the exchange log; elsewhere only the frontmatter speaks
    written_at: float


class Details(NamedTuple):
    to: Names
    copies: Sequence[str]
    sender: str
    title: str  # empty if nothing but the file's name gives one
    date: float | None
    unclear: Sequence[Unclear]
    status: StatedStatus | None = None  # these of a card only
    priority: int | None = None
    after: Sequence[str] = ()
    own_id: str = ""  # in its author's numbering
    project: str = ""  # as it was typed
    times: Times = Times()
    is_a_reference: bool = False  # an index, a template or the like


class _Statements:
    """Those of one note, in the order of precedence."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._by_field: dict[Field, list[Statement]] = {}
        for statement in statements:
            self._by_field.setdefault(statement.field, []).append(statement)

    def of(self, field: Field) -> list[Statement]:
        return self._by_field.get(field, [])

    def stated(self, *fields: Field) -> set[Field]:
        """Those that the note itself gives in their proper place."""
        said = (each for field in fields for each in self.of(field))
        return {each.field for each in said if each.source not in (Source.FOLDER, Source.BODY)}

    def by_rank(self, field: Field) -> list[tuple[Statement, ...]]:
        """In groups of equal weight. Within a source, certain keys come first."""
        groups: dict[tuple[int, bool], list[Statement]] = {}
        for each in self.of(field):
            groups.setdefault((_RANKS[each.source], not each.is_certain), []).append(each)
        return [tuple(groups[weight]) for weight in sorted(groups)]


class Reader:
    def __init__(self, vocabulary: Vocabulary, mask: Callable[[str], str] = str) -> None:
        """`mask` hides secrets in a title before its markup is read, which could disguise them."""
        self._vocabulary = vocabulary
        self._mask = mask
        self._names = NameReader(vocabulary)
        self._of_folders = lru_cache(256)(self._read_folders)

    def read(self, note: Note, setting: Setting) -> Details:
        header, lines = (note.header, note.lines) if note.header.raw else late_header(note.lines)
        heading = "" if header.title and not setting.is_mail else preamble.heading_of(lines, self._vocabulary)
        found = list(self._in_header(header, setting))
        if setting.is_mail:
            found += self._in_text(lines, setting)
            if not header.text("trace"):  # else we made both from a title, which is only text
                named = self._names.read(heading, Source.HEADING, is_a_card=setting.is_a_card)
                found += named.statements
                found += self._names.read(
                    setting.name, Source.FILE_NAME, is_a_card=setting.is_a_card
                ).statements
                heading = named.title
            found += self._of_folders(setting.folders, setting.is_a_card)
        statements = _Statements(found)
        details = self._of_any_note(statements, setting, header.title or self._title(statements, heading))
        if not setting.is_a_card:
            is_open_to_all = setting.is_mail and self._may_be_for_others(
                details.to, statements, header, lines
            )
            return details._replace(to=details.to._replace(has_everyone=True)) if is_open_to_all else details
        status = status_among(statements.of(Field.STATUS), self._vocabulary)
        if not setting.is_mail:
            return self._of_a_card(details, statements, status, setting)
        lists, stated = body.lists_in(lines), statements.stated(Field.TO, Field.STATUS)
        if not (header.text("trace") or (status and status.progress.closes)):
            if heading.startswith("~~") and heading.endswith("~~"):
                status = StatedStatus(Progress.UNCLEAR, "~~…~~", Source.HEADING, Doubt.LAST_WORD)
            status = self._sign_in(lists, setting.name, stated, has_a_status=status is not None) or status
        is_an_index = not stated and (
            self._names.is_a_reference(setting.name) or body.only_lists_notes(lines)
        )
        is_a_reference = is_an_index or self._is_a_pattern(header, statements, setting, heading)
        details = details._replace(is_a_reference=is_a_reference)
        return self._of_a_card(details, statements, status, setting)

    def _in_text(self, lines: Sequence[str], setting: Setting) -> list[Statement]:
        words = self._vocabulary
        if setting.is_a_card:
            return body.statements_in(lines, words, setting.written_at)
        found = preamble.found_in(preamble.opening_of(lines, words), words, setting.written_at)
        return [each.statement for each in found]

    def _sign_in(
        self, lists: body.Lists, name: str, stated: set[Field], *, has_a_status: bool
    ) -> StatedStatus | None:
        """The task to build a `dashboard` has both an addressee and a status. An index may have one."""
        if lists.ticked and not has_a_status:
            return StatedStatus(
                Progress.UNCLEAR, f"☑ {lists.ticked}/{lists.ticked}", Source.BODY, Doubt.TICKED
            )
        lists_work = lists.track_notes or (lists.rows > 1 and self._names.names_no_work(name))
        if (lists_work and not stated) or (len(stated) == 1 and self._names.is_a_reference(name)):
            return StatedStatus(Progress.UNCLEAR, name, Source.FILE_NAME, Doubt.INDEX)
        return None

    def _read_folders(self, folders: tuple[str, ...], is_a_card: bool) -> list[Statement]:
        return list(self._names.folders(folders, is_a_card=is_a_card))

    def _in_header(self, header: Header, setting: Setting) -> Iterator[Statement]:
        words = self._vocabulary
        for key, value in header.fields.items():
            values = header.texts_under(key)
            if known := words.key(key):
                if values and (known[1] or setting.is_mail):
                    footing = Footing.LOOSE if words.means(Term.ROLE, key) else Footing.FIRM
                    yield Statement(
                        known[0], values, Source.FRONTMATTER, known[1], isinstance(value, list), footing
                    )
            elif setting.is_a_card and (
                status := as_a_checkbox(key, "".join(values), setting.written_at, words)
            ):
                yield Statement(Field.STATUS, (status,), Source.FRONTMATTER)
        for status in statuses_among(header.items("tags"), words) if setting.is_a_card else ():
            yield Statement(Field.STATUS, (status,), Source.FRONTMATTER)

    def _title(self, statements: _Statements, heading: str) -> str:
        stated = (each.text for each in statements.of(Field.TITLE) if each.text)
        return plain_text(self._mask(next(stated, heading)[:2000]))

    def _names_under(self, statements: _Statements, field: Field) -> tuple[Names, bool]:
        """The first that are given, and whether their key is a certain one."""
        for group in statements.by_rank(field):
            if (names := names_in(group, self._vocabulary)).says_something:
                return names, group[0].is_certain
        return Names(), False

    def _of_any_note(self, statements: _Statements, setting: Setting, title: str) -> Details:
        to, _ = self._names_under(statements, Field.TO)
        senders, is_certain = self._names_under(statements, Field.SENDER)
        unclear = [Unclear(Field.TO, name) for name in to.unknown]
        if is_certain and setting.is_mail and not senders.known:
            unclear += [Unclear(Field.SENDER, name) for name in senders.unknown[:1]]
        date = None
        for stated in (each for group in statements.by_rank(Field.DATE) for each in group):
            if date := date_in(stated.text, setting.written_at):
                break
            if setting.is_a_card and stated.is_certain and not is_nothing(stated.text, self._vocabulary):
                unclear.append(Unclear(Field.DATE, stated.text))
        return Details(
            to=to,
            copies=names_in(tuple(statements.of(Field.COPY)), self._vocabulary).known,
            sender=senders.known[0] if len(senders.known) == 1 else "",
            title=title,
            date=date,
            unclear=unclear,
        )

    def _of_a_card(
        self, details: Details, statements: _Statements, status: StatedStatus | None, setting: Setting
    ) -> Details:
        words, unclear = self._vocabulary, list(details.unclear)
        if status and status.progress is Progress.UNCLEAR:
            unclear.append(Unclear(Field.STATUS, status.word, status.doubt))
        priorities = [each.text for each in statements.of(Field.PRIORITY) if not is_nothing(each.text, words)]
        priority = priority_in(priorities[0], words) if priorities else None
        if priorities and priority is None:
            unclear.append(Unclear(Field.PRIORITY, priorities[0]))
        after = (name for each in statements.of(Field.AFTER) for name in dependencies_in(each, words))
        timed = ([each.text for each in statements.of(field)] for field in Field if field.is_a_time)
        return details._replace(
            times=Times._make(stated_among(values, words, setting.written_at) for values in timed),
            status=status,
            priority=priority,
            after=tuple(dict.fromkeys(after)),
            own_id=next((as_number(each.text) for each in statements.of(Field.ID)), "")
            or number_in(setting.name),
            project=next((each.text for each in statements.of(Field.PROJECT) if each.text), ""),
            unclear=unclear,
        )

    def _may_be_for_others(
        self, to: Names, statements: _Statements, header: Header, lines: Sequence[str]
    ) -> bool:
        """A message is hidden from the rest only by what is surely its address."""
        if to.may_name_another:
            return True
        if not to.known or header.items("to"):
            return False
        is_surely_addressed = any(each.footing is Footing.FIRM for each in statements.of(Field.TO))
        return not is_surely_addressed or not preamble.calls_upon(lines, self._vocabulary) <= {*to.known}

    def _is_a_pattern(self, header: Header, statements: _Statements, setting: Setting, heading: str) -> bool:
        """A template, an example or an index. These may well hold an address and a status."""
        kinds = (each.text for each in statements.of(Field.KIND) if each.source is Source.FRONTMATTER)
        return (
            (
                self._names.is_a_reference(setting.name)
                and bool(self._vocabulary.pattern_of(Term.PATTERN).search(setting.name))
            )
            or any(map(self._names.holds_references, (*setting.folders, *kinds)))
            or is_a_placeholder(header.title or heading)
            or header.value("kanban_plugin") is not None
        )
