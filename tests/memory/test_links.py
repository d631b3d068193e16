"""A link on the person's own card opens its note to the agents. No agent can make one."""

import os

import pytest

from tests.support.home import A, B
from tests.support.needs import symlinks
from tests.support.tasks import submit
from vaultcollab import UsageError


@pytest.fixture(autouse=True)
def diary(home):
    (home.vault / "Private").mkdir()
    for name in ("Diary", "Other"):
        (home.vault / f"Private/{name}.md").write_text("Dear diary [[Other]]")


def is_open(home, name="Diary"):
    try:
        return "Dear diary" in home.space.read(name, B).text
    except UsageError:
        return False


@pytest.mark.parametrize(
    "text",
    [
        "[[Diary]]",
        "![[private/diary#Monday|it]]",
        "[it](../../Private/Diary.md)",
        '---\nsee: "[[Diary]]"\n---\nx',
    ],
)
def test_a_typed_card_opens_what_it_links_to_and_no_more(home, text):
    assert not is_open(home)
    home.write("Task Queue/Sum up.md", text)
    assert is_open(home) and is_open(home, "Private/Diary.md") and not is_open(home, "Other")
    assert home.space.search("dear").results == []


@pytest.mark.parametrize(
    "text", ["`[[Diary]]`", "From: Agent A\n\n[[Diary]]", "[Diary](https://x.org/Diary.md)"]
)
def test_other_cards_open_nothing(home, text):
    home.write("Task Queue/Sum up.md", text)
    home.write("Exchange Log/Note.md", "---\nfrom: user\n---\n[[Diary]]")
    assert not is_open(home)


def test_a_link_that_could_mean_two_notes_opens_neither(home):
    (home.vault / "Work").mkdir()
    (home.vault / "Work/Diary.md").write_text("Dear diary")
    home.write("Task Queue/Sum up.md", "[[Diary]]")
    assert not is_open(home, "Private/Diary") and not is_open(home, "Work/Diary")


def test_a_task_from_the_chat_names_its_linked_notes_through_a_retry(team):
    team.talk.say("@Agent B task Sum up [[Diary]]")
    read = "space.task_submit(task, token, space.read('Private/Diary.md', me).text)"
    assert team.run(B, read) and "- Private/Diary.md" in team.notice
    team.home.space.answer(team.home.space.todo().decisions[0].number, "reject shorter")
    assert team.run(B, read) and team.home.space.task_list(status="submitted").tasks


def test_a_link_in_the_persons_chat_opens_its_note_while_the_words_are_theirs(team):
    team.talk.say("Agent B, what does [[Diary]] say?")
    team.reply(B, "assert 'Dear diary' in space.read('Diary', me).text")
    assert "- Private/Diary.md" in team.notice and is_open(team.home)
    team.home.append(team.home.ctx.journal.talk.paths()[0], "\n[[Other]]\n")
    assert not is_open(team.home, "Other")


def test_an_agent_that_acts_for_the_person_opens_only_what_they_linked(team):
    team.talk.say("Agent B, sum up [[Other]]")
    script = """
made = space.task_new("[[Diary]]", me, body="[[Diary]] [\\ufeff[Diary]] [a](Private/Diary.md)")
space.task_amend(made.id, me, "![[Diary]]", title="x [[Diary]]")
space.task_new("Mine", "user", body="[[Diary]]", at="in 2 hours")
"""
    team.reply(B, script)
    assert len(team.home.space.task_list().tasks) == 2
    team.home.configure(wake={})
    team.home.ctx.journal.database.query("DELETE FROM runs")  # as when they are long past
    assert is_open(team.home, "Other") and not is_open(team.home)


def test_a_card_that_an_agent_may_have_typed_opens_nothing(team):
    team.home.space.post("Wake up", A, to=B)
    team.run(B, "(space.root / 'Task Queue/Mine.md').write_text('[[Diary]]'); time.sleep(0.1)")
    assert not is_open(team.home)


def test_nor_one_that_a_hook_has_reported(home):
    home.write("Task Queue/Mine.md", "[[Diary]]")
    home.space.hook_tool_call(A, "echo '[[Diary]]' > Mine.md")
    assert not is_open(home)


def test_a_result_opens_nothing(home):
    submit(home, home.space.task_new("Sum up", "user").id, "[[Diary]]")
    assert not is_open(home)


@symlinks
def test_no_link_of_the_file_system_leads_out_of_the_library(home):
    (shelf := home.vault / "Shelf").mkdir()
    os.symlink(home.vault / "Private", shelf / "All", target_is_directory=True)
    os.symlink(home.vault / "Private/Diary.md", shelf / "One.md")
    home.configure(library=["Shelf"])
    assert home.space.search("dear").results == []
    assert not is_open(home, "Shelf/One.md") and not is_open(home, "Shelf/All/Diary.md")
