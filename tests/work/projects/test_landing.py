"""What the person signs lands, exactly and once, and nothing of theirs is touched."""

import os
from pathlib import Path

import pytest

from tests.support.home import A, B
from tests.support.needs import WINDOWS
from tests.support.projects import CHECK, FILES, Shop, script
from vaultcollab import RefusedError
from vaultcollab.work.projects import landing

pytestmark = pytest.mark.slow
EDITED_AT_THE_TOP = FILES["books.py"].replace("one", "ONE")
EDITED_AT_THE_END = FILES["books.py"].replace("seven", "SEVEN")


@pytest.fixture
def shop(home):
    return Shop(home)


def test_a_task_is_checked_reviewed_signed_and_lands_as_one_commit(home):
    shop = Shop(home, reviewers=[A, B], check=script(CHECK))
    before = shop.tip()
    shop.repository.write({"README.md": "My own edit\n", "notes.txt": "Mine\n"})
    task = shop.offer({"export.py": "cents = True\n", "books.py": EDITED_AT_THE_TOP})
    worktree = Path(shop.task(task).worktree)

    assert not home.space.todo().decisions
    review = shop.review()
    assert "+cents = True" in home.text(review.path)
    decision = shop.decision(task)
    assert home.space.todo().decisions == [decision]
    assert (decision.kind, decision.project) == ("signoff", "books")
    assert decision.headline == f"#{decision.number} Please sign off: Export CSV (books)"
    assert decision.text.split("\n") == [
        *("The check passed.", f"Approved by {A}.", "books.py +1 −1", "export.py +1 −0"),
        *("A yes lands it on main.", "Handed in: Done."),
    ]
    assert shop.tip() == before

    outcome = shop.answer(task)
    assert (outcome.landed, outcome.news) == (shop.tip(), f"Landed on main ({shop.tip()[:7]})")
    assert (shop.task(task).status, shop.task(task).landed) == ("done", shop.tip())
    assert shop.git("rev-list", "--parents", "-1", "main").split()[1:] == [before]
    assert shop.changed_by("main") == ["books.py", "export.py"]
    assert shop.git("log", "-1", "--format=%B").startswith(
        f"Export CSV\n\nTask: {task}\nAgent: {B}\nReviewed-by: {A}\n"
    )
    assert (shop.root / "export.py").read_text() == "cents = True\n"
    assert shop.git("status", "--porcelain").splitlines() == [" M README.md", "?? notes.txt"]
    assert not worktree.parent.exists()
    assert shop.branches() == ["refs/heads/main"]
    assert len(shop.checks()) == 1


def test_what_is_edited_after_the_offer_does_not_land_and_is_kept(shop):
    task = shop.offer({"export.py": "signed\n"})
    shop.worktree(task).write({"export.py": "tampered\n", "more.py": "later\n"})

    shop.answer(task)

    assert (shop.changed_by("main"), shop.show("export.py")) == (["export.py"], "signed\n")
    (kept,) = set(shop.branches()) - {"refs/heads/main"}
    assert shop.show("more.py", kept) == "later\n"
    assert kept.removeprefix("refs/heads/") in shop.task(task).log


def test_a_branch_that_has_moved_in_other_files_is_merged_and_checked_again(home):
    shop = Shop(home, check=script(CHECK))
    task = shop.offer({"export.py": "signed\n"})
    shop.commit({"other.py": "the person's\n"})
    shop.worktree(task).write({"unsigned.py": "later\n"})
    moved = shop.tip()

    assert "checked once more" in shop.answer(task).news

    assert shop.checks() == ["books.py export.py", "books.py export.py other.py"]
    assert (shop.task(task).landed, shop.tip("main^"), shop.changed_by("main")) == (
        shop.tip(),
        moved,
        ["export.py"],
    )


def test_it_goes_back_if_the_check_fails_on_the_moved_branch(home):
    shop = Shop(home, check=script(CHECK))
    task = shop.offer({"export.py": "signed\n"})
    shop.commit({"other.py": "broken\n"})
    moved = shop.tip()

    shop.answer(task)

    assert (shop.tip(), shop.task(task).status) == (moved, "open")
    assert "other.py is broken" in shop.task(task).log


