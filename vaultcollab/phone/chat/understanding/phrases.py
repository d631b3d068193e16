"""The form of what the person has written, in either language. Pure. `choice` knows what it is about."""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from vaultcollab.attention.handover_words import handover_in
from vaultcollab.attention.meaning import (
    is_a_verdict,
    is_outright,
    opens_with_a_verdict,
    plain_words,
    widths_evened,
)
from vaultcollab.format.names import USER, any_name, match_name, mention_pattern
from vaultcollab.format.patterns import regex
from vaultcollab.phone.chat.understanding.memory_words import removal_in, rule_in, search_in
from vaultcollab.phone.chat.understanding.small_talk import asks_for_progress
from vaultcollab.phone.chat.understanding.stop_words import resume_in, stop_in


class Form(Enum):
    CHECK = auto()
    TODO = auto()
    HELP = auto()
    USAGE = auto()
    SCHEDULES = auto()
    DAILY_REPORT = auto()
    WEEKLY_REPORT = auto()
    RULES = auto()
    REMEMBER = auto()
    FORGET = auto()
    SEARCH = auto()
    MORE = auto()
    STOP = auto()
    RESUME = auto()
    CANCEL = auto()
    ASSIGN = auto()
    SHOW = auto()
    TASK = auto()
    MESSAGE = auto()
    UNKNOWN_AGENT = auto()
    WORDS = auto()


class ParsedMessage(NamedTuple):
    form: Form
    whole: str
    rest: str = ""  # what follows its agents or its command, as it was typed
    agents: Sequence[str] = ()  # none for all of them
    number: int = 0
    title: str = ""
    is_explicit: bool = True  # else it may be ordinary words that happen to begin like this form


class Numbered(NamedTuple):
    number: int
    words: str
    has_a_sign: bool = False  # `#`, so that it is no amount


_ALONE = {
    **dict.fromkeys(("看看任务", "看看任務", "协作空间", "協作空間", "check tasks", "check"), Form.CHECK),
    **dict.fromkeys(("看任务", "看下任务", "看一下任务", "查看任务"), Form.CHECK),
    **dict.fromkeys(("待办", "待辦", "代办", "todo", "to do", "to-do"), Form.TODO),
    **dict.fromkeys(("帮助", "幫助", "help"), Form.HELP),
    **dict.fromkeys(("用量", "看用量", "看看用量", "查用量", "查看用量", "usage", "show usage"), Form.USAGE),
    **dict.fromkeys(("定时", "定時", "定时任务", "定時任務", "看定时任务", "日程"), Form.SCHEDULES),
    **dict.fromkeys(("schedule", "schedules", "show schedules", "list schedules"), Form.SCHEDULES),
    **dict.fromkeys(("日报", "日報", "看日报", "report", "daily report", "daily"), Form.DAILY_REPORT),
    **dict.fromkeys(("周报", "週報", "周報", "看周报", "weekly report", "weekly"), Form.WEEKLY_REPORT),
    **dict.fromkeys(("规则", "規則", "共享规则", "看规则", "看看规则", "查看规则", "有哪些规则"), Form.RULES),
    **dict.fromkeys(("rules", "show rules", "list rules", "shared rules"), Form.RULES),
    **dict.fromkeys(
        ("更多", "看更多", "全文", "看全文", "下一页", "more", "show more", "next page"), Form.MORE
    ),
}
_GO_ON = regex(r"(?:[后後下]面|然[后後]|[还還]有|剩下)的?[呢吗嗎]|接着|(?:and )?(?:then|the rest)|next")
_START = regex(r"/start(?: \S++)?")  # which Telegram sends when its chat is opened
_SLASH = regex(r"\A/\s*+(?:([A-Za-z]++)@\w++)?")
_CANCEL = regex(r"(?:取消(?:任[务務]|吧)?|cancel(?: task)?\b)(?:([\s:]++)|([,.;。]\s*+))?", re.IGNORECASE)
_SHOW = regex(r"(?:查看|看看|看|show\b)([\s:]*+)", re.IGNORECASE)
_NUMBER = regex(r"(#\s?)?(\d{3,4}+)(?!\.?\d|,\d{3})[号號]?[\s:,.。、]*+")
_FURTHER_NUMBER = regex(r"(?:(?:和|跟|及|and\b|[&+/])\s*+)?")
_NUMBER_WITHIN = regex(r"(?<=[\s,;。、])(?=#?\d{3,4}(?!\d))")
_BETWEEN = ",;，；、 \n"
_MOST_NUMBERS = 20
_NUMBER_LAST = regex(r"(\D{1,12}?)\s?#?(\d{3,4})[.。]?")
_TASK = regex(r"(?:任[务務]|task)(?:[\s:,.。]++|\Z)", re.IGNORECASE)
_DICTATED_TASK = regex(r"任[务務]")  # dictation has no spaces
# Without an `@`, these say something of a task, and give none.
_ABOUT_A_TASK = regex(
    r"[的是都已还還呢怎进進做完状狀列队隊卡太很不没沒先别別要就也又可]|取消|失败|结束|继续|暂|停|.?\Z|.*[吗嗎了][。.!]?\Z"
    r"|(?:is|was|has|looks|seems|done|failed|finished|complete|cancel|status)\w*+\b",
    re.IGNORECASE | re.DOTALL,
)
_BY_WAY_OF = regex(r"(?:[让讓叫请請问给給]|告诉|麻烦|ask |tell |hey )?\s*+", re.IGNORECASE)
_DICTATED_AT = regex(r"\A艾特\s*+")
_EVERYONE = regex(r"@(?:(?:all|everyone)\b|所有人|全体|大家)", re.IGNORECASE)
_NAME = regex(r"@([^\s:,@]{1,40})")
_CLAUSE_END = regex(r"[,;:!?。]|\.(?![a-z])")
_LONGEST_CLAUSE = 80
_GAP = regex(r"[\s:,、]*+")
_INVISIBLE = regex("[\u200b\u2060\ufeff]")
_QUOTES = "“”\"'「」《》"


