import json

import psutil
import pytest

from tests.support.agents import run_once, stand_in
from tests.support.home import A, B, eventually
from vaultcollab.agents import wake_reasons

WORKER = """
if task:
    (folder / "work.py").write_text(task)
    review = space.review_request([folder / "work.py"], me, to="Agent A", title="check", task=task)
    space.task_submit(task, token, "done, see " + review.id)
space.ack_all(me)
"""
SUPERVISOR = """
if task:
    retried = "retry" in (folder / "work.py").read_text()
    space.review_verdict(task, token, "APPROVED" if retried else "CHANGES_REQUESTED")
    work = (folder / "work.py").read_text()
    while space.task_show(work).status != "submitted":
        time.sleep(0.1)
    space.task_accept(work, me) if retried else space.task_reject(work, me, "try again")
space.ack_all(me)
"""


def asked_about(home):
    return [row.cause for row in home.ctx.journal.decisions.open()]


@pytest.mark.slow
def test_two_woken_agents_take_a_task_through_a_rejection_to_done(home):
    home.configure(wake={A: stand_in(home, SUPERVISOR), B: stand_in(home, WORKER)})
    with home.watching():
        task = home.space.task_new("build it", A, to=B)
        eventually(
            lambda: [t.id for t in home.space.task_list(status="done").tasks] == [f"{task.id}-retry1"], 90
        )
    story = [event.kind for event in home.space.history(trace=task.trace).events]
    assert [kind for kind in story if kind in ("rejected", "accepted")] == ["rejected", "accepted"]
    assert [story.count(kind) for kind in ("claimed", "submitted", "verdict")] == [4, 2, 2]
    assert {event.trace for event in home.events("run", "claimed", "new")} == {task.trace}


@pytest.mark.parametrize("how", ["reply_to=note.path", "to=other, target='letters'"])
@pytest.mark.slow
def test_two_agents_that_only_say_received_are_stopped(home, how):
    echo = f"""
env.pop("VAULTCOLLAB_TRACE")
other = "Agent A" if me == "Agent B" else "Agent B"
for note in space.inbox(me).notes:
    space.ack(note.path, me)
    space.post("收到", me, {how})
"""
    home.configure(wake={A: stand_in(home, echo), B: stand_in(home, echo)})
    home.space.post("请确认", A, to=B)
    runs = sum(run_once(home, agent) for agent in (B, A) * 6)
    assert 2 < runs < 10 and asked_about(home) == ["loop"] and home.alerts() == []
    (waiting,) = [agent for agent in (A, B) if home.unread(agent)]
    if how.startswith("reply_to"):
        home.space.post("please go on", "user", reply_to=home.unread(waiting)[0], to="user")
    else:
        assert home.space.resume().notes
    assert run_once(home, waiting)


def test_a_real_conversation_is_no_loop():
    talk = [
        "登录接口返回了五百错误",
        "我看了日志，是连接池耗尽",
        "连接池上限是多少",
        "上限是十个，高峰期不够用",
        "改成五十再压测一次",
        "压测通过，没有错误了",
    ]
    assert not any(
        wake_reasons.is_looping([wake_reasons.gist(text) for text in talk[:end]]) for end in range(7)
    )
    assert wake_reasons.is_looping([wake_reasons.gist(f"Got it, thanks! ({n})") for n in range(5)])


def test_what_wakes_and_what_does_not(make_home):
    home = make_home()
    home.configure(wake={B: stand_in(home, "")})
    home.write("Exchange Log/old.md", "---\nto: Agent B\n---\nfound by the first scan")
    assert not run_once(home)
    home.space.post("for everyone", A)
    task = home.space.task_new("mine", B, to=A).id
    token = home.space.task_claim(task, A).token
    home.space.task_log(task, token, "progress")
    assert not run_once(home)
    for news in (
        lambda: home.space.task_submit(task, token, "x"),
        lambda: home.append("Supervision Board.md", "\n@Agent B look\n"),
    ):
        news()
        assert run_once(home) and not run_once(home)
    home.append("Supervision Board.md", "\nunrelated\n")
    assert not run_once(home)


def test_the_notice_is_on_standard_input_and_secrets_stay_behind(home, monkeypatch):
    monkeypatch.setenv("X_TOKEN", "planted")
    monkeypatch.setenv("WANTED", "passed")
    script = '(folder / "seen.json").write_text(json.dumps([notice, dict(env), os.getcwd(), sys.argv]))'
    wake = stand_in(home, script)
    home.configure(wake={B: {**wake, "pass_env": [*wake["pass_env"], "WANTED"]}})
    path = home.space.post("the body", A, to=B, title="$(touch x) `y`").path
    assert run_once(home)
    notice, environment, folder, arguments = json.loads((home.folder / "seen.json").read_bytes())
    assert (
        path in notice
        and "the body" not in notice
        and len(arguments) == 2
        and not folder.startswith(str(home.vault))
    )
    assert "X_TOKEN" not in environment and environment["WANTED"] == "passed"


