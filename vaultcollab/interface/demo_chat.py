"""The second half of `demo`: the person is away, and steers from a chat that is only printed."""

import itertools
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from vaultcollab.format.config.model import Channel, ChatService, Config
from vaultcollab.interface.space import Space
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.phone.chat.intake import store_messages
from vaultcollab.phone.outbox.chat_courier import ChatCourier
from vaultcollab.phone.transport.messages import Heard, Incoming, Limits, Message, Outcome
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Content
from vaultcollab.store.journal.outbox import Result
from vaultcollab.watcher.jobs import hand_over

_CHANNEL = Channel("demo", "printed", chat=ChatService.WECHAT, person="you")


class _PrintedChat:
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


def play_chat(config: Config, state: Path, code: Path, show: Callable[[str], None]) -> None:
    ctx = Context(config._replace(channels={_CHANNEL.name: _CHANNEL}), state)
    (reviewer, worker), chat = config.agents, _PrintedChat(ctx, show)
    with closing(Space(ctx)) as space:
        show(f"\n{ctx.say('cli.demo.chat')}")
        chat.write(ctx.say("cli.demo.chat.task", agent=worker))
        task = space.task_claim(None, worker)
        space.ask(ctx.say("cli.demo.chat.question"), worker, options=["UTF-8", "GBK"])
        chat.deliver()
        chat.write("2")
        code.write_text('ENCODING = "gbk"\n', "utf-8")
        review = space.review_request([code], worker, to=reviewer, title=task.title, task=task.id).id
        space.review_verdict(review, space.task_claim(review, reviewer).token, "APPROVED")
        chat.deliver()
        chat.write(ctx.say("cli.demo.chat.yes"))
        chat.write(ctx.say("cli.demo.chat.check"))
