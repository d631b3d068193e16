import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rendering import as_commonmark, in_wechat
from vaultcollab.phone.services.serverchan import ServerChan
from vaultcollab.phone.services.wechat.escaping import WECHAT
from vaultcollab.phone.transport.escaping import GROUP_TEXT

PIECES = [*"`*_~\\[]()<>|#$&!=-+:.@ \t\n1a中", "```", "\n    ", "&amp;", "<b>", "1. ", "\n\n", "---", "@@ "]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def lines_of(text):
    return [line.rstrip() for line in text.split("\n") if line.strip()]


@pytest.mark.parametrize("text", ["echo `cat token`", "rm -r __pycache__", "a_b_c.pdf", r"a\_b\_c", "a\nb"])
def test_the_mock_loses_what_wechat_loses(text):
    assert in_wechat(text) != text


@given(TEXTS)
def test_any_text_reads_as_written(text):
    for_wechat = WECHAT.body(text, ())
    assert lines_of(in_wechat(for_wechat)) == lines_of(as_commonmark(for_wechat)) == lines_of(text)
    assert lines_of(as_commonmark(ServerChan.limits.escaping.body(text, ()))) == lines_of(text)


@given(TEXTS)
def test_code_keeps_every_space_and_empty_line(code):
    text = f"before\n{code}\nafter"
    assert in_wechat(WECHAT.body(text, [code])) == text


@pytest.mark.parametrize(
    "text", ["#412 Codex 问：用 UTF-8 还是 GBK？", "Given to Codex: fix src/a.py (2 of 5) @ 3pm"]
)
def test_ordinary_words_go_as_they_are(text):
    assert WECHAT.title(text) == WECHAT.body(text, ()) == text


def test_a_group_gets_look_alikes_only_for_what_it_would_act_on():
    harmless = "npm i @codex/sdk; List<String> a[0] @@ -1 +1 @@"
    assert GROUP_TEXT.title(f"{harmless} <@all> <a href=x>") == f"{harmless} ＜＠all> ＜a href=x>"
