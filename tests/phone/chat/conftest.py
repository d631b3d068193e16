import pytest

from tests.support.chats import TelegramApp, WeChatApp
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