@pytest.mark.slow
def test_a_run_four_times_as_long_as_its_lease_keeps_it(home):
    home.configure(
        wake={
            B: stand_in(
                home, 'time.sleep(8); space.task_submit(task, token, "in time"); print("bye")', lease="2s"
            )
        }
    )
    task = home.space.task_new("slow", A, to=B).id
    assert run_once(home)
    shown = home.space.task_show(task)
    assert shown.status == "submitted" and shown.log.endswith("> bye")


SPAWNER = """
sleeper = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(300)"
spawn = f"s.Popen([sys.executable, '-c', {sleeper!r}], start_new_session=True, stdout=s.DEVNULL)"
detach = f"import subprocess as s, sys; print({spawn}.pid)"
grandchild = subprocess.run([sys.executable, "-c", detach], stdout=subprocess.PIPE).stdout.decode()
print("noise\\n" * 100_000, "partial work", flush=True)
(folder / "pids.tmp").write_text(f"{os.getpid()} {grandchild}")
(folder / "pids.tmp").rename(folder / "pids")
"""


def survivors(home):
    pids = set(map(int, (home.folder / "pids").read_text().split()))
    return [
        p
        for p in psutil.process_iter(["status"])
        if p.pid in pids and p.info["status"] != psutil.STATUS_ZOMBIE
    ]


@pytest.mark.parametrize("ending", ["cancel", "typed", "exit", "timeout", "shutdown"])
@pytest.mark.slow
def test_no_process_is_left_and_the_output_is_kept(home, ending):
    script = SPAWNER + ("" if ending == "exit" else "time.sleep(300)")
    home.configure(wake={B: stand_in(home, script, tries=1, timeout="8s" if ending == "timeout" else "5m")})
    with home.watching():
        task = home.space.task_new("t", A, to=B)
        eventually((home.folder / "pids").exists)
        if ending == "cancel":
            home.space.task_cancel(task.id, A)
        if ending == "typed":
            home.append(task.path, "\n状态：取消\n")
        if ending != "shutdown":
            eventually(lambda: home.events("run_ended"))
    shown = home.space.task_show(task.id)
    assert survivors(home) == [] and "partial work" in shown.log
    assert shown.status == ("cancelled" if ending in ("cancel", "typed") else "open")
    assert len(home.bytes(task.path.replace("task.md", "session.md"))) < 100_000


def test_the_next_watcher_ends_what_a_killed_one_left(home):
    home.configure(wake={B: stand_in(home, SPAWNER + "time.sleep(300)", tries=1)})
    with home.watching() as watcher:
        task = home.space.task_new("t", A, to=B).id
        eventually((home.folder / "pids").exists)
        psutil.Process(home.space.status().watcher.pid).kill()
        watcher.wait()
    with home.watching():
        eventually(lambda: not survivors(home))
        eventually(lambda: home.space.task_show(task).status == "open")


def test_an_envelope_in_the_output_passes_a_plan_along(home):
    step = stand_in(home, 'print("did mine"); print(json.dumps({"control": "step_done"}))')
    home.configure(wake={A: step, B: step})
    task = home.space.task_new("chain", "user", to=B).id
    steps = [
        {"id": "a", "description": "a", "assignee": B},
        {"id": "b", "description": "b", "assignee": A, "dependencies": ["a"]},
    ]
    home.space.task_plan(task, "user", {"add_steps": steps})
    assert [run_once(home, agent) for agent in (A, B, B, A)] == [False, True, False, True]
    assert [step.status for step in home.space.task_show(task).steps] == ["done", "done"]


def test_tries_and_runs_per_hour_are_capped(home):
    home.configure(wake={B: {"command": ["no-such-program"], "tries": 2, "runs_per_hour": 3}})
    home.clock.advance(-home.clock() % 86400)  # the cap is told once a day, so no day may end on the way
    home.space.task_new("t", A, to=B)

    def runs(count):
        return sum(home.clock.advance(100) or run_once(home) for _ in range(count))

    assert runs(4) == 2 and asked_about(home) == ["tries"] and home.alerts() == []
    assert {"gave_up", "wake_command"} <= {problem.code for problem in home.space.doctor().problems}
    home.space.resume()
    assert runs(3) == 1 and home.alerts() == ["capped"]
    home.clock.advance(3600)
    assert runs(1) == 1


@pytest.mark.slow
def test_a_title_names_no_file_to_a_command_of_ones_own(home):
    home.configure(wake={B: stand_in(home, "(folder / 'notice').write_bytes(notice.encode())")})
    home.space.post("one", A, to=B, title="see @secrets.txt")
    assert run_once(home)
    notice = (home.folder / "notice").read_text("utf-8")
    assert "see \\@secrets.txt" in notice and notice.count("@") == notice.count("\\@")


def test_a_task_that_was_given_before_its_agent_could_be_woken_wakes_it_once_it_can(home):
    task = home.space.task_new("Early", "user", to=B)
    home.space.post("Old news", A, to=B)
    home.told()
    home.configure(
        wake={B: stand_in(home, 'space.task_submit(env["VAULTCOLLAB_TASK"], env["VAULTCOLLAB_TOKEN"], "ok")')}
    )
    assert run_once(home)
    assert home.space.task_show(task.id).status == "submitted"
    assert not run_once(home)
