"""The branch gains only signed bytes, and nobody's work is lost, whatever happens and wherever we are killed.

The model knows only what the person was shown, what each party has written, and what git and the disk hold.
For a longer run, set VAULTCOLLAB_TEST_SEED to a number: it has other cases, and ten times as many.
"""

import hashlib
import itertools
import os
import re
import shutil
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.home import A, B, Home
from tests.support.needs import WINDOWS, scaled
from tests.support.projects import Shop, script
from vaultcollab import RefusedError
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.tasks import log

LINES = "".join(f"line {number}\n" for number in range(7))
FILES = {"a.txt": LINES, "src/b.txt": LINES, "logo.bin": b"\0logo", "own.md": "", ".gitignore": "out/\n"}
PATHS = ["a.txt", "src/b.txt", "logo.bin", "新 文件.txt", "src/new.txt"]  # so few that a decision lists all
BRANCHES = ("main", "side")
CHECK = """
import pathlib, sys
pathlib.Path("out").mkdir(exist_ok=True)
pathlib.Path("out/report").write_text("a by-product")
sys.exit(any(b"broken" in file.read_bytes() for file in pathlib.Path().rglob("*.txt")))
"""
PLAIN, EXECUTABLE = "100644", "100755"

picks = st.integers(0, 11)
edits = st.tuples(
    st.sampled_from(PATHS),
    st.sampled_from([*["top", "end"] * 4, "delete", "delete", "mode", "mode", "broken"]),
)
acts = st.tuples(
    st.sampled_from(
        [*["commit"] * 4, "write", "stage", "ignore", "amend", "undo", "switch", "detach", "clear"]
    ),
    edits,
)
# At which moment we are killed, if at all, and what the person does before we are started again.
# By chance alone, it would rarely be right after the commands that matter most.
MOMENTS = [None, "merge", "reset", "merge", "update-ref", "update-index"]
kills = st.tuples(st.sampled_from(MOMENTS) | st.sampled_from(range(200)), st.none() | acts)


class Killed(BaseException):
    pass


class Fuse:
    """Counts the moments before and after each git command and each write to a log. Once out, it stays so."""

    def __init__(self):
        self.left = None  # a number of moments, or the git command after which it goes out

    def around(self, function):
        def fused(*arguments):
            self.burn()
            result = function(*arguments)
            if type(arguments[1]) is tuple and self.left in arguments[1]:
                self.left = 0
            self.burn()
            return result

        return fused

    def burn(self):
        if self.left == 0:
            raise Killed
        if isinstance(self.left, int):
            self.left -= 1


class Shown(NamedTuple):
    onto: str
    files: dict  # mode and blob by path, and None for a deleted one
    before: list  # the trees that the branches have had since it was handed in


def files_in(root):
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = set(folders) - {".git", ".vaultcollab"}
        for file in (Path(folder, name) for name in names if name != ".git"):
            data, mode = file.read_bytes(), EXECUTABLE if file.stat().st_mode & 0o100 else PLAIN
            blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
            found[file.relative_to(root).as_posix()] = (mode, blob)
    return found


def marks_in(data):
    return set(re.findall(rb"agent-\d+-", data))


def read(file):
    return file.read_bytes() if file.is_file() else b""


