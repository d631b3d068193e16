"""Help, usage errors and the manual, in both languages."""

import os
import re
import subprocess
import sys

import click
import pytest
import yaml
from rich.cells import cell_len

from tests.support.home import A, B
from tests.support.needs import PROJECT
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.install.manual import pages
from vaultcollab.interface.cli import root
from vaultcollab.words import help, history

HAS_CHINESE = re.compile("[\u4e00-\u9fff]").search


def commands(command=root, path=()):
    yield path, command
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(click.Context(command), name), (*path, name))


@pytest.fixture
def chinese(make_home):
    return make_home(language="zh")


def test_every_help_is_chinese_and_fits(chinese, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for path, command in commands():
        shown = chinese.call(*path, "--help")
        assert shown.startswith("用法：vaultcollab"), path
        assert not re.search(r"\b(the|Default|Options|required)\b", shown), path
        assert max(map(cell_len, shown.split("\n")[1:])) <= 80, path
        assert all(option.opts[0] in shown for option in command.params if isinstance(option, click.Option))


def test_no_chinese_help_is_left_over():
    options = {(path, option.opts[0]) for path, command in commands() for option in command.params}
    keys = {" ".join(path) for path, _ in commands()}
    keys |= {key for path, option in options for key in (option, " ".join((*path, option)))}
    assert {key for key in help.WORDS if not key.startswith("label.")} <= keys


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["inbox"], "缺少 --as"),
        (["task", "show"], "缺少 ID"),
        (["inbox", "--as"], "--as 后面缺少值"),
        (["inbox", "--limt", "3"], "你是不是想写“--limit”"),
        (["inbox", "--as", A, "--limit", "x"], "整数"),
        (["completion", "cmd"], "只能是 bash"),
        (["status", "now"], "多出了参数：now"),
        (["task", "clam"], "你是不是想写“claim”"),
        (["task"], "用法：vaultcollab task"),
        (["review", "verify"], "需要 ID 或 --staged"),
        (["manual", "fone"], "你是不是想写“phone”"),
    ],
    ids=range(11),
)
def test_usage_errors_are_chinese(chinese, arguments, words):
    assert words in chinese.call(*arguments, status=2)


def test_a_status_within_a_chinese_error_is_chinese(chinese):
    task = chinese.space.task_new("t", A, to=B)
    assert "“待认领”，而这个操作要求它是“已提交”" in chinese.call(
        "task", "accept", task.id, "--as", A, status=3
    )


def test_a_wrong_configuration_is_explained_in_its_own_language(chinese):
    chinese.config.write_bytes(chinese.config.read_bytes() + b"scan_every: often\n")
    assert "配置文件" in chinese.call("status", status=2)


def test_a_bare_command_points_to_setup_in_the_systems_language():
    environment = {**os.environ, "LC_ALL": "", "LANG": "zh_CN.UTF-8"}
    bare = subprocess.run([sys.executable, "-m", "vaultcollab"], env=environment, capture_output=True)
    assert "向导走一遍" in bare.stderr.decode()


def test_once_set_up_a_bare_command_shows_the_help_and_what_needs_the_person(home):
    home.space.ask("UTF-8 or GBK?", A)
    shown = home.call(status=2)
    assert shown.index("Getting started") < shown.index("UTF-8 or GBK?")


def test_chinese_comes_as_utf8_where_the_code_page_lacks_it(chinese):
    for arguments in (["--help"], ["inbox", "--as", A]):
        assert HAS_CHINESE(chinese.run(*arguments, env={"PYTHONIOENCODING": "cp1252"}))


def test_chinese_that_a_pipe_has_turned_into_question_marks_is_refused(home):
    assert "PowerShell 5.1" in home.run("post", "-", "--as", A, stdin=b"?? CSV ????\r\n", status=2)
    assert "Posted" in home.run("post", "-", "--as", A, stdin=b"Really???")


def test_no_message_cites_a_file_or_a_page_that_the_package_lacks():
    sources = [*(PROJECT / "vaultcollab" / "words").glob("*.py"), *(PROJECT / "templates").rglob("*.*")]
    said = "".join(file.read_text("utf-8") for file in sources)
    assert not re.findall(r'docs/|example\.yaml|"\.\[', said)
    assert set(re.findall(r"vaultcollab manual ([a-z-]+)", said)) <= {page.name for page in pages("en")}


def test_the_manual_is_in_the_persons_language_where_it_can_be(chinese):
    assert HAS_CHINESE(chinese.call("manual", "phone").partition("\n")[0])
    assert chinese.call("manual", "format").startswith("# The format")
    assert "troubleshooting" in chinese.call("manual")


def test_a_page_is_found_by_its_title_too(chinese):
    assert chinese.call("manual", "故障排查") == chinese.call("manual", "troubleshooting")


@pytest.mark.parametrize("command", [(), ("task", "new")])
@pytest.mark.parametrize("word", ["help", "帮助"], ids=["en", "zh"])
def test_help_can_be_asked_for_in_a_word(chinese, word, command):
    assert chinese.call(word, *command) == chinese.call(*command, "--help")


def test_the_history_names_its_events_in_chinese(chinese):
    chinese.space.task_claim(chinese.space.task_new("t", A, to=B).id, agent=B)
    assert "认领" in chinese.call("history")


def test_every_kind_of_log_entry_has_a_chinese_name():
    assert {kind.value for kind in EntryKind if kind.belongs_in_a_log} <= set(history.WORDS)


def test_the_two_example_configurations_are_equal():
    english, translated = (PROJECT / folder / "config.example.yaml" for folder in ("", "docs/zh"))
    assert yaml.safe_load(translated.read_bytes()) == yaml.safe_load(english.read_bytes())


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(file):
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for file in (*PROJECT.glob("README*.md"), *(PROJECT / "docs").rglob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", file.read_text("utf-8"))
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = file.parent / name if name else file
            assert target.exists(), (file, name)
            assert not anchor or anchor in anchors(target), (file, name, anchor)