def parse(text: str, agents: Sequence[str]) -> ParsedMessage:
    whole = _INVISIBLE.sub("", text).strip()
    if _START.fullmatch(whole):
        return ParsedMessage(Form.HELP, whole)
    slash = _SLASH.match(widths_evened(whole))
    line = (slash[1] or "") + whole[slash.end() :] if slash else whole
    addressed = _addressed(line, agents)
    said = _alone(line, agents) or _about_a_rule(line) or _order(line, agents, addressed)
    said = said or _handover(line, agents, addressed) or addressed
    said = said or _cancel(line) or _show(line) or _search(line, agents)
    is_ours = said or is_a_verdict(line) or numbered_parts(line, ())
    return (said or ParsedMessage(Form.WORDS, line))._replace(whole=line if is_ours else whole)


def _alone(line: str, agents: Sequence[str]) -> ParsedMessage | None:
    plain = plain_words(line).rstrip("?")
    if _GO_ON.fullmatch(plain):
        return ParsedMessage(Form.MORE, line, is_explicit=False)
    form = Form.CHECK if asks_for_progress(line, agents) else _ALONE.get(plain)
    return form and ParsedMessage(form, line)


def _about_a_rule(line: str) -> ParsedMessage | None:
    """Before a stop, since a rule often says what not to do."""
    if (rule := rule_in(line)) is not None:
        return ParsedMessage(Form.REMEMBER, line, rule)
    wish = removal_in(line)
    return wish and ParsedMessage(
        Form.FORGET, line, number=wish.number, title=wish.words, is_explicit=wish.is_explicit
    )


def _search(line: str, agents: Sequence[str]) -> ParsedMessage | None:
    """In Chinese, the same word before an agent's name turns to that agent."""
    if (wish := search_in(line)) is None or re.match(any_name(agents), wish.words, re.IGNORECASE):
        return None
    return ParsedMessage(Form.SEARCH, line, wish.words, is_explicit=wish.is_explicit)


def first_named(words: str, agents: Sequence[str]) -> list[str]:
    """The first agent that their opening clause names, if any. `CLAUDE.md` is a file."""
    clause = _CLAUSE_END.split(plain_words(words[:_LONGEST_CLAUSE].replace("\n", ";")), maxsplit=1)[0]
    name = re.search(rf"(?<![a-z0-9/\\.])(?:{any_name(agents)})(?![./\\][a-z])", clause)
    return list(filter(None, [name and match_name(name[0], agents)]))


def numbers_in(text: str) -> set[int]:
    return {
        int(number) for number in re.findall(r"(?<!\d)\d{3,4}(?!\d)", widths_evened(text))[:_MOST_NUMBERS]
    }


def numbered_parts(line: str, known: Collection[int]) -> list[Numbered]:
    """Empty unless it opens with a number. `known` are those that may begin a further answer."""
    even = widths_evened(line)
    if (last := _NUMBER_LAST.fullmatch(even)) and is_outright(last[1]) and not _CANCEL.match(even):
        return [Numbered(int(last[2]), last[1])]
    parts, start = list[Numbered](), 0
    for match in islice(_NUMBER_WITHIN.finditer(even), _MOST_NUMBERS):
        at = match.start()
        these, further = (
            _leading_numbers(line[start:at].rstrip(_BETWEEN), known),
            _leading_numbers(line[at:], known),
        )
        if these and these[0].words and further and further[0].number in known:
            # Within a line, a number may as well be part of the words before it.
            are_verdicts = is_a_verdict(these[0].words) and opens_with_a_verdict(further[0].words)
            if are_verdicts or even[:at].rstrip(" ").endswith("\n"):
                parts, start = [*parts, *these], at
    return parts + _leading_numbers(line[start:], known)


