"""Hosts in several projects, with stand-ins for their programs."""

import json
import os
from pathlib import Path

import pytest

from tests.support.agents import by_recipe, put_on_path, run_once
from tests.support.git import Repository
from tests.support.home import A, B
from tests.support.needs import posix_only
from tests.support.projects import Shop
from vaultcollab import UsageError

TELLS_OF_ITS_START = """
settings = pathlib.Path(".gemini/settings.json")
text = settings.exists() and settings.read_text("utf-8")
seen = {"cwd": os.getcwd(), "arguments": sys.argv, "settings": text}
(folder / "start").write_text(json.dumps(seen))
"""
SUBMITS = "pathlib.Path('new.txt').write_text('new')\nSpace.open().task_submit(task, token, 'Done.')\n"


@pytest.fixture
def folders(home, monkeypatch):
    for host in ("claude", "codex", "gemini", "openclaw"):
        put_on_path(home, monkeypatch, host)
    made = [home.folder / "one", home.folder / "二", home.space.vault / "书"]
    for folder in made:
        folder.mkdir()
    return made


def paths_of_projects(home):
    return [Path(project.path) for project in home.space.project_list().projects]


def problems(home):
    return {problem.code: f"{problem.message} {problem.hint}" for problem in home.space.doctor().problems}


def start_of_a_run(home):
    assert run_once(home)
    return json.loads((home.folder / "start").read_text())


def test_connect_adds_a_project_and_says_how_its_tasks_are_done(home, folders):
    plain, code, _ = folders
    Repository.made_at(code, {"a.py": "a"})
    before = home.config.read_bytes()
    assert "would become a project" in home.space.connect("claude", B, project=code, dry_run=True).steps[0]
    assert home.config.read_bytes() == before
    assert "worktree of its own" in home.space.connect("claude", B, project=code).steps[0]
    assert "in place" in home.space.connect("claude", B, project=plain).steps[0]
    home.space.connect("claude", B, project=plain, remove=True)
    assert paths_of_projects(home) == [code, plain]


def test_a_folder_that_cannot_be_a_project_is_only_connected(home, folders):
    Path.home().mkdir(exist_ok=True)
    for folder in (Path.home(), home.space.vault, home.folder):
        home.space.connect("claude", B, project=folder)
        assert (folder / ".mcp.json").exists()
    with pytest.raises(UsageError, match="inside the vault"):
        home.space.connect("claude", B, project=home.space.root, wake=True)
    assert paths_of_projects(home) == []


@pytest.mark.parametrize("leaving", [0, 1])
def test_it_is_woken_until_its_last_project_is_disconnected(home, folders, leaving):
    home.space.connect("claude", B, project=folders[0], wake=True)
    assert home.space.connect("claude", B, project=folders[1]).wake
    assert home.ctx.config.wake[B].cwd == str(folders[0])
    assert not problems(home).keys() & {"hooks_outdated", "project"}
    home.space.connect("claude", B, project=folders[leaving], remove=True)
    assert home.ctx.config.wake[B].cwd == str(folders[1 - leaving])
    assert "hooks_outdated" not in problems(home)
    home.space.connect("claude", B, project=folders[1 - leaving], remove=True)
    assert home.ctx.config.wake == {}


def test_waking_is_chosen_for_all_of_an_agents_projects(home, folders):
    rules = folders[0] / ".codex/rules/vaultcollab.rules"
    home.space.connect("codex", B, project=folders[0])
    home.space.connect("codex", B, project=folders[1], wake=True)
    assert rules.exists()
    home.space.connect("codex", B, project=folders[0], wake=False)
    assert (home.ctx.config.wake, list(home.folder.glob("*/.codex/rules"))) == ({}, [])


def test_an_agent_that_loses_one_folder_to_another_is_still_woken(home, folders):
    for folder in folders[:2]:
        home.space.connect("claude", A, project=folder, wake=True)
    home.space.connect("claude", B, project=folders[0], wake=True)
    assert {agent: Path(wake.cwd) for agent, wake in home.ctx.config.wake.items()} == {
        A: folders[1],
        B: folders[0],
    }


def test_a_stored_folder_stays_until_it_is_made_a_project(home, folders):
    home.configure(wake={B: {"host": "claude", "command": ["claude"], "cwd": str(folders[0])}})
    home.space.connect("claude", B, project=folders[1], wake=True)
    assert (home.ctx.config.wake[B].cwd, home.ctx.config.only_project) == (str(folders[0]), "")
    home.space.connect("claude", B, project=folders[0])
    assert paths_of_projects(home) == [folders[1], folders[0]]


def test_an_agent_moves_out_of_a_project_that_is_removed(home, folders):
    home.space.connect("claude", B, project=folders[0], wake=True)
    for name, folder in (("book", folders[2]), ("two", folders[1])):
        home.space.project_add(name, folder)
    home.space.project_remove("one")
    assert home.ctx.config.wake[B].cwd == str(folders[1])
    home.space.project_remove("two")
    assert (home.ctx.config.wake[B].cwd, home.ctx.config.only_project) == ("", "book")


