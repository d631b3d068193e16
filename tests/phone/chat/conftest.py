import pytest

from tests.support.chats import TelegramApp, WeChatApp
from tests.support.conversation import Team
from tests.support.talk import Talk


@pytest.fixture
def talk(home):
    with TelegramApp(home.clock).running() as app:
        yield Talk(home, app)
    assert app.violations == []


@pytest.fixture
def wechat(home):
    with WeChatApp(home.clock).running() as app:
        yield Talk(home, app)


@pytest.fixture
def team(talk):
    return Team(talk)


@pytest.fixture(params=["talk", "wechat"])
def chat(request):
    talk = request.getfixturevalue(request.param)
    talk.say("hello")  # or WeChat takes nothing
    return talk
