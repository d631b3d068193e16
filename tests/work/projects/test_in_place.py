"""A folder that is no repository, such as a book in the vault."""

import pytest

from tests.support.git import Repository
from tests.support.home import A, B
from tests.support.needs import symlinks
from tests.support.projects import Shop, script
from vaultcollab import RefusedError
from vaultcollab.work.pins.difference import FOR_THE_PERSON
from vaultcollab.work.projects import changes
from vaultcollab.work.projects.workplace import baseline_of
from vaultcollab.work.tasks.task import find_task


@pytest.fixture
def book(home):
    return Shop(
        home, "小说", {"第一章.md": "开头\n", "第二章.md": "旧稿\n", "大纲.md": "大纲\n"}, in_the_vault=True
    )


def test_the_decision_lists_what_has_changed(book):
    edits = {"第一章.md": "开头\n发展\n", "第二章.md": None, "第三章.md": "结尾\n", "大纲.md": "大纲\n"}
    task = book.offer(edits)

    decision, kept = book.decision(task), f".vaultcollab/before-{task}"
    assert (decision.kind, book.task(task).worktree) == ("accept", None)
    assert decision.text.split("\n")[2:] == [
        "第二章.md +0 −1 (deleted)",
        "第一章.md +1 −0",
        "第三章.md +1 −0",
        f"These changes are in the folder already. Until you accept, the earlier texts are in {kept}.",
    ]
    book.answer(task)
    assert (book.task(task).status, book.task(task).landed) == ("done", None)
    assert sorted(file.name for file in book.root.iterdir()) == ["大纲.md", "第一章.md", "第三章.md"]
    assert not list(book.home.ctx.state.glob("baselines/*"))


def diff_of(book, task):
    whole = find_task(book.home.ctx, task)
    return changes.diff_of(book.home.ctx, whole, whole.state.delivery.offered, FOR_THE_PERSON)


def earlier_texts(book, stretch=1):
    return {file.name: file.read_bytes() for file in book.root.glob(f".vaultcollab/before-*/{stretch}/*")}


def test_what_is_shown_stays_what_was_offered(book):
    first = book.offer({"第一章.md": "新的开头\n"}, "First")
    second = book.offer({"第一章.md": "新的开头\n续写\n", "大纲.md": "新大纲\n"}, "Second")

    assert diff_of(book, first).split("\n")[2:] == ["-开头", "+新的开头"]
    assert "+续写" in diff_of(book, second)
    assert "-开头" not in diff_of(book, second)


def test_a_retry_shows_what_was_rejected_too_and_not_what_others_did_between(book):
    book.answer(book.offer({"第一章.md": "不好的开头\n", "多余.md": "多余\n"}, "First"), "reject, again")
    (retry,) = (task.id for task in book.home.space.task_list().tasks if task.status == "open")
    book.answer(book.offer({"大纲.md": "新大纲\n"}, "Other"))

    book.do(retry, {"第二章.md": "新稿\n", "多余.md": None})

    assert book.decision(retry).text.split("\n")[-3:-1] == ["第一章.md +1 −1", "第二章.md +1 −1"]
    assert "大纲" not in book.decision(retry).text
    assert "-开头\n+不好的开头" in diff_of(book, retry)
    assert sorted(earlier_texts(book)) == ["第一章.md", "第二章.md"]
    book.answer(retry)
    assert not (book.root / ".vaultcollab").exists()


def test_what_a_retry_destroys_of_later_edits_is_shown_and_kept(book):
    task = book.offer({"第一章.md": "不好的开头\n"})
    book.repository.write({"第一章.md": "不好的开头\n我昨晚写的\n"})
    book.answer(task, "reject, put it back")

    book.do(retry := f"{task}-retry1", {"第一章.md": "开头\n"})

    assert "-我昨晚写的" in diff_of(book, retry)
    assert "+我昨晚写的" not in diff_of(book, retry)
    kept = [earlier_texts(book, stretch)["第一章.md"].decode().split() for stretch in (1, 2)]
    assert kept == [["开头"], ["不好的开头", "我昨晚写的"]]


@pytest.mark.parametrize("before", ["refused", "released", "reviewed"])
def test_a_task_is_not_credited_with_the_work_of_another(book, before):
    space = book.home.space
    mine, other = book.give("Mine"), book.give("Other", to=A)
    if before == "released":
        space.task_release(mine, book.start(mine, {}).token)
    elif before == "reviewed":
        space.project_add(book.name, book.root, reviewers=[A])
        book.do(mine, {"第一章.md": "一稿\n"})
        book.review()
        book.answer(mine, "reject")
        mine = f"{mine}-retry1"
    claim = book.start(other, {"大纲.md": "别人的\n"}, A)
    if before == "refused":
        with pytest.raises(RefusedError, match="waits for its turn"):
            space.task_claim(mine, B)
    book.repository.write({"第二章.md": None})
    space.task_submit(other, claim.token, "Done.")

    book.do(mine, {"第一章.md": "二稿\n"})

    listed = baseline_of(book.home.ctx, find_task(book.home.ctx, mine)).changes()
    assert [change.path for change in listed] == ["第一章.md"]


@pytest.mark.parametrize("is_submitted", [True, False])
def test_a_cancelled_task_leaves_the_earlier_texts_as_they_were_saved(book, is_submitted):
    (book.root / "第二章.md").write_bytes(saved := "旧稿\r\n".encode("gb18030"))
    claim = book.start(task := book.give(), {"第二章.md": None})
    if is_submitted:
        book.home.space.task_submit(task, claim.token, "Done.")

    book.home.space.task_cancel(task, "user")

    assert earlier_texts(book) == {"第二章.md": saved}
    assert "before-" in book.task(task).log
    assert not list(book.home.ctx.state.glob("baselines/*"))


def test_a_paragraph_is_shown_where_it_has_changed(book):
    sentences = [f"这是第{number}句，写的是那一年的雪。" for number in range(80)]
    book.repository.write({"第一章.md": "".join(sentences)})
    sentences[30], sentences[70] = "他没有回头。", "灯灭了。"

    shown = diff_of(book, book.offer({"第一章.md": "".join(sentences)}))

    assert all(words in shown for words in ("第30句", "他没有回头", "第70句", "灯灭了"))
    assert "第50句" not in shown


@symlinks
def test_no_earlier_text_is_written_through_a_link(book):
    (elsewhere := book.home.folder / "elsewhere").mkdir()
    (book.root / ".vaultcollab").symlink_to(elsewhere)

    task = book.offer({"第一章.md": "新的开头\n"})

    assert not list(elsewhere.iterdir())
    assert book.decision(task).text.endswith("in the folder already.")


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

    assert shop.decision(task).text.endswith(
        "Done.\nexport.py +1 −0\nThese changes are in the folder already."
    )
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
