import sys
import threading
import time
from email import message_from_bytes, policy
from urllib.parse import quote

import pytest

from tests.support.home import A, B, eventually
from tests.support.servers import free_port, http_server
from tests.support.services import SERVICES, Bark, PushPlus, ServerChan, Telegram, WeCom
from vaultcollab import VaultcollabError
from vaultcollab.phone.outbox import dispatch
from vaultcollab.phone.transport import apprise_sender

NOTE = "Exchange Log/note.md"


def standing(home, name):
    return home.space.status().channels[name]


@pytest.mark.parametrize("refusal", ["bad_key", "rate_limited", "portal"])
@pytest.mark.parametrize("kind", SERVICES)
@pytest.mark.slow
def test_a_refusal_leaves_the_message_pending_and_it_arrives_once(home, serve, turn, phone, kind, refusal):
    (service,) = serve(kind)
    home.configure(channels={"hosted": kind.url, "healthy": phone.url})
    service.forced = getattr(kind, refusal, None) or (200, "<html>Please log in</html>")
    home.write(NOTE, "the news")
    turn()
    turn(200)
    assert standing(home, "hosted").pending == 1 and "HTTP" in standing(home, "hosted").last_error
    assert len(phone.heard("hosted is broken")) == (refusal == "bad_key")
    service.forced = None
    home.reopen()
    turn(200)
    turn(200)
    assert ["the news" in message for message in service.messages] == [True]
    assert len(phone.heard("the news")) == 1 and standing(home, "hosted").last_error is None
    assert kind.key.encode() not in home.stored() + "".join(phone.messages).encode()


def test_a_channel_that_breaks_again_after_it_passed_a_test_is_told_of_again(home, serve, turn, phone):
    (service,) = serve(WeCom)
    home.configure(channels={"hosted": WeCom.url, "healthy": phone.url})
    home.write(NOTE, "the news")
    for times in (1, 2):
        service.forced = WeCom.bad_key
        turn(200)
        turn(200)
        assert len(phone.heard("hosted is broken")) == times
        service.forced = None
        assert home.space.channel_test("hosted").ok


def test_retries_back_off_and_obey_the_service(home, serve, turn):
    wecom, telegram = serve(WeCom, Telegram)
    wecom.forced, telegram.forced = (500, ""), Telegram.rate_limited
    home.write(NOTE, "x")
    for _ in range(60):
        turn(1)
    assert (len(wecom.requests), len(telegram.requests)) == (4, 1)  # at 0, 5, 15 and 35 seconds


def test_a_spent_quota_stops_requests_until_midnight_in_china(home, serve, turn):
    (pushplus,) = serve(PushPlus)
    home.clock.advance(86400 - (home.clock() + 8 * 3600) % 86400 + 60)
    pushplus.forced = PushPlus.out_of_quota
    home.write(NOTE, "x")
    turn()
    pushplus.forced = None
    turn(23 * 3600)
    assert len(pushplus.requests) == 1
    turn(3600)
    assert len(pushplus.messages) == 1


@pytest.mark.parametrize("status", [400, 500])
def test_one_unsendable_message_blocks_nothing(home, turn, phone, status):
    home.configure(channels={"phone": phone.url})
    phone.status = lambda text: status if "poison" in text else 200
    home.write("Exchange Log/poison.md", "poison")
    for _ in range(6):
        turn(100)
    home.write(NOTE, "wholesome")
    turn()
    assert phone.messages[0].endswith("Exchange log (1)") and "wholesome" in phone.messages[1]


def test_once_exits_1_if_something_due_could_not_be_sent(home, phone, monkeypatch):
    home.configure(channels={"phone": {"url": "${PHONE}", "retry_after": "10ms"}})
    home.write(NOTE, "x")
    assert "PHONE is not set" in home.call("watch", "--once", status=1)
    monkeypatch.setenv("PHONE", f"{phone.url}?optional=yes")
    phone.status = lambda text: 503
    assert "503" in home.call("watch", "--once", status=1)
    phone.status = lambda text: 200
    assert home.call("watch", "--once", "--json")["channels"]["phone"]["pending"] == 0
    assert len(phone.messages) == 1


def test_a_timeout_keeps_the_message_and_names_no_url(home, monkeypatch):
    monkeypatch.setattr(apprise_sender, "READ_TIMEOUT", 0.1)
    with http_server(lambda *_: time.sleep(1) or (200, {})) as port:
        home.configure(channels={"slow": f"json://127.0.0.1:{port}/s3cr3t?rto=0.1"})
        home.write(NOTE, "x")
        with pytest.raises(VaultcollabError, match="no answer: ReadTimeout"):
            home.space.watch(once=True)
    assert standing(home, "slow").pending == 1 and b"s3cr3t" not in home.stored()


def test_a_hanging_channel_delays_neither_scans_nor_another_channel(home, phone):
    released = threading.Event()
    with http_server(lambda *_: released.wait(60) and (200, {})) as port:
        home.configure(channels={"hanging": f"json://127.0.0.1:{port}/", "phone": phone.url})
        with home.watching():
            for word in ("first", "second"):
                home.write(f"Exchange Log/{word}.md", word)
                eventually(lambda word=word: phone.heard(word))
            assert standing(home, "hanging").pending == 2
            released.set()
            eventually(lambda: standing(home, "hanging").pending == 0)


