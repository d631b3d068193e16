from itertools import pairwise

import pytest
import yaml

from tests.support.chats import WeChatApp
from tests.support.decisions import answer_taken, ask, open_numbers, submitted_task
from tests.support.home import A
from tests.support.tasks import statuses
from vaultcollab.phone.services.chats import chat_key, connect_chat
from vaultcollab.phone.transport.messages import Heard


def add_phone(home, phone):
    home.configure(channels=yaml.safe_load(home.config.read_bytes())["channels"] | {"phone": phone.url})


def last_error(home):
    return home.space.status().channels["wechat"].last_error


def test_nothing_is_sent_before_the_person_writes_and_then_the_greeting_comes(wechat):
    assert not wechat.app.paired.greeted
    assert wechat.turn() == []
    assert wechat.say("帮助").startswith("vaultcollab is paired")
    assert wechat.app.violations == []


def test_a_dictated_answer(home, wechat):
    wechat.say("todo")
    ask(home)
    wechat.push()
    wechat.app.dictate("GBK。")
    wechat.turn()
    assert answer_taken(home) == "GBK"


def test_sends_are_kept_back_for_decisions_and_the_last_says_how_to_go_on(home, wechat):
    wechat.say("todo")
    for number in range(12):
        home.space.post(f"News {number}", A)
        wechat.turn(600)
    assert len(wechat.app.messages) == 5
    assert "Only decisions come from now on" in wechat.app.last.text
    for number in range(6):
        ask(home, f"Question {number}?")
        wechat.turn()
    assert "Question 3?" in wechat.app.last.text
    assert "Any reply opens it again" in wechat.app.last.text

    wechat.app.say("todo")
    _, digest = wechat.turn()
    assert all(f"Question {number}?" in digest for number in (4, 5))
    assert wechat.app.violations == []


def test_after_a_refusal_it_holds_tells_the_other_channels_and_then_catches_up(home, wechat, phone):
    add_phone(home, phone)
    wechat.say("todo")
    wechat.app.sends_left = 0
    number = ask(home).number
    for _ in range(3):
        home.space.post("News", A)
        wechat.turn(600)
    assert wechat.app.violations == ["allowance"]
    assert len(phone.heard(f"#{number} cannot be sent to wechat")) == 1
    assert "until you write" in last_error(home)

    wechat.app.say("todo")
    assert len(wechat.turn()) == 2
    assert home.space.status().channels["wechat"].pending == 0
    assert last_error(home) is None


def test_a_day_after_the_last_message_nothing_is_tried(home, wechat):
    wechat.say("todo")
    home.clock.advance(20 * 3600)
    home.space.post("News", A)
    assert "Any reply keeps them coming" in wechat.push().text
    home.clock.advance(5 * 3600)
    ask(home)
    assert wechat.turn() == []
    assert not home.space.channel_test().ok
    assert wechat.app.violations == []


def test_an_unconfirmed_decision_is_told_elsewhere_takes_no_bare_yes_and_comes_again(home, wechat, phone):
    add_phone(home, phone)
    wechat.say("todo")
    wechat.app.is_muted = True
    task, decision = submitted_task(home)
    wechat.turn()
    assert phone.heard(f"#{decision.number} may not have reached wechat")
    assert "not confirmed" in last_error(home)
    wechat.app.is_muted = False
    assert wechat.say("ok").startswith("Did you mean")
    assert statuses(home) == {task.id: "submitted"}
    assert wechat.app.last.text.startswith(f"#{decision.number} Please accept")


def test_an_expired_login_is_told_once_and_pairing_again_mends_it(home, wechat, phone):
    add_phone(home, phone)
    wechat.say("@Agent B task Export CSV")
    wechat.app.bot_token = "a-new-token"
    number = ask(home).number
    for _ in range(3):
        wechat.turn(600)
    assert len(phone.heard("login has expired")) == 1
    assert "pair wechat" in home.call("doctor")
    wechat.app.pair(home)
    wechat.app.say(f"{number} 2")
    wechat.turn()
    assert open_numbers(home) == []
    assert len(statuses(home)) == 1
    assert last_error(home) is None


def test_after_a_lost_journal_old_messages_are_not_acted_on_again(home, wechat):
    wechat.say("@Agent B task Export CSV", ago=600)
    home.lose_journal()
    assert "Send again any that got no reply" in wechat.turn()[0]
    assert len(statuses(home)) == 1


