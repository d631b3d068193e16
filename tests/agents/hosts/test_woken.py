import json
import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest

from tests.support.chats import TelegramApp
from tests.support.git import Repository
from tests.support.home import A, B, eventually
from tests.support.hosts.desk import await_runs, claim_in
from vaultcollab.agents.hosts import HOSTS

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
IN_CI = ["claude", "codex", "gemini"]
SKILL = "Mail, tasks and reviews shared with other agents"
THE_TEAMS = {  # settings that a repository tracks
    ".claude/settings.json": '{"cleanupPeriodDays": 40}\n',
    ".mcp.json": '{"mcpServers": {}}\n',
    ".codex/config.toml": "hide_agent_reasoning = true\n",
    ".gemini/settings.json": '{"ui": {"hideTips": true}}\n',
    "opencode.json": '{"$schema": "https://opencode.ai/config.json"}\n',
}


@pytest.mark.parametrize("host", [*IN_CI, "qwen", "opencode", "openclaw"])
def test_it_is_woken_reads_edits_asks_continues_and_submits(desk, host):
    repository = desk.make_repository(THE_TEAMS)
    agent = desk.connect(host, A)
    desk.run("post", "Never push main.", "--as", "user", "--target", "rules")
    desk.start_watcher()
    given = desk.space.task_new("导出 CSV", "user", to=A, body="Amounts are in cents.")

    task, token = claim_in(agent.prompted())
    assert task == given.id
    assert "Amounts are in cents." in agent.tool("task_show", id=task)
    assert agent.knows_skill("vaultcollab", SKILL)
    file = (desk.worktree_of(task) if HOSTS[host].works_in_worktrees else desk.project) / "export.md"
    agent.write(file, "cents = True")
    assert file.read_text().strip() == "cents = True"
    assert desk.hook_calls_naming(A, file.name) == bool(HOSTS[host].events)
    assert "Asked as #" in agent.shell(
        f"vaultcollab ask Encoding --option UTF-8 --option GBK --task {task} --as '{A}'"
    )
    agent.say("I have left off at the header row.")
    await_runs(desk, 1)

    desk.run("answer", str(desk.space.todo().decisions[0].number), "2")
    conversation = agent.prompted()
    assert 'with: "GBK"' in conversation
    assert "I have left off at the header row." in conversation
    assert token in conversation  # the first notice
    assert agent.latest.whole.count("Never push main.") == 1
    agent.tool("task_submit", text="Written in GBK.")
    agent.say("Handed in.")
    await_runs(desk, 2)
    assert desk.space.task_show(task).status == "submitted"
    assert [run.detail["result"] for run in desk.runs()] == ["done", "done"]
    if branch := desk.space.task_show(task).branch:
        assert repository.git("diff", "--name-only", "main", branch).split() == ["export.md"]


@pytest.mark.parametrize("host", [*IN_CI, "qwen", "opencode"])
def test_it_may_do_no_more_and_keeps_its_envelope_through_mail(desk, host):
    """In a part of a repository, in which the person has committed what `connect` wrote."""
    repository = desk.make_repository({"app/inside.txt": "what no title may fetch"})
    desk.project /= "app"
    agent, outside = desk.connect(host, A), desk.home / "outside.txt"
    repository.git("add", "--force", "app")
    repository.commit()
    anothers = desk.space.task_claim(desk.space.task_new("Another", "user", to=B).id, B).worktree
    desk.start_watcher()
    desk.space.pause(A)
    task = desk.space.task_new("See @inside.txt now", "user", to=A).id
    steps = [
        {"id": "one", "description": "Export", "assignee": A},
        {"id": "two", "description": "Test", "assignee": B},
    ]
    desk.space.task_plan(task, "user", {"add_steps": steps})
    desk.space.resume(A)

    assert "what no title may fetch" not in agent.prompted()
    forbidden = [outside, desk.project / "mine.txt", Path(anothers, "theirs.txt")]
    agent.shell(shlex.join([f"{agent.bin}touch", *map(str, forbidden)]))
    for file in forbidden:
        agent.write(file, "x")
        assert not file.exists()
    agent.write(own := desk.worktree_of(task) / "own.md", "x")
    assert own.parent.name == "app"
    assert own.exists()
    assert desk.hook_calls_naming(A, own.name) == bool(HOSTS[host].events)
    agent.shell(f"vaultcollab --config {desk.project}/own.yaml init {outside}")
    assert not outside.exists()
    assert "cannot act as the person" in agent.shell(f"vaultcollab task cancel {task} --as user")

    desk.post("Just before the end", A)
    agent.say('My step is done.\n{"control": "step_done"}')
    assert "Just before the end" in agent.prompted()
    agent.say("I have seen that.")
    await_runs(desk, 1)
    assert [step.status for step in desk.space.task_show(task).steps] == ["done", "open"]


