"""Schedules, and a clock that jumps."""

import time
from datetime import datetime, timedelta

from tests.support.home import B

HOUR = 3600
DAY = 24 * HOUR


def jump_to(home, moment):
    home.clock.ahead = moment - time.time()


def next_wednesday_at_ten(home):
    """So that "tonight" and "every weekday" mean the same whenever a test runs."""
    day = datetime.now() + timedelta(2)
    day += timedelta((2 - day.weekday()) % 7)
    jump_to(home, (day := day.replace(hour=10, minute=0, second=1, microsecond=0)).timestamp())
    return day.replace(second=0)


def local(text):
    """Of a time in JSON, which must have an offset."""
    moment = datetime.fromisoformat(text)
    assert moment.tzinfo
    return moment.astimezone().replace(tzinfo=None)


def schedule(home, every="every 2 hours", title="News", **more):
    return home.space.task_new(title, "user", to=B, every=every, **more)


def opened(home):
    """The tasks that schedules have opened, oldest first."""
    return sorted(
        (task for task in home.space.task_list().tasks if task.from_schedule), key=lambda t: t.title
    )


def finish(home, task, result="Done."):
    return home.space.task_submit(task.id, home.space.task_claim(task.id, B).token, result)
