from pathlib import Path

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.chats import TelegramApp
from tests.support.home import A, B, C
from tests.support.projects import Shop
from tests.support.talk import Talk
from vaultcollab import RefusedError
from vaultcollab.attention.handover_words import handover_in

SUBMITS = '(folder / "notice").write_bytes(notice.encode()); space.task_submit(task, token, "done")'


@pytest.fixture
def team(make_home):
    return make_home(agents=(A, B, C)).settle_in()


def by_command(home, task):
    assert home.call("task", "assign", task, "--to", A, "--json")["to"] == [A]


def by_editing(home, task):
    home.replace(home.space.task_show(task).path, f"to: {B}", f"to: {A}")


@pytest.mark.parametrize("route", [by_command, by_editing])
def test_the_next_agent_gets_the_log_the_plan_and_the_worktree(team, route):
    shop = Shop(team)
    task = shop.give()
    steps = [
        {"id": name, "description": name, "assignee": who} for name, who in (("1", B), ("2", B), ("3", C))
    ]
    steps[2]["dependencies"] = ["2"]
    team.space.task_plan(task, B, {"add_steps": steps})
    first = shop.start(task, {"half.py": "half"})
    team.space.task_control(task, first.token, "The header is written.\nSTEP_DONE")
    route(team, task)

    with pytest.raises(RefusedError, match="handed to another"):
        team.space.task_submit(task, first.token, "Too late.")
    with pytest.raises(RefusedError):
        team.space.task_claim(None, B)
    second = team.space.task_claim(None, A)
    assert Path(second.worktree, "half.py").read_text() == "half"
    team.lose_journal()
    shown = team.space.task_show(task)
    assert "The header is written." in shown.log and (shown.to, shown.holder) == ([A], A)
    assert [step.assignee for step in shown.steps] == [B, A, C]

    team.space.task_submit(task, second.token, "Done.")
    assert team.space.task_show(team.space.task_reject(task, "user", "No.").retry).to == [A]


@pytest.mark.parametrize("route", ["assign", "edit"])
def test_it_ends_the_run_costs_no_try_and_wakes_only_the_next_agent(home, route):
    hands_over = {
        "assign": 'del env["VAULTCOLLAB_RUN"]; Space.open().task_assign(task, "Agent A")',
        "edit": "card = space.root / space.task_show(task).path\n"
        "card.write_bytes(card.read_bytes().replace(b'to: Agent B', b'to: Agent A')); space.task_list()",
    }
    works = f"print('Half done.', flush=True)\n{hands_over[route]}\ntime.sleep(300)"
    home.configure(wake={B: stand_in(home, works, tries=1), A: stand_in(home, SUBMITS)})
    task = home.space.task_new("Export", "user", to=B).id
    assert run_once(home) and home.events("run_ended")[0].detail["result"] == "handed_over"
    home.clock.advance(10)
    assert not run_once(home) and run_once(home, A)
    assert "handed to you from Agent B" in (home.folder / "notice").read_text("utf-8")
    assert "Half done." in home.space.task_show(task).log and not home.events("late")
    assert [decision.kind for decision in home.space.todo().decisions] == ["accept"]


def test_the_latest_of_the_card_and_the_command_holds(team):
    path = team.write("Task Queue/fix.md", f"# Fix\n\nTo: {B}\n")
    team.space.task_assign("fix", A)
    team.append(path, "\nMore words.\n")
    assert team.space.task_show("fix").to == [A] and "Task Queue/fix.session.md" in team.unread(A)
    for before, now in ((B, C), (C, B)):
        team.replace(path, f"To: {before}", f"To: {now}")
        assert team.space.task_show("fix").to == [now]
    team.space.task_assign("fix", A)
    assert team.space.task_assign("fix", A).to == [A] and len(team.events("assigned")) == 4


def test_a_question_of_the_earlier_agent_holds_it_up_no_longer(home):
    task = home.space.task_new("Export", "user", to=B).id
    home.space.task_claim(task, B)
    number = home.space.ask("UTF-8 or GBK?", B, task=task).number
    assert home.call("answer", number, "换 Agent A").strip() == "Handed to Agent A: Export"
    assert home.space.todo().decisions == [] and home.space.task_claim(None, A).id == task
    before = home.unread(B)
    home.call("answer", number, "GBK", status=3)
    assert any("Exchange Log" in path for path in home.unread(A)) and home.unread(B) == before


@pytest.mark.parametrize("words", ["交给 Agent A", "让 Agent A 做"])
def test_an_agents_own_option_and_everyday_words_answer_its_question(home, words):
    task = home.space.task_new("Export", "user", to=B).id
    number = home.space.ask("Who tests it?", B, options=["交给 Agent A", "自己做"], task=task).number
    assert home.space.answer(number, words).outcome == "answered"
    assert home.space.task_show(task).to == [B]


