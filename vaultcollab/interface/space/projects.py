"""The verbs of projects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultcollab.interface.space.base import AnyPath, OpenSpace, verb

if TYPE_CHECKING:
    from vaultcollab.work.projects.registry import Projects


class ProjectVerbs(OpenSpace):
    @verb
    def project_add(
        self,
        name: str,
        path: AnyPath,
        *,
        reviewers: str | Sequence[str] | None = None,
        prepare: str | Sequence[str] | None = None,
        check: str | Sequence[str] | None = None,
        in_place: bool | None = None,
        push: bool | None = None,
    ) -> Projects:
        """Or change one. None leaves a setting as it is. A command is a list of words, or a line."""
        from vaultcollab.work.projects.registry import Settings, add_project

        self._require_the_person()
        names = [reviewers] if isinstance(reviewers, str) else reviewers
        self._reconfigured(
            add_project(self._current(), name, path, Settings(names, prepare, check, in_place, push))
        )
        return self.project_list()

    @verb
    def project_remove(self, name: str) -> Projects:
        """Its folder, its branches and its worktrees stay."""
        from vaultcollab.work.projects.registry import remove_project

        self._require_the_person()
        self._reconfigured(remove_project(self._current(), name))
        return self.project_list()

    @verb
    def project_list(self) -> Projects:
        from vaultcollab.work.projects.registry import list_projects

        return list_projects(self._ctx)
