"""Two reviewers and three rounds, with real git and a real watcher: one push rings, and then it commits."""

import re

import pytest

from tests.support.agents import stand_in
from tests.support.chats import TelegramApp
from tests.support.git import Repository
from tests.support.home import eventually
from tests.support.needs import posix_only

CODER = """
code = folder / "repository"
versions = ["amount = float\\n", "amount = Decimal\\n", "amount = Decimal\\ntested = True\\n"]
reviews = space.task_show(task, agent=me).reviews if task else []
if task and not reviews:
    (code / "export.py").write_text(versions[0])
    (code / "old.py").unlink()
    wanted = {"to": ["Claude", "Gemini"], "title": "给记账导出 CSV", "checks": ["金额准确", "有测试"]}
    space.review_request([], me, changed=True, project=code, **wanted)
elif task and reviews[0].verdict == "CHANGES_REQUESTED":
    (code / "export.py").write_text(versions[reviews[0].round])
    space.review_again(reviews[0].id, me, "改好了")
elif task:
    space.task_submit(task, token, "已导出")
space.ack_all(me)
"""
REVIEWER = """
if task:
    card = space.task_show(task, agent=me).card
    added = "".join(line for line in card.split("\\n") if line.startswith("+"))
    faults = {"Claude": "float" in added and "金额用了浮点", "Gemini": "tested" not in added and "没有测试"}
    if faults[me]:
        space.review_verdict(task, token, "CHANGES_REQUESTED", faults[me])
    else:
        space.review_verdict(task, token, "APPROVED", passed={"1": "看过", "2": "跑过"})
space.ack_all(me)
"""


@posix_only
@pytest.mark.slow
def test_a_meeting_rings_once_and_the_gate_lets_only_its_work_through(make_home):
    home = make_home(language="zh", agents=("Codex", "Claude", "Gemini")).settle_in()
    scripts = {"Codex": CODER, "Claude": REVIEWER, "Gemini": REVIEWER}
    home.configure(wake={agent: stand_in(home, script) for agent, script in scripts.items()})
    repository = Repository.made_at(home.folder / "repository", {"old.py": "old\n", "kept.py": "kept\n"})
    second = repository.add_worktree(home.folder / "second")
    home.run("review", "gate", "--project", repository.root)

    with TelegramApp().running() as app:
        app.pair(home)
        with home.watching():
            task = home.space.task_new("给记账导出 CSV", "user", to="Codex")
            signing = eventually(lambda: app.heard("请签字"), 120)[0]
            eventually(lambda: home.space.task_show(task.id).status == "submitted")
            assert "已批准，等用户" in repository.commit(fails=True)
            app.say(f"看 {signing.text[1:].split()[0]}")
            app.awaited("通过 金额准确：看过")
            app.tap(signing.buttons["同意"])
            app.awaited("任务也已验收")
    after_the_hello = app.messages[1:]
    assert [message for message in after_the_hello if message.is_loud] == [signing]
    assert signing.text.split("\n")[1:5] == [
        "Claude、Gemini 已批准。",
        "第 3 轮 · 检查点 2/2 通过",
        "old.py +0 −1 （已删除）",
        "export.py +2 −0",
    ]
    assert app.heard("金额用了浮点")
    everything = "\n".join(message.text for message in app.messages)
    assert not re.search(r"[0-9a-f]{8}|[TR]-\d{6}|[{}]|APPROVED|CHANGES_REQUESTED", everything)
    assert home.alerts() == []

    before = home.space.task_list()
    home.lose_journal()
    assert home.space.task_list() == before
    assert home.space.todo().decisions == []
    approved = (repository.root / "export.py").read_bytes()
    for wrong, undone, words in (
        ({"extra.py": "x"}, {"extra.py": None}, "extra.py：没有审查过"),
        ({"kept.py": None}, {"kept.py": "kept\n"}, "kept.py：删除它没有经过审查"),
        ({"export.py": "sneaked in"}, {"export.py": approved}, "export.py：暂存的不是"),
    ):
        repository.stage(wrong)
        repository.write(undone)
        assert words in repository.git("commit", "-m", "work", fails=True)
    second.write({"export.py": "an edit elsewhere"})
    assert "export.py：暂存的不是" in second.commit(fails=True)
    assert "2 项改动都已批准并签字" in repository.commit()
