"""Schedules: who may make one, and what each of its times opens."""

import os
import shutil
from datetime import timedelta

import pytest

from tests.support.decisions import only_decision, open_numbers
from tests.support.home import A, B
from tests.support.projects import Shop
from tests.support.schedules import DAY, HOUR, finish, local, next_wednesday_at_ten, opened, schedule
from vaultcollab import RefusedError, UsageError
from vaultcollab.store.journal.waking import RunRow

CARD = "# News\n\nTo: Agent B\nRepeat: every 2 hours\n\nSend me the news.\n"


def states(home):
    return [each.state for each in home.space.schedule_list().schedules]


def test_it_is_echoed_listed_and_never_handed_out(home):
    day = next_wednesday_at_ten(home)
    made = schedule(home, "每个工作日早上8点")
    assert [local(each) - day for each in made.upcoming] == [timedelta(days, -7200) for days in (1, 2, 5)]
    (listed,) = home.space.schedule_list().schedules
    assert (listed.id, listed.title, listed.rule, listed.next) == (
        made.id,
        "News",
        "每个工作日早上8点",
        made.upcoming[0],
    )
    assert home.space.task_list().tasks == [] and home.unread(B) == []
    for name in (None, made.id):
        with pytest.raises(RefusedError):
            home.space.task_claim(name, B)
    assert [each.title for each in home.space.check().upcoming] == ["News"]


def test_the_commands(home):
    made = home.call("task", "new", "News", "--as", "user", "--to", B, "--every", "every day at 8am")
    assert "Next: " in made and "08:00, then" in made
    assert "It is paused." in home.call("schedule", "pause", "News")
    assert home.call("schedule", "list", "--json")["schedules"][0]["next"] is None
    assert "08:00" in home.call("schedule", "resume", "News")
    home.call("schedule", "remove", "News")
    assert "There is no schedule" in home.call("schedule", "list")
    assert "is no schedule" in home.call(
        "schedule", "pause", home.space.task_new("Plain", "user").id, status=2
    )


@pytest.mark.parametrize("rule", ["every minute", "每年2月30日", "now and then", "tomorrow"])
def test_a_bad_rule_is_refused_and_writes_nothing(home, rule):
    with pytest.raises(UsageError):
        schedule(home, rule)
    assert list((home.root / "Task Queue").glob("T-*")) == []


def test_each_time_opens_one_ordinary_task_whose_result_comes_whole_and_needs_no_yes(home):
    made = schedule(home, body="Status: done\nSend me the news.", priority="high")
    home.told()
    home.clock.advance(2 * HOUR)
    assert home.told() == []
    (task,) = opened(home)
    assert (task.status, task.to, task.sender, task.priority, task.from_schedule) == (
        "open",
        [B],
        "user",
        "P1",
        made.id,
    )
    assert "Send me the news." in home.space.task_show(task.id).card and home.unread(B) == [task.path]
    finish(home, task, "Headline. " * 150 + "The end.")
    (push,) = home.told()
    assert push.startswith("» Agent B: News (") and "The end." in push
    assert (opened(home)[0].status, open_numbers(home)) == ("done", [])
    assert "[ ]" not in home.space.task_show(task.id).log


def test_in_a_project_only_what_is_to_land_needs_a_yes(home):
    shop = Shop(home)
    schedule(home)
    home.told()
    home.clock.advance(2 * HOUR)
    shop.do(opened(home)[0].id, {}, text="Nothing to mend.")
    assert "Nothing to mend." in home.told()[0] and open_numbers(home) == []
    home.clock.advance(2 * HOUR)
    (task,) = (each for each in opened(home) if each.status == "open")
    shop.do(task.id, {"fix.py": "x = 1\n"})
    assert shop.answer(task.id).landed == shop.tip()


def test_among_several_projects_nobody_is_asked_for_one(home):
    Shop(home), Shop(home, "blog")
    schedule(home), schedule(home, title="Check the blog")
    home.clock.advance(2 * HOUR)
    assert ([task.project for task in opened(home)], open_numbers(home)) == (["blog", None], [])


