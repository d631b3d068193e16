import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultcollab.attention.meaning import DecisionKind, Meaning, Reading, read_named
from vaultcollab.format.notes.sketch import additions_to, sketch_of


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("2", Reading(Meaning.ANSWER, "GBK")),
        ("２。", Reading(Meaning.ANSWER, "GBK")),
        ("选2", Reading(Meaning.ANSWER, "GBK")),
        ("gbk", Reading(Meaning.ANSWER, "GBK")),
        ("都不要，用 UTF-16", Reading(Meaning.ANSWER, "都不要，用 UTF-16")),
        ("GBK 是什么", Reading(Meaning.REMARK, "GBK 是什么")),
        ("see example.org/a?b=1", Reading(Meaning.ANSWER, "see example.org/a?b=1")),
        ("知道了。", Reading(Meaning.SEEN)),
        ("3", Reading(Meaning.NO_SUCH_OPTION, "3")),
    ],
)
def test_words_for_a_question(words, reply):
    assert read_named(DecisionKind.QUESTION, ["UTF-8", "GBK"], words) == reply


def test_a_number_that_is_an_option_means_that_option():
    assert read_named(DecisionKind.QUESTION, ["2", "1"], "1").text == "1"


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("同意。", Reading(Meaning.YES)),
        ("ＯＫ", Reading(Meaning.YES)),
        ("好的，辛苦了", Reading(Meaning.YES)),
        ("驳回 金额不对", Reading(Meaning.NO, "金额不对")),
        ("No, the total is wrong", Reading(Meaning.NO, "the total is wrong")),
        ("2，金额错了", Reading(Meaning.NO, "金额错了")),
        ("同意吗？", Reading(Meaning.REMARK, "同意吗？")),
        ("同意，但先别提交", Reading(Meaning.REMARK, "同意，但先别提交")),
        ("不错", Reading(Meaning.REMARK, "不错")),
        ("no problem", Reading(Meaning.REMARK, "no problem")),
        ("不行，测试没通过", Reading(Meaning.NO, "测试没通过")),
        ("reject: it is not good", Reading(Meaning.NO, "it is not good")),
        *(
            (words, Reading(Meaning.REMARK, words))
            for words in (
                "可以，",
                "好的……",
                "no, ship it",
                "不，可以了",
                "算了，就这样吧",
                "2,000 rows",
                "驳回？",
            )
        ),
    ],
)
def test_words_for_a_sign_off(words, reply):
    assert read_named(DecisionKind.SIGNOFF, (), words) == reply


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("重试，换个思路", Reading(Meaning.REMARK, "重试，换个思路")),
        ("再试一次吧", Reading(Meaning.YES)),
        ("取消，不要了", Reading(Meaning.NO, "不要了")),
        ("Cancel", Reading(Meaning.NO)),
        ("重试没用", Reading(Meaning.REMARK, "重试没用")),
    ],
)
def test_words_for_something_stuck(words, reply):
    assert read_named(DecisionKind.STUCK, (), words) == reply


asked_lines = st.lists(st.text("ab 字，*", min_size=1, max_size=30), min_size=1, max_size=80)


@given(asked_lines)
def test_a_note_has_no_additions_to_its_own_sketch(lines):
    assert additions_to(sketch_of(lines), lines).typed == []


@given(asked_lines, st.booleans())
def test_a_line_typed_at_either_end_is_the_only_addition(lines, at_the_top):
    edited = ["用 GBK", *lines] if at_the_top else [*lines, "用 GBK"]
    assert additions_to(sketch_of(lines), edited).typed == ["用 GBK"]
