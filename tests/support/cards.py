"""Typed cards: reading one without a vault, and putting one into a queue."""

import os
import time
from datetime import datetime

from tests.support.home import B
from vaultcollab import RefusedError
from vaultcollab.format.cards.reader import Reader, Setting
from vaultcollab.format.cards.vocabulary import Vocabulary
from vaultcollab.format.notes.note import parse_note

WORDS = Vocabulary(("Claude", "Codex", "Agent B"))
READER = Reader(WORDS)
WRITTEN = datetime(2026, 7, 20, 12).timestamp()


def read(text="Do it.", path="card", *, is_a_card=True):
    *folders, name = path.split("/")
    return READER.read(parse_note(text.encode()), Setting(name, tuple(folders), is_a_card, True, WRITTEN))


def progress(*arguments):
    status = read(*arguments).status
    return status and status.progress


def card(home, name, text="Do it.", age=0):
    path = home.write(f"Task Queue/{name}.md", text)
    os.utime(home.root / path, (time.time() - age,) * 2)
    return path


def next_task(home, agent=B):
    try:
        return home.space.task_claim(None, agent).id
    except RefusedError as refusal:
        assert refusal.code == "nothing_to_claim"
        return None


def unclear(home):
    return [(problem.code, problem.value, problem.paths) for problem in home.space.check().problems]