class Workshop(RuleBasedStateMachine):
    def __init__(self, folder, model_home, seen):
        super().__init__()
        self.stack, self.numbers, self.fuse, self.seen = ExitStack(), itertools.count(), Fuse(), seen
        self.home = home = Home(folder, like=model_home)
        self.stack.callback(lambda: home.space.close())
        self.stack.enter_context(mock.patch.object(Worktree, "_run", self.fuse.around(Worktree._run)))
        self.stack.enter_context(mock.patch.object(log, "write", self.fuse.around(log.write)))
        home.told()
        self.tasks, self.reviews, self.decisions, self.claims = {}, {}, {}, {}  # each by id
        self.since, self.shown, self.signed = {}, {}, {}  # of a task's present submission
        self.trees = {}  # by commit
        self.marks = set()  # one in each line that an agent has written and not taken back, until it lands

    @initialize(has_check=st.booleans(), has_reviewers=st.sampled_from([0, 0, 1]), first=edits, second=edits)
    def a_project_with_work_in_it(self, has_check, has_reviewers, first, second):
        self.has_check = has_check
        check, reviewers = script(CHECK) if has_check else [], [A, B] * has_reviewers
        self.shop = Shop(self.home, files=FILES, check=check, reviewers=reviewers)
        self.git, self.root = self.shop.git, self.shop.root
        self.git("config", "core.autocrlf", "false")
        self.git("branch", "side")
        (self.root / "own.md").write_bytes(b"never committed")
        self.tips = self.present_tips()
        for edit in (first, second):
            self.an_agent_works(0, [edit], hands_in=True, claim_kill=None, kill=None, is_new=True)

    def teardown(self):
        with self.stack:
            if self.tasks and sys.exception() is None:
                for _ in list(self.decisions):
                    self.answer(0, "1", kill=None)
                self.once_obstacles_are_cleared_nothing_waits()

    # What git and the disk hold

    def present_tips(self):
        return dict(zip(BRANCHES, self.git("rev-parse", *BRANCHES).split(), strict=True))

    def tree(self, commit):
        if commit not in self.trees:
            records = (each.split("\t") for each in self.git("ls-tree", "-rz", commit).split("\0")[:-1])
            self.trees[commit] = {path: tuple(about.split()[::2]) for about, path in records}
        return self.trees[commit]

    def checkout(self):
        records = (each.split("\t") for each in self.git("ls-files", "-sz").split("\0")[:-1])
        index = {path: tuple(about.split()[:2]) for about, path in records}
        return self.git("branch", "--show-current").strip(), files_in(self.root), index

    def contents(self, *commits):
        blobs = {blob for commit in commits for _, blob in self.tree(commit).values()}
        return self.git("show", *blobs).encode() if blobs else b""

    def kept_marks(self):
        branches = self.git("for-each-ref", "--format=%(objectname)", "refs/heads/vaultcollab").split()
        on_disk = (read(worktree / path) for worktree in self.root.glob(".vaultcollab/*") for path in PATHS)
        return marks_in(self.contents(*branches) + b"".join(on_disk))

    def edit(self, root, edit, who):
        (path, how), mark = edit, f"{who}-{next(self.numbers)}-".encode()
        file = root / path
        old = read(file)
        if how == "delete":
            file.unlink(missing_ok=True)
        elif how == "mode" and old and not WINDOWS:
            file.chmod(file.stat().st_mode ^ 0o111)
        else:
            lines = (old or LINES.encode()).splitlines(keepends=True)
            lines[0 if how == "top" else -1] = mark + b" broken" * (how == "broken") + b"\n"
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(b"\0" + mark if path.endswith(".bin") else b"".join(lines))
        if who == "agent":
            self.marks = self.marks - (marks_in(old) - marks_in(read(file))) | (marks_in(read(file)) & {mark})

    # The oracle

    def watched(self, action, fuse=None):
        """A call of the product. The branches and the person's checkout may change only by what is signed."""
        branch, files, index = self.checkout()
        self.fuse.left, result = fuse, None
        try:
            result = action()
            if fuse is not None:
                self.shop.advance()
        except Killed:
            self.seen["killed"] += 1
        was_killed, self.fuse.left = self.fuse.left == 0, None
        if was_killed:
            self.home.reopen()
        for name, tip in self.present_tips().items():
            for path, (was, now) in self.gains(name, tip) if tip != self.tips[name] else ():
                for held in (files, index) if name == branch else ():
                    assert held.pop(path, None) in (was, now), f"the person's own {path} was overwritten"
                    held.update({path: now} if now else {})
        assert self.checkout() == (branch, files, index)
        return result

    def gains(self, branch, tip):
        for line in self.git(
            "rev-list", "--reverse", "--parents", f"{self.tips[branch]}..{tip}"
        ).splitlines():
            commit, *parents = line.split()
            assert parents == [self.tips[branch]]
            task = re.search(r"(?m)^Task: (.+)$", self.git("log", "-1", "--format=%B", commit))[1]
            assert task in self.signed, f"{task} has landed without a signature, or twice"
            signed, old, new = self.signed.pop(task), self.tree(parents[0]), self.tree(commit)
            assert branch == signed.onto
            assert new == {path: file for path, file in (old | signed.files).items() if file}
            for path in (path for path in signed.files if old.get(path) != new.get(path)):
                assert old.get(path) in [tree.get(path) for tree in signed.before], (
                    f"{path} has changed since"
                )
                yield path, (old.get(path), new.get(path))
            contents = self.contents(commit)
            assert not (self.has_check and old != new and b"broken" in contents)
            self.marks -= marks_in(contents)
            self.tips[branch] = commit
            self.seen["landed"] += 1
        assert self.tips[branch] == tip

    def step(self, action, kill=None):
        moment, meanwhile = kill or (None, None)
        result = self.watched(action, moment)
        if meanwhile:
            self.act(*meanwhile)
        self.look()
        return result

    def look(self):
        self.note_the_branches()
        space = self.home.space
        _, decisions, listed = self.watched(lambda: (self.shop.advance(), space.todo(), space.task_list()))
        self.decisions = {each.task: each for each in decisions.decisions}
        listed = listed.tasks
        self.tasks = {each.id: each for each in listed if each.kind != "review"}
        self.reviews = {e.id: e for e in listed if e.kind == "review" and e.status in ("open", "claimed")}
        self.note_the_branches()
        for name, task in self.tasks.items():
            if task.status != "submitted":
                self.seen["went back"] += name in self.signed and task.status == "open"
                for known in (self.since, self.shown, self.signed):
                    known.pop(name, None)
            elif decision := self.decisions.get(name):
                self.signed.pop(name, None)  # we were killed before we had heard the yes
                if decision.kind == "signoff" and name not in self.shown:
                    self.shown[name] = self.what_is_shown(task, decision)
            elif name in self.signed or not self.reviews:
                assert task.obstacle, f"{name} stalls silently"
                self.seen["waited"] += 1
        assert self.marks <= self.kept_marks(), "an agent's work is lost"

    def note_the_branches(self):
        trees = [self.tree(tip) for tip in self.tips.values()] if self.since else []
        for earlier in self.since.values():
            earlier += trees

    def what_is_shown(self, task, decision):
        listed = decision.text.partition("A yes lands it on ")
        there = files_in(task.worktree) if task.worktree else self.tree(self.shop.tip(task.branch))
        files = {path: there.get(path) for path in PATHS if path in listed[0]}
        return Shown(listed[2].partition(".")[0], files, self.since.pop(task.id))

    def some(self, pick, *statuses):
        fitting = [each for each in self.tasks.values() if each.status in statuses]
        return fitting[pick % len(fitting)] if fitting else None

    # The agents

    @rule(
        pick=picks,
        changes=st.lists(edits, max_size=3),
        hands_in=st.sampled_from([1, 1, 1, 0]),
        claim_kill=st.none() | st.tuples(st.sampled_from(range(50)), st.none() | acts),
        kill=kills,
    )
    def an_agent_works(self, pick, changes, hands_in, claim_kill, kill, is_new=False):
        task = None if is_new else self.some(pick, "open", "claimed")
        number = next(self.numbers)
        name = task.id if task else self.step(lambda: self.shop.give(f"Job {number}", to=(A, B)[number % 2]))
        if not (claim := self.claimed(name, claim_kill)):
            return
        worktree = Path(claim.worktree)
        for file in (worktree / path for path in PATHS if path.endswith(".txt") and read(worktree / path)):
            file.write_bytes(re.sub(rb"(?m)^[<=>]{7}.*\n| broken", b"", read(file)))
        for edit in changes:
            self.edit(worktree, edit, "agent")
        if hands_in:
            self.since[name] = [self.tree(tip) for tip in self.tips.values()]
            self.step(lambda: self.home.space.task_submit(name, claim.token, "Done."), kill)

    def claimed(self, name, kill):
        def claim():
            with suppress(RefusedError):
                return self.home.space.task_claim(name, self.tasks[name].to[0])

        if self.tasks[name].status == "open":
            self.claims[name] = self.step(claim, kill)
            assert self.claims[name] or kill or not self.checkout()[0], "it cannot be claimed"
        held = self.claims.get(name)
        return held if held and os.path.isdir(held.worktree) else None

    @precondition(lambda self: self.reviews)
    @rule(pick=picks, approves=st.sampled_from([1, 1, 1, 0]), kill=kills)
    def a_reviewer_judges(self, pick, approves, kill):
        review = list(self.reviews.values())[pick % len(self.reviews)]
        verdict = "APPROVED" if approves else "CHANGES_REQUESTED"

        def judge():
            with suppress(RefusedError):  # its files may be gone
                if review.status == "open":
                    self.claims[review.id] = self.home.space.task_claim(review.id, review.to[0])
                if claim := self.claims.get(review.id):
                    self.home.space.review_verdict(review.id, claim.token, verdict, "I have read it.")

        self.step(judge, kill)

    @precondition(lambda self: self.shown)
    @rule(pick=picks, edit=edits)
    def a_worktree_is_edited_after_the_offer(self, pick, edit):
        if worktree := self.tasks[list(self.shown)[pick % len(self.shown)]].worktree:
            self.edit(Path(worktree), edit, "agent")

    # The person

    @precondition(lambda self: self.decisions or self.reviews)
    @rule(pick=picks, first=st.none() | acts, late_edit=st.none() | edits, kill=kills)
    def the_person_says_yes(self, pick, first, late_edit, kill):
        """By chance alone, little would come between an offer and its answer."""
        if not self.decisions:
            self.a_reviewer_judges(pick, approves=True, kill=None)
        if late_edit and self.shown:
            self.a_worktree_is_edited_after_the_offer(pick, late_edit)
        if first:
            self.the_person_uses_git(first)
        self.answer(pick, "1", kill)

    @rule(edit=edits, first=st.none() | acts, late_edit=st.none() | edits, kill=kills)
    def a_task_goes_all_the_way(self, edit, first, late_edit, kill):
        self.an_agent_works(0, [edit], hands_in=True, claim_kill=None, kill=None)
        if self.decisions or self.reviews:
            self.the_person_says_yes(0, first, late_edit, kill)

    @precondition(lambda self: self.decisions)
    @rule(pick=picks, kill=kills)
    def the_person_says_no(self, pick, kill):
        self.answer(pick, "2", kill)

    def answer(self, pick, words, kill):
        if not self.decisions:
            return
        decision = list(self.decisions.values())[pick % len(self.decisions)]
        if words == "1" and decision.kind == "signoff":
            self.signed[decision.task] = self.shown[decision.task]
        self.step(lambda: self.home.space.answer(decision.number, words), kill)

    @rule(pick=picks, kill=kills)
    def the_person_cancels(self, pick, kill):
        if task := self.some(pick, "open", "claimed", "submitted"):
            self.step(lambda: self.home.space.task_cancel(task.id, "user"), kill)

    @rule(pick=picks, kill=kills)
    def the_person_reopens(self, pick, kill):
        def reopen():
            with suppress(RefusedError):  # it may go on as its retry
                self.home.space.task_reopen(task.id, "user")

        if task := self.some(pick, "cancelled", "done", "failed"):
            self.step(reopen, kill)

    @rule(act=acts)
    def the_person_uses_git(self, act):
        self.act(*act)
        self.look()

    def act(self, act, edit):
        git, path = self.git, edit[0]
        if act in ("switch", "detach", "clear", "undo"):
            target = {"switch": "side", "detach": "--detach"}.get(act, "main")
            git("reset", "-q", "--hard")
            git("clean", "-qfdx")
            git("switch", "-q", target)
            if act == "undo" and git("rev-list", "--count", "HEAD").strip() != "1":
                git("reset", "-q", "--hard", "HEAD^")
            (self.root / "own.md").write_bytes(b"never committed")
        else:
            self.edit(self.root, edit, "person")
        if act == "ignore":
            with (self.root / ".git" / "info" / "exclude").open("ab") as exclude:
                exclude.write(b"/own.txt\n")
            (self.root / "own.txt").write_bytes(b"ignored")
        if act in ("stage", "commit", "amend"):
            git("update-index", "--add", "--remove", "--", path)
        if act in ("commit", "amend"):
            amend = ["--amend"] * (act == "amend" and git("rev-list", "--count", "HEAD").strip() != "1")
            git("commit", "-q", "--allow-empty", *amend, *(["--no-edit"] if amend else ["-m", "Mine"]))
        self.tips = self.present_tips()

    @rule(pick=picks, by_git=st.booleans())
    def the_person_deletes_a_worktree(self, pick, by_git):
        task = self.some(pick, "open", "claimed", "submitted", "cancelled")
        if task and task.worktree:
            shutil.rmtree(task.worktree)
            if by_git:
                self.git("worktree", "prune")
            self.marks &= self.kept_marks()  # what nobody had saved goes by their own hand
            self.claims = {k: v for k, v in self.claims.items() if v and v.worktree != task.worktree}
            self.look()

    @rule()
    def the_journal_is_lost(self):
        self.step(self.home.lose_journal)

    @rule()
    def once_obstacles_are_cleared_nothing_waits(self):
        self.the_person_uses_git(("clear", (None, None)))
        assert not self.signed
        assert not [each for each in self.tasks.values() if each.status == "submitted" and each.obstacle]


@pytest.mark.slow
def test_the_branch_gains_only_signed_bytes_and_no_work_is_lost(tmp_path, model_home):
    folders, seen = (tmp_path / str(number) for number in itertools.count()), Counter()
    other = os.environ.get("VAULTCOLLAB_TEST_SEED")

    def machine():
        return Workshop(next(folders), model_home, seen)

    examples = scaled(70 if other else 4)
    run_state_machine_as_test(
        seed(int(other or 0))(machine),
        settings=settings(max_examples=examples, stateful_step_count=14, phases=[Phase.generate]),
    )
    print(dict(seen))
    assert seen["landed"]
