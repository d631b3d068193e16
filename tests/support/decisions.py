"""Steps that many tests of decisions take."""

import re

from tests.support.home import B
from tests.support.tasks import submit

QUESTION, OPTIONS = "UTF-8 or GBK?", ["UTF-8", "GBK"]


def ask(home, text=QUESTION, **details):
    return home.space.ask(text, B, **{"options": OPTIONS, **details})


def answer_taken(home, text=QUESTION):
    """What the asker gets by asking again, as long as it has not taken its answer."""
    return ask(home, text).answer


def open_numbers(home):
    return [decision.number for decision in home.space.todo().decisions]


def only_decision(home):
    (decision,) = home.space.todo().decisions
    return decision


def submitted_task(home, title="Export CSV"):
    """One that the person gave, and the decision that it opens."""
    task = home.space.task_new(title, "user", to=B)
    submit(home, task.id)
    return task, next(each for each in home.space.todo().decisions if each.task == task.id)


def tick_from_another_machine(home, path, label):
    """As a sync tool merges it in, after we have closed that box."""
    text, count = re.subn(rf"- (?:\[ \]|\S) {label}", f"- [x] {label}", home.text(path))
    assert count == 1
    home.write(path, text)
