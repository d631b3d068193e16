"""Three agents, two repositories and a writing project, for a week and a month, all in WeChat.

The first day has the real watcher. The others pass on the test's clock, with its jobs done in turn.
"""

import re
import threading
from datetime import datetime

import frontmatter
import pytest

from tests.support.agents import PRELUDE, stand_in
from tests.support.bases import base_as_html, views_of
from tests.support.chats import WeChatApp
from tests.support.home import eventually, python
from tests.support.needs import PROJECT
from tests.support.pictures import png
from tests.support.projects import Shop, script
from tests.support.schedules import DAY, HOUR, jump_to
from tests.support.talk import Talk
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.waker import wake_once
from vaultcollab.format.times import midnight_before
from vaultcollab.memory.report import send_daily_report
from vaultcollab.watcher.generated import write_records
from vaultcollab.work.projects.pipeline import advance_all

CODEX, CLAUDE, WRITER = AGENTS = ("Codex", "Claude", "小文")
RULE = '[用户本人] "金额一律用 Decimal"'

# Each prints what Claude Code would, so that its progress, its limit and its tokens are read.
AGENT = f"""
import sys
if "--version" in sys.argv: sys.exit(print("{HOSTS["claude"].tried_version}"))
{PRELUDE}
sys.path.append({str(PROJECT)!r})
from tests.support.host_output import *
ahead = float((folder / "ahead").read_text())
space = Space.open(clock=lambda: time.time() + ahead)
(folder / "notices" / f"{{time.time_ns()}} {{me}}").write_text(notice, "utf-8")
title = task and space.task_show(task, agent=me).title
conversation = sys.argv[-1]

def emit(*lines):
    print(printed(lines), end="", flush=True)

def busy(call):
    emit(call)
    while not (folder / f"{{me}} goes on").exists():
        time.sleep(0.1)

def submit(file, result, **more):
    pathlib.Path(env["VAULTCOLLAB_FOLDER"], file).write_text(result, "utf-8")
    space.task_submit(task, token, result, **more)

emit(claude_start(conversation))
if task and task.startswith("R-"):
    space.review_verdict(task, token, "APPROVED", "逻辑清楚，测试也覆盖到了。")
elif title == "导出 CSV":
    busy(claude_calls("Edit", file_path="export.py"))
    submit("export.py", "导出做好了，带表头。", lesson="CSV 要写 BOM，否则 Excel 打开是乱码。")
elif title == "登录页报这个错" and not ahead:
    busy(claude_calls("Bash", command="pytest"))
    sys.exit(emit(*claude_limit(time.time() + 3 * 3600, 2)) or 1)
elif title == "登录页报这个错":
    submit("login.py", "是会话过期没有处理，已修好。")
elif title and "外币" in title and "日元" not in notice:
    space.ask("外币金额存成整数分，还是小数？", me, options=["整数分", "小数"], task=task)
elif title and "外币" in title:
    submit("currency.py", "CSV 多了一列币种。")
elif title and "第一章" in title:
    submit("第一章.md", "第一章写好了。")
elif title and "订阅" in title:
    submit("feed.xml", "RSS 加好了。")
elif task:
    space.task_submit(task, token, "今天的 AI 新闻：一切照旧。")
elif "导出 CSV" in notice:
    space.task_new("导出 CSV", me, project="记账")
else:
    space.ack_all(me)
emit(claude_result("做完了。" if task else "好，已建任务。", requests=200 if "--resume" in sys.argv else 100))
"""


class Week:
    def __init__(self, home, app):
        self.home, self.app, self.talk = home, app, Talk(home, app)
        (home.folder / "notices").mkdir()
        (home.folder / "ahead").write_text("0")

    def notices(self, agent):
        return [file.read_text("utf-8") for file in sorted(self.home.folder.glob(f"notices/* {agent}"))]

    def work(self):
        """Until no agent has anything to do."""
        home, runs = self.home, -1
        while runs < (runs := len(home.events("run"))):
            for agent in AGENTS:
                send_daily_report(home.ctx)
                self.talk.turn()
                (home.folder / "ahead").write_text(str(home.clock.ahead))
                wake_once(home.ctx, agent, threading.Event())
                advance_all(home.ctx)
        write_records(home.ctx)

    def number_of(self, words):
        return re.match(r"#(\d+)", self.app.awaited(words, 120 * bool(self.app.hold)).text)[1]

    def have_done(self, words, asked):
        self.talk.say(words)
        self.work()
        reply = self.talk.say(f"{self.number_of(asked)} 同意")
        self.work()
        return reply