def _leading_numbers(line: str, known: Collection[int]) -> list[Numbered]:
    """Several before the same words are each meant, if they are known or the words are a verdict."""
    even, matches, at = widths_evened(line), list[re.Match[str]](), 0
    while (match := _NUMBER.match(even, at)) and len(matches) < _MOST_NUMBERS:
        matches.append(match)
        at = joint.end() if (joint := _FURTHER_NUMBER.match(even, match.end())) else match.end()
    if not matches:
        return []
    if not (is_a_verdict(line[matches[-1].end() :]) or all(int(match[2]) in known for match in matches)):
        del matches[1:]
    words = "" if even[matches[-1].end() :] == "?" else line[matches[-1].end() :]
    words = re.sub(r"\A(?:都|全部?|both |all )", "", words) if matches[1:] else words
    return list({int(match[2]): Numbered(int(match[2]), words, bool(match[1])) for match in matches}.values())


def _order(line: str, agents: Sequence[str], addressed: ParsedMessage | None) -> ParsedMessage | None:
    if stop := stop_in(line, agents):
        if stop.says_more and addressed and addressed.form is Form.TASK:
            return None
        return ParsedMessage(Form.STOP, line, line if stop.says_more else "", stop.agents)
    resume = resume_in(line, agents)
    return resume and ParsedMessage(
        Form.RESUME, line, agents=resume.agents, is_explicit=not resume.is_everyday
    )


def _handover(line: str, agents: Sequence[str], addressed: ParsedMessage | None) -> ParsedMessage | None:
    """What opens with an agent's name is said to that agent."""
    wish = None if addressed else handover_in(line, agents)
    return wish and ParsedMessage(
        Form.ASSIGN, line, agents=[wish.agent], title=wish.title, is_explicit=wish.is_outright
    )


def _addressed(line: str, agents: Sequence[str]) -> ParsedMessage | None:
    """Dictation has no `@`."""
    line = _DICTATED_AT.sub("@", line)
    is_a_mention = widths_evened(line).startswith("@")
    opening = _BY_WAY_OF.match(line)
    names, rest = _mentions(line if is_a_mention else f"@{line[opening.end() if opening else 0 :]}", agents)
    if names is None or not (names or is_a_mention):
        unknown = _NAME.match(widths_evened(rest)) if is_a_mention else None
        return unknown and ParsedMessage(Form.UNKNOWN_AGENT, line, title=unknown[1])
    set_apart = _TASK.match(widths_evened(rest))
    if task := set_apart or _DICTATED_TASK.match(rest):
        work = rest[task.end() :]
        is_about_one = _ABOUT_A_TASK.match(widths_evened(work)) or "?" in widths_evened(work)
        if (is_a_mention and set_apart and not _CANCEL.fullmatch(plain_words(work))) or not is_about_one:
            return ParsedMessage(Form.TASK, line, work, names)
    return ParsedMessage(Form.MESSAGE, line, rest if is_a_mention else line, names, is_explicit=is_a_mention)


def _mentions(line: str, agents: Sequence[str]) -> tuple[list[str] | None, str]:
    """Those that it opens with, and the rest. None if the rest opens with a name that we do not know."""
    even, known = widths_evened(line), mention_pattern(agents)
    names, at, is_for_all = [], 0, False
    while even.startswith("@", at):
        match = known.match(even[at : at + 100]) or _EVERYONE.match(even[at : at + 100])
        name = match_name(match[0], agents) if match else None
        if match is None or name == USER:
            return None, line[at:]
        is_for_all |= name is None
        names += [name] if name else []
        gap = _GAP.match(even, at + match.end())
        at = gap.end() if gap else at + match.end()
    return [] if is_for_all else list(dict.fromkeys(names)), line[at:]


def _cancel(line: str) -> ParsedMessage | None:
    even = widths_evened(line)
    if (match := _CANCEL.match(even)) is None or even.rstrip(" .!。").endswith(("?", "吗", "嗎")):
        return None
    if _CANCEL.search(even, match.end()):
        return None  # as in "cancel, oh no, don't cancel"
    if match[2]:
        return ParsedMessage(Form.CANCEL, line, line[match.end() :])  # with a reason
    return _with_title(Form.CANCEL, line, line[match.end() :], is_set_apart=bool(match[1]))


def _show(line: str) -> ParsedMessage | None:
    match = _SHOW.match(widths_evened(line))
    return match and _with_title(Form.SHOW, line, line[match.end() :], is_set_apart=bool(match[1]))


def _with_title(form: Form, line: str, rest: str, *, is_set_apart: bool) -> ParsedMessage:
    title = rest.strip().rstrip(".!。！").strip(_QUOTES)
    if number := _NUMBER.fullmatch(widths_evened(title)):
        return ParsedMessage(form, line, number=int(number[2]), title=title)
    return ParsedMessage(form, line, title=title, is_explicit=is_set_apart or not title)