def test_the_same_file_needs_a_new_signature_even_if_it_merges(shop):
    task = shop.offer({"books.py": EDITED_AT_THE_TOP})
    shop.commit({"books.py": EDITED_AT_THE_END})
    moved, first = shop.tip(), shop.decision(task).number

    assert "you sign anew" in shop.answer(task).news
    assert (shop.tip(), shop.task(task).status) == (moved, "open")
    shop.do(task, {})
    with pytest.raises(RefusedError):
        shop.home.space.answer(first, "yes")
    assert shop.tip() == moved

    shop.answer(task)
    assert shop.show("books.py") == EDITED_AT_THE_TOP.replace("seven", "SEVEN")
    assert shop.branches() == ["refs/heads/main"]


def test_a_conflict_is_left_in_the_worktree_for_its_author_to_settle(shop):
    first = shop.offer({"books.py": EDITED_AT_THE_TOP}, "First", A)
    second = shop.offer({"books.py": EDITED_AT_THE_TOP.replace("ONE", "uno")}, "Second")
    shop.answer(first)
    shop.answer(second)

    text = (shop.worktree(second).root / "books.py").read_text()
    assert text.startswith(f"<<<<<<< {shop.task(second).branch}\nuno\n=======\nONE\n>>>>>>> main\n")
    assert shop.do(second, {}).status == "open"
    assert "still have conflict markers" in shop.task(second).log

    shop.do(second, {"books.py": "settled\n"})
    shop.answer(second)
    assert shop.show("books.py") == "settled\n"
    assert shop.git("log", "--format=%s").splitlines() == ["Second", "First", "work"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"books.py": None}, {"books.py": "changed\n"}),
        ({"books.py": "changed\n"}, {"books.py": None}),
        ({"logo.png": b"\0ours"}, {"logo.png": b"\0theirs"}),
        ({"data": "a file\n"}, {"data/one.csv": "a folder\n"}),
        ({"data/one.csv": "a folder\n"}, {"data": "a file\n"}),
    ],
)
def test_no_kind_of_conflict_lands(shop, ours, theirs):
    task = shop.offer(ours)
    shop.commit(theirs)
    moved = shop.tip()

    shop.answer(task)

    assert (shop.tip(), shop.task(task).status) == (moved, "open")
    assert next(iter(theirs)) in shop.task(task).log.rpartition("Conflicts to settle")[2]


@pytest.mark.parametrize(
    ("offered", "persons", "is_staged"),
    [
        ({"books.py": "signed\n"}, {"books.py": "mine\n"}, False),
        ({"books.py": "signed\n"}, {"books.py": "mine\n"}, True),
        ({"books.py": "signed\n"}, {"books.py": None}, False),
        ({"new.py": "signed\n"}, {"new.py": "mine\n"}, False),
        ({".gitignore": "", "out/a.txt": "signed\n"}, {"out/a.txt": "mine, and ignored\n"}, False),
    ],
)
def test_it_waits_while_the_persons_own_files_are_in_the_way(shop, offered, persons, is_staged):
    task, before = shop.offer(offered), shop.tip()
    shop.git("config", "merge.autoStash", "true")
    (shop.repository.stage if is_staged else shop.repository.write)(persons)
    ((path, mine),) = persons.items()

    assert path in shop.answer(task).news
    shop.advance()
    (stuck,) = shop.home.space.check().stuck
    assert path in stuck.state
    assert shop.task(task).log.count("in the way") == 1
    assert shop.tip() == before
    assert (shop.root / path).read_text() == mine if mine else not (shop.root / path).exists()

    shop.git("stash", "--all")
    shop.advance()
    assert (shop.task(task).landed, shop.show(path)) == (shop.tip(), "signed\n")


def test_a_cancellation_stops_what_waits_to_land(shop):
    task, before = shop.offer({"books.py": "signed\n"}), shop.tip()
    shop.repository.write({"books.py": "mine\n"})
    shop.answer(task)

    assert shop.home.space.task_cancel(task, "user").obstacle is None
    shop.git("checkout", "books.py")
    shop.advance()

    assert shop.tip() == before
    assert shop.show("books.py", shop.task(task).branch) == "signed\n"


