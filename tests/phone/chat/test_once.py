"""A message has one effect, however it is delivered and wherever the watcher dies."""

import itertools
import sys
import time

import pytest

from tests.benchmarks.kills import effects_despite_kills, marks
from tests.support.decisions import ask, open_numbers, submitted_task
from tests.support.needs import scaled
from tests.support.tasks import statuses
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.store.journal.database import Database


class Crash(BaseException):
    pass


def files_with(home, words):
    return [
        file
        for file in home.root.rglob("*.md")
        if words in file.read_text("utf-8") and file.name != "Status.md"
    ]


def test_a_message_that_is_delivered_again_is_acted_on_once(home, talk):
    update = talk.app.say("@Agent B task Export CSV")
    talk.turn()
    talk.app.deliver(**update)
    assert talk.turn() == []
    assert len(statuses(home)) == 1


def test_an_update_with_a_lower_id_is_not_skipped(talk):
    talk.say("todo")
    talk.app.next_update = 5
    assert talk.say("todo") == "Nothing needs you."


def crash_at(step, home, monkeypatch):
    """Before that write to the journal. Returns whether the message needed so many."""
    count = itertools.count()

    def dying(method):
        def call(database, sql, *values, **columns):
            if (
                not sql.startswith(("SELECT", "PRAGMA", "ROLLBACK"))
                and not database._in_transaction()
                and next(count) >= step
            ):
                raise Crash
            return method(database, sql, *values, **columns)

        return call

    with monkeypatch.context() as patch:
        for name in ("query", "put"):
            patch.setattr(Database, name, dying(getattr(Database, name)))
        try:
            handle_next(home.ctx)
        except Crash:
            return True
    return False


def a_task(home, mark):
    return (
        f"@Agent B task {mark}",
        lambda: [task.title for task in home.space.task_list().tasks].count(mark) == 1,
    )


def a_message(home, mark):
    return f"@Agent B {mark}", lambda: len(files_with(home, mark)) == 1


def a_bare_answer(home, mark):
    ask(home, f"Question {time.monotonic()}?", options=[])
    return mark, lambda: len(files_with(home, mark)) == 1 and open_numbers(home) == []


def a_rejection(home, mark):
    task, decision = submitted_task(home, f"Task {time.monotonic()}")

    def holds():
        retries = [name for name in statuses(home) if name.startswith(f"{task.id}-")]
        return len(retries) == 1 and not [file for file in files_with(home, mark) if "Exchange" in str(file)]

    return f"{decision.number} no, {mark}", holds


@pytest.mark.parametrize("deed", [a_task, a_message, a_bare_answer, a_rejection])
@pytest.mark.slow
def test_a_crash_before_any_write_leaves_one_effect_and_one_reply(home, talk, monkeypatch, deed):
    for step in itertools.count(0, 1 if scaled(12) == 12 else 7):
        words, has_one_effect = deed(home, f"mark-{step}-")
        talk.turn()
        talk.app.say(words)
        talk.listen()
        has_crashed, replies = crash_at(step, home, monkeypatch), len(home.events("replied"))
        talk.turn()
        assert has_one_effect(), step
        assert len(home.events("replied")) == replies + has_crashed, step
        if not has_crashed:
            break
    assert step > 3


@pytest.mark.parametrize("service", ["wechat", "telegram"])
@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_each_message_has_one_effect_though_the_watcher_is_killed(home, service):
    assert effects_despite_kills(home, service, kills=2) == sorted(marks(20))
