from tests.support.decisions import ask, submitted_task
from tests.support.home import A, B, C
from tests.support.tasks import finish

BOARD = "Supervision Board.md"


def status_note(home):
    return home.text(home.ctx.layout.status_note)


def test_check_answers_the_persons_questions_before_it_counts(home):
    home.space.task_claim(home.space.task_new("Write the docs", "user", to=A).id, A)
    home.space.task_claim(home.space.task_new("Export CSV", "user", to=B).id, B)
    ask(home)
    said = home.call("看看任务")
    parts = ("UTF-8 or GBK?", "Who is doing what", "Write the docs", "Stuck", "Export CSV", "Task queue")
    assert sorted(parts, key=said.index) == list(parts)


def test_needs_you_empties_as_things_are_answered(home):
    question, (_, submission) = ask(home), submitted_task(home)
    assert "> [!question]" in status_note(home)
    home.space.answer(question.number, "1")
    home.space.answer(submission.number, "yes")
    assert "> [!success] Nothing needs you." in status_note(home)


def test_a_paused_agent_is_named_once(home):
    home.space.task_new("Export CSV", "user", to=B)
    home.space.pause(B)
    assert home.call("check").count("is paused") == 1
    assert status_note(home).count("is paused") == 1


def test_init_and_doctor_say_where_the_overview_is_if_the_board_does_not_show_it(home):
    embed = "![[Agent Collaboration/Status]]"
    home.write(BOARD, "# My own board\n")
    assert embed in home.call("init", home.vault)
    assert embed in home.call("doctor")
    home.append(BOARD, embed)
    assert embed not in home.call("doctor")


def test_a_job_leaves_nothing_for_an_agent_that_had_no_part_in_it(make_home):
    home = make_home(agents=(A, B, C)).settle_in()
    finish(home, home.space.task_new("Export CSV", A, to=B).id)
    assert home.unread(C) == []


def test_what_a_command_has_shown_is_not_mail(home):
    task = home.space.task_new("Export CSV", A, to=B)
    finish(home, task.id)
    home.space.task_show(task.id, agent=B)
    assert home.unread(B) == []


def test_showing_a_typed_card_does_not_finish_it(home):
    home.write("Task Queue/export.md", "Export the books.")
    home.space.task_show("export", agent=B)
    assert home.space.task_show("export").status == "open"


def test_task_list_leads_with_what_is_unfinished_and_counts_what_is_old(home):
    old = [home.space.task_new(f"Old {number}", A).id for number in range(12)]
    for name in old:
        home.space.task_cancel(name, A)
    home.clock.advance(30 * 86400)
    home.space.task_new("Fresh", A)
    listed = home.call("task", "list")
    assert listed.index("Fresh") < listed.index("Old")
    assert listed.count("Old") < len(old)
    assert len(home.call("task", "list", "--json")["tasks"]) == len(old) + 1


def test_a_card_for_a_stranger_is_not_said_to_be_for_anyone(home):
    home.write("Task Queue/a.md", "# Export\n\nTo: Bob\n")
    assert [work.agent for work in home.space.check().work] == ["unknown addressee"]
