"""Runs that a host refuses, outgrows or never leaves, and what the person hears of them."""

import json
import sys
import threading
from datetime import datetime

import psutil
import pytest

from tests.support import host_output
from tests.support.agents import by_recipe, run_once, stand_in
from tests.support.chats import TelegramApp
from tests.support.home import A, B, eventually
from tests.support.host_output import claude_calls, claude_result, claude_says, claude_start, printed
from tests.support.talk import Talk
from vaultcollab.agents import transcript
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.waker import wake_once
from vaultcollab.store import signals

HOUR = 3600
# It prints what the test has left for it, or else does its task, on the test's clock.
SCRIPTED = """
with (folder / "starts").open("a") as starts:
    print(json.dumps([me, *sys.argv[-2:]]), file=starts)
plan = json.loads((folder / "plan").read_text())
if (refusal := plan.get(me)) and (refusal["always"] or "--resume" in sys.argv):
    print(refusal["output"], flush=True)
    print(refusal["errors"], file=sys.stderr, flush=True)
    time.sleep(refusal["sleep"])
    sys.exit(refusal["status"])
space = Space.open(clock=lambda: time.time() + plan["ahead"])
(folder / "notice").write_bytes(notice.encode())
task and space.task_submit(task, token, "done")
space.ack_all(me)
"""


class Team:
    def __init__(self, home, host=None, agents=(B,), **settings):
        self.home, self.plan = home, {}
        entry = by_recipe(home, host, SCRIPTED, **settings) if host else stand_in(home, SCRIPTED, **settings)
        home.configure(wake={agent: entry if agent == B else stand_in(home, SCRIPTED) for agent in agents})

    def refuses(self, output="", errors="", status=1, sleep=0, always=True):
        self.plan[B] = {
            "output": output,
            "errors": errors,
            "status": status,
            "sleep": sleep,
            "always": always,
        }

    def recovers(self):
        self.plan.clear()

    def runs(self, after=2, agent=B):
        """How many there are, once that many seconds have passed."""
        self.home.clock.advance(after)
        (self.home.folder / "plan").write_text(json.dumps({**self.plan, "ahead": self.home.clock.ahead}))
        count = 0
        while run_once(self.home, agent):
            count += 1
        return count

    def give(self, *titles):
        return [self.home.space.task_new(title, "user", to=B).id for title in titles]

    def statuses(self, tasks):
        return [self.home.space.task_show(task).status for task in tasks]

    def starts(self):
        return [json.loads(line)[1:] for line in (self.home.folder / "starts").read_text().splitlines()]

    def seconds_left(self):
        return datetime.fromisoformat(self.home.space.status().resting[B]).timestamp() - self.home.clock()


@pytest.fixture
def morning(home):
    """At nine tomorrow."""
    now = datetime.fromtimestamp(home.clock() + 86400)
    home.clock.advance(now.replace(hour=9, minute=0, second=0).timestamp() - home.clock())
    return home


@pytest.fixture
def talk(morning):
    with TelegramApp(morning.clock).running() as app:
        yield Talk(morning, app)


@pytest.mark.parametrize("status", [1, 0])
def test_three_tasks_at_a_limit_cost_one_run_and_one_message(morning, status):
    home, team = morning, Team(morning, tries=1)
    team.refuses("You've hit your limit · resets 3pm", status=status)
    tasks = team.give("one", "two", "three")
    assert team.runs() == 1
    assert home.space.status().resting[B][11:16] == "15:00"
    home.reopen()
    assert [team.runs(after=HOUR) for _ in range(5)] == [0] * 5
    assert "not yet claimed: Agent B is at its limit" in home.text("Status.md")

    team.recovers()
    assert team.runs(after=team.seconds_left() + 1) == 3
    assert team.statuses(tasks) == ["submitted"] * 3
    (alert,) = home.events("alert")
    assert alert.detail["rest"] == "Agent B is at its limit, and goes on at 15:00"
    assert home.space.status().resting == {}
    assert not home.events("reminded")


def test_it_goes_on_in_the_same_conversation_even_after_a_long_sleep(morning):
    team = Team(morning, "claude")
    team.refuses(printed([claude_start("first"), *host_output.claude_limit(morning.clock() + 2 * HOUR)]))
    tasks = team.give("one")
    assert team.runs() == 1 and 2 * HOUR - 60 < team.seconds_left() < 2 * HOUR + 60
    team.recovers()
    assert team.runs(after=30 * HOUR) == 1
    assert team.starts()[1:] == [["--resume", "first"]] and team.statuses(tasks) == ["submitted"]
    assert morning.alerts() == ["rest"]


