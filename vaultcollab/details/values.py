"""Making sense of a status, a priority and a list of dependencies."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from vaultcollab.details.dates import date_in
from vaultcollab.details.meanings import Progress, Statement, Term, Urgency
from vaultcollab.details.vocabulary import Vocabulary

LONGEST_VALUE = 200
_YES, _NO = ("true", "yes", "是"), ("false", "no", "否")
_STRUCK_OUT = re.compile(r"~~[^~]*+~~")
_ARROW = re.compile(r"→|->|=>")
_REMARK = re.compile(r"[(,;:。—@#]| -+ | (?:by|at|since) | (?:on|in) (?=\W?\d)|(?<!\d)(?=\d{1,4}[-/.年月]\d)")
_ALTERNATIVES = re.compile(r"[/|、]| or |或|(?<=[\u4e00-\u9fff]) (?=[a-z])")
_DOUBT = re.compile(r"[?❌✗✘☐⬜%]|\[ \]")
_LEVEL = re.compile(r"[\W_]*+p? ?(\d)(?:级|級)?(?![\d.a-z]|\s*[/|]\s*p?\d)")
_OF_PRIORITY = re.compile("priority|优先级?|優先級?")
_LINK = re.compile(r"\[\[[^\[\]]++\]\]")
_MARKDOWN_LINK = re.compile(r"\]\((?:\.\./)*+([^():]++)\)")
_BETWEEN_ITEMS = re.compile(r"[,，、;；](?![^()（）]*+[)）])")


@lru_cache(1024)
def is_nothing(value: str, vocabulary: Vocabulary) -> bool:
    """`none`, `无（可以先做）`, or just a dash."""
    opening = _REMARK.split(unicodedata.normalize("NFKC", value).lstrip("(*_"), maxsplit=1)[0]
    return not value.strip(" -–—~/[]\"'") or vocabulary.means(Term.NOTHING, opening)


def _latest(value: str) -> str:
    """People strike the old value out, or point from it to the new one."""
    text = unicodedata.normalize("NFKC", value[:LONGEST_VALUE]).casefold()
    text = _STRUCK_OUT.sub("", text)
    return text if "(" in text else _ARROW.split(text)[-1]


@lru_cache(1024)
def progress_in(value: str, vocabulary: Vocabulary) -> Progress:
    """A remark may follow the word. One that takes it back makes it unclear."""
    if listed := vocabulary.progress_of_phrase(value):
        return listed
    if _latest(value).strip() == "100%":
        return Progress.DONE
    text = _latest(value).replace("[x]", "✅").replace("100%", "")
    head, *remarks = [part for part in _REMARK.split(text) if part.strip()] or [""]
    said = {vocabulary.progress(word) for word in _ALTERNATIVES.split(head) if word.strip()}
    if len(said) != 1 or (progress := said.pop()) is None:
        return Progress.UNCLEAR
    is_doubted = progress.closes and progress is not Progress.CANCELLED and _DOUBT.search(text)
    if is_doubted or any(_takes_back(remark, progress, vocabulary) for remark in remarks):
        return Progress.UNCLEAR
    return progress


def _takes_back(remark: str, progress: Progress, vocabulary: Vocabulary) -> bool:
    if other := vocabulary.progress(remark):
        return progress.closes and not other.closes
    term = {Progress.DONE: Term.RESERVATION, Progress.OPEN: Term.HOLD}.get(progress)
    return term is not None and vocabulary.pattern_of(term).search(remark) is not None


def as_a_checkbox(key: str, value: str, written_at: float, vocabulary: Vocabulary) -> str:
    """The status that `done: true`, `是否完成：否` or `completed: 2026-07-13` stands for, if any."""
    word = key.removeprefix("是否")
    progress = vocabulary.progress(word)
    if progress is None or not progress.closes:
        return ""
    may_be_a_deadline = not word.isascii() and not vocabulary.progress(word, certain_only=True)  # `完成：…`
    if value.lower() in _YES or (date_in(value, written_at) and not may_be_a_deadline):
        return word
    return "not done" if value.lower() in _NO and progress is Progress.DONE else ""


def statuses_among(tags: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """Of `#done` or `status/blocked`. Most tags are topics, so only a certain word counts."""
    leaves = (tag.rpartition("/")[2].lstrip("#") for tag in tags)
    return [
        leaf for leaf in leaves if vocabulary.progress(leaf, certain_only=True) not in (None, Progress.OPEN)
    ]


def priority_in(value: str, vocabulary: Vocabulary) -> int | None:
    """0 comes first."""
    text = _latest(value)
    if level := _LEVEL.match(text):
        return int(level[1])
    head = _OF_PRIORITY.sub("", _REMARK.split(text.lstrip("( "), maxsplit=1)[0])
    said = {vocabulary.urgency(word) for word in _ALTERNATIVES.split(head)}
    urgency = said.pop() if len(said) == 1 else None
    return list(Urgency).index(urgency) if urgency else None


def dependencies_in(statement: Statement, vocabulary: Vocabulary) -> list[str]:
    """An item of a list is one name, even if it holds a comma."""
    names: list[str] = []
    for value in statement.values:
        value = _STRUCK_OUT.sub("", value[:1000])
        if not is_nothing(value, vocabulary):
            links = _LINK.findall(value) or [unquote(path) for path in _MARKDOWN_LINK.findall(value)]
            names += links or ([value] if statement.is_a_list else _BETWEEN_ITEMS.split(value))
    return [cleaned for name in names if (cleaned := name.strip(" \t\u3000[]\"'`。"))]