def test_a_no_takes_back_a_yes_until_it_has_landed(shop):
    space, before = shop.home.space, shop.tip()
    number = shop.decision(task := shop.offer({"books.py": "signed\n"})).number
    shop.repository.write({"books.py": "mine\n"})
    space.answer(number, "yes")
    with pytest.raises(RefusedError, match=f"“{number} reject” takes that back"):
        space.answer(number, "yes")

    assert space.answer(number, "reject, I have thought again").outcome == "rejected"
    shop.git("checkout", "books.py")
    shop.advance()

    assert (shop.tip(), shop.task(task).status) == (before, "failed")
    shop.do(retry := f"{task}-retry1", {"books.py": "better\n"})
    space.answer(number := shop.decision(retry).number, "yes")
    with pytest.raises(RefusedError, match=f"git revert {shop.tip()[:7]}"):
        space.answer(number, "no")
    assert shop.task(retry).status == "done"


def test_a_pause_holds_what_waits_to_land(shop):
    task, before = shop.offer({"books.py": "signed\n"}), shop.tip()
    shop.repository.write({"books.py": "mine\n"})
    shop.answer(task)
    shop.home.space.pause()
    shop.git("checkout", "books.py")

    shop.advance()
    assert shop.tip() == before
    shop.home.space.resume()
    assert shop.task(task).landed == shop.tip()


def test_it_waits_for_a_detached_head_and_for_a_merge_in_progress(shop):
    task = shop.offer({"export.py": "signed\n"})
    shop.git("switch", "-c", "side")
    shop.commit({"side.py": "side\n"})
    shop.git("switch", "--detach", "main")

    assert "git switch" in shop.answer(task).news
    shop.git("switch", "main")
    shop.git("merge", "--no-ff", "--no-commit", "side")
    shop.advance()
    assert "git merge --abort" in shop.task(task).obstacle

    shop.git("commit", "-m", "Merge")
    shop.advance()
    assert (shop.task(task).landed, shop.task(task).obstacle) == (shop.tip(), None)


def test_it_lands_on_its_own_branch_wherever_the_person_has_gone(shop):
    task = shop.offer({"export.py": "signed\n"})
    shop.git("switch", "-c", "side")
    side = shop.tip("side")

    shop.answer(task)
    later = shop.give("Go on", after=[task])

    assert (shop.changed_by("main"), shop.tip("side"), shop.git("status", "--porcelain")) == (
        ["export.py"],
        side,
        "",
    )
    assert (Path(shop.start(later, {}).worktree) / "export.py").exists()


def test_a_rewritten_branch_gets_none_of_its_old_commits_back(shop):
    shop.commit({"mistake.py": "dropped\n"})
    task = shop.offer({"export.py": "signed\n"})
    shop.git("reset", "--hard", "HEAD^")
    rewritten = shop.tip()

    assert "rewritten" in shop.answer(task).news
    assert shop.tip() == rewritten
    shop.do(task, {})
    shop.answer(task)

    assert (shop.tip("main^"), shop.changed_by("main")) == (rewritten, ["export.py"])


def test_work_for_a_branch_that_is_gone_is_offered_for_the_present_one(shop):
    task = shop.offer({"export.py": "signed\n"})
    shop.git("branch", "-m", "trunk")

    assert "main is gone" in shop.answer(task).news
    shop.do(task, {})

    assert "lands it on trunk" in shop.decision(task).text


def test_a_worktree_that_is_deleted_by_hand_still_lands(shop):
    task = shop.offer({"export.py": "signed\n"})
    shop.git("worktree", "remove", "--force", shop.task(task).worktree)

    shop.answer(task)

    assert (shop.show("export.py"), shop.branches()) == ("signed\n", ["refs/heads/main"])


