"""The verbs of projects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultcollab.interface.space.base import AnyPath, OpenSpace, verb

if TYPE_CHECKING:
    from vaultcollab.agents.connect import AddedProject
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
    ) -> AddedProject:
        """Or change one. None leaves a setting as it is. A command is a list of words, or a line."""
        from vaultcollab.agents.connect import AddedProject, open_to_agents
        from vaultcollab.work.projects.registry import Settings, add_project, describe_project

        self._require_the_person()
        names = [reviewers] if isinstance(reviewers, str) else reviewers
        project = self._reconfigured(
            add_project(self._current(), name, path, Settings(names, prepare, check, in_place, push))
        )
        return AddedProject([describe_project(self._ctx, project)], open_to_agents(self._ctx, project.path))

    @verb
    def project_remove(self, name: str) -> Projects:
        """Its folder, its branches and its worktrees stay."""
        from vaultcollab.agents.wake_entry import move_out_of
        from vaultcollab.work.projects.registry import remove_project

        self._require_the_person()
        removed = remove_project(ctx := self._current(), name)
        move_out_of(ctx, removed.path)
        self._reconfigured(removed)
        return self.project_list()

    @verb
    def project_list(self) -> Projects:
        from vaultcollab.work.projects.registry import list_projects

        return list_projects(self._ctx)
