"""Which decision a message is for, and what it says. Whatever is in doubt decides nothing."""

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.chats import WeChatApp
from tests.support.decisions import answer_taken, ask, only_decision, open_numbers, submitted_task
from tests.support.home import A, B
from tests.support.reviews import approve, request
from tests.support.talk import Talk
from tests.support.tasks import mail_of, statuses
from vaultcollab.attention.kinds.permission import ToolCall, open_permission


def pushed_sign_off(home, talk, title="Export"):
    """Its number."""
    (file := home.folder / f"{title}.py").write_bytes(b"x = 1")
    review = approve(home, request(home, [file], to=B, title=title))
    talk.turn()
    return next(each.number for each in home.space.todo().decisions if each.task == review.id)


def pushed_question(home, talk, text="Which encoding?", **details):
    question = ask(home, text, **{"options": [], **details})
    talk.turn()
    return question.number


@pytest.fixture
def stuck(home, talk):
    home.configure(wake={B: stand_in(home, "sys.exit(1)", tries=1)})
    task = home.space.task_new("Export CSV", A, to=B)
    talk.turn()
    run_once(home)
    talk.turn()
    home.ctx.journal.events.take_undispatched()
    assert "Stuck" in talk.say(f"看 {only_decision(home).number}")
    return task


def test_a_yes_that_is_said_twice_signs_once(home, talk):
    first, second = pushed_sign_off(home, talk), pushed_sign_off(home, talk, "Import")
    talk.app.say(f"{first} 同意")
    talk.app.say("同意")
    talk.turn()
    assert open_numbers(home) == [second]


def test_the_same_yes_in_a_second_chat_signs_nothing_more(home, talk):
    with WeChatApp(home.clock).running() as app:
        other = Talk(home, app)
        other.say("todo")
        first, second = pushed_sign_off(home, talk), pushed_sign_off(home, talk, "Import")
        talk.say(f"{first} 同意")
        other.say("同意")
    assert open_numbers(home) == [second]


@pytest.mark.parametrize("words", ["允许", "1", "yes"])
def test_a_yes_for_a_permission_that_has_lapsed_is_told_so_and_goes_nowhere(home, talk, words):
    number = pushed_sign_off(home, talk)
    open_permission(home.ctx, B, ToolCall("Bash", {"command": "make"}, "/work"))
    talk.push()
    talk.turn(60)
    mail = mail_of(home, A) + mail_of(home, B)
    assert "was closed already" in talk.say(words)
    assert open_numbers(home) == [number]
    assert mail_of(home, A) + mail_of(home, B) == mail


def test_a_yes_to_the_bots_reply_signs_nothing(home, talk):
    number = pushed_sign_off(home, talk)
    assert f"“{number} yes”" in talk.say("先别提交，我晚上再看")
    assert talk.say("好的").startswith(f"Did you mean #{number}?")
    assert open_numbers(home) == [number]
    assert "先别提交" in mail_of(home, A)
    assert "no answer to any decision:\n\n  > 好的" in (mail := mail_of(home, A))
    assert "Not an answer: 好的" in mail


def test_the_number_alone_confirms_what_was_meant(home, talk):
    number = pushed_sign_off(home, talk)
    talk.say("todo")
    talk.say("同意")
    assert talk.say(str(number)).startswith("Signed off")


def test_a_number_alone_only_shows_once_anything_has_come_between(home, talk):
    number = pushed_sign_off(home, talk)
    for words in ("todo", "同意", "todo", str(number)):
        talk.say(words)
    assert open_numbers(home) == [number]


def test_showing_a_decision_puts_it_before_the_person_again(home, talk):
    number = pushed_sign_off(home, talk)
    talk.say(f"看 {number}")
    assert talk.say("同意").startswith("Signed off")


def test_a_yes_after_other_news_signs_nothing(home, talk):
    number = pushed_sign_off(home, talk)
    home.space.post("Shall I tidy up?", A, to=B)
    talk.push()
    talk.say("好的")
    assert open_numbers(home) == [number]


def test_a_yes_to_a_task_that_was_given_answers_no_older_question(home, talk):
    number = pushed_question(home, talk)
    talk.say("@Agent A 任务 写文档")
    talk.say("好的")
    assert open_numbers(home) == [number]


@pytest.mark.parametrize("options", [[], ["UTF-8", "GBK"]])
@pytest.mark.parametrize(
    ("words", "agent"),
    [("什么意思？", B), ("why", B), ("这个得问问 Agent A", A), ("Agent A 帮我看看登录", A)],
)
def test_talk_leaves_a_question_open_and_reaches_an_agent(home, talk, words, agent, options):
    number = pushed_question(home, talk, options=options)
    assert f"#{number} is still open" in talk.say(words)
    assert open_numbers(home) == [number]
    assert words in mail_of(home, agent)


