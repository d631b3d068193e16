"""From a file's bytes to what the index keeps of it. Pure."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from vaultcollab.config.model import Config, Target
from vaultcollab.journal.index import CardFields, Facts, SeenReceipt
from vaultcollab.notes import markup
from vaultcollab.notes.faults import Fault
from vaultcollab.notes.fingerprint import LENGTH
from vaultcollab.notes.footer import takes_footer
from vaultcollab.notes.header import Header
from vaultcollab.notes.names import USER, is_unnamed, match_name, means_everyone, mention_pattern
from vaultcollab.notes.note import Note, parse_note
from vaultcollab.notes.replies import reply_to_of
from vaultcollab.notes.traces import as_trace
from vaultcollab.vault.files import Content
from vaultcollab.vault.layout import Place, Role, is_task_id, name_of, original_of, role_of

_LONGEST_FIELD = 200


class Finding(NamedTuple):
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

    def concealed(self, path: str) -> "Finding":
        """Of the credentials note, only its receipts and that it changed may be kept."""
        facts = Facts(secret=True, receipts=self.facts.receipts)
        return self._replace(title=name_of(path), facts=facts, note=None, trace="", reply_to="")

    def as_plain_note(self) -> "Finding":
        return self._replace(role=Role.NOTE, facts=self.facts._replace(card=CardFields()))


class Examiner:
    def __init__(self, config: Config, mask: Callable[[str], str] = str) -> None:
        self._mask = mask
        self._first_agent = config.agents[0]
        self._mention = mention_pattern(config.agents)
        self._agent_named = lru_cache(partial(match_name, agents=config.agents))

    def examine(self, path: str, place: Place, content: Content) -> Finding:
        role = role_of(path, place.target)
        faults = [Fault.CONFLICT] if original_of(path) != path else []
        if content.data is None:
            faults += [] if role is Role.ATTACHMENT else [Fault.TOO_LARGE]
            return Finding(place, Role.ATTACHMENT, content.sha256[:LENGTH], name_of(path), Facts(), faults)
        note = parse_note(content.data)
        if is_task_id(note.header.text("id")):
            role = role_of(path, place.target, declares_id=True)
        elif role is Role.CARD and _is_a_renamed_log(note):
            role = Role.NOTE
        to = note.header.items("to")
        if not all(self._agent_named(name) or means_everyone(name) for name in to):
            faults.append(Fault.UNKNOWN_ADDRESSEE)
        facts = Facts(
            for_everyone=not to or not all(map(self._agent_named, to)),
            to=tuple(filter(None, map(self._agent_named, to))),
            mentions=self._agents_among(markup.mentions(note, self._mention)),
            sender=self._agent_named(note.header.text("from")) or "",
            receipts=self._receipts(note, place),
            blank=role is Role.LOG and all(not line or line.startswith("# ") for line in note.lines),
            unwritten=_is_unwritten(path, note),
            former_version=former if (former := note.hash_without_remarks[:LENGTH]) != note.version else "",
            card=_card_fields(note.header) if role is Role.CARD else CardFields(),
        )
        known_by_name = place.target in (Target.BOARD, Target.LETTERS)
        last_entry = note.entries.last()
        return Finding(
            place,
            role,
            note.version,
            name_of(path) if known_by_name else self._title(path, note),
            facts,
            faults + note.faults,
            note,
            takes_footer=role is not Role.LOG and takes_footer(note),
            trace=as_trace(last_entry.data.trace if last_entry else "")
            or as_trace(note.header.text("trace")),
            reply_to=reply_to_of(note),
        )

    def _title(self, path: str, note: Note) -> str:
        title = markup.title_of(note, self._mask)
        if not title and note.lines and is_unnamed(name_of(path)):
            title = markup.plain_text(self._mask(note.lines[0][:2000]))
        return title or name_of(path)

    def _agents_among(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self._agent_named, names))))

    def _receipts(self, note: Note, place: Place) -> tuple[SeenReceipt, ...]:
        """The closing footer, and each agent's last receipt wherever it stands."""
        nameless = place.owner if place.target is Target.LETTERS else self._first_agent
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


def _is_a_renamed_log(note: Note) -> bool:
    """Nothing but a heading comes before its first entry."""
    first = next(note.entries.each_written(), None)
    if first is None or note.header.raw or not first.entry.kind.belongs_in_a_log:
        return False
    return all(not line or line.startswith("# ") for line in note.lines[: first.span.start])


def _card_fields(header: Header) -> CardFields:
    def text(key: str) -> str:
        return header.text(key)[:_LONGEST_FIELD]

    return CardFields(
        id=text("id") if is_task_id(text("id")) else "",
        status=text("status"),
        priority=text("priority"),
        retry_of=text("retry_of"),
        task=text("task"),
        meeting=text("meeting") if is_task_id(text("meeting")) else "",
        round=text("round"),
        created=text("created"),
        after=tuple(header.items("after", split_listed=False)),
    )
