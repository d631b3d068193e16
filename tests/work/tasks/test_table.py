import pytest

from tests.support.home import A, B
from tests.support.tasks import finish, statuses
from vaultcollab.work.tasks import table


def test_finished_tasks_are_not_folded_again(home, monkeypatch):
    finished = home.space.task_new("old", A)
    finish(home, finished.id)
    home.ctx.journal.database.query("UPDATE notes SET doubtful = 0")
    folded, real = set(), table.load_task
    monkeypatch.setattr(table, "load_task", lambda ctx, card: folded.add(card.path) or real(ctx, card))
    new = home.space.task_new("new", A, after=[finished.id])
    home.space.task_claim(None, B)
    home.space.status()
    home.told()
    assert folded == {new.path}


def test_it_follows_the_clock_both_ways(home):
    task = home.space.task_new("t", A).id
    home.space.task_claim(task, B)
    home.clock.advance(3600)
    assert statuses(home) == {task: "open"}
    home.clock.advance(-3600)
    assert statuses(home) == {task: "claimed"}


def test_it_follows_edits_and_deletions_by_hand(home):
    card = home.write("Task Queue/t.md", "x")
    assert statuses(home) == {"t": "open"}
    home.write(card, "---\nstatus: cancelled\n---\nx")
    assert statuses(home) == {"t": "cancelled"}
    (home.root / card).unlink()
    assert statuses(home) == {}


def test_it_follows_a_new_agent(home):
    home.write("Task Queue/t.md", "---\nto: Agent C\n---\nx")
    assert statuses(home) == {"t": "open"}
    home.configure(agents=[A, B, "Agent C"])
    assert home.space.task_claim(None, "Agent C").to == ["Agent C"]


@pytest.mark.parametrize("names", [["second"], ["second", "sub/third"]], ids=["once", "twice"])
def test_every_id_that_a_task_has_had_still_names_it(home, names):
    path = home.write("Task Queue/first.md", "x")
    finish(home, "first")
    (home.root / "Task Queue/sub").mkdir()
    for name in names:
        (home.root / path).rename(home.root / (path := f"Task Queue/{name}.md"))
        assert statuses(home) == {name: "done"}
    assert {home.space.task_show(name).path for name in ("first", *names)} == {path}


def test_claim_looks_past_a_whole_page_of_blocked_tasks(home):
    for number in range(60):
        home.write(f"Task Queue/{number}.md", "---\npriority: P0\nafter: last\n---\nx")
    home.write("Task Queue/last.md", "x")
    assert home.space.task_claim(None, B).id == "last"
