"""What a heading, a file's name and its folders say. They are mostly prose, so only plain marks count."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultcollab.format.cards.dates import date_in_name
from vaultcollab.format.cards.meanings import Field, Progress, Source, Statement, Term
from vaultcollab.format.cards.values import is_a_stop
from vaultcollab.format.cards.vocabulary import Vocabulary, any_of
from vaultcollab.format.names import NAMES_OF_EVERYONE, NAMES_OF_THE_PERSON
from vaultcollab.format.patterns import regex

_LONGEST = 200
_BRACKETED = regex(r"(?<!\[)[\[【(（]([^\[\]【】()（）]{1,20})[\]】)）](?![\](])")
_GAP = r"\s*+[-_.:：—|]++\s*+|\s++"
_PREFIX = regex(rf"[\d\s._-]*+(?P<word>in[-_ ]progress|[^\W_]{{1,12}})(?P<gap>{_GAP})(?P<rest>.+)", re.I)
_SUFFIX = regex(rf"(?P<rest>.+?)(?P<gap>{_GAP})(?P<word>in[-_ ]progress|[^\W_]{{1,12}})", re.I)
_LEVEL = regex(r"[PpＰ][0-4０-４]")
_SIGNS = "✅✔✓☑🚧🚫"
_NUMBERING = regex(r"[\W\d_]+|(?<=\d)[Qq](?=\d)|(?<=\d)[年月]|第?[一二三四五六七八九十]++[月期批周]")
_OF_A_PROJECT = regex(r"[A-Z]{4,}|[Tt]asks")  # fewer capitals are an abbreviation, such as `API`
_PLACEHOLDER = regex(r"\{\{[^{}]*+\}\}|<%[^%]*+%>")

_JOINT = r"[\s_@*-]{0,4}?"
_ARROW = r"(?:→|➡\ufe0f?|⇒|-{1,2}>|=>)"
_TO = r"(?:to|致|发给|發給|给|給)"
_FROM = r"(?:from|来自|來自)"
_STRANGER = r"\w[\w -]{0,23}?"
_ENDS = r"(?=\**+\s*+(?:$|[-_:：,，|—\]】)）(（]))"


class Named(NamedTuple):
    statements: list[Statement]
    title: str  # what is left without them


class NameReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._routes = Routes(vocabulary)
        references = [*vocabulary.spellings(Term.REFERENCE), *vocabulary.spellings(Term.PATTERN)]
        self._reference = re.compile(any_of(references), re.IGNORECASE)
        closing = any_of(vocabulary.closing_words)
        self._closing_at_an_end = re.compile(f"^{closing}|(?<![a-z]){closing}$", re.IGNORECASE)
        self._inbox = re.compile(any_of(vocabulary.spellings(Term.INBOX)), re.IGNORECASE)

    def read(self, name: str, source: Source, *, is_a_card: bool) -> Named:
        """Of a heading or a file's name."""
        if len(name) > _LONGEST:
            return Named([], name)
        date = date_in_name(name)
        statements = [Statement(Field.DATE, (date,), source, is_certain=False)] if date else []
        title = name
        if is_a_card:
            marks, title = self._marks(name, source)
            statements += marks
        route, title = self._routes.read(title, source)
        return Named([*statements, *route], title.strip(" :：-—|") or name)

    def _marks(self, name: str, source: Source) -> tuple[list[Statement], str]:
        marks = []
        for match in _BRACKETED.finditer(name):
            is_at_an_end = not _has_words(_BRACKETED.sub("", name[: match.start()])) or not _has_words(
                _BRACKETED.sub("", name[match.end() :])
            )
            if is_at_an_end and (field := self._in_brackets(match[1], is_square=match[0][0] in "[【")):
                marks.append((field, match[1], match[0]))
        for sign in {name[:1], name.rstrip("\ufe0f")[-1:]}:
            if sign and sign in _SIGNS:
                marks.append((Field.STATUS, sign, sign))
        for _, _, typed in marks:
            name = name.replace(typed, "", 1).strip(" \ufe0f")
        statements = [Statement(field, (word,), source) for field, word, _ in marks]
        for pattern in (_PREFIX, _PREFIX, _SUFFIX):
            if (affix := pattern.fullmatch(name)) and (field := self._as_an_affix(affix)):
                statements.append(Statement(field, (affix["word"],), source))
                name = affix["rest"]
        return statements, name

    def _in_brackets(self, word: str, *, is_square: bool) -> Field | None:
        words = self._vocabulary
        progress = words.progress(word)
        ends_the_work = progress is not None and (progress.closes or is_a_stop(word, words))
        if progress and (words.progress(word, certain_only=True) or (is_square and ends_the_work)):
            return Field.STATUS
        if _LEVEL.fullmatch(word) or (is_square and words.urgency(word)):
            return Field.PRIORITY
        return Field.TO if is_square and words.name(word) in words.agents else None

    def _as_an_affix(self, affix: re.Match[str]) -> Field | None:
        """`DONE-login` and `登录-done` have a mark, and `done-button` and `mark as done` have none."""
        word, gap, rest = affix["word"], affix["gap"], affix["rest"]
        if _LEVEL.fullmatch(word):
            return Field.PRIORITY if affix.re is _PREFIX or gap.strip() else None
        if not self._vocabulary.progress(word, certain_only=True):
            return None
        is_shouted = word.isupper() and not rest.isupper()
        if not gap.strip():
            return Field.STATUS if is_shouted and affix.re is _PREFIX else None
        joins_words = gap in ("-", "_") and (word + rest).isascii() and (gap in rest or rest.isalpha())
        return Field.STATUS if is_shouted or not joins_words else None

    def folders(self, folders: Sequence[str], *, is_a_card: bool) -> Iterator[Statement]:
        """The innermost first. Among messages, an agent's folder may hold its mail or its own writing."""
        words = self._vocabulary
        is_an_inbox = is_a_card or any(map(self._inbox.search, folders))
        for folder in reversed(folders):
            if is_a_card and (word := self._status_word(folder)):
                yield Statement(Field.STATUS, (word,), Source.FOLDER)
            elif is_a_card and _LEVEL.fullmatch(folder):
                yield Statement(Field.PRIORITY, (folder,), Source.FOLDER)
            elif is_an_inbox and (agent := self._agent_of(folder)) in words.agents:
                yield Statement(Field.TO, (str(agent),), Source.FOLDER)
            else:
                yield from self._routes.read(folder, Source.FOLDER)[0]

    def _agent_of(self, folder: str) -> str | None:
        words = self._vocabulary
        return words.name(folder) or words.name(
            words.fillers.sub("", self._inbox.sub("", folder)).rstrip("的")
        )

    def _status_word(self, folder: str) -> str:
        """Of `03_Done`, `2025 归档` or `done-march`. `done-maybe` comes back whole, to be unclear."""
        words = self._vocabulary
        plain_name = _NUMBERING.sub(" ", words.fillers.sub(" ", _BRACKETED.sub(" ", folder))).strip(" 的年月")
        undated = words.pattern_of(Term.PERIOD).sub(" ", plain_name).strip()
        for word in (folder, _NUMBERING.sub(" ", folder).strip(), plain_name, undated):
            if progress := words.progress(word):
                return "" if progress is Progress.OPEN else word  # a folder of open cards says nothing new
        return folder if self._closing_at_an_end.search(plain_name) else ""

    def is_a_reference(self, name: str) -> bool:
        """`README.zh`, `00-索引` and `task-template` are. `修改邮件模板` is work to be done."""
        if not self._reference.search(name):
            return False
        return not _has_words(self._vocabulary.fillers.sub("", self._reference.sub(" ", name)))

    def names_no_work(self, name: str) -> bool:
        """Such as `ROADMAP`, `todo` or `待办清单`, as opposed to `task-7` or `fix the login`."""
        words = self._vocabulary
        rest = words.fillers.sub("", self._reference.sub("", name))
        return bool(_OF_A_PROJECT.fullmatch(name) or words.progress(rest) or words.key(rest))

    def holds_references(self, folder: str) -> bool:
        bare = _NUMBERING.sub("", self._vocabulary.fillers.sub("", folder))
        return self._vocabulary.means(Term.PATTERN, bare)