def test_without_a_reset_time_it_backs_off_and_says_so_once(morning):
    team = Team(morning, tries=1)
    team.refuses(errors="You've hit your usage limit. Try again at Jan 5th, 9999 3:45 PM.")
    team.give("one")
    assert [team.runs(after) for after in (2, 290, 20, 580, 30)] == [1, 0, 1, 0, 1]
    (alert,) = morning.events("alert")
    assert "No reset time is known" in alert.detail["advice"]
    assert morning.space.resume(B).agents == [B]
    assert team.runs() == 1 and morning.alerts() == ["rest"]


def test_an_overload_spends_no_try_and_is_told_only_if_it_lasts(morning):
    team = Team(morning, "claude", tries=1)
    team.refuses(printed([claude_result("Overloaded", 0, is_error=True, api_error_status=529)]))
    tasks = team.give("one")
    assert [team.runs(after) for after in (2, 5, 20)] == [1, 0, 1]
    assert morning.alerts() == [] and morning.space.status().resting == {}
    assert team.runs(after=HOUR) == 1 and team.runs() == 0 and morning.alerts() == ["rest"]
    team.recovers()
    assert team.runs(after=900) == 1 and team.statuses(tasks) == ["submitted"]


@pytest.mark.parametrize("host", ["claude", None])
def test_an_agents_own_words_about_limits_make_nobody_rest(home, host):
    words = "You've hit your limit · resets 3pm"
    team = Team(home, host, tries=1)
    team.refuses(
        printed([claude_says(words), claude_result(words)]) if host else f"It says: {words}", status=0
    )
    team.give("one")
    assert team.runs() == 1 and home.space.status().resting == {}


def test_a_run_that_has_done_its_task_is_not_refused_by_its_last_line(home):
    home.configure(
        wake={B: stand_in(home, "space.task_submit(task, token, 'x'); print('Usage limit reached')")}
    )
    home.space.task_new("Word the banner", "user", to=B)
    assert run_once(home) and home.space.status().resting == {}


@pytest.mark.parametrize("host", ["opencode", "qwen"])
def test_a_host_that_sleeps_in_silence_is_noticed(home, host, monkeypatch):
    monkeypatch.setattr(transcript, "_TIME_TO_EXIT", 0.3)
    monkeypatch.setattr(HOSTS["qwen"], "longest_silence", 1)
    log = 'level=ERROR message="stream error" session.id=ses_1 small=false error.error="Usage limit reached"'
    team = Team(home, host, tries=1)
    team.refuses(errors=log, sleep=300)
    tasks = team.give("one")
    assert team.runs() == 1 and team.seconds_left() > 0 and team.statuses(tasks) == ["open"]


def test_a_host_that_never_exits_is_ended_and_keeps_its_reply(home, monkeypatch):
    monkeypatch.setattr(transcript, "_TIME_TO_EXIT", 0.3)
    team = Team(home, "claude")
    team.refuses(printed(host_output.GOOD_RUNS["claude"]), sleep=300)
    (task,) = team.give("one")
    steps = [{"id": "1", "description": "a", "assignee": B}, {"id": "2", "description": "b", "assignee": A}]
    home.space.task_plan(task, "user", {"add_steps": steps})
    assert team.runs() == 1
    assert [step.status for step in home.space.task_show(task).steps] == ["done", "open"]


@pytest.mark.parametrize(
    ("output", "status"),
    [([claude_result("", 0)], 0), ([claude_result("Prompt is too long", 0, is_error=True)], 1)],
)
def test_a_conversation_that_has_outgrown_its_context_is_left(home, output, status):
    team = Team(home, "claude", tries=1)
    team.refuses(printed(output), status=status, always=False)
    (task,) = team.give("one")
    team.runs()
    retry = home.space.task_reject(task, "user", "again").retry
    assert team.runs() == 1 and team.statuses([retry]) == ["submitted"]
    assert [flag for flag, _ in team.starts()] == ["--session-id", "--resume", "--session-id"]


@pytest.mark.parametrize("reply", ["{} 2", "{} 让 Agent A 做吧，谢谢", "give it to agent a"])
def test_the_person_hands_the_waiting_tasks_over_from_the_phone(talk, reply):
    team = Team(talk.home, agents=(A, B))
    team.refuses("You've hit your limit · resets 3pm")
    tasks = team.give("one", "two")
    assert team.runs() == 1 and team.runs(agent=A) == 0  # nothing fails over unasked
    (push,) = talk.app.messages[1:]  # after the greeting
    (decision,) = talk.home.space.todo().decisions
    assert push.text.startswith(f"#{decision.number} Agent B is at its limit, and goes on at 15:00\n")
    assert "2 hand over to Agent A" in push.text and "Claims" not in push.text and not push.is_loud
    assert talk.say(reply.format(decision.number)) == "Handed to Agent A: one\nHanded to Agent A: two"
    assert team.runs(agent=A) == 2 and team.statuses(tasks) == ["submitted"] * 2
    assert team.runs(after=7 * HOUR) == 0


