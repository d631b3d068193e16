import re
import stat

import pytest

from tests.support.needs import PROJECT, posix_only
from vaultcollab import Space, UsageError
from vaultcollab.config import load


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
