import pytest

from tests.support.git import Repository
from tests.support.home import A, B
from tests.support.needs import posix_only
from tests.support.reviews import approve, declined, request, send_back, signed
from tests.work.tasks.test_leases import refused

pytestmark = [posix_only, pytest.mark.slow]


def refusal(home, repository):
    return refused("not_covered", home.space.review_verify_staged, project=repository.root)


def passed(home, repository):
    return [file.path for file in home.space.review_verify_staged(project=repository.root).files]


def test_it_names_each_change_that_is_not_covered_and_the_command(home, repository):
    repository.write({"a.py": "a = 2\n", "good.py": "g\n"})
    review = signed(home)
    repository.stage({"a.py": "a = 3\n", "src/b.py": None, "new.py": "n\n", "id_rsa": "k"})
    lines = home.call("review", "verify", "--staged", status=3).splitlines()
    assert lines[1:-1] == [
        f"  a.py: what is staged is not the version that {review.id} approved, in its content or its mode",
        "  id_rsa: it may hold secrets; if it is harmless, name it in `vaultcollab review request FILE`,"
        " which shows its text to nobody",
        "  new.py: not reviewed",
        "  src/b.py: its deletion was not reviewed",
    ]
    assert "vaultcollab review request --changed" in lines[-1]


def test_only_a_signed_approval_covers(home, repository):
    repository.stage({"a.py": "a = 2\n"})
    review = request(home)
    assert "is not decided yet" in refusal(home, repository)
    home.space.review_signoff(send_back(home, review).id)
    assert f"review again {review.id}" in refusal(home, repository)
    home.space.review_again(review.id, A)
    approve(home, review)
    assert f"review signoff {review.id}" in refusal(home, repository)
    home.space.review_signoff(review.id)
    assert passed(home, repository) == ["a.py"]


def test_it_judges_the_index_and_not_the_working_files(home, repository):
    repository.stage({"a.py": "unreviewed\n"})
    repository.write({"a.py": "a = 2\n", "src/b.py": "b = 2\n"})
    signed(home)
    assert "a.py" in refusal(home, repository)
    repository.git("add", "a.py")
    repository.write({"a.py": "work goes on\n", "untracked.py": "u"})
    assert passed(home, repository) == ["a.py"]


def test_several_reviews_cover_one_commit_unless_one_is_named(home, repository):
    repository.stage({"a.py": "a = 2\n", "src/b.py": None, "src/c.py": "c\n"})
    first, second = (signed(home, [repository.root / name], title=name) for name in ("a.py", "src"))
    assert set(home.space.review_verify_staged().reviews) == {first.id, second.id}
    refused("not_covered", home.space.review_verify_staged, first.id)


@pytest.mark.parametrize(
    "content", ["a = 2\r\nb\r\n", "a = 2\nb\n", "a = 2\r\nmixed\n"], ids=["CRLF", "LF", "mixed"]
)
@pytest.mark.parametrize("named", [False, True], ids=["changed", "named"])
def test_it_is_right_under_autocrlf(home, repository, content, named):
    repository.git("config", "core.autocrlf", "true")
    repository.write({"a.py": content})
    signed(home, [repository.root / "a.py"] if named else [])
    repository.stage()
    assert passed(home, repository) == ["a.py"]


def test_without_autocrlf_other_line_ends_are_another_version(home, repository):
    repository.write({"a.py": "a = 2\r\n"})
    signed(home)
    repository.stage({"a.py": "a = 2\n"})
    assert "a.py" in refusal(home, repository)


@pytest.mark.parametrize("changed", [True, False], ids=["with its text", "alone"])
def test_a_mode_is_part_of_the_change(home, repository, changed):
    repository.write({"a.py": "a = 2\n"} if changed else {})
    signed(home, [repository.root])
    (repository.root / "a.py").chmod(0o755)
    repository.stage()
    assert "a.py" in refusal(home, repository)


