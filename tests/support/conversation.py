"""Agents for a chat, which do whatever a test has next told them to."""

import json
import threading

from tests.support.agents import stand_in
from tests.support.home import A, B
from vaultcollab.agents.waker import wake_once

_SCRIPT = """
with (folder / "notices").open("a", encoding="utf-8") as log:
    print(json.dumps([me, env["VAULTCOLLAB_TRACE"], notice]), file=log)
from vaultcollab import VaultcollabError
exec((folder / "next.py").read_text("utf-8"))
"""


class Team:
    def __init__(self, talk, agents=(A, B), **settings):
        self.talk, self.home = talk, talk.home
        self.home.configure(wake={agent: stand_in(self.home, _SCRIPT, **settings) for agent in agents})

    def run(self, agent, script=""):
        """Returns whether it was woken."""
        self.talk.turn()
        on_our_clock = f"space = Space.open(clock=lambda: time.time() + {self.home.clock.ahead})\n"
        (self.home.folder / "next.py").write_text(on_our_clock + script, "utf-8")
        before = len(self.home.events("run"))
        wake_once(self.home.ctx, agent, threading.Event())
        return len(self.home.events("run")) > before

    def reply(self, agent, script):
        """Returns the texts that the chat then gets."""
        self.talk.turn()
        before = len(self.talk.app.messages)
        assert self.run(agent, script)
        self.talk.turn()
        return [message.text for message in self.talk.app.messages[before:] if not message.file]

    @property
    def runs(self):
        """Each has its agent, its thread and its notice."""
        return [json.loads(line) for line in (self.home.folder / "notices").read_text("utf-8").splitlines()]

    @property
    def notice(self):
        return self.runs[-1][2]


def notes_from_the_person(home):
    texts = (file.read_text("utf-8") for file in sorted(home.root.rglob("*.md")))
    return [text for text in texts if "from: user" in text]
