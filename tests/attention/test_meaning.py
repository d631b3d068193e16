import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultcollab.attention.meaning import Meaning, Reply, meaning_of_words
from vaultcollab.journal.decisions import DecisionKind
from vaultcollab.notes.sketch import additions_to, sketch_of


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("2", Reply(Meaning.ANSWER, "GBK")),
        ("２。", Reply(Meaning.ANSWER, "GBK")),
        ("选2", Reply(Meaning.ANSWER, "GBK")),
        ("gbk", Reply(Meaning.ANSWER, "GBK")),
        ("都不要，用 UTF-16", Reply(Meaning.ANSWER, "都不要，用 UTF-16")),
        ("知道了。", Reply(Meaning.SEEN)),
        ("3", Reply(Meaning.NO_SUCH_OPTION, "3")),
    ],
)
def test_words_for_a_question(words, reply):
    assert meaning_of_words(DecisionKind.QUESTION, ["UTF-8", "GBK"], words) == reply


def test_a_number_that_is_an_option_means_that_option():
    assert meaning_of_words(DecisionKind.QUESTION, ["2", "1"], "1").text == "1"


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("同意。", Reply(Meaning.YES)),
        ("ＯＫ", Reply(Meaning.YES)),
        ("好的，辛苦了", Reply(Meaning.YES)),
        ("驳回金额不对", Reply(Meaning.NO, "金额不对")),
        ("No, the total is wrong", Reply(Meaning.NO, "the total is wrong")),
        ("2 金额错了", Reply(Meaning.NO, "金额错了")),
        ("同意吗？", Reply(Meaning.REMARK, "同意吗？")),
        ("同意，但先别提交", Reply(Meaning.REMARK, "同意，但先别提交")),
        ("不错", Reply(Meaning.REMARK, "不错")),
        ("no problem", Reply(Meaning.REMARK, "no problem")),
    ],
)
def test_words_for_a_sign_off(words, reply):
    assert meaning_of_words(DecisionKind.SIGNOFF, (), words) == reply


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("重试，换个思路", Reply(Meaning.YES, "换个思路")),
        ("Cancel", Reply(Meaning.NO)),
        ("重试没用", Reply(Meaning.REMARK, "重试没用")),
    ],
)
def test_words_for_something_stuck(words, reply):
    assert meaning_of_words(DecisionKind.STUCK, (), words) == reply


asked_lines = st.lists(st.text("ab 字，*", min_size=1, max_size=30), min_size=1, max_size=80)


@given(asked_lines)
def test_a_note_has_no_additions_to_its_own_sketch(lines):
    assert additions_to(sketch_of(lines), lines).typed == []


@given(asked_lines, st.booleans())
def test_a_line_typed_at_either_end_is_the_only_addition(lines, at_the_top):
    edited = ["用 GBK", *lines] if at_the_top else [*lines, "用 GBK"]
    assert additions_to(sketch_of(lines), edited).typed == ["用 GBK"]
