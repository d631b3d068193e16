"""Each kind of repository, and each thing that an agent does in one, works or is named. No work is lost."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.git import Repository
from tests.support.needs import WINDOWS, program, symlinks
from tests.support.projects import FILES, Shop, script
from vaultcollab import RefusedError

pytestmark = pytest.mark.slow
SIGNED = {"export.py": "signed\n"}


@pytest.fixture
def shop(home):
    return Shop(home)


def writing(*paths):
    return script(
        f"import pathlib\nfor file in map(pathlib.Path, {paths!r}):\n"
        "    file.parent.mkdir(exist_ok=True); file.write_text('generated')"
    )


class Job:
    """A task that has been claimed."""

    def __init__(self, shop, files=None):
        self.shop, self.id = shop, shop.give()
        self.claim = shop.start(self.id, files or {})
        self.worktree = Repository(Path(self.claim.worktree))
        self.root, self.git, self.write = self.worktree.root, self.worktree.git, self.worktree.write

    def hand_in(self):
        self.shop.home.space.task_submit(self.id, self.claim.token, "Done.")
        self.shop.advance()

    def land(self):
        """Returns the paths that the branch has gained."""
        self.hand_in()
        self.shop.answer(self.id)
        task = self.shop.task(self.id)
        assert task.status == "done", task.log
        return self.shop.changed_by(task.landed) if task.landed else []

    @property
    def log(self):
        return self.shop.task(self.id).log


def moved(shop, folder):
    """The same project, as the person now has it."""
    shop.home.space.project_add(shop.name, folder)
    shop.repository = Repository(folder)
    shop.root, shop.git = folder, shop.repository.git


# What is not in git


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_included_files_are_copied_and_never_land(shop, encoding):
    own = {".env": "KEY=1\n", "out/data/a.csv": "1\n", "本地配置.ini": "mine\n"}
    listed = "# 这些文件要复制到工作树\r\n.env\r\nout/\r\n本地配置.ini\r\n".encode(encoding)
    shop.repository.write({**own, "notes.txt": "not listed\n", ".worktreeinclude": listed})

    job = Job(shop, SIGNED)

    assert {path: (job.root / path).read_text() for path in own} == own
    assert not (job.root / "notes.txt").exists()
    assert job.land() == ["export.py"]
    assert not job.root.exists()


@symlinks
def test_an_included_link_is_copied_as_a_file_and_a_linked_folder_is_not_followed(shop):
    (shared := shop.home.folder / "shared").mkdir()
    (shared / "env").write_text("mine")
    (shop.root / ".env").symlink_to(shared / "env")
    (shop.root / "data").symlink_to(shared, target_is_directory=True)
    shop.repository.write({".worktreeinclude": ".env\ndata\n"})

    job = Job(shop, SIGNED)
    assert (job.root / ".env").read_text() == "mine"
    job.write({".env": "the agent's"})

    assert not os.path.lexists(job.root / "data")
    assert job.land() == ["export.py"]
    assert (shared / "env").read_text() == "mine"


@symlinks
@pytest.mark.parametrize("agent_commits", [False, True])
def test_a_linked_node_modules_neither_lands_nor_is_emptied(home, agent_commits):
    link = "import os; os.symlink('../../node_modules', 'node_modules', target_is_directory=True)"
    shop = Shop(home, files={**FILES, ".gitignore": "node_modules/\n"}, prepare=script(link))
    shop.repository.write({"node_modules/a.js": "mine", "local.ini": "mine", ".worktreeinclude": "local.ini"})
    job = Job(shop, SIGNED)
    if agent_commits:
        job.worktree.commit()

    assert job.land() == ["export.py"]
    assert not job.root.exists()
    assert (shop.root / "node_modules/a.js").read_text() == "mine"


def test_by_products_do_not_land_unless_the_agent_edits_them(home):
    shop = Shop(home, prepare=writing("README.md", "lock.txt", "stub.py"), check=writing("coverage.xml"))
    job = Job(shop, {"stub.py": "filled in by the agent\n"})
    job.hand_in()
    shop.commit({"other.py": "so that it is checked again\n"})

    shop.answer(job.id)

    assert shop.task(job.id).landed == shop.tip()
    assert (shop.changed_by("main"), shop.branches()) == (["stub.py"], ["refs/heads/main"])


def test_a_new_secret_file_does_not_land_and_is_kept(shop):
    job = Job(shop, {**SIGNED, "deploy.pem": "secret\n"})

    assert job.land() == ["export.py"]
    assert (job.root / "deploy.pem").read_text() == "secret\n"
    assert "deploy.pem" in job.log
    assert "deploy.pem" not in shop.git("log", "--all", "--name-only")


def test_catching_up_overwrites_no_file_that_is_in_no_commit(shop):
    job = Job(shop, {**SIGNED, "deploy.pem": "the agent's\n"})
    shop.commit({"deploy.pem": "the person's\n"})

    job.hand_in()

    assert (job.root / "deploy.pem").read_text() == "the agent's\n"
    assert "deploy.pem" in shop.task(job.id).obstacle
    job.write({"deploy.pem": None})
    shop.advance()
    shop.answer(job.id)
    assert shop.changed_by("main") == ["export.py"]


@pytest.mark.parametrize("path", ["out/report.csv", "out/cache", ".env"])
@pytest.mark.parametrize("prepared", [(), ("out/cache", ".env")])
def test_a_task_that_has_written_only_an_ignored_file_keeps_it(home, prepared, path):
    job = Job(Shop(home, prepare=writing(*prepared)), {path: "all that it has made"})

    assert job.land() == []
    assert (job.root / path).read_text() == "all that it has made"
    assert path.split("/")[0] in job.log


def test_a_task_that_has_written_nothing_leaves_nothing(home):
    job = Job(shop := Shop(home, prepare=writing("out/cache", ".env")))

    assert job.land() == []
    assert (job.root.exists(), shop.branches()) == (False, ["refs/heads/main"])


# An agent with a shell


@pytest.mark.parametrize(
    "commands",
    [
        ["commit -am more"],
        ["commit --amend -am more"],
        ["switch -c feature", "commit -am more"],
        ["switch --detach", "commit -am more"],
        ["commit -am more", "rebase main"],
        ["commit -am more", "merge --no-edit main"],
        ["commit -am more", "switch -c feature", "rebase main"],
        ["commit -am more", "merge --no-commit main"],
        ["update-index --assume-unchanged books.py"],
        ["update-index --skip-worktree books.py"],
    ],
    ids=", ".join,
)
def test_whatever_an_agent_does_with_git_its_files_land_as_one_commit(shop, commands):
    job = Job(shop, SIGNED)
    job.worktree.commit()
    shop.commit({"other.py": "the person's\n"})
    before = shop.tip()
    job.write({"books.py": "edited\n"})
    for command in commands:
        job.git(*command.split())

    assert job.land() == ["books.py", "export.py"]
    assert (shop.tip("main^"), shop.git("status", "--porcelain")) == (before, "")


def test_a_rebase_that_an_agent_has_left_halfway_is_named(shop):
    job = Job(shop, {"books.py": "the agent's\n"})
    job.worktree.commit()
    job.worktree.commit_unchecked(SIGNED)
    shop.commit({"books.py": "the person's\n"})
    job.git("rebase", "main", fails=True)

    job.hand_in()

    assert "git rebase --abort" in shop.task(job.id).obstacle
    job.git("rebase", "--abort")
    shop.advance()
    assert (shop.task(job.id).status, (job.root / "export.py").exists()) == ("open", True)


def test_conflicts_that_an_agents_own_merge_has_left_go_back_to_it(shop):
    job = Job(shop, {"books.py": "the agent's\n"})
    job.worktree.commit()
    shop.commit({"books.py": "the person's\n"})
    job.git("merge", "main", fails=True)

    job.hand_in()

    assert "still have conflict markers" in job.log


@pytest.mark.parametrize("link", [None, "nonsense", "gitdir: ../../.git\n"])
def test_a_worktrees_link_to_its_repository_may_be_spoilt(shop, link):
    shop.repository.stage({"README.md": "staged by the person\n"})
    job = Job(shop, {**SIGNED, ".git": None})
    job.write({".git": link} if link else {})

    assert job.land() == ["export.py"]
    assert shop.git("status", "--porcelain") == "M  README.md\n"


def test_a_repository_in_place_of_that_link_is_kept(shop):
    job = Job(shop, {".git": None})
    Repository.made_at(job.root, SIGNED)

    assert job.land() == ["export.py"]
    assert job.git("log", "--format=%s") == "work\n"


@pytest.mark.parametrize("is_added", [False, True])
def test_a_repository_that_an_agent_has_made_inside_is_kept(shop, is_added):
    job = Job(shop, SIGNED)
    inner = Repository.made_at(job.root / "vendor", {"lib.py": "only here\n"})
    if is_added:
        job.worktree.commit()

    assert "export.py" in job.land()
    assert inner.git("show", "HEAD:lib.py") == "only here\n"
    assert "vendor/" in job.log


# Kinds of repository


def test_line_ends_are_as_git_is_told_to_keep_them(shop):
    shop.git("config", "core.autocrlf", "true")
    shop.git("config", "core.safecrlf", "true")
    job = Job(shop, {"crlf.py": b"a\r\n", "lf.py": b"a\n"})
    assert (job.root / "README.md").read_bytes() == b"Books\r\n"

    assert job.land() == ["crlf.py", "lf.py"]
    assert (shop.show("crlf.py"), (shop.root / "lf.py").read_bytes()) == ("a\n", b"a\r\n")
    assert shop.git("status", "--porcelain") == ""


def test_odd_names_land_on_a_branch_that_has_moved(home):
    shop = Shop(home, name="我的 账本")
    shop.git("switch", "-c", "功能/导出")
    names = ["报表/一 月.csv", "-n", "[a].py", "#!;'&.txt", "é😀"]
    names += [] if WINDOWS else ["a\nb", 'q"\\', ":(top)x", "*", " a ", "\t"]
    job = Job(shop, dict.fromkeys(names, "signed\n"))
    job.hand_in()
    shop.commit({"other.py": "the person's\n"})

    shop.answer(job.id)

    assert {(shop.root / name).read_text() for name in names} == {"signed\n"}
    assert shop.git("status", "--porcelain") == ""


def test_a_file_may_change_its_case_where_the_disk_ignores_that(shop, monkeypatch):
    job = Job(shop)
    job.git("mv", "README.md", "readme.md")
    job.hand_in()
    lexists = os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda file: lexists(str(file).replace("readme", "README")))

    shop.answer(job.id)

    assert "readme.md" in os.listdir(shop.root)


def test_a_project_may_be_a_part_of_a_repository(home):
    shop = Shop(home, files={**FILES, "web/app.js": "old\n"})
    home.space.project_remove(shop.name)
    home.space.project_add(shop.name, shop.root / "web")
    job = Job(shop, {"app.js": "new\n"})

    assert shop.git("status", "--porcelain") == ""
    assert job.land() == ["web/app.js"]
    assert os.listdir(shop.root / "web") == ["app.js"]


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_project_may_be_a_linked_worktree(shop, is_moved):
    first, main = shop.repository, shop.tip()
    shop.git("worktree", "add", "-b", "side", linked := shop.home.folder / "linked")
    shop.home.space.project_remove(shop.name)
    moved(shop, linked)
    task = shop.offer(SIGNED)
    if is_moved:
        moved(shop, linked.rename(shop.home.folder / "elsewhere"))

    shop.answer(task)

    assert (shop.task(task).landed, shop.tip()) == (shop.tip("side"), main)
    assert (shop.root / "export.py").exists() and not (first.root / "export.py").exists()
    assert shop.git("status", "--porcelain") == first.git("status", "--porcelain") == ""


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_project_may_be_moved_with_work_in_it(shop, is_pruned):
    job = Job(shop, SIGNED)
    moved(shop, shop.root.rename(shop.home.folder / "elsewhere"))
    if is_pruned:
        shop.git("worktree", "prune")
        job.hand_in()
        assert "Move that folder away" in shop.task(job.id).obstacle
        assert (shop.worktree(job.id).root / "export.py").read_text() == "signed\n"
    else:
        assert job.land() == ["export.py"]
        assert shop.branches() == ["refs/heads/main"]


def test_a_repository_may_use_sha256(home):
    (root := home.folder / "books").mkdir()
    Repository(root).git("init", "-b", "main", "--object-format=sha256")
    job = Job(shop := Shop(home), {**SIGNED, "README.md": None})
    shop.commit({"other.py": "the person's\n"})

    assert job.land() == ["README.md", "export.py"]
    assert len(shop.tip()) == 64


def test_a_sparse_checkout_loses_none_of_the_files_that_it_lacks(home):
    shop = Shop(home, files={**FILES, "web/app.js": "old\n", "api/a.py": "old\n", "api/b.py": "old\n"})
    shop.git("sparse-checkout", "init", "--cone")
    shop.git("sparse-checkout", "set", "web")
    job = Job(shop, {"web/app.js": "new\n", "api/a.py": "new\n", "api/c.py": "new\n"})
    shop.commit({"other.py": "the person's\n"})

    assert job.land() == ["api/a.py", "api/c.py", "web/app.js"]
    assert (shop.show("api/b.py"), shop.git("status", "--porcelain")) == ("old\n", "")


def test_submodules_are_named(shop):
    library = Repository.made_at(shop.home.folder / "library", FILES)
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "library")
    shop.repository.commit()

    with pytest.raises(RefusedError, match="has submodules") as refused:
        Job(shop)
    assert "in_place" in refused.value.hint


def test_what_is_written_into_the_folder_of_a_nested_repository_is_kept(shop):
    Repository.made_at(shop.root / "vendor", FILES)
    shop.repository.commit()
    job = Job(shop, {**SIGNED, "vendor/patch.py": "git does not look here\n"})

    assert job.land() == ["export.py"]
    assert (job.root / "vendor/patch.py").exists() and "vendor/" in job.log


@pytest.fixture
def shop_with_lfs(home):
    program("git-lfs")
    Path(os.environ["HOME"]).mkdir(exist_ok=True)
    shop = Shop(home, push=True)
    shop.git("lfs", "install")
    shop.git("lfs", "track", "*.bin")
    shop.commit({".gitattributes": (shop.root / ".gitattributes").read_bytes(), "old.bin": "old and large"})
    shop.repository.publish(home.folder)
    return shop


def test_files_in_git_lfs_land_and_are_pushed(shop_with_lfs):
    job = Job(shop := shop_with_lfs, {"new.bin": "new and large"})
    assert (job.root / "old.bin").read_text() == "old and large"
    shop.commit({"other.py": "the person's\n"})

    assert job.land() == ["new.bin"]
    assert shop.show("new.bin").startswith("version https://git-lfs")
    (colleague := Repository(shop.home.folder / "colleague")).git("pull")
    assert (shop.root / "new.bin").read_text() == (colleague.root / "new.bin").read_text() == "new and large"
    assert shop.git("status", "--porcelain") == ""


def test_a_conflict_in_git_lfs_leaves_the_agent_its_file(shop_with_lfs):
    job = Job(shop := shop_with_lfs, {"old.bin": "the agent's"})
    shop.commit({"old.bin": "the person's"})

    job.hand_in()

    assert (shop.task(job.id).status, (job.root / "old.bin").read_text()) == ("open", "the agent's")


@pytest.mark.parametrize("file", [".gitattributes", "keys/.gitattributes", ".git/info/attributes"])
@pytest.mark.parametrize("name", ["crypt", "lfs"])
def test_a_repositorys_own_filter_is_named(shop, file, name):
    shop.repository.commit_unchecked({file: f"*.dat filter={name}\n", "more.py": ""})
    shop.git("config", f"filter.{name}.clean", "encrypt")

    with pytest.raises(RefusedError, match=f"(?i){name}") as refused:
        Job(shop)
    assert "in_place" in refused.value.hint


def test_a_filter_that_comes_after_the_claim_is_not_passed_over(shop):
    job, before = Job(shop, {"keys.dat": "to be encrypted\n"}), shop.tip()
    job.hand_in()
    shop.commit({".gitattributes": "*.dat filter=crypt\n"})
    shop.git("config", "filter.crypt.clean", "cat")

    shop.answer(job.id)

    assert shop.tip("main^") == before
    assert "crypt" in shop.task(job.id).obstacle


# The person's checkout


@pytest.mark.parametrize("mark", ["assume-unchanged", "skip-worktree"])
def test_an_edit_that_the_person_hides_from_git_is_in_the_way(shop, mark):
    task, before = shop.offer({"books.py": "signed\n"}), shop.tip()
    shop.git("update-index", f"--{mark}", "books.py")
    shop.repository.write({"books.py": "mine\n"})

    shop.answer(task)

    assert "books.py" in shop.task(task).obstacle and f"--no-{mark}" in shop.task(task).obstacle
    assert (shop.tip(), (shop.root / "books.py").read_text()) == (before, "mine\n")
    shop.git("update-index", f"--no-{mark}", "books.py")
    shop.git("stash")
    shop.advance()
    assert shop.task(task).landed == shop.tip()


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_stale_lock_is_named_and_left(shop, lock):
    task, before = shop.offer({**SIGNED, "books.py": "signed\n", "README.md": None}), shop.tip()
    (file := shop.root / ".git" / lock).touch()

    shop.answer(task)
    shop.advance()

    assert file.name in shop.task(task).obstacle and shop.tip() == before
    assert shop.git("status", "--porcelain") == ""
    file.unlink()
    shop.advance()
    assert shop.task(task).landed == shop.tip()
    assert shop.git("status", "--porcelain") == ""


def test_a_landing_that_git_has_left_halfway_is_finished(shop):
    task = shop.offer({**SIGNED, "books.py": "signed\n", "README.md": None})
    shop.git("read-tree", "-m", "-u", "HEAD", shop.task(task).branch)

    shop.answer(task)

    assert (shop.task(task).landed, shop.git("status", "--porcelain")) == (shop.tip(), "")


@pytest.mark.parametrize(
    ("offered", "ignored"),
    [({"data/a.csv": None, "data": "a file\n"}, "data/own.log"), ({"run.log/a": "a folder\n"}, "run.log")],
)
def test_an_ignored_file_is_safe_where_a_file_and_a_folder_change_places(home, offered, ignored):
    shop = Shop(home, files={"data/a.csv": "1\n", ".gitignore": "*.log\n!*.log/\n"})
    job, before = Job(shop), shop.tip()
    if "data" in offered:
        shutil.rmtree(job.root / "data")
    job.write({path: text for path, text in offered.items() if text})
    job.hand_in()
    shop.repository.write({ignored: "mine\n"})

    shop.answer(job.id)

    assert (shop.tip(), (shop.root / ignored).read_text()) == (before, "mine\n")
    assert ignored.split("/")[0] in shop.task(job.id).obstacle


def test_it_waits_for_a_rebase_of_its_branch_in_another_worktree(shop):
    task = shop.offer(SIGNED)
    shop.git("switch", "-c", "side")
    shop.commit({"README.md": "side\n"})
    shop.git("worktree", "add", folder := shop.home.folder / "linked", "main")
    (linked := Repository(folder)).commit_unchecked({"README.md": "main\n"})
    linked.git("rebase", "side", fails=True)

    shop.answer(task)

    assert "git rebase --abort" in shop.task(task).obstacle
    linked.git("rebase", "--abort")
    shop.advance()
    assert shop.task(task).landed == shop.tip()
    assert (folder / "export.py").exists()


@pytest.mark.parametrize("mark", ["Status: done", "accept"])
def test_no_way_of_ending_a_task_deletes_what_has_not_landed(shop, mark):
    task = shop.offer(SIGNED)
    shown = shop.task(task)
    if mark == "accept":
        shop.repository.write({"export.py": "in the way\n"})
        shop.home.space.task_accept(task, "user")
    shop.home.append(shown.path, "\nStatus: done\n")

    shop.advance()
    shop.task(task)

    assert "export.py" in shop.git("log", "--all", "--name-only")
