"""The form of what the person has written, in either language. Pure. `choosing` knows what it is about."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.attention.meaning import is_a_verdict, plain_words, widths_evened
from vaultcollab.notes.names import USER, match_name, means_everyone, mention_pattern
from vaultcollab.words import did_you_mean


class Form(Enum):
    CHECK = auto()
    TODO = auto()
    HELP = auto()
    PAUSE = auto()
    RESUME = auto()
    CANCEL = auto()
    SHOW = auto()
    NUMBERED = auto()
    TASK = auto()
    MESSAGE = auto()
    UNKNOWN_AGENT = auto()
    WORDS = auto()


class Said(NamedTuple):
    form: Form
    whole: str
    rest: str = ""  # what follows its number, its agents or its command, as it was typed
    agents: Sequence[str] = ()  # none for all of them
    number: int = 0
    title: str = ""
    is_explicit: bool = True  # else it may be ordinary words that happen to begin like this form


_ALONE = {
    **dict.fromkeys(("看看任务", "看看任務", "协作空间", "協作空間", "check tasks", "check"), Form.CHECK),
    **dict.fromkeys(("看任务", "看下任务", "看一下任务", "查看任务"), Form.CHECK),
    **dict.fromkeys(("待办", "待辦", "代办", "todo", "to do", "to-do"), Form.TODO),
    **dict.fromkeys(("帮助", "幫助", "help"), Form.HELP),
}
_START = re.compile(r"/start(?: \S++)?")  # which Telegram sends when its chat is opened
_SLASH = re.compile(r"\A/\s*+(?:([A-Za-z]++)@\w++)?")
_PAUSE = re.compile(
    r"(?:([暂暫]停|pause(?![a-z]))|[继繼][续續]|恢[复復]|resume(?![a-z]))([\s:]*+)", re.IGNORECASE
)
_STOP = re.compile(r"(?:停止?|停下来?|stop(?![a-z]))[\s:]*+")
_SOFTENING = re.compile(r"^先|(?:一下|吧|了)++$")
_CANCEL = re.compile(
    r"(?:取消(?:任[务務]|吧)?|cancel(?: task)?\b)(?:([\s:]++)|([,.;。]\s*+))?", re.IGNORECASE
)
_SHOW = re.compile(r"(?:查看|看看|看|show\b)([\s:]*+)", re.IGNORECASE)
_NUMBER = re.compile(r"(#\s?)?(\d{3,4}+)(?!\.?\d|,\d{3})[号號]?[\s:,.。、]*+")
_NUMBER_LAST = re.compile(r"(\D{1,12})\s#?(\d{3,4})[.。]?")
_TASK = re.compile(r"(?:任[务務]|task)(?:[\s:,.。]++|\Z)", re.IGNORECASE)
# Dictation has no spaces. These say something of a task, and give none.
_DICTATED_TASK = re.compile(
    r"任[务務](?![的是都已还還呢怎进進做完状狀列队隊卡太很不没沒])(?!.*[?吗嗎])", re.DOTALL
)
_DICTATED_AT = re.compile(r"\A艾特\s*+")
_EVERYONE = re.compile(r"@(?:(?:all|everyone)\b|所有人|全体|大家)", re.IGNORECASE)
_NAME = re.compile(r"@([^\s:,@]{1,40})")
_GAP = re.compile(r"[\s:,、]*+")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_QUOTES = "“”\"'「」《》"


def parse(text: str, agents: Sequence[str]) -> Said:
    whole = _INVISIBLE.sub("", text).strip()
    if _START.fullmatch(whole):
        return Said(Form.HELP, whole)
    slash = _SLASH.match(widths_evened(whole))
    line = (slash[1] or "") + whole[slash.end() :] if slash else whole
    said = (
        _alone(line)
        or _numbered(line)
        or _addressed(line, agents)
        or _pause(line, agents)
        or _cancel(line)
        or _show(line)
    )
    return (said or Said(Form.WORDS, line))._replace(whole=line if said or is_a_verdict(line) else whole)


def _alone(line: str) -> Said | None:
    form = _ALONE.get(plain_words(line).rstrip("?"))
    return form and Said(form, line)


def _numbered(line: str) -> Said | None:
    even = widths_evened(line)
    if (last := _NUMBER_LAST.fullmatch(even)) and is_a_verdict(last[1]):
        return Said(Form.NUMBERED, line, last[1], number=int(last[2]), is_explicit=False)
    if (match := _NUMBER.match(even)) is None:
        return None
    rest = "" if even[match.end() :] == "?" else line[match.end() :]
    return Said(Form.NUMBERED, line, rest, number=int(match[2]), is_explicit=bool(match[1]))


def _addressed(line: str, agents: Sequence[str]) -> Said | None:
    """Dictation has no `@`, so a task or a pause needs none."""
    line = _DICTATED_AT.sub("@", line)
    is_mention = widths_evened(line).startswith("@")
    names, rest = _mentions(line if is_mention else f"@{line}", agents)
    if names is None:
        unknown = _NAME.match(widths_evened(rest)) if is_mention else None
        return unknown and Said(Form.UNKNOWN_AGENT, line, title=unknown[1])
    if task := _TASK.match(widths_evened(rest)) or _DICTATED_TASK.match(widths_evened(rest)):
        return Said(Form.TASK, line, rest[task.end() :], names)
    if (pause := _pause(rest, agents)) and pause.form is not Form.UNKNOWN_AGENT and not pause.agents:
        return pause._replace(agents=names, is_explicit=True)
    return Said(Form.MESSAGE, line, rest, names) if is_mention else None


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


def _pause(line: str, agents: Sequence[str]) -> Said | None:
    plain = _SOFTENING.sub("", plain_words(line)) if len(line) <= 100 else ""
    if stop := _STOP.match(plain):  # which may as well answer "shall I go on?"
        said = _pause(f"pause {plain[stop.end() :]}", agents)
        return said._replace(is_explicit=bool(said.agents)) if said and said.form is Form.PAUSE else None
    if (match := _PAUSE.match(plain)) is None:
        return None
    form, name = Form.PAUSE if match[1] else Form.RESUME, plain[match.end() :]
    if not name or name in ("全部", "所有") or means_everyone(name):
        return Said(form, line)
    if (agent := match_name(name, agents)) in agents and agent:
        return Said(form, line, agents=[agent])
    is_a_name = name.startswith("@") or (match[2] and did_you_mean(name[:40], tuple(agents)))
    return Said(Form.UNKNOWN_AGENT, line, title=name.lstrip("@")) if is_a_name else None


def _cancel(line: str) -> Said | None:
    even = widths_evened(line)
    if (match := _CANCEL.match(even)) is None or even.rstrip(" .!。").endswith(("?", "吗", "嗎")):
        return None
    if _CANCEL.search(even, match.end()):
        return None  # as in "cancel, oh no, don't cancel"
    if match[2]:
        return Said(Form.CANCEL, line, line[match.end() :])  # with a reason
    return _with_title(Form.CANCEL, line, line[match.end() :], is_set_apart=bool(match[1]))


def _show(line: str) -> Said | None:
    match = _SHOW.match(widths_evened(line))
    return match and _with_title(Form.SHOW, line, line[match.end() :], is_set_apart=bool(match[1]))


def _with_title(form: Form, line: str, rest: str, *, is_set_apart: bool) -> Said:
    title = rest.strip().rstrip(".!。！").strip(_QUOTES)
    if number := _NUMBER.fullmatch(widths_evened(title)):
        return Said(form, line, number=int(number[2]), title=title)
    return Said(form, line, title=title, is_explicit=is_set_apart or not title)
