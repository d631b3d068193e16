import pytest

from tests.support.agents import run_once, stand_in
from tests.support.decisions import ask, only_decision
from tests.support.home import A, B, eventually
from tests.support.tasks import statuses
from vaultcollab import RefusedError

pytestmark = pytest.mark.slow

ASKING = {
    "ask": 'space.ask("Which encoding?", me)',
    "post": 'space.post("Which encoding?", me, to="user")',
}


@pytest.mark.parametrize("how", ASKING)
def test_a_question_spends_no_try_and_its_answer_wakes_the_asker(home, how):
    script = f'space.task_submit(task, token, "in GBK") if "GBK" in notice else {ASKING[how]}'
    home.configure(wake={B: stand_in(home, script, tries=1)})
    task = home.space.task_new("Export CSV", A, to=B)
    assert run_once(home)
    home.clock.advance(200)
    assert not run_once(home)
    assert only_decision(home).kind == "question"
    home.space.answer(only_decision(home).number, "GBK")
    home.clock.advance(-3)
    assert not run_once(home)  # for the answer alone, before its task is due
    home.clock.advance(5)
    assert run_once(home)
    assert statuses(home) == {task.id: "submitted"}
    assert home.alerts() == []


def test_a_waiting_task_raises_no_silence_alert_and_goes_to_nobody_else(home):
    task = home.space.task_new("Export CSV", "user")
    home.space.task_claim(task.id, B)
    ask(home)
    home.clock.advance(3 * 3600)
    home.told()
    assert home.alerts() == []
    with pytest.raises(RefusedError):
        home.space.task_claim(None, A)


def test_spent_tries_are_a_decision_that_can_give_them_back(home):
    home.configure(wake={B: stand_in(home, "sys.exit(1)", tries=1)})
    home.space.task_new("Export CSV", A, to=B)
    run_once(home)
    assert only_decision(home).kind == "stuck"
    home.space.answer(only_decision(home).number, "重试")
    home.clock.advance(600)
    assert run_once(home)


def test_a_paused_agent_is_not_woken_until_it_is_resumed(home):
    home.configure(wake={B: stand_in(home, "space.ack_all(me)")})
    home.call("pause", B)
    home.space.post("Hello", A, to=B)
    assert not run_once(home)
    home.call("resume", B)
    assert run_once(home)


def test_a_pause_ends_the_run_and_frees_its_task(home):
    home.configure(wake={B: stand_in(home, '(folder / "began").touch(); time.sleep(600)')})
    with home.watching():
        task = home.space.task_new("Export CSV", A, to=B)
        eventually((home.folder / "began").exists)
        home.space.pause(B)
        eventually(lambda: statuses(home) == {task.id: "open"})
    assert [event.detail["result"] for event in home.events("run_ended")] == ["paused"]


def test_a_pause_outlives_the_journal(home):
    home.space.pause(B)
    home.lose_journal()
    assert home.space.check().paused == [B]


def test_cancel_typed_on_the_card_of_a_stuck_task_cancels_it(home):
    home.configure(wake={B: stand_in(home, "sys.exit(1)", tries=1)})
    task = home.space.task_new("Export CSV", A, to=B)
    run_once(home)
    home.append(task.path, "\n取消\n")
    home.told()
    assert statuses(home) == {task.id: "cancelled"}


def test_a_task_that_goes_on_without_an_answer_is_told_so(home):
    script = 'print(notice) if "without an answer" in notice else space.ask("May I delete it?", me)'
    home.configure(wake={B: stand_in(home, script)})
    task = home.space.task_new("Tidy up", A, to=B)
    run_once(home)
    home.space.answer(only_decision(home).number, "seen")
    home.clock.advance(5)
    run_once(home)
    assert "That is no permission" in home.space.task_show(task.id).log
