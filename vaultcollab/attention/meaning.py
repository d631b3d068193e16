"""What the person's words or ticks mean for a decision. Pure. Whatever is in doubt is a remark."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.decisions import Verdict


class DecisionKind(StrEnum):
    QUESTION = "question"
    ACCEPT = "accept"
    SIGNOFF = "signoff"
    STUCK = "stuck"
    PERMISSION = "permission"
    CONFIRM = "confirm"


class Meaning(Enum):
    ANSWER = auto()
    SEEN = auto()
    YES = auto()  # accept, sign, allow, or try again
    NO = auto()  # reject, decline, refuse, or cancel
    REMARK = auto()
    NO_SUCH_OPTION = auto()
    SEVERAL_TICKED = auto()


class Reading(NamedTuple):
    meaning: Meaning
    text: str = ""  # the answer, the reason or the remark

    @property
    def decides(self) -> bool:
        return self.meaning in (Meaning.ANSWER, Meaning.SEEN, Meaning.YES, Meaning.NO)

    @property
    def verdict(self) -> Verdict:
        """An answer to a question may be a yes or a no too."""
        is_an_answer = self.meaning is Meaning.ANSWER
        meaning = _verdict(DecisionKind.ACCEPT, self.text).meaning if is_an_answer else self.meaning
        return {Meaning.YES: Verdict.YES, Meaning.NO: Verdict.NO}.get(meaning, Verdict.NEITHER)


class AnyWord:
    """Of lists with `|` between their words. The longest wins, and a Latin word must stand whole."""

    def __init__(self, *lists: str) -> None:
        self._words = {word for listed in lists for word in listed.split("|")}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled late, as that is slow for Chinese, and most commands read no answer."""
        words = sorted(self._words, key=lambda word: (-len(word), word))
        spelt = (rf"(?<![a-z]){re.escape(w)}(?![a-z'’])" if w.isascii() else re.escape(w) for w in words)
        return re.compile("|".join(spelt), re.IGNORECASE)


_APPROVE = (
    "同意|通过|通過|批准|验收|驗收|接受|签字|簽字|确认|確認|允许|允許|"
    "accept|accepted|approve|approved|sign|sign off|lgtm|allow"
)
_EVERYDAY_YES = "可以|好|好的|没问题|沒問題|行|是|是的|yes|y|yep|yeah|ok|okay"
_RETRY = "重试|重試|再试|再試|再试试|再试一次|再試一次|再试一下|重做|retry|try again"
_REJECT = (
    "不同意|不通过|不通過|不批准|不接受|不允许|不允許|驳回|駁回|打回|拒绝|拒絕|否决|否決|"
    "reject|rejected|decline|declined|deny|refuse"
)
_CANCEL = "取消|放弃|放棄|cancel|give up"
_EVERYDAY_NO = "不行|不可以|不对|不對|不|否|算了|no|n|nope"
_QUITE_SO = "对|對|没错|沒錯|确定|確定|confirm|sure|do it|go ahead"
_LEAVE_IT = "不同意|不是|不了|先不|先别|别|別|don't|leave it|keep it"
_SEEN = AnyWord("知道了|知道啦|我知道了|已读|已讀|seen|noted|got it")
_COURTESY = AnyWord("谢谢|謝謝|辛苦了|吧|啊|呀|的|👍|👌|🙏|thanks|thank you|please")
# After an everyday no, these may mean that there is nothing to object to.
_CONTENT = (
    "没问题|沒問題|没事|沒事|没关系|沒關係|不错|不錯|挺好|很好|就这样|就這樣|不用改|可以|继续|繼續|"
    "再来|再來|合并|合入|上线|发布|提交吧|点错|點錯|发错|说错|记错|看错|是对的|"
    "were right|are right|my bad|my mistake|misread|ok|okay|yes|fine|good|great|perfect|ship|merge|"
    "go ahead|go on|continue|keep it|leave it|as is|no problem|no changes|no objection|no objections|"
    "do it|again"
)
_OPPOSITE = AnyWord(_APPROVE, _RETRY, _CONTENT)
_SECOND_THOUGHTS = AnyWord("不是|哦不|等等|点错了|发错了|wait|oops|no wait|no sorry")
_NEGATION = regex(r"(?:[不没沒未别別][能有要]?|\bnot |n['’]t |\bnever )\Z")

