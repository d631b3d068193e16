"""Pushing what has landed, with the person's own login and none of the repository's hooks."""

from collections.abc import Callable

from vaultcollab.errors import RefusedError
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.work.gate.check import verify_pushed
from vaultcollab.work.gate.git_hook import is_wanted
from vaultcollab.work.pins import git
from vaultcollab.work.projects.commands import Setting, run_command
from vaultcollab.work.projects.repository import HEADS, Repository

_TIMEOUT = 300
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}


def push(
    ctx: Context, repository: Repository, branch: str, commit: str, should_stop: Callable[[], bool]
) -> None:
    """That commit, and nothing that the person has put on top of it. Never by force."""
    checkout = repository.git
    remote = checkout.setting(f"branch.{branch}.pushRemote") or checkout.setting("remote.pushDefault")
    remote = remote or checkout.setting(f"branch.{branch}.remote") or "origin"
    there = checkout.resolve(f"refs/remotes/{remote}/{branch}")
    if there and checkout.is_ancestor(commit, there):
        return
    if is_wanted(checkout):  # the gate, whose hook does not run
        name = HEADS + branch
        verify_pushed(ctx, checkout.root, None, f"{name} {commit} {name} {there or '0' * len(commit)}")
    own = ("--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--quiet")
    commands = [
        *([("lfs", "push", "--", remote, commit)] if repository.uses_lfs else []),  # as its hook would
        ("push", *own, "--", remote, f"{commit}:{HEADS}{branch}"),
    ]
    setting = Setting(checkout.root, {**checkout.environment(), **_NO_PROMPTS}, _TIMEOUT)
    for arguments in commands:
        done = run_command(ctx, [git.program(), *arguments], setting, should_stop)
        if done.failure:
            said = [line for line in done.output.split("\n") if not line.startswith("hint:")]
            reason = one_line(" ".join(said), 300) or done.failure
            raise RefusedError("push_refused", branch=branch, folder=checkout.root, reason=reason)
