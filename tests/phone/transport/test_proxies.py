from urllib.parse import urlsplit

import pytest

from tests.support.chats import TelegramApp
from tests.support.proxies import proxy
from vaultcollab.format.config.values import proxy_url


@pytest.fixture
def dead_proxy(dead_port):
    return f"http://me:pr0xy-password@127.0.0.1:{dead_port}"


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("127.0.0.1：7890", "http://127.0.0.1:7890"),
        ("SOCKS5://me:pw@localhost:1080/", "socks5h://me:pw@localhost:1080"),
        ("None", "none"),
        ("clash", None),
        ("ftp://localhost:21", None),
    ],
)
def test_a_proxy_as_people_write_it(given, url):
    assert proxy_url(given) == url


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_one_way_channel_goes_through_its_proxy_which_looks_up_the_name(home, phone, dead_port, scheme):
    with proxy(scheme, urlsplit(phone.url).port) as (url, asked):
        home.call("channel", "add", "phone", f"json://localhost:{dead_port}/", "--proxy", url)
        home.call("channel", "test")
    assert phone.heard("works")
    assert "localhost" in asked[0]


def test_a_chat_is_paired_and_heard_through_its_proxy(home, dead_port):
    with TelegramApp().running() as app, proxy("socks5", urlsplit(app.server).port) as (url, _):
        app.server = f"http://localhost:{dead_port}"
        app.pair(home, proxy=url)
        app.say("todo")
        home.call("watch", "--once")
        assert app.heard("Nothing needs you")


def test_none_goes_past_the_environments_proxy(home, phone, dead_port, dead_proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", dead_proxy)
    home.configure(channels={"direct": {"url": phone.url, "proxy": "none"}, "inherits": f"{phone.url}other"})
    direct, inherits = home.space.channel_test().channels
    assert direct.ok
    assert f"proxy 127.0.0.1:{dead_port}" in inherits.answer


def test_an_error_names_the_proxy_without_its_password(home, phone, dead_port, dead_proxy):
    home.configure(channels={"phone": {"url": phone.url, "proxy": dead_proxy}})
    said = home.call("channel", "test", status=1)
    assert f"proxy 127.0.0.1:{dead_port}" in said
    assert "pr0xy" not in said


def test_a_proxy_that_mail_would_go_past_is_refused(home, dead_proxy):
    assert "past its proxy" in home.call(
        "channel", "add", "mail", "mailto://me:pw@localhost", "--proxy", dead_proxy, status=2
    )


def test_service_install_warns_of_a_proxy_that_only_the_shell_has(home, phone, dead_proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", dead_proxy)
    home.configure(channels={"phone": phone.url})
    assert "set `proxy:` for these channels: phone" in home.call("service", "install", "--dry-run")
