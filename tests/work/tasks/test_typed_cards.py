import shutil

from tests.support.home import A, B


def finish(home, name):
    home.space.task_submit(name, home.space.task_claim(name, B).token, "the old result")
    home.space.task_accept(name, "user")


def test_a_new_card_does_not_inherit_the_log_of_a_deleted_namesake(home):
    card = home.write("Task Queue/deploy.md", "version one\n")
    finish(home, "deploy")
    (home.root / card).unlink()
    home.told()
    home.write(card, "version two\n")
    assert home.space.task_claim(None, B).id == "deploy"
    assert "the old result" in next((home.root / "Task Queue").glob("*old.session.md")).read_text("utf-8")


def test_a_card_that_is_renamed_and_edited_at_once_keeps_its_holder(home):
    home.write("Task Queue/fix.md", "the login\n")
    token = home.space.task_claim("fix", B).token
    (home.root / "Task Queue/fix.md").rename(home.root / "Task Queue/fix login.md")
    home.append("Task Queue/fix login.md", "and the logout\n")
    assert home.space.task_submit("fix", token, "both").id == "fix login"


def test_a_dependency_with_a_comma_in_its_name_and_one_that_is_gone(home):
    card = home.write("Task Queue/调研、整理.md", "---\nstatus: [done]\n---\nx")
    task = home.space.task_new("next", A, after=["调研、整理"])
    assert task.blocked_by == []
    home.write(card, "open again")
    assert home.space.task_show(task.id).blocked_by == ["调研、整理"]
    (home.root / card).unlink()
    assert [problem.code for problem in home.space.status().problems] == ["missing_dependency"]


def test_a_note_in_a_tasks_folder_is_no_task(home):
    task = home.space.task_new("t", A)
    home.write(task.path.replace("task.md", "result.md"), "findings")
    assert [listed.id for listed in home.space.task_list().tasks] == [task.id]


def test_a_submission_that_a_stale_save_erases_is_reported(home):
    home.write("Task Queue/t.md", "x\n")
    token = home.space.task_claim("t", B).token
    stale = shutil.copy(home.root / "Task Queue/t.session.md", home.folder)
    home.space.task_submit("t", token, "hard work")
    home.told()
    shutil.copy(stale, home.root / "Task Queue")
    assert "erased what Agent B had added to “t”\n  It has been written again.\n  hard work" in home.told()[0]


def test_reusing_a_name_leaves_alone_the_task_that_has_its_earlier_name(home):
    home.write("Task Queue/draft.md", "first\n")
    finish(home, "draft")
    (home.root / "Task Queue/draft.md").rename(home.root / "Task Queue/deploy.md")
    home.told()
    home.write("Task Queue/draft.md", "second\n")
    finish(home, "draft")
    (home.root / "Task Queue/deploy.md").unlink()
    home.told()
    home.write("Task Queue/deploy.md", "third\n")
    assert {task.id: task.status for task in home.space.task_list().tasks} == {
        "draft": "done",
        "deploy": "open",
    }


def test_the_list_says_of_an_unread_edit_what_show_says(home):
    path = home.write("Task Queue/edited.md", "# Export\n\nAs CSV.\n")
    home.space.task_claim("edited", B)
    home.append(path, "\nAnd as JSON.\n")
    (listed,) = home.space.task_list().tasks
    assert listed.unread_edit and home.space.task_show("edited").unread_edit
