"""A day on which the person is away: a task, a question, two rounds of review, a sign-off, an acceptance."""

import re

import pytest

from tests.support.agents import stand_in
from tests.support.chats import APPS
from tests.support.home import eventually

CODEX, CLAUDE = "Codex", "Claude"
LOUD, QUIET = 4, 2  # ntfy's priorities

CODER = """
code = folder / "export.py"
if task and "GBK" not in notice:
    space.ask("用 UTF-8 还是 GBK？", me, options=["UTF-8", "GBK"])
elif task:
    space.task_show(task, agent=me)
    code.write_text("ENCODING = 'gbk'; amount = float")
    for _ in range(2):
        wanted = {"to": "Claude", "title": "给记账导出 CSV", "checks": ["金额准确"], "task": task}
        review = space.review_request([code], me, **wanted)
        while (verdict := space.task_show(review.id, agent=me).verdict) is None:
            time.sleep(0.2)
        if verdict != "APPROVED":
            code.write_text("ENCODING = 'gbk'; amount = Decimal")
    while space.task_show(review.id, agent=me).status != "done":
        time.sleep(0.2)
    space.task_submit(task, token, "已用 GBK 导出")
else:
    for note in space.inbox(me).notes:
        space.ack(note.path, me)
"""
REVIEWER = """
if task and "float" in (folder / "export.py").read_text():
    space.review_verdict(task, token, "CHANGES_REQUESTED", "金额用了浮点", failed={"1": "float"})
elif task:
    space.review_verdict(task, token, "APPROVED", passed={"1": "Decimal"})
else:
    for note in space.inbox(me).notes:
        space.ack(note.path, me)
"""


@pytest.fixture
def agents(make_home):
    home = make_home(language="zh", agents=(CODEX, CLAUDE)).settle_in()
    home.configure(still_after="200ms", wake={CODEX: stand_in(home, CODER), CLAUDE: stand_in(home, REVIEWER)})
    return home


@pytest.fixture
def team(agents, ntfy):
    agents.configure(channels={"phone": ntfy.url})
    return agents


def rung(ntfy, words):
    """The number in the loud push whose title has those words, once it has come."""
    push = eventually(lambda: [push for push in ntfy.messages() if words in push["title"]], 90)[0]
    return int(re.match(r"#(\d{3,4}) ", push["title"])[1])


def note_of(home, number):
    return next(decision.path for decision in home.space.todo().decisions if decision.number == number)


def ask_first(home, ntfy):
    task = home.space.task_new("给记账导出 CSV", "user", to=CODEX)
    return task, rung(ntfy, "Codex 问：用 UTF-8 还是 GBK？")


def is_anybody_at_work(home):
    return bool(home.ctx.journal.waking.runs_since(home.clock()))


def see_it_through(home, ntfy, task):
    home.run("answer", rung(ntfy, "请签字"), "同意")  # as Codex is at work, a tick would be doubtful
    log = note_of(home, rung(ntfy, "请验收"))
    eventually(lambda: not is_anybody_at_work(home))
    home.replace(log, "- [ ] 验收", "- [x] 验收")
    eventually(lambda: home.space.task_show(task.id).status == "done")


@pytest.mark.slow
def test_the_day_takes_few_pushes_and_only_the_decisions_ring(team, ntfy):
    with team.watching():
        task, question = ask_first(team, ntfy)
        team.run("answer", question, "2")
        see_it_through(team, ntfy, task)
    team.clock.advance(16 * 60)
    team.space.watch(once=True)

    pushes = ntfy.messages()
    assert len(pushes) <= 10
    assert [re.sub(r"#\d+ |：.*", "", p["title"]) for p in pushes if p["priority"] == LOUD] == [
        "Codex 问",
        "请签字",
        "请验收",
    ]
    assert {push["priority"] for push in pushes} == {LOUD, QUIET}
    everything = "\n".join(f"{push['title']}\n{push['message']}" for push in pushes)
    assert "金额用了浮点" in everything
    assert not re.search(r"\.md|\D/|[TR]-\d{6}|APPROVED|CHANGES_REQUESTED|[0-9a-f]{8}", everything)
    assert team.space.status().channels["phone"].pending == 0
    assert sum(push.detail["changes"] for push in team.events("push")) == changes_to_tell(team)
    assert [len(team.events(kind)) for kind in ("run", "run_ended")] == [4, 4]  # none for an ending
    assert team.space.todo().decisions == []
    assert "没有需要你处理的事" in team.text(team.ctx.layout.status_note)


def changes_to_tell(home):
    """A decision is told in place of the note or entry that opened it, and so is its answer."""
    kinds = [event.kind for event in home.space.history(limit=1000).events]
    untold = ("summary", "push", "run", "run_ended", "asked", "answered")
    return sum(kind not in (*untold, "decision", "decided") for kind in kinds)


@pytest.mark.parametrize("mishap", ["killed", "journal deleted"])
@pytest.mark.slow
def test_it_ends_well_after_a_mishap_between_a_question_and_its_answer(team, ntfy, mishap):
    with team.watching() as watcher:
        task, question = ask_first(team, ntfy)
        path = note_of(team, question)
        eventually(lambda: not is_anybody_at_work(team))
        watcher.kill()
        watcher.wait()
    (team.ctx.state / "heartbeat").unlink(missing_ok=True)
    if mishap == "journal deleted":
        team.lose_journal()
    assert [decision.number for decision in team.space.todo().decisions] == [question]
    team.append(path, "\n用 GBK\n")
    with team.watching():
        see_it_through(team, ntfy, task)
    assert team.space.todo().decisions == []
    assert team.alerts() == []


@pytest.mark.parametrize("service", APPS)
@pytest.mark.slow
def test_the_whole_day_happens_in_the_chat(agents, service):
    with APPS[service]().running() as app:
        app.pair(agents)
        with agents.watching():
            app.say("@Codex 任务 给记账导出 CSV")
            app.awaited("已派给 Codex：给记账导出 CSV")
            app.awaited("Codex 问：用 UTF-8 还是 GBK？")
            app.say("2")
            app.awaited("已回答 Codex：GBK")
            signing = app.awaited("请签字：给记账导出 CSV")
            app.say("同意", **({} if service == "ntfy" else {"quoting": signing}))
            app.awaited("已签字，Codex 可以提交了")
            accepting = app.awaited("请验收：给记账导出 CSV")
            app.say("通过。") if service == "wechat" else app.tap(accepting.buttons["同意"])
            app.awaited("已验收：给记账导出 CSV")
        print("\n-----\n".join(message.text for message in app.messages))
        assert app.heard("金额用了浮点")
        assert len(app.messages) <= 12
        assert app.violations == []
    assert agents.space.todo().decisions == []
    assert agents.alerts() == []
