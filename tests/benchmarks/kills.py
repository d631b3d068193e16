"""200 messages in a chat, while the watcher is killed 20 times. Each must have exactly one effect.

python -m tests.benchmarks.kills
"""

import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.chats import APPS
from tests.support.home import B, Home, eventually

BETWEEN_KILLS = 10


def marks(count):
    return [f"mark-{number}-" for number in range(count)]


def effects_despite_kills(home, service, kills):
    """The titles of the tasks and notes that the messages have made."""
    chance, titles = random.Random(13), marks(kills * BETWEEN_KILLS)
    with APPS[service]().running() as app:
        app.pair(home)
        for first in range(0, len(titles), BETWEEN_KILLS):
            watcher = home.spawn("watch")
            try:
                for number in range(first, first + BETWEEN_KILLS):
                    app.say(f"@Agent B {'task' * (number % 2)} {titles[number]}", ago=1000 - 5 * number)
                wanted = first + chance.randrange(7)
                eventually(lambda count=wanted: len(home.events("replied")) > count)
                time.sleep(chance.uniform(0, 0.03))
            finally:
                watcher.kill()
                watcher.wait()
        (home.ctx.state / "heartbeat").unlink(missing_ok=True)
        with home.watching():
            eventually(lambda: len(home.events("replied")) >= len(titles))
    return sorted(note.title for note in home.space.inbox(B, limit=1000).notes)


def main():
    for service in ("wechat", "telegram"):
        with tempfile.TemporaryDirectory() as folder, closing((home := Home(Path(folder))).space):
            effects = effects_despite_kills(home.settle_in(), service, kills=20)
        print(f"{service}: {len(effects)} effects")
        assert effects == sorted(marks(200))


if __name__ == "__main__":
    main()
