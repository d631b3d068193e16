"""Who writes to whom, in a heading or a name: `Claude → Codex: …`, `claude-to-codex`, `给 Codex：…`."""

import re

from vaultcollab.details.meanings import Field, Source, Statement, Term
from vaultcollab.details.vocabulary import Vocabulary, any_of
from vaultcollab.notes.names import NAMES_OF_EVERYONE, NAMES_OF_THE_PERSON

_GAP = r"[\s_@*-]{0,4}?"
_ARROW = r"(?:→|➡\ufe0f?|⇒|-{1,2}>|=>)"
_TO = r"(?:to|致|发给|發給|给|給)"
_FROM = r"(?:from|来自|來自)"
_STRANGER = r"\w[\w -]{0,23}?"
_ENDS = r"(?=\**+\s*+(?:$|[-_:：,，|—\]】)）(（]))"


class Routes:
    def __init__(self, vocabulary: Vocabulary) -> None:
        agent = any_of(vocabulary.names) if vocabulary.names else "(?!)"
        anyone = f"(?:{agent}|{any_of(NAMES_OF_THE_PERSON | NAMES_OF_EVERYONE)})"
        filler = any_of(vocabulary.spellings(Term.FILLER))
        # Only a date, a number or a word such as "handoff" comes before it: "Move from A to B" is no address.
        start = rf"(?:^|(?<=[:：|—\[【(（])|(?<= - )|(?<=__))(?:[\W\d_]|[TZ](?![a-z])|{filler})*?"
        more = rf"(?:(?:\s?[,，、&+/和]\s?|[ _-]and[ _-]){anyone})*"
        forms = (
            rf"(?:{_FROM}{_GAP})?(?P<sender>{anyone}){_GAP}(?:{_ARROW}|{_TO}){_GAP}(?P<to>{anyone}{more})(?:\s?的{filler})?",
            rf"(?:{_TO}|for|{_ARROW}){_GAP}(?P<to>{agent}{more})(?:{_GAP}{_FROM}{_GAP}(?P<sender>{anyone})|\s?的{filler})?{_ENDS}",
            rf"{_FROM}{_GAP}(?P<sender>{agent}){_ENDS}",
            rf"(?P<sender>{agent})\s?{_ARROW}\s?(?P<to>{_STRANGER})(?=\s?[:：\]】])",
            rf"{_STRANGER}\s?{_ARROW}\s?(?P<to>{agent}{more})(?=\s?[:：\]】])",
        )
        self._forms = [f"{start}(?P<route>{form})" for form in forms]
        self._has_an_agent = re.compile(agent, re.IGNORECASE)
        self._has_a_sign = re.compile(f"{_ARROW}|{_TO}|{_FROM}|for", re.IGNORECASE)

    def read(self, name: str, source: Source) -> tuple[list[Statement], str]:
        """What it says, and the rest of the name."""
        if not (self._has_a_sign.search(name) and self._has_an_agent.search(name)):
            return [], name
        for form in self._forms:  # compiled only when needed, as they are long
            match = re.search(form, name, re.IGNORECASE)
            if match is None or (source is Source.HEADING and _goes_on(name, match.end())):
                continue
            names = {Field.SENDER: match.groupdict().get("sender"), Field.TO: match.groupdict().get("to")}
            statements = [Statement(field, (text,), source) for field, text in names.items() if text]
            rest = name[match.end() :].lstrip(" *]】)）:：,，")
            return statements, rest if match.start() == 0 and rest else name
        return [], name


def _goes_on(heading: str, position: int) -> bool:
    """In a heading, `codex-reviewer` is another name than `codex`."""
    return re.match(r"[-_]?[A-Za-z0-9]", heading[position:]) is not None
