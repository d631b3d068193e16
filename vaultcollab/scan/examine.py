"""From a file's bytes to what the index keeps of it. Pure."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from vaultcollab.config.model import Config
from vaultcollab.journal.index import Facts
from vaultcollab.notes import markup
from vaultcollab.notes.fingerprint import LENGTH
from vaultcollab.notes.footer import takes_footer
from vaultcollab.notes.names import match_name, means_everyone, mention_pattern
from vaultcollab.notes.note import Note, parse_note
from vaultcollab.vault.files import Content
from vaultcollab.vault.layout import Layout, Place, name_of, original_of

_TRACE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CARD_KEYS = ("status", "priority", "retry_of", "task", "created")
_POSTS_KEPT = 200


class Finding(NamedTuple):
    place: Place
    role: str
    version: str
    title: str
    facts: Facts
    problems: list[str]
    note: Note | None = None
    takes_footer: bool = False
    trace: str = ""
    reply_to: str = ""

    def concealed(self, path: str) -> "Finding":
        """Of the credentials note, only its receipts and that it changed may be kept."""
        facts = Facts(secret=True, receipts=self.facts.receipts)
        return self._replace(title=name_of(path), facts=facts, note=None, trace="", reply_to="")


def as_trace(text: str) -> str:
    return text.lower() if _TRACE.fullmatch(text.lower()) else ""


class Examiner:
    def __init__(self, config: Config, layout: Layout, mask: Callable[[str], str] = str) -> None:
        self._mask = mask
        self._agents = config.agents
        self._layout = layout
        self._mention = mention_pattern(config.agents)

    def examine(self, path: str, place: Place, content: Content) -> Finding:
        role = self._layout.role(path, place.target)
        problems = ["conflict"] if original_of(path) != path else []
        if content.data is None:
            problems += [] if role == "attachment" else ["too_large"]
            return Finding(place, "attachment", content.sha256[:LENGTH], name_of(path), Facts(), problems)
        note = parse_note(content.data)
        named = note.header.items("to")
        to = [match_name(name, self._agents) for name in named]
        if any(found is None and not means_everyone(name) for name, found in zip(named, to, strict=True)):
            problems.append("unknown_addressee")
        mentioned = (match_name(name, self._agents) for name in markup.mentions(note, self._mention))
        entries = note.entries if role == "log" else note.entries[-_POSTS_KEPT:]
        facts = Facts(
            for_everyone=not to or None in to,
            to=tuple(filter(None, to)),
            mentions=tuple(dict.fromkeys(filter(None, mentioned))),
            sender=match_name(note.header.text("from"), self._agents) or "",
            receipts=self._receipts(note, place),
            blank=role == "log" and all(not line or line.startswith("# ") for line in note.lines),
            card=_card(note) if role == "card" else None,
            entries=tuple((e.id, e.kind, e.by, e.at, e.machine, e.data) for e in entries),
        )
        single = place.target in ("board", "letters")
        return Finding(
            place,
            role,
            note.version,
            name_of(path) if single else markup.title_of(note, self._mask) or name_of(path),
            facts,
            problems + note.faults,
            note,
            takes_footer=role != "log" and takes_footer(note),
            trace=as_trace(entries[-1].string("trace") if entries else "")
            or as_trace(note.header.text("trace")),
            reply_to="".join(note.header.items("reply_to")[:1]),
        )

    def _receipts(self, note: Note, place: Place) -> tuple[list[Any], ...]:
        """The closing footer, and each agent's last receipt wherever it stands."""
        nameless = place.owner if place.target == "letters" else self._agents[0]
        seen = Counter[tuple[str, str, str]]()
        kept: dict[object, list[Any]] = {}
        for receipt in note.receipts:
            if agent := match_name(receipt.name, self._agents) if receipt.name else nameless:
                identity = (agent, receipt.time, receipt.version)
                seen[identity] += 1
                kept.pop(agent, None)
                kept[identity if receipt.closing else agent] = [*identity, receipt.closing, seen[identity]]
        return tuple(kept.values())


def _card(note: Note) -> dict[str, Any]:
    card: dict[str, Any] = {key: value[:200] for key in _CARD_KEYS if (value := note.header.text(key))}
    return {**card, "after": note.header.items("after", split_listed=False)}