_YES = AnyWord(_APPROVE, _EVERYDAY_YES)
_NO = AnyWord(_REJECT, _EVERYDAY_NO)
_OUTRIGHT = AnyWord(_APPROVE, _RETRY, _REJECT, _CANCEL)
_ANY_VERDICT = AnyWord(_APPROVE, _EVERYDAY_YES, _RETRY, _REJECT, _CANCEL, _EVERYDAY_NO)
_EVERYDAY_OPENING = AnyWord(_EVERYDAY_NO, "2")
_TRYING_AGAIN = AnyWord(_RETRY)
_ABOUT_STUCK_WORK = AnyWord(_RETRY, _CANCEL, "算了")


class _Verdicts(NamedTuple):
    yes: AnyWord
    no: AnyWord
    refusal: AnyWord  # which any reason may follow


_ON_WORK = _Verdicts(_YES, _NO, AnyWord(_REJECT))
_ON_STUCK_WORK = _Verdicts(
    AnyWord(_RETRY, _APPROVE, _EVERYDAY_YES), AnyWord(_CANCEL, _EVERYDAY_NO), AnyWord(_CANCEL)
)
# "Reject", "cancel" and 不要了 are left out: they may as well repeat what is proposed.
_ON_A_PROPOSAL = _Verdicts(
    AnyWord(_APPROVE, _EVERYDAY_YES, _QUITE_SO), AnyWord(_EVERYDAY_NO, _LEAVE_IT), AnyWord("不同意")
)
_VERDICTS = {DecisionKind.STUCK: _ON_STUCK_WORK, DecisionKind.CONFIRM: _ON_A_PROPOSAL}

_SEPARATORS = " \t\n\u3000,.;:!，。；：！、-—~～"
_COMMA = regex(r"\s*+[,、](?!\d)")
_AS_A_VERB = regex(r"(?:cancel|rejected|declined) ++\w", re.IGNORECASE)  # "cancel the timer"
_CLAUSES = regex(r"[,.;!。、\n]")
_OPTION_NUMBER = regex(r"(?:#|选项?|選項?|option )? ?第?(\d{1,9})[个個项項)]?")
_DICTATED_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_QUESTION = (
    r"\?(?![\w-]++=)|[吗嗎呢么麼嘛没沒](?:$|[\s,.!。])|[了过]没有$|..不$|(?:什[么麼]|怎[么麼样樣]|啥|哪|咋|谁)(?!.{0,3}都)|"
    r"多少|多久|如何|为何|是否|[有第][几幾]|[几幾][点點时]|是指|([\u4e00-\u9fff])[不没沒]\1|"
    r"(?:^|[,.!] |\b(?:so|ok|and|but|wait) )(?:what|whats|why|how|hows|which one|who|where|huh|wdym|"
    r"explain|any (?:updates?|news|progress|luck)|when (?:will|is|did|do|can)|(?:do|have) (?:you|we|i)|"
    r"(?:can|could|would|will|did|does|is|are|was|should) (?:you|it|we|i|my|that|this|there|they?))\b|"
    r"^which\b|\b(?:do|did|will|would) (?:we|i) "
)
_ASKING_FOR_TIME = (
    "稍等|我想想|我再想想|让我想|我考虑|等我想|等我问|等我看|我问下|我问一下|我问问|"
    "let me think|let me check|let me ask|one sec|one moment"
)
_NOT_YET = AnyWord(_ASKING_FOR_TIME)
# Whatever follows these is small talk too.
_CHATTER = AnyWord(
    _ASKING_FOR_TIME,
    "你好|您好|早安|早上好|晚安|晚上好|下午好|嗨|哈哈|收到|谢|謝|多谢|感谢|辛苦|不客气|不好意思|抱歉|周末愉快|"
    "稍后|等等|等一下|等下|等会|等我|我看看|我先看|我先去|我去|我在开|我在忙|在开会|在忙|在路上|刚到|刚下|"
    "刚看到|我回来|吃饭去|困死|累死|让我看|回头|晚点|一会|待会|原来|哦|噢|今天好|"
    "hi|hello|hey|good morning|good night|bye|thanks|thank you|thx|ty|lol|haha|hmm|oh|oops|"
    "sorry|no worries|hold on|hang on|a sec|give me a|brb|let me|just landed|"
    "got your|just got|on my way|in a meeting",
)
_WECHATS_EMOJI = regex(r"\[\w{1,8}\]")
_SMALL_TALK = AnyWord(
    "在|早|哈|嗯|呃|啊|喂|了|吧|啦|呀|再说|进度|進度|状态|更多|ping|morning|hm|wait|later|status|more"
)


