"""The verbs of reviews."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from vaultcollab.interface.space.base import AnyPath, OpenSpace, verb
from vaultcollab.store import locations

if TYPE_CHECKING:
    from vaultcollab.attention.answers import Signature
    from vaultcollab.work.gate.check import Passage
    from vaultcollab.work.gate.git_hook import Gate
    from vaultcollab.work.reviews.request import ReviewRequest
    from vaultcollab.work.tasks.views import TaskInfo


class ReviewVerbs(OpenSpace):
    @verb
    def review_request(
        self,
        files: Sequence[AnyPath],
        agent: str,
        *,
        to: str | Sequence[str],
        title: str,
        checks: Sequence[str] = (),
        body: str = "",
        task: str | None = None,
        changed: bool = False,
        project: AnyPath = ".",
    ) -> ReviewRequest:
        """With `changed`, also all that differs from HEAD in the repository that holds `project`."""
        from vaultcollab.work.reviews.request import Request, request

        asked = Request(
            files=[files] if isinstance(files, str) else files,
            changed_in=locations.expanded(project) if changed else None,
            to=[to] if isinstance(to, str) else to,
            title=title,
            checks=checks,
            body=body,
            task=task,
        )
        with self._changing() as ctx:
            return request(ctx, ctx.agent(agent), asked)

    @verb
    def review_again(self, review: str, agent: str, text: str = "") -> ReviewRequest:
        """Another round: the same reviewers and checkpoints, and the files as they are now."""
        from vaultcollab.work.reviews.request import again

        with self._changing() as ctx:
            return again(ctx, review, self._speaker(agent), text)

    @verb
    def review_verdict(
        self,
        review: str,
        token: str,
        verdict: str,
        text: str = "",
        *,
        passed: Mapping[str, str] | None = None,
        failed: Mapping[str, str] | None = None,
    ) -> TaskInfo:
        """`passed` and `failed` map a checkpoint's number or text to the evidence."""
        from vaultcollab.work.reviews.verdict import CheckpointResult, give_verdict

        given = ((True, passed or {}), (False, failed or {}))
        answers = [
            CheckpointResult(str(check), ok, evidence)
            for ok, checks in given
            for check, evidence in checks.items()
        ]
        with self._changing() as ctx:
            return give_verdict(ctx, review, token, verdict, text, answers)

    @verb
    def review_signoff(
        self, review: str, agent: str = "user", text: str = "", *, reject: bool = False
    ) -> Signature:
        """Its task is left as it is."""
        from vaultcollab.attention.answers import sign

        with self._changing() as ctx:
            return sign(ctx, review, self._speaker(agent), text, reject=reject)

    @verb
    def review_verify(self, review: str, *, project: AnyPath = ".") -> TaskInfo:
        """Refused unless the review is approved and signed, and its files are unchanged."""
        from vaultcollab.work.gate.verify import verify

        return verify(self._after_a_pass(), review, locations.expanded(project))

    @verb
    def review_verify_staged(self, review: str | None = None, *, project: AnyPath = ".") -> Passage:
        """Refused unless signed approvals, or that one, cover every change in git's index."""
        from vaultcollab.work.gate.check import verify_staged

        return verify_staged(self._after_a_pass(), locations.expanded(project), review)

    @verb
    def review_verify_pushed(
        self, review: str | None = None, *, project: AnyPath = ".", updates: str | None = None
    ) -> Passage:
        """The same for the new commits of HEAD, or of the `updates` that git gives its pre-push hook."""
        from vaultcollab.work.gate.check import verify_pushed

        return verify_pushed(self._after_a_pass(), locations.expanded(project), review, updates)

    @verb
    def review_gate(self, *, project: AnyPath = ".", remove: bool = False) -> Gate:
        """Install the hooks that make those two checks, or take them out."""
        from vaultcollab.work.gate import git_hook
        from vaultcollab.work.gate.displacement import check_gates
        from vaultcollab.work.pins.git import Worktree

        worktree = Worktree.required_around(locations.expanded(project))
        gate = (git_hook.remove if remove else git_hook.install)(self._ctx, worktree)
        check_gates(self._ctx, [worktree.root])
        return gate