def test_a_dead_channel_keeps_a_bounded_outbox_that_still_counts_everything(home, turn, phone, monkeypatch):
    monkeypatch.setattr(dispatch, "MOST_PENDING", 10)
    home.configure(channels={"phone": phone.url})
    phone.status = lambda text: 429
    for number in range(11):
        home.write(f"Exchange Log/{number}.md", str(number))
    turn()
    phone.status = lambda text: 200
    turn(10)
    assert "6 older changes" in phone.messages[0] and "Exchange log (5)" in phone.messages[0]


@pytest.mark.parametrize("kind", SERVICES)
def test_markup_and_mentions_do_nothing(home, serve, turn, kind):
    (service,) = serve(kind)
    home.write(
        "Exchange Log/@all [x](y).md",
        '```\n<@all> <at user_id="all"> <!channel> @everyone [a](http://b) <b>\n```',
    )
    turn()
    (message,) = service.messages
    mentions, markup = ["@all", "@everyone"], ["<@", "<at", "<!", "](", "<b>"]
    live = {Bark: [], Telegram: mentions}.get(kind, mentions + markup)
    assert not service.refusals and [sign for sign in live if sign in message] == []


def test_excerpts_are_masked_or_left_out(home, serve, turn, phone):
    home.configure(channels={"full": phone.url, "bare": {"url": phone.url + "b", "excerpts": False}})
    home.append("Credentials.md", "\ndb: Zx81-qq_plain*word\n")
    turn()
    home.space.post(f"Keys\n\nuse Zx81-qq_plain*word or sk-{'a1' * 12}", A, to=B)
    turn()
    assert len(phone.heard("Keys")) == 2 and [m.split("\n")[1] for m in phone.heard("use")] == [
        "use ••• or •••"
    ]


def test_ntfy_gets_text_and_a_link_that_opens_the_note(make_home, ntfy):
    home = make_home(language="zh").settle_in()
    home.configure(channels={"phone": ntfy.url})
    home.write("交流记录/长 & 文.md", "很长的一行。" * 2000)
    home.space.watch(once=True)
    for number in range(100):
        home.write(f"交流记录/{number} {'标题' * 20}.md", "内容" * 200)
    home.space.watch(once=True)
    single, digest = ntfy.messages()
    link = (
        f"obsidian://open?vault={quote('My 笔记')}&file={quote('07-智能体协作/交流记录/长 & 文.md', safe='')}"
    )
    assert (single["title"], single["click"]) == ("新消息：长 & 文", link)
    assert "attachment" not in digest and digest["title"] == "100 项更新"


def test_mail_arrives_as_text(home, monkeypatch):
    from aiosmtpd.controller import Controller

    monkeypatch.setattr("socket.getfqdn", lambda *_: "test.invalid")  # or smtplib asks the DNS
    received = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Mailbox(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    url = f"mailto://127.0.0.1:{server.port}?from=me@example.com&to=you@example.com&mode=insecure"
    home.configure(channels={"mail": {"url": url, "retry_after": "10ms"}})
    home.write(NOTE, "`<script>` 你好")
    with pytest.raises(VaultcollabError, match="not reached"):
        home.space.watch(once=True)
    server.start()
    try:
        home.space.watch(once=True)
    finally:
        server.stop()
    (mail,) = received
    assert mail["Subject"] == "New message: note" and mail.get_content_type() == "text/plain"


def test_serverchan_gets_a_short_title_and_the_whole_headline(home, serve, turn):
    (service,) = serve(ServerChan)
    home.space.post("body", A, title="A title that is well over the limit")
    turn()
    assert "well over the limit" in service.messages[0] and not service.refusals


@pytest.mark.parametrize("event", ["socket.connect", "socket.getaddrinfo"])
def test_no_test_can_reach_beyond_loopback(event):
    """Only the audit event is raised: no socket is opened, even if the guard were gone."""
    import subprocess

    arguments = (None, ("example.invalid", 80)) if event == "socket.connect" else ("example.invalid", 80)
    with pytest.raises(PermissionError):
        sys.audit(event, *arguments)
    child = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.audit({event!r}, *{arguments!r})"], capture_output=True
    )
    assert b"tests may not reach" in child.stderr


def test_an_open_decision_is_never_reduced_to_a_count(home, turn, phone, monkeypatch):
    monkeypatch.setattr(dispatch, "MOST_PENDING", 10)
    home.configure(channels={"phone": phone.url})
    phone.status = lambda text: 429
    home.space.ask("UTF-8 or GBK?", B)
    turn()
    for number in range(11):
        home.write(f"Exchange Log/{number}.md", str(number))
    turn()
    phone.status = lambda text: 200
    turn(100)
    assert "older changes" in phone.messages[0] and "UTF-8 or GBK?" in phone.messages[0]
