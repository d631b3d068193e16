"""What a claim adds to give a task its worktree, against `git worktree add` in the same repository."""

import json
import subprocess

from tests.benchmarks.bench import against, let_files_age
from tests.support.projects import Shop

PAIRS = """
import os, statistics, subprocess, sys, time
from vaultcollab import Space
from vaultcollab.work.projects import workplace
from vaultcollab.work.tasks.task import find_task
space, root, agent = Space.open(sys.argv[1], state_dir=sys.argv[2]), sys.argv[3], sys.argv[4]

def ours(task):
    workplace.make_ready(space._ctx, workplace.begin(space._ctx, task), agent)

def plain(task):
    add = ["git", "-C", root, "worktree", "add", "--quiet", "-b", task.id, f"{root}/.vaultcollab/{task.id}"]
    subprocess.run(add, check=True)

spent = {ours: [], plain: []}
for number in range(11):
    task = find_task(space._ctx, space.task_new(f"Job {number}", "user", project="books").id)
    for action in (plain, ours) if number % 2 else (ours, plain):
        os.sync()  # or one would wait for the other's files to reach the disk
        began = time.perf_counter()
        action(task)
        spent[action].append(time.perf_counter() - began)
print([statistics.median(each) for each in spent.values()])
"""


def worktree(bench):
    for count in (200, 2000, 10_000):
        home = bench.empty_home().settle_in()
        files = {f"src/{n // 20}/{n}.py": f"value_{n} = {n}\n" * 250 for n in range(count)}
        shop = Shop(home, files=files)
        shop.git("repack", "-adq")
        let_files_age()
        command = [bench.python, "-P", "-c", PAIRS, home.config, home.state, shop.root, "Agent B"]
        yield (
            f"a task's worktree, {count} files (≤ 1.5× git worktree add)",
            against(*json.loads(subprocess.check_output(command))),
        )
