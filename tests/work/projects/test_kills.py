"""A real process is killed before and after each git command that writes, from the claim to the tidying.

With VAULTCOLLAB_TEST_SEED set, it is killed at those that only read as well.
"""

import os
import shlex
import signal
import subprocess

import pytest

from tests.support.home import B, python
from tests.support.needs import posix_only, program
from tests.support.projects import CHECK, Shop, script

pytestmark = [pytest.mark.slow, posix_only]
WRITING = "worktree add|update-ref|update-index|commit-tree|symbolic-ref| reset | merge "
# It kills once before each command and once after it. Ids and folders may differ from try to try.
SHIM = """#!/bin/sh
if echo "$*" | grep -Eq {fatal}; then
    call=$(echo "$*" | sed -E 's/[0-9a-f]{{40}}//g; s,[^ ]*/tmp[^ ]*,,g')
    for moment in before after; do
        grep -qxF -- "$moment $call" {log} && continue
        echo "$moment $call" >> {log}
        [ $moment = after ] && {git} "$@" > /dev/null 2>&1
        kill -9 $PPID
        exit
    done
fi
exec {git} "$@"
"""
OPEN = """
import os, sys
from vaultcollab import Space
from vaultcollab.work.projects.pipeline import advance_all
space, task = Space.open(sys.argv[1], state_dir=sys.argv[2]), sys.argv[3]
"""
FATAL_PREPARE = """
import os, pathlib
pathlib.Path("lock.txt").touch()
if (victim := pathlib.Path("../../victim")).exists():
    pid = int(victim.read_text())
    victim.unlink()
    os.kill(pid, 9)
"""


class Killer:
    def __init__(self, home, task):
        self.home, self.task, self.log = home, task, home.folder / "kills"
        (shim := home.folder / "shim" / "git").parent.mkdir()
        fatal = "^-C" if os.environ.get("VAULTCOLLAB_TEST_SEED") else WRITING
        values = {"git": program("git"), "log": str(self.log), "fatal": fatal}
        shim.write_text(SHIM.format(**{name: shlex.quote(value) for name, value in values.items()}))
        shim.chmod(0o755)
        self.environment = {**os.environ, "PATH": f"{shim.parent}{os.pathsep}{os.environ['PATH']}"}

    def despite_kills(self, code):
        """Runs it until it gets through. Returns what it has printed then, and where it was killed."""
        self.log.write_text("")
        command = python(OPEN + code, self.home.config, self.home.state, self.task)
        for _ in range(300):
            done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
            if done.returncode != -signal.SIGKILL:
                break
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), self.log.read_text()


def test_a_task_lands_once_however_often_we_are_killed(home):
    shop = Shop(home, check=script(CHECK))
    shop.repository.stage({"README.md": "staged\n"})
    shop.repository.write({".env": "KEY=1\n", ".worktreeinclude": ".env\n"})
    mine, killer = shop.git("status", "--porcelain"), Killer(home, task := shop.give())

    token, kills = killer.despite_kills(f"print(space.task_claim(task, {B!r}).token)")
    assert "worktree add" in kills
    worktree = shop.worktree(task)
    assert (worktree.root / ".env").read_text() == "KEY=1\n"

    worktree.write({"export.py": "signed\n", "books.py": None})
    shop.commit({"first.py": "the person's\n"})
    hand_in = f"space.task_show(task).status == 'claimed' and space.task_submit(task, {token!r}, 'Done.')"
    _, kills = killer.despite_kills(f"{hand_in}\nadvance_all(space._ctx)")
    assert "update-index" in kills and " reset " in kills

    worktree.write({"later.py": "not signed\n"})
    shop.commit({"second.py": "the person's\n"})
    before = shop.tip()
    sign = "for each in space.todo().decisions: space.answer(each.number, 'yes')"
    _, kills = killer.despite_kills(f"{sign}\nadvance_all(space._ctx)")
    assert " reset " in kills and " merge " in kills and "update-ref --stdin" in kills

    assert (shop.task(task).landed, shop.tip("main^")) == (shop.tip(), before)
    assert (shop.changed_by("main"), shop.show("export.py")) == (["books.py", "export.py"], "signed\n")
    assert shop.checks()[-1] == "export.py first.py second.py"
    assert shop.git("status", "--porcelain") == mine
    (kept,) = set(shop.branches()) - {"refs/heads/main"}
    assert shop.show("later.py", kept) == "not signed\n"
    assert not worktree.root.parent.exists()
    shop.git("fsck", "--strict")


def test_what_prepare_had_written_when_we_were_killed_is_no_work(home):
    shop = Shop(home, prepare=script(FATAL_PREPARE))
    task = shop.give()
    code = f"{OPEN}open('victim', 'w').write(str(os.getpid()))\nspace.task_claim(task, {B!r})"
    claim = python(code, home.config, home.state, task)
    assert subprocess.run(claim, cwd=shop.root).returncode == -signal.SIGKILL

    shop.do(task, {"export.py": "signed\n"})
    shop.answer(task)

    assert shop.changed_by("main") == ["export.py"]