def the_first_day(week, books):
    home, app = week.home, week.app
    app.hold = 25
    with home.watching():
        app.say("让 Codex 给记账加个导出 CSV")
        app.awaited("Codex 已替你建任务“导出 CSV”（记账）")
        app.send_picture(png(2), "@Claude 任务 记账 登录页报这个错")
        app.awaited("已派给 Claude（记账）：登录页报这个错，附 1 张图")
        eventually(lambda: all(words in home.text("协作状态.md") for words in ("export.py", "pytest")), 60)
        app.say("怎么样了？")
        progress = app.awaited("Claude：登录页报这个错（记账）").text
        assert "正在改 export.py" in progress and "正在运行 pytest" in progress

        (home.folder / "Claude goes on").touch()
        assert "交给 Codex" in app.awaited("Claude 的额度用完了").text
        (home.folder / "Codex goes on").touch()
        app.say(f"{week.number_of('请签字：导出 CSV（记账）')} 同意")
        app.awaited("已合入 main")
        assert books.show("export.py") == "导出做好了，带表头。"

        app.say("@小文 任务 每个工作日早上8点 发我一份 AI 新闻简报")
        assert "08:00" in app.awaited("已安排").text
        app.say("记住：金额一律用 Decimal")
        app.awaited("已加入共享规则")
        eventually(lambda: "已合入 main" in home.text("任务档案/导出 CSV.md"))
    app.hold = 0


def the_other_days(week):
    home, app, talk = week.home, week.app, week.talk
    first_day = home.clock()  # the limit's rest may end after midnight
    home.clock.advance(4 * HOUR)
    week.work()
    assert RULE in week.notices(CLAUDE)[-1] and RULE not in week.notices(CLAUDE)[0]
    talk.say(f"{week.number_of('请签字：登录页报这个错')} 同意")
    home.configure(report_at="21:00")
    for day in range(1, 7):
        for hour in (8, 21):
            jump_to(home, midnight_before(first_day, day) + hour * HOUR + 60)
            talk.say("早上好" if hour == 8 else "晚上好")
            week.work()
            if (day, hour) == (1, 8):
                talk.say("@Codex 任务 记账 导出的 CSV 要支持外币")
                week.work()
                assert RULE in week.notices(CODEX)[-1] and "否则 Excel 打开是乱码" in week.notices(CODEX)[-1]
                week.have_done(
                    f"{week.number_of('还是小数')} 小数，因为日元没有分", "请签字：导出的 CSV 要支持外币"
                )
            elif (day, hour) == (2, 8):
                week.have_done("@Claude 任务 博客 加一个订阅源", "请签字：加一个订阅源")
                assert "过去的记录" not in week.notices(CLAUDE)[-1]
            elif (day, hour) == (3, 8):
                week.have_done("@小文 任务 书稿 写第一章", "写第一章")
    weekdays = sum(datetime.fromtimestamp(home.clock() - day * DAY).weekday() < 5 for day in range(6))
    briefings = len(app.heard("今天的 AI 新闻"))
    assert briefings - weekdays in (0, 1)  # the first day may have had one too
    assert len(app.heard("项，合入")) >= 6
    return briefings


@pytest.mark.slow
def test_the_week(make_home):
    home = make_home(language="zh", agents=AGENTS).settle_in()
    books = Shop(home, "记账", reviewers=[WRITER], check=script("pass"))
    blog, book = Shop(home, "博客"), Shop(home, "书稿", {"目录.md": "第一章\n"}, in_the_vault=True)
    entry = {**stand_in(home, ""), "command": python(AGENT, home.folder), "host": "claude"}
    home.configure(still_after="200ms", wake=dict.fromkeys(AGENTS, entry))
    with WeChatApp(home.clock).running() as app:
        week = Week(home, app)
        the_first_day(week, books)
        briefings = the_other_days(week)

        runs, report = len(home.events("run")), week.talk.say("周报")
        assert report.startswith(f"周报：完成 {5 + briefings} 项，合入 4 项") and " 万 token" in report
        home.clock.advance(30 * DAY)
        home.space.schedule_pause("发我一份 AI 新闻简报")
        found = week.talk.say("找 外币")
        assert "小数，因为日元没有分" in found and "多了一列币种" in found
        assert len(home.events("run")) == runs
        print("\n-----\n".join(message.text for message in app.messages))
        assert app.violations == []

    assert (
        blog.show("feed.xml") and (book.root / "第一章.md").is_file() and home.alerts().count("report") >= 6
    )
    assert set(home.alerts()) == {"report"}
    page = frontmatter.loads(home.text("任务档案/导出的 CSV 要支持外币.md"))
    assert page["status"] == "done" and page["tokens"] and "因为日元没有分" in page.content
    assert not [file.name for file in home.root.rglob("*.md") if "[ ]" in file.read_text("utf-8")]
    titles = {row[0] for row in views_of(base_as_html(home))[0]}
    assert {"导出 CSV", "登录页报这个错", "导出的 CSV 要支持外币", "加一个订阅源", "写第一章"} < titles
