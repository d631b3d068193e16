"""A conversation with the bot, without a watcher."""

import threading

import yaml

from tests.support.home import B
from vaultcollab.attention.kinds.permission import ToolCall, open_permission
from vaultcollab.engine.passes import run_pass
from vaultcollab.phone.chat.downloads import fetch_next
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.phone.chat.listener import ChatListener
from vaultcollab.phone.outbox.couriers import courier_for
from vaultcollab.scan.stillness import settle
from vaultcollab.watcher.jobs import hand_over


def asked(talk, command="rm -r build", run=""):
    """As a hook does that goes on waiting. Returns the decision."""
    ctx = talk.home.ctx
    decision = open_permission(ctx, B, ToolCall("Bash", {"command": command}, "C:\\work", run))
    ctx.journal.permissions.keep_waiting(decision, ctx.clock() + 600)
    return ctx.journal.decisions.get(decision)


def ruling(talk, decision):
    return talk.home.ctx.journal.permissions.get(decision.id).is_granted


class Talk:
    """A paired chat, and rounds of the watcher that never sleep, so that the test's clock rules."""

    def __init__(self, home, app, name=None):
        self.home, self.app, self.name = home, app, name or app.service
        app.hold = 0
        app.pair(home, name=name)

    def configure(self, **settings):
        channels = yaml.safe_load(self.home.config.read_bytes())["channels"]
        self.home.configure(channels=channels | {self.name: channels[self.name] | settings})

    def listen(self):
        listening = ChatListener(self.home.ctx.config.channels[self.name])
        while listening.poll(self.home.ctx, threading.Event()).has_news:
            pass

    def turn(self, seconds=3):
        """Returns the texts that it has sent."""
        ctx, before = self.home.ctx, len(self.app.messages)
        self.home.clock.advance(seconds)
        run_pass(ctx, watching=True)
        settle(ctx)
        self.listen()
        while fetch_next(ctx, threading.Event()):
            pass
        while (due := handle_next(ctx)) and due < ctx.clock() + 3:
            self.home.clock.advance(max(due - ctx.clock(), 0))
        for _ in range(2):  # one channel's trouble is told through the others
            hand_over(ctx, print)
            for channel in ctx.config.channels.values():
                courier = courier_for(channel)
                while (due := courier.deliver(ctx, channel)) and due.at < ctx.clock() + 3:
                    self.home.clock.advance(max(due.at - ctx.clock(), 0))
        self.home.clock.advance(3)
        return [message.text for message in self.app.messages[before:]]

    def push(self):
        """The one message that is due."""
        (_,) = self.turn()
        return self.app.last

    def say(self, text, **details):
        """Returns the reply."""
        self.app.say(text, **details)
        return self.turn()[0]
