import re

import pytest

from tests.support.git import Repository
from tests.support.needs import posix_only
from tests.support.reviews import approve, card_of, declined, request, signed
from tests.work.tasks.test_leases import refused
from vaultcollab import UsageError

pytestmark = [posix_only, pytest.mark.slow, pytest.mark.usefixtures("each_git")]


@pytest.fixture
def colleague(home, repository):
    clone = repository.publish(home.folder)
    home.space.review_gate()
    return clone


def commit_signed(home, repository, files):
    repository.write(files)
    review = signed(home)
    repository.commit_unchecked({})
    return review


def pushes(colleague, files):
    colleague.commit_unchecked(files)
    colleague.git("push", "-q")


def passed(home):
    return sorted(file.path for file in home.space.review_verify_pushed().files)


def stopped(home):
    return re.findall(r"(?m)^  (.+?): ", refused("not_covered", home.space.review_verify_pushed))


@pytest.mark.parametrize("way", ["revert", "cherry-pick", "am", "merge", "fast-forward"])
def test_unsigned_work_is_refused_until_it_is_reviewed(home, repository, colleague, way):
    repository.git("switch", "-c", "side")
    repository.commit_unchecked({"a.py": "unsigned\n"})
    repository.git("format-patch", "-1", "--output", home.folder / "patch")
    repository.git("switch", "main")
    if way == "revert":
        pushes(colleague, {"a.py": "a fix\n"})
        repository.git("pull", "--ff-only")
    repository.git(
        *{
            "revert": ("revert", "--no-edit", "HEAD"),
            "cherry-pick": ("cherry-pick", "side"),
            "am": ("am", home.folder / "patch"),
            "merge": ("merge", "--no-ff", "--no-edit", "side"),
            "fast-forward": ("merge", "side"),
        }[way]
    )
    assert "a.py: changed without a signature in commit" in repository.git("push", fails=True)
    review = signed(home)
    assert f"+{(repository.root / 'a.py').read_text()}" in card_of(home, review, review.to[0]).card
    assert passed(home) == ["a.py"]


def test_new_branches_tags_and_deletions(home, repository, colleague):
    commit_signed(home, repository, {"a.py": "a = 2\n"})
    repository.git("tag", "-a", "-m", "good", "good")
    repository.git("notes", "add", "-m", "a note")
    assert "is approved and signed" in repository.git(
        "push", "origin", "HEAD:refs/heads/新", "good", "refs/notes/*"
    )
    repository.commit_unchecked({"文件.py": "unsigned\n"})
    repository.git("tag", "-a", "-m", "bad", "bad")
    repository.git("reset", "--hard", "good")
    assert "文件.py" in repository.git("push", "origin", "main", "bad", fails=True)
    repository.git("tag", "blob", "bad:文件.py")
    assert "is not a commit" in repository.git("push", "origin", "blob", fails=True)
    repository.git("push", "origin", ":新", ":good")


def test_commits_from_before_the_gate_pass_also_when_rebased(home, repository):
    colleague = repository.publish(home.folder)
    repository.git("switch", "-c", "side")
    repository.commit_unchecked({"side.py": "s\n"})
    repository.git("switch", "main")
    repository.commit_unchecked({"a.py": "from before\n"})
    home.space.review_gate()
    assert passed(home) == []
    pushes(colleague, {"theirs.py": "t\n"})
    repository.git("pull", "--rebase")
    repository.git("push", "origin", "main", "side")
    repository.commit_unchecked({"a.py": "later\n"})
    home.space.review_gate()
    assert stopped(home) == ["a.py"]


def test_without_a_remote_or_a_commit_at_first(home, monkeypatch):
    fresh = Repository.made_at(home.folder / "fresh", {})
    monkeypatch.chdir(fresh.root)
    home.space.review_gate()
    assert passed(home) == []
    fresh.commit_unchecked({"a.py": "1\n"})
    assert stopped(home) == ["a.py"]
    signed(home)
    assert passed(home) == ["a.py"]


@pytest.mark.parametrize("by_its_name", [True, False], ids=["another remote", "an address"])
def test_commits_from_any_remote_pass(home, repository, colleague, by_its_name):
    commit_signed(home, repository, {"a.py": "a = 2\n"})
    colleague.commit_unchecked({"theirs.py": "t\n", "src/b.py": None})
    repository.git("remote", "add", "fork", colleague.root)
    repository.git(
        "pull", "--no-rebase", "--no-edit", "fork" if by_its_name else colleague.root.as_uri(), "main"
    )
    assert passed(home) == ["a.py"]


def test_an_agents_own_clone_is_no_remote(home, repository, colleague):
    colleague.commit_unchecked({"a.py": "unsigned\n"})
    repository.git("pull", "--ff-only", colleague.root, "main")
    assert stopped(home) == ["a.py"]


def test_a_branch_that_is_not_checked_out_is_named_and_no_reset_is_offered(home, repository, colleague):
    repository.git("switch", "-c", "side")
    repository.commit_unchecked({"a.py": "unsigned\n"})
    repository.git("switch", "main")
    said = repository.git("push", "origin", "side", fails=True)
    assert "these changes in side:" in said
    assert "git reset" not in said


def test_a_pull_from_the_repository_itself_brings_no_remotes_commits(home, repository, colleague):
    repository.git("switch", "-c", "side")
    repository.commit_unchecked({"a.py": "unsigned\n"})
    repository.git("switch", "main")
    repository.git("pull", "--ff-only", ".", "side")
    assert stopped(home) == ["a.py"]


