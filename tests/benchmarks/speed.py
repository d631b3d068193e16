"""Each speed target beside its baseline, in one run and a clean virtual environment. Linux only.

python -m tests.benchmarks.speed [ROW]...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import psutil

from tests.benchmarks import year
from tests.benchmarks.bench import MB, Bench, against, await_idle, cost_of, let_files_age, seconds
from tests.benchmarks.chat import chat_answer, chat_idle
from tests.benchmarks.linear import linear
from tests.benchmarks.worktrees import worktree
from tests.support import servers
from tests.support.home import A, B, eventually


def hook(bench):
    for notes in (100, 10_000):
        home = bench.home(notes)
        home.told()
        with home.watching() as watcher:
            await_idle(watcher.pid)
            command = home.command("hook", "claude", "--as", A, "--signals", home.ctx.state)
            given = b'{"hook_event_name": "PostToolUse", "session_id": "s"}'
            seconds(command, given)
            yield f"hook, nothing new, {notes} notes (≤ 2.5×)", bench.against_python(command, given)


def inbox(bench):
    home = bench.home(1000)
    for state in ("unread", "read"):
        size = len(home.run("inbox", "--as", A).encode())
        yield (
            f"inbox, 1000 {state} (≤ 6×, < 4 KB)",
            f"{bench.against_python(home.command('inbox', '--as', A))}, {size} bytes",
        )
        home.space.ack_all(A)
        time.sleep(2.1)


def todo(bench):
    home = bench.home(1000)
    for state in ("nothing", "a question"):
        home.run("check")
        let_files_age()
        yield f"todo, 1000 notes, {state} open (≤ 8×)", bench.against_python(home.command("todo"))
        home.space.ask("Which encoding?", A, options=["UTF-8", "GBK"])


def libraries(bench):
    """What any command has paid before a line of ours runs."""
    script = (
        "import gc; gc.disable(); import click, hashlib, json, pathlib, runpy, sqlite3, yaml; gc.freeze()"
    )
    yield "importing the libraries of inbox alone", bench.against_python([bench.python, "-c", script])


def wait(bench):
    medians = []
    for notes in (100, 10_000):
        home, delays = bench.home(notes), []
        home.space.ack_all(B)
        home.told()
        with home.watching() as watcher:
            for number in range(9):
                waiter = subprocess.Popen(home.command("wait", "--as", B), stdout=subprocess.DEVNULL)
                await_idle(waiter.pid), await_idle(watcher.pid)
                started = time.perf_counter()
                path = home.write(
                    f"Exchange Log/new {number}.md", f"---\nto: {B}\n---\n# News {number}\n\n*text*\n"
                )
                waiter.wait()
                delays.append(time.perf_counter() - started)
                home.space.ack(path, B)
        medians.append(statistics.median(delays))
        yield (
            f"save to wait returning, {notes} notes (≤ 250 ms, ≤ 2×)",
            f"{medians[-1] * 1000:.0f} ms, {medians[-1] / medians[0]:.1f}×",
        )


def push(bench):
    with servers.phone() as phone:
        home, delays = bench.home(1000, still_after="3s", channels={"phone": phone.url}), []
        with home.watching():
            eventually(lambda: phone.messages)
            for number in range(5):
                started = time.perf_counter()
                home.write(f"Exchange Log/new {number}.md", "news")
                eventually(lambda number=number: phone.heard(f"new {number}"))
                delays.append(time.perf_counter() - started)
    yield "save to channel (≤ still_after + 1.5 s)", f"still_after + {statistics.median(delays) - 3:.2f} s"


SCANS = """
import statistics, subprocess, sys, timeit
from vaultcollab import Space
from vaultcollab.scan.scanner import refresh
ctx = Space.open(sys.argv[1], state_dir=sys.argv[2])._ctx
find = lambda: subprocess.run(["find", ctx.root, "-printf", "%T@"], stdout=subprocess.DEVNULL)
pairs = [[timeit.timeit(action, number=1) for action in (lambda: refresh(ctx), find)] for _ in range(25)]
print([statistics.median(column) for column in zip(*pairs)])
"""


def scan(bench):
    home = bench.home(10_000)
    home.told()
    own, find = json.loads(
        subprocess.check_output([bench.python, "-P", "-c", SCANS, home.config, home.state])
    )
    yield (
        "periodic scan, 10000 notes (≤ 4× find)",
        f"{own / find:.1f}× ({own * 1000:.0f} ms against {find * 1000:.0f} ms)",
    )


def first(bench):
    homes = [bench.home(1000), bench.home(10_000)]
    for name, arguments in (("first scan", ("watch", "--once")), ("check", ("check",))):
        small, large = (cost_of(home.command(*arguments)) for home in homes)
        yield (
            f"{name}, 10000 against 1000 (≤ 12×, < 150 MB)",
            f"{against(large.cpu, small.cpu)}, {large.peak_mb:.0f} MB",
        )


def reading(bench):
    """What understanding cards and messages adds to a first scan."""
    from vaultcollab.format.cards.reader import Reader

    home, spent, read = bench.home(10_000), [], Reader.read

    def timed(*arguments):
        began = time.process_time()
        details = read(*arguments)
        spent.append(time.process_time() - began)
        return details

    with mock.patch.object(Reader, "read", timed):
        began = time.process_time()
        home.space.inbox(A)
        whole = time.process_time() - began
    yield "first scan of 10000, against it without the reader (≤ 1.2×)", against(whole, whole - sum(spent))


def await_indexed(home, watcher):
    """Its new pages would otherwise be read for the first time in its first periodic scan."""
    await_idle(watcher.pid)
    let_files_age()
    home.space.search("anything")


def idle(bench):
    with servers.phone() as phone:
        home = bench.home(1000, channels={"phone": {"url": phone.url, "cooldown": "0"}})
        with home.watching() as watcher:
            eventually(lambda: phone.messages)
            await_indexed(home, watcher)
            process = psutil.Process(watcher.pid)
            used = sum(process.cpu_times()[:2])
            time.sleep(300)  # one whole `scan_every`
            busy = (sum(process.cpu_times()[:2]) - used) / 3
            yield (
                "idle watcher (≤ 65 MB, < 0.1% CPU)",
                f"{process.memory_info().rss / MB:.0f} MB, {busy:.3f}%",
            )
            sizes = []
            for number in range(12_000):
                home.write(f"Exchange Log/0/{number % 40 * 5}.md", f"# Edited\n\n*change* {number}\n")
                if number % 40 == 39:
                    eventually(lambda number=number: f"change {number}" in newest(home))
                if number + 1 in (2000, 7000, 12_000):
                    await_idle(watcher.pid)
                    sizes.append(process.memory_info().rss / MB)
            yield "watcher over 10000 changes (no growth)", " → ".join(f"{size:.1f} MB" for size in sizes)


def schedules(bench):
    home = bench.home(1000)
    for number in range(200):  # none of them runs within the next hours
        rule = ("every 9 hours", "every 2 days at 8am", "every Monday", "每月最后一个工作日")[number % 4]
        home.space.task_new(f"Schedule {number}", "user", to=A, every=rule, at="in 6 hours")
    with home.watching() as watcher:
        await_indexed(home, watcher)
        process = psutil.Process(watcher.pid)
        used = sum(process.cpu_times()[:2])
        time.sleep(300)
        busy, size = (sum(process.cpu_times()[:2]) - used) / 3, process.memory_info().rss / MB
    yield "idle watcher with 200 schedules (< 0.1% CPU)", f"{size:.0f} MB, {busy:.3f}%"


def newest(home):
    return str(home.ctx.journal.database.query("SELECT excerpt FROM events ORDER BY seq DESC LIMIT 45"))


def read(bench):
    home = bench.home(0)
    log = home.write(
        "Exchange Log/log.md", "".join(f"- entry {n:6} of a long exchange log\n" for n in range(5800))
    )
    home.run("read", log, "--as", A, "--ack")
    home.append(log, reply := "\nA reply of a few words. " * 20)
    returned = len(home.run("read", log, "--as", A, "--json")["text"])
    yield (
        f"read, a reply on {len(home.bytes(log)) // 1000} KB (about its size)",
        f"{returned} characters for {len(reply)}",
    )


ROWS = {
    row.__name__: row
    for row in (
        hook,
        inbox,
        todo,
        libraries,
        wait,
        push,
        scan,
        first,
        reading,
        idle,
        schedules,
        read,
        linear,
        chat_idle,
        chat_answer,
        worktree,
        *year.ROWS,
    )
}

if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)  # or it would stand in for both installations
    with tempfile.TemporaryDirectory() as temporary:
        prepared = Bench(Path(temporary))
        print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
        for chosen in sys.argv[1:] or ROWS:
            for label, figure in ROWS[chosen](prepared):
                print(f"{label:66} {figure}", flush=True)
