"""The space in which `demo` plays."""

import sys
from collections.abc import Callable
from pathlib import Path

from vaultcollab.install.printed_chat import PrintedChat, with_printed_chat
from vaultcollab.install.sample_project import make_sample_project
from vaultcollab.interface.space import Space


class DemoSpace(Space):
    def _require_the_person(self) -> None:
        """It plays the person in a vault of its own, whoever has started it."""

    def add_sample_project(self, name: str, folder: Path, reviewer: str) -> None:
        make_sample_project(folder)
        self.project_add(name, folder, reviewers=reviewer, check=[sys.executable, "-B", "export.py"])

    def pair_printed_chat(self, show: Callable[[str], None]) -> PrintedChat:
        self.close()
        self._ctx = with_printed_chat(self._ctx)
        return PrintedChat(self._ctx, show)
