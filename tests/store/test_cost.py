"""SQLite counts the steps of its queries, so their growth can be tested without a clock."""

from tests.benchmarks.aged import write_finished_task
from tests.support.home import A, B
from tests.support.needs import scaled
from vaultcollab.scan.scanner import refresh
from vaultcollab.watcher import jobs
from vaultcollab.watcher.generated import write_overview

MORE_THAN_ARE_SHOWN = 25


def finish_tasks(home, numbers):
    for number in numbers:
        write_finished_task(home, number, home.clock() - 100 * 86400 + number * 60, read=False)
    home.space.watch(once=True)


def steps_after_a_note(home, name):
    refresh(home.ctx, [home.write(f"Exchange Log/{name}.md", name)])
    steps, connection = [], home.ctx.journal.database._connection()
    connection.set_progress_handler(lambda: steps.append(1), 1)
    for job in (jobs.watchers_pass, write_overview):
        job(home.ctx)
    connection.set_progress_handler(None, 1)
    return len(steps)


def test_finished_tasks_add_nothing_to_what_the_watcher_asks_after_a_note(home):
    home.space.task_new("Still to do", A, to=B)
    finish_tasks(home, range(MORE_THAN_ARE_SHOWN))
    early = steps_after_a_note(home, "early")
    added = scaled(200)
    finish_tasks(home, range(MORE_THAN_ARE_SHOWN, MORE_THAN_ARE_SHOWN + added))
    assert steps_after_a_note(home, "late") < early + added
