import json

import pytest

from tests.support.decisions import ask
from tests.support.home import A, B
from tests.support.servers import http_server
from tests.support.services import ServerChan, redirect
from vaultcollab.phone.outbox.courier import Courier
from vaultcollab.watcher.jobs import hand_over


def test_progress_is_one_line_after_the_gathering_time(home, turn, phone):
    task = home.space.task_new("Export CSV", A, to=B)
    turn()
    home.configure(channels={"phone": {"url": phone.url, "gather": "10m"}})
    token = home.space.task_claim(task.id, B).token
    for step in ("one", "two", "three"):
        home.space.task_log(task.id, token, step)
        turn(60)
    assert phone.messages == []
    turn(600)
    assert phone.messages == [
        "Agent B reported on “Export CSV” (+2 earlier)\nthree\nClaims, releases and ends of runs: 1"
    ]


def test_progress_goes_with_the_next_message(home, turn, phone):
    home.configure(channels={"phone": phone.url})
    home.space.task_new("Export CSV", "user", to=B)
    turn()
    ask(home)
    turn()
    (message,) = phone.messages
    assert "Your new task: Export CSV" in message


def test_a_question_that_leaves_before_its_note_was_settled_is_pushed_once(home, turn, phone):
    home.configure(channels={"phone": phone.url}, still_after="30s")
    home.write("Exchange Log/encoding.md", f"---\nfrom: {B}\nto: user\n---\nUTF-8 or GBK?\n")
    turn()
    home.clock.advance(31)
    hand_over(home.ctx, print)
    Courier().deliver(home.ctx, home.ctx.config.channels["phone"])
    turn(60)
    assert len(phone.messages) == 1


def test_on_a_quota_of_five_the_third_question_of_the_morning_goes_at_once(home, serve, turn):
    (serverchan,) = serve(ServerChan)
    for number in range(3):
        for chatter in range(4):
            home.space.post(f"Note {number}.{chatter}", A)
            turn(600)
        question = ask(home, f"Question {number}?")
        turn()
        assert serverchan.messages[-1].startswith(f"#{question.number} ")


@pytest.mark.parametrize(
    ("url", "field", "quiet", "loud"),
    [
        ("barks://api.day.app/key", "level", "passive", "timeSensitive"),
        (f"tgram://123456789:{'x' * 35}/42", "disable_notification", True, False),
    ],
)
def test_only_a_decision_rings(home, turn, monkeypatch, url, field, quiet, loud):
    sent = []

    def answer(_path, _headers, body):
        sent.append(json.loads(body)[field])
        return 200, {"ok": True, "code": 200}

    home.configure(channels={"phone": url})
    with http_server(answer) as port:
        redirect(monkeypatch, port)
        home.space.post("News", A)
        turn()
        ask(home)
        turn(5)
    assert sent == [quiet, loud]


def test_a_change_to_the_rules_shows_what_was_removed(home):
    home.replace(
        "Shared Rules/Working Together.md", "6. Keys belong in the credentials note and nowhere else.", ""
    )
    assert "Removed: 6. Keys belong" in home.told()[0]


def test_an_empty_or_unnamed_note_waits_for_its_text(home):
    home.write("Exchange Log/Untitled.md", "")
    assert home.told() == []
    (home.root / "Exchange Log/Untitled.md").rename(home.root / "Exchange Log/Plan.md")
    assert home.told() == []
    home.write("Exchange Log/Plan.md", "Export first.")
    assert home.told() == ["» New message: Plan\n  Export first."]


def test_claims_and_releases_are_only_counted_and_never_beside_a_decision(home, turn, phone):
    task = home.space.task_new("Export CSV", A, to=B).id
    turn()
    home.configure(channels={"phone": phone.url})
    home.space.task_release(task, home.space.task_claim(task, B).token)
    turn(3 * 3600)
    ask(home)
    turn()
    assert not any("Claims" in text or "claimed" in text or "released" in text for text in phone.messages)
    home.space.post("Hello", A)
    turn()
    assert phone.messages[-1].endswith("\nClaims, releases and ends of runs: 2")
