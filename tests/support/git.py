"""A real git repository."""

import subprocess

from tests.support.needs import program


class Repository:
    def __init__(self, root):
        self.root = root

    @classmethod
    def made_at(cls, root, files):
        """With those files committed, if there are any."""
        root.mkdir(exist_ok=True)
        made = cls(root)
        made.git("init", "-q", "-b", "main")
        made.git("config", "user.name", "A person")
        made.git("config", "user.email", "person@example.com")
        if files:
            made.write(files)
            made.commit()
        return made

    def git(self, *arguments, fails=False):
        done = subprocess.run([program("git"), *map(str, arguments)], cwd=self.root, capture_output=True)
        output = (done.stdout + done.stderr).decode()
        assert bool(done.returncode) == fails, output
        assert "Traceback" not in output
        return output

    def write(self, files):
        """None deletes one."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files=None):
        self.write(files or {})
        self.git("add", "-A")

    def commit(self, fails=False):
        self.stage()
        return self.git("commit", "-m", "work", fails=fails)

    def commit_unchecked(self, files):
        self.stage(files)
        self.git("commit", "--no-verify", "-m", "unsigned")

    def run(self, *command):
        """Another program, in its folder."""
        done = subprocess.run(command, cwd=self.root, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()

    def publish(self, folder):
        """To a new remote, `origin`. Returns a colleague's clone of that."""
        self.git("init", "-q", "--bare", "-b", "main", folder / "origin.git")
        self.git("remote", "add", "origin", folder / "origin.git")
        self.git("push", "-q", "-u", "origin", "main")
        self.git("clone", "-q", folder / "origin.git", folder / "colleague")
        return Repository.made_at(folder / "colleague", {})

    def add_worktree(self, root):
        self.git("worktree", "add", "-q", "--detach", root)
        return Repository(root)
