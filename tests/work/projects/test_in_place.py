"""A folder that is no repository, such as a book in the vault."""

import pytest

from tests.support.git import Repository
from tests.support.home import A, B
from tests.support.projects import Shop, script
from vaultcollab import RefusedError


@pytest.fixture
def book(home):
    return Shop(
        home, "小说", {"第一章.md": "开头\n", "第二章.md": "旧稿\n", "大纲.md": "大纲\n"}, in_the_vault=True
    )


def test_the_decision_lists_what_has_changed(book):
    changes = {"第一章.md": "开头\n发展\n", "第二章.md": None, "第三章.md": "结尾\n", "大纲.md": "大纲\n"}
    task = book.offer(changes)

    decision = book.decision(task)
    assert (decision.kind, book.task(task).worktree) == ("accept", None)
    assert decision.text.split("\n")[2:] == [
        "第二章.md +0 −1 (deleted)",
        "第一章.md +1 −0",
        "第三章.md +1 −0",
    ]
    book.answer(task)
    assert (book.task(task).status, book.task(task).landed) == ("done", None)
    assert sorted(file.name for file in book.root.iterdir()) == ["大纲.md", "第一章.md", "第三章.md"]
    assert not list(book.home.ctx.state.glob("baselines/*"))


def test_tasks_take_turns_until_one_is_checked_and_reviewed(book):
    space = book.home.space
    space.project_add(book.name, book.root, reviewers=[A, B], check=script("pass"))
    first, second = book.give("First"), book.give("Second", to=A)
    claim = book.start(first, {"第一章.md": "新的开头\n"})

    with pytest.raises(RefusedError, match="waits for its turn"):
        space.task_claim(second, A)
    assert "waits for “First”" in [work.state for work in space.check().work]
    space.task_submit(first, claim.token, "Done.")
    with pytest.raises(RefusedError, match="waits for its turn"):
        space.task_claim(second, A)
    assert "-开头\n+新的开头" in book.home.text(book.review().path)

    assert space.task_claim(second, A).status == "claimed"
    assert space.todo().decisions == [book.decision(first)]
    assert f"The check passed.\nApproved by {A}." in book.decision(first).text


def test_a_vault_under_git_still_gives_no_worktree(book):
    Repository.made_at(book.home.vault, {"note.md": "A note\n"})

    assert book.start(book.give(), {}).branch is None


def test_a_repository_can_be_worked_in_place(home):
    shop = Shop(home, in_place=True)
    before = shop.tip()
    shop.repository.write({"README.md": "The person's own, from before\n"})

    task = shop.offer({"export.py": "new\n", ".env": "KEY=1\n"})

    assert shop.decision(task).text.endswith("Done.\nexport.py +1 −0")
    shop.answer(task)
    assert (shop.tip(), (shop.root / "export.py").exists()) == (before, True)


def test_a_missing_folder_is_named_and_its_task_goes_on_where_it_now_is(book):
    task = book.give()
    moved = book.root.rename(book.home.folder / "Moved")

    with pytest.raises(RefusedError, match="is missing"):
        book.home.space.task_claim(task, B)
    assert "project add" in book.home.space.check().stuck[0].state

    book.home.space.project_add(book.name, moved)
    assert book.home.space.task_claim(task, B).status == "claimed"
