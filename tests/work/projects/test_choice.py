"""Adding projects, and which one a task is for."""

import pytest
import yaml

from tests.support.home import A, B
from vaultcollab import RefusedError, UsageError, VaultcollabError
from vaultcollab.engine.passes import run_pass
from vaultcollab.format.cards.projects import opening_project, project_meant_by, projects_in

NAMES = ["记账", "blog", "blog-api", "My App"]


def add(home, *names):
    for name in names:
        (home.folder / name).mkdir()
        home.space.project_add(name, home.folder / name)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("给记账加个导出", ["记账"]),
        ("Fix the ＢＬＯＧ, and the blog again", ["blog"]),
        ("改一下blog的首页", ["blog"]),
        ("Deploy blog-api", ["blog-api"]),
        ("Write a weblog for bloggers", []),
        ("Link my-app to 记账", ["My App", "记账"]),
    ],
)
def test_names_in_a_text(text, found):
    assert projects_in(text, NAMES) == found


@pytest.mark.parametrize(
    "value",
    [
        "记账",
        "[[记账]]",
        "[[项目/记账|账本]]",
        "#记账",
        "**记账**",
        "“记账”",
        "记账项目",
        "记账（急）",
        "记账。",
    ],
)
def test_a_cards_value(value):
    assert project_meant_by(value, NAMES) == "记账"


@pytest.mark.parametrize("value", ["记帐", "不是记账", "记账, blog", "记账/blog", "blo"])
def test_an_unclear_value(value):
    assert project_meant_by(value, NAMES) is None


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("记账 登录页报错", ("记账", "登录页报错")),
        ("【记账】登录页报错", ("记账", "登录页报错")),
        ("Blog: fix the feed", ("blog", "fix the feed")),
        ("blog needs a feed", (None, "blog needs a feed")),
        ("记账的登录页报错", (None, "记账的登录页报错")),
        ("记账", (None, "记账")),
    ],
)
def test_a_label_before_a_task(words, read):
    assert opening_project(words, NAMES) == read


def test_it_is_the_one_named_or_the_runs_or_the_one_in_its_text(home, monkeypatch):
    add(home, "记账", "blog")
    new = home.space.task_new

    assert new("Export", "user", body="给记账加个导出").project == "记账"
    assert new("给记账加个导出", "user", project="none").project is None
    named = new("给记账加个导出", "user", project="BLOG")
    assert named.project == "blog"
    monkeypatch.setenv("VAULTCOLLAB_TASK", named.id)
    assert new("给记账加个导出", A).project == "blog"
    with pytest.raises(UsageError, match='Did you mean "blog"'):
        new("Export", "user", project="blgo")
    assert not home.space.todo().decisions


@pytest.mark.parametrize(
    "card", ["项目：记账\n\n导出", "---\nproject: '[[记账]]'\n---\nFor the blog", "- **Project:** 记账\n"]
)
def test_a_card_names_it(home, card):
    add(home, "记账", "blog")

    assert home.space.task_show(home.write("Task Queue/Export.md", card)).project == "记账"


def test_without_projects_a_cards_own_property_changes_nothing(home):
    home.write("Task Queue/Export.md", "---\nproject: '[[Anything]]'\n---\nExport")

    assert home.space.task_claim(None, B).project is None


def test_the_only_one_is_no_guess_while_a_host_is_woken_elsewhere(home):
    add(home, "blog")
    assert home.space.task_new("Export", "user").project == "blog"

    home.configure(wake={B: {"command": ["codex"], "host": "codex", "cwd": str(home.folder / "books")}})

    assert [decision.options for decision in home.space.todo().decisions] == [["blog", "none"]]


@pytest.mark.parametrize(
    ("answer", "project"), [("2", "blog"), ("记账", "记账"), ("none", None), ("无", None)]
)
def test_otherwise_the_person_is_asked(home, answer, project):
    home.configure(wake={B: {"command": ["unused"]}})
    add(home, "记账", "blog")
    task = home.space.task_new("Link the blog to 记账", "user", to=B).id
    (decision,) = home.space.todo().decisions
    assert (decision.kind, decision.options) == ("question", ["记账", "blog", "none"])
    for name in (None, task):
        with pytest.raises(RefusedError):
            home.space.task_claim(name, B)
    with pytest.raises(UsageError):
        home.space.answer(decision.number, "the other one")

    home.space.answer(decision.number, answer)
    home.lose_journal()

    assert home.space.task_claim(None, B).project == project
    assert not home.space.todo().decisions