def test_after_a_sleep_what_was_missed_runs_once(home):
    schedule(home, "every 5 minutes")
    home.clock.advance(300 * DAY)
    assert len(opened(home)) == 1
    assert local(home.space.schedule_list().schedules[0].next).timestamp() > home.clock()


def test_while_the_last_is_unfinished_the_next_are_skipped_and_that_is_told_once(home):
    schedule(home)
    for _ in range(4):
        home.clock.advance(2 * HOUR), home.told()
    (task,) = opened(home)
    assert home.alerts().count("skipped") == 1
    finish(home, task)
    assert len(opened(home)) == 1
    home.clock.advance(2 * HOUR)
    assert len(opened(home)) == 2


def test_a_task_that_was_deleted_is_not_opened_again_after_a_lost_journal(home):
    schedule(home)
    home.clock.advance(2 * HOUR)
    shutil.rmtree((home.root / opened(home)[0].path).parent)
    home.lose_journal()
    assert (opened(home), open_numbers(home), states(home)) == ([], [], ["active"])


@pytest.mark.parametrize("how", ["command", "card"])
def test_a_pause_is_not_caught_up(home, how):
    path = home.write("Task Queue/news.md", CARD)
    assert states(home) == ["active"]
    home.space.schedule_pause("News") if how == "command" else home.replace(
        path, "To:", "Status: paused\nTo:"
    )
    home.clock.advance(5 * HOUR)
    assert (opened(home), states(home)) == ([], ["paused"])
    if how == "command":
        home.space.schedule_resume("News")
    else:
        home.replace(path, "Status: paused\n", "")
        os.utime(home.root / path, (home.clock(), home.clock()))
    assert (opened(home), states(home)) == ([], ["active"])
    home.clock.advance(HOUR)
    assert len(opened(home)) == 1


def test_with_a_start_it_begins_then(home):
    day = next_wednesday_at_ten(home)
    made = schedule(home, "every 2 days at 8am", at="next Monday")
    assert local(made.next) == day.replace(hour=8) + timedelta(5)
    home.clock.advance(4 * DAY)
    assert opened(home) == []
    home.clock.advance(DAY)
    assert len(opened(home)) == 1


def test_it_is_edited_and_renamed_as_a_note(home):
    path = home.write("Task Queue/news.md", CARD)
    assert "“News” is scheduled" in (told := home.told()[0]) and "Next: " in told
    home.clock.advance(2 * HOUR)
    finish(home, opened(home)[0])
    (home.root / path).rename(home.root / (path := "Task Queue/briefing.md"))
    home.replace(path, "the news", "the weather")
    assert len(opened(home)) == 1
    home.replace(path, "every 2 hours", "every 6 hours")
    home.told()
    home.clock.advance(2 * HOUR)
    assert len(opened(home)) == 1
    home.clock.advance(3 * HOUR)
    (second,) = (task for task in opened(home) if task.status == "open")
    assert "the weather" in home.space.task_show(second.id).card and open_numbers(home) == []
    home.replace(path, "To:", "Status: cancelled\nTo:")
    assert states(home) == []


def test_a_note_as_tasknotes_writes_it(home):
    header = "title: Review\nstatus: open\nscheduled: 2031-03-03T07:30\ntags: [task]\nassignee: Agent B\n"
    rule = "recurrence: DTSTART:20310303T073000Z;FREQ=WEEKLY;BYDAY=MO\ncomplete_instances: []\n"
    home.write("Task Queue/Review.md", f"---\n{header}{rule}---\n")
    assert [f"{local(each):%m-%d %H:%M}" for each in home.space.schedule_list().schedules[0].upcoming] == [
        "03-03 07:30",
        "03-10 07:30",
        "03-17 07:30",
    ]


def wish_by(how, home):
    if how == "an agent's command":
        home.space.task_new("News", B, every="every 2 hours")
    elif how == "an agent's command in the person's name":
        home.space.report_use(B)
        schedule(home)
        home.reopen()
    elif how == "an agent's card":
        home.write("Task Queue/news.md", CARD.replace("To:", "From: Agent A\nTo:"))
    elif how == "a card typed during a run":
        home.ctx.journal.waking.put_run(RunRow("run", A, "thread", home.clock() - 5, home.clock() + 5))
        home.write("Task Queue/news.md", CARD)
    else:
        home.write("Task Queue/news.md", CARD)
        home.lose_journal()


