"""A task is its id, and not its path."""

import os
import shutil

import pytest

from tests.support.home import A, B
from tests.support.tasks import finish, statuses, submit
from vaultcollab import UsageError


def move(home, source, destination):
    os.renames(home.root / source, home.root / destination)


@pytest.mark.parametrize("journal", ["kept", "lost"])
@pytest.mark.parametrize("folder", ["{id} login fix", "login fix", "archive/2026/{id}"])
def test_a_task_whose_folder_is_renamed_or_moved(home, folder, journal):
    task = home.space.task_new("work", A).id
    following = home.space.task_new("next", A, after=[task]).id
    token = home.space.task_claim(task, B).token
    home.write(f"Task Queue/{task}/result.md", "findings")
    home.told()
    move(home, f"Task Queue/{task}", f"Task Queue/{folder.format(id=task)}")
    if journal == "lost":
        home.lose_journal()
    assert statuses(home) == {task: "claimed", following: "open"}
    assert "New task" not in "".join(home.told())
    assert home.space.task_submit(task, token, "done").id == task
    home.space.task_accept(task, A)
    assert home.space.task_claim(None, B).id == following


@pytest.mark.parametrize("card", ["{id}/login fix.md", "login fix.md"])
def test_a_task_whose_card_alone_is_renamed_or_moved(home, card):
    task = home.space.task_new("work", A)
    finish(home, task.id)
    move(home, task.path, f"Task Queue/{card.format(id=task.id)}")
    assert statuses(home) == {task.id: "done"}
    home.lose_journal()
    assert statuses(home) == {task.id: "done"}


def test_a_task_that_is_moved_and_saved_stale_at_once(home):
    task = home.space.task_new("work", A).id
    buffer = home.text(f"Task Queue/{task}/session.md")
    finish(home, task)
    move(home, f"Task Queue/{task}", "Task Queue/elsewhere")
    home.write("Task Queue/elsewhere/session.md", buffer)
    home.append("Task Queue/elsewhere/task.md", "\nand edited\n")
    assert statuses(home) == {task: "done"}


def test_a_note_that_arrives_before_its_tasks_card_is_no_task(home):
    task = home.space.task_new("work", A).id
    away = shutil.move(home.root / f"Task Queue/{task}", home.folder / "away")
    home.write("Task Queue/login fix/result.md", "findings")
    home.told()
    shutil.copytree(away, home.root / "Task Queue/login fix", dirs_exist_ok=True)
    home.told()
    assert statuses(home) == {task: "open"}


def test_a_copy_of_a_task_does_not_take_its_id(home):
    task = home.space.task_new("work", A).id
    shutil.copytree(home.root / f"Task Queue/{task}", home.root / "Task Queue/copy")
    assert statuses(home) == {task: "open", "copy": "open"}
    shutil.rmtree(home.root / f"Task Queue/{task}")
    assert statuses(home) == {task: "open"}


@pytest.mark.parametrize("way", ["deleted", "out of the space", "Archive", "Exchange Log/archive"])
@pytest.mark.parametrize("retried", [False, True])
def test_a_done_task_that_leaves_the_queue_blocks_nothing(home, way, retried):
    first = home.space.task_new("first", A).id
    second = home.space.task_new("second", A, after=[first]).id
    names = [first]
    if retried:
        submit(home, first)
        names.append(home.space.task_reject(first, A, "again").retry)
    finish(home, names[-1])
    for name in names:
        if way == "deleted":
            shutil.rmtree(home.root / "Task Queue" / name)
        else:
            move(home, f"Task Queue/{name}", f"{'../old' if way == 'out of the space' else way}/{name}")
    assert home.space.task_show(second).blocked_by == []
    assert home.space.status().problems == []
    with pytest.raises(UsageError, match="left the queue, and was done"):
        home.space.task_show(names[-1])
    home.clock.advance(500 * 86400)
    home.told()
    home.lose_journal()
    assert home.space.task_new("third", A, after=[first]).blocked_by == []
    assert home.space.task_claim(second, B).id == second


def test_an_unfinished_task_that_is_deleted_blocks_and_is_a_problem(home):
    first = home.space.task_new("first", A).id
    second = home.space.task_new("second", A, after=[first]).id
    shutil.rmtree(home.root / "Task Queue" / first)
    assert home.space.task_show(second).blocked_by == [first]
    assert [problem.code for problem in home.space.status().problems] == ["missing_dependency"]


