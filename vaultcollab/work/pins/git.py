"""Asking git about a worktree."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.text import one_line
from vaultcollab.work.pins.record import Change

# A hook of git's inherits these, and they would outweigh the folder that we name.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
_VARIABLES = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",  # a push sends the real ones
}
_OLDEST = (2, 31)  # an older git ignores the variables by which we turn a repository's programs off
_NO_PROGRAMS = {"core.fsmonitor": "", "core.hooksPath": os.devnull}
_LONG_PATHS = {"core.longpaths": "true"}
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_EVERY_CHANGE = ("--no-renames", "--ignore-submodules=none", "-z")
_IN_THE_INDEX = ("--cached", "--ita-invisible-in-index", *_EVERY_CHANGE)


class Worktree:
    def __init__(self, root: Path, variables: Mapping[str, str] | None = None) -> None:
        self.root = root
        self._variables = variables or {}

    @classmethod
    def around(cls, place: Path) -> "Worktree | None":
        real = Path(os.path.realpath(place))
        return next((cls(folder) for folder in (real, *real.parents) if (folder / ".git").exists()), None)

    @classmethod
    def required_around(cls, place: Path) -> "Worktree":
        if not place.is_dir():
            raise UsageError("not_found.file", file=place)
        if (worktree := cls.around(place)) is None:
            raise UsageError("no_repository", folder=place.absolute())
        return worktree

    def using(self, **variables: str | Path) -> "Worktree":
        return Worktree(self.root, {**self._variables, **{name: str(v) for name, v in variables.items()}})

    def with_patterns(self) -> "Worktree":
        """A path is otherwise taken to the letter."""
        return self.using(GIT_LITERAL_PATHSPECS="0")

    def environment(self) -> dict[str, str]:
        """For a git that may reach a remote, and runs no hook either."""
        inherited = {name: value for name, value in os.environ.items() if name not in _PLACES}
        return inherited | _as_variables({**_NO_PROGRAMS, **self.programs_to_pass_over})

    def output(self, *arguments: str, given: bytes = b"") -> bytes:
        """With none of the programs that a repository names: a card or an agent can choose the folder."""
        return self._printed(self.attempt(*arguments, given=given))

    def text(self, *arguments: str, given: bytes = b"") -> str:
        return os.fsdecode(self.output(*arguments, given=given)).rstrip("\n")

    def attempt(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """As `output`, for a command whose exit status is an answer."""
        return self._run(arguments, {**_LONG_PATHS, **_NO_PROGRAMS, **self.programs_to_pass_over}, given)

    def line(self, *arguments: str) -> str:
        """For a command that reads no file of the worktree, and so starts no other program."""
        return os.fsdecode(self._printed(self._run(arguments, {}))).rstrip("\n")

    def path(self, name: str) -> Path:
        """Of one of git's own files or folders."""
        return Path(os.path.abspath(self.root / self.line("rev-parse", "--git-path", name)))

    @cached_property
    def repository(self) -> Path:
        if (own := self.root / ".git").is_dir() and not (own / "commondir").exists():
            return Path(os.path.realpath(own))
        return Path(os.path.realpath(self.root / self.line("rev-parse", "--git-common-dir")))

    @property
    def has_siblings(self) -> bool:
        return (self.root / ".git").is_file() or (self.root / ".git" / "worktrees").exists()

    @cached_property
    def all_roots(self) -> list[Path]:
        """Of its repository's worktrees."""
        records = self.line("worktree", "list", "--porcelain").split("\n\n")
        listed = (record.partition("\n")[0] for record in records if "bare" not in record.split("\n"))
        roots = (Path(os.path.realpath(line.removeprefix("worktree "))) for line in listed)
        return list(dict.fromkeys([self.root, *(root for root in roots if root != self.repository)]))

    def base(self) -> str:
        """The tree of HEAD, which is the empty one before the first commit."""
        return self.tree_of(self.resolve("HEAD"))

    def tree_of(self, commit: str) -> str:
        """The empty one for no commit."""
        return self.resolve(f"{commit}^{{tree}}") if commit else self._empty_tree

    @cached_property
    def _empty_tree(self) -> str:
        return self.line("hash-object", "-t", "tree", "--stdin")

    def resolve(self, name: str) -> str:
        """The id of an object. Empty if the repository has none of that name."""
        found = self.output("cat-file", "--batch-check=%(objectname)", given=f"{name}\n".encode()).split()
        return found[0].decode() if len(found) == 1 else ""

    def is_ancestor(self, earlier: str, later: str) -> bool:
        return not self.line("rev-list", "-1", earlier, f"^{later}", "--")

    def setting(self, key: str) -> str:
        return self.line("config", "--default", "", "--get", key)

    def changes_between(self, first: str, second: str) -> dict[str, Change]:
        """Of two commits or trees, without their lines. An empty name stands for the empty tree."""
        ends = (end or self._empty_tree for end in (first, second))
        return _changes_in(self.fields("diff-tree", "-r", "--raw", "--no-abbrev", *_EVERY_CHANGE, *ends))

    def added_by(self, tree: str, path: str) -> Change | None:
        """What makes that file out of nothing, if the tree has it."""
        listed = self.fields("ls-tree", "-z", tree, "--", path)
        mode, _, blob = listed[0].partition("\t")[0].split(" ") if listed else ("", "", "")
        return Change(mode, "", blob) if blob else None

    def staged(self, base: str) -> dict[str, Change]:
        """Without their lines."""
        return _changes_in(self.fields("diff-index", "--raw", "--no-abbrev", *_IN_THE_INDEX, base))

    def staged_lines(self, base: str, below: str) -> dict[str, tuple[int, int]]:
        return _lines_in(self.fields("diff-index", "--numstat", *_IN_THE_INDEX, base, "--", below))

    def lines_between(self, first: str, second: str) -> dict[str, tuple[int, int]]:
        return _lines_in(self.fields("diff-tree", "-r", "--numstat", *_EVERY_CHANGE, first, second))

    def changes_of(self, commits: Iterable[str]) -> Iterator[tuple[str, str, Change]]:
        """Each commit with each path that it changes. One that git lacks is passed over."""
        given = "".join(f"{commit}\n" for commit in commits).encode()
        known = self.output("rev-list", "--no-walk", "--ignore-missing", "--stdin", given=given)
        raw = self.text("diff-tree", "--stdin", "-r", "--raw", "--no-abbrev", *_EVERY_CHANGE, given=known)
        fields, commit = iter(raw.split("\0")[:-1]), ""
        for field in fields:
            if field.startswith(":"):
                yield commit, next(fields), _change_in(field)
            else:
                commit = field

    def checked_out(self, path: str, blob: str) -> bytes:
        """With the line ends and filters of its file. In a hook of git's, git has run those already."""
        arguments = ("cat-file", "--filters", f"--path={path}", blob)
        return self._printed(self._run(arguments, {})) if index_of_this_commit() else self.output(*arguments)

    def is_filtered(self, path: str) -> bool:
        return self.fields("check-attr", "-z", "filter", "--", path)[2] not in ("unspecified", "unset")

    def fields(self, *arguments: str) -> list[str]:
        """Of a command that was given `-z`."""
        return os.fsdecode(self.output(*arguments)).split("\0")[:-1]

    @cached_property
    def programs_to_pass_over(self) -> dict[str, str]:
        """Every hook in the configuration, and the repository's filters. The person's, as for LFS, stay."""
        fields = iter(self.line("config", "--list", "--show-scope", "--name-only", "-z").split("\0")[:-1])
        return {
            key: ""
            for scope, key in zip(fields, fields, strict=True)
            if (key.startswith("hook.") and key.endswith(".event"))
            or (key.startswith("filter.") and scope in ("local", "worktree"))
        }

    def _run(
        self, arguments: tuple[str, ...], settings: Mapping[str, str], given: bytes = b""
    ) -> subprocess.CompletedProcess[bytes]:
        if (found := version()) < _OLDEST:
            raise VaultcollabError(
                "git.too_old", file=program(), found=_dotted(found), oldest=_dotted(_OLDEST)
            )
        environment = {name: value for name, value in os.environ.items() if name not in _PLACES}
        environment |= {**_VARIABLES, **_as_variables(settings), **self._variables}
        return subprocess.run(
            [program(), "-C", self.root, *arguments],
            input=given,
            capture_output=True,
            env=environment,
            start_new_session=True,  # so that what ends us does not end it halfway
            creationflags=_NO_WINDOW,
            check=False,
        )

    def _printed(self, done: subprocess.CompletedProcess[bytes]) -> bytes:
        if done.returncode:
            reason = one_line(done.stderr.decode(errors="replace"), 400)
            raise VaultcollabError("git", folder=self.root, reason=reason or done.returncode)
        return done.stdout