def test_links_submodules_and_the_deletion_of_a_secret_can_be_covered(home, repository):
    inner = Repository.made_at(repository.root / "inner", {"x": "1"})
    repository.write({".env": "K=1"})
    repository.commit()
    inner.write({"x": "2"})
    inner.commit()
    repository.write({".env": None})
    (repository.root / "link").symlink_to("nowhere")
    review = signed(home)
    assert "K=1" not in home.text(review.path)
    repository.stage()
    assert passed(home, repository) == [".env", "inner", "link"]


def test_an_ignored_file_that_was_named_is_covered(home, repository):
    repository.write({".git/info/exclude": "built.js", "built.js": "1"})
    signed(home, [repository.root / "built.js"])
    repository.git("add", "-f", "built.js")
    assert passed(home, repository) == ["built.js"]


def test_a_receipt_in_a_reviewed_note_changes_nothing(home):
    vault = Repository.made_at(home.vault, {"code.py": "1"})
    note = home.write("Shared Rules/spec.md", "the spec\n")
    signed(home, [home.root / note])
    home.space.ack(note, A)
    vault.git("add", home.root / note)
    assert len(passed(home, vault)) == 1


def test_an_old_approval_takes_no_later_one_back(home, repository):
    for text in ("first\n", "second\n"):
        repository.write({"a.py": text})
        signed(home, title=text)
        repository.commit()
    repository.stage({"a.py": "first\n"})
    assert "a.py" in refusal(home, repository)


def test_a_reviewed_deletion_does_not_cover_that_of_a_later_file(home, repository):
    repository.write({"a.py": None})
    signed(home)
    repository.write({"a.py": "written anew\n"})
    repository.commit()
    repository.stage({"a.py": None})
    assert "its deletion was not reviewed" in refusal(home, repository)


def test_an_approval_in_another_repository_covers_nothing(home, repository):
    repository.write({"a.py": "a = 2\n"})
    signed(home)
    other = Repository.made_at(home.folder / "other", {"a.py": "a = 1\n"})
    other.stage({"a.py": "a = 2\n"})
    assert "not reviewed" in refusal(home, other)


@pytest.mark.parametrize("place", ["beside", "项目 one/.worktrees/inside"])
def test_another_worktree_is_judged_by_its_own_files(home, repository, place):
    repository.write({".git/info/exclude": ".worktrees", "a.py": "a = 2\n"})
    second = repository.add_worktree(home.folder / place)
    review = signed(home)
    second.stage({"a.py": "a = 3\n"})
    assert "a.py" in refusal(home, second)
    refused("stale", home.space.review_verify, review.id, project=second.root)
    second.stage({"a.py": "a = 2\n"})
    repository.write({"a.py": "a = 4\n"})
    assert passed(home, second) == ["a.py"]
    home.space.review_verify(review.id, project=second.root)


def test_an_approval_outlives_the_worktree_in_which_it_was_given(home, repository):
    second = repository.add_worktree(home.folder / "second")
    second.write({"a.py": "a = 2\n"})
    review = signed(home, project=second.root)
    repository.git("worktree", "remove", "--force", second.root)
    repository.stage({"a.py": "a = 2\n"})
    assert passed(home, repository) == ["a.py"]
    home.space.review_verify(review.id)


def test_pins_that_were_edited_cover_nothing(home, repository):
    repository.write({"a.py": "a = 2\n"})
    review = signed(home)
    approved = repository.git("hash-object", "a.py").strip()
    repository.stage({"a.py": "evil\n"})
    home.replace(review.path, approved, repository.git("hash-object", "a.py").strip())
    assert "not reviewed" in refusal(home, repository)


@pytest.mark.parametrize("how", ["sent back", "declined"])
def test_after_a_failed_round_it_points_to_the_next(home, repository, how):
    repository.stage({"a.py": "a = 2\n"})
    review = request(home)
    if how == "declined":
        home.space.review_signoff(approve(home, review).id, reject=True)
    else:
        send_back(home, review)
    repository.stage({"a.py": "a = 3\n"})
    said = home.call("review", "verify", "--staged", status=3)
    assert f"review again {review.id}" in said
    assert "review request" not in said


