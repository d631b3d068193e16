from datetime import datetime

import pytest

from tests.support.decisions import ask, submitted_task
from tests.support.home import A, B
from tests.support.projects import Shop
from tests.support.tasks import finish, submit
from vaultcollab import UsageError
from vaultcollab.memory.usage import close_run
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import RunRow

HOUR, DAY = 3600, 86400


def spend(home, tokens):
    close_run(home.ctx, RunRow(str(tokens), B, "", home.clock() - 600, None), Spending(tokens, 0, 1.5))


def move_to(home, hour):
    """The next time that it is."""
    now = datetime.fromtimestamp(home.clock())
    home.clock.advance((hour * HOUR - now.hour * HOUR - now.minute * 60) % DAY)


def test_it_says_what_was_done_landed_decided_and_spent_and_what_is_stuck_and_next(home):
    finish(home, home.space.task_new("Long ago", A).id)
    home.clock.advance(2 * DAY)
    shop = Shop(home)
    shop.answer(shop.offer({"a.py": "1"}))
    home.space.answer(ask(home).number, "2")
    stuck = home.space.task_new("Paint", "user", to=B)
    home.space.task_claim(stuck.id, B)
    number = ask(home, "Which colour?", task=stuck.id).number
    home.space.task_new("Mow", "user", to=A, at="in 3 hours")
    spend(home, 2_100_000)
    report = home.space.report()
    expected = [
        "Last 24 hours: 1 done, 1 landed, 2 decided\nSpent: 1 run, 10 min, 2.1M tokens, $1.50",
        f"Needs you\n• #{number} ",
        "Stuck\n• Paint (books) · Agent B",
        f"Done\n• Export CSV (books) · Agent B · landed as {shop.tip()[:7]}",
        "Decided\n• UTF-8 or GBK? → GBK",
        "Next\n• Mow (books) · Agent A",
    ]
    sections = report.text.split("\n\n")
    assert [text[: len(start)] for text, start in zip(sections, expected, strict=True)] == expected
    assert "Long ago" in home.space.report(since="7d").text
    home.lose_journal()
    assert home.space.report().text.split("\n\n")[:1] == sections[:1]
    assert home.events("run") == []


def test_a_no_is_told_until_the_work_is_accepted(home):
    task, decision = submitted_task(home, "Book a hotel")
    home.space.answer(decision.number, "reject too dear")
    home.space.answer(ask(home).number, "2")
    assert "• Book a hotel → you said no" in home.space.report().text
    submit(home, f"{task.id}-retry1")
    home.space.answer(home.space.todo().decisions[0].number, "yes")
    assert home.space.report().text.endswith("Decided\n• UTF-8 or GBK? → GBK\n… and 2 more")


def test_an_adopted_queue_is_not_todays_work_but_a_card_that_is_closed_now_is(home):
    home.write("Task Queue/Old.md", "Status: done")
    path = home.write("Task Queue/New.md", "Status: open")
    assert home.call("report", "--json")["done"] == 0
    home.write(path, "Status: done")
    assert "• New" in home.call("report")


def test_a_busy_week_is_one_message(wechat):
    home = wechat.home
    for number in range(9):
        title = f"第 {number} 项" + "很长的标题" * 20
        home.space.answer(submitted_task(home, title)[1].number, "yes")
        home.space.answer(ask(home, title, options=[]).number, "很长的回答" * 50)
        home.space.task_new(title, "user", to=A)
        ask(home, f"{title}？")
    wechat.say("hello")
    wechat.turn(HOUR)
    wechat.app.say("周报")
    (text,) = wechat.turn()
    assert text.startswith("Last 7 days: 9 done") and "Decided" in text and len(text.encode()) < 2000


def test_it_comes_once_a_day_by_itself_and_covers_a_day_that_was_missed(talk):
    home = talk.home
    move_to(home, 20)
    home.configure(report_at="21:00")

    def reports():
        home.told()
        talk.turn()
        return talk.app.heard(" landed, ")

    assert reports() == []
    finish(home, home.space.task_new("Export", A).id)
    home.clock.advance(HOUR)
    (first,) = reports()
    assert "• Export" in first.text and not first.is_loud and len(reports()) == 1
    finish(home, home.space.task_new("Import", A).id)
    home.clock.advance(2 * DAY)
    _, second = reports()
    assert second.text.startswith("Since ") and "• Import" in second.text and "• Export" not in second.text


def test_a_channel_without_excerpts_gets_the_counts(talk):
    talk.home.space.answer(ask(talk.home).number, "2")
    talk.turn(HOUR)
    talk.configure(excerpts=False)
    assert talk.say("日报") == "Last 24 hours: 0 done, 0 landed, 1 decided"


def test_a_wrong_time_is_refused(home):
    assert "7d" in home.call("report", "--since", "lately", status=2)
    with pytest.raises(UsageError, match="report_at"):
        home.configure(report_at="evening")