def index_of_this_commit() -> Path | None:
    """Git names it to its hooks. For `commit -a` or `commit FILE`, it is not the usual one."""
    return Path(name).absolute() if (name := os.environ.get("GIT_INDEX_FILE")) else None


def version() -> tuple[int, ...]:
    file = program()
    return _version_of(file, os.stat(file).st_mtime)


@cache
def _version_of(file: str, _installed_at: float) -> tuple[int, ...]:
    """The time is part of the key, since a watcher outlives an upgrade of git."""
    done = subprocess.run(
        [file, "--version"], input=b"", capture_output=True, creationflags=_NO_WINDOW, check=False
    )
    if (found := re.search(rb"git version (\d+)\.(\d+)", done.stdout)) is None:
        raise VaultcollabError("git.missing")  # such as the stub that macOS has in its place
    return tuple(map(int, found.groups()))


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def program() -> str:
    """Only from the PATH: Windows would also take one that lies in the project."""
    candidates = (os.path.join(folder, "git") for folder in os.get_exec_path() if os.path.isabs(folder))
    spelt = (shutil.which(file + ending) for file in candidates for ending in (".exe", ""))
    if (found := next(filter(None, spelt), None)) is None:
        raise VaultcollabError("git.missing")
    return found


def _as_variables(settings: Mapping[str, str]) -> dict[str, str]:
    """Unlike `-c`, these can hold a key with any character in it."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def _lines_in(records: list[str]) -> dict[str, tuple[int, int]]:
    """Those added and removed, by path. A binary file has none."""
    counts = (record.split("\t", 2) for record in records)
    return {
        path: (int(added.strip("-") or 0), int(removed.strip("-") or 0)) for added, removed, path in counts
    }


def _changes_in(raw: list[str]) -> dict[str, Change]:
    return {path: _change_in(summary) for summary, path in zip(raw[::2], raw[1::2], strict=True)}


def _change_in(summary: str) -> Change:
    _, mode, was, now, _ = summary.split(" ")
    return Change(mode, was if was.strip("0") else "", now if now.strip("0") else "")
