"""A chat service is one folder, and one name in the configuration's list."""

import json
import re
import sys
from enum import StrEnum
from pathlib import Path

import pytest

from tests.support.chats.base import ChatApp, Sent
from tests.support.decisions import answer_taken, ask
from tests.support.needs import PROJECT
from tests.support.talk import Talk
from vaultcollab import UsageError
from vaultcollab.format.config import load, values
from vaultcollab.format.config.model import Channel, ChatService
from vaultcollab.phone import services
from vaultcollab.phone.services.chats import chat_key, chat_service_named


class PigeonApp(ChatApp):
    service, token = "pigeon", "coo-coo"

    def __init__(self, clock):
        super().__init__(clock)
        self.written = []

    def answer(self, path, headers, body):
        fields = json.loads(body)
        if path == "/receive":
            return 200, {"messages": self.written[int(fields["after"] or 0) :]}
        self.messages.append(Sent(str(next(self.ids)), fields["text"]))
        return 200, {"id": self.last.id}

    def accept(self, invitation):
        self.say(invitation.code)

    def say(self, text):
        self.written.append({"id": len(self.written) + 1, "from": "me", "text": text})


@pytest.fixture
def with_a_fifth_service(monkeypatch):
    """As if `pigeon/` lay among the services, and `ChatService` had a line for it."""
    monkeypatch.setattr(services, "__path__", [*services.__path__, str(Path(__file__).parent)])
    longer = StrEnum("ChatService", [*ChatService.__members__, "PIGEON"])
    for name, module in list(sys.modules.items()):
        if name.startswith("vaultcollab.") and vars(module).get("ChatService") is ChatService:
            monkeypatch.setattr(module, "ChatService", longer)
    monkeypatch.setitem(load.CHANNEL_KEYS, "chat", values.one_of(longer))


def test_a_fifth_service_is_offered_paired_and_answered_in(home, with_a_fifth_service):
    assert home.space.chat_services()[-1] == chat_service_named("鸽子") == "pigeon"
    with PigeonApp(home.clock).running() as app:
        talk = Talk(home, app)
        assert app.paired.greeted and app.heard("is paired")
        ask(home)
        assert "UTF-8 or GBK?" in talk.push().text
        assert talk.say("2").startswith("Answered")
    assert answer_taken(home) == "GBK"
    assert [channel.service for channel in home.space.channel_list().channels] == ["Pigeon"]


def test_no_code_compares_with_the_name_of_a_service():
    names = "|".join(ChatService)
    comparison = re.compile(rf"""(is|is not|[=!]=|case|in) \(?(ChatService\.|"({names})")""")
    files = (PROJECT / "vaultcollab").rglob("*.py")
    assert [file.name for file in files if comparison.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("given", "name"), [("微信", "wechat"), (" WeiXin", "wechat"), ("飞书", "feishu"), ("Lark", "feishu")]
)
def test_a_service_has_other_names(given, name):
    assert chat_service_named(given) == name


def test_only_telegram_asks_for_anything_before_pairing(home):
    prompts = {name: home.space.pairing_prompts(name) for name in home.space.chat_services()}
    assert [name for name, each in prompts.items() if each.token or each.proxy] == ["telegram"]
    assert "@BotFather" in prompts["telegram"].token and "proxy" in prompts["telegram"].proxy
    with pytest.raises(UsageError, match="telegram"):
        home.space.pairing_prompts("telegarm")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("wechat", "2744ccd10c7533bd"),
        ("telegram", "2798d7965d0f976b"),
        ("feishu", "2798d7965d0f976b"),
        ("ntfy", "2798d7965d0f976b"),
    ],
)
def test_a_chat_keeps_the_key_under_which_journals_have_stored_it(name, key):
    channel = Channel("any", "https://chat.invalid", chat=ChatService(name), token="t0ken", person="me")
    assert chat_key(channel) == key
