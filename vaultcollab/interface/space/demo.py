"""The space in which `demo` plays."""

from collections.abc import Callable

from vaultcollab.install.printed_chat import PrintedChat, with_printed_chat
from vaultcollab.interface.space import Space


class DemoSpace(Space):
    def _require_the_person(self) -> None:
        """It plays the person in a vault of its own, whoever has started it."""

    def pair_printed_chat(self, show: Callable[[str], None]) -> PrintedChat:
        self.close()
        self._ctx = with_printed_chat(self._ctx)
        return PrintedChat(self._ctx, show)
