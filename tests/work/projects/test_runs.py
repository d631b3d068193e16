"""Woken agents in projects: where a run starts, and who takes turns."""

import json
import os
import shutil
from pathlib import Path

import psutil
import pytest

from tests.support.agents import run_once, stand_in
from tests.support.home import A, B, eventually
from tests.support.projects import CHECK, Shop, script

pytestmark = pytest.mark.slow

RECORD = """
with (folder / "runs").open("a", encoding="utf-8") as runs:
    print(json.dumps({"agent": me, "task": task, "cwd": os.getcwd(), "notice": notice}), file=runs)
"""
WORKER = f"""{RECORD}
if task and task.startswith("R"):
    pathlib.Path("scratch.txt").write_text("a reviewer's")
    space.review_verdict(task, token, "APPROVED", "Fine.")
elif task:
    pathlib.Path(me[-1] + ".py").write_text("mended" if "is broken" in notice else "broken")
    space.task_submit(task, token, "Done.")
"""
# It says that it has begun, and goes on until the test lets it.
WAITING = """
(folder / f"began {me}").touch()
while not (folder / "go on").exists():
    time.sleep(0.05)
"""


def runs(home):
    file = home.folder / "runs"
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()] if file.exists() else []


def test_two_agents_work_side_by_side_review_each_other_and_land(home):
    home.configure(wake=dict.fromkeys((A, B), stand_in(home, WAITING + WORKER)))
    shop = Shop(home, reviewers=[A, B], check=script(CHECK))
    with home.watching():
        tasks = [shop.give(f"For {agent}", to=agent) for agent in (A, B)]
        eventually(lambda: len(list(home.folder.glob("began *"))) == 2)
        (home.folder / "go on").touch()
        eventually(lambda: len(home.space.todo().decisions) == 2, 120, pause=0.5)
        places = {task: shop.task(task).worktree for task in tasks}
        for task in tasks:
            shop.answer(task)
        eventually(lambda: shop.branches() == ["refs/heads/main"], 60, pause=0.5)

    assert [shop.show(name) for name in ("A.py", "B.py")] == ["mended", "mended"]
    assert [shop.changed_by(shop.task(task).landed) for task in tasks] == [["A.py"], ["B.py"]]
    for task, place in places.items():
        in_its_worktree = [run["task"][0] for run in runs(home) if run["cwd"] == place]
        assert in_its_worktree == ["T", "T", "R"], task
    assert len(runs(home)) == 6


@pytest.mark.parametrize("is_a_project", [False, True])
def test_runs_in_one_folder_take_turns(home, is_a_project):
    (shared := home.folder / "shared").mkdir()
    worker = f"{WAITING}{RECORD}\nspace.task_submit(task, token, 'Done.')"
    home.configure(wake=dict.fromkeys((A, B), stand_in(home, worker, cwd=str(shared))))
    if is_a_project:
        home.space.project_add("shared", shared)
    with home.watching():
        home.space.task_new("First", "user", to=A)
        eventually((home.folder / f"began {A}").exists)
        home.space.task_new("Second", "user", to=B)
        eventually(lambda: home.ctx.journal.waking.reasons(B))
        (state,) = (work.state for work in home.space.check().work if work.title == "Second")
        assert "another run in its folder" in state or "waits for “First”" in state
        assert not (home.folder / f"began {B}").exists()
        (home.folder / "go on").touch()
        eventually(lambda: len(home.space.todo().decisions) == 2, 60, pause=0.5)

    assert [(run["agent"], run["cwd"]) for run in runs(home)] == [(A, str(shared)), (B, str(shared))]


def test_no_run_starts_until_the_person_has_said_which_project(home):
    home.configure(wake={B: stand_in(home, RECORD)})
    blog = Shop(home, "blog")
    Shop(home)
    task = home.space.task_new("Fix the title", "user", to=B).id
    assert not run_once(home)

    blog.answer(task, "blog")
    run_once(home)

    assert Path(runs(home)[0]["cwd"]).is_relative_to(blog.root / ".vaultcollab")