def is_a_placeholder(text: str) -> bool:
    """As Obsidian's templates have them."""
    return _PLACEHOLDER.search(text) is not None and not _has_words(_PLACEHOLDER.sub("", text))


def _has_words(text: str) -> bool:
    return re.search(r"[^\W\d_]", text) is not None


class Routes:
    """Who writes to whom, in a heading or a name: `Claude → Codex: …`, `claude-to-codex`, `给 Codex：…`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        agent = any_of(vocabulary.names) if vocabulary.names else "(?!)"
        anyone = f"(?:{agent}|{any_of(NAMES_OF_THE_PERSON | NAMES_OF_EVERYONE)})"
        filler = any_of(vocabulary.spellings(Term.FILLER))
        # Only a date, a number or a word such as "handoff" comes before it: "Move from A to B" is no address.
        start = rf"(?:^|(?<=[:：|—\[【(（])|(?<= - )|(?<=__))(?:[\W\d_]|[TZ](?![a-z])|{filler})*?"
        more = rf"(?:(?:\s?[,，、&+/和]\s?|[ _-]and[ _-]){anyone})*"
        forms = (
            rf"(?:{_FROM}{_JOINT})?(?P<sender>{anyone}){_JOINT}(?:{_ARROW}|{_TO}){_JOINT}(?P<to>{anyone}{more})(?:\s?的{filler})?",
            rf"(?:{_TO}|for|{_ARROW}){_JOINT}(?P<to>{agent}{more})(?:{_JOINT}{_FROM}{_JOINT}(?P<sender>{anyone})|\s?的{filler})?{_ENDS}",
            rf"{_FROM}{_JOINT}(?P<sender>{agent}){_ENDS}",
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
