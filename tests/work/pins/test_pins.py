import os
import re

import pytest

from tests.support.decisions import only_decision
from tests.support.git import Repository
from tests.support.home import A, B
from tests.support.needs import posix_only, symlinks
from tests.support.reviews import approve, card_of, request, send_back, signed
from tests.support.secrets import EVERYDAY, leaked, typed
from tests.work.tasks.test_leases import refused
from vaultcollab import UsageError


def shown(home, review):
    return card_of(home, review, B).card.partition("```json pins")[0]


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_changed_pins_edits_new_files_and_deletions_and_writes_nothing_in_git(home, repository):
    repository.stage({"staged.py": "s\n", ".gitignore": "build/\n"})
    repository.write(
        {"a.py": "a = 2\nmore\n", "src/b.py": None, "新 file.py": "n\n", "build/x": "", ".env": "K=1"}
    )
    before = files_in(repository.root)
    review = request(home, project=repository.root / "src")
    assert files_in(repository.root) == before
    assert (review.files, [os.path.basename(file) for file in review.left_out]) == (5, [".env"])
    approve(home, review)
    assert only_decision(home).text.split("\n") == [
        "Approved by Agent B, Agent C.",
        "1/1 checkpoints passed",
        "src/b.py +0 −1 (deleted)",
        "a.py +2 −1",
        ".gitignore +1 −0",
        "staged.py +1 −0",
        "新 file.py +1 −0",
    ]


def test_a_deleted_file_that_comes_back_is_a_change(home, repository):
    repository.write({"a.py": None})
    review = signed(home)
    repository.write({"a.py": "back"})
    assert "a.py" in refused("stale", home.space.review_verify, review.id)


def test_with_nothing_changed_there_is_nothing_to_review(home, repository):
    refused("nothing_changed", request, home)


def test_it_works_before_the_first_commit_and_beside_named_files(home, file):
    fresh = Repository.made_at(home.folder / "fresh", {})
    fresh.write({"first.py": "1\n"})
    assert request(home, [file], changed=True, project=fresh.root).files == 2


def test_a_file_and_a_folder_may_change_places(home, repository):
    repository.write({"a.py": None, "a.py/inner": "1\n", "src/b.py": None})
    (repository.root / "src").rmdir()
    repository.write({"src": "a file\n"})
    signed(home)
    repository.stage()
    assert len(home.space.review_verify_staged().files) == 4


def test_a_repository_that_holds_the_vault_has_its_mail_left_out(home):
    around = Repository.made_at(home.vault, {"code.py": "1\n"})
    around.write({"code.py": "2\n"})
    home.space.post("mail", A)
    review = signed(home, project=home.vault)
    assert review.files == 1
    home.space.review_verify(review.id)


def test_the_reviewer_sees_the_difference_with_secrets_masked(home, repository):
    home.append("Credentials.md", "\n- database: Zx81!qq-plain\n")
    key = "\n".join(f"{'Ab3' * 21}{number}" for number in range(9))
    repository.write({"key.txt": f"-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----\n"})
    repository.commit()
    repository.write(
        {"a.py": "a = 2\nconnect('Zx81!qq-plain')\n", "old.txt": "中文\n".encode("gbk"), "b.bin": b"\0\1"}
    )
    repository.write({"key.txt": (repository.root / "key.txt").read_text().replace("Ab34\n", "Ab3X\n")})
    text = shown(home, request(home))
    assert "-a = 1\n+a = 2\n+connect('•••')" in text
    assert "+中文" in text
    assert "b.bin (new)\n\\ There is no text to show" in text
    assert "Ab3Ab3" not in text


def test_nor_does_it_show_everyday_secrets_though_it_shows_code(home, repository):
    code = "password = form.password\ntoken = next_one\n"
    repository.write(
        {"deploy.md": "\n\n".join(map(typed, EVERYDAY)), "a.py": f'{code}DB_PASS = "swordfish"\n'}
    )
    text = shown(home, request(home))
    assert (leaked(text), "swordfish" in text) == ([], False)
    assert all(f"+{line}\n" in text for line in code.splitlines())


def test_the_difference_is_bounded_and_small_files_come_first(home, repository):
    repository.write(
        {f"big{number}.txt": f"{'x ' * 400}\n" * 500 for number in range(3)} | {"z.py": "small\n"}
    )
    text = shown(home, request(home))
    assert len(text) < 30_000
    assert "+small" in text
    assert re.search(r"Lines not shown: \d+", text)


def test_the_text_of_a_file_stays_text(home, repository):
    lines = [
        "```",
        "````",
        "@user 看看",
        "## Pinned",
        "\f```json pins",
        "{}",
        "✅ Agent B read @2026-07-13 14:05",
    ]
    repository.write({"a.py": "\n".join(lines), "@user [[x]].py": "1"})
    review = request(home, to=B)
    assert home.unread(B) == [review.path]
    assert home.space.todo().decisions == []
    approve(home, review)
    assert only_decision(home).kind == "signoff"


def test_the_next_round_shows_what_has_changed_since(home, repository):
    repository.write({"a.py": "a = float\n", "src/b.py": "b = 2\n"})
    review = send_back(home, request(home))
    repository.write({"a.py": "a = Decimal\n", "src/b.py": "b = 1\n", "test_a.py": "t\n"})
    home.space.review_again(review.id, A)
    since = shown(home, review).partition("### Changed since round 1")[2].partition("### Difference")[0]
    for lines in ("-a = float\n+a = Decimal", "-b = 2\n+b = 1", "+t"):
        assert lines in since


