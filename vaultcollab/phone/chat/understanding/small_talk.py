"""Messages that need no agent: pleasantries, and asking how things are going. Pure.

Either must be all that a message says, so that nothing which an agent should hear is held back.
"""

import re
from collections.abc import Sequence

from vaultcollab.attention.meaning import AnyWord, plain_words
from vaultcollab.format.names import any_name
from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.chat_messages import SmallTalk

_LONGEST = 60
_NODS = (
    "好|好嘞|好滴|好哒|行|嗯|恩|不错|不錯|很好|挺好|"
    "ok|okay|k|kk|alright|all right|cool|great|nice|good|perfect|sounds good"
)
_GREETINGS = (
    "你好|您好|大家好|你们好|嗨|哈喽|哈啰|早|早安|早上好|上午好|中午好|下午好|晚上好|"
    "在吗|在嗎|在么|在嘛|在不在|有人吗|喂|"
    "hi|hello|hey|yo|ping|morning|good morning|good afternoon|good evening|are you there|you there|"
    "anyone there|anybody there"
)
_COURTESIES = (
    "谢|謝|多谢|感谢|感謝|辛苦|收到|知道|明白|了解|懂|晚安|再见|再見|拜拜|明天见|周末愉快|"
    "哈|呵|嘿|哦|噢|太好|棒|太棒|厉害|赞|牛|稍等|我看看|我想想|"
    "thanks|thank you|thx|ty|cheers|got it|noted|i see|bye|good night|goodnight|see you|lol|haha|hmm|oh|"
    "good job|great job|nice work|well done|awesome|brb|one sec"
)
_FILLER = "的|了|啦|啊|呀|吧|你|您|你们|我|大家|各位|非常|真|so much|very much|a lot|there|all|guys|everyone"
_WORDS = {SmallTalk.NOD: _NODS, SmallTalk.GREETING: _GREETINGS, SmallTalk.COURTESY: _COURTESIES}  # by rank
_ANY_WORD = AnyWord(*_WORDS.values(), _FILLER)
_WECHATS_EMOJI = regex(r"\[(?:[\u4e00-\u9fff]{1,4}|ok|[a-z]{3,12})\]")

_HOW = "(?:怎[么麼]?[样樣]|咋样|如何)"
_IN_CHINESE = (
    rf"(?:[进進][度展]|[状狀][态態]){_HOW}?了?",
    rf"{_HOW}了|情况{_HOW}了?|什么进度|有进展了?[吗么]",
    r"(?:[做弄]|进行)?到哪[儿里]?(?:一步)?了",
    r"(?:[做弄搞改写]?[完好]|完成|搞定)了(?:[吗嗎么]|没有?)",
    r"在[干做忙](?:什么|啥|嘛)",
)
_IN_ENGLISH = (
    r"(?:what(?:'s|s| is) the )?(?:status|progress)(?: update)?",
    r"any (?:updates?|news|progress)",
    r"how(?:'s|s| is| are) (?:it|things|everything) going|how are things",
    r"(?:is it|are you) done(?: yet)?|done yet",
)
_PROGRESS = regex(
    r"(?:现在|現在|目前|那|都|任[务務]|你们?|[做弄搞干][得的]|[查看报]一?[下看]?|so |hey |[ ,:])*+"
    rf"(?:{'|'.join((*_IN_CHINESE, *_IN_ENGLISH))})(?:[啊呀呢]| please)?"
)


def small_talk_in(words: str, agents: Sequence[str]) -> SmallTalk | None:
    if len(words) > _LONGEST:
        return None
    plain = _WECHATS_EMOJI.sub("", _without_names(words, agents))
    if any(map(str.isalnum, _ANY_WORD.pattern.sub("", plain))):
        return None
    found = set(_ANY_WORD.pattern.findall(plain))
    kinds = [kind for kind, listed in _WORDS.items() if not found.isdisjoint(listed.split("|"))]
    if "?" in plain:  # as in "really?"
        return SmallTalk.GREETING if kinds == [SmallTalk.GREETING] else None
    is_only_a_sign = not any(map(str.isalnum, _WECHATS_EMOJI.sub("", plain_words(words))))
    return kinds[0] if kinds else SmallTalk.NOD if is_only_a_sign else None


def asks_for_progress(words: str, agents: Sequence[str]) -> bool:
    plain = _without_names(words[: _LONGEST + 1], agents).replace("’", "'").rstrip("?!.。, ")
    return len(words) <= _LONGEST and _PROGRESS.fullmatch(plain) is not None


def _without_names(words: str, agents: Sequence[str]) -> str:
    return re.sub(rf"@?(?<![a-z0-9])(?:{any_name(agents)})", " ", plain_words(words))
