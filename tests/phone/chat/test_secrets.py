"""A channel's secrets are masked alike on their way in and on their way out."""

import pytest
import yaml

from tests.support.home import A, B

TOKEN, KEY = "plain+words/only", "ab12cd34ef56gh78"


@pytest.fixture
def with_more_channels(home, talk, phone, dead_port, monkeypatch):
    monkeypatch.setenv("BOT", f"7:{TOKEN}")
    server = f"http://127.0.0.1:{dead_port}"
    more = {
        "bot": {"chat": "telegram", "url": server, "token": "${BOT}", "person": "1"},
        "topics": {"chat": "ntfy", "url": server, "person": "to-me", "replies": "by-me-alone"},
        "hook": f"{phone.url}{KEY}",
    }
    home.configure(channels=yaml.safe_load(home.config.read_bytes())["channels"] | more)


def test_none_reaches_the_vault_from_a_chat(home, talk, with_more_channels):
    talk.say(f"@Agent B try {TOKEN} and to-me and by-me-alone and {KEY}")
    notes = "".join(file.read_text("utf-8") for file in home.root.rglob("*.md"))
    assert "try ••• and ••• and ••• and •••" in notes
    assert [secret for secret in (TOKEN, "to-me", "by-me", KEY) if secret in notes] == []


def test_none_reaches_a_phone_from_a_note(home, talk, with_more_channels):
    home.space.post(f"News\n\ntry {TOKEN} and by-me-alone and {KEY}", A, to=B)
    assert "try ••• and ••• and •••" in talk.push().text


def test_a_short_topic_garbles_no_push(home, talk, with_more_channels):
    home.space.post("News\n\nthe back-to-menu button", A, to=B)
    assert "back-to-menu" in talk.push().text