@pytest.mark.parametrize("ask", [request, signed])
def test_it_says_when_the_reviewed_version_only_has_to_be_added(home, repository, ask):
    repository.stage({"a.py": "an earlier try\n"})
    repository.write({"a.py": "a = 2\n"})
    ask(home)
    assert "`git add` it" in refusal(home, repository)


def test_it_does_not_blame_a_review_that_was_committed(home, repository):
    repository.write({"a.py": "a = 2\n"})
    signed(home)
    repository.commit()
    repository.stage({"a.py": "a = 3\n"})
    assert "a.py: not reviewed" in refusal(home, repository)


@pytest.mark.parametrize("named", ["", "a.py", "."], ids=["changed", "the file", "its folder"])
def test_an_approval_does_not_cover_undoing_a_colleagues_fix(home, repository, named):
    repository.write({"a.py": "v1\n"})
    review = signed(home, [repository.root / named] if named else [])
    repository.commit()
    repository.commit_unchecked({"a.py": "v1, fixed\n", "src/b.py": "b, fixed\n"})
    repository.stage({"a.py": "v1\n", "src/b.py": "b = 1\n"})
    said = refusal(home, repository)
    assert f"a.py: {review.id} approved this version, but the file has changed since" in said
    assert "src/b.py: " in said


@pytest.mark.parametrize("files", [{"a.py": "a = 2\n"}, {"a.py": None}, {"新.py": "n\n"}], ids=str)
def test_the_latest_ruling_holds(home, repository, files):
    repository.stage(files)
    first, second = signed(home, title="One"), declined(home, title="Two")
    assert f"review again {second.id}" in refusal(home, repository)
    refused("not_covered", home.space.review_verify_staged, first.id)
    assert second.id in refused("not_signed", home.space.review_verify, first.id)
    home.space.review_again(second.id, A)
    home.lose_journal()
    assert f"{second.id} is not decided yet" in refusal(home, repository)
    home.space.review_signoff(approve(home, second).id)
    assert passed(home, repository) == list(files)
    home.space.review_verify(first.id)


def test_the_order_of_the_rulings_counts_and_not_that_of_the_requests(home, repository):
    repository.stage({"a.py": "a = 2\n"})
    first = approve(home, request(home, to=B, title="One"))
    signed(home, title="Two")
    home.space.review_signoff(first.id, reject=True)
    assert first.id in refusal(home, repository)


def test_to_sign_a_verdict_against_overrules_an_approval_too(home, repository):
    repository.stage({"a.py": "a = 2\n"})
    signed(home, title="One")
    home.space.review_signoff(send_back(home, request(home, to=B, title="Two")).id)
    assert "did not pass" in refusal(home, repository)


def test_a_refusal_of_other_work_leaves_an_approval_alone(home, repository):
    repository.stage({"a.py": "a = 2\n"})
    signed(home, title="One")
    repository.write({"a.py": "a = 3\n"})
    declined(home, title="Two")
    assert passed(home, repository) == ["a.py"]


@pytest.mark.parametrize("in_its_place", [False, True], ids=["gone", "another is in its place"])
def test_signatures_follow_a_folder_that_is_renamed(home, repository, in_its_place):
    repository.stage({"a.py": "a = 2\n", "src/b.py": None})
    review = signed(home)
    moved = Repository(repository.root.rename(home.folder / "新名字"))
    if in_its_place:
        Repository.made_at(repository.root, {"other.py": "1"})
    assert passed(home, moved) == ["a.py", "src/b.py"]
    home.space.review_verify(review.id, project=moved.root)


def test_an_approval_does_not_follow_to_a_second_clone(home, repository):
    clone = repository.publish(home.folder)
    repository.write({"a.py": "a = 2\n"})
    signed(home)
    clone.stage({"a.py": "a = 2\n"})
    assert "not reviewed" in refusal(home, clone)
