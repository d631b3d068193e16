"""A host's settings as people keep them: with comments, last commas and a BOM."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.home import B
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.json_edits import rewritten
from vaultcollab.agents.machine import ThisMachine
from vaultcollab.format import jsonc

THEIRS = """\
// 我的设置
{
\t/* "theme": "dark", */
\t"url": "http://x/*y*/", // it's mine
\t"version": 1,
\t"list": [1, 2] // the last
}
"""
JSON_FILES = [(name, file) for name, host in HOSTS.items() for file in host.settings_files if "json" in file]


@pytest.fixture
def project(home):
    (folder := home.folder / "project").mkdir()
    return folder


def put(project, name, content):
    (file := project / name).parent.mkdir(exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def problems(home, *codes):
    return [each for each in home.space.doctor().problems if each.code in codes]


@pytest.mark.parametrize(("host", "name"), JSON_FILES)
def test_comments_and_layout_outlast_connecting_and_removing(home, project, host, name):
    file = put(project, name, THEIRS.replace("\n", "\r\n"))
    home.space.connect(host, B, project=project)
    assert file.read_text("utf-8").startswith(THEIRS.partition(" // the last")[0] + ", // the last\n\t")
    assert "vaultcollab" in str(ThisMachine(host, project, {}).settings_in(file))
    assert home.space.connect(host, B, project=project).changes == []
    home.space.connect(host, B, project=project, remove=True)
    assert file.read_bytes() == THEIRS.replace("\n", "\r\n").encode()


@pytest.mark.parametrize(("host", "is_fatal"), [("claude", True), ("codex", True), ("gemini", False)])
def test_a_comment_for_which_the_host_ignores_the_file_is_named(home, project, host, is_fatal):
    file = put(project, HOSTS[host].hooks_file, THEIRS)
    said = "\n".join(home.space.connect(host, B, project=project).left_to_you)
    assert ("in line 1, 3, 4, 6." in said) == is_fatal
    found = problems(home, "settings_comment", "hooks_outdated", "host_settings")
    assert [(each.code, each.path) for each in found] == [("settings_comment", str(file))] * is_fatal


@pytest.mark.parametrize("spoil", ["last comma", "utf-8-sig", "utf-16"])
def test_what_else_makes_a_host_ignore_the_file_is_found_and_mended(home, project, spoil):
    file = put(project, ".codex/hooks.json", '{"description": "我的,]"}')
    home.space.connect("codex", B, project=project)
    good = file.read_text("utf-8")
    file.write_bytes(good.replace("\n}", ",\n}").encode() if spoil == "last comma" else good.encode(spoil))
    assert problems(home, "hooks_outdated")
    home.space.connect("codex", B, project=project)
    assert file.read_bytes() == good.encode()


def test_a_host_that_reads_last_commas_keeps_them(home, project):
    file = put(project, "opencode.json", text := '{\n  "theme": "暗",\n}\n')
    home.space.connect("opencode", B, project=project)
    assert not problems(home, "hooks_outdated")
    home.space.connect("opencode", B, project=project, remove=True)
    assert file.read_text("utf-8") == text


def test_a_file_of_comments_alone_is_not_deleted(home, project):
    file = put(project, "opencode.json", "// later")
    for remove in (False, True):
        home.space.connect("opencode", B, project=project, remove=remove)
        assert bool(jsonc.loads(file.read_text())) != remove
    assert file.read_text().startswith("// later\n")


def test_doctor_reads_a_hosts_own_settings_with_comments(home, project, tmp_path):
    home.space.connect("gemini", B, project=project)
    assert problems(home, "untrusted")
    (tmp_path / "user").mkdir(exist_ok=True)
    text = b'{"security": {"folderTrust": {"enabled": false}}} // mine'
    put(tmp_path / "user", ".gemini/settings.json", codecs.BOM_UTF8 + text)
    assert not problems(home, "untrusted")


TEXTS = st.sampled_from(["a", "b", '"', "//", "/*", ",]", "\\", "中"])
VALUES = st.recursive(
    st.booleans() | st.integers(0, 1) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, VALUES, st.sampled_from([" // note\n", " /* note */ ", "\n"]), st.booleans())
def test_any_edit_gives_the_wanted_value_and_keeps_the_comments(before, after, gap, last_comma):
    def written(value):
        if not isinstance(value, list | dict):
            return json.dumps(value)
        keys = [f"{json.dumps(key)}:" if isinstance(value, dict) else "" for key in value]
        items = value.values() if isinstance(value, dict) else value
        inner = f"{gap},{gap}".join(key + written(item) for key, item in zip(keys, items, strict=True))
        inner = gap + inner + "," * (last_comma and bool(value)) + gap
        return f"{{{inner}}}" if isinstance(value, dict) else f"[{inner}]"

    text = written({"k": before})
    result = rewritten(text, {"k": after})
    assert json.dumps(jsonc.loads(result), sort_keys=True) == json.dumps({"k": after}, sort_keys=True)
    assert result.count("note") == text.count("note")
    assert last_comma or jsonc.without_last_commas(result) == result