def test_stuck_work_goes_on_with_the_next_agent(home):
    home.configure(wake={B: stand_in(home, "sys.exit(1)", tries=1), A: stand_in(home, SUBMITS)})
    task = home.space.task_new("Export", "user", to=B).id
    assert run_once(home)
    home.space.answer(home.space.todo().decisions[0].number, "give it to Agent A")
    assert home.space.todo().decisions == [] and run_once(home, A) and not run_once(home)

    for _ in range(2):
        task = home.space.task_reject(task, "user", "No.").retry
        assert run_once(home, A)
    home.space.task_reject(task, "user", "No.")
    assert home.space.task_assign(task, B).status == "open" and home.space.todo().decisions == []


def test_a_submission_stays_and_what_goes_back_goes_to_the_next_agent(home):
    task = home.space.task_new("Export", "user", to=B).id
    home.space.task_submit(task, home.space.task_claim(task, B).token, "done")
    (decision,) = home.space.todo().decisions
    assert "If it goes back, Agent A" in home.space.answer(decision.number, "换 Agent A").news
    assert home.space.todo().decisions[0].number == decision.number
    assert home.space.task_show(home.space.task_reject(task, "user", "No.").retry).to == [A]


@pytest.mark.parametrize(
    "words",
    ["驳回，换 Agent A 做", "驳回 漏了周五，交给 Agent A 重做。", "reject Too slow, give it to Agent A"],
)
def test_a_rejection_may_name_who_does_it_again(home, words):
    task = home.space.task_new("Export", "user", to=B).id
    home.space.task_submit(task, home.space.task_claim(task, B).token, "done")
    outcome = home.space.answer(home.space.todo().decisions[0].number, words)
    assert (outcome.outcome, outcome.news) == ("rejected", "Agent A is to do it again.")
    assert home.space.task_show(f"{task}-retry1").to == [A]


def test_what_cannot_be_handed_over(home, monkeypatch):
    task = home.space.task_new("Export", "user", to=B).id
    review = home.space.review_request([home.root / "To Agent A.md"], A, to=B, title="a").id
    assert "Did you mean" in home.call("task", "assign", task, "--to", "Agnet A", status=2)
    assert "is a review" in home.call("task", "assign", review, "--to", A, status=3)
    assert "only the person" in home.call("task", "assign", task, "--to", A, "--as", B, status=3)
    assert home.space.task_assign(home.space.task_new("Its own", A, to=B).id, A, A).to == [A]
    with monkeypatch.context() as in_a_run:
        in_a_run.setenv("VAULTCOLLAB_RUN", "a-run")
        assert "Only the person" in home.call("task", "assign", task, "--to", A, status=3)
    home.space.task_cancel(task, "user")
    home.call("task", "assign", task, "--to", A, status=3)


def test_from_the_phone_by_a_quote_or_a_title(home):
    with TelegramApp(home.clock).running() as app:
        talk = Talk(home, app)
        talk.say("@Agent B task 导出 CSV")
        assert talk.say("转给 Agent A", quoting=app.last) == "Handed to Agent A: 导出 CSV"
        assert talk.say("把导出CSV交给Agent B吧") == "Handed to Agent B: 导出 CSV"
        assert talk.say("转给 Agent A").startswith("Which task?")
        assert talk.say("把结果交给 Agent A").startswith("Sent to")
        assert talk.say("把导出给 Agent A").startswith("Sent to")
    assert home.space.task_show("导出 CSV").to == [B]


@pytest.mark.parametrize(
    "words",
    [
        "换 Codex",
        "换codex。",
        "換成 Codex 來做",
        "那就交给 @Codex 吧",
        "转给Ｃｏｄｅｘ",
        "都交给 Codex",
        "改派给 Codex",
        "hand it over to codex",
        "Give to Codex, please",
        "switch to Codex",
    ],
)
def test_words_that_hand_over(words):
    assert handover_in(words, ["Claude", "Codex"])[:2] == ("Codex", "")


@pytest.mark.parametrize(
    "words",
    [
        "不要交给 Codex",
        "别换 Codex",
        "交给 Codex 吗",
        "换 Codex？",
        "交给 Codex 审查",
        "换 GBK",
        "交给我",
        "don't give it to Codex",
        "做完再交给 Codex",
    ],
)
def test_words_that_do_not(words):
    wish = handover_in(words, ["Claude", "Codex"])
    assert wish is None or wish.title  # which must then be a task's
