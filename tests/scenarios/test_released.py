"""The two promises: what a release stored still opens, and what was written against it still works."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.benchmarks import aged
from tests.support import released
from tests.support.git import Repository
from tests.support.home import A, B, eventually
from tests.support.tasks import statuses
from vaultcollab import Space

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not released.is_in_history(released.FORMAT_1), reason="the released commit needs git and its history"
    ),
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released.install(released.FORMAT_1, tmp_path_factory.mktemp("release"))


def path_with(release):
    return os.pathsep.join(filter(None, (str(release or ""), os.environ["PYTHONPATH"])))


def as_user(action, folder, *, release=None, phone=None):
    """Under the release if one is given, and else under this code."""
    environment = {**os.environ, "PYTHONPATH": path_with(release), "PHONE": phone.url if phone else ""}
    script = Path(__file__).with_name("released_user.py")
    done = subprocess.run(
        [sys.executable, "-P", script, action, folder], env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    printed = json.loads(done.stdout)
    assert (Path(printed["package"]).parent == release) == (release is not None)
    return printed["answers"]


def filled(folder, phone, release=None):
    folder.mkdir()
    phone.status = lambda text: 429 if "This push waits" in text else 200
    answers = as_user("fill", folder, release=release, phone=phone)
    phone.status = lambda text: 200
    phone.messages.clear()
    return answers


def without_additions(current, earlier, name=""):
    """Later releases may add keys, and choices."""
    if isinstance(current, dict) and isinstance(earlier, dict):
        return {
            key: without_additions(value, earlier[key], key)
            for key, value in current.items()
            if key in earlier
        }
    if name == "enum":
        return [choice for choice in current if choice in earlier]
    if isinstance(current, list) and isinstance(earlier, list) and len(current) == len(earlier):
        return [without_additions(*pair) for pair in zip(current, earlier, strict=True)]
    return current


def without_widenings(current, earlier):
    """Later releases may take repeats of an option, another type, or nothing where a value was needed."""
    if not (isinstance(current, dict) and isinstance(earlier, dict)):
        return current
    narrowed = {key: without_widenings(value, earlier.get(key)) for key, value in current.items()}
    needed = current.get("required", [] if "properties" in current else None)
    if needed is False or (isinstance(needed, list) and set(needed) <= set(earlier.get("required", ()))):
        narrowed["required"] = earlier.get("required")
    if current.get("multiple"):
        narrowed["multiple"] = earlier.get("multiple")
    for choice in current.get("anyOf", ()):
        if choice["type"] == earlier.get("type"):
            narrowed |= choice
    return narrowed


def drop_what_is_mail_no_longer(answers):
    """The release gave out the log of a task for everyone, whoever worked on it, and an empty letter."""
    for agent, path in ((A, "Task Queue/second name.session.md"), (B, "Credentials.md")):
        inbox = answers[f"inbox {agent}"]
        inbox["notes"] = [note for note in inbox["notes"] if note["path"] != path]
        inbox["total"] -= 1
        for command in ("status", "doctor"):
            answers[command]["unread"][agent] -= 1


def shape(answer):
    if isinstance(answer, dict):
        return {key: value if key in ("code", "status") else shape(value) for key, value in answer.items()}
    return [shape(item) for item in answer[:1]] if isinstance(answer, list) else type(answer).__name__


def notes_in(folder):
    """Without the overview, which is generated."""
    return {file: file.read_bytes() for file in (folder / "vault").rglob("*.md") if file.name != "Status.md"}


def opened(folder):
    return closing(Space.open(folder / "config.yaml", state_dir=folder / "state"))


def test_a_space_that_the_release_filled_gives_the_same_answers_and_one_push(tmp_path, release, phone):
    folder = tmp_path / "person"
    stored = filled(folder, phone, release)
    before, notes = as_user("ask", folder, release=release), notes_in(folder)
    seen = {task["status"] for task in before["task list"]["tasks"]}
    assert seen == {"open", "claimed", "submitted", "done", "failed", "cancelled", "stale"}

    drop_what_is_mail_no_longer(before)
    assert without_additions(as_user("ask", folder), before) == before

    with opened(folder) as space:
        space.watch(once=True)
        space.check()
        space.watch(once=True)
        assert [message.split("\n")[0] for message in phone.messages] == [
            "New message from Agent A: This push waits"
        ]
        assert all(file.read_bytes().startswith(data) for file, data in notes.items())
        held = stored["claim claimed"]
        assert space.task_submit(held["id"], held["token"], "with the old token").status == "submitted"

    for file in (folder / "state").rglob("journal.sqlite3*"):
        file.unlink()
    with opened(folder) as space:
        unread = {note.path for note in space.inbox(A, limit=100).notes}
    assert unread == {note["path"] for note in before[f"inbox {A}"]["notes"]} | {
        held["path"].replace("task.md", "session.md")
    }


def test_what_the_release_stored_opens_without_its_journal(tmp_path, release, phone):
    folder = tmp_path / "person"
    filled(folder, phone, release)
    before = as_user("ask", folder, release=release)
    for file in (folder / "state").rglob("journal.sqlite3*"):
        file.unlink()
    after = as_user("ask", folder)
    drop_what_is_mail_no_longer(before)
    assert after[f"inbox {B}"]["total"] == before[f"inbox {B}"]["total"]
    assert {task["id"]: task["status"] for task in after["task list"]["tasks"]} == {
        task["id"]: task["status"] for task in before["task list"]["tasks"]
    }


def test_every_command_that_writes_answers_with_the_same_keys(tmp_path, release, phone):
    before = shape(filled(tmp_path / "then", phone, release))
    assert without_additions(shape(filled(tmp_path / "now", phone)), before) == before


def test_every_command_flag_tool_and_exported_name_is_still_there(home, release):
    before = as_user("describe", home.folder, release=release)
    assert len(before["tools"]) == 13
    now = without_widenings(as_user("describe", home.folder), before)
    assert without_additions(now, before) == before


def command_of(home, release):
    def run(*arguments, **options):
        return home.run(*arguments, env={"PYTHONPATH": path_with(release)}, **options)

    return run


def test_old_cards_are_read_anew_without_a_push_a_run_or_a_lost_receipt(make_home, release, phone):
    home = make_home(channels={"phone": {"url": phone.url}})
    home.configure(wake={B: {"command": [sys.executable, "-c", "pass"]}})
    cards = {
        "done/a": "x",
        "b": "执行：Agent B\n状态：未完成\n\n---\n✅ Agent B read @2026-01-05 09:00\n",
        "c": "# Agent A → user: which?\nPriority: soon",
        "d": "---\ndependencies: [no such card]\nto: Nobody\n---\nx",
        "README": "y",
    }
    for name, text in cards.items():
        home.write(f"Task Queue/{name}.md", text)
    released_command = command_of(home, release)
    for arguments in (("watch", "--once"), ("ack", "--all", "--as", B), ("watch", "--once")):
        released_command(*arguments)
    phone.messages.clear()

    home.space.watch(once=True)
    home.space.watch(once=True)
    assert statuses(home) == {"done/a": "done", "b": "open", "c": "open", "d": "open"}
    assert phone.messages == []
    assert home.events("run") == []
    assert home.unread(B) == []


@pytest.mark.parametrize(
    "data",
    [b"found: a.txt\0b.txt\n", "text\n".encode("utf-16-be"), "中文\r\n".encode("utf-16") + b"tail\n"],
    ids=["a NUL", "big-endian without a BOM", "UTF-8 after UTF-16"],
)
def test_bytes_that_are_now_read_otherwise_keep_their_read_state(make_home, release, data):
    home = make_home()
    old = command_of(home, release)
    note = home.write("Exchange Log/odd.md", data)
    old("ack", note, "--as", A)
    old("watch", "--once")
    version = old("read", note, "--as", B, "--json")["version"]

    assert home.space.read(note, "user").version != version
    assert home.told() == []
    assert note not in home.unread(A)
    assert note in home.unread(B)
    home.lose_journal()
    assert note not in home.unread(A)
    assert home.space.ack(note, B).acked == [note]


def test_posts_that_the_release_no_longer_listed_are_no_news(make_home, release):
    home = make_home()
    old = command_of(home, release)
    home.append(aged.BOARD, "".join(aged.board_post(f"old {number}", time.time()) for number in range(230)))
    old("watch", "--once")
    home.append(aged.BOARD, aged.board_post("the one new post", time.time()))
    assert [message.split("\n")[1].strip() for message in home.told()] == ["the one new post"]


def test_a_watcher_that_ran_through_the_upgrade_is_replaced(make_home, release, phone):
    home = make_home(channels={"phone": "${PHONE}"})
    with home.watching(env={"PYTHONPATH": path_with(release), "PHONE": phone.url}) as earlier:
        eventually(lambda: phone.messages)
        home.space.post("after the upgrade", A)
        eventually(lambda: earlier.poll() is not None)
        eventually(lambda: phone.heard("after the upgrade"))


def test_a_footer_and_a_pin_on_a_note_with_a_hash_sign_in_its_header_still_hold(make_home, release):
    home = make_home()
    old = command_of(home, release)
    note = home.write("Exchange Log/pr.md", "---\ntitle: PR #41\n---\nx\n")
    old("ack", note, "--as", A)
    review = old("review", "request", home.root / note, "--as", A, "--to", B, "--title", "t", "--json")["id"]
    old("watch", "--once")
    assert home.told() == []
    for _ in ("with its journal", "without"):
        assert note not in home.unread(A)
        home.lose_journal()
    assert home.space.task_claim(review, B).status == "claimed"
    home.replace(note, "#41", "#57")
    for _ in ("with its journal", "without"):
        assert note in home.unread(A)
        home.lose_journal()


def signed_under(old, *files):
    review = old("review", "request", *files, "--as", A, "--to", B, "--title", "t", "--json")["id"]
    token = old("task", "claim", review, "--as", B, "--json")["token"]
    old("review", "verdict", review, "APPROVED", "--token", token)
    old("review", "signoff", review)
    return review


def test_what_was_signed_under_the_release_passes_the_gate(make_home, release):
    home = make_home()
    repository = Repository.made_at(home.folder / "code", {"a.py": "a = 1\n"})
    repository.stage({"a.py": "a = 2\n"})
    review = signed_under(command_of(home, release), repository.root / "a.py")
    assert home.space.review_verify_staged(project=repository.root).reviews == [review]


def test_a_review_of_the_release_is_not_voided_by_what_its_pins_passed_over(make_home, release):
    home = make_home()
    home.write("Agent A Work Records/site/.htaccess", "deny")
    home.write("Agent A Work Records/site/index.html", "hello")
    review = signed_under(command_of(home, release), home.root / "Agent A Work Records/site")
    assert home.space.review_verify(review).status == "done"


def test_the_credentials_that_the_release_knew_under_another_name_stay_secret(make_home, release):
    home = make_home()
    old = command_of(home, release)
    home.write("Credentials.md", "plain words, and correct-horse-7781\n")
    old("watch", "--once")
    (home.root / "Credentials.md").rename(home.root / "Shared Rules/keys.md")
    old("watch", "--once")
    home.write("Exchange Log/n.md", "use correct-horse-7781 now")
    assert "use ••• now" in home.told()[0]
