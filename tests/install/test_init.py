import pytest

from tests.support.home import A, B
from vaultcollab import Space, UsageError
from vaultcollab.format.config.load import load_config
from vaultcollab.store import locations


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_an_existing_space_is_adopted_as_it_is(tmp_path):
    root = tmp_path / "vault" / "07-智能体协作"
    for folder in ("任务队列", "小明工作记录", "Codex审查"):
        (root / folder).mkdir(parents=True)
    (root / "监督板.md").write_bytes("我的看板\n\n---\n✅ 小明已读 @2026-07-13 14:05\n".encode())
    before = snapshot(root)
    made = Space.init(tmp_path / "vault")
    assert (made.adopted, made.language, made.agents) == (True, "zh", ["Codex", "小明"])
    assert before.items() <= snapshot(root).items() and Space.init(tmp_path / "vault").created == []
    space = Space.open()
    assert space.check().targets["board"].unread_by == {"Codex": ["监督板.md"], "小明": []}
    space.close()


def test_the_language_comes_from_the_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    assert Space.init(tmp_path / "vault").space.endswith("07-智能体协作")


def test_again_it_adds_an_agent_but_never_takes_another_vault(home):
    made = Space.init(home.vault, home.config, agents=["agent a", "Gemini"], state_dir=home.state)
    assert made.agents == [A, B, "Gemini"] and "To Gemini.md" in made.created
    with pytest.raises(UsageError, match="already set up"):
        Space.init(home.folder / "other", home.config)


def test_doctor_names_each_problem_with_its_remedy(home):
    home.configure(channels={"phone": "wecom://key"})
    home.space.connect("claude", A, project=home.folder)
    (home.folder / ".mcp.json").unlink()
    (home.root / "Task Queue" / "active.json").unlink()
    (home.root / "Task Queue").rmdir()
    home.write("Exchange Log/a.dup.md", "x")
    problems = home.call("doctor", "--json")["problems"]
    expected = {"watcher_stopped", "target_missing", "channel", "hooks_outdated", "not_connected", "conflict"}
    assert {problem["code"] for problem in problems} == expected and all(
        problem["hint"] for problem in problems
    )


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "Notes" / ".obsidian").mkdir(parents=True)
    (tmp_path / "Notes" / "Projects").mkdir()
    return tmp_path / "Notes"


def test_a_subfolder_gets_the_space_and_its_vault_is_found(vault):
    assert Space.init(vault / "Projects").space == str(vault / "Projects" / "Agent Collaboration")
    assert load_config(locations.config_file()).vault == vault
    assert Space.init(vault / "Projects").created == []


@pytest.mark.parametrize("given", ["协作", "协作/任务队列"])
def test_the_space_itself_or_a_folder_of_it_is_adopted(vault, given):
    for name in ("任务队列", "交流记录"):
        (vault / "协作" / name).mkdir(parents=True)
    made = Space.init(vault / given)
    assert (made.space, made.language, made.adopted) == (str(vault / "协作"), "zh", True)


def test_a_subfolder_gets_no_second_space_beside_the_vaults_own(vault):
    (vault / "07-智能体协作").mkdir()
    assert Space.init(vault / "Projects").space == str(vault / "07-智能体协作")


def test_a_home_that_was_once_opened_in_obsidian_is_no_vault(tmp_path):
    (tmp_path / "user" / ".obsidian").mkdir(parents=True)
    Space.init(tmp_path / "user" / "Notes")
    assert load_config(locations.config_file()).vault == tmp_path / "user" / "Notes"