@pytest.mark.parametrize("answer", ["yes", "no"])
@pytest.mark.parametrize(
    "how",
    [
        "an agent's command",
        "an agent's command in the person's name",
        "an agent's card",
        "a card typed during a run",
        "a first scan",
    ],
)
def test_any_other_waits_for_the_persons_yes(home, how, answer):
    wish_by(how, home)
    decision = only_decision(home)
    assert decision.kind == "confirm" and "every 2 hours, for Agent B\nNext: " in decision.text
    home.clock.advance(40 * DAY), home.told()
    assert (opened(home), states(home), home.unread(B)) == ([], ["unconfirmed"], home.unread(A))
    home.space.answer(decision.number, answer)
    assert opened(home) == []
    home.clock.advance(2 * HOUR)
    assert len(opened(home)) == (answer == "yes")


def test_a_yes_is_not_for_what_the_card_has_become_since(home):
    made = home.space.task_new("News", B, every="every day")
    number = only_decision(home).number
    home.replace(made.path, "every day", "every 5 minutes")
    with pytest.raises(RefusedError):
        home.space.answer(number, "yes")
    assert "every 5 minutes" in only_decision(home).text and states(home) == ["unconfirmed"]


def test_the_holder_of_a_task_that_is_to_repeat_makes_a_schedule_of_it_with_one_question(home):
    task = home.space.task_new("Every Friday before I leave, write the report", "user", to=B).id
    home.space.task_claim(task, B)
    assert home.space.task_amend(task, B, title="Report", every="every Friday at 5pm").state == "unconfirmed"
    assert home.space.task_list().tasks == []
    assert "17:00" in home.space.answer(only_decision(home).number, "yes").news
    home.clock.advance(8 * DAY)
    assert [task.title[:8] for task in opened(home)] == ["Report ("]


@pytest.mark.parametrize(("answer", "rule"), [("yes", "every 6 hours"), ("no", "every 2 hours")])
def test_a_no_to_a_new_rule_puts_the_old_one_back(home, answer, rule):
    made = schedule(home)
    home.ctx.journal.waking.put_run(RunRow("run", A, "thread", home.clock() - 5, home.clock() + 5))
    home.replace(made.path, "every 2 hours", "every 6 hours")
    decision = only_decision(home)
    assert "A no puts “every 2 hours” back." in decision.text
    home.space.schedule_pause(made.id), home.space.schedule_resume(made.id)
    assert home.space.answer(only_decision(home).number, answer).number == decision.number
    home.lose_journal()
    (listed,) = home.space.schedule_list().schedules
    assert (listed.rule, listed.state, open_numbers(home)) == (rule, "active", [])


def test_an_agent_needs_a_yes_for_a_new_rule_of_its_own_schedule_too(home):
    made = home.space.task_new("News", B, every="every day")
    home.space.answer(only_decision(home).number, "yes")
    home.space.task_amend(made.id, B, every="every 5 minutes")
    assert states(home) == ["unconfirmed"] and "every 5 minutes" in only_decision(home).text


def test_the_person_changes_a_rule_by_command(home):
    schedule(home)
    assert "08:30" in home.call("task", "amend", "News", "--every", "每天早上8点半")
    assert (states(home), open_numbers(home)) == (["active"], [])


def test_an_agent_neither_pauses_nor_removes_the_persons(home):
    made = schedule(home)
    for verb in (home.space.schedule_pause, home.space.schedule_remove):
        with pytest.raises(RefusedError):
            verb(made.id, B)
    assert states(home) == ["active"]


def test_a_clock_that_was_years_ahead_does_not_stall_it(home):
    schedule(home)
    home.clock.advance(1000 * DAY)
    shutil.rmtree((home.root / opened(home)[0].path).parent)
    home.clock.advance(2 * HOUR - 1000 * DAY)
    assert len(opened(home)) == 1