def widths_evened(text: str) -> str:
    """Character for character, so that positions hold for the text as it was typed."""
    return re.sub("[！-～]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def plain_words(text: str) -> str:
    """In any case or width, and without the full stop that dictation adds."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(" .!。")


def read_named(kind: DecisionKind, options: Sequence[str], words: str) -> Reading:
    """For words that say which decision they are for."""
    text = words.strip()
    if kind is not DecisionKind.QUESTION:
        if number := _OPTION_NUMBER.fullmatch(plain_words(text)):
            return Reading({1: Meaning.YES, 2: Meaning.NO}.get(int(number[1]), Meaning.NO_SUCH_OPTION))
        return _verdict(kind, text)
    first, _, rest = text.partition("\n")
    is_corrected = rest and _answer(options, first).meaning is Meaning.NO_SUCH_OPTION
    return _answer(options, rest.strip() if is_corrected else text)


def read_unnamed(kind: DecisionKind, options: Sequence[str], words: str) -> Reading:
    """For words that merely follow a decision's push, and so may be about anything."""
    reading = read_named(kind, options, words)
    if reading.meaning is Meaning.NO_SUCH_OPTION:
        return reading
    if kind is DecisionKind.QUESTION:
        is_meant = reading.text in options if options else not is_small_talk(words)
    elif kind is DecisionKind.STUCK:  # "ok" may only say that the news has arrived
        is_meant = _is_a_number(words) or _is_only(_ABOUT_STUCK_WORK, words)
    else:
        is_meant = not reading.text
    return reading if is_meant else Reading(Meaning.REMARK, words.strip())


def read_ticks(kind: DecisionKind, options: Sequence[str], ticked: Sequence[str], typed: str) -> Reading:
    """`ticked` holds a question's options, or else `accept` and `reject`."""
    if len(ticked) > 1 and (options or kind is not DecisionKind.QUESTION):
        return Reading(Meaning.SEVERAL_TICKED, typed)
    if kind is DecisionKind.QUESTION:
        named = _answer(options, typed).text
        if named in options and named not in ticked:
            return Reading(Meaning.SEVERAL_TICKED, typed)
        return Reading(Meaning.ANSWER, "\n".join([*ticked, typed]).strip())
    return Reading(Meaning.YES if ticked[0] == "accept" else Meaning.NO, typed)


def is_an_option(options: Sequence[str], words: str) -> bool:
    return plain_words(words) in map(plain_words, options)


def is_a_question(words: str) -> bool:
    return re.search(_QUESTION, plain_words(words)) is not None


def is_unfinished(words: str) -> bool:
    """With a comma or dots at its end, there is more to come."""
    return widths_evened(words.strip()).endswith((",", "、", "…", "..", "。。"))


def is_small_talk(words: str) -> bool:
    plain = _WECHATS_EMOJI.sub("", plain_words(words))
    return bool(_CHATTER.pattern.match(plain.lstrip("嗯呃啊,. "))) or not any(
        map(str.isalnum, _SMALL_TALK.pattern.sub("", plain))
    )


def is_a_verdict(words: str) -> bool:
    """A yes, a no, an option's number or the like: it says nothing of what it is for."""
    return _is_a_number(words) or _is_only(_ANY_VERDICT, words) or _is_only(_SEEN, words)


def is_outright(words: str) -> bool:
    """A verdict that nobody says in passing."""
    return _is_only(_OUTRIGHT, words)


def is_a_retry(words: str) -> bool:
    return _is_only(_TRYING_AGAIN, words)


def opens_with_a_verdict(words: str) -> bool:
    first_clause = _CLAUSES.split(widths_evened(words.strip()), maxsplit=1)[0]
    first_word, _, rest = first_clause.partition(" ")
    is_before_a_number = is_a_verdict(first_word) and re.match(r"#?\d{3}", rest) is not None
    return is_a_verdict(first_clause) or is_outright(first_word) or is_before_a_number


def _is_a_number(words: str) -> bool:
    number = _OPTION_NUMBER.fullmatch(plain_words(words))
    return number is not None and len(number[1]) < 3


def _is_only(verdicts: AnyWord, words: str) -> bool:
    rest, count = verdicts.pattern.subn("", plain_words(words))
    return bool(count) and not is_unfinished(words) and not _COURTESY.pattern.sub("", rest).strip(_SEPARATORS)


def _verdict(kind: DecisionKind, text: str) -> Reading:
    verdicts, even = _VERDICTS.get(kind, _ON_WORK), widths_evened(text)
    if _is_only(verdicts.yes, text):
        return Reading(Meaning.YES)
    if _is_only(verdicts.no, text):
        return Reading(Meaning.NO)
    refusal, everyday = verdicts.refusal.pattern.match(even), _EVERYDAY_OPENING.pattern.match(even)
    if opening := refusal or everyday:
        rest = text[opening.end() :]
        reason = rest.lstrip(_SEPARATORS)
        if refusal:
            is_meant = reason != rest and not _AS_A_VERB.match(even)
        else:
            is_meant = bool(_COMMA.match(even, opening.end())) and not _holds_the_opposite(reason)
        if is_meant and any(map(str.isalnum, reason)) and not _takes_it_back(reason, verdicts):
            return Reading(Meaning.NO, reason)
    return Reading(Meaning.REMARK, text)


def _takes_it_back(reason: str, verdicts: _Verdicts) -> bool:
    clauses = _CLAUSES.split(plain_words(reason))
    hesitates = _is_only(_SECOND_THOUGHTS, clauses[0]) or bool(_NOT_YET.pattern.match(clauses[0]))
    return hesitates or _is_only(verdicts.yes, clauses[-1])


def _holds_the_opposite(reason: str) -> bool:
    plain = plain_words(reason)
    before_each = (
        plain[max(word.start() - 8, 0) : word.start()] for word in _OPPOSITE.pattern.finditer(plain)
    )
    return not all(map(_NEGATION.search, before_each)) or any(
        _is_only(_YES, clause) for clause in _CLAUSES.split(plain)
    )


def _answer(options: Sequence[str], text: str) -> Reading:
    if text in options:
        return Reading(Meaning.ANSWER, text)
    plain = plain_words(text)
    if alike := [option for option in options if plain_words(option) == plain]:
        return Reading(Meaning.ANSWER, alike[0])
    if _is_only(_SEEN, text):
        return Reading(Meaning.SEEN)
    number = _OPTION_NUMBER.fullmatch(plain.translate(_DICTATED_DIGITS))
    if number is None or not options:
        is_a_remark = is_a_question(text) or _NOT_YET.pattern.match(plain)
        return Reading(Meaning.REMARK if is_a_remark else Meaning.ANSWER, text)
    if 1 <= int(number[1]) <= len(options):
        return Reading(Meaning.ANSWER, options[int(number[1]) - 1])
    is_an_amount = any(option.isdecimal() for option in options)
    return Reading(Meaning.ANSWER if is_an_amount else Meaning.NO_SUCH_OPTION, text)