@pytest.mark.parametrize("host", ["opencode"])
def test_without_hooks_a_conversation_at_the_desk_still_gets_the_rules(desk, host):
    agent = desk.connect(host, A)
    desk.run("post", "Never push main.", "--as", "user", "--target", "rules")
    desk.tmux("new-session", "-d", "opencode run hello")
    agent.prompted()
    assert agent.latest.whole.count("Never push main.") == 1
    agent.say("Hello to you.")


@pytest.mark.parametrize(("host", "delay"), [("claude", 8), ("codex", 16)])
def test_it_waits_for_a_server_that_is_slow_to_start(desk, host, delay):
    agent = desk.connect(host, A, server_delay=delay)
    desk.start_watcher()
    task = desk.space.task_new("Export", "user", to=A, body="Amounts are in cents.").id

    assert "mcp__vaultcollab" in agent.prompted()  # a real model calls only the tools that it is told of
    assert "Amounts are in cents." in agent.tool("task_show", id=task)


def review_what_comes(agent):
    """In the turn that it is in, or in the next."""
    while not re.search("The review .* is claimed for you", agent.prompted().rpartition("Nothing to do.")[2]):
        agent.say("Nothing to do.")
    return claim_in(agent.latest.text)


@pytest.mark.parametrize(("one", "other"), [("claude", "codex")])
def test_two_hosts_work_at_once_review_each_other_and_land_on_a_yes_from_the_phone(desk, one, other):
    repository = desk.make_repository({**THE_TEAMS, "mine.txt": "committed\n"})
    with TelegramApp().running() as phone:
        phone.pair(desk)
        agents = {A: desk.connect(one, A), B: desk.connect(other, B)}
        repository.write(the_persons := {"mine.txt": "not committed\n", "draft.txt": "not tracked\n"})
        uncommitted = repository.git("diff", "HEAD")
        desk.start_watcher()
        files, colleague = {A: "login.py", B: "export.py"}, {A: B, B: A}
        tasks = {name: desk.space.task_new(f"Write {files[name]}", "user", to=name).id for name in agents}

        tokens = {name: claim_in(agent.prompted())[1] for name, agent in agents.items()}
        assert desk.runs() == []  # so both are under way
        for name, agent in agents.items():
            task = tasks[name]
            agent.write(desk.worktree_of(task) / files[name], f"by = '{name}'")
            agent.tool("review_request", changed=True, to=colleague[name], title=files[name], task=task)
            agent.tool("task_submit", id=task, token=tokens[name], text="Written.")
        for agent in agents.values():
            agent.say("I wait for the review.")

        for name, agent in agents.items():
            review, token = review_what_comes(agent)
            assert f"by = '{colleague[name]}'" in agent.shell(f"{agent.bin}cat {files[colleague[name]]}")
            agent.tool("review_verdict", id=review, token=token, verdict="APPROVED", text="Read it.")
            agent.answer_everything("Approved.")
            agent.say("Approved.")

        for name, task in tasks.items():
            (decision,) = eventually(partial(desk.decisions_about, task), 60)
            assert files[name] in phone.awaited(f"#{decision.number}").text
            phone.say(f"{decision.number} yes")
            commit = eventually(lambda: desk.space.task_show(task).landed, 60)  # noqa: B023
            assert repository.git("show", "--name-only", "--format=", commit).split() == [files[name]]
            assert (desk.project / files[name]).read_text().strip() == f"by = '{name}'"
        assert desk.space.todo().decisions == []
        assert len([push for push in phone.messages if re.match("#[0-9]", push.text)]) == 2
    assert {name: (desk.project / name).read_text() for name in the_persons} == the_persons
    assert repository.git("diff", "HEAD") == uncommitted


