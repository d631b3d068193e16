"""From a file's bytes to what the index keeps of it. Pure."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field, StatedTime, Times
from vaultcollab.format.cards.projects import projects_in
from vaultcollab.format.cards.reader import Details, Reader, Setting
from vaultcollab.format.cards.status import is_a_hold
from vaultcollab.format.cards.vocabulary import Vocabulary
from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.names import (
    NAMES_OF_EVERYONE,
    USER,
    as_trace,
    is_unnamed,
    match_name,
    means_everyone,
    mention_pattern,
)
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.notes.fingerprint import LENGTH
from vaultcollab.format.notes.footer import takes_footer
from vaultcollab.format.notes.header import STYLE_KEY, Header
from vaultcollab.format.notes.note import Note, parse_note, reply_to_of
from vaultcollab.format.text import one_line
from vaultcollab.store.journal.index import CardFields, Facts, SeenReceipt
from vaultcollab.store.vault.files import FileContent
from vaultcollab.store.vault.layout import (
    CARD_FILE,
    Layout,
    Place,
    Role,
    is_task_id,
    name_of,
    original_of,
    role_of,
)

_LONGEST_FIELD = 200
_LONGEST_VALUE = 60


class Examined(NamedTuple):
    place: Place
    role: Role
    version: str
    title: str
    facts: Facts
    faults: list[Fault]
    note: Note | None = None
    takes_footer: bool = False
    trace: str = ""
    reply_to: str = ""

    @property
    def may_concern_a_decision(self) -> bool:
        facts = self.facts
        return USER in (*facts.to, *facts.mentions) or (bool(self.reply_to) and facts.sender in ("", USER))

    def concealed(self, path: str) -> "Examined":
        """Of the credentials note, only its receipts and that it changed may be kept."""
        facts = Facts(secret=True, receipts=self.facts.receipts)
        return self._replace(title=name_of(path), facts=facts, note=None, trace="", reply_to="")

    def as_plain_note(self) -> "Examined":
        of_names = (Field.TO, Field.SENDER)
        unclear = (
            () if self.facts.is_reference else [each for each in self.facts.unclear if each.field in of_names]
        )
        facts = self.facts._replace(card=CardFields(), unclear=tuple(unclear))
        return self._replace(role=Role.NOTE, facts=facts)


class Examiner:
    def __init__(self, config: Config, vocabulary: Vocabulary, mask: Callable[[str], str] = str) -> None:
        self._mask = mask
        self._vocabulary = vocabulary
        self._agents = config.agents
        self._projects = list(config.projects)
        self._layout = Layout(config)
        self._mention = mention_pattern((*config.agents, *NAMES_OF_EVERYONE))
        self._agent_named = lru_cache(partial(match_name, agents=config.agents))
        self._reader = Reader(vocabulary, mask)

    def examine(self, path: str, place: Place, content: FileContent) -> Examined:
        role = role_of(path, place.target)
        faults = [Fault.CONFLICT] if original_of(path) != path else []
        if content.data is None:
            faults += [] if role is Role.ATTACHMENT else [Fault.TOO_LARGE]
            return Examined(place, Role.ATTACHMENT, content.sha256[:LENGTH], name_of(path), Facts(), faults)
        note = parse_note(content.data)
        if declares_id := is_task_id(note.header.text("id")):
            role = role_of(path, place.target, declares_id=True)
        elif role is Role.CARD and _is_a_renamed_log(note):
            role = Role.NOTE
        setting = self._setting(path, place, role, content.status.st_mtime)
        details = self._reader.read(note, setting)
        facts = Facts(
            for_everyone=not details.to.known or bool(details.to.unknown) or details.to.has_everyone,
            to=details.to.known,
            mentions=self._mentioned(note, details),
            sender=details.sender,
            receipts=self._receipts(note, place),
            blank=role is Role.LOG and _holds_only_a_heading(note.lines),
            unwritten=_is_unwritten(path, note),
            former_version=former if (former := note.hash_without_remarks[:LENGTH]) != note.version else "",
            card=self._card_fields(note, details, setting.name) if role is Role.CARD else CardFields(),
            unclear=tuple(each._replace(value=self._shown(each.value)) for each in details.unclear),
            is_reference=details.is_a_reference and not declares_id,
            loosely_addressed=_is_loosely_addressed(note.header, details),
            is_a_reply=note.header.text("via") == "reply",
            is_a_lesson=place.target is Target.RECORDS and note.header.text("via") == "lesson",
            dated=details.date or 0,
        )
        known_by_name = place.target in (Target.BOARD, Target.LETTERS)
        title = name_of(path) if known_by_name else details.title or self._makeshift_title(note, setting.name)
        last_entry = note.entries.last()
        return Examined(
            place,
            role,
            note.version,
            note.entries.as_revised(Field.TITLE, one_line(self._mask(title))) if role is Role.CARD else title,
            facts,
            faults + note.faults,
            note,
            takes_footer=role is not Role.LOG and takes_footer(note),
            trace=as_trace(last_entry.trace if last_entry else "") or as_trace(note.header.text("trace")),
            reply_to=reply_to_of(note),
        )

    def _setting(self, path: str, place: Place, role: Role, written_at: float) -> Setting:
        is_mail = place.target in (Target.QUEUE, Target.EXCHANGE) and role is not Role.LOG
        inner = path.removeprefix(f"{self._layout.folder_of(path)}/") if is_mail else path.rpartition("/")[2]
        *folders, file = inner.split("/")
        name = folders.pop() if folders and file == CARD_FILE else name_of(file)
        return Setting(name, tuple(folders), role is Role.CARD, is_mail, written_at)

    def _makeshift_title(self, note: Note, name: str) -> str:
        first_line = note.lines[0][:2000] if note.lines and is_unnamed(name) else ""
        return markup.plain_text(self._mask(first_line)) or name

    def _shown(self, value: str) -> str:
        return one_line(self._mask(value[:2000]), _LONGEST_VALUE)

    def _mentioned(self, note: Note, details: Details) -> tuple[str, ...]:
        """With those who get a copy. The person gets none, as it would be a question."""
        names = markup.mentions(note, self._mention)
        everyone = self._agents if any(map(means_everyone, set(names))) else ()
        return self._agents_among([*names, *everyone, *(name for name in details.copies if name != USER)])

    def _card_fields(self, note: Note, details: Details, name: str) -> CardFields:
        def text(key: str) -> str:
            return note.header.text(key)[:_LONGEST_FIELD]

        given_id, said = text("id") if is_task_id(text("id")) else "", details.status
        return CardFields(
            id=given_id,
            own_id="" if given_id else details.own_id,
            status=self._shown(said.word) if said else "",
            progress=said.progress if said else None,
            status_from=said.source if said else None,
            is_on_hold=said is not None and is_a_hold(said, self._vocabulary),
            priority=details.priority,
            retry_of=text("retry_of"),
            task=text("task"),
            meeting=text("meeting") if is_task_id(text("meeting")) else "",
            round=text("round"),
            created=text("created"),
            after=tuple(map(self._mask, details.after)),
            project=self._shown(details.project),
            projects_in_text=projects_in("\n".join([details.title or name, *note.lines]), self._projects),
            lands_with_its_task=text("signed_with") == "task",
            submission=text("submission"),
            times=Times._make(self._time(note, field, stated) for field, stated in details.times.by_field()),
            from_schedule=text("from_schedule") if given_id else "",
        )

    def _time(self, note: Note, field: Field, stated: StatedTime) -> StatedTime:
        def masked(words: str) -> str:
            return words and one_line(self._mask(words[:2000]), _LONGEST_FIELD)

        words = masked(note.entries.as_revised(field, typed := masked(stated.words)))
        return StatedTime(words, stated.said_at, words != typed) if words else StatedTime()

    def _agents_among(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self._agent_named, names))))

    def _receipts(self, note: Note, place: Place) -> tuple[SeenReceipt, ...]:
        """The closing footer, and each agent's last receipt wherever it stands."""
        nameless = place.owner if place.target is Target.LETTERS else self._agents[0]
        seen = Counter[tuple[str, str, str]]()
        kept: dict[object, SeenReceipt] = {}
        for receipt in note.receipts:
            if agent := self._agent_named(receipt.name) if receipt.name else nameless:
                identity = (agent, receipt.time, receipt.version)
                seen[identity] += 1
                kept.pop(agent, None)
                kept[identity if receipt.closing else agent] = SeenReceipt(
                    *identity, receipt.closing, seen[identity]
                )
        return tuple(kept.values())


def _is_unwritten(path: str, note: Note) -> bool:
    """A template may have given it properties already, which say something only once it has a name."""
    if note.lines or note.header.title or note.header.refused:
        return False
    return is_unnamed(name_of(path)) or not note.header.items("to")


def _is_loosely_addressed(header: Header, details: Details) -> bool:
    return bool(
        (details.to.says_something and not header.items("to")) or (details.sender and not header.text("from"))
    )


def _is_a_renamed_log(note: Note) -> bool:
    """Nothing but its style and a heading come before its first entry."""
    first = next(note.entries.each_written(), None)
    if first is None or note.header.fields.keys() - {STYLE_KEY} or not first.entry.kind.belongs_in_a_log:
        return False
    return _holds_only_a_heading(note.lines[: first.span.start])


def _holds_only_a_heading(lines: list[str]) -> bool:
    return all(not line or line.startswith("# ") for line in lines)
