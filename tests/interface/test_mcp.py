import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.git import Repository
from tests.support.home import A, B, C
from tests.support.needs import UNDER_WINE, absent, program
from vaultcollab.store import signals


@pytest.mark.slow
def test_the_npm_sdk_completes_mail_and_a_task(home):
    node, modules = (
        program("node"),
        os.environ.get("VAULTCOLLAB_TEST_NODE_MODULES") or absent("the npm MCP SDK"),
    )
    client = shutil.copy(Path(__file__).with_name("mcp_client.mjs"), home.folder)
    (home.folder / "node_modules").symlink_to(modules, target_is_directory=True)
    for agent in (A, B):
        (home.folder / agent).mkdir()
        home.space.connect("claude", agent, project=home.folder / agent)
    done = subprocess.run(
        [node, client, *(home.folder / agent / ".mcp.json" for agent in (A, B))], capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    seen = json.loads(done.stdout)
    assert len(json.dumps(seen["tools"], separators=(",", ":"))) < 9000
    assert not any(re.search("(?<!as)sign|answer", tool["name"]) for tool in seen["tools"]["tools"])
    assert [note["path"] for note in seen["inbox"]["notes"]] == seen["ack"]["acked"] == [seen["post"]["path"]]
    assert "你好" in seen["read"]["text"] and "claimed: " in seen["again"]["error"]
    assert seen["submit"]["status"] == home.space.task_show(seen["claim"]["id"]).status == "submitted"


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_the_other_tools_reach_their_verbs(home):
    from vaultcollab.interface.mcp import Tools

    a, b = (Tools(lambda: home.space, agent) for agent in (A, B))
    task = a.task_new("work")["id"]
    a.task_plan(task, {"add_steps": [{"id": "1", "description": "all of it"}]})
    token = b.task_claim()["token"]
    for action in ("log", "renew", "control", "release"):
        b.task_update(action, "STEP_DONE", task, token)
    assert (
        a.task_decide(task, "cancel")["status"] == "cancelled"
        and a.task_show(task)["steps"][0]["status"] == "done"
    )
    review = a.review_request(B, "look", [str(home.root / "To Agent A.md")], ("fine",))["id"]
    b.review_verdict("APPROVED", "", review, b.task_claim(review)["token"], passed={"1": "seen"})
    assert [listed["verdict"] for listed in a.task_show(status="submitted")["tasks"]] == ["APPROVED"]


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_the_tools_take_times(home):
    from vaultcollab.interface.mcp import Tools

    tools = Tools(lambda: home.space, A)
    task = tools.task_new("Publish", B, at="2031-03-01", due="2031-03-05")
    assert (task["not_before"][:10], task["due"][:10]) == ("2031-03-01", "2031-03-05")
    assert tools.task_defer(task["id"])["held_back"] == "deferred"
    assert "held_back" not in tools.task_defer(task["id"], "now")
    assert tools.task_new("News", every="every day")["state"] == "unconfirmed"


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_the_tools_hold_a_meeting_on_what_has_changed(make_home):
    from vaultcollab.interface.mcp import Tools

    home = make_home(agents=(A, B, C))
    repository = Repository.made_at(home.folder / "code", {"a.py": "a = 1\n"})
    repository.write({"a.py": "a = 2\n"})
    requester, *reviewers = (Tools(lambda: home.space, agent) for agent in (A, B, C))
    review = requester.review_request([B, C], "look", changed=True, project=str(repository.root))["id"]
    for verdict in ("CHANGES_REQUESTED", "APPROVED"):
        for reviewer in reviewers:
            claim = reviewer.task_claim()
            reviewer.review_verdict(verdict, "Read it.", claim["id"], claim["token"])
        if verdict != "APPROVED":
            assert requester.review_again(review, "Mended.")["round"] == 2
    assert requester.task_show(review)["verdict"] == "APPROVED"


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_ask_comes_back_with_its_number_when_its_wait_ends(home):
    from vaultcollab.interface.mcp import Tools

    tools = Tools(lambda: home.space, B)
    waiting = tools.ask("UTF-8 or GBK?", ("UTF-8", "GBK"), wait=0.1)
    assert waiting["state"] == "open" and "answer" not in waiting
    home.call("answer", waiting["number"], "2")
    assert tools.ask("UTF-8 or GBK?", ("UTF-8", "GBK"))["answer"] == "GBK"


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_a_model_gets_no_empty_field_and_the_command_line_all(home):
    from vaultcollab.interface.mcp import Tools

    tools, task = Tools(lambda: home.space, B), home.space.task_new("work", A, to=B).id
    whole = home.call("task", "show", task, "--json")
    assert whole["holder"] is None and whole["blocked_by"] == []
    assert tools.task_show(task) == {
        name: value for name, value in whole.items() if value or type(value) is int
    }
    assert tools.inbox() == {"agent": B, "total": 0}


WITHOUT_A_TOKEN = """
from vaultcollab.interface.mcp import ToolError, Tools
del env["VAULTCOLLAB_TOKEN"], env["VAULTCOLLAB_TASK"]
tools, run = Tools(Space.open, me), env.pop("VAULTCOLLAB_RUN")
try:
    tools.task_submit("From a chat at the desk.", task)
except ToolError as error:
    print(error)
env["VAULTCOLLAB_RUN"] = run
tools.task_update("log", "Half way.")
tools.task_submit("From the run.")
"""


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_only_the_tools_of_a_woken_run_need_no_token(home):
    home.configure(wake={B: stand_in(home, WITHOUT_A_TOKEN)})
    task = home.space.task_new("work", "user", to=B).id
    assert run_once(home)
    shown = home.space.task_show(task)
    assert shown.status == "submitted" and "From the run." in shown.log and "No token was given" in shown.log
    assert home.space.own_claim(B) == ("", "")


@pytest.mark.skipif(UNDER_WINE, reason="Wine 8 lacks a DLL that the SDK's pydantic needs")
def test_a_server_that_starts_in_a_run_is_no_use_of_a_tool(home, monkeypatch):
    """Or a host that has no login would be tried again and again."""
    monkeypatch.setenv("VAULTCOLLAB_RUN", "1")
    monkeypatch.setenv("VAULTCOLLAB_AGENT", A)
    before = signals.last_use(str(home.ctx.state), A)
    subprocess.run(home.command("mcp", "--as", A), stdin=subprocess.DEVNULL, check=True)
    assert signals.last_use(str(home.ctx.state), A) == before