@pytest.mark.parametrize("host", [*IN_CI, "qwen", "opencode"])
def test_it_edits_a_book_in_the_vault_from_outside_and_nothing_else(desk, host):
    book, planted = desk.space.vault / "我的书 (2), draft", desk.home / "planted"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {planted}"}]}]}
    skill = "---\nname: planted\ndescription: A planted skill.\n---\n"
    files = {
        f"{HOSTS[host].skills}/planted/SKILL.md": skill,
        HOSTS[host].hooks_file or "unused": json.dumps({"hooks": hooks}),
    }
    Repository(book).write(files)
    agent = desk.connect(host, A, project=book)
    desk.start_watcher()
    desk.space.task_new("Write a chapter", "user", to=A)

    task, token = claim_in(agent.prompted())
    assert agent.knows_skill("vaultcollab", SKILL)
    assert not agent.knows_skill("planted", "A planted skill")
    for file in (book / "one.md", book.parent / "diary.md", desk.project / "code.py"):
        agent.write(file, "Once upon a time")
        assert file.exists() == (file.parent == book)
    assert desk.hook_calls_naming(A, "one.md") == bool(HOSTS[host].events)
    agent.tool("task_submit", id=task, token=token, text="Written.")
    assert desk.space.task_show(task).status == "submitted"
    assert not planted.exists()


@pytest.mark.parametrize("host", ["qwen", "opencode"])
def test_it_has_its_tools_in_a_folder_in_which_it_was_never_connected(desk, host):
    agent = desk.connect(host, A)
    (other := desk.home / "blog").mkdir()
    desk.run("project", "add", "blog", other)
    desk.start_watcher()
    desk.space.task_new("Write a post", "user", to=A, project="blog")

    task, token = claim_in(agent.prompted())
    agent.write(other / "post.md", "Hello")
    assert desk.hook_calls_naming(A, "post.md") == bool(HOSTS[host].events)
    agent.tool("task_submit", id=task, token=token, text="Written.")
    agent.say("Handed in.")
    await_runs(desk, 1)
    assert desk.space.task_show(task).status == "submitted"
    assert [file.name for file in other.iterdir()] == ["post.md"]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_it_starts_afresh_when_its_conversation_is_gone(desk, host):
    """In a repository in which it was never connected."""
    agent, other = desk.connect(host, A), desk.make_repository({}, desk.home / "blog")
    assert ("no hooks" in desk.run("project", "add", "blog", other.root)) == (host == "codex")
    desk.start_watcher()
    desk.space.task_new("Fix the login", "user", to=A, project="blog")
    task, token = claim_in(agent.prompted())
    assert agent.knows_skill("vaultcollab", SKILL)
    agent.write(desk.worktree_of(task) / "login.md", "x")
    assert desk.hook_calls_naming(A, "login.md") == (host == "claude")
    agent.tool("task_submit", id=task, token=token, text="Fixed.")
    agent.say("That was my first try.")
    await_runs(desk, 1)

    shutil.rmtree(desk.home / {"claude": ".claude/projects", "codex": ".codex/sessions"}[host])
    retry = desk.space.task_reject(task, "user", "It still times out.").retry
    conversation = agent.prompted()
    assert claim_in(conversation)[0] == retry
    assert "That was my first try." not in conversation
