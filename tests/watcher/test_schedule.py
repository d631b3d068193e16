import time

from vaultcollab.watcher.schedule import Job, Prompt, Schedule


def turn(schedule, ctx):
    for job in schedule.due():
        schedule.run(job, ctx)


def test_a_job_runs_at_first_then_when_it_says_or_is_prompted(home):
    runs = []
    schedule = Schedule(
        [
            Job(lambda ctx: runs.append("timed") or ctx.clock() + 3600),
            Job(lambda ctx: runs.append("prompted"), Prompt.CHANGE),
            Job(lambda ctx: runs.append("resting"), Prompt.CHANGE, rest=3600),
        ]
    )
    turn(schedule, home.ctx)
    turn(schedule, home.ctx)
    assert runs == ["timed", "prompted", "resting"]
    schedule.prompt(Prompt.CHANGE)
    turn(schedule, home.ctx)
    assert runs[3:] == ["prompted"]
    schedule.prompt(Prompt.UPSET)
    turn(schedule, home.ctx)
    assert runs[4:] == ["timed", "prompted"]


def test_a_clock_that_is_set_back_postpones_nothing(home):
    runs = []
    schedule = Schedule([Job(lambda ctx: runs.append(1) or ctx.clock() + 0.01)])
    turn(schedule, home.ctx)
    home.clock.advance(-8 * 3600)
    time.sleep(0.05)
    turn(schedule, home.ctx)
    assert len(runs) == 2


def test_a_job_that_fails_stops_no_other_and_counts_until_it_succeeds(home):
    divisors, runs = [1, 0], []
    schedule = Schedule([Job(lambda ctx: 1 / divisors.pop() and None), Job(lambda ctx: runs.append(1))])
    turn(schedule, home.ctx)
    assert schedule.failure.code == "internal"
    assert runs == [1]
    schedule.prompt(Prompt.UPSET)
    turn(schedule, home.ctx)
    assert schedule.failure is None