def test_an_obstacle_is_told_once_costs_no_try_and_holds_up_no_other_task(home):
    home.configure(wake={B: stand_in(home, WORKER, tries=1)})
    shop, blog = Shop(home), Shop(home, "blog")
    shop.git("switch", "--detach")
    held, other = shop.give(), blog.give("Write")
    told = []
    for _ in range(4):
        told += home.told()
        run_once(home)
        home.clock.advance(60)
        told += home.told()
    assert [run["task"] for run in runs(home)] == [other]
    assert "".join(told).count("git switch") == 1

    shop.git("switch", "main")
    run_once(home)
    assert shop.decision(held).kind == "signoff"


def test_a_worktree_that_is_deleted_between_runs_is_made_again_with_its_work(home):
    first_half = "pathlib.Path('second.py' if os.path.exists('first.py') else 'first.py').write_text('x')"
    home.configure(wake={B: stand_in(home, first_half)})
    shop = Shop(home)
    task = shop.give()
    run_once(home)

    shutil.rmtree(shop.task(task).worktree)
    home.clock.advance(60)
    run_once(home)

    assert {"first.py", "second.py"} <= set(os.listdir(shop.task(task).worktree))
    assert "had been deleted" in shop.task(task).log


def test_what_a_remark_makes_its_author_change_is_offered_anew(home):
    on_a_remark = "if not task: pathlib.Path('B.py').write_text('renamed'); space.ack_all(me)"
    home.configure(wake={B: stand_in(home, f"{WORKER}\n{on_a_remark}")})
    shop = Shop(home)
    task = shop.give()
    run_once(home)
    first = shop.decision(task).number

    shop.answer(task, "could you rename that?")
    assert run_once(home)

    assert shop.decision(task).number != first
    shop.answer(task)
    assert (shop.show("B.py"), shop.branches()) == ("renamed", ["refs/heads/main"])


def test_a_stop_ends_a_check_and_a_new_watcher_ends_what_a_killed_one_left(home):
    check = f"""
import os, pathlib, time
pathlib.Path({str(home.folder)!r}, f"check {{os.getpid()}}").touch()
time.sleep(600)
"""
    home.configure(wake={B: stand_in(home, WORKER)})
    shop = Shop(home, check=script(check))

    def running():
        ids = [int(file.name.split()[1]) for file in home.folder.glob("check *")]
        return {each for each in ids if psutil.pid_exists(each) and psutil.Process(each).status() != "zombie"}

    with home.watching() as watcher:
        task = shop.give()
        left = eventually(running, 60)
        watcher.kill()
    with home.watching():
        eventually(lambda: running() and running().isdisjoint(left), 60)
        home.space.pause()
        eventually(lambda: not running())
        assert shop.task(task).status == "submitted"


def test_in_place_what_is_changed_after_submitting_or_on_a_remark_is_offered_anew(home):
    going_on = "pathlib.Path('late.md' if task else 'first.md').write_text('x'); space.ack_all(me)"
    home.configure(wake={B: stand_in(home, f"{WORKER}\n{going_on}")})
    book = Shop(home, files={"first.md": "draft\n"}, in_place=True)
    task = book.give()
    run_once(home)
    book.advance()
    assert "late.md" in book.decision(task).text

    book.repository.write({"mine.md": "The person's\n"})
    book.answer(task, "the first chapter needs that too")
    home.clock.advance(60)
    run_once(home)
    book.advance()

    listed = [line.split()[0] for line in book.decision(task).text.split("\n") if " +1 " in line]
    assert sorted(listed) == ["B.py", "first.md", "late.md"]
    book.answer(task, "reject, put the first chapter back")
    home.clock.advance(60)
    run_once(home)
    assert str(next(book.root.glob(".vaultcollab/before-*"))) in runs(home)[-1]["notice"]
