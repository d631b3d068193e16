"""Secrets that a label points at, in code, in a sentence or in a table. Pure.

The plainer the label and the tighter its tie to a word, the less that word needs to look like a secret.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets.looks import Look, is_hash, look_of
from vaultcollab.format.secrets.prose import is_a_keyword, is_chinese_prose, is_plain, names_a_value
from vaultcollab.format.secrets.spans import MASK, Span
from vaultcollab.format.secrets.ties import (
    Tie,
    Value,
    extent_of,
    tie_across,
    tie_after,
    value_at,
    value_below,
)


class Label(Enum):
    PASSWORD = auto()  # which a person chose, so it can look like anything
    KEY = auto()  # which a program made
    HINT = auto()  # a word that mostly means something else
    LOGIN = auto()  # talk of logging in, which points only at a word such as Aliyun2026


# The least that a word must look like.
_NEEDED = {
    Label.PASSWORD: {Tie.ASSIGNED: Look.WORD, Tie.SAID: Look.WORD, Tie.BESIDE: Look.NUMBER},
    Label.KEY: {Tie.ASSIGNED: Look.WORD, Tie.SAID: Look.HASH, Tie.BESIDE: Look.HASH},
    Label.HINT: {Tie.ASSIGNED: Look.HASH, Tie.SAID: Look.HASH},
}
_SHORTEST = {Label.PASSWORD: 4, Label.KEY: 6, Label.HINT: 7, Label.LOGIN: 8}
_REACH = 60  # characters from a label

_OWN_WORD = r"(?-i:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"  # or its own hump of a name in code
_WORDS = {
    Label.PASSWORD: (
        r"pass(?:word|wd|phrase|code)|pwd|(?<=\w[_-])pass|(?-i:(?<=[a-z])Pass)|(?:require|store|key)pass",
        rf"identified by|mnemonic|(?:recovery|backup) codes?|{_OWN_WORD}(?:pw|psk|otp|mima|(?-i:PIN))",
        r"密[码碼]|口令|(?:授[权權]|[验驗][证證]|提取|恢[复復])[码碼]|助[记記][词詞]|暗[号號]",
        r"(?:login[ :]+|[账帐帳][号號户戶][ :：是为用]*)[\w@.-]{2,40} ?/(?= ?[!-~])",  # login: me / …
        rf"{_OWN_WORD}(?:root|admin|administrator) /(?= )",
    ),
    Label.KEY: (
        r"(?:api|app|access|private|signing|encryption|licen[sc]e|master|send|auth|secret)[ _-]?key",
        r"secret|token|credentials?|[密秘私金][钥鑰]|令牌|[凭憑][证證据據]",
    ),
    Label.HINT: (
        rf"{_OWN_WORD}(?:keys?|pass|pin|auth|bearer|basic|cookie|session_?id|sid|salt|sig|signature|[as]k)",
        r"passwords|secrets",
    ),
    Label.LOGIN: (
        rf"{_OWN_WORD}(?:root|admin|administrator|ssh|log ?in)|登[录錄陆陸入]|[输輸]入?|[账帐帳][号號]",
    ),
}
_LABEL = regex(
    "(?:{})".format("|".join(f"(?P<{label.name}>{'|'.join(words)})" for label, words in _WORDS.items()))
    + r"(?-i:(?<![A-Za-z])|(?![a-z])(?<![A-Z])|(?![A-Za-z]))",  # and its word or hump ends there
    re.IGNORECASE | re.ASCII,
)
_IN_A_WORD = r"[!#-&*-+\--9?-Z\\^_a-z~]"
_NEARBY = regex(rf"(?<=: )[!-~]{{8,200}}+(?=\n|\Z)|(?<!{_IN_A_WORD}){_IN_A_WORD}{{4,200}}+")
_SENTENCE_END = regex(r"(?<![?？])\n|[。！]|[.!] ")  # a question goes on in its answer
_MORE_WORDS = regex(r"(?: [a-z]{2,12}\b(?![\w/=-]|[.:]\w)){1,23}")
_HOME_MADE = regex(r"[A-Z]?[a-z]{1,20}\d{4,12}[A-Za-z!.]{0,3}")
_RULE = regex(r"\|[ :]*-+[ :]*(?:\||$)", re.MULTILINE)  # under a table's headings


def find(text: str, *, is_code: bool) -> Iterator[Span]:
    position = 0
    while match := _LABEL.search(text, position):
        spans = list(_pointed_at(text, match, is_code=is_code))
        yield from spans
        # Past a long secret, which could hold any number of labels.
        position = max((match.end(), *(end for start, end in spans if end - start > _REACH)))
    yield from _in_columns(text)


def _label_of(match: re.Match[str]) -> Label:
    return Label[match.lastgroup or ""]


def _pointed_at(text: str, match: re.Match[str], *, is_code: bool) -> Iterator[Span]:
    if (label := _label_of(match)) is Label.LOGIN:
        yield from _nearby(text, match, 0)
        return
    tie, start = tie_after(text, match)
    binder = text[match.end() : start]
    if binder.strip().endswith("|") and not _is_a_row(text, match.start()):
        return
    value = value_at(text, start) if binder or not match[0][-1].isalpha() or not match[0].isascii() else None
    if value and binder == "=" and match[0].isupper() and not is_code:  # a variable of the environment
        value = value._replace(is_literal=not names_a_value(value.text, is_literal=False))
    # In a command, what follows the value is more of the command.
    may_go_on = label is Label.PASSWORD and tie is not Tie.BESIDE and not re.fullmatch("=| ", binder)
    found = [span] if value and may_go_on and (span := _passphrase(text, value)) else []
    if value and _is_secret(value, label, tie, is_code=is_code):
        found.append(extent_of(text, value))
    yield from found
    if label is Label.HINT:
        return
    yield from _nearby(text, match, max((end for _, end in found), default=0))
    yield from _below(text, match.end(), label)


def _below(text: str, position: int, label: Label) -> Iterator[Span]:
    while (value := value_below(text, position)) and _is_secret(value, label, Tie.BESIDE):
        yield (span := extent_of(text, value))
        position = span[1]


def _is_secret(value: Value, label: Label, tie: Tie, *, is_code: bool = False) -> bool:
    word = value.text
    if len(word) < _SHORTEST[label] or MASK in word or names_a_value(word, is_literal=value.is_literal):
        return False
    if label is Label.LOGIN:
        return not is_code and bool(_HOME_MADE.fullmatch(word)) and not is_hash(word)
    if is_code and not value.is_literal and re.fullmatch(r"[A-Za-z_][A-Za-z_.]*+\d?", word):
        return False
    look = look_of(word)
    if look is Look.HASH and len(word) <= 12 and label is not Label.PASSWORD and tie is not Tie.ASSIGNED:
        return False  # a commit
    if label is Label.HINT and ":" in word:
        return False  # a key in a cache
    if look is Look.NUMBER and label is not Label.PASSWORD and len(word) < 10:
        return False  # an amount
    if not word.isascii() or " " in word:
        is_plain_speech = is_chinese_prose(word) if not word.isascii() else _is_a_sentence(word.split())
        return label is Label.PASSWORD and tie in (Tie.ASSIGNED, Tie.SAID) and not is_plain_speech
    if look is Look.WORD and (is_a_keyword(word) if value.is_literal else is_plain(word)):
        return False
    return look >= _NEEDED[label].get(tie, Look.SCRAMBLED)


def _is_a_sentence(words: list[str]) -> bool:
    return 3 * sum(map(is_plain, words)) >= len(words) and look_of("".join(words[:1])) < Look.MIXED


def _passphrase(text: str, first: Value) -> Span | None:
    """Three words or more that make no sentence."""
    more = _MORE_WORDS.match(text, first.end) if first.text.isalpha() and first.text.isascii() else None
    if more and len(words := [first.text, *more[0].split()]) >= 3 and not _is_a_sentence(words):
        return first.start, more.end()
    return None


def _nearby(text: str, label: re.Match[str], masked_until: int) -> Iterator[Span]:
    """On either side of the label, within its sentence."""
    start, end = max(label.start() - _REACH // 2, 0), label.end() + _REACH
    start = max((each.end() for each in _SENTENCE_END.finditer(text, start, label.start())), default=start)
    end = stop.start() if (stop := _SENTENCE_END.search(text, label.end(), end)) else end
    for match in _NEARBY.finditer(text, start, end + _REACH):
        word = match[0].lstrip("*").rstrip(".*\\")
        value = Value(match.start() + match[0].index(word), word)
        tie = tie_across(text[label.end() : value.start])
        if value.start >= end:
            return
        is_taken = label.start() < match.end() and value.start < max(label.end(), masked_until)
        is_a_commit = len(word) <= 12 and look_of(word) is Look.HASH
        is_a_name = (
            re.search(r"[/\\]", word) or _names_a_secret(word) or text.startswith(("(", "="), match.end())
        )
        if is_taken or is_a_commit or is_a_name or tie is None:
            continue
        if (tie is Tie.BESIDE or any(map(str.isdigit, word))) and _is_secret(value, _label_of(label), tie):
            yield extent_of(text, max(value, value_at(text, value.start) or value, key=lambda each: each.end))


def _names_a_secret(word: str) -> bool:
    return any(_label_of(match) is not Label.LOGIN for match in _LABEL.finditer(word))


def _is_a_row(text: str, position: int) -> bool:
    """Of a table, and not its heading, in which the next cell is another heading. Nor a shell's pipe."""
    line_end = text.find("\n", position, position + 400)
    is_a_heading = line_end > 0 and re.match(r"[ >|:]*-+[ :]*\|", text[line_end + 1 : line_end + 80])
    line = text[max(position - 400, 0) : position].rpartition("\n")[2]
    return not is_a_heading and line.lstrip(" \t>+-").startswith("|")


def _in_columns(text: str) -> Iterator[Span]:
    """The cells under a label."""
    labels: dict[int, Label] = {}
    previous, position = "", 0
    for line in text.split("\n") if _RULE.search(text) else ():
        if "|" not in line:
            labels = {}
        elif not line.strip(" \t>+|:-"):
            headings = (_plainest_label(cell[0]) for cell in _cells(previous))
            labels = {column: label for column, label in enumerate(headings) if label}
        elif labels:
            for column, cell in enumerate(_cells(line)):
                value = value_at(line, cell.end() - len(cell[0].lstrip())) if column in labels else None
                if value and _is_secret(value, labels[column], Tie.ASSIGNED):
                    start, end = _passphrase(line, value) or extent_of(line, value)
                    yield position + start, position + end
        previous, position = line, position + len(line) + 1


def _plainest_label(heading: str) -> Label | None:
    found = set(map(_label_of, _LABEL.finditer(heading)))
    return next((label for label in Label if label in found), None)


def _cells(row: str) -> Iterator[re.Match[str]]:
    first = len(row) - len(row.lstrip(" \t>+-").removeprefix("|"))  # it may be quoted, or a line of a diff
    return re.compile(r"(?:\\\||[^|])+").finditer(row, first)
