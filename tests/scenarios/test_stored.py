"""What a release has stored opens in every later one. Add to these; never edit them."""

import hashlib
import shutil
from pathlib import Path

from tests.support.home import A, B
from vaultcollab.store.journal.schema import MIGRATIONS


def test_notes_of_format_1(make_home):
    home = make_home(language="zh").settle_in()
    shutil.copytree(Path(__file__).with_name("format_1"), home.root, dirs_exist_ok=True)
    task = home.space.task_show("t")
    assert (task.status, task.holder, home.unread(A), home.unread(B)) == ("submitted", B, [], [])


def test_released_migrations_are_unchanged():
    hashes = [hashlib.sha256(" ".join(script.split()).encode()).hexdigest()[:16] for script in MIGRATIONS]
    assert hashes[:1] == ["457e679c80b2aba5"]