def test_words_of_ones_own_need_the_number_where_there_are_options(home, talk):
    number = pushed_question(home, talk, options=["UTF-8", "GBK"])
    talk.say("用 Big5")
    assert open_numbers(home) == [number]
    talk.say(f"{number} 用 Big5")
    assert answer_taken(home, "Which encoding?") == "用 Big5"


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("words", ["No changes needed, ship it", "2 分钟后看", "拒绝访问那个报错修了没"])
def test_words_that_only_begin_like_a_no_are_a_remark(home, talk, words, is_named):
    number = pushed_sign_off(home, talk)
    talk.say(f"{number} {words}" if is_named else words)
    assert open_numbers(home) == [number]
    assert words in mail_of(home, A)


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize("words", ["算了，再试一次", "继续"])
def test_stuck_work_is_neither_cancelled_nor_retried_by_other_words(home, talk, stuck, words, is_named):
    number = only_decision(home).number
    talk.say(f"{number} {words}" if is_named else words)
    assert open_numbers(home) == [number]
    assert statuses(home) == {stuck.id: "open"}


@pytest.mark.parametrize(("words", "status"), [("再试一次", "open"), ("算了", "cancelled")])
def test_stuck_work_takes_its_own_words(home, talk, stuck, words, status):
    talk.say(words)
    assert (open_numbers(home), statuses(home)) == ([], {stuck.id: status})


def test_a_quote_outranks_a_leading_number(home, talk):
    other = pushed_question(home, talk, "Tabs or spaces?")
    pushed_question(home, talk, "How long may it take?")
    talk.say(f"{other} 毫秒", quoting=talk.app.last)
    assert open_numbers(home) == [other]
    assert ask(home, "How long may it take?", options=[]).answer == f"{other} 毫秒"


def test_a_reply_to_an_alert_about_a_decision_is_for_that_decision(home, talk):
    question = ask(home)
    talk.turn()
    home.write(question.path, home.text(question.path).replace("[ ]", "[x]"))
    assert f"#{question.number}" in talk.push().text
    talk.say("2", quoting=talk.app.last)
    assert answer_taken(home) == "GBK"


@pytest.mark.parametrize("words", ["取消 {}", "取消{}", "cancel #{}"])
def test_cancel_before_a_number_cancels_its_task(home, talk, words):
    task, decision = submitted_task(home)
    talk.say(words.format(decision.number))
    assert statuses(home) == {task.id: "cancelled"}


@pytest.mark.parametrize("words", ["{} 没问题，辛苦了", "同意{}"])
def test_a_plain_yes_with_its_number_accepts(home, talk, words):
    task, decision = submitted_task(home)
    talk.say(words.format(decision.number))
    assert statuses(home) == {task.id: "done"}


@pytest.mark.parametrize(
    "words", ["我想想", "等我问下老板", "let me think", "no, wait, I have not looked yet"]
)
def test_asking_for_time_decides_nothing(home, talk, words):
    number = submitted_task(home)[1].number if words.startswith("no") else ask(home).number
    assert "is still open" in talk.say(f"{number} {words}") + "".join(talk.turn())
    assert open_numbers(home) == [number]


def test_a_bare_cancel_is_not_offered_to_an_older_question(home, talk):
    pushed_question(home, talk)
    talk.say("@Agent A hello")
    assert "Nothing was cancelled" in talk.say("取消")


def test_cancel_answers_the_question_that_it_quotes(home, talk):
    task = home.space.task_new("Export CSV", "user", to=B)
    home.space.task_claim(task.id, B)
    pushed_question(home, talk, text := "Also send the mail, 确认还是取消？")
    talk.say("取消", quoting=talk.app.last)
    assert statuses(home) == {task.id: "claimed"}
    assert ask(home, text, options=[]).answer == "取消"


@pytest.mark.parametrize("words", ["Agent B 任务取消", "@Agent B 任务取消", "Agent B task cancelled"])
def test_words_about_a_task_give_none(home, talk, words):
    assert talk.say(words) == "Sent to Agent B."
    assert statuses(home) == {}


def test_go_on_answers_the_question_before_it_and_resumes_nobody(home, talk):
    talk.say("暂停 Agent A")
    pushed_question(home, talk, "要继续吗？")
    talk.say("继续")
    assert ask(home, "要继续吗？", options=[]).answer == "继续"
    assert home.space.check().paused == [A]


@pytest.mark.parametrize("form", ["{} {} 同意", "#{}、#{} 都同意", "{} and {} yes"])
def test_several_numbers_are_each_answered(home, talk, form):
    (_, first), (_, second), (_, third) = (submitted_task(home, title) for title in "abc")
    talk.turn()
    reply = talk.say(form.format(first.number, second.number))
    assert reply.count("Accepted") == 2
    assert open_numbers(home) == [third.number]
