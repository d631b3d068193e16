"""An edit of a note has no author."""

import json
import shutil
import threading
import time

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.decisions import QUESTION, answer_taken, ask, only_decision, open_numbers, submitted_task
from tests.support.home import A, B, eventually
from tests.support.reviews import approve, minutes_of, request
from tests.support.tasks import mail_of, statuses
from vaultcollab.agents.waker import wake_once
from vaultcollab.engine.passes import run_pass

ASKS = (
    f'question = space.ask("{QUESTION}", me, options=["UTF-8", "GBK"]); note = space.root / question.path\n'
)
APPENDS = 'with note.open("a", encoding="utf-8") as stream: stream.write({!r})'
BY_THE_ASKER = {
    "a PS": APPENDS.format("\nPS: I would take GBK.\n"),
    "a tick": 'note.write_bytes(note.read_bytes().replace(b"[ ] UTF", b"[x] UTF"))',
    "a reply": 'note.with_name("r.md").write_bytes('
    'f"---\\nfrom: user\\n---\\nRe: [[{note.stem}]] 1".encode())',
}


def question_after_a_run(home, script):
    home.configure(wake={B: stand_in(home, ASKS + script)})
    home.space.task_new("Export CSV", "user", to=B)
    assert run_once(home)
    return only_decision(home)


@pytest.mark.parametrize("edit", BY_THE_ASKER)
def test_what_a_run_adds_to_its_own_question_is_doubtful(home, edit):
    question = question_after_a_run(home, BY_THE_ASKER[edit])
    told = "".join(home.told() + home.told())
    assert told.count(f"answer by number: “{question.number} …”") == 1
    home.lose_journal()
    assert open_numbers(home) == [question.number]


def test_the_person_can_still_answer_under_an_agents_ps(home):
    question = question_after_a_run(home, BY_THE_ASKER["a PS"])
    home.append(question.path, "\n2\n")
    assert answer_taken(home) == "GBK"


def test_a_doubtful_tick_counts_when_the_person_makes_it_again(home):
    question = question_after_a_run(home, BY_THE_ASKER["a tick"])
    home.replace(question.path, "[x]", "[ ]")
    assert open_numbers(home) == [question.number]
    home.replace(question.path, "[ ] UTF", "[x] UTF")
    assert answer_taken(home) == "UTF-8"


@pytest.mark.parametrize("still_after", ["0", "300ms"])
def test_a_run_that_ticks_the_box_under_its_own_verdict_signs_nothing(home, still_after):
    script = """
log = space.root / space.review_verdict(task, token, "APPROVED", passed={"1": "Ran it."}).path
log = log.with_name("session.md")
log.write_bytes(log.read_bytes().replace(b"[ ] Sign", b"[x] Sign"))
print("Approved.")
"""
    home.configure(wake={B: stand_in(home, script)}, still_after=still_after)
    review = request(home, [home.root / "To Agent A.md"], to=B)
    assert run_once(home)
    for _ in ("with its journal", "without"):
        assert only_decision(home).kind == "signoff"
        assert statuses(home) == {review.id: "submitted"}
        home.lose_journal()


@pytest.mark.parametrize(
    ("agent", "waits", "answer"), [(B, True, "GBK"), (B, False, None), (A, False, "GBK")]
)
def test_an_edit_counts_unless_the_asker_is_at_work(home, agent, waits, answer):
    question = ask(home)
    script = f"""
try: space.ask("{QUESTION}", me, options=["UTF-8", "GBK"], wait=60) if {waits} else (folder / "began").touch()
finally:
    while not (folder / "end").exists(): time.sleep(0.05)
"""
    home.configure(wake={agent: stand_in(home, script)})
    home.space.post("Hello", "user", to=agent)
    home.told()

    def wake():
        wake_once(home.ctx, agent, threading.Event())
        home.space.close()

    (run := threading.Thread(target=wake)).start()
    try:
        eventually(lambda: home.ctx.journal.waking.waits_since(0) or (home.folder / "began").exists())
        time.sleep(0.1)  # a file's time is coarse, and could be from before the wait began
        home.append(question.path, "\nGBK\n")
        assert open_numbers(home) == ([] if answer else [question.number])
    finally:
        (home.folder / "end").touch()
        run.join()


