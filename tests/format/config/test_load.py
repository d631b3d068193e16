import re
import stat

import pytest

from tests.support.needs import PROJECT, posix_only
from vaultcollab import Space, UsageError
from vaultcollab.format.config import load
from vaultcollab.store.config_file import edit_config


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
    return load.load_config(tmp_path / "c.yaml")


def test_the_example_loads_and_explains_every_key():
    example = PROJECT / "config.example.yaml"
    config = load.load_config(example)
    assert config.channels["phone"].quiet_hours == (22 * 60 + 30, 7 * 60)
    for key in (*load.TOP_KEYS, *load.CHANNEL_KEYS, *load.WAKE_KEYS):
        assert re.search(rf"^[ #]*{key}:.*#|^ *#.*\n[ #]*{key}:", example.read_text("utf-8"), re.MULTILINE), (
            key
        )


def test_all_problems_are_listed_with_key_line_and_the_nearest_name(tmp_path):
    text = (
        "vault: v\nlanguage: en\nscan_evry: 5m\nstill_after: 3\nwake:\n  Agnet B:\n    command: codex exec\n"
    )
    with pytest.raises(UsageError) as refusal:
        loaded(tmp_path, text)
    for expected in (
        "line 3, scan_evry",
        '"scan_every"',
        "line 4, still_after",
        "line 6",
        '"Agent B"',
        "line 7",
    ):
        assert expected in refusal.value.message


def test_a_key_in_the_wrong_place_is_told_where_it_belongs(tmp_path):
    with pytest.raises(UsageError, match="belongs under a name in `channels`"):
        loaded(tmp_path, "vault: v\nlanguage: en\nquiet_hours: 22:00-07:00\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_however_it_is_saved(tmp_path, encoding):
    config = loaded(
        tmp_path,
        "Vault: 笔记\r\nLANGUAGE:\u3000zh-CN\r\nagents: 甲，乙\r\nScan-Every: 1 H\r\nprimary: No\r\n",
        encoding,
    )
    assert (config.vault.name, config.language, config.agents) == ("笔记", "zh", ("甲", "乙"))
    assert (config.scan_every, config.primary) == (3600, False)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "vault：v",
        'vault: "C:\\Users\\me"',
        "vault: v\nspace: ../out",
        "vault: v\ntargets: {records: x}",
        "vault: v\nagents: [a, A]",
        "vault: v\nagents: [user]",
        "vault: " + "[" * 5000,
        "vault: v\nchannels:\n  p:\n    url: [tgram://SECRET\n",
        "vault: v\nchannels:\n  p:\n    tgram://SECRET/1: x\n",
    ],
    ids=range(10),
)
def test_wrong_files_are_refused_without_quoting_a_url(tmp_path, text):
    with pytest.raises(UsageError) as refusal:
        loaded(tmp_path, text)
    assert refusal.value.code == "config" and "SECRET" not in str(refusal.value)


def test_it_may_not_live_in_the_vault(tmp_path):
    with pytest.raises(UsageError, match="inside the vault"):
        Space.init(tmp_path, tmp_path / "config.yaml")
    assert list(tmp_path.iterdir()) == []


@posix_only
def test_it_is_private_to_its_owner(home):
    assert stat.S_IMODE(home.config.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "text",
    [
        "```yaml\nvault: v\nagents: [甲, B]\n```\n",
        "```\r\nvault: v\r\nagents: [甲, B]\r\n```",
        "vault: v\n~~~ YML\nagents: [甲, B]\n~~~\n",
        "  ```yaml\n  vault: v\n  agents: [甲，B]\n  ```\n",
        "vault: v\nagents: [甲, B,]\n```",
    ],
    ids=range(5),
)
def test_a_code_fence_is_passed_over_in_reading_and_in_editing(tmp_path, text):
    assert loaded(tmp_path, text).agents == ("甲", "B")
    edit_config(tmp_path / "c.yaml", lambda document: document.update(primary=False))
    config = load.load_config(tmp_path / "c.yaml")
    assert (config.agents, config.primary) == (("甲", "B"), False)


def test_what_only_looks_like_a_slip_stays_as_it_is(tmp_path):
    text = (
        "vault: '“v”'\nspace: 【协作】\nwake:\n  Agent A:\n    command:\n"
        "    - say\n    - “看看任务”，好吗 // 谢谢\n    - |\n      ```\n      x\n      ```\n"
    )
    config = loaded(tmp_path, text)
    assert (config.vault.name, config.space) == ("“v”", "【协作】")
    assert config.wake["Agent A"].command == ("say", "“看看任务”，好吗 // 谢谢", "```\nx\n```\n")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("Here it is.\n```yaml\nvault: v\n```\n", 1, "outside the code fence"),
        ("配置如下：\n\n```yaml\nvault: v\n```\n", 1, "outside the code fence"),
        ("```yaml\nvault: v\n```\n保存后重启即可。\nThen run it.\n", 4, "outside the code fence"),
        ("```yaml\nvault: v\nscan_evry: 5m\n```\n", 3, "not a known key"),
        ("vault：v", 1, "full-width colon"),
        ("vault: v\nwake:\n  Agent A：\n    command: [a]\n", 3, "full-width colon"),
        ("vault: v\nlanguage:zh\nprimary: no\n", 2, "a space must follow"),
        ("vault: v\nchannels:\n\tp: tgram://SECRET\n", 3, "a tab"),
        ("vault:\tv\n", 1, "a tab"),
        ("// mine\nvault: v\n", 1, "a comment must begin"),
        ("vault: v\n＃ 我的\nprimary: no\n", 2, "a comment must begin"),
        ("vault: v  // mine\n", 1, "a comment must begin"),
        ("vault: “D:\\笔记”\n", 1, "curly quotes"),
        ("vault: v\nagents: [‘甲’, ‘乙’]\n", 2, "curly quotes"),
        ("vault: v\nchannels:\n  p: “tgram://SECRET”\n", 3, "curly quotes"),
        ("vault: v\nagents: 【甲，乙】\n", 2, "full-width ones"),
        ("vault: v\nwake:\n  Agent A:\n    command: [codex，exec]\n", 4, "full-width ones"),
    ],
    ids=range(17),
)
def test_a_slip_is_refused_with_its_line_and_its_cause(tmp_path, text, line, cause):
    with pytest.raises(UsageError) as refusal:
        loaded(tmp_path, text)
    assert re.search(rf"line {line}, .*{cause}", refusal.value.message)
    assert "SECRET" not in str(refusal.value)
