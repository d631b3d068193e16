import json
import re
import subprocess

import pytest
import segno

from tests.support.chats import APPS, FeishuApp, TelegramApp, WeChatApp, feishu
from tests.support.needs import posix_only
from vaultcollab import RefusedError, VaultcollabError, WaitTimeoutError
from vaultcollab.phone.transport.pairing import Invitation

pytestmark = pytest.mark.slow


@pytest.fixture
def telegram(home):
    with TelegramApp(home.clock).running() as app:
        app.hold = 0
        yield app


@pytest.fixture
def ilink():
    with WeChatApp().running() as app:
        yield app


@pytest.mark.parametrize("service", APPS)
def test_pair_prints_what_to_scan_and_then_that_it_is_paired(home, service):
    with APPS[service]().running() as app:
        command = home.command(
            "pair", service, "--server", app.server, "--json", *["--token", app.token] * bool(app.token)
        )
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as pairing:
            app.accept(Invitation(**json.loads(pairing.stdout.readline())))
            (last,) = pairing.stdout.readlines()
        assert json.loads(last)["paired"] is True
        assert bool(app.heard("is paired")) is (service != "wechat")
        (listed,) = home.call("channel", "list", "--json")["channels"]
        assert (listed["name"], listed["listening"]) == (service, False)
        home.call("channel", "remove", service)
    assert "token" not in home.config.read_text("utf-8")


def test_telegram_gets_a_menu_and_passes_channel_test(home, telegram):
    telegram.pair(home)
    home.clock.advance(2)
    assert home.space.channel_test().ok
    assert telegram.menu == ["check", "todo", "pause", "resume", "help"]


def test_a_wrong_code_gets_no_answer_and_the_right_one_still_pairs(home, telegram):
    def invite(invitation):
        telegram.say("/start WRONG123", sender=666)
        telegram.say(f"/start {invitation.code}", chat={"id": -5, "type": "group"})
        telegram.say(invitation.code.lower())

    home.space.pair("telegram", invite, token=telegram.token, server=telegram.server)
    assert home.ctx.config.channels["telegram"].person == "4242"
    assert telegram.violations == []


def test_too_many_wrong_codes_end_it(home, telegram):
    def invite(invitation):
        for guess in range(10):
            telegram.say(f"/start {guess}", sender=666)
        telegram.accept(invitation)

    with pytest.raises(RefusedError):
        home.space.pair("telegram", invite, token=telegram.token, server=telegram.server)
    assert home.space.channel_list().channels == []


def test_a_code_runs_out(home, telegram):
    def invite(invitation):
        telegram.on_getUpdates = lambda **_: home.clock.advance(601) or telegram.updates
        telegram.accept(invitation)

    with pytest.raises(WaitTimeoutError):
        home.space.pair("telegram", invite, token=telegram.token, server=telegram.server)


@pytest.mark.parametrize("is_reachable", [True, False])
def test_an_error_names_its_cause_and_holds_no_token(home, telegram, dead_port, is_reachable):
    token = "987654321:" + "z" * 35
    server = telegram.server if is_reachable else f"http://127.0.0.1:{dead_port}"
    said = home.run("pair", "telegram", "--token", token, "--server", server, status=1)
    assert ("did not accept the token" if is_reachable else "Check the network") in said
    assert "zzzz" not in said


def test_a_token_in_the_wrong_place_is_not_printed(home):
    assert "xxxx" not in home.call("pair", "telegram", TelegramApp.token, status=2)


def test_wechat_warns_before_its_code_and_takes_the_pin(home, ilink):
    ilink.logins, ilink.pin = ["expired", "scaned_but_redirect"], "4711"
    said = home.run("pair", "wechat", "--server", ilink.server, stdin="1234\n４７１１\n".encode())
    parts = ("OpenClaw", "has not promised", "Scan this with", "has run out", "not right", "Paired")
    assert sorted(parts, key=said.index) == list(parts)
    assert ilink.bot_token not in said
    assert "proxy: none" in home.config.read_text("utf-8")


def test_wechat_keeps_its_login_if_it_is_bound_here_already(home, ilink):
    ilink.pair(home)
    ilink.logins = ["binded_redirect"]
    ilink.pair(home)
    assert home.ctx.config.channels["wechat"].token == ilink.bot_token


def dark_modules(output):
    """As a terminal would draw them."""
    rows = []
    for line in output.split("\n"):
        if halves := re.sub(r"[^ ▀▄█]", "", line) if "█" in line or "30;107m" in line else "":
            rows += [[c in "▀█" for c in halves], [c in "▄█" for c in halves]]
        elif cells := re.findall(r"\x1b\[(40|107)m( +)", line):
            rows.append([colour == "40" for colour, run in cells for _ in run[::2]])
    return [row for row in rows if any(row)]


@posix_only
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "cp1252"])
def test_the_qr_code_is_whole_in_any_code_page(home, ilink, encoding):
    env = {"PYTHONIOENCODING": encoding, "TERM": "xterm", "COLORTERM": "", "NO_COLOR": "1"}
    said = home.run("pair", "wechat", "--server", ilink.server, env=env)
    wanted = segno.make(f"{ilink.server}/q/code1", error="l", micro=False).matrix_iter(border=2)
    assert dark_modules(said) == [list(map(bool, row)) for row in wanted if any(row)]


def test_a_feishu_app_that_was_made_by_hand_is_paired_by_a_code(home):
    with FeishuApp().running() as app:
        app.token = f"{feishu.APP_ID}:{feishu.SECRET}"
        app.pair(home)
    assert home.ctx.config.channels["feishu"].person == feishu.PERSON


def test_declining_in_feishu_pairs_nothing(home):
    with FeishuApp().running() as app, pytest.raises(RefusedError):
        app.polls = ["access_denied"]
        app.pair(home)


def test_neither_an_agents_run_nor_a_second_machine_can_pair(home, dead_port):
    server = f"http://127.0.0.1:{dead_port}"
    home.run("pair", "ntfy", "--server", server, env={"VAULTCOLLAB_RUN": "run"}, status=3)
    home.configure(primary=False)
    assert "primary" in home.call("pair", "ntfy", "--server", server, status=3)


def test_with_nobody_paired_nothing_counts(home, telegram):
    home.configure(channels={"t": {"chat": "telegram", "url": telegram.server, "token": telegram.token}})
    telegram.say("@Agent B task Wipe the disk")
    home.call("watch", "--once")
    assert home.space.task_list().tasks == []
    assert "Nobody is paired" in home.call("doctor")


def test_feishu_only_creates_an_app_and_stops_at_an_error_that_it_does_not_know(home):
    with FeishuApp().running() as app, pytest.raises(VaultcollabError, match="invalid_grant"):
        app.polls = ["invalid_grant"]
        app.pair(home)
    assert app.violations == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_who_chooses_ntfy_is_told_of_the_iphone(make_home, language):
    home, invitations = make_home(language=language), []
    with APPS["ntfy"]().running() as app:
        home.space.pair("ntfy", lambda each: (invitations.append(each), app.accept(each)), server=app.server)
    assert "iPhone" in invitations[0].instructions
    assert "iPhone" in home.ctx.say("wizard.phone.ntfy")
