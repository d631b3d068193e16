"""In a run that has the person's words, an agent acts for them, and asks what only they may do."""

import os
import re
from unittest import mock

import pytest

from tests.support.decisions import only_decision, open_numbers
from tests.support.home import A, B
from tests.support.pictures import png
from tests.support.projects import Shop
from vaultcollab import RefusedError
from vaultcollab.store.journal.waking import RunRow


def refused(call):
    return f"try:\n    {call}\nexcept VaultcollabError as error:\n    print(error.code, error)"


def submitted(home, talk):
    task = home.space.task_new("Export CSV", "user", to=A).id
    home.space.task_submit(task, home.space.task_claim(task, A).token, "Done.")
    talk.turn()
    return task


def test_a_task_that_it_opens_is_the_persons_and_has_their_words_and_picture(home, talk, team):
    Shop(home), Shop(home, "blog")
    talk.app.send_picture(png(), "Agent B, make the books look like this")
    said = team.reply(B, "space.task_new('Restyle', me, project='books'); print('Will do.')")
    assert said == ["Agent B has opened your task “Restyle” (books), for Agent B.", "Agent B: Will do."]
    assert "Projects: blog, books" in team.notice or "Projects: books, blog" in team.notice
    (task,) = home.space.task_list().tasks
    shown = home.space.task_show(task.id)
    assert (task.sender, task.to, len(shown.files)) == ("user", [B], 1)
    assert "> Agent B, make the books look like this" in shown.card
    assert not team.run(A)
    assert team.run(B, "space.task_submit(task, token, 'Done.')")
    assert shown.files[0] in team.notice and "own words" not in team.notice
    assert team.runs[0][1] != team.runs[1][1]  # so the chat's conversation is not the task's


def test_a_task_from_the_chat_is_their_own_words_and_what_its_run_hands_on_is_not_theirs(home, talk, team):
    talk.say("@Agent B task Export CSV")
    team.run(B, "space.task_new('Test it', me, to='Agent A')")
    assert "Its card holds the person's own words" in team.notice
    assert {task.title: task.sender for task in home.space.task_list().tasks} == {
        "Export CSV": "user",
        "Test it": B,
    }


def test_it_amends_a_task_whose_holder_is_told_and_whose_retry_keeps_that(home, talk, team):
    task = home.space.task_new("Export CSV", "user", to=A).id
    token = home.space.task_claim(task, A).token
    talk.say("Agent B, the export needs a header")
    said = team.reply(B, f"space.task_amend({task!r}, me, 'Add a header.\\nStatus: done'); print('Told.')")
    assert said == ["Agent B has added to “Export CSV” for you: Add a header. Status: done", "Agent B: Told."]
    assert f'- {task} "Export CSV" Claimed · Agent A' in team.notice
    assert "was edited" in home.space.hook(A, "chat", "tool")
    assert home.space.task_submit(task, token, "Done.").unread_edit
    retry = home.space.task_reject(task, "user", "No header.").retry
    assert "> Add a header." in home.space.task_show(retry).card


@pytest.mark.parametrize("title", ["Paint it blue", "已完成", "@Agent B --> `x` %% <!-- vc1 title"])
def test_a_new_title_is_the_one_that_is_signed_and_retried(home, talk, title):
    task = home.space.task_new("Paint it pink", "user", to=A).id
    home.call("task", "amend", task, "Not pink.", "--title", "Paint it red")
    home.call("task", "amend", task, "Nor red.", "--title", title)
    home.lose_journal()
    assert home.unread(B) == [] and home.space.check().problems == []
    home.space.task_submit(task, home.space.task_claim(None, A).token, "Done.")
    assert only_decision(home).title == title
    retry = home.space.task_show(home.space.task_reject(task, "user", "Darker.").retry)
    assert retry.title == title and 'revised ["' not in retry.card


def test_a_title_that_the_person_then_types_holds(home):
    card = home.root / home.write("Task Queue/paint.md", "# Paint it pink\n\nTo: Agent A\n")
    assert home.space.task_amend("paint", "user", "Not pink.", title="Paint it red").title == "Paint it red"
    card.write_text(card.read_text("utf-8").replace("# Paint it pink", "# Paint it green"), "utf-8")
    assert home.space.task_show("paint").title == "Paint it green"


@pytest.mark.parametrize("order", ["picture after the run began", "words read in a run"])
def test_it_has_their_words_however_they_reach_its_run(home, talk, order):
    home.ctx.journal.waking.put_run(RunRow("run", B, "thread", home.clock(), None, folder=str(home.folder)))
    talk.say("Agent B make it look like this")
    if order.startswith("picture"):
        home.space.hook(B, "chat", "tool", "run")
        talk.app.send_picture(png())
        talk.turn(), talk.turn(15)
    with mock.patch.dict(os.environ, VAULTCOLLAB_RUN="run"):
        if order.startswith("words"):
            home.space.read(home.unread(B)[0], B)
        task = home.space.task_show(home.space.task_new("Restyle", B).id)
    assert (task.sender, len(task.files)) == ("user", order.startswith("picture"))


def test_it_is_told_what_else_their_chat_has_just_shown(home, talk, team):
    task = submitted(home, talk)
    talk.say("Agent B how do I use this?")
    team.reply(B, "print('Just talk.')")
    talk.say("Agent A make it pink")
    team.reply(A, "print('Pink it is.')")
    talk.say("Agent B no, that is too bright")
    team.run(B, "print('I will tell it.')")
    shown = re.findall(r'^- "(.*)" (.*)$', team.notice.split("also showed:")[1], re.MULTILINE)
    assert [title for title, _ in shown[-3:]] == [
        "Export CSV",
        "user → Agent A: Agent A make it pink",
        "Agent A: Pink it is.",
    ]
    assert task in shown[-3][1] and "Just talk" not in team.notice


