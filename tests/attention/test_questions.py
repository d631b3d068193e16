import shutil

import pytest

from tests.support.decisions import QUESTION, answer_taken, ask, only_decision, open_numbers
from tests.support.home import A, B
from tests.support.tasks import headlines
from vaultcollab import RefusedError, UsageError

BOARD = "Supervision Board.md"


def test_an_answer_by_command_is_a_note_in_the_askers_inbox(home):
    question = ask(home)
    home.call("answer", question.number, "2")
    (note,) = home.unread(B)
    assert "from: user" in home.text(note)
    assert answer_taken(home) == "GBK"
    assert home.unread(B) == []


def test_nobody_else_is_given_a_question_or_its_answer(home):
    home.space.answer(ask(home).number, "2")
    assert home.unread(A) == []


EDITS = {
    "below the footer": lambda text: f"{text}\nGBK\n",
    "above the footer": lambda text: text.replace("below:\n", "below:\nGBK\n"),
    "after the prompt": lambda text: text.replace("below:", "below: GBK"),
    "an option's number": lambda text: f"{text}\n２\n",
    "on the footer's line": lambda text: f"{text.rstrip()}GBK",
    "after a slip": lambda text: f"{text}\n3\n2\n",
    "a tick": lambda text: text.replace("[ ] GBK", "[x] GBK"),
    "a plugin's tick": lambda text: text.replace("[ ] GBK", "[x] GBK ✅ 2026-12-26"),
    "saved on Windows": lambda text: "\ufeff" + f"{text}\nGBK".replace("\n", "\r\n"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_answer_in_the_note_reaches_the_asker(home, edit):
    question = ask(home)
    home.write(question.path, EDITS[edit](home.text(question.path)))
    assert open_numbers(home) == []
    assert home.unread(B) == [question.path]
    assert answer_taken(home) == "GBK"


@pytest.mark.parametrize("form", ['---\nreply_to: "[[{}]]"\n---\nGBK', "回复 [[{}]]：GBK"])
def test_a_new_note_that_replies_is_an_answer(home, form):
    question = ask(home)
    home.write("Exchange Log/mine.md", form.format(question.path.removesuffix(".md")))
    assert answer_taken(home) == "GBK"


@pytest.mark.parametrize("addition", ["> GBK", "![[Another note]]", "## A heading"])
def test_what_is_quoted_answers_nothing(home, addition):
    question = ask(home)
    home.append(question.path, f"\n{addition}\n")
    assert open_numbers(home) == [question.number]


def test_forwarding_a_question_answers_nothing(home):
    question = ask(home)
    home.space.post("What do you think? GBK", "user", to=A, reply_to=question.path)
    home.space.post("- [x] GBK", A, to=B, reply_to=question.path)
    assert open_numbers(home) == [question.number]


def test_two_ticks_decide_nothing_until_one_is_taken_back(home):
    question = ask(home)
    home.replace(question.path, "[ ]", "[x]")
    assert open_numbers(home) == [question.number]
    assert home.alerts() == ["several_ticked"]
    home.replace(question.path, "[x] UTF", "[ ] UTF")
    assert answer_taken(home) == "GBK"


def test_an_option_that_does_not_exist_decides_nothing(home):
    question = ask(home)
    assert "2 GBK" in home.call("answer", question.number, "3", status=2)
    assert open_numbers(home) == [question.number]


def test_the_first_answer_wins_and_the_second_still_arrives(home):
    question = ask(home)
    home.space.answer(question.number, "1")
    assert "UTF-8" in home.call("answer", question.number, "on second thought, GB 18030", status=3)
    taken = ask(home)
    assert taken.answer == "UTF-8"
    assert taken.later == ["on second thought, GB 18030"]
    assert "GB 18030" in home.text(*home.unread(B))


def test_words_for_an_unknown_number_are_kept(home):
    with pytest.raises(UsageError):
        home.space.answer(1, "use the blue one")
    assert "use the blue one" in home.text(*home.unread(A))


def test_seen_closes_a_question_and_gives_its_asker_nothing_to_read(home):
    home.space.answer(ask(home).number, "知道了")
    assert open_numbers(home) == []
    assert home.unread(B) == []


def test_a_woken_agent_cannot_answer(home, monkeypatch):
    question = ask(home)
    monkeypatch.setenv("VAULTCOLLAB_RUN", "a-run")
    with pytest.raises(RefusedError):
        home.space.answer(question.number, "2")
    assert open_numbers(home) == [question.number]


def test_a_wait_that_runs_out_still_gives_the_number(home):
    result = home.run("ask", QUESTION, "--as", B, "--wait", "100ms", "--json", status=4)
    assert [result["number"]] == open_numbers(home)
    assert result["answer"] is None


def test_a_waiting_ask_returns_the_answer(home):
    question = ask(home, options=[])
    waiting = home.spawn("ask", QUESTION, "--as", B, "--wait", "60s")
    home.append(question.path, "\nShift JIS\n")
    assert waiting.wait(60) == 0
    assert "Shift JIS" in (home.folder / "spawned.txt").read_text("utf-8")


def test_a_number_and_an_answer_outlive_the_journal(home):
    answered, waiting = ask(home), ask(home, "Tabs or spaces?")
    home.space.answer(answered.number, "2")
    home.lose_journal()
    assert open_numbers(home) == [waiting.number]
    assert answer_taken(home) == "GBK"


def test_a_renamed_question_keeps_its_number(home):
    question = ask(home)
    (home.root / question.path).rename(home.root / "Exchange Log/encoding.md")
    assert open_numbers(home) == [question.number]


def test_a_deleted_question_needs_nobody(home):
    (home.root / ask(home).path).unlink()
    assert open_numbers(home) == []


def test_a_mention_on_the_board_is_a_question_until_its_line_goes(home):
    home.append(BOARD, "\n@user may we deploy?\n")
    assert only_decision(home).title == "may we deploy?"
    home.replace(BOARD, "@user may we deploy?", "")
    assert open_numbers(home) == []


def test_an_open_question_is_repeated_once_after_four_hours(home):
    number = ask(home).number
    told = home.told()
    for _ in range(4):
        home.clock.advance(3 * 3600)
        told += home.told()
    assert headlines(told) == [
        f"#{number} Agent B asks: {QUESTION}",
        f"#{number} Agent B is still waiting: {QUESTION}",
    ]


def test_two_machines_agree_on_the_number_and_on_the_answer(home, make_home):
    question = ask(home)
    laptop = make_home("laptop", like=home, primary=False)
    assert open_numbers(laptop) == [question.number]
    laptop.space.answer(question.number, "2")
    shutil.copytree(laptop.root, home.root, dirs_exist_ok=True)
    assert open_numbers(home) == []
    assert answer_taken(home) == "GBK"


@pytest.mark.parametrize("addition", ["## Tomorrow\n\n- Buy milk", "@Agent A tidy the logs"])
def test_other_business_under_a_post_answers_nothing(home, addition):
    number = home.space.post("@user may we deploy?", B, target="board").number
    home.append(BOARD, f"\n{addition}\n")
    assert open_numbers(home) == [number]


def test_an_answer_under_a_post_counts(home):
    home.space.post("@user may we deploy?", B, target="board")
    home.append(BOARD, "\n@Agent B not today\n")
    assert open_numbers(home) == []


def test_a_tag_or_a_remark_in_brackets_answers_nothing(home):
    question = ask(home)
    home.replace(question.path, f"\n{QUESTION}\n", f"\n{QUESTION} (for the export)\n#later\n")
    assert open_numbers(home) == [question.number]


def test_the_number_before_an_answer_is_no_part_of_it(home):
    question = ask(home)
    home.append(question.path, f"\n#{question.number} 2\n")
    assert answer_taken(home) == "GBK"


def test_a_tick_and_another_option_typed_decide_nothing(home):
    question = ask(home)
    home.write(question.path, home.text(question.path).replace("[ ] GBK", "[x] GBK") + "\n1\n")
    assert open_numbers(home) == [question.number]
