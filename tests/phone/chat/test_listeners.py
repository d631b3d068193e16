"""The real watcher, with services that fail."""

import os
from pathlib import Path

import psutil
import pytest
import yaml

from tests.support.chats import APPS, FeishuApp, NtfyApp, TelegramApp, WeChatApp
from tests.support.chats.telegram import error
from tests.support.decisions import ask, open_numbers
from tests.support.home import A, eventually
from tests.support.tasks import statuses


def channel(home, name):
    return home.space.status().channels[name]


def test_a_stuck_service_delays_no_other_and_no_stop(home):
    with TelegramApp().running() as stuck, WeChatApp().running() as working:
        stuck.pair(home)
        working.pair(home)
        stuck.is_stuck = True
        with home.watching():
            ask(home)
            working.say("todo")
            working.awaited("UTF-8 or GBK?")
        assert stuck.heard("UTF-8") == []


def test_a_listener_shows_that_it_is_offline_and_comes_back_by_itself(home):
    with TelegramApp().running() as app:
        app.pair(home)
        app.forced = 502, "<html>Bad Gateway</html>"
        with home.watching():
            eventually(lambda: channel(home, "telegram").last_error)
            assert channel(home, "telegram").listening is False
            assert "not listening" in home.call("doctor")
            app.forced = None
            app.say("todo")
            app.awaited("Nothing needs you")
            assert channel(home, "telegram").listening


def test_a_409_names_the_other_poller_in_status_and_on_the_other_channels(home, talk, phone):
    home.configure(channels=yaml.safe_load(home.config.read_bytes())["channels"] | {"phone": phone.url})
    talk.app.forced = error(409, "Conflict: terminated by other getUpdates request")
    talk.turn()
    talk.turn()
    assert "another program is polling this bot" in home.call("status")
    assert len(phone.heard("another program is polling")) == 1


@pytest.mark.parametrize(
    "nonsense", ["[]", '{"ok": true, "result": 5}', '{"ok": true, "result": [7, {"message": []}]}']
)
def test_nonsense_from_a_service_stops_nothing(talk, nonsense):
    talk.app.forced = 200, nonsense
    talk.turn()
    talk.app.forced = None
    assert talk.say("todo") == "Nothing needs you."


@pytest.mark.slow
def test_feishu_reconnects_and_its_process_ends_with_a_killed_watcher(home):
    with FeishuApp().running() as app, home.watching() as watcher:
        app.pair(home)
        (first := eventually(lambda: app.connections, 60)[0]).close()
        eventually(lambda: first not in app.connections)
        app.say("todo", chat_type="group")
        app.say("", message_type="sticker", content='{"file_key": "k"}')
        app.awaited("cannot be passed on")
        assert app.heard("Nothing needs you") == []
        eventually(lambda: not app.unacknowledged)
        assert psutil.Process(watcher.pid).children()
        watcher.kill()
        eventually(lambda: not app.connections)


@pytest.mark.parametrize("service", APPS)
@pytest.mark.slow
def test_watch_once_takes_what_came_while_nothing_ran(home, service):
    with APPS[service]().running() as app:
        app.pair(home)
        app.say("@Agent B task Export CSV")
        for _ in range(2):
            home.call("watch", "--once")
        assert len(app.heard("Given to Agent B")) == 1
    assert len(statuses(home)) == 1


@pytest.mark.slow
def test_watch_once_waits_for_a_feishu_listener_that_is_slow_to_start(home, monkeypatch):
    with APPS["feishu"]().running() as app:
        app.pair(home)
        app.say("@Agent B task Export CSV")
        slow_start = home.folder / "slow" / "sitecustomize.py"
        slow_start.parent.mkdir()
        guard = Path(os.environ["PYTHONPATH"], "sitecustomize.py").read_text()
        slow_start.write_text(f"{guard}\nimport time\ntime.sleep(5)\n")
        monkeypatch.setenv("PYTHONPATH", str(slow_start.parent))
        home.call("watch", "--once")
    assert len(statuses(home)) == 1


def test_ntfy_has_three_buttons_and_takes_the_fourth_option_typed(home):
    with NtfyApp().running() as app:
        app.pair(home)
        ask(home, "很长的问题" * 300, options=[letter * 100 for letter in "甲乙丙丁"])
        home.call("watch", "--once")
        assert len(app.last.buttons) == 3
        app.say("4")
        app.say("a file", {"Attach": f"{app.server}/notes.txt"})
        home.call("watch", "--once")
        assert app.heard("was not taken")
    assert open_numbers(home) == []


def test_a_second_machine_does_not_listen(home, talk):
    home.configure(primary=False)
    home.space.post("News", A)
    talk.app.say("todo")
    home.call("watch", "--once")
    assert talk.app.updates[-1]["message"]["text"] == "todo"
    assert home.events("replied") == []
