"""`setup`, through a real pseudo-terminal and from an empty home."""

import os
import shlex
import subprocess
import sys
import time

import pytest

from tests.support.chats import WeChatApp
from tests.support.git import Repository
from tests.support.managers import put_manager_on_path
from tests.support.needs import linux_only
from tests.support.newcomer import CTRL_C, CTRL_D, DOWN, ENTER, UP, new_machine
from vaultcollab import Space
from vaultcollab.format.config.load import load_config
from vaultcollab.store import locations

pytestmark = [linux_only, pytest.mark.slow]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    with new_machine(tmp_path, monkeypatch) as made:
        yield made


def skip_the_rest(person):
    person.answers_to("reach you", UP)
    person.answers_to("When should it run", UP)
    return person.is_done()


def test_from_an_empty_home_to_an_answered_question_in_chinese_and_again(machine, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with WeChatApp().running() as wechat:
        person = machine.run_setup("--server", wechat.server)
        person.answers_to("Language", UP)
        person.answers_to("哪个 Obsidian 仓库")
        person.answers_to("要连接哪些")
        person.answers_to("留空则跳过", f'"{machine.project}"')
        person.answers_to("要自动唤醒它吗")
        person.answers_to("NO_PROXY")
        person.answers_to("在哪里接收")
        person.sees("发一句“帮助”")
        wechat.say("帮助")
        person.answers_to("日报")
        person.answers_to("什么时候运行")
        person.answers_to("enable-linger")
        person.answers_to("能不能传回来")
        assert (machine.folder / "programs/lingers").exists()
        wechat.awaited("看到这条消息了吗")
        wechat.say("1")
        person.sees("收到了你的回答：看到了")
        person.sees("/hooks")
        assert person.is_done() == 0
        assert person.answers <= 11
        assert wechat.violations == []
        config, before = load_config(locations.config_file()), machine.files()
        assert {agent: wake.host for agent, wake in config.wake.items()} == {
            "Claude": "claude",
            "Codex": "codex",
        }

        (machine.project / ".mcp.json").unlink()
        person = machine.run_setup()
        person.answers_to("沿用现有的")
        person.answers_to("日报")
        person.answers_to("什么时候运行")
        person.answers_to("能不能传回来")
        assert person.is_done() == 0
        assert machine.files() == before
        assert machine.space().status().watcher.running
        assert [event for event in machine.space().history().events if event.kind == "run"] == []


def test_an_old_space_is_adopted_with_its_agents_and_starts_from_this_week(machine):
    (old := machine.vault / "Agent Collaboration/Exchange Log/old.md").parent.mkdir(parents=True)
    (machine.vault / "Agent Collaboration/Planner Work Records").mkdir()
    old.write_text("From last year.")
    os.utime(old, (time.time() - 400 * 86400,) * 2)
    person = machine.run_setup("--language", "en")
    person.answers_to("which Obsidian vault")
    person.answers_to("should join in")
    person.answers_to("Which of them is Claude Code")
    person.answers_to("from this week?")
    person.answers_to("empty to skip")
    assert skip_the_rest(person) == 0
    assert machine.space().agents == ["Planner", "Codex"]
    assert "Exchange Log/old.md" not in [note.path for note in machine.space().inbox("Planner").notes]
    assert old.read_text() == "From last year."
    assert list(machine.project.iterdir()) == []


def test_one_enter_takes_a_typed_folder(machine):
    person = machine.run_setup("--language", "en")
    person.answers_to("which Obsidian vault")
    person.answers_to("should join in")
    person.sees("empty to skip")
    person.process.send(str(machine.project))
    time.sleep(1)  # in which a list of suggestions would open
    person.process.send(ENTER)
    person.sees("should it be woken")


def test_several_projects_take_one_answer_and_a_repository_is_offered_later(machine):
    (book := machine.vault / "书").mkdir()
    person = machine.run_setup("--language", "en")
    person.answers_to("which Obsidian vault")
    person.answers_to("should join in")
    person.answers_to("empty to skip", f'{book}；"{machine.project}"')
    person.answers_to("should it be woken")
    assert skip_the_rest(person) == 0
    blog = Repository.made_at(machine.project.with_name("blog"), {"post.md": "Hello"}).root
    person = machine.run_setup(cwd=blog)
    person.answers_to("empty to skip")
    person.sees("lands on your branch")
    assert skip_the_rest(person) == 0

    config = load_config(locations.config_file())
    assert [project.path for project in config.projects.values()] == [book, machine.project, blog]
    assert [wake.cwd for wake in config.wake.values()] == [str(machine.project)] * 2
    assert list(book.iterdir()) == []
    assert (blog / ".codex/hooks.json").exists()


def test_a_renamed_vault_is_followed_with_its_history(machine):
    Space.init(machine.vault, language="en", agents=["Claude", "Codex"])
    task = machine.space().task_new("Kept", "user")
    machine.space().task_cancel(task.id, "user")
    renamed = machine.vault.rename(machine.vault.with_name("renamed"))
    person = machine.run_setup()
    for folder, outcome in ((machine.project, "holds no space"), (renamed, "should join in")):
        person.answers_to("What has happened")
        person.answers_to("empty to stop", str(folder))
        person.sees(outcome)
    person.process.send(ENTER)
    person.answers_to("empty to skip")
    assert skip_the_rest(person) == 0
    assert not machine.vault.exists()
    assert "cancelled" in [event.kind for event in machine.space().history().events]


def test_nothing_is_created_where_a_drive_is_away(machine):
    Space.init(machine.vault, language="en")
    machine.vault.rename(machine.vault.with_name("unplugged"))
    person = machine.run_setup()
    person.answers_to("What has happened", DOWN)
    person.sees("nothing was changed")
    assert person.is_done() == 0
    assert not machine.vault.exists()


def test_a_space_in_the_other_language_is_explained(machine):
    (machine.vault / "Agent Collaboration/Exchange Log").mkdir(parents=True)
    person = machine.run_setup("--language", "zh")
    person.answers_to("哪个 Obsidian 仓库")
    person.sees("都会用英文")


def test_ctrl_c_before_the_space_is_made_leaves_nothing(machine):
    before = machine.files()
    person = machine.run_setup("--language", "en")
    person.answers_to("which Obsidian vault")
    person.sees("should join in")
    person.process.send(CTRL_C)
    person.sees("Stopped.")
    assert person.is_done() == 130
    assert machine.files() == before


def test_a_broken_list_of_vaults_is_named_and_ctrl_d_stops(machine):
    machine.listing.write_text('{"vaults": {')
    person = machine.run_setup("--language", "zh")
    person.sees("读不懂 Obsidian 的仓库列表")
    person.sees("留空则退出")
    person.process.send(CTRL_D)
    person.sees("已退出")
    assert person.is_done() == 130


def test_failures_are_told_and_an_unanswered_question_is_closed(machine, monkeypatch, phone, dead_port):
    put_manager_on_path(machine.folder / "programs", monkeypatch, "systemctl", script="exit('no bus')")
    person = machine.run_setup("--language", "en")
    person.answers_to("which Obsidian vault")
    person.answers_to("should join in")
    person.answers_to("empty to skip", str(machine.vault))
    person.sees("is in the vault")
    person.answers_to("empty to skip")
    for url, outcome in ((f"json://127.0.0.1:{dead_port}/", "is not kept"), (phone.url, "was sent")):
        person.answers_to("reach you", 4 * DOWN)
        person.answers_to("empty to go back", url)
        person.sees(outcome)
    person.answers_to("daily report", 3 * DOWN)
    person.answers_to("When should it run")
    person.sees("no bus")
    person.answers_to("comes back?")
    person.sees("Waiting")
    person.process.send(CTRL_C)
    assert person.is_done() == 0
    assert machine.space().todo().decisions == []
    assert load_config(locations.config_file()).report_at == 21 * 60
    assert [channel.name for channel in machine.space().channel_list().channels] == ["phone"]


def test_without_a_terminal_it_prints_commands_that_work(machine):
    program = [sys.executable, "-m", "vaultcollab"]
    flags = ["--server", "http://127.0.0.1:9"]
    refused = subprocess.run(
        [*program, "setup", *flags], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert refused.returncode == 2
    assert not locations.config_file().exists()
    lines = [line for line in refused.stderr.splitlines() if line.startswith("  vaultcollab")]
    assert shlex.split(lines[-3])[-2:] == flags
    for line in lines[:-3]:  # the others wait for a phone
        subprocess.run(
            [*program, *shlex.split(line.replace("PROJECT", str(machine.project)))[1:]], check=True
        )
    assert list(load_config(locations.config_file()).wake) == ["Claude", "Codex"]
