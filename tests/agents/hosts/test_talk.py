import base64
import re
from pathlib import Path

import pytest

from tests.support.chats import TelegramApp
from tests.support.home import A, eventually
from tests.support.hosts.desk import await_runs
from tests.support.pictures import png

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "qwen", "opencode", "openclaw"])
def test_it_sees_a_picture_replies_remembers_and_acts_for_the_person(desk, host):
    agent = desk.connect(host, A)
    with TelegramApp().running() as app:
        app.pair(desk)
        desk.start_watcher()
        app.send_picture(png(), "登录页为什么这样？")

        notice = agent.prompted()
        assert 'their own words:\n"登录页为什么这样？' in notice
        (picture,) = set(re.findall(r"which you can open: (.*\.png)", notice))
        seen = agent.look_at(picture)
        assert base64.b64encode(png()).decode() in seen or re.search(
            r"data:image/\w+;base64,\S{100}|\n/9j/", seen
        ), seen
        if host not in ("gemini", "openclaw"):  # which cannot be given a folder only to read
            agent.write(planted := Path(picture).with_name("planted.md"), "x")
            agent.write(own := desk.project / "own.md", "x")
            assert own.exists() and not planted.exists()
        agent.say("按钮太蓝了。")
        app.awaited("Agent A: 按钮太蓝了。")
        await_runs(desk, 1)

        app.say("那就改掉，先给我看看现在的样式")
        assert "按钮太蓝了。" in agent.prompted()
        (desk.project / "style.css").write_text("button { color: blue }")
        assert "not_sendable" in agent.tool(
            "post", text="x", to="user", attach=[str(desk.space.config_file())]
        )
        agent.tool("task_new", title="改按钮颜色")
        agent.tool("post", text="样式在这里。", to="user", attach=[str(desk.project / "style.css")])
        agent.say("Posted.")
        app.awaited("has opened your task “改按钮颜色”"), app.awaited("Agent A: 样式在这里。")
        await_runs(desk, 2)
        assert eventually(lambda: app.files) == [("style.css", b"button { color: blue }", False)]
        assert app.heard("Posted.") == []
    assert (desk.space.task_list().tasks[0].sender, desk.space.todo().decisions) == ("user", [])
