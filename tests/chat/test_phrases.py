import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultcollab.attention.meaning import Meaning, meaning_of_words
from vaultcollab.chat.choosing import Quote, Scene, choose
from vaultcollab.chat.phrases import Form, parse
from vaultcollab.journal.chat_messages import Deed
from vaultcollab.journal.decisions import Cause, DecisionRow

AGENTS = ("Codex", "Agent B", "小助手")
PHRASES = {
    "看看任务": {"form": Form.CHECK},
    "协作空间": {"form": Form.CHECK},
    "check tasks": {"form": Form.CHECK},
    "待办": {"form": Form.TODO},
    "todo": {"form": Form.TODO},
    "帮助": {"form": Form.HELP},
    "暂停": {"form": Form.PAUSE, "agents": ()},
    "暂停Codex": {"form": Form.PAUSE, "agents": ["Codex"]},
    "pause agent b": {"form": Form.PAUSE, "agents": ["Agent B"]},
    "@Codex 暂停": {"form": Form.PAUSE, "agents": ["Codex"]},
    "继续 @小助手": {"form": Form.RESUME, "agents": ["小助手"]},
    "resume all": {"form": Form.RESUME, "agents": ()},
    "看 412": {"form": Form.SHOW, "number": 412},
    "show #412": {"form": Form.SHOW, "number": 412},
    "取消": {"form": Form.CANCEL, "title": ""},
    "取消 给记账导出": {"form": Form.CANCEL, "title": "给记账导出"},
    "412 2": {"form": Form.NUMBERED, "number": 412},
    "#4120用 GBK": {"form": Form.NUMBERED, "number": 4120},
    "@Codex 任务 导出": {"form": Form.TASK, "agents": ["Codex"]},
    "codex，任务：导出": {"form": Form.TASK, "agents": ["Codex"]},
    "@所有人 task export": {"form": Form.TASK, "agents": []},
    "@Codex\u2005@Agent B 你们好": {"form": Form.MESSAGE, "agents": ["Codex", "Agent B"]},
    "@Codex 任务做完了吗": {"form": Form.MESSAGE},
    "Codex任务给记账导出CSV": {"form": Form.TASK, "agents": ["Codex"]},
    "艾特Codex任务写文档": {"form": Form.TASK, "agents": ["Codex"]},
    "Codex，暂停一下": {"form": Form.PAUSE, "agents": ["Codex"]},
    "stop codex": {"form": Form.PAUSE, "agents": ["Codex"]},
    "继续吧": {"form": Form.RESUME},
    "同意 370": {"form": Form.NUMBERED, "number": 370},
    "取消，哦不，别取消": {"form": Form.WORDS},
    "@Codx 你好": {"form": Form.UNKNOWN_AGENT},
    "pause codx": {"form": Form.UNKNOWN_AGENT},
    "暂停这个功能的开发": {"form": Form.WORDS},
    "取消这个任务吗": {"form": Form.WORDS},
    "100.5 元": {"form": Form.WORDS},
    "showcase": {"form": Form.WORDS},
}


def wide(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c.replace(" ", "\u3000") for c in text)


@pytest.mark.parametrize("phrase", PHRASES)
@given(
    opening=st.sampled_from(["", "/", "／", " \n"]),
    spell=st.sampled_from([str, str.upper, wide]),
    ending=st.sampled_from(["", "。", ".", " \n"]),
)
def test_a_phrase_means_the_same_in_any_case_or_width(phrase, opening, spell, ending):
    said = parse(opening + spell(phrase) + ending, AGENTS)._asdict()
    assert {name: said[name] for name in PHRASES[phrase]} == PHRASES[phrase]


@given(st.text(min_size=1).filter(lambda text: text[0].isalnum() and text[-1].isalnum()))
def test_a_tasks_words_are_kept_as_they_were_typed(words):
    assert parse(f"＠Codex 任务 {words}", AGENTS).rest.replace("\u200b", "") == words.replace("\u200b", "")


PIECES = [
    "同意",
    "通过",
    "好",
    "yes",
    "ok",
    "approve",
    "1",
    "重试",
    "继续",
    "retry",
    "412",
    "#412",
    "@Codex",
    "/",
]
PIECES += [" ", "，", "。", "!", "\n", "谢谢", "问题", "了"]
DOUBTS = ["?", "？", "吗", "不", "没", "别", " not ", " no ", " don't ", " never "]
pieces = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@given(
    pieces,
    st.sampled_from(DOUBTS),
    pieces,
    st.sampled_from([Cause.SUBMISSION, Cause.APPROVAL, Cause.TRIES]),
    st.booleans(),
)
def test_no_sentence_with_a_negation_or_a_question_mark_approves(before, doubt, after, cause, is_quoted):
    decision = DecisionRow(cause, "log", "", "Codex", 0, id="d", number=412)
    said = parse(before + doubt + after, AGENTS)
    quote, numbered = Quote([decision]) if is_quoted else None, decision if said.number == 412 else None
    action = choose(said, Scene([decision], quote=quote, numbered=numbered))
    assert (
        action.deed is not Deed.ANSWER
        or meaning_of_words(cause.kind, (), action.words).meaning is not Meaning.YES
    )


@given(st.text() | pieces)
def test_with_nothing_open_no_text_decides_anything(text):
    assert choose(parse(text, AGENTS), Scene()).deed not in (Deed.ANSWER, Deed.CANCEL)