def test_an_earlier_version_that_is_no_longer_kept_is_said_so(home, repository):
    repository.write({"a.py": "a = float\n"})
    review = send_back(home, request(home))
    for file in home.ctx.state.glob("reviewed/*/??/*"):
        os.utime(file, (0, 0))
    repository.write({"a.py": "a = Decimal\n"})
    home.space.review_again(review.id, A)
    assert "no longer kept" in shown(home, review)


@posix_only
def test_no_program_that_the_repository_names_is_run(each_git, home, repository):
    ran = home.folder / "ran"
    repository.write(
        {
            ".gitattributes": "* filter=x diff=x\n",
            "a.py": "a = 2\n",
            ".git/hooks/post-index-change": f"#!/bin/sh\ntouch '{ran}'",
        }
    )
    (repository.root / ".git/hooks/post-index-change").chmod(0o755)
    for key in ("filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external", "core.fsmonitor"):
        repository.git("config", key, f"touch '{ran}'")
    repository.git("config", "filter.x.required", "true")
    for place, name in (("--local", "x"), ("--file=.git/more", "A.b=c")):
        repository.git("config", place, f"hook.{name}.command", f"touch '{ran}'")
        repository.git("config", place, f"hook.{name}.event", "post-index-change")
    repository.git("config", "include.path", "more")
    assert request(home).files == 2
    assert not ran.exists()


@posix_only
def test_too_old_a_git_is_refused_by_name(home, repository, monkeypatch):
    old = home.folder / "old/git"
    old.parent.mkdir()
    old.write_text('#!/bin/sh\necho "$@" >>"$0.asked"; echo git version 2.30.2.windows.1')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(old.parent), prepend=os.pathsep)
    for command in (
        ("gate",),
        ("verify", "--staged"),
        ("request", "--changed", *("--as", A, "--to", B, "--title", "t")),
    ):
        said = home.call("review", *command, status=1)
        assert f"{old} is git 2.30" in said and "Install git 2.31" in said
    assert old.with_suffix(".asked").read_text() == "--version\n"


def test_named_files_are_pinned_though_git_fails(home, repository, caplog):
    (repository.root / ".git/HEAD").write_bytes(b"damaged")
    assert request(home, [repository.root / "a.py"]).files == 1
    assert "no difference is shown" in caplog.text


def test_too_many_changes_are_refused(home, repository):
    repository.write({f"made/{number}": "" for number in range(5001)})
    with pytest.raises(UsageError, match="have git ignore"):
        request(home)


def test_a_dotfile_in_the_space_is_pinned_and_a_draft_is_not(home):
    home.write("Shared Rules/tool/.config", "one")
    review = signed(home, [home.root / "Shared Rules"])
    home.write("Shared Rules/tool/.config.swp", "an editor's")
    home.told()
    home.space.review_verify(review.id)
    home.write("Shared Rules/tool/.config", "two")
    assert ".config" in refused("stale", home.space.review_verify, review.id)


def test_a_meeting_may_pin_the_folder_of_its_own_cards(home):
    home.write(f"{B} Reviews/notes.md", "mine")
    review = send_back(home, request(home, [home.root / f"{B} Reviews"]))
    home.space.review_again(review.id, A)
    assert home.space.review_signoff(approve(home, review).id).changed == []


@pytest.fixture
def linked(home):
    code, library = home.folder / "code", home.folder / "library"
    for folder in (code, library):
        folder.mkdir()
    (library / "lib.py").write_bytes(b"same")
    (code / "library").symlink_to(library, target_is_directory=True)
    (code / "one.py").symlink_to(library / "lib.py")
    (library / "back").symlink_to(code, target_is_directory=True)
    (library / "up").symlink_to(home.folder, target_is_directory=True)
    return code


@symlinks
def test_files_under_a_linked_folder_are_pinned(home, linked):
    review = signed(home, [linked])
    assert review.files == 5
    (home.folder / "library/new.py").touch()
    assert "code/library/new.py" in refused("stale", home.space.review_verify, review.id)


@symlinks
@pytest.mark.parametrize("named", [".", "one.py"])
def test_a_link_that_is_replaced_by_a_file_is_a_change(home, linked, named):
    review = signed(home, [linked / named])
    (linked / "one.py").unlink()
    (linked / "one.py").write_bytes(b"same")
    assert "one.py" in refused("stale", home.space.review_verify, review.id)


def test_code_that_only_handles_a_password_is_shown(home, repository):
    lines = ["user.password = plain_text", "token = get_token(request)", 'password = "hunter-two"']
    repository.write({"a.py": "\n".join(lines), "app.ini": "password = plain_words\n"})
    card = card_of(home, request(home, to=B), B).card
    assert f"+{lines[0]}\n+{lines[1]}\n" in card
    assert "hunter-two" not in card
    assert "plain_words" not in card
    assert "stands for what may be a secret" in card


def test_a_moved_file_is_one_line_and_a_deletion_comes_first(home, repository):
    repository.write({"a.py": None, "moved.py": "a = 1\n", "src/b.py": None, "big.py": "x\n" * 9})
    review = approve(home, request(home, to=B))
    assert home.space.todo().decisions[0].text.split("\n")[-3:] == [
        "src/b.py +0 −1 (deleted)",
        "big.py +9 −0",
        "a.py → moved.py",
    ]
    assert "+a = 1" not in card_of(home, review, B).card