def test_what_depends_on_a_typed_task_follows_its_rename_without_the_journal(home):
    home.write("Task Queue/建表.md", "x")
    home.write("Task Queue/导入.md", "---\nafter: '[[建表]]'\n---\ny")
    home.write("Task Queue/导出.md", "---\nafter: 建表\n---\nz")
    finish(home, "建表")
    move(home, "Task Queue/建表.md", "Task Queue/done/建表 v1.md")
    home.told()
    home.lose_journal()
    assert [task.blocked_by for task in home.space.task_list(status="open").tasks] == [[], []]


@pytest.mark.parametrize("text", ["this week", "last week"], ids=["other words", "the same words"])
@pytest.mark.parametrize(("log_too", "noticed"), [(False, True), (True, True), (True, False)])
def test_a_typed_task_that_is_rejected_deleted_and_typed_again_is_new(home, text, log_too, noticed):
    card = home.write("Task Queue/Weekly report.md", "last week")
    os.utime(home.root / card, (1e9, 1e9))
    submit(home, "Weekly report")
    home.space.task_reject("Weekly report", "user", "no")
    (home.root / card).unlink()
    if log_too:
        (home.root / "Task Queue/Weekly report.session.md").unlink()
    if noticed:
        home.told()
    home.write(card, text)
    assert submit(home, "Weekly report").status == "submitted"
    home.lose_journal()
    assert home.space.task_reject("Weekly report", "user", "no").retry == "Weekly report-2-retry1"


def test_a_typed_task_that_comes_back_from_the_bin_is_the_same(home):
    card = home.write("Task Queue/fix.md", "x")
    finish(home, "fix")
    move(home, card, "../.trash/fix.md")
    home.told()
    move(home, "../.trash/fix.md", card)
    assert statuses(home) == {"fix": "done"}


@pytest.mark.parametrize(
    "copy",
    [
        "fix.session-DESKTOP-4KQ2.md",
        "fix.session (Conflicted copy iPhone (2) 202612251430).md",
        "fix.session 2.md",
        "fix.session(1).md",
        "fix.session - 副本.md",
    ],
    ids=range(5),
)
def test_a_copy_of_a_log_is_part_of_it_and_no_task(home, copy):
    home.write("Task Queue/fix.md", "x")
    finish(home, "fix")
    move(home, "Task Queue/fix.session.md", f"Task Queue/{copy}")
    home.write("Task Queue/fix.session.md", "# Log: fix\n")
    home.lose_journal()
    assert statuses(home) == {"fix": "done"}
    assert home.problems() == {(f"Task Queue/{copy}", "conflict")}


def test_a_card_about_sessions_is_a_task(home):
    names = ["session timeout", "session-store", "session 2"]
    for name in names:
        home.write(f"Task Queue/{name}.md", name)
    assert statuses(home) == dict.fromkeys(names, "open")


@pytest.mark.parametrize("copied", ["before", "after"])
def test_a_card_that_served_as_a_template_keeps_its_own_id_when_the_original_is_archived(home, copied):
    task = home.space.task_new("work", A)
    following = home.space.task_new("next", A, after=[task.id]).id
    finish(home, task.id)
    card = home.text(task.path).replace("work", "other work")
    if copied == "before":
        home.write("Task Queue/second/task.md", card)
        home.told()
    move(home, f"Task Queue/{task.id}", "../Archive/first")
    home.told()
    home.clock.advance(3600)
    home.write("Task Queue/second/task.md", card)
    assert statuses(home) == {"second": "open", following: "open"}
    home.lose_journal()
    assert statuses(home) == {"second": "open", following: "open"}
    assert home.space.task_claim(following, B).holder == B


def test_a_task_that_is_back_from_the_archive_may_be_edited(home):
    task = home.space.task_new("work", A).id
    finish(home, task)
    move(home, f"Task Queue/{task}", "../Archive/first")
    home.told()
    move(home, "../Archive/first", "Task Queue/first")
    home.told()
    home.append("Task Queue/first/task.md", "\na remark\n")
    assert statuses(home) == {task: "done"}
    home.lose_journal()
    assert statuses(home) == {task: "done"}