def test_the_person_waits_tries_again_and_then_changes_their_mind(talk):
    team = Team(talk.home, agents=(A, B))
    team.refuses("You've hit your limit · resets 3pm")
    team.give("one")
    team.runs()
    (decision,) = talk.home.space.todo().decisions
    assert "still open" in talk.say(f"{decision.number} let the other one do it")
    assert "goes on at 15:00" in talk.say(f"{decision.number} 1")
    assert "goes on at 15:00" in talk.say("@Agent B are you there")
    assert talk.say("resume") == "Resumed: Agent B." and team.runs() == 1
    assert talk.turn() == []
    assert talk.say(f"{decision.number} 交给 Agent A") == "Handed to Agent A: one"


def test_tokens_per_day_is_a_brake_until_midnight_or_until_it_is_raised(morning):
    team = Team(morning, "claude", tokens_per_day=2000, tries=9)
    team.refuses(printed([claude_calls("Read"), claude_result("More tomorrow.")]), status=0)
    morning.space.post("one", A, to=B)
    assert team.runs() == 1
    team.recovers()
    tasks = team.give("one")
    assert team.runs() == 0 and morning.space.status().resting[B][11:16] == "00:00"
    assert team.runs(after=HOUR) == 0 and morning.alerts().count("rest") == 1
    assert team.runs(after=15 * HOUR) == 1 and team.statuses(tasks) == ["submitted"]

    morning.clock.advance(-15 * HOUR)
    team.give("two")
    assert team.runs() == 0
    Team(morning, "claude", tokens_per_day=5000)
    assert team.runs() == 1 and morning.space.status().resting == {}


FLOOD = """
line = json.dumps({"type": "user", "message": {"content": "汉字 " * 300}}) + "\\n"
for _ in range(100_000_000 // len(line)):
    sys.stdout.write(line)
print(json.dumps({"type": "user", "message": {"content": "x" * 100_000_000}}))
for _ in range(100):
    sys.stdout.write("no JSON, and no end of line " * 36_000)
print(flush=True)
print(json.dumps({"type": "result", "result": "The end."}), flush=True)
Space.open().task_submit(task, token, "done")
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_300_mb_of_output_leave_the_watcher_under_70_mb(home):
    home.configure(wake={B: by_recipe(home, "claude", FLOOD)})
    with home.watching():
        task = home.space.task_new("one", "user", to=B).id
        eventually(lambda: home.events("run_ended"), 120, pause=0.5)
        watcher = psutil.Process(home.space.status().watcher.pid)
        with open(f"/proc/{watcher.pid}/status") as status:
            (peak,) = (int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))
    print(f"{peak / 1e6:.0f} MB")
    assert peak < 70e6
    assert home.space.task_show(task).log.endswith("> The end.")


def test_waiting_tasks_go_on_though_the_journal_is_lost(morning):
    team = Team(morning)
    team.refuses("You've hit your limit · resets 3pm")
    tasks = team.give("one", "two")
    team.runs()
    morning.lose_journal()
    assert team.runs() == 1 and morning.space.status().resting[B][11:16] == "15:00"
    team.recovers()
    assert team.runs(after=7 * HOUR) == 2 and team.statuses(tasks) == ["submitted"] * 2


def test_a_rest_that_ends_with_nothing_to_run_holds_no_turn_up(morning):
    team = Team(morning)
    team.refuses("You've hit your limit · resets 3pm")
    note = morning.space.post("one", A, to=B).path
    team.runs()
    morning.space.ack(note, B)
    task = morning.space.task_new("Its own", B, to=A).id
    morning.space.task_submit(task, morning.space.task_claim(task, A).token, "done")
    morning.space.task_show(task, agent=B)
    assert team.runs() == 0
    assert wake_once(morning.ctx, B, threading.Event()) == morning.ctx.journal.waking.rest(B).until
    morning.clock.advance(7 * HOUR)
    signals.beat(str(morning.ctx.state))
    assert "will be woken" in morning.space.check().work[0].state
    signals.stop_beating(str(morning.ctx.state))
    team.recovers()
    assert [team.runs(), team.runs()] == [0, 1] and morning.events("reminded")
