import base64
import os
import random
import threading

import pytest

from tests.support.agents import stand_in
from tests.support.home import A, B
from vaultcollab.agents.waker import wake_once

OLD, NEW = "correct-horse-7781", "battery-staple-9902"


def key_lines(seed):
    body = base64.b64encode(random.Random(seed).randbytes(400)).decode()
    return [body[start : start + 40] for start in range(0, len(body), 40)]


@pytest.mark.parametrize("kind", ["OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("path", ["Shared Rules/deploy.md", "Supervision Board.md"])
def test_no_line_of_a_private_key_whose_body_is_replaced_is_pushed(home, kind, path):
    for seed in (1, 2):
        body = "\n".join(key_lines(seed))
        home.write(path, f"key {seed}:\n\n-----BEGIN {kind}-----\n{body}\n-----END {kind}-----\n")
        (message,) = home.told()
        assert f"key {seed}:" in message
        assert [line for line in key_lines(seed) if line[:12] in message] == []


@pytest.mark.parametrize("saved", ["in place", "as a new file"])
@pytest.mark.parametrize("destination", ["Exchange Log/notes.md", "Keys.md", "../Private/账号.md"])
def test_the_note_stays_secret_when_it_is_moved_and_edited_unwatched(home, destination, saved):
    home.write("Credentials.md", f"# Keys\n\nplain words\n- db {OLD}\n")
    home.told()
    (home.root / destination).parent.mkdir(exist_ok=True)
    if saved == "in place":
        (home.root / "Credentials.md").rename(home.root / destination)
    else:
        home.write(destination, home.bytes("Credentials.md"))
        (home.root / "Credentials.md").unlink()
    home.append(destination, f"- more plain words {NEW}\n")
    home.write("Exchange Log/a message.md", f"Try {OLD}, or else {NEW}.")
    home.reopen()
    told = "".join(home.told())
    assert "Try •••, or else •••." in told
    assert "The credentials note has moved" in told
    assert "deleted" not in told

    home.lose_journal()
    home.told()
    home.append(destination, "- last plain words\n")
    home.write("Exchange Log/another.md", f"Again {OLD}")
    told += "".join(home.told())
    assert "Again •••" in told
    assert "plain words" not in told
    assert b"plain words" not in home.stored()


def test_and_when_a_new_one_takes_its_name(home):
    home.write("Credentials.md", f"plain words {OLD}\n")
    home.told()
    (home.root / "Credentials.md").rename(home.root / "Shared Rules/old keys.md")
    home.append("Shared Rules/old keys.md", "more plain words\n")
    home.write("Credentials.md", f"{NEW}\n")
    home.reopen()
    assert "plain words" not in "".join(home.told())


def test_and_when_a_sync_tool_brings_it_much_later(home):
    home.write("Credentials.md", text := f"plain words {OLD}\n")
    home.told()
    (home.root / "Credentials.md").unlink()
    home.told()
    home.clock.advance(3600)
    home.write("Exchange Log/keys.md", f"{text}more plain words\n")
    home.reopen()
    assert "plain words" not in "".join(home.told())


def test_a_message_that_comes_as_it_is_deleted_is_not_taken_for_it(home):
    home.write("Credentials.md", f"db {OLD}\n")
    home.told()
    (home.root / "Credentials.md").unlink()
    home.write("Exchange Log/new.md", "---\nfrom: Agent A\n---\nin the open")
    assert "in the open" in "".join(home.told())


def test_a_title_is_masked_once_a_value_in_it_becomes_a_secret(home):
    home.write("Task Queue/deploy.md", f"# Deploy with {OLD} today\n")
    home.told()
    home.append("Credentials.md", f"\ndb: {OLD}\n")
    assert home.space.task_claim("deploy", B).title == "Deploy with ••• today"
    assert OLD not in home.text("Task Queue/deploy.session.md")


def test_a_value_that_is_passed_by_a_pattern_is_masked_in_a_runs_output(home, monkeypatch):
    monkeypatch.setitem(os.environ, "CORP_LOGIN", OLD)
    wake = stand_in(home, 'print("it is", env["CORP_LOGIN"])')
    home.configure(wake={B: {**wake, "pass_env": [*wake["pass_env"], "CORP_*"]}})
    task = home.space.task_new("t", A, to=B).id
    home.told()
    wake_once(home.ctx, B, threading.Event())
    assert "it is •••" in home.space.task_show(task).log
    assert OLD.encode() not in home.stored()


def test_no_line_of_a_private_key_that_lost_its_first_line_is_pushed(home):
    body = "\n".join(key_lines(1))
    home.write("Shared Rules/deploy.md", f"the key:\n{body}\n-----END RSA PRIVATE KEY-----\nafter it\n")
    (message,) = home.told()
    assert [line.strip() for line in message.split("\n")[1:4]] == ["the key:", "•••", "after it"]


def test_a_copy_that_is_edited_before_any_scan_is_secret_too(home):
    home.write("Credentials.md", f"- db {OLD}\n- mail {OLD}x\n")
    home.told()
    home.write("Shared Rules/backup.md", f"{home.text('Credentials.md')}- new {NEW}\n")
    home.write("Shared Rules/quote.md", f"Is this right?\n- db {OLD}\n")
    told = "".join(home.told())
    assert NEW not in told
    assert "Is this right?" in told


@pytest.mark.parametrize("how", ["replaced", "deleted"])
def test_a_value_that_has_left_the_note_is_masked_for_a_month(home, how):
    def pushed():
        home.reopen()
        home.write(f"Exchange Log/{home.clock.ahead}.md", f"旧的是{OLD}，别用了")
        return "".join(home.told())

    home.write("Credentials.md", f"- db {OLD}\n")
    home.told()
    if how == "replaced":
        home.write("Credentials.md", f"- db {NEW}\n")
    else:
        (home.root / "Credentials.md").unlink()
    home.told()
    assert "旧的是•••，别用了" in pushed()
    home.clock.advance(29 * 86400)
    assert OLD not in pushed()
    home.clock.advance(2 * 86400)
    pushed()
    home.clock.advance(1)
    assert OLD in pushed()
