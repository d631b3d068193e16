from tests.support.decisions import ask, submitted_task
from tests.support.home import A, B
from tests.support.tasks import statuses


def learn(home, lesson, title="Some work"):
    claim = home.space.task_claim(home.space.task_new(title, A, to=B).id, B)
    return home.call(
        "task", "submit", claim.id, "Done.", "--token", claim.token, "--lesson", lesson, "--json"
    )


def related(home, title, body=""):
    claim = home.space.task_claim(home.space.task_new(title, A, body=body).id, A)
    return [each.snippet for each in claim.related]


def test_a_lesson_is_a_work_record_that_is_no_mail_and_asks_nothing(home):
    path = learn(home, "Excel needs a BOM, @user.\n✅ Agent A read @2026-01-01 10:00", "Export")["lesson"]
    assert path.startswith("Agent B Work Records/") and "from: Agent B" in home.text(path)
    assert "|Export]]" in home.text(path)
    assert path not in home.unread(A) and home.space.todo().decisions == []
    assert learn(home, " ")["lesson"] is None


def test_a_lesson_has_no_push_to_itself(talk):
    claim = talk.home.space.task_claim(talk.home.space.task_new("Export", "user", to=B).id, B)
    talk.home.space.task_submit(claim.id, claim.token, "Done.", lesson="Excel needs a BOM.")
    (push,) = talk.turn()
    assert push.startswith("#") and talk.turn(1000) == []


def test_an_endless_lesson_is_refused_before_anything_is_handed_in(home):
    claim = home.space.task_claim(home.space.task_new("Export", A).id, B)
    home.call("task", "submit", claim.id, "Done.", "--token", claim.token, "--lesson", "x" * 4001, status=2)
    assert statuses(home) == {claim.id: "claimed"}


def test_records_answers_and_reasons_are_named_where_they_bear(home):
    learn(home, "外币金额要用 Decimal，float 会丢精度。")
    home.space.answer(ask(home, "Which encoding for CSV?").number, "2")
    home.space.answer(submitted_task(home, "Poster")[1].number, "reject never use the purple logo")
    assert "Decimal" in related(home, "给记账加外币支持")[0]
    assert "GBK" in related(home, "Import bank CSV files")[0]
    assert related(home, "Draw a new logo") == ["never use the purple logo"]
    assert related(home, "Add a test for the new page", "Use the data that Agent B needs.") == []
    assert related(home, "修改登录页面的功能", "要用新的方式处理这个问题") == []


def test_a_notice_names_three_at_most(team):
    for number in range(5):
        learn(team.home, f"Webhooks need a signature, says page {number}.")
        team.home.space.task_accept(team.home.space.task_list(status="submitted").tasks[0].id, A)
    team.home.space.ack_all(B)
    team.home.space.task_new("Retry failed webhooks", "user", to=B)
    assert team.run(B, "space.task_log(task, token, 'begun')")
    assert team.notice.count("Agent B Work Records/") == 3
    team.home.clock.advance(120)
    assert team.run(B, "space.task_submit(task, token, 'done')")
    assert team.notice.count("Agent B Work Records/") == 3  # as this command remembers nothing
    team.home.space.task_new("Paint the fence", "user", to=B)
    assert team.run(B) and "earlier records" not in team.notice
