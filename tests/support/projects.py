"""A project on real git, and agents that do its tasks by hand."""

import sys
from pathlib import Path

from tests.support.git import Repository
from tests.support.home import A, B
from vaultcollab.work.projects.pipeline import advance_all

FILES = {
    "books.py": "one\ntwo\nthree\nfour\nfive\nsix\nseven\n",
    "README.md": "Books\n",
    ".gitignore": ".env\nout/\n",
}


def script(code):
    return [sys.executable, "-c", code]


# It counts its runs beside the configuration, and fails while a file says so.
CHECK = """
import pathlib, sys
here = pathlib.Path.cwd()
home = next(each for each in here.parents if (each / "config.yaml").exists())
with (home / "checks").open("a") as log:
    print(*sorted(file.name for file in here.glob("*.py")), file=log)
broken = [file.name for file in here.glob("*.py") if "broken" in file.read_text()]
sys.exit(f"{broken[0]} is broken" if broken else 0)
"""


class Shop:
    """The person's repository, as the project `books`."""

    def __init__(self, home, name="books", files=FILES, *, in_the_vault=False, **settings):
        self.home, self.name = home, name
        if in_the_vault:  # and with no git
            self.repository = Repository(home.vault / name)
            self.repository.write(files)
        else:
            self.repository = Repository.made_at(home.folder / name, files)
        self.root, self.git = self.repository.root, self.repository.git
        home.space.project_add(name, self.root, **settings)

    def give(self, title="Export CSV", to=B, by="user", **more):
        return self.home.space.task_new(title, by, to=to, project=self.name, **more).id

    def start(self, task, files, agent=B):
        claim = self.home.space.task_claim(task, agent)
        Repository(Path(claim.worktree or self.root)).write(files)
        return claim

    def do(self, task, files, agent=B, text="Done."):
        return self.home.space.task_submit(task, self.start(task, files, agent).token, text)

    def offer(self, files, title="Export CSV", agent=B):
        """Returns the task's id."""
        self.do(task := self.give(title, to=agent), files, agent)
        return task

    def review(self, verdict="APPROVED", text="Fine.", agent=A):
        claim = self.home.space.task_claim(None, agent)
        self.home.space.review_verdict(claim.id, claim.token, verdict, text)
        return claim

    def decision(self, task):
        (found,) = (each for each in self.home.space.todo().decisions if each.task == task)
        return found

    def answer(self, task, words="yes"):
        return self.home.space.answer(self.decision(task).number, words)

    def task(self, task):
        return self.home.space.task_show(task)

    def worktree(self, task):
        return Repository(Path(self.task(task).worktree))

    def advance(self):
        advance_all(self.home.ctx)

    def commit(self, files):
        """As the person, and only those."""
        self.repository.write(files)
        self.git("add", "-f", "--", *files)
        self.git("commit", "--no-verify", "-m", "The person's", "--", *files)

    def tip(self, branch="main"):
        return self.git("rev-parse", branch).strip()

    def show(self, path, commit="main"):
        return self.git("show", f"{commit}:{path}")

    def changed_by(self, commit):
        return self.git("-c", "core.quotePath=false", "show", "--name-only", "--format=", commit).splitlines()

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname)").split()

    def checks(self):
        log = self.home.folder / "checks"
        return log.read_text().splitlines() if log.exists() else []