def test_anything_that_is_sent_to_open_the_allowance_signs_nothing(home, wechat):
    wechat.say("todo")
    home.clock.advance(20 * 3600)
    task, _ = submitted_task(home)
    assert "Any reply" in wechat.push().text
    assert wechat.say("1").startswith("Did you mean")
    assert statuses(home) == {task.id: "submitted"}


def test_its_token_is_masked_when_it_is_pasted_into_another_chat(home, wechat, talk):
    talk.say(f"@Agent B here: {wechat.app.bot_token}")
    assert not any(wechat.app.bot_token in file.read_text("utf-8") for file in home.root.rglob("*.md"))


def test_sends_are_seconds_apart(home, wechat):
    wechat.say("todo")
    ask(home)
    for _ in range(10):
        wechat.app.say("help")
        wechat.app.say("todo")
    assert len(wechat.turn()) > 3
    assert min(later - earlier for earlier, later in pairwise(wechat.app.tries)) >= 2
    assert wechat.app.violations == []


@pytest.mark.parametrize("has_lifted", [True, False])
def test_a_refusal_is_tried_once_more_after_an_hour(home, wechat, has_lifted):
    wechat.say("todo")
    wechat.app.throttled_until = home.clock() + (3600 if has_lifted else 7200)
    ask(home)
    for seconds in (3, 3500):
        wechat.turn(seconds)
    assert len(wechat.app.tries) == 2
    for seconds in (100, 3600, 3600):
        wechat.turn(seconds)
    assert len(wechat.app.tries) == 3
    assert (bool(wechat.app.heard("UTF-8 or GBK?")), last_error(home) is None) == (has_lifted, has_lifted)


def test_it_announces_its_start_obeys_the_polls_length_and_takes_a_timeout_for_no_news(
    home, wechat, monkeypatch
):
    chat, app = connect_chat(home.ctx.config.channels["wechat"]), wechat.app
    app.poll_ms = 10
    chat.listen("")
    monkeypatch.setattr("vaultcollab.phone.services.wechat.chat._GRACE", 0.1)
    app.hold = 30
    app.on_getupdates = lambda **_: app.changed.wait_for(lambda: not app.hold, 30) or app.refuse("waited", {})
    assert chat.listen("7") == Heard([], "7")
    assert (app.starts, app.violations) == (1, [])


def test_a_failed_announcement_is_harmless(wechat):
    wechat.app.on_notifystart = lambda: {"ret": -1}
    assert "Nothing needs you" in wechat.say("todo")


def test_pairing_again_when_it_is_bound_here_changes_nothing(home, wechat):
    wechat.say("todo")
    channel = home.ctx.config.channels["wechat"]
    before = home.ctx.journal.chats.get(chat_key(channel))
    with WeChatApp(home.clock).running() as entrance:  # the login has named another server
        entrance.logins = ["binded_redirect"]
        assert entrance.pair(home).paired.greeted
    assert home.ctx.config.channels["wechat"] == channel
    assert home.ctx.journal.chats.get(chat_key(channel)) == before
    assert before.cursor and before.context


@pytest.mark.parametrize("precision", [1, 1000])
def test_a_quote_that_has_only_a_time_finds_its_push(home, wechat, precision):
    wechat.say("todo")
    for number in range(3):
        ask(home, f"Question {number}?")
        wechat.turn(0)
    (push,) = wechat.app.heard("Question 1?")
    wechat.say("2", quoted_item={"type": 8, "create_time_ms": int(push.at * 1000) // precision * precision})
    assert answer_taken(home, "Question 1?") == "GBK"
    assert len(open_numbers(home)) == 2


@pytest.mark.parametrize("quoted", ["nothing of ours", "the person's own message"])
def test_a_time_that_names_no_one_push_decides_nothing(home, wechat, quoted):
    wechat.say("todo")
    task, _ = submitted_task(home)
    push = wechat.push()
    if quoted == "the person's own message":
        wechat.say("help", ago=home.clock() - push.at)
    moment = int(push.at) - 1000 * (quoted == "nothing of ours")
    assert wechat.say("同意", quoted_item={"create_time_ms": moment * 1000}).startswith("Did you mean")
    assert statuses(home) == {task.id: "submitted"}
