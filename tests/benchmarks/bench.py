"""What the benchmarks share: clean installations, generated notes, and ways to measure."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support import released
from tests.support.home import A, Home, eventually
from tests.support.needs import PROJECT

FOLDERS = ("Exchange Log", "Exchange Log", "Shared Rules", "Agent B Work Records", "Task Queue")
MB = 1024 * 1024
_COST = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])
"""


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.python = self._install(PROJECT, "venv")

    @cached_property
    def released_python(self):
        return self._install(released.check_out(released.FORMAT_1, self.folder / "source"), "released")

    def _install(self, source, name):
        subprocess.run([sys.executable, "-m", "venv", self.folder / name], check=True)
        python = str(self.folder / name / "bin/python")
        subprocess.run([python, "-m", "pip", "install", "--quiet", source], check=True, capture_output=True)
        return python

    def empty_home(self, python=None, **settings):
        home = Home(Path(tempfile.mkdtemp(dir=self.folder)), **settings)
        home.command = lambda *words: home.ctx.own_command(*map(str, words), python=python or self.python)
        return home

    def home(self, notes, **settings):
        """A fifth of the notes are tasks."""
        home, chance = self.empty_home(**settings), random.Random(notes)
        for number in range(notes):
            home.write(f"{FOLDERS[number % 5]}/{number // 200}/{number}.md", note_text(number, chance))
        let_files_age()
        return home

    def against_python(self, command, stdin=b""):
        pairs = [(seconds(command, stdin), seconds([self.python, "-c", "pass"])) for _ in range(40)]
        return against(*map(statistics.median, zip(*pairs, strict=True)))


def note_text(number, chance):
    """About a kilobyte, with frontmatter, markup and Chinese."""
    body = "\n\n".join(
        f"- **第 {chance.random()} 项**：see [[note {n}]] and `code`, 以及一些说明文字。" for n in range(10)
    )
    return f"---\nto: {A}\ntags: [a, b]\n---\n# 标题 {number}\n\n{body}\n"


def let_files_age():
    time.sleep(2.1)  # younger files are hashed again by every scan


def against(own, baseline):
    return f"{own / baseline:.2f}× ({own * 1000:.0f} ms against {baseline * 1000:.0f} ms)"


def seconds(command, stdin=b""):
    started = time.perf_counter()
    subprocess.run(command, input=stdin, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


class Cost(NamedTuple):
    cpu: float
    peak_mb: float


def cost_of(command):
    return Cost(*json.loads(subprocess.check_output([sys.executable, "-c", _COST, *command])))


def cpu_of(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def resident_mb(process):
    return psutil.Process(process.pid).memory_info().rss / MB


def await_idle(pid):
    eventually(lambda: psutil.Process(pid).cpu_percent(1) < 2, 300)