def test_what_is_left_to_the_person_in_a_new_project_is_said(home, folders):
    home.space.connect("gemini", A, project=folders[0], wake=True)
    home.space.connect("codex", B, project=folders[0], wake=True)
    said = home.call("project", "add", "two", folders[1])
    home.reopen()
    assert f"Start `gemini` in {folders[1]}" in said
    assert f"Codex is not connected in {folders[1]}" in said
    assert str(folders[1]) in problems(home)["no_hooks"]
    assert list(folders[1].iterdir()) == []
    assert f"Start `gemini` in {folders[1]}" in "".join(
        home.space.connect("codex", B, project=folders[1]).steps
    )
    assert "no_hooks" not in problems(home)


def test_doctor_names_a_projects_problem_and_a_host_that_works_in_place(home, folders):
    repository = Repository.made_at(folders[0], {"a.py": "a"})
    home.space.connect("openclaw", B, project=repository.root, wake=True)
    repository.git("checkout", "--detach")
    found = problems(home)
    assert "“one”" in found["project"]
    assert "OpenClaw cannot work in a task's worktree" in found["no_worktrees"]


def test_doctor_finds_that_codex_trusts_only_a_part_of_the_repository(home, folders):
    part = Repository.made_at(folders[0], {"app/a.py": "a"}).root / "app"
    home.space.connect("codex", B, project=part)
    (settings := Path.home() / ".codex/config.toml").parent.mkdir(parents=True)
    for trusted in (part, folders[0]):
        settings.write_text(f"[projects.'{trusted}']\ntrust_level = 'trusted'\n", "utf-8")
        assert ("hooks_untrusted" in problems(home)) == (trusted == part)


def test_a_book_can_be_the_only_project_and_gets_no_hooks(home, folders):
    book = folders[2]
    connection = home.space.connect("claude", B, project=book, wake=True)
    assert "starts outside" in connection.left_to_you[0]
    assert (home.ctx.config.only_project, list(book.iterdir())) == ("书", [])
    assert "hooks_outdated" not in problems(home)
    assert home.space.connect("claude", B, project=book).changes == []
    home.space.connect("claude", B, project=book, remove=True)
    assert (home.ctx.config.wake, home.space.connections()) == ({}, [])


def test_leaving_one_book_does_not_stop_the_waking_for_another(home, folders):
    (second := home.space.vault / "Essays").mkdir()
    for book in (folders[2], second):
        home.space.connect("claude", B, project=book, wake=True)
    assert "is still woken" in home.space.connect("claude", B, project=second, remove=True).steps[0]
    assert B in home.ctx.config.wake


@pytest.mark.slow
def test_a_run_for_a_book_starts_in_no_project_and_is_allowed_that_folder(home, folders):
    home.configure(wake={B: by_recipe(home, "codex", TELLS_OF_ITS_START)})
    home.space.project_add("book", folders[2])
    home.space.task_new("A chapter", A, to=B, project="book")
    start = start_of_a_run(home)
    assert Path(start["cwd"]).is_relative_to(home.ctx.state)
    assert start["arguments"][2:4] == ["--add-dir", str(folders[2])]


@pytest.mark.slow
@pytest.mark.parametrize("edits_them", [False, True])
def test_settings_that_are_lent_to_a_worktree_are_never_committed(home, edits_them):
    edit = "settings.write_text(seen['settings'].replace('dark', 'light'), 'utf-8')\n" * edits_them
    home.configure(wake={B: by_recipe(home, "gemini", TELLS_OF_ITS_START + edit + SUBMITS)})
    shop = Shop(home, files={".gemini/settings.json": '{\n  "theme": "dark"\n}\n'})
    task = shop.give()
    assert list(json.loads(start_of_a_run(home)["settings"])) == ["theme", "hooks", "mcpServers"]
    shop.advance()
    shop.answer(task)
    assert shop.changed_by("main") == [".gemini/settings.json"] * edits_them + ["new.txt"]
    assert json.loads(shop.show(".gemini/settings.json")) == {"theme": "light" if edits_them else "dark"}


@pytest.mark.slow
def test_a_project_in_which_it_was_never_connected_is_left_as_it_was(home, folders):
    home.configure(wake={B: by_recipe(home, "gemini", TELLS_OF_ITS_START + SUBMITS)})
    home.space.project_add("one", folders[0])
    home.space.task_new("A post", A, to=B, project="one")
    assert "vaultcollab" in json.loads(start_of_a_run(home)["settings"])["mcpServers"]
    assert [file.name for file in folders[0].iterdir()] == ["new.txt"]


@posix_only
@pytest.mark.slow
def test_nothing_is_lent_through_a_link_that_leads_out(home, folders):
    home.configure(wake={B: by_recipe(home, "gemini", TELLS_OF_ITS_START)})
    shop = Shop(home)
    for name in (".gemini", ".agents"):
        os.symlink(folders[0], shop.root / name)
    shop.repository.commit()
    written_at = folders[0].stat().st_mtime_ns
    shop.give()
    assert not start_of_a_run(home)["settings"]
    assert folders[0].stat().st_mtime_ns == written_at


@pytest.mark.slow
def test_a_failed_run_names_the_project_that_lacks_trust(home):
    home.configure(wake={B: by_recipe(home, "gemini", "sys.exit(55)")})
    (shop := Shop(home)).give()
    assert run_once(home)
    assert f"Start `gemini` in {shop.root}, and trust" in home.space.todo().decisions[0].text
