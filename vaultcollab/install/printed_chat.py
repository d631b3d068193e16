"""For `demo`: a paired chat that is only printed."""

import itertools
from collections.abc import Callable

from vaultcollab.format.config.model import Channel, ChatService
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.phone.chat.intake import store_messages
from vaultcollab.phone.outbox.chat_courier import ChatCourier
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.messages import Heard, Incoming, Message, Outcome
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Content
from vaultcollab.store.journal.outbox import Result
from vaultcollab.watcher.jobs import hand_over

_CHANNEL = Channel("demo", "printed", chat=ChatService.WECHAT, person="you")


def with_printed_chat(ctx: Context) -> Context:
    """Nothing of it is written into the configuration."""
    return Context(ctx.config._replace(channels={_CHANNEL.name: _CHANNEL}), ctx.state_root, ctx.clock)


class PrintedChat:
    """In the place of the service and of the watcher's threads. All between them is the real code."""

    limits = Limits("demo", 1800, len, is_a_chat=True)

    def __init__(self, ctx: Context, show: Callable[[str], None]) -> None:
        self._ctx = ctx
        self._show = show
        self._ids = map(str, itertools.count())

    def send(self, message: Message) -> Outcome:
        self._print("cli.demo.chat.loud" if message.is_loud else "cli.demo.chat.quiet", message.text)
        return Outcome(Result.ACCEPTED, message_id=next(self._ids))

    def write(self, text: str) -> None:
        self._print("cli.demo.chat.person", text)
        message = Incoming(next(self._ids), _CHANNEL.person, Content.TEXT, text)
        store_messages(self._ctx, _CHANNEL, _CHANNEL, Heard([message], ""))
        handle_next(self._ctx)
        self.deliver()

    def deliver(self) -> None:
        hand_over(self._ctx, self._show)
        ChatCourier(connect=lambda _: self).deliver(self._ctx, _CHANNEL)

    def _print(self, speaker: str, text: str) -> None:
        first, *rest = filter(None, text.split("\n"))
        self._show("\n".join([f"  {self._ctx.say(speaker)} {first}", *(f"{'':11}{line}" for line in rest)]))