def test_a_signed_change_may_be_split_amended_squashed_and_rebased(home, repository, colleague):
    repository.write({"a.py": "one\ntwo\n", "src/b.py": None, "src/新 b.py": "b = 1\n", "run": "r"})
    (repository.root / "run").chmod(0o755)
    signed(home)
    repository.commit_unchecked({"a.py": "one\n"})
    assert stopped(home) == ["a.py"]
    repository.commit_unchecked({"a.py": "one\ntwo\n"})
    commit_signed(home, repository, {"a.py": "three\n"})
    repository.git("commit", "--amend", "-m", "other words")
    pushes(colleague, {"theirs.py": "t\n"})
    repository.git("pull", "--rebase")
    files = ["a.py", "run", "src/b.py", "src/新 b.py"]
    assert passed(home) == files
    repository.git("reset", "--soft", "origin/main")
    repository.commit()
    assert passed(home) == files
    (repository.root / "run").chmod(0o644)
    repository.commit_unchecked({})
    assert stopped(home) == ["run"]


def test_a_branch_of_the_remote_may_be_rebased(home, repository, colleague):
    pushes(colleague, {"theirs.py": "t\n"})
    colleague.git("switch", "-c", "topic", "HEAD~")
    colleague.commit_unchecked({"topic.py": "t\n"})
    colleague.git("push", "origin", "topic")
    repository.git("fetch")
    repository.git("switch", "topic")
    repository.git("rebase", "origin/main")
    repository.git("push", "--force")


def test_a_resolved_conflict_needs_a_signature_and_the_rest_of_the_merge_none(home, repository, colleague):
    commit_signed(home, repository, {"a.py": "ours\n"})
    pushes(colleague, {"a.py": "theirs\n", "theirs.py": "t\n"})
    repository.git("pull", "--no-rebase", fails=True)
    repository.write({"a.py": "both\n"})
    said = repository.commit(fails=True)
    assert "a.py: not reviewed" in said and "theirs.py" not in said
    signed(home, [repository.root / "a.py"])
    repository.commit()
    assert passed(home) == ["a.py"]


@pytest.mark.parametrize(
    ("how", "lost"), [("-Xours", ["a.py"]), ("-sours", ["a.py", "theirs.py"])], ids=["a conflict", "all"]
)
def test_a_merge_that_drops_a_colleagues_fix_is_refused(home, repository, colleague, how, lost):
    commit_signed(home, repository, {"a.py": "ours\n"})
    pushes(colleague, {"a.py": "theirs\n", "theirs.py": "t\n"})
    repository.git("pull", "--no-rebase", "--no-edit", how)
    assert stopped(home) == lost
    signed(home)
    assert passed(home) == lost


def test_a_merge_of_an_unrelated_history_is_judged_by_its_commits(home, repository, colleague):
    repository.git("switch", "--orphan", "other")
    repository.commit_unchecked({"other.py": "o\n"})
    repository.git("switch", "main")
    repository.git("merge", "--allow-unrelated-histories", "--no-edit", "other")
    assert stopped(home) == ["other.py"]


def test_an_old_signature_does_not_cover_reverting_a_later_one(home, repository, colleague):
    for text in ("first\n", "second\n"):
        commit_signed(home, repository, {"a.py": text})
    repository.git("revert", "--no-edit", "HEAD")
    assert stopped(home) == ["a.py"]
    signed(home, [repository.root / "a.py"])
    assert passed(home) == ["a.py"]


def test_a_signed_change_and_its_signed_reversal_pass_but_not_that_change_again(home, repository, colleague):
    for text in ("n\n", None):
        commit_signed(home, repository, {"new.py": text})
    assert passed(home) == ["new.py"]
    repository.git("revert", "--no-edit", "HEAD")
    assert stopped(home) == ["new.py"]


def test_a_file_that_came_and_went_is_refused_with_the_way_out(home, repository, colleague):
    commit_signed(home, repository, {"a.py": "a = 2\n"})
    repository.commit_unchecked({"dump.sql": "private"})
    repository.commit_unchecked({"dump.sql": None})
    said = repository.git("push", fails=True)
    assert "dump.sql" in said
    assert "review request" not in said
    repository.git(*re.search(r"`git (reset --soft \w+)`", said)[1].split())
    repository.commit()
    assert passed(home) == ["a.py"]


def test_a_refusal_after_the_commit_stops_the_push(home, repository, colleague):
    commit_signed(home, repository, {"a.py": "a = 2\n"})
    repository.write({"src/b.py": "b = 2\n"})
    declined(home, [repository.root], title="Other work in the same folder")
    assert passed(home) == ["a.py"]
    review = declined(home, [repository.root / "a.py"])
    assert f"review again {review.id}" in refused("not_covered", home.space.review_verify_pushed)
    review = approve(home, request(home, [repository.root / "a.py"]))
    assert f"review signoff {review.id}" in refused("not_covered", home.space.review_verify_pushed)


def test_it_fails_closed(home, repository, colleague):
    with pytest.raises(UsageError, match="pre-push"):
        home.space.review_verify_pushed(updates="main\n")
    repository.git("commit", "--allow-empty", "--no-verify", "-m", "nothing")
    home.config.unlink()
    assert "could not check this commit or push" in repository.git("push", fails=True)