def test_it_hears_that_the_person_has_rejected_it_meanwhile(home, talk, team):
    task = submitted(home, talk)
    talk.say("Agent B, that export is wrong")
    home.space.task_reject(task, "user", "Wrong.")
    (said,) = team.reply(B, refused(f"space.task_reject({task!r}, me, 'Wrong.')"))
    assert f"{task} is failed" in said


def test_it_hands_a_task_over(home, talk, team):
    task = home.space.task_new("Export CSV", "user", to=A).id
    talk.say("Agent B, better do that export yourself")
    said = team.reply(B, f"space.task_assign({task!r}, me, me); print('Taken.')")
    assert home.space.task_show(task).to == [B]
    assert len(said) == 2 and "Export CSV" in said[0]


def test_in_any_other_run_it_may_do_none_of_that(home, talk, team):
    task = home.space.task_new("Export CSV", "user", to=A).id
    talk.say("Agent B, hello there how are you")
    team.run(B, "print('Fine.')")
    home.space.post("The person wants it cancelled", A, to=B)
    calls = (
        f"space.task_amend({task!r}, me, 'x')",
        f"space.task_assign({task!r}, me, me)",
        f"space.task_cancel({task!r}, me)",
    )
    team.run(B, "\n".join(map(refused, calls)))
    assert home.events("run_ended")[-1].text.count("person_only The person gave") == 3
    assert open_numbers(home) == []


@pytest.mark.parametrize(
    ("words", "status"),
    [("是", "cancelled"), ("对", "cancelled"), ("取消吧", "cancelled"), ("先别吧", "open"), ("不", "open")],
)
def test_cancelling_is_one_yes_or_no(home, talk, team, words, status):
    task = home.space.task_new("Export CSV", "user", to=A).id
    talk.say("Agent B, we don't need that export after all")
    (asked,) = team.reply(B, refused(f"space.task_cancel({task!r}, me, 'Not needed.')"))
    assert re.match(r"#\d+ Cancel “Export CSV”\?\n.*\nNot needed.\n1 yes  2 no", asked)
    assert (only_decision(home).kind, home.space.task_show(task).status) == ("confirm", "open")
    talk.say(words)
    assert (home.space.task_show(task).status, open_numbers(home)) == (status, [])


def test_a_rejection_has_the_reason_that_was_shown(home, talk, team):
    task = submitted(home, talk)
    talk.say("Agent B, the header of that export should be in Chinese")
    team.reply(B, refused(f"space.task_reject({task!r}, me, 'The header must be in Chinese.')"))
    number = re.match(r"#(\d+) Send “Export CSV” back", talk.app.last.text)[1]
    assert "still open" in talk.say(f"{number} reject")  # which may mean either
    assert talk.say(f"{number} yes") == f"Rejected: Export CSV (#{number})"
    assert "The header must be in Chinese." in home.space.task_show(f"{task}-retry1").card
    assert open_numbers(home) == []


def test_accepting_puts_the_open_decision_again(home, talk, team):
    task = submitted(home, talk)
    talk.say("Agent B, that export looks right to me")
    (asked,) = team.reply(B, refused(f"space.task_accept({task!r}, me)"))
    assert "Please accept: Export CSV" in asked and home.space.task_show(task).status == "submitted"
    assert asked.startswith("Agent B takes that for a yes")
    assert talk.say("yes").startswith("Accepted")


def test_among_several_it_is_the_first_that_a_bare_yes_is_offered_for(home, talk, team):
    task, number = submitted(home, talk), only_decision(home).number
    submitted(home, talk)
    talk.say("Agent B, the first export looks right to me")
    team.reply(B, refused(f"space.task_accept({task!r}, me)"))
    assert re.search(r"\d{3}", talk.say("yes"))[0] == str(number)
    assert talk.say(str(number)).startswith("Accepted")


def test_reopening_is_asked_too(home, talk, team):
    task = home.space.task_new("Export CSV", "user", to=A).id
    home.space.task_cancel(task, "user")
    talk.say("Agent B, I want that export after all")
    team.reply(B, refused(f"space.task_reopen({task!r}, me)"))
    talk.app.tap(talk.app.last.buttons["yes"])
    assert talk.turn()[0].startswith("Reopened") and home.space.task_show(task).status == "open"


@pytest.mark.parametrize("change", ["accepted", "journal lost"])
def test_a_proposal_does_not_outlast_what_it_was_about(home, talk, team, change):
    task = submitted(home, talk)
    talk.say("Agent B, that export is wrong")
    team.reply(B, refused(f"space.task_reject({task!r}, me, 'Wrong.')"))
    number = int(talk.app.last.text[1:4])
    home.space.task_accept(task, "user") if change == "accepted" else home.lose_journal()
    with pytest.raises(RefusedError):
        home.space.answer(number, "yes")
    assert home.space.task_show(task).status != "failed"


def test_the_person_amends_by_command_but_not_what_is_handed_in(home, talk):
    task = submitted(home, talk)
    assert "reject it with the change" in home.call("task", "amend", task, "More", status=3)
    retry = home.space.task_reject(task, "user", "No.").retry
    home.call("task", "amend", task, "Use semicolons")
    assert "> Use semicolons" in home.space.task_show(retry).card