@pytest.mark.parametrize("afterwards", ["nothing", "cancel", "lose the journal"])
def test_a_crash_after_the_branch_has_moved_lands_it_once(shop, monkeypatch, afterwards):
    task = shop.offer({"export.py": "signed\n"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(landing, "_record", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        shop.answer(task)
    landed = shop.tip()
    shop.git("revert", "--no-edit", "HEAD")

    if afterwards == "cancel":
        shop.home.space.task_cancel(task, "user")
    elif afterwards == "lose the journal":
        shop.home.lose_journal()
    assert not shop.home.space.todo().decisions

    assert (shop.task(task).status, shop.task(task).landed, shop.tip("main^")) == ("done", landed, landed)


def test_only_the_person_lets_it_land_whoever_gave_the_task(shop):
    task, before = shop.give(by=A), shop.tip()
    after = shop.give("Then this", after=[task])
    shop.do(task, {"export.py": "signed\n"})

    with pytest.raises(RefusedError, match="only the person signs"):
        shop.home.space.task_accept(task, A)
    assert (shop.tip(), shop.task(after).blocked_by) == (before, [task])

    assert shop.home.space.task_accept(task, "user").landed == shop.tip() != before
    assert (Path(shop.start(after, {}).worktree) / "export.py").read_text() == "signed\n"


def test_a_tick_in_its_log_signs_it(shop):
    task = shop.offer({"export.py": "signed\n"})

    shop.home.replace(shop.decision(task).path, "[ ] Sign, and let it land", "[x] Sign, and let it land")

    assert not shop.home.space.todo().decisions
    assert shop.task(task).landed == shop.tip()


def test_a_no_goes_back_to_the_same_worktree(shop):
    task = shop.offer({"export.py": "floats\n"})
    first = shop.task(task)

    shop.answer(task, "reject use Decimal")
    retry = shop.do(f"{task}-retry1", {"decimal.py": "Decimal\n"})
    shop.answer(retry.id)

    assert (retry.worktree, retry.branch, retry.project) == (first.worktree, first.branch, "books")
    assert shop.changed_by("main") == ["decimal.py", "export.py"]


def test_the_gate_accepts_what_has_landed_and_nothing_more(shop):
    shop.repository.publish(shop.home.folder)
    shop.home.space.review_gate(project=shop.root)
    shop.answer(shop.offer({"export.py": "signed\n", "README.md": None}))

    shop.git("push", "origin", "main")
    shop.repository.stage({"export.py": "unsigned\n"})
    assert "export.py" in shop.repository.commit(fails=True)


def test_it_is_pushed_without_what_the_person_has_put_on_top(home):
    shop = Shop(home, push=True)
    colleague = shop.repository.publish(home.folder)
    task = shop.offer({"export.py": "signed\n"})
    assert "and pushes that branch" in shop.decision(task).text
    shop.answer(task)
    assert colleague.git("ls-remote", "origin", "main").split()[0] == shop.task(task).landed

    colleague.git("pull", "-q")
    colleague.commit_unchecked({"theirs.py": "theirs\n"})
    colleague.git("push", "-q")
    shop.answer(second := shop.offer({"more.py": "signed\n"}))

    assert shop.task(second).landed == shop.tip()
    assert "could not be pushed" in shop.task(second).log
    assert (
        colleague.git("ls-remote", "origin", "main").split()[0] == colleague.git("rev-parse", "HEAD").strip()
    )


def test_a_push_does_not_carry_unsigned_commits_past_the_gate(home):
    shop = Shop(home, push=True)
    colleague = shop.repository.publish(home.folder)
    published = shop.tip()
    home.space.review_gate(project=shop.root)
    shop.commit({"unsigned.py": "by the person\n"})

    shop.answer(task := shop.offer({"export.py": "signed\n"}))

    assert colleague.git("ls-remote", "origin", "main").split()[0] == published
    assert "unsigned.py" in shop.task(task).log


@pytest.mark.skipif(WINDOWS, reason="its hooks are shell scripts")
def test_no_hook_runs_and_a_title_stays_text(home):
    shop, ran = Shop(home, push=True), home.folder / "ran"
    shop.repository.publish(home.folder)
    hooks = ("pre-commit", "commit-msg", "post-commit", "post-checkout", "post-merge", "pre-push")
    for name in (*hooks, "reference-transaction", "post-index-change"):
        (hook := shop.root / ".git" / "hooks" / name).write_text(f"#!/bin/sh\necho {name} >> '{ran}'\n")
        os.chmod(hook, 0o755)
    title = "--upload-pack=$(touch pwned) ../../x"

    shop.answer(shop.offer({"-rf *.py": "signed\n"}, title))

    assert not ran.exists()
    assert shop.git("log", "-1", "--format=%s").strip() == title
    assert shop.changed_by("main") == ["-rf *.py"]


def test_it_lands_for_a_person_whom_git_does_not_know(shop):
    shop.git("config", "--remove-section", "user")
    shop.git("config", "user.useConfigOnly", "true")

    shop.answer(shop.offer({"export.py": "signed\n"}))

    assert shop.git("log", "-1", "--format=%an").strip() == "vaultcollab"


def test_caches_do_not_land_but_settings_do(shop):
    shop.answer(
        shop.offer({".obsidian/app.json": "{}", "__pycache__/books.pyc": "x", "node_modules/a/b.js": "x"})
    )

    assert shop.changed_by("main") == [".obsidian/app.json"]
