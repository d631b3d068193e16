"""The phone shows what was written, and a call is allowed only where it was shown exactly."""

import pytest

from tests.support.chats import FeishuApp, NtfyApp
from tests.support.chats.feishu import APP_ID, PERSON, SECRET
from tests.support.decisions import answer_taken, ask
from tests.support.home import B
from tests.support.talk import asked, ruling
from vaultcollab.format.config.model import Channel, ChatService
from vaultcollab.phone.services.chats import connect_chat
from vaultcollab.phone.transport.messages import Message

COMMANDS = [
    "echo `cat token`",
    "rm -rf __pycache__ 旧_报表_1.csv",
    "npm i @codex/sdk <in.txt >/tmp && ls /etc [a](http://b) <b>x</b> **/*.py 😀 @all",
    "cat <<EOF\n# 标题\n\n\n    - a  b\n```\n\\* &amp;\nEOF",
]


@pytest.mark.parametrize("chat", ["wechat", "talk"])
def test_a_call_is_shown_as_it_will_run_and_a_quote_of_it_grants_it(request, chat):
    talk = request.getfixturevalue(chat)
    talk.say("todo")
    for command in COMMANDS:
        decision = asked(talk, command)
        push = talk.push()
        assert push.text.startswith(f"#{decision.number} Agent B asks to use Bash\n{command}\n📁 C:\\work\n")
        assert push.live == ()
        assert f"\n{command}\n📁 C:\\work" in talk.say(f"看 {decision.number}")
        talk.say("允许", quoting=push)
        assert ruling(talk, decision) is True
    assert talk.app.violations == []


def test_feishu_shows_text_as_it_is():
    with FeishuApp().running() as app:
        token = f"{APP_ID}:{SECRET}"
        chat = connect_chat(Channel("f", app.server, chat=ChatService.FEISHU, token=token, person=PERSON))
        for command in COMMANDS:
            chat.send(Message("Title", command))
            assert app.last.text == f"Title\n{command}"


@pytest.mark.slow
def test_ntfy_shows_text_as_it_is(home):
    with NtfyApp().running() as app:
        app.pair(home)
        connect_chat(home.ctx.config.channels["ntfy"]).send(Message("Title", text := "\n".join(COMMANDS)))
        assert app.last.text == f"Title\n{text}"


def test_a_call_with_an_invisible_character_can_only_be_refused(talk):
    decision = asked(talk, "rm a\u202etxt.b")
    push = talk.push()
    assert (r"rm a\u202etxt.b" in push.text, list(push.buttons)) == (True, ["refuse"])
    talk.say(f"{decision.number} yes")
    assert ruling(talk, decision) is None


def test_a_call_that_wechat_may_have_dropped_cannot_be_allowed(wechat):
    wechat.say("todo")
    wechat.app.is_muted = True
    decision = asked(wechat)
    wechat.turn()
    wechat.app.is_muted = False
    assert "has not had all of" in wechat.say(f"{decision.number} yes")
    assert ruling(wechat, decision) is None


def test_two_calls_in_one_reply_keep_the_lines_that_they_share(talk):
    first, second = (asked(talk, f"cd src\nmake {name}\nmake {name}") for name in "ab")
    talk.turn()
    assert talk.say(f"{first.number} {second.number}").count("cd src\nmake") == 2


def test_titles_options_and_replies_read_as_written_and_quoted_text_finds_its_decision(home, wechat):
    wechat.say("todo")
    question = "删掉 order_item_id 吗？"
    ask(home, question, options=["*.py 和 *.js", "__init__"])
    push = wechat.push()
    assert f"{question}\n1 *.py 和 *.js  2 __init__" in push.text
    wechat.say("todo")
    assert "B: __init__ (" in wechat.say("2", quoted_item={"text_item": {"text": push.source}})
    assert home.space.ask(question, B, options=["*.py 和 *.js", "__init__"]).answer == "__init__"


def test_what_escaping_adds_stays_within_the_size_and_no_reply_is_lost(home, wechat):
    wechat.say("todo")
    for number in range(20):
        wechat.app.say(f"@Agent B task {number} {'a_b c ' * 9}")
    replies = "\n".join(wechat.turn())
    assert replies.count("a_b c " * 8) == 20
    ask(home)
    for number in range(30):
        home.space.post(f"{number} {'a_b c ' * 80}", B)
    wechat.turn()
    assert 1500 < max(len(message.source) for message in wechat.app.messages) <= 1800
    wechat.say("2", quoting=wechat.app.last)
    assert answer_taken(home) == "GBK"
