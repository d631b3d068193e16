"""Three agents and two repositories, steered in plain words, with pictures and files both ways."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.agents import stand_in
from tests.support.chats import APPS
from tests.support.home import eventually
from tests.support.pictures import png
from tests.support.projects import Shop, script

CODEX, CLAUDE, WRITER = "Codex", "Claude", "小文"
MB = 1024 * 1024

CODER = f"""
if task:
    while not (folder / "go on").exists():
        time.sleep(0.1)
    pathlib.Path("export.py").write_text("HEADER = " + str("表头" in space.task_show(task, agent=me).card))
    pathlib.Path("样子.png").write_bytes({png(1)!r})
    space.task_submit(task, token, "导出做好了 ![](样子.png)")
else:
    space.task_new("导出 CSV", me, project="记账")
    print("好，已建任务。")
"""
MENDER = f"""
if task:
    (shot,) = space.task_show(task, agent=me).files
    assert shot in notice and pathlib.Path(shot).read_bytes() == {png(2)!r}
    (folder / "seen").touch()
    time.sleep(600)
"""
REVIEWER = """
if task:
    space.review_verdict(task, token, "APPROVED", "没问题")
elif '"小文，那个导出' in notice:
    (export,) = (each for each in space.task_list().tasks if each.title == "导出 CSV")
    space.task_amend(export.id, me, "要带表头")
    print("已经告诉 Codex。")
else:
    pathlib.Path("简报.pdf").write_bytes(b"%PDF-1.7 news")
    space.post("简报如下。" + "今天的新闻很多，" * 700 + "结论：没事。", me, to="user", attach="简报.pdf")
"""


@pytest.mark.slow
@pytest.mark.parametrize("service", APPS)
def test_the_conversation(make_home, service):
    home = make_home(language="zh", agents=(CLAUDE, CODEX, WRITER)).settle_in()
    books = Shop(home, "记账", reviewers=[WRITER], check=script("pass"))
    Shop(home, "博客")
    scripts = {CLAUDE: MENDER, CODEX: CODER, WRITER: REVIEWER}
    home.configure(still_after="200ms", wake={agent: stand_in(home, each) for agent, each in scripts.items()})
    with APPS[service]().running() as app:
        app.pair(home)
        with home.watching():
            app.say("你好")
            app.awaited("想做什么直接说")
            app.say("让 Codex 给记账加个导出 CSV")
            app.awaited("Codex 已替你建任务“导出 CSV”（记账）")
            app.awaited("Codex：好，已建任务。")

            app.send_picture(png(2), "@Claude 任务 记账 登录页报这个错")
            app.awaited("已派给 Claude（记账）：登录页报这个错，附 1 张图")
            eventually((home.folder / "seen").exists)
            app.say("怎么样了？")
            assert "Codex：导出 CSV（记账）" in app.awaited("Claude：登录页报这个错（记账）").text

            app.say("小文，那个导出得带表头")
            app.awaited("小文：已经告诉 Codex。")
            (home.folder / "go on").touch()
            number = re.match(r"#(\d+)", app.awaited("请签字：导出 CSV（记账）", 120).text)[1]
            assert eventually(lambda: app.files)[0][1:] == (png(1), True)
            app.say(f"{number} 同意")
            app.awaited("已合入 main")
            assert books.show("export.py") == "HEADER = True"

            app.say("小文 发我一份简报")
            page = app.awaited("小文：简报如下。")
            assert eventually(lambda: app.files[1:])[0] == ("简报.pdf", b"%PDF-1.7 news", False)
            while "结论：没事。" not in page.text:
                app.say("更多")
                page = eventually(lambda last=page.id: [m for m in app.heard("（续）")[-1:] if m.id != last])[
                    0
                ]
        print("\n-----\n".join(message.text[:300] for message in app.messages))
        assert app.violations == []
        assert service == "ntfy" or True in app.typing
    assert [len(home.space.todo().decisions), len(home.events("run")), home.alerts()] == [0, 6, []]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
@pytest.mark.parametrize(("service", "out"), [("wechat", 50), ("telegram", 50), ("feishu", 30), ("ntfy", 50)])
def test_the_watcher_stays_small_through_a_large_file_each_way(home, service, out):
    data = os.urandom(50 * MB)
    home.write("large.bin", data[: out * MB])
    home.write("long.csv", "名称,金额\n" + "午饭,12.50\n" * 150_000)
    home.configure(wake={"Agent B": stand_in(home, "print('Here.')")})
    with APPS[service]().running() as app:
        app.largest_download = len(data)  # as on a Telegram server of one's own
        app.pair(home)
        with home.watching() as watcher:
            app.say("hello")
            app.awaited("Just say")
            app.send_file("large.bin", data, "Agent B keep this")
            app.awaited("Agent B: Here.")
            (spoken,) = (event.path for event in home.events("new") if event.actor == "user")
            home.space.post(
                "Back", "Agent B", reply_to=spoken, attach=[home.root / "large.bin", home.root / "long.csv"]
            )
            assert eventually(lambda: app.files[1:] and app.files, 120, pause=1)[0].data == data[: out * MB]
            status = Path(f"/proc/{watcher.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
    print(f"{service}: {peak:.0f} MB")
    assert peak < 80
    assert data in [file.read_bytes() for file in (home.root / "Chat Files").rglob("large-*")]
