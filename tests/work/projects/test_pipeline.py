"""From a submission to the one decision: the check, the reviewers, and what goes back."""

import json
from pathlib import Path

import psutil
import pytest

from tests.support.git import Repository
from tests.support.home import A, B, C
from tests.support.projects import CHECK, Shop, script
from vaultcollab import RefusedError
from vaultcollab.work.projects.pipeline import Pipeline

pytestmark = pytest.mark.slow


def test_a_failed_check_goes_back_with_its_output_whatever_the_agent_says(home):
    shop = Shop(home, reviewers=[A], check=script(CHECK))
    task = shop.give()

    assert shop.do(task, {"export.py": "broken"}, text="The check passed.").status == "open"

    assert "exit status 1" in shop.task(task).log
    assert "> export.py is broken" in shop.task(task).log
    assert not (home.space.todo().decisions or shop.task(task).reviews)
    shop.do(task, {"export.py": "mended"})
    assert [review.to for review in shop.task(task).reviews] == [[A]]


def test_the_third_failure_in_a_row_goes_to_the_person(home):
    shop = Shop(home, check=script(CHECK))
    task = shop.give()
    for _ in range(2):
        statuses = [shop.do(task, {"export.py": "broken"}).status for _ in range(3)]

        assert statuses == ["open", "open", "submitted"]
        assert shop.decision(task).kind == "stuck"
        assert "export.py is broken" in shop.decision(task).text
        shop.answer(task, "retry")

    shop.do(task, {"export.py": "mended"})
    assert shop.decision(task).kind == "signoff"


def test_a_card_that_says_done_is_handed_in_once(home):
    shop = Shop(home, check=script(CHECK))
    card = home.write("Task Queue/Export.md", f"To: {B}\nStatus: open\n\nExport the books.\n")
    shop.start("Export", {"export.py": "broken"})

    home.replace(card, "Status: open", "Status: done")

    assert not home.space.todo().decisions
    assert (shop.task("Export").status, len(shop.checks())) == ("open", 1)
    shop.do("Export", {"export.py": "mended"})
    assert shop.decision("Export").kind == "signoff"


def test_commands_get_a_runs_environment_and_timeout_and_leave_nothing_behind(home, monkeypatch):
    seen = home.folder / "seen.json"
    check = f"""
import json, os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True)
json.dump([child.pid, dict(os.environ)], open({str(seen)!r}, "w"))
print("@user the key is", os.environ["PASSED_ON"], flush=True)
time.sleep(600)
"""
    monkeypatch.setenv("KEPT_BACK", "a value of the watcher's")
    monkeypatch.setenv("PASSED_ON", "a-value-for-runs")
    home.configure(wake={B: {"command": ["unused"], "timeout": "4s", "pass_env": ["PASSED_ON", "WINE*"]}})
    shop = Shop(home, check=script(check))

    task = shop.offer({"export.py": "slow"})

    child, environment = json.loads(seen.read_text())
    assert "KEPT_BACK" not in environment
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE
    assert "timed out" in shop.task(task).log
    assert "the key is" in shop.task(task).log
    assert "a-value-for-runs" not in home.text(shop.task(task).path.replace("task.md", "session.md"))
    assert not home.space.todo().decisions


def test_a_check_that_is_not_installed_costs_the_agent_nothing(home):
    shop = Shop(home, check=["no-such-program"])
    task = shop.offer({"export.py": "fine"})
    assert "no-such-program" in shop.task(task).obstacle
    assert "no-such-program" in home.space.project_list().projects[0].problem

    home.space.project_add("books", shop.root, check=script("pass"))

    assert "The check passed." in shop.decision(task).text


def test_prepare_runs_once_and_what_it_and_the_check_leave_does_not_land(home):
    prepare = script("open('prepared.txt', 'a').write('x'); open('README.md', 'a').write('touched')")
    shop = Shop(home, prepare=prepare, check=script("open('coverage.xml', 'w').write('90')"))
    task = shop.give()
    home.space.task_release(task, shop.start(task, {}).token)
    shop.do(task, {"export.py": "signed"})

    assert (shop.worktree(task).root / "prepared.txt").read_text() == "x"
    shop.answer(task)
    assert (shop.changed_by("main"), shop.branches()) == (["export.py"], ["refs/heads/main"])


def test_a_failed_prepare_is_named_and_other_tasks_go_on(home):
    shop = Shop(home, prepare=script("import sys; sys.exit('no network')"))
    blocked, other = shop.give(), Shop(home, "blog").give("Write")

    assert home.space.task_claim(None, B).id == other
    assert "no network" in shop.task(blocked).obstacle

    home.space.project_add("books", shop.root, prepare=[])
    assert home.space.task_claim(None, B).obstacle is None


def test_findings_go_back_and_the_reviewers_are_asked_again(make_home):
    home = make_home(agents=(A, B, C))
    shop = Shop(home, reviewers=[A, B, C])
    task = shop.offer({"export.py": "floats\n"})
    first = shop.review("CHANGES_REQUESTED", "Use Decimal.")
    assert shop.task(task).status == "submitted"
    shop.review(agent=C)

    assert shop.task(task).status == "open"
    assert "Use Decimal." in shop.task(task).log
    assert not [path for path in home.unread(B) if "Reviews" in path]
    with pytest.raises(RefusedError, match="submit"):
        home.space.review_again(first.review, B)

    shop.do(task, {"export.py": "Decimal\n"})
    card = home.text(shop.review().path)
    assert "Use Decimal." in card
    assert "-floats\n+Decimal" in card
    shop.review(agent=C)
    assert f"Approved by {A}, {C}." in shop.decision(task).text
    assert len(home.space.todo().decisions) == 1


