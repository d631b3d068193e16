"""Our own reading of a note's Markdown takes nothing from the code in it."""

import pytest

from tests.support.home import A
from vaultcollab.format.notes.markup import plain_text

DIFF = "@@ -1,2 +1,2 @@\n def f(a_b):\n-    return a_b\n+    return a_b * 2"


@pytest.mark.parametrize(
    "text", ["删掉__pycache__目录", r"C:\Users\me\.claude\_x", "src/**/*.py 和 *.js", "a**2 + b**2", "2*3*4"]
)
def test_names_paths_and_globs_keep_their_signs_while_emphasis_goes(text):
    assert plain_text(f"**Note**: {text} _soon_") == f"Note: {text} soon"


@pytest.mark.parametrize(
    "text",
    [
        "- timeout = 30\n+ timeout = 5",
        "* * * * * backup.sh",
        "if [[ -f a ]]; then",
        'run[name](req), df[["a"]]',
    ],
)
def test_so_do_lines_of_code(text):
    assert plain_text(f"See [[a|the note]]:\n{text}") == f"See the note:\n{text}"


def test_nothing_in_code_is_a_link():
    assert plain_text("`[[a]]` [[b]]\n```\n[[c]]\n```") == "[[a]] b\n[[c]]"


@pytest.mark.parametrize("written", [DIFF, f"```diff\n{DIFF}\n```"], ids=["bare", "fenced"])
def test_a_diff_reaches_wechat_with_its_indents(home, wechat, written):
    wechat.say("todo")
    home.space.post(f"Changed __init__.py\n{written}", A)
    assert f"Changed __init__.py\n{DIFF}" in wechat.push().text


def test_a_tasks_title_reads_as_it_was_typed(wechat):
    assert "Given to Agent B: 删除 __pycache__" in wechat.say("@Agent B 任务 删除 __pycache__")


def test_a_secret_after_a_bold_label_is_still_masked(home, talk):
    home.space.post("Login\n\n__password__: hunter22x", A)
    assert talk.push().text.endswith("password: •••")
