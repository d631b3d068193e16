"""Each time of a schedule opens exactly one task, whatever befalls the machines."""

import random
import shutil
import time
from collections import Counter
from datetime import date, datetime, timedelta

import pytest

from tests.support.home import B
from tests.support.needs import WINDOWS
from tests.support.schedules import HOUR, jump_to, opened, schedule
from vaultcollab.engine.passes import run_pass
from vaultcollab.format.timing.reading import rule_in
from vaultcollab.scan import ledgers
from vaultcollab.work.tasks import cards

pytestmark = pytest.mark.skipif(WINDOWS, reason="a process there cannot change its time zone")
YEAR = date.today().year + 1


@pytest.fixture(autouse=True)
def in_new_york(monkeypatch):
    """Its clock skips 02:00 to 03:00 in March, and has 01:00 to 02:00 twice in November."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


class Killed(BaseException):
    pass


def kill(*_):
    raise Killed


@pytest.mark.parametrize(
    "words", ["every day at 1:30am", "every day at 2:30am", "every hour", "every 30 minutes"]
)
def test_both_changes_of_the_clock_give_no_time_twice_and_lose_no_day(words):
    start, end = (datetime(year, 1, 1).timestamp() for year in (2027, 2028))
    rule, times = rule_in(words, start), [start]
    while (moment := rule.next_after(times[-1])) <= end:
        assert rule.latest_between(times[-1], moment + 60) == moment
        times.append(moment)
    on_the_clock = [time.strftime("%m-%d %H:%M", time.localtime(each)) for each in times[1:]]
    a_day = {"every hour": 24, "every 30 minutes": 48}.get(words, 1)
    assert len(set(on_the_clock)) == len(on_the_clock) == 365 * a_day - a_day // 24  # less the skipped hour


def test_two_machines_that_both_take_themselves_for_the_primary_open_the_same_task(make_home):
    desktop = make_home("desktop")
    schedule(desktop)
    laptop, third = make_home("laptop", like=desktop), make_home("third", like=desktop, primary=False)
    for home in (desktop, laptop, third):
        home.clock.advance(2 * HOUR)
    assert [task.path for task in opened(desktop)] == [task.path for task in opened(laptop)] != []
    assert opened(third) == []


@pytest.mark.slow
def test_a_year_with_sleeps_kills_lost_journals_and_a_second_machine(make_home, monkeypatch):
    chance, homes = random.Random(27), [make_home("desktop")]
    home, now, end = homes[0], datetime(YEAR, 1, 1).timestamp(), datetime(YEAR + 1, 1, 1).timestamp()
    jump_to(home, now)
    rules = {"Spring": "每周六日凌晨2点半", "Autumn": "every Sunday at 1:30am", "Month": "每月31号"}
    for title, rule in rules.items():
        schedule(home, rule, title)
    expected, looked_at = [], now
    while (
        now := now + chance.choice([600, HOUR, 9 * HOUR, 20 * HOUR, 20 * HOUR, 60 * HOUR] * 5 + [400 * HOUR])
    ) < end:
        if chance.random() < 0.02:
            home = move_house(make_home, home, len(homes))
            homes.append(home)
        jump_to(home, now)
        expected += latest_of_each(looked_at, now)
        looked_at = now
        if chance.random() < 0.5:
            with monkeypatch.context() as patch, pytest.raises(Killed):
                patch.setattr(
                    *chance.choice([(cards, "write"), (cards, "find_task"), (ledgers, "record")]), kill
                )
                run_pass(home.ctx)
                raise Killed
            home.lose_journal() if chance.random() < 0.1 else home.reopen()
        for task in home.space.task_list(status="open").tasks:
            home.space.task_submit(task.id, home.space.task_claim(task.id, B).token, "Done.")
    assert Counter(task.title for task in opened(home)) == Counter(expected)
    assert len(expected) > 100 and len(homes) > 2 and "skipped" not in home.alerts()
    assert any(title.startswith("Spring (03-") and title.endswith("03:30)") for title in expected)


def move_house(make_home, home, number):
    """Another machine becomes the primary, with the vault as it has been synced."""
    other = make_home(f"machine {number}", like=home)
    home.space.close()
    shutil.rmtree(home.folder)
    return other


def latest_of_each(after, until):
    """Worked out from the calendar, and not by the product."""
    latest, first = {}, datetime.fromtimestamp(after).date()
    for day in (first + timedelta(days) for days in range(int((until - after) // (23 * HOUR)) + 2)):
        times = {
            "Spring": (2, 30) if day.weekday() >= 5 else None,
            "Autumn": (1, 30) if day.weekday() == 6 else None,
            "Month": (9, 0) if (day + timedelta(1)).day == 1 else None,
        }
        for title, at in times.items():
            if at and after < (moment := datetime(day.year, day.month, day.day, *at).timestamp()) <= until:
                latest[title] = f"{title} ({time.strftime('%m-%d %H:%M', time.localtime(moment))})"
    return list(latest.values())