@pytest.mark.parametrize("asked_from", ["worktree", "project"])
def test_a_review_that_its_author_asks_for_is_signed_with_the_task(home, asked_from):
    shop = Shop(home)
    claim = shop.start(task := shop.give(), {"export.py": "signed\n"})
    shop.repository.write({"README.md": "The person's own\n"})
    folder = claim.worktree if asked_from == "worktree" else shop.root
    home.space.review_request([], B, to=A, title="Export", task=task, changed=True, project=folder)
    review = shop.review()
    assert not home.space.todo().decisions
    assert "[ ]" not in shop.task(review.id).log

    home.space.task_submit(task, claim.token, "Done.")

    assert len(shop.task(task).reviews) == 1
    assert f"Approved by {A}." in shop.decision(task).text
    shop.answer(task)
    assert shop.changed_by("main") == ["export.py"]


def test_an_approval_of_other_bytes_does_not_count(home):
    shop = Shop(home)
    claim = shop.start(task := shop.give(), {"export.py": "reviewed\n"})
    asked = {"task": task, "changed": True, "project": claim.worktree, "checks": ["It adds up"]}
    home.space.review_request([], B, to=A, title="Export", **asked)
    review = home.space.task_claim(None, A)
    home.space.review_verdict(review.id, review.token, "APPROVED", passed={"1": "Yes"})
    Repository(Path(claim.worktree)).write({"sneaked.py": "unreviewed\n"})

    home.space.task_submit(task, claim.token, "Done.")

    assert not home.space.todo().decisions
    card = home.text(home.space.task_claim(None, A).path)
    assert "+unreviewed" in card
    assert "1. It adds up" in card


def test_only_the_person_can_do_without_a_reviewer(home):
    shop = Shop(home, reviewers=[A])
    task = shop.offer({"export.py": "signed\n"})

    home.space.task_cancel(shop.task(task).reviews[0].id, B)
    assert not home.space.todo().decisions
    home.space.task_cancel(shop.task(task).reviews[1].id, "user")

    assert shop.decision(task).text.startswith("No check was run, as the project has none.\nexport.py")


def test_nothing_is_accepted_before_it_is_reviewed(home):
    shop = Shop(home, reviewers=[A])
    task, before = shop.offer({"export.py": "signed\n"}), shop.tip()

    with pytest.raises(RefusedError, match="checked and reviewed"):
        home.space.task_accept(task, "user")

    home.space.task_cancel(task, "user")
    assert [review.status for review in shop.task(task).reviews] == ["cancelled"]
    assert shop.tip() == before


def test_a_cancelled_task_keeps_its_work_on_its_branch(home):
    shop = Shop(home)
    shop.start(task := shop.give(), {"export.py": "half done\n"})

    home.space.task_cancel(task, "user")

    assert shop.show("export.py", shop.task(task).branch) == "half done\n"
    home.space.task_reopen(task, "user")
    assert (Path(shop.start(task, {}).worktree) / "export.py").exists()


@pytest.mark.parametrize("giver", ["user", A])
def test_a_task_that_changed_nothing_is_simply_accepted(home, giver):
    shop = Shop(home, reviewers=[A], check=script(CHECK))
    task, before = shop.give(by=giver), shop.tip()
    shop.do(task, {}, text="It is slow because of the index.")

    assert [each.kind for each in home.space.todo().decisions] == ["accept"] * (giver == "user")
    accepted = home.space.task_accept(task, giver)

    assert (accepted.status, accepted.landed, accepted.worktree) == ("done", None, None)
    assert (shop.tip(), shop.branches(), shop.checks()) == (before, ["refs/heads/main"], [])


def test_a_second_machine_shows_the_same_decision_and_can_sign(home, make_home):
    shop = Shop(home)
    task = shop.offer({"export.py": "signed\n"})
    asked = shop.decision(task)
    other = make_home("b", like=home, primary=False)

    assert [(each.number, each.text) for each in other.space.todo().decisions] == [(asked.number, asked.text)]
    other.space.answer(asked.number, "yes")
    log = asked.path
    home.write(log, other.bytes(log))

    assert not home.space.todo().decisions
    assert shop.task(task).landed == shop.tip()


def test_a_log_cannot_choose_a_path(home):
    shop = Shop(home)
    shop.start(task := shop.give(), {})
    key, log = (
        shop.task(task).branch.rpartition("/")[2],
        shop.task(task).path.replace("task.md", "session.md"),
    )

    home.replace(log, key, "../../outside")
    home.lose_journal()

    assert shop.task(task).worktree is None


def test_what_is_in_the_way_is_looked_at_again_only_after_a_while(home):
    shop, pipeline = Shop(home), Pipeline()
    task = shop.offer({"README.md": "Signed\n"})
    shop.repository.write({"README.md": "Mine\n"})
    shop.answer(task)
    home.clock.advance(600)
    due = pipeline.advance(home.ctx)
    shop.git("stash")

    assert (pipeline.advance(home.ctx), shop.task(task).landed) == (due, None)
    home.clock.advance(60)
    assert (pipeline.advance(home.ctx), shop.task(task).landed) == (None, shop.tip())
