"""Tasks for later and schedules, from the phone."""

import re

import pytest

from tests.support.decisions import ask, open_numbers
from tests.support.home import A, B
from tests.support.pictures import png
from tests.support.projects import Shop
from tests.support.schedules import DAY, HOUR, finish, local, next_wednesday_at_ten, opened, schedule


@pytest.fixture
def day(home):
    return next_wednesday_at_ten(home)


def state(home):
    return [each.state for each in home.space.schedule_list().schedules]


@pytest.mark.parametrize(
    "words", ["books: tonight at 11 publish it", "今晚11点 books: publish it", "books 23点 publish it"]
)
def test_a_time_that_opens_a_task_is_its_start(home, day, talk, words):
    Shop(home), Shop(home, "blog")
    said = talk.say(f"@Agent B task {words}")
    assert re.fullmatch(r"Given to Agent B \(books\): publish it\nIt starts on Wed \d+ \w+ 23:00\.", said)
    assert local(home.space.task_list().tasks[0].not_before) == day.replace(hour=23)


def test_a_due_date_is_noted_and_is_named_when_the_task_is_put_off(home, day, talk):
    assert re.fullmatch(
        r"Given to Agent B: 周五之前 做完对账单\nIt is due by Fri .* 23:59\.",
        talk.say("@Agent B 任务 周五之前 做完对账单"),
    )
    assert re.search(r"starts on Mon .* 09:00\.\nIt is due by Fri", talk.say("推迟 对账单 到下周一"))


def test_a_stop_that_quotes_a_schedule_pauses_that_too(home, talk):
    talk.say("@Agent B task every day at 8am back it up")
    assert "It is paused." in talk.say("这个先暂停", quoting=talk.app.last)
    assert (state(home), home.space.check().paused) == (["paused"], [A, B])


def test_a_stop_word_within_it_pauses_nobody(home, day, talk):
    assert "23:00" in talk.say("@Agent B 任务 今晚11点再发布，现在别动")
    assert home.space.check().paused == []


def test_tonight_is_the_night_on_which_it_was_written(home, day, talk):
    talk.app.say("@Agent B task tonight at 11 publish it")
    assert talk.turn(20 * HOUR) == ["Given to Agent B: publish it"]
    assert home.space.task_claim(None, B).title == "publish it"


@pytest.mark.parametrize(
    "words",
    ["明天3点 发布", "今天早上8点 发布", "每分钟 看一眼", "每逢节假日 发简报", "每天8点 除了周末 发简报"],
)
def test_one_that_is_not_plain_is_refused_with_an_example(home, day, talk, words):
    said = talk.say(f"@Agent B 任务 {words}")
    assert said.startswith("That was not done.") and "“" in said.split("\n")[1]
    assert home.space.task_list().tasks == [] == state(home)


def test_a_rule_makes_a_schedule_whose_result_comes_alone_with_its_files(home, day, chat):
    chat.say("hello")
    said = chat.say("@Agent B 任务 每个工作日早上8点 发我一份 AI 新闻简报")
    assert re.fullmatch(
        r"Scheduled for Agent B: 发我一份 AI 新闻简报\nNext: Thu .* Fri .* Mon .* 08:00", said
    )
    assert chat.turn(22 * HOUR) == []
    home.space.post("Something else", A)
    home.write("chart.png", png())
    finish(home, opened(home)[0], "新闻。" * 250 + "完。\n\n![[chart.png]]")
    texts = chat.turn()
    assert "完。" in texts[0] and "Something else" not in texts[0]
    chat.turn(HOUR)
    assert [file.data for file in chat.app.files] == [png()] and open_numbers(home) == []


def test_schedules_are_listed_paused_resumed_and_removed(home, talk):
    assert "Nothing is scheduled" in talk.say("定时任务")
    schedule(home, title="AI 新闻简报")
    home.space.task_defer(home.space.task_new("Publish", "user").id, "user")
    assert re.match(
        r"• AI 新闻简报 · every 2 hours · Agent B\n  Next: .*\n• “Publish” is put off", talk.say("定时")
    )
    assert talk.say("暂停 简报") == "“AI 新闻简报”: It is paused."
    assert (state(home), home.space.check().paused) == (["paused"], [])
    assert "Next: " in talk.say("恢复 简报") and state(home) == ["active"]
    assert "It is paused." in talk.say("先把简报停了")
    assert talk.say("取消 简报").startswith("Cancelled") and state(home) == []


