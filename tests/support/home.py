"""A person's machine in a temporary folder: a vault, its configuration and its state."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import yaml

from vaultcollab import Space
from vaultcollab.interface import cli
from vaultcollab.store.journal.database import Database
from vaultcollab.store.journal.folder import JOURNAL_FILE

A, B, C = "Agent A", "Agent B", "Agent C"


def eventually(probe, seconds=30, pause=0.05):
    """The probe's first true value. The limit only ends a failing test; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return value


@cache
def _empty_journal():
    """Made once, as its migrations take longer than most tests."""
    with tempfile.TemporaryDirectory() as folder:
        with closing(Database(Path(folder, JOURNAL_FILE))) as database:
            database.revision()
        return database.file.read_bytes()


class Clock:
    def __init__(self):
        self.ahead = 0

    def __call__(self):
        return time.time() + self.ahead

    def advance(self, seconds):
        self.ahead += seconds

    def go_back_to_a_full_minute(self):
        """Back, as in real life no file is older than the date that it states."""
        self.advance(-(self() % 60))


class Home:
    def __init__(self, folder, language="en", agents=(A, B), like=None, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.vault = folder / "My 笔记"
        if like:
            shutil.copytree(like.vault, self.vault, copy_function=shutil.copyfile)
        self.config = folder / "config.yaml"
        self.state = folder / "state"
        self.clock = Clock()
        self.space = None
        made = Space.init(self.vault, self.config, language=language, agents=agents, state_dir=self.state)
        self.root = type(folder)(made.space)
        self.configure(**{"still_after": "0", "autostart": False, **settings})
        if like:
            self._spare_the_migrations()

    def _spare_the_migrations(self):
        if not (file := self.ctx.state / JOURNAL_FILE).exists():
            file.touch(0o600)
            file.write_bytes(_empty_journal())

    @property
    def ctx(self):
        return self.space._ctx

    def configure(self, **settings):
        merged = {**yaml.safe_load(self.config.read_bytes()), **settings}
        self.config.write_bytes(yaml.safe_dump(merged, allow_unicode=True, width=1000).encode())
        self.reopen()

    def reopen(self):
        if self.space:
            self.space.close()
        self.space = Space.open(self.config, state_dir=self.state, clock=self.clock)

    def lose_journal(self):
        self.space.close()
        for file in self.ctx.state.glob("journal.sqlite3*"):
            file.unlink()
        self.reopen()

    def settle_in(self):
        """Past the first scan, with the starter notes read and the summary gone."""
        self._spare_the_migrations()
        for agent in self.ctx.config.agents:
            self.space.ack_all(agent)
        self.told()
        return self

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def append(self, path, content):
        with (self.root / path).open("ab") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)

    def bytes(self, path):
        return (self.root / path).read_bytes()

    def text(self, path):
        return self.bytes(path).decode()

    def replace(self, path, old, new):
        assert old in self.text(path)
        self.write(path, self.text(path).replace(old, new))

    def unread(self, agent):
        return sorted(note.path for note in self.space.inbox(agent, limit=100_000).notes)

    def problems(self):
        return {(problem.path, problem.code) for problem in self.space.check().problems}

    def told(self):
        """The messages of one `watch --once`, when no channel is configured."""
        lines = []
        self.space.watch(once=True, report=lines.append)
        return [line for line in lines if line.startswith("»")]

    def events(self, *kinds):
        return [event for event in self.space.history(limit=100_000).events if event.kind in kinds]

    def alerts(self):
        return [event.detail["code"] for event in self.events("alert")]

    def stored(self):
        """Every byte that vaultcollab keeps outside the notes, and the versions, which are compressed."""
        import zlib

        packed = self.ctx.journal.database.query("SELECT content FROM versions")
        layout = self.ctx.layout
        generated = [
            self.root / path for path in (layout.state_file, layout.status_note, layout.active_tasks)
        ]
        files = [*self.state.rglob("*.sqlite3*"), self.ctx.log_file, *generated]
        kept = [file.read_bytes() for file in files if file.is_file() and not file.name.endswith("-shm")]
        return b"".join([*kept, *(zlib.decompress(content) for (content,) in packed)])

    def command(self, *arguments):
        return self.ctx.own_command(*map(str, arguments))

    def run(self, *arguments, status=0, stdin=b"", env=None):
        """The real command, in a process of its own."""
        env = {**os.environ, **(env or {})}
        done = subprocess.run(
            self.command(*arguments), input=stdin, capture_output=True, env=env, cwd=self.folder
        )
        output = (done.stdout + done.stderr).decode("utf-8", "replace").replace("\r\n", "\n")
        assert done.returncode == status and "Traceback" not in output, output
        return json.loads(done.stdout) if "--json" in arguments else output

    def call(self, *arguments, status=0):
        """The same command line in this process, which is much quicker."""
        output, errors = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n"), io.StringIO()
        with redirect_stdout(output), redirect_stderr(errors):
            returned = cli.run(self.command(*arguments)[4:])
        output.seek(0)
        assert returned == status, output.read() + errors.getvalue()
        return json.load(output) if "--json" in arguments else output.read() + errors.getvalue()

    def spawn(self, *arguments, env=None):
        with (self.folder / "spawned.txt").open("ab") as output:
            return subprocess.Popen(
                self.command(*arguments),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, **(env or {})},
            )

    @contextmanager
    def watching(self, env=None):
        """The real watcher, in a process of its own."""
        process = self.spawn("watch", env=env)
        try:
            eventually(lambda: (self.ctx.state / "heartbeat").exists() or process.poll() is not None)
            assert process.poll() is None, (self.folder / "spawned.txt").read_bytes().decode()
            yield process
            self.space.stop()
            process.wait(30)
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait(30)


def python(script, *arguments):
    return [sys.executable, "-c", script, *map(str, arguments)]