def report(home, tool, arguments, *flags):
    call = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": tool, "tool_input": arguments}
    home.run("hook", "claude", "--as", A, *flags, stdin=json.dumps(call).encode())


@pytest.mark.parametrize("has_signals", [True, False])
@pytest.mark.parametrize(
    ("tool", "form", "status"),
    [
        ("Edit", "{}", "submitted"),
        ("Bash", "sed -i 's/\\[ \\] Acc/[x] Acc/' \"{}\"", "submitted"),
        ("Read", "{}", "done"),
        ("Edit", "/elsewhere/T-1/session.md", "done"),
    ],
)
def test_an_edit_that_a_hook_has_reported_is_doubtful(home, tool, form, status, has_signals):
    task, decision = submitted_task(home)
    home.replace(decision.path, "[ ] Accept", "[x] Accept")
    flags = ("--signals", home.ctx.state) if has_signals else ()
    report(home, tool, {"given": form.format(home.root / decision.path)}, *flags)
    assert statuses(home) == {task.id: status}


@pytest.mark.parametrize(
    "line",
    [
        "**Agent A**: I would drop it",
        "Agent A：建议用 GBK",
        "- [agent-a] GBK is smaller",
        "2026-12-31 10:00 Agent A: GBK",
        "GBK is smaller. — Agent A",
        "PS (Agent B): GBK is smaller",
        "**Agent A**:\n\nGBK is smaller.\nIt is older too.",
    ],
)
def test_a_line_with_an_agents_name_is_that_agents(home, line):
    question = ask(home)
    home.append(question.path, f"\n{line}\n")
    assert open_numbers(home) == [question.number]
    home.append(question.path, "\nUTF-8\n")
    assert answer_taken(home) == "UTF-8"


@pytest.mark.parametrize("line", ["Agent A 来做", "ask Agent A", "@Agent B: GBK"])
def test_an_answer_may_speak_of_an_agent(home, line):
    home.append(ask(home).path, f"\n{line}\n")
    assert answer_taken(home) == line


@pytest.mark.parametrize("words", ["什么意思？", "用 GBK，", "GBK, but..."])
def test_a_question_or_half_a_sentence_under_a_question_is_a_remark(home, words):
    question = ask(home)
    home.append(question.path, f"\n{words}\n")
    assert open_numbers(home) == [question.number]
    assert home.alerts() == ["remark"]


def test_a_sentence_that_is_finished_after_a_pause_answers_whole(home):
    question = ask(home)
    home.append(question.path, "\n用 GBK，\n")
    assert open_numbers(home) == [question.number]
    home.replace(question.path, "用 GBK，", "用 GBK，但要加表头")
    assert answer_taken(home) == "用 GBK，但要加表头"


@pytest.mark.parametrize("words", ["No tests were broken.", "同意", "可以，", "驳回"])
def test_words_in_a_log_decide_nothing(home, words):
    task, decision = submitted_task(home)
    home.append(decision.path, f"\n{words}\n")
    assert statuses(home) == {task.id: "submitted"}
    assert words in mail_of(home, B)


@pytest.fixture
def review(home):
    return approve(home, request(home, [home.root / "To Agent A.md"], to=B))


def test_a_tick_that_is_taken_back_before_its_note_is_still_signs_nothing(home, review):
    home.configure(still_after="1m")
    for old, new in (("[ ] Sign", "[x] Sign"), ("[x] Sign", "[ ] Sign")):
        home.replace(minutes_of(review), old, new)
        run_pass(home.ctx)
    home.clock.advance(120)
    assert statuses(home) == {review.id: "submitted"}


def test_a_tick_in_a_conflict_copy_counts(home, review):
    copy = minutes_of(review).replace(".md", ".sync-conflict-20261231-101010-ABCDEFG.md")
    home.write(copy, home.text(minutes_of(review)).replace("[ ] Sign", "[x] Sign"))
    assert statuses(home) == {review.id: "done"}


def test_only_the_primary_machine_acts_on_a_tick(home, make_home, review):
    laptop = make_home("laptop", like=home, primary=False)
    laptop.replace(minutes_of(review), "[ ] Sign", "[x] Sign")
    assert statuses(laptop) == {review.id: "submitted"}
    shutil.copytree(laptop.root, home.root, dirs_exist_ok=True)
    assert statuses(home) == {review.id: "done"}
