"""What the person's words or ticks mean for a decision. Pure. Whatever is in doubt decides nothing."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.journal.decisions import DecisionKind

_SEEN = ("知道了", "知道啦", "我知道了", "已读", "已讀", "seen", "noted", "got it")
_CASUAL_YES = ("可以", "好", "好的", "行", "是", "是的", "y", "ok", "okay")
_YES = (
    *("同意", "通过", "通過", "批准", "验收", "驗收", "验收通过", "接受", "签字", "簽字", "确认", "確認"),
    *("允许", "允許", "allow"),
    *("yes", "accept", "accepted", "approve", "approved", "sign", "sign off", "lgtm", *_CASUAL_YES),
)
_CASUAL_OPENING = re.compile(r"(?:不行|不可以|不[对對]|不|否|n|算了|[继繼][续續]|again|continue|\d)(?:$|\W)")
_THANKS = ("谢谢", "謝謝", "辛苦了", "thanks", "thank you")
# A reason may follow those of the first pattern at once, as Chinese has no spaces.
_NO = re.compile(
    r"(?:不同意|不通[过過]|不批准|不接受|不允[许許]|[驳駁]回|打回|拒[绝絕]|否[决決])(?![吗嗎么麼])"
    r"|(?:不行|不可以|不[对對]|不|否|no|n|reject(?:ed)?|decline[d]?|deny|refuse)(?:$|(?=[\s,.;:!，。；：！、]))"
    r"(?!\s*+(?:problems?|worries|objections?|issues?|idea|rush|need)\b)",
    re.IGNORECASE,
)
_RETRY = re.compile(
    r"重[试試]|再[试試](?:一次|一下)?|重做|[继繼][续續]|(?:retry|try again|again|resume|continue)\b", re.I
)
_CANCEL = re.compile(r"(?:取消|放[弃棄]|算了|cancel|give up)(?:$|(?=[\s,.;:!，。；：！、]))", re.IGNORECASE)
_SECOND_OPTION = re.compile(r"2(?=[\s,:，：、][^?]*+\Z)")  # with a reason after it
_DOUBT = re.compile(r"[?吗嗎不没沒别別未勿]|n['’]t\b|\b(?:no|not|never|dont|cannot)\b", re.IGNORECASE)
_OPTION_NUMBER = re.compile(r"(?:#|选项?|選項?|option )? ?第?(\d{1,9})[个個项項)]?")
_DICTATED_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_SEPARATORS = " \t\n\u3000,.;:!，。；：！、-—"


class Meaning(Enum):
    ANSWER = auto()
    SEEN = auto()
    YES = auto()  # accept, sign, or try again
    NO = auto()  # reject, decline, or cancel
    REMARK = auto()
    NO_SUCH_OPTION = auto()
    SEVERAL_TICKED = auto()


class Reply(NamedTuple):
    meaning: Meaning
    text: str = ""  # the answer, the reason or the remark


def meaning_of_words(kind: DecisionKind, options: Sequence[str], words: str) -> Reply:
    text = words.strip()
    if kind is DecisionKind.QUESTION:
        first, _, rest = text.partition("\n")
        is_corrected = rest and _answer(options, first).meaning is Meaning.NO_SUCH_OPTION
        return _answer(options, rest.strip() if is_corrected else text)
    if (number := _OPTION_NUMBER.fullmatch(plain_words(text))) is not None:
        return Reply({1: Meaning.YES, 2: Meaning.NO}.get(int(number[1]), Meaning.NO_SUCH_OPTION), "")
    if _is_yes(text):
        return Reply(Meaning.YES)
    opening = widths_evened(text)
    if opening.endswith("?") and not re.search(r"[,.;:。\n]", opening):
        return Reply(Meaning.REMARK, text)
    is_stuck = kind is DecisionKind.STUCK
    if refusal := (_CANCEL if is_stuck else _NO).match(opening) or _SECOND_OPTION.match(opening):
        reason = text[refusal.end() :].lstrip(_SEPARATORS)
        is_taken_back = _is_yes(re.split(r"[,，\n]", reason)[-1])
        return Reply(Meaning.REMARK, text) if is_taken_back else Reply(Meaning.NO, reason)
    if is_stuck and (retry := _RETRY.match(opening)) and not _DOUBT.search(opening):
        return Reply(Meaning.YES, text[retry.end() :].lstrip(_SEPARATORS))
    return Reply(Meaning.REMARK, text)


def is_an_option(options: Sequence[str], words: str) -> bool:
    return plain_words(words) in map(plain_words, options)


def is_a_verdict(words: str) -> bool:
    """A yes, a no, an option's number or the like: it says nothing of what it is for."""
    return any(
        meaning_of_words(kind, (), words).meaning not in (Meaning.ANSWER, Meaning.REMARK)
        for kind in DecisionKind
    )


def is_casual(words: str) -> bool:
    """A verdict that people also say in passing, such as "ok" or "1"."""
    parts = _parts_of(words)
    return all(part in (*_CASUAL_YES, *_THANKS) for part in parts) or bool(
        _CASUAL_OPENING.match(plain_words(words))
    )


def meaning_of_ticks(kind: DecisionKind, options: Sequence[str], ticked: Sequence[str], typed: str) -> Reply:
    """`ticked` holds a question's options, or else `accept` and `reject`."""
    if len(ticked) > 1 and (options or kind is not DecisionKind.QUESTION):
        return Reply(Meaning.SEVERAL_TICKED, typed)
    if kind is DecisionKind.QUESTION:
        named = _answer(options, typed).text
        if named in options and named not in ticked:
            return Reply(Meaning.SEVERAL_TICKED, typed)
        return Reply(Meaning.ANSWER, "\n".join([*ticked, typed]).strip())
    return Reply(Meaning.YES if ticked[0] == "accept" else Meaning.NO, typed)


def _answer(options: Sequence[str], text: str) -> Reply:
    if text in options:
        return Reply(Meaning.ANSWER, text)
    plain = plain_words(text)
    if alike := [option for option in options if plain_words(option) == plain]:
        return Reply(Meaning.ANSWER, alike[0])
    if plain in _SEEN:
        return Reply(Meaning.SEEN)
    number = _OPTION_NUMBER.fullmatch(plain.translate(_DICTATED_DIGITS))
    if number is None or not options:
        return Reply(Meaning.ANSWER, text)
    if 1 <= int(number[1]) <= len(options):
        return Reply(Meaning.ANSWER, options[int(number[1]) - 1])
    is_an_amount = any(option.isdecimal() for option in options)
    return Reply(Meaning.ANSWER if is_an_amount else Meaning.NO_SUCH_OPTION, text)


def _parts_of(text: str) -> list[str]:
    return [part for part in map(str.strip, re.split(r"[,.!。、\n]", plain_words(text))) if part]


def _is_yes(text: str) -> bool:
    parts = _parts_of(text)
    return any(part in _YES for part in parts) and all(part in (*_YES, *_THANKS) for part in parts)


def widths_evened(text: str) -> str:
    """Character for character, so that positions hold for the text as it was typed."""
    return re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def plain_words(text: str) -> str:
    """In any case or width, and without the full stop that dictation adds."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(" .!。")
