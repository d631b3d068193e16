"""Mixed edits, posts, acks and stale saves, while the watcher is killed and the channel fails at random.

python -m tests.benchmarks.faults [OPERATIONS [KILLS [SEED]]]
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import servers
from tests.support.home import A, B, Home, eventually
from tests.support.tasks import log_of, statuses
from vaultcollab import RefusedError

BOARD = "Supervision Board.md"
FOOTER = re.compile(r"|---|✅ Agent [AB] read @\d{4}-\d\d-\d\d \d\d:\d\d <!-- 1:[0-9a-f]{8} -->")


def kill(process):
    for member in [*psutil.Process(process.pid).children(recursive=True), psutil.Process(process.pid)]:
        with suppress(psutil.NoSuchProcess):  # on Windows, the launcher ends with its child
            member.kill()
    process.wait()


class StaleEditor:
    """Holds the board or a task's log open while an agent adds to it, and then saves what it held."""

    def __init__(self, home):
        self.home = home
        self.buffers = {}
        self.posts = []
        self.decided = {}
        self.saves = 0

    def act(self, chance, number):
        if self.buffers and chance.random() < 0.5:
            path = chance.choice(sorted(self.buffers))
            self.home.write(path, self.buffers.pop(path) + b"\nmy remark\n")
            self.saves += 1
        elif chance.random() < 0.5:
            self.buffers.setdefault(BOARD, self.home.bytes(BOARD))
            self.posts.append(f"post{number}x")
            self.home.space.post(self.posts[-1], A, target="board")
        else:
            self.decide(chance.choice(["claimed", "cancelled"]))

    def decide(self, status):
        space = self.home.space
        task = space.task_new("work", A)
        self.buffers[log_of(task)] = self.home.bytes(log_of(task))
        (space.task_claim if status == "claimed" else space.task_cancel)(task.id, B)
        self.decided[task.id] = status

    def undone(self):
        """By the notes alone."""
        self.home.lose_journal()
        board, found = self.home.text(BOARD), statuses(self.home)
        posts = sum(board.count(post) != 1 for post in self.posts)
        return posts + sum(found[task] != status for task, status in self.decided.items())


def operate(home, chance, number, lines):
    """Returns the path that changed, and the word that the change brought."""
    word, path = f"word{number}x", f"Exchange Log/note{chance.randrange(400)}n.md"
    kind = chance.choices(["edit", "post", "ack"], [5, 2, 3])[0]
    if kind == "post":
        return home.space.post(word, chance.choice([A, B])).path, word
    if kind == "edit":
        home.append(path, f"{word}\n")
        lines.setdefault(path, []).append(word)
        return path, word
    with suppress(RefusedError):
        home.space.ack(chance.choice([*lines, "Credentials.md"]), chance.choice([A, B]))
    return None


def run(folder, operations, kills, seed):
    chance, weather = random.Random(seed), random.Random(seed + 1)
    kill_at = set(chance.sample(range(operations), kills))
    lines, changes = {}, []
    with servers.phone() as phone:
        home = Home(folder, still_after="50ms").settle_in()
        home.configure(channels={"phone": {"url": phone.url, "cooldown": "0", "retry_after": "50ms"}})
        # 429, since after several server errors a message is rightly tried again without its titles.
        phone.status = lambda _: time.sleep(0.1) or weather.choice([200, 200, 429])
        editor, watcher = StaleEditor(home), home.spawn("watch")
        try:
            for number in range(operations):
                changes += filter(None, [operate(home, chance, number, lines)])
                if chance.random() < 0.15:
                    editor.act(chance, number)
                time.sleep(chance.expovariate(15) + (chance.random() < 0.08))  # a lull lets a push go out
                if number in kill_at:
                    kill(watcher)
                    watcher = home.spawn("watch")
            eventually(lambda: home.space.status().watcher.running)
            home.space.stop()
        finally:
            if watcher.poll() is None:
                watcher.terminate()
            watcher.wait()
        phone.status = lambda _: 200
        home.clock.advance(1)  # the editor's last save is still
        home.space.watch(once=True)
    result = judge(home, phone.messages, lines, changes)
    result |= {"stale_saves": editor.saves, "undone": editor.undone()}
    home.space.close()
    return {"changes": len(changes), "messages": len(phone.messages), **result}


def judge(home, messages, lines, changes):
    """By the files and what the phone got. The journal vouches only for what a digest merely counted."""
    damaged = [
        p
        for p, words in lines.items()
        if [x for x in home.text(p).split("\n") if not FOOTER.fullmatch(x)] != words
    ]
    delivered = home.ctx.journal.database.query(
        "SELECT title || ' ' || excerpt FROM events JOIN deliveries USING (seq) WHERE sent_at IS NOT NULL"
    )
    recorded = set(re.findall(r"word\d+x", " ".join(excerpt for (excerpt,) in delivered)))
    heard = [set(re.findall(r"word\d+x", message)) for message in messages]
    counted = sum(int(count) for message in messages for count in re.findall(r"and (\d+) more", message))
    unheard = {path for path, word in changes if not any(word in words for words in heard)}
    times_heard = Counter()
    repeated = 0
    for words in heard:
        repeated += any(times_heard[word] for word in words)
        times_heard.update(words)
    unreported = sum(word not in recorded for _, word in changes) + max(len(unheard) - counted, 0)
    return {"damaged": len(damaged), "unreported": unreported, "repeated": repeated}


if __name__ == "__main__":
    given = [int(word) for word in sys.argv[1:]]
    operations, kills, seed = given + [2000, 50, 1][len(given) :]
    with tempfile.TemporaryDirectory() as temporary:
        outcome = run(Path(temporary), operations, kills, seed)
    print(outcome)
    sys.exit(
        bool(outcome["damaged"] or outcome["unreported"] or outcome["undone"] or outcome["repeated"] > kills)
    )
