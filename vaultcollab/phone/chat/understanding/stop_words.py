"""Whether a message says "stop" or "go on", and to whom. Pure."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from vaultcollab.attention.meaning import AnyWord, is_a_verdict, is_small_talk
from vaultcollab.format.names import any_name, match_name
from vaultcollab.format.patterns import regex
from vaultcollab.words import did_you_mean

_STOP = (
    "停|暂停|暫停|暂亭|停止|停下|停手|停工|停掉|停住|叫停|喊停|住手|打住|中止|终止|終止|中断|中斷|刹车|歇|放一放|放下|"
    "缓一缓|别动|別動|不要动|不要動|不许动|别做|別做|别干|別幹|别改|別改|别跑|别弄|别搞|别写|别忙|别继续|別繼續|"
    "别再改|别再做|别再动|别再继续|别往下|不要做了|不要改了|不要跑了|不要干了|不要弄了|不要继续|不要繼續|不要再改|"
    "不要再做|不要再动|不许再动|不要再往下|不要再继续|🛑|✋|⏸|⏹|"
    "stop|stpo|sotp|pause|puase|halt|abort|freeze|cease|suspend|interrupt|hold it|hold everything|hold off|"
    "stand down|hands off|shut it down|shut everything down|kill it|kill the run|drop everything|"
    "drop what you're doing|don't continue|do not continue|don't go on|don't proceed|do not proceed|"
    "shut it all down|on hold|don't touch anything|don't do anything"
)
_RESUME = "恢复|恢復|解除暂停|取消暂停|取消暫停|resume|unpause"
_GO_ON = "继续|繼續|接着|接著|continue|go on|carry on"  # which may as well be said to an agent
_EVERYONE = "所有人|大家|各位|全体|全體|全员|everyone|everybody"
_EXCEPT = "除了|except|except for"
_REQUEST = "能|能不能|能否|可以|可不可以|麻烦|麻煩|can you|could you|will you|would you|can we"
_FILLER = (
    "全部|所有|全|一切|统统|谁|只|嗯|呃|好了|辛苦|干|all|everything|put|else|keyboard|"
    "先|都|快|快点|赶紧|赶快|立刻|立即|马上|馬上|现在|現在|暂时|暫時|暂且|紧急|请|請|给我|給我|帮我|我说|我让|"
    "你|你们|你們|他们|它们|它|俩|两个|兩個|两位|二位|几个|让|讓|叫|把|和|跟|还有|也|再|一|一下|一会|一会儿|会儿|"
    "下|来|來|吧|啊|呀|啦|哈|哦|了|哎|喂|卧槽|的|这个|那个|这边|那边|手上|手头|手里|当前|正在|什么|任务|任務|"
    "工作|活|活儿|事|事情|干活|做|跑|运行|運行|执行|執行|操作|动作|改动|修改|智能体|等等|等一下|艾特|"
    "please|pls|plz|now|right|right away|immediately|at once|asap|just|hey|yo|ok|okay|no|oh|omg|wait|whoa|"
    "sorry|actually|it|that|this|here|there|the|your|you|u|y'all|both|two|of|and|to|tell|make|let's|lets|"
    "i need you to|i want you to|you need to|i said|a|for|moment|second|sec|minute|bit|while|today|full|"
    "emergency|hard|current|work|working|run|runs|running|task|tasks|job|jobs|agent|agents|ai|bots|guys|team|"
    "what you're doing|what you are doing|whatever you're doing"
)
_ASKS = "吗|嗎|么"
_WORDS = AnyWord(_STOP, _RESUME, _GO_ON, _EVERYONE, _EXCEPT, _REQUEST, _FILLER, _ASKS)
# Between Chinese words, a space is as good as a comma.
_CLAUSE_END = regex(r"([,.;:!?。、…~—–\n]++|\s-\s|(?<=[\u4e00-\u9fff])\s)")
# Dictation has no commas. After a stop word, these end the order, or begin its reason.
_REASON_BEGINS = regex(
    r"(?<=吧)|(?<=下[来來])|(?<=[别別].了)|(?=(?:[我你它他][们們]?+(?!的)|等|因为))"
    r"|(?=[\d一两三五十几半]++\s?(?:个?小时|分钟|min))|(?<= now)(?= )|"
    r"(?= (?:i|i'm|you|you're|we|it's|its|that's|until|till|before|because|wrong)\b)"
)
_BEFORE_A_CLAUSE = regex(r"[,.;!。…~\n了]++|(?<=[\u4e00-\u9fff])\s")  # dictation has only the 了
# A last clause is no order if it is for later, tells what has stopped, or may be the person's own rest.
_NO_ORDER = regex(
    r"如果|要是|万一|的话|时候|\A等[^等一下]|[^\W了]完|[后後][,\s]|再暂?停|停了\W*\Z|歇|放下|放一放|缓一缓|"
    r"\b(?:if|when|once|after|unless|until)\b"
)
_MOST_LAST_CLAUSES = 4
_STOP_WORD = AnyWord(_STOP)
_DRAWN_OUT = regex(r"\bs++t++o++p++\b")
_STRANGER = regex(r"@[a-z0-9_-]++|[a-z0-9_-]++")
_LONGEST = 300  # characters of a message that are looked at


class StopOrResume(NamedTuple):
    agents: Sequence[str]  # none for all of them
    says_more: bool = False
    is_everyday: bool = False  # "go on", as opposed to "resume"


class _Clause(NamedTuple):
    words: set[str]
    agents: list[str]
    rest: str  # what is neither a name nor one of our words
    is_an_aside: bool  # such as "no" or "wait"

    def has(self, listed: str) -> bool:
        return not self.words.isdisjoint(listed.split("|"))


def stop_in(text: str, agents: Sequence[str]) -> StopOrResume | None:
    """If its first or its last clause, less names and filler, is a stop word."""
    plain = _plain(text)
    order = _stop_in(plain, agents) or _stop_in(_with_a_comma(plain), agents)
    if len(text) > _LONGEST:
        return order and order._replace(says_more=True)
    return order or _stop_after_its_reason(plain, agents)


def _stop_after_its_reason(plain: str, agents: Sequence[str]) -> StopOrResume | None:
    starts = [] if _NO_ORDER.search(plain) else [gap.end() for gap in _BEFORE_A_CLAUSE.finditer(plain)]
    called = re.match(rf"(?:@(?:{any_name(agents)})[\s,]*+)++", plain)
    for start in starts[-_MOST_LAST_CLAUSES:]:
        last = f"{called[0] if called else ''} {plain[start:]}"
        if (order := _stop_in(last, agents)) and not order.says_more:
            return StopOrResume(order.agents, says_more=True)
    return None


def _stop_in(plain: str, agents: Sequence[str]) -> StopOrResume | None:
    clauses = list(_clauses(plain, agents))
    opening = list(
        takewhile(lambda c: (c.is_an_aside or not c.rest) and not c.has(f"{_RESUME}|{_GO_ON}"), clauses)
    )
    if not any(clause.has(_STOP) for clause in opening):
        return None
    return StopOrResume(_named_in(opening, agents), says_more=len(opening) < len(clauses))


def mentions_stopping(text: str) -> bool:
    return _STOP_WORD.pattern.search(_plain(text)) is not None


def resume_in(text: str, agents: Sequence[str]) -> StopOrResume | None:
    """Only if that is all that it says."""
    clauses = list(_clauses(_plain(text), agents))
    if any(clause.rest or clause.has(f"{_STOP}|no|wait|等等|等一下") for clause in clauses):
        return None
    if any(clause.has(_RESUME) for clause in clauses):
        return StopOrResume(_named_in(clauses, agents))
    return (
        StopOrResume(_named_in(clauses, agents), is_everyday=True)
        if any(c.has(_GO_ON) for c in clauses)
        else None
    )


def _named_in(clauses: Sequence[_Clause], agents: Sequence[str]) -> list[str]:
    named = list(dict.fromkeys(agent for clause in clauses for agent in clause.agents))
    if any(clause.has(_EXCEPT) for clause in clauses):
        return [agent for agent in agents if agent not in named]
    return [] if any(clause.has(_EVERYONE) for clause in clauses) else named


def _plain(text: str) -> str:
    return _DRAWN_OUT.sub("stop", unicodedata.normalize("NFKC", text[:_LONGEST]).casefold().replace("’", "'"))


def _clauses(plain: str, agents: Sequence[str]) -> Iterator[_Clause]:
    names = re.compile(rf"(?<![a-z0-9])(?:{any_name(agents)})")
    parts = _CLAUSE_END.split(plain)
    for clause, ending in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if not clause.strip():
            continue
        named = [agent for name in names.findall(clause) if (agent := match_name(name, agents))]
        words = set(_WORDS.pattern.findall(unnamed := " ".join(names.sub(" ", clause).split())))
        rest = _WORDS.pattern.sub(" ", unnamed).strip()
        found = _Clause(words, named, rest if any(map(str.isalnum, rest)) else "", False)
        if (found.has(_ASKS) or ending.startswith("?")) and not found.has(_REQUEST):
            found = found._replace(rest=clause, words=set())  # "has it stopped?"
        elif found.has(_STOP) and _is_a_mistyped_name(rest, agents):
            found = found._replace(rest="", words={*words, "everyone"})
        yield found._replace(
            is_an_aside=not found.has(_STOP) and (is_small_talk(clause) or is_a_verdict(unnamed.strip("@ ")))
        )


def _with_a_comma(plain: str) -> str:
    """Between a stop and its reason. In a question, the mark at the end must stay with it."""
    stop = _STOP_WORD.pattern.search(plain)
    reason = stop and _REASON_BEGINS.search(plain, stop.end())
    if not reason or re.match(r"[^,.;!。\n]*[?吗嗎]", plain[reason.start() :]):
        return plain
    return f"{plain[: reason.start()]},{plain[reason.start() :]}"


def _is_a_mistyped_name(word: str, agents: Sequence[str]) -> bool:
    return bool(_STRANGER.fullmatch(word) and (word[0] == "@" or did_you_mean(word, tuple(agents))))
