"""Making sense of a status, a priority, a list of dependencies, and the numbers that people give cards."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from vaultcollab.format.cards.dates import date_in
from vaultcollab.format.cards.meanings import Progress, Statement, Term, Urgency
from vaultcollab.format.cards.vocabulary import Vocabulary, any_of, plain
from vaultcollab.format.names import NAMES_OF_THE_PERSON
from vaultcollab.format.patterns import regex

LONGEST_VALUE = 200
_YES, _NO = ("true", "yes", "是"), ("false", "no", "否")
_FINISHED = (Progress.DONE, Progress.ARCHIVED)
_STRUCK_OUT = regex(r"~~[^~]*+~~")
_ARROW = regex(r"→|->|=>")
_REMARK = regex(r"[(,;:。—@#]| -+ | (?:by|at|since) | (?:on|in) (?=\W?\d)|(?<!\d)(?=\d{1,4}[-/.年月]\d)")
_ALTERNATIVES = regex(r"[/|、]| or |或|(?<=[\u4e00-\u9fff]) (?=[a-z])")
_DOUBT = regex(r"[?❌✗✘☐⬜%]|\[ \]")
_REFERENCES = (
    r"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]\([^()]*+\)|https?://[!-~]++",  # a link
    r"[a-z\d_/-]++\.[a-z]{1,4}\b",  # a file
    r"(?:#|pr ?)\d++|\b(?=[a-f]*+\d)[\da-f]{7,40}\b|\bv\d[\d.]*+",  # a change or a version
    r"\d{4}[-/.]\d\d?[-/.]\d\d?t?|0\d-\d\d|(?:\d++ ?[年月日号] ?)++",  # a day
    r"(?:\d\d? )?\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+ \d++(?:, \d{4})?",
    r"\d\d?(?::\d\d)++ ?(?:[ap]m|utc|z)?",  # a time
    r"(?<!\d)(?P<all>\d++)/(?P=all)(?!\d)|(?<![\d/])\d++ ?个?(?=tests|测试)",  # a full count
)
_LEVEL = regex(r"[\W_]*+p? ?(\d)(?:级|級)?(?![\d.a-z]|\s*[/|]\s*p?\d)")
_OF_PRIORITY = regex("priority|优先级?|優先級?")
_LINK = regex(r"\[\[[^\[\]]++\]\]")
_MARKDOWN_LINK = regex(r"\]\((?:\.\./)*+([^():]++)\)")
_BETWEEN_ITEMS = regex(r"[,，、;；](?![^()（）]*+[)）])")

_LEADING = regex(
    r"[#\[]?((?:[A-Za-z]{1,10}[-_ ]?|任[务務]\s?)?(?!20\d\d[-_.年\d])\d{1,6}(?:\.\d+)?)(?![a-zA-Z\d])"
)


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
    """A remark may follow the word. After `done` it must be a mere record, as any other may take it back."""
    if listed := vocabulary.progress_of_phrase(value):
        return listed
    progress, remark = _word_and_remark(value, vocabulary)
    if progress in _FINISHED:
        is_plain = not _DOUBT.search(_latest(value).replace("100%", "")) and _is_a_record(remark, vocabulary)
    elif progress is Progress.CANCELLED:
        others = map(vocabulary.progress, _REMARK.split(remark))
        is_plain = all(other is None or other.closes for other in others)
    else:
        is_plain = progress is not Progress.OPEN or not vocabulary.pattern_of(Term.HOLD).search(remark)
    return progress if is_plain else Progress.UNCLEAR


def opens_with_done(value: str, vocabulary: Vocabulary) -> bool:
    return _word_and_remark(value, vocabulary)[0] in _FINISHED


def is_a_stop(value: str, vocabulary: Vocabulary) -> bool:
    """Nobody is to go on with the work, as opposed to work that waits for a review."""
    is_one = progress_in(value, vocabulary) in (Progress.CANCELLED, Progress.WAITING)
    return is_one and not vocabulary.pattern_of(Term.HANDED_IN).search(value)


def _word_and_remark(value: str, vocabulary: Vocabulary) -> tuple[Progress, str]:
    if _latest(value).strip() == "100%":
        return Progress.DONE, ""
    text = _latest(value).replace("[x]", "✅").replace("100%", "")
    head = next((part for part in _REMARK.split(text) if part.strip()), "")
    said = {vocabulary.progress(word) for word in _ALTERNATIVES.split(head) if word.strip()}
    progress = said.pop() if len(said) == 1 else None
    return progress or Progress.UNCLEAR, text.replace(head, "", 1)


def _is_a_record(remark: str, vocabulary: Vocabulary) -> bool:
    """It only says when, by whom or where: `(merged in #12)` does, and `by Friday` or `(2/5)` does not."""
    return not any(map(str.isalnum, remark)) or not any(
        map(str.isalnum, _records(vocabulary).sub("", remark))
    )


@lru_cache(8)
def _records(vocabulary: Vocabulary) -> re.Pattern[str]:
    names = any_of([*vocabulary.names, *NAMES_OF_THE_PERSON])
    words = any_of(word for meaning in (Term.RECORD, *_FINISHED) for word in vocabulary.spellings(meaning))
    return re.compile("|".join([*_REFERENCES, f"(?<![a-z])(?:(?:by @?)?{names}|{words})"]))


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


def as_number(text: str) -> str:
    """The form in which `TASK-007` and `task 7` are equal."""
    return ".".join(re.sub(r"(?<!\d)0+(?=\d)", "", plain(part)) for part in text[:100].split("."))


def number_in(name: str) -> str:
    """Of `T-003 create the table`. Empty if it does not begin with one."""
    match = _LEADING.match(name)
    return as_number(match[1]) if match else ""