@pytest.mark.parametrize(
    ("words", "left"), [("pause", ["active"]), ("暂停定时任务", ["paused"]), ("删掉", [])]
)
def test_a_quote_of_a_result_names_its_schedule_but_a_bare_stop_is_still_a_stop(home, talk, words, left):
    schedule(home)
    talk.turn(2 * HOUR)
    finish(home, opened(home)[0])
    talk.say(words, quoting=talk.push())
    assert (state(home), bool(home.space.check().paused)) == (left, words == "pause")


@pytest.mark.parametrize("words", ["暂停 Agent B", "暂停 发布网站"])
def test_a_schedules_title_takes_no_stop_from_an_agent(home, talk, words):
    schedule(home, title="Agent B 发布网站")
    home.space.task_claim(home.space.task_new("发布网站的新首页", "user").id, B)
    talk.say(words)
    assert B in home.space.check().paused and state(home) == ["active"]


@pytest.mark.parametrize(
    ("words", "hour"),
    [
        ("推迟 导出 到今晚8点", 20),
        ("把导出账单推迟到今晚8点", 20),
        ("defer 导出账单 until tonight at 8", 20),
        ("搁置 导出", None),
        ("导出账单先搁置吧", None),
    ],
)
def test_a_task_is_put_off_and_released_by_its_title(home, day, talk, words, hour):
    task = home.space.task_new("导出账单", "user", to=B).id
    home.space.task_claim(task, B)
    talk.turn()
    assert talk.say(words).startswith("“导出账单”")
    shown = home.space.task_show(task)
    assert shown.held_back and (shown.not_before and local(shown.not_before).hour) == hour
    assert talk.say("开始 导出") == "“导出账单” can start now."
    assert home.space.task_claim(None, B).id == task


def test_or_by_a_quote_unless_that_asks_something(home, day, talk):
    talk.say("@Agent B task Export")
    assert "starts on Thu" in talk.say("推迟到明天", quoting=talk.app.last)
    talk.say("现在开始", quoting=talk.app.last)
    task = home.space.task_claim(None, B).id
    ask(home, "When shall it go out", options=[], task=task)
    assert talk.say("推迟到明天", quoting=talk.push()).startswith("Answered")


@pytest.mark.parametrize(
    "words", ["先搁置", "推迟一下那个导出", "开始写吧", "删除 export.py 里的注释", "start the server"]
)
def test_such_words_that_name_nothing_are_talk(home, talk, team, words):
    home.space.task_new("导出账单", "user", to=B)
    assert talk.say(words).startswith("Sent to")


def test_an_agent_puts_a_task_off_for_the_person_and_releases_it(home, day, talk, team):
    task = home.space.task_new("Export", "user", to=A, at="in 9 hours").id
    talk.say("Agent B 那个导出现在就做吧")
    said = team.reply(B, f"space.task_defer({task!r}, me, 'now'); print('OK.')")
    assert said == ["“Export” can start now.", "Agent B: OK."] and "starts " in team.notice
    assert team.run(A)


def test_an_agent_that_is_asked_for_a_schedule_needs_one_yes(home, day, talk, team):
    talk.say("每天早上8点发我简报")
    (asked,) = team.reply(A, "space.task_new('简报', me, every='每天早上8点'); print('I have asked.')")
    assert re.match(r"#\d+ Schedule “简报”\?", asked) and "Next: Thu" in asked
    assert re.fullmatch(r"Scheduled: 简报 \(#\d+\)\nNext: Thu .*", talk.say("好"))
    assert not team.run(A)
    talk.turn(DAY)
    assert talk.turn() == [] and team.reply(A, "space.task_submit(task, token, 'All quiet.')")[0].count(
        "All quiet."
    )
