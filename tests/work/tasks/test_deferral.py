"""Tasks for later, tasks that are put off, and due dates."""

import os
import re
import threading
from datetime import datetime, timedelta

import pytest

from tests.support.agents import stand_in
from tests.support.decisions import open_numbers
from tests.support.home import A, B, C
from tests.support.projects import Shop
from tests.support.schedules import DAY, HOUR, local, next_wednesday_at_ten
from vaultcollab import RefusedError, UsageError
from vaultcollab.agents.waker import wake_once


def is_woken(home, agent=B):
    home.told()
    before = len(home.events("run"))
    wake_once(home.ctx, agent, threading.Event())
    return len(home.events("run")) > before


def claim_is_refused(home, task=None):
    with pytest.raises(RefusedError) as refusal:
        home.space.task_claim(task, B)
    return refusal.value.code


@pytest.mark.parametrize(
    "card",
    [
        "---\nto: Agent B\nscheduled: 2031-03-01\n---\n# Publish\n",
        "---\nto: Agent B\nstart: 2020-01-01\nscheduled: 2031-03-01\n---\n# Publish\n",
        "# Publish\n\nTo: Agent B\nStart: March 1, 2031\n",
        "# 发布\n\n- **收件人**：Agent B\n- **开始日期**：2031年3月1日\n",
    ],
)
def test_a_card_for_later_is_not_handed_out_and_its_push_says_until_when(home, card):
    home.configure(wake={B: stand_in(home, "")})
    home.write("Task Queue/publish.md", card)
    assert "It starts on Sat 1 Mar 2031 00:00." in home.told()[0]
    task = home.space.task_show("publish")
    assert (local(task.not_before), task.held_back) == (datetime(2031, 3, 1), "later")
    assert (claim_is_refused(home), claim_is_refused(home, "publish")) == ("nothing_to_claim", "not_yet")
    home.clock.advance(30 * DAY)
    assert not is_woken(home) and open_numbers(home) == [] and home.alerts() == []
    report = home.space.check()
    assert [each.waits_for for each in (*report.work, *report.upcoming)] == ["time", "time"]
    assert "## Coming next" in home.text("Status.md")


def test_the_push_for_a_day_without_an_hour_names_the_hour_at_which_it_starts(home):
    home.write("Task Queue/x.md", "# X\n\nTo: Agent B\nStart: tomorrow\n")
    assert re.search(r"It starts on [^.]* 09:00\.", home.told()[0])
    assert local(home.space.task_show("x").not_before).hour == 9


def test_a_start_that_has_passed_holds_nothing_back_and_leaves_no_entry(home):
    home.write("Task Queue/old.md", "# Old\n\nTo: Agent B\nStart: 2020-03-01\n")
    assert home.problems() == set() and not (home.root / "Task Queue/old.session.md").exists()
    assert home.space.task_claim(None, B).id == "old"


@pytest.mark.parametrize(
    "line", ["Start: someday", "Start: 03/04/2031", "截止：过几天", "Repeat: now and then"]
)
def test_a_time_that_is_not_understood_holds_its_card_back_and_is_reported(home, line):
    home.configure(wake={B: stand_in(home, "")})
    path = home.write("Task Queue/x.md", f"# X\n\nTo: Agent B\n{line}\n")
    assert "Its time is not understood" in home.told()[0] and not is_woken(home)
    (problem,) = home.space.check().problems
    assert (problem.path, problem.code) == (path, "unknown_time") and "“" in problem.hint
    assert claim_is_refused(home) == "nothing_to_claim"
    home.replace(path, line, "Due: asap")
    assert is_woken(home)


def test_tomorrow_on_a_card_does_not_move_on_with_a_later_edit(home):
    path = home.write("Task Queue/x.md", "# X\n\nTo: Agent B\nStart: tomorrow at 9am\n")
    start = home.space.task_show("x").not_before
    home.append(path, "\nMore.\n")
    os.utime(home.root / path, (later := home.clock() + DAY, later))
    assert home.space.task_show("x").not_before == start


@pytest.mark.parametrize("loses_its_journal", [False, True])
def test_its_agent_is_woken_once_when_its_time_comes(home, loses_its_journal):
    home.configure(wake={B: stand_in(home, "print(notice); space.task_submit(task, token, 'Done.')")})
    task = home.space.task_new("Publish", "user", to=B, at="in 5 hours").id
    assert not is_woken(home)
    home.clock.advance(5 * HOUR - 60)
    assert not is_woken(home)
    if loses_its_journal:
        home.lose_journal()
    home.clock.advance(60)
    assert is_woken(home) and not is_woken(home)
    assert "Its time to start has come" in home.space.task_show(task).log and home.alerts() == []