def test_an_agent_that_is_never_woken_may_work_where_it_is(home):
    add(home, "记账", "blog")
    home.space.task_new("Fix the title", A, to=B)

    assert home.space.task_claim(None, B).project is None
    assert not home.space.todo().decisions


def test_an_unknown_name_on_a_card_is_asked_about_even_if_there_is_one_project(home):
    add(home, "记账")
    card = home.write("Task Queue/Export.md", "项目：记帐\n\n导出")
    assert "“记帐”" in home.space.todo().decisions[0].text
    with pytest.raises(RefusedError, match="which project"):
        home.space.task_claim(card, B)

    home.replace(card, "记帐", "记账")

    assert not home.space.todo().decisions
    assert home.space.task_show(card).project == "记账"


def test_nobody_is_asked_about_a_card_that_is_still_being_typed(home):
    add(home, "记账", "blog")
    home.configure(still_after="1h")
    home.write("Task Queue/Untitled.md", "")
    home.write("Task Queue/Export.md", "Export the")
    run_pass(home.ctx)
    assert not home.ctx.journal.decisions.open()

    home.clock.advance(3601)
    assert [decision.title for decision in home.space.todo().decisions] == ["Export"]


def test_work_that_has_begun_is_not_moved_into_a_new_project(home):
    task = home.space.task_new("Export", "user", to=B).id
    home.space.task_release(task, home.space.task_claim(task, B).token)

    add(home, "blog")

    assert home.space.task_claim(task, B).project is None


def test_the_commands_keep_the_configuration_and_take_none_away(home):
    for name in ("books", "blog"):
        (home.folder / name).mkdir()
    with home.config.open("a", encoding="utf-8") as stream:
        stream.write("# mine\n")
    home.call(
        "project",
        "add",
        "记账",
        home.folder / "books",
        "--reviewers",
        "agent a，Agent B",
        "--check",
        "git 'a b'",
    )
    home.call("project", "add", "blog", home.folder / "blog", "--prepare", "[git, ci]", "--push")
    home.call("project", "add", "账本", home.folder / "books", "--in-place")

    assert yaml.safe_load(home.config.read_bytes())["projects"] == {
        "账本": {
            "path": str(home.folder / "books"),
            "reviewers": [A, B],
            "check": ["git", "a b"],
            "in_place": True,
        },
        "blog": {"path": str(home.folder / "blog"), "prepare": ["git", "ci"], "push": True},
    }
    assert [each["name"] for each in home.call("project", "remove", "BLOG", "--json")["projects"]] == ["账本"]
    assert "# mine" in home.config.read_text("utf-8")
    assert home.call("project", "remove", "账本", "--json") == {"projects": []}


@pytest.mark.parametrize(
    ("name", "folder", "settings", "said"),
    [
        ("books", "nowhere", {}, "no folder"),
        ("none", "other", {}, "Choose another"),
        ("blog", "other", {}, "remove that one first"),
        ("books", ".", {}, "no agent may edit"),
        ("books", "My 笔记", {}, "holds the space"),
        ("books", "My 笔记/Agent Collaboration/Task Queue", {}, "holds the space"),
        ("books", "other", {"reviewers": "Agent Z"}, "no agent"),
        ("books", "other", {"check": "npm ci && npm test"}, "No shell"),
        ("books", "other", {"check": "say 'it"}, "No shell"),
        ("books", "other", {"in_place": False}, "no worktrees"),
    ],
)
def test_what_cannot_be_a_project_is_refused(home, name, folder, settings, said):
    add(home, "blog")
    (home.folder / "other").mkdir()
    before = home.config.read_bytes()

    with pytest.raises(VaultcollabError, match=said):
        home.space.project_add(name, home.folder / folder, **settings)

    assert home.config.read_bytes() == before


def test_no_agent_sets_a_command_and_no_project_leaves_its_work_behind(home, monkeypatch):
    add(home, "blog")
    home.space.task_claim(home.space.task_new("Write", "user").id, B)

    with pytest.raises(RefusedError, match="unfinished tasks"):
        home.space.project_remove("blog")
    monkeypatch.setenv("VAULTCOLLAB_RUN", "a run")
    with pytest.raises(RefusedError, match="Only the person"):
        home.space.project_add("blog", home.folder / "blog", check="anything")
