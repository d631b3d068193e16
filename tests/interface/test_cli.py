import json
import os
import subprocess
import sys

import pytest
from rich.cells import cell_len

import vaultcollab
from tests.interface import picture, reference
from tests.support.home import A, B
from tests.support.needs import UNDER_WINE


def test_the_command_reference_is_current():
    assert reference.FILE.read_text("utf-8") == reference.reference()


def test_little_is_exported():
    assert [getattr(vaultcollab, name).__name__ for name in vaultcollab.__all__] == vaultcollab.__all__


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["inbx"], 'Did you mean "inbox"'),
        (["inbox"], "--as"),
        (["post", "--titel", "--as", A], "--titel"),
        (["post", "--as", A], "empty"),
        (["task", "claim", "--as", A, "--ttl", "soon"], "duration"),
        (["channel", "add", "p", "json://a/key", "json://a/key"], "argument (URL"),
        (["review", "request", "~$a.docx", "--as", A, "--to", B, "--title", "t"], "does not exist"),
    ],
    ids=range(7),
)
def test_wrong_usage_exits_2_with_a_remedy(home, arguments, words):
    error = home.call(*arguments, "--json", status=2)["error"]
    assert words in error["message"] and error["hint"]


def test_text_comes_in_three_ways_and_stays_text(home):
    text = "- 中文 item, *.md, ~ and %PATH%"
    (home.folder / "gbk.txt").write_bytes(text.encode("gbk"))
    for given in ([text], ["--file", "gbk.txt"], ["-"]):
        posted = home.run(
            "post", *given, "--json", stdin=f"{text}\r\n".encode("utf-16"), env={"VAULTCOLLAB_AGENT": A}
        )
        assert f"\n{text}\n" in home.text(posted["path"])
    assert "1 MiB" in home.call("post", "x" * 1_100_000, "--as", A, status=2)


def test_under_gbk_with_emoji_in_names(home):
    note = home.write("Exchange Log/😀中.md", "😀\x1b[2J")
    gbk = {"PYTHONIOENCODING": "gbk"}
    assert home.run("inbox", "--as", A, "--json", env=gbk)["notes"][0]["path"] == note
    for arguments in (["read", note, "--as", A, "--ack"], ["看看任务"]):
        assert "\x1b" not in home.run(*arguments, env=gbk)
    assert home.unread(A) == []


def test_reading_into_a_closed_pipe_marks_nothing(home):
    note = home.write("Exchange Log/n.md", "x")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        home.command("read", note, "--as", A, "--ack"), stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert b"Traceback" not in done.stderr and home.unread(A) == [note]


def test_chinese_tables_are_aligned(make_home):
    rows = make_home(language="zh").call("协作空间").split("\n\n")[2].split("\n")[1:9]
    assert len({cell_len(row) for row in rows}) == 1 and rows[0].startswith("任务队列")


def test_inbox_loads_no_parser_and_no_sender(home):
    home.ctx.journal.database.query("UPDATE notes SET doubtful = 0")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *home.command("inbox", "--as", A)[1:]], capture_output=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "sqlite3" in loaded and not loaded & {
        "apprise",
        "markdown_it",
        "frontmatter",
        "rich",
        "watchdog",
        "filelock",
        "logging",
        "vaultcollab.format.entries",
        "vaultcollab.interface.cli.help",
    }


def test_completion_offers_commands_and_agents(home):
    def complete(words):
        env = {
            "_VAULTCOLLAB_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": str(len(words.split()) - 1),
        }
        return (
            home.run(env={**env, "VAULTCOLLAB_CONFIG": str(home.config)}).replace("plain,", "").splitlines()
        )

    assert complete("vaultcollab task cl") == ["claim"] and complete("vaultcollab inbox --as ag") == [A, B]
    assert "_VAULTCOLLAB_COMPLETE" in home.call("completion", "powershell")


@pytest.mark.parametrize(("language", "footer"), [("en", "✅ Agent B read @"), ("zh", "✅ Agent B已读 @")])
def test_the_demo(home, language, footer):
    played = home.call("demo", "--language", language)
    assert footer in played and played.count("»") == 5 and "login.py" in played.split("\n8. ")[-1]
    assert {"en": "Answered Agent B: GBK", "zh": "已回答 Agent B：GBK"}[language] in played
    if UNDER_WINE:  # which has no git, so the task is done in place
        assert {"en": "Accepted: Export as CSV", "zh": "已验收：导出 CSV"}[language] in played
        return
    drawn, stored = picture.picture(played, language), picture.FILES[language].read_text("utf-8")
    assert picture.without_numbers(stored) == picture.without_numbers(drawn)


def test_every_task_command(home):
    def task(*arguments):
        return home.call("task", *arguments, "--json")

    name = task("new", "t", "--as", A, "--to", B, "--body", "brief", "--priority", "P1")["id"]
    patch = json.dumps({"add_steps": [{"id": "s", "description": "d"}]})
    task("plan", name, patch, "--as", A)
    token = ("--token", task("claim", "--as", B, "--ttl", "5m")["token"])
    task("renew", name, *token)
    task("log", name, "working", *token)
    assert task("control", name, "STEP_DONE", *token)["step"] == "s"
    task("submit", name, "done", *token)
    retry = task("reject", name, "not yet", "--as", A)["retry"]
    task("release", retry, "--token", task("claim", retry, "--as", B)["token"])
    task("cancel", retry, "--as", "user")
    assert "not yet" in home.call("task", "show", name) and f"{retry}  cancelled" in home.call("task", "list")


def test_under_an_ascii_locale(home):
    note = home.write("Exchange Log/中文.md", "x")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert home.run("ack", note, "--as", A, "--json", env=ascii_only)["acked"] == [note]


def test_the_commands_in_place_of_setup_keep_the_agents_and_the_chat_that_are_there(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home.folder))
    chat = {"url": "http://127.0.0.1:9", "chat": "telegram", "token": "1:t", "person": "7"}
    home.configure(agents=["甲", "乙"], channels={"phone": chat})
    commands = vaultcollab.Space.equivalent_commands("en", existing=home.space, places=[], route=[])
    assert [command.split()[1] for command in commands] == ["init", "service", "ask"]
    assert "甲" in commands[0] and A not in commands[0]
