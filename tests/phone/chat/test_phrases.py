import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import Meaning, read_named
from vaultcollab.phone.chat.understanding.choice import Quote, Scene, choose
from vaultcollab.phone.chat.understanding.phrases import Form, numbered_parts, parse
from vaultcollab.phone.chat.understanding.stop_words import resume_in, stop_in
from vaultcollab.store.journal.chat_messages import ActionKind
from vaultcollab.store.journal.decisions import DecisionRow

AGENTS = ("Codex", "Agent B", "小助手")
PHRASES = {
    "看看任务": {"form": Form.CHECK},
    "协作空间": {"form": Form.CHECK},
    "check tasks": {"form": Form.CHECK},
    "待办": {"form": Form.TODO},
    "todo": {"form": Form.TODO},
    "帮助": {"form": Form.HELP},
    "暂停": {"form": Form.STOP, "agents": []},
    "暂停Codex": {"form": Form.STOP, "agents": ["Codex"]},
    "pause agent b": {"form": Form.STOP, "agents": ["Agent B"]},
    "@Codex 暂停": {"form": Form.STOP, "agents": ["Codex"]},
    "继续 @小助手": {"form": Form.RESUME, "agents": ["小助手"]},
    "resume all": {"form": Form.RESUME, "agents": []},
    "看 412": {"form": Form.SHOW, "number": 412},
    "show #412": {"form": Form.SHOW, "number": 412},
    "取消": {"form": Form.CANCEL, "title": ""},
    "取消 给记账导出": {"form": Form.CANCEL, "title": "给记账导出"},
    "@Codex 任务 导出": {"form": Form.TASK, "agents": ["Codex"]},
    "codex，任务：导出": {"form": Form.TASK, "agents": ["Codex"]},
    "@所有人 task export": {"form": Form.TASK, "agents": []},
    "@Codex\u2005@Agent B 你们好": {"form": Form.MESSAGE, "agents": ["Codex", "Agent B"]},
    "@Codex 任务做完了吗": {"form": Form.CHECK},
    "@Codex 任务改好了": {"form": Form.MESSAGE},
    "Codex任务给记账导出CSV": {"form": Form.TASK, "agents": ["Codex"]},
    "艾特Codex任务写文档": {"form": Form.TASK, "agents": ["Codex"]},
    "Codex，暂停一下": {"form": Form.STOP, "agents": ["Codex"]},
    "stop codex": {"form": Form.STOP, "agents": ["Codex"]},
    "继续吧": {"form": Form.RESUME},
    "取消，哦不，别取消": {"form": Form.WORDS},
    "@Codx 你好": {"form": Form.UNKNOWN_AGENT},
    "pause codx": {"form": Form.STOP, "agents": []},
    "Agent B 任务取消": {"form": Form.MESSAGE, "agents": ["Agent B"]},
    "Codex任务完成得不错": {"form": Form.MESSAGE},
    "codex task is late": {"form": Form.MESSAGE},
    "让 Codex 加个导出": {"form": Form.MESSAGE, "agents": ["Codex"]},
    "@Codex 任务 暂停 按钮没反应": {"form": Form.TASK},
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


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        ("412 2", [(412, "2")]),
        ("＃４１２０用 GBK", [(4120, "用 GBK")]),
        ("同意 412", [(412, "同意")]),
        ("917 851 同意", [(917, "同意"), (851, "同意")]),
        ("#917和#851都同意", [(917, "同意"), (851, "同意")]),
        ("917, 851 and 999 yes", [(917, "yes"), (851, "yes"), (999, "yes")]),
        ("917 同意，851 412 驳回", [(917, "同意"), (851, "驳回"), (412, "驳回")]),
        ("917 同意，851 驳回 金额不对", [(917, "同意"), (851, "驳回 金额不对")]),
        ("917 用 GBK\n851 用 Big5", [(917, "用 GBK"), (851, "用 Big5")]),
        ("917 驳回 851 行有错", [(917, "驳回 851 行有错")]),
        ("917 500 毫秒", [(917, "500 毫秒")]),
        ("917 不要 851 同意", [(917, "不要 851 同意")]),
        ("100.5 元", []),
        ("ok 412", []),
    ],
)
def test_the_numbers_that_a_message_answers(words, parts):
    assert [part[:2] for part in numbered_parts(words, {412, 851, 917})] == parts


def is_an_order(text):
    return stop_in(text, AGENTS) or resume_in(text, AGENTS) or parse(text, AGENTS).form is Form.CANCEL


@pytest.mark.parametrize(
    ("word", "form"), [("stop", Form.STOP), ("RESUME", Form.RESUME), ("取消", Form.MESSAGE)]
)
def test_a_lone_order_about_a_task_opens_none(word, form):
    assert parse(f"@Codex 任务 {word}", AGENTS).form is form


@given(
    st.text(min_size=1).filter(
        lambda text: text[0].isalnum() and text[-1].isalnum() and not is_an_order(text)
    )
)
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
    st.sampled_from(["submission", "approval", "tries"]),
    st.booleans(),
)
def test_no_sentence_with_a_negation_or_a_question_mark_approves(before, doubt, after, cause, is_quoted):
    decision = DecisionRow(cause, "log", "", "Codex", 0, id="d", number=412)
    said = parse(before + doubt + after, AGENTS)
    scene = Scene(AGENTS, open=[decision], in_focus=decision, numbered={412: decision})
    for action in choose(said, scene._replace(quote=Quote([decision]) if is_quoted else None)):
        assert (
            action.kind is not ActionKind.ANSWER
            or read_named(kind_of(decision).asks, (), action.words).meaning is not Meaning.YES
        )


@given(st.text() | pieces)
def test_with_nothing_open_no_text_decides_anything(text):
    deeds = {action.kind for action in choose(parse(text, AGENTS), Scene(AGENTS))}
    assert deeds and not deeds & {ActionKind.ANSWER, ActionKind.CANCEL}