def test_an_agent_that_finds_a_time_in_its_task_defers_it_and_spends_no_try(home):
    script = "space.task_defer(task, me, 'tonight at 11', reason='As it says.'); print('Later.')"
    day = next_wednesday_at_ten(home)
    clock = f"lambda: time.time() + {home.clock.ahead}"
    home.configure(wake={B: stand_in(home, f"space = Space.open(clock={clock})\n{script}", tries=1)})
    task = home.space.task_new("Publish, but only tonight at 11", "user", to=B).id
    assert is_woken(home)
    assert "Agent B put “Publish, but only tonight at 11” off until Wed" in home.told()[0]
    assert local(home.space.task_show(task).not_before) == day.replace(hour=23)
    assert "Later." in (log := home.space.task_show(task).log) and "lease" not in log
    home.clock.advance(12 * HOUR)
    assert not is_woken(home) and open_numbers(home) == []
    home.configure(wake={B: stand_in(home, "", tries=1)})
    home.clock.advance(HOUR)
    assert is_woken(home)


def test_without_a_date_it_waits_in_silence_until_it_is_released(home):
    task = home.space.task_new("Publish", "user", to=B).id
    token = home.space.task_claim(task, B).token
    assert "put off, without a date" in home.call("task", "defer", task)
    with pytest.raises(RefusedError):
        home.space.task_submit(task, token, "Too late.")
    home.configure(wake={B: stand_in(home, "")})
    home.clock.advance(10 * DAY)
    assert not is_woken(home) and open_numbers(home) == [] and claim_is_refused(home, task) == "not_yet"
    home.space.task_defer(task, "user", "现在")
    assert is_woken(home)


def test_a_new_start_on_its_card_outranks_an_earlier_deferral(home):
    path = home.write("Task Queue/x.md", "# X\n\nTo: Agent B\nStart: 2031-03-01\n")
    assert home.space.task_defer("x", "user", "now").held_back is None
    home.replace(path, "2031-03-01", "2031-04-01")
    assert local(home.space.task_show("x").not_before) == datetime(2031, 4, 1)


def test_an_agent_brings_forward_only_what_it_has_put_off_itself(make_home):
    home = make_home(agents=(A, B, C))
    task = home.space.task_new("Publish", "user", to=B, at="in 5 hours").id
    for when in ("now", "in 2 hours", "in 9 hours"):
        with pytest.raises(RefusedError):
            home.space.task_defer(task, B, when)
    other = home.space.task_new("Test", "user", to=B).id
    with pytest.raises(RefusedError):
        home.space.task_defer(other, C)
    home.space.task_defer(other, B)
    assert home.space.task_defer(other, B, "now").held_back is None


@pytest.mark.parametrize(
    "wish", [{"at": "yesterday"}, {"at": "at 8"}, {"due": "soon"}, {"at": "in 3 days", "due": "tomorrow"}]
)
def test_a_bad_time_is_refused_and_writes_nothing(home, wish):
    with pytest.raises(UsageError):
        home.space.task_new("Publish", "user", **wish)
    assert home.space.task_list().tasks == []


def test_its_project_is_asked_for_at_once_and_not_at_night(home):
    Shop(home), Shop(home, "blog")
    task = home.space.task_new("Publish", "user", to=B, at="in 9 hours").id
    asked = open_numbers(home)
    home.space.task_defer(task, "user", "in 10 hours")
    assert len(asked) == 1 and open_numbers(home) == asked


@pytest.mark.parametrize(("due", "hours"), [("tomorrow at 6pm", 31), ("tomorrow", 23), ("today", 8)])
def test_the_person_is_reminded_once_of_a_due_date_through_its_retries(home, due, hours):
    day = next_wednesday_at_ten(home)
    task = home.space.task_new("Report", "user", due=due)
    if due == "tomorrow":
        assert local(task.due) == day.replace(hour=23, minute=59) + timedelta(1)
    os.utime(home.root / task.path, (home.clock(), home.clock()))
    home.lose_journal()
    home.clock.advance(hours * HOUR - 60)
    assert home.told() and home.alerts() == []
    home.clock.advance(60)
    assert "“Report” is not finished, and is due" in home.told()[0]
    home.space.task_submit(task.id, home.space.task_claim(task.id, B).token, "Done.")
    assert home.space.task_show(home.space.task_reject(task.id, "user", "No.").retry).due == task.due
    home.clock.advance(DAY), home.told()
    assert home.alerts().count("due") == 1


def test_nobody_is_reminded_of_what_is_handed_in_or_was_overdue_at_the_first_scan(home):
    home.write("Task Queue/old.md", "# Old\n\nDue: 2020-01-01\n")
    home.lose_journal()
    task = home.space.task_new("Report", "user").id
    token = home.space.task_claim(task, B).token
    assert home.space.task_amend(task, B, due="in 3 hours").due
    home.space.task_submit(task, token, "Done.")
    home.clock.advance(DAY), home.told()
    assert home.alerts() == []
