"""History only grows, whatever an editor saves."""

import re
import shutil

import pytest

from tests.support.decisions import tick_from_another_machine
from tests.support.home import A, B, eventually
from tests.support.needs import scaled
from tests.support.tasks import finish, headlines, log_of, statuses, submit
from tests.work.reviews.test_one_reviewer import Review
from tests.work.tasks.test_leases import refused
from vaultcollab import UsageError
from vaultcollab.work.reviews import verdict

BOARD = "Supervision Board.md"
DAY = 86400


@pytest.fixture
def task(home):
    made = home.space.task_new("work", A)
    home.told()
    return made


def test_a_claim_that_a_stale_save_erases_stands_and_is_written_again(home, task):
    buffer = home.text(log_of(task))
    token = home.space.task_claim(task.id, B).token
    home.told()
    home.write(log_of(task), f"{buffer}my remark\n")

    refused("claimed", home.space.task_claim, task.id, A)
    (message,) = home.told()
    assert "erased what Agent B had added" in message
    assert "my remark" in message
    assert "for you" not in message
    assert home.told() == []
    assert home.text(log_of(task)).count('"claimed"') == 1
    home.lose_journal()
    assert home.space.task_submit(task.id, token, "done").status == "submitted"


def test_it_counts_at_once_and_is_written_only_when_the_note_is_still(home, task):
    buffer = home.text(log_of(task))
    home.space.task_claim(task.id, B)
    home.configure(still_after="1h")
    home.write(log_of(task), buffer)
    assert statuses(home) == {task.id: "claimed"}
    assert home.text(log_of(task)) == buffer
    home.clock.advance(3601)
    home.space.inbox(A)
    assert '"claimed"' in home.text(log_of(task))


def test_the_watcher_writes_it_again_after_every_stale_save_and_says_so_once(home, task, phone):
    home.configure(channels={"phone": phone.url}, still_after="100ms")
    buffer = home.text(log_of(task))
    with home.watching():
        home.space.task_cancel(task.id, A, "not needed")
        eventually(lambda: phone.messages)
        for _ in range(3):
            home.write(log_of(task), buffer)
            eventually(lambda: "> not needed" in home.text(log_of(task)))
    home.space.watch(once=True)
    assert headlines(phone.messages) == [
        "Agent A cancelled “work”",
        "A save erased what Agent A had added to “work”",
    ]


def test_a_cancellation_stands_however_much_later(home, task):
    buffer = home.text(log_of(task))
    home.space.task_cancel(task.id, A)
    home.clock.advance(400 * DAY)
    home.told()
    home.write(log_of(task), buffer)
    refused("wrong_status", home.space.task_claim, task.id, B)


@pytest.mark.parametrize("refuse_by", ["command", "tick"])
def test_a_refused_sign_off_never_becomes_a_passing_gate(home, refuse_by):
    review = Review(home)
    review.approve()
    buffer = home.text(review.log)
    if refuse_by == "command":
        home.space.review_signoff(review.id, reject=True)
    else:
        home.replace(review.log, "[ ] Reject", "[x] Reject")
    home.told()
    home.clock.advance(30 * DAY)
    home.write(review.log, buffer.replace("[ ] Sign off", "[x] Sign off"))
    refused("not_approved", home.space.review_verify, review.id)
    home.lose_journal()
    refused("not_approved", home.space.review_verify, review.id)


@pytest.mark.parametrize("accident", ["emptied", "deleted", "renamed", "moved away"])
def test_a_log_that_goes_while_its_card_stays_comes_back(home, task, accident):
    finish(home, task.id)
    log = home.root / log_of(task)
    {
        "emptied": lambda: log.write_bytes(b""),
        "deleted": log.unlink,
        "renamed": lambda: log.rename(log.with_name("what happened.md")),
        "moved away": lambda: log.rename(home.root / "Task Queue/old log.md"),
    }[accident]()
    assert statuses(home) == {task.id: "done"}
    home.lose_journal()
    assert statuses(home) == {task.id: "done"}
    assert "> the result" in home.text(log_of(task))


def test_a_result_comes_back_word_for_word_and_is_told_once(home, task):
    home.append("Credentials.md", "server: db.example.com\n")
    result = "Deployed to db.example.com with token = get_token(request)"
    buffer = home.text(log_of(task))
    submit(home, task.id, result)
    home.told()
    home.write(log_of(task), buffer)
    assert headlines(home.told()) == ["A save erased what Agent B had added to “work”"]
    assert result in home.text(log_of(task))


@pytest.mark.parametrize("how", ["its lines", "the log"])
def test_an_entry_that_was_scrubbed_comes_back_scrubbed(home, task, how):
    buffer = home.text(log_of(task))
    submit(home, task.id, "Log in with bluemoon, or DB_PASS=hunter22")
    home.told()
    home.replace(log_of(task), "bluemoon", "the usual")
    home.told()
    (home.root / log_of(task)).unlink() if how == "the log" else home.write(log_of(task), buffer)
    home.told()
    assert "Log in with the usual, or DB_PASS=•••" in home.text(log_of(task))


def test_a_plan_comes_back_without_a_secret(home, task):
    buffer = home.text(log_of(task))
    home.space.task_plan(task.id, A, '{"add_steps": [{"id": "a", "description": "Set DB_PASS=hunter22"}]}')
    home.write(log_of(task), buffer)
    home.told()
    assert "hunter22" not in home.text(log_of(task))
    home.lose_journal()
    assert [step.description for step in home.space.task_show(task.id).steps] == ["Set DB_PASS=•••"]


def test_a_box_that_was_ticked_in_a_deleted_entry_comes_back_empty(home):
    task = home.space.task_new("work", "user")
    buffer = home.text(log_of(task))
    submit(home, task.id, "Done")
    home.told()
    home.configure(still_after="1h")
    home.write(log_of(task), home.text(log_of(task)).replace("[ ]", "[x]", 1))
    assert log_of(task) in home.unread(B)
    home.write(log_of(task), buffer)
    home.configure(still_after="0")
    home.told()
    assert home.text(log_of(task)).count("[ ]") == 2
    assert statuses(home) == {task.id: "submitted"}


def test_a_ticked_refusal_stops_a_gate_that_a_command_had_opened(home):
    review = Review(home)
    review.approve()
    home.space.review_signoff(review.id)
    home.replace(review.log, "[ ] Reject", "[x] Reject")
    refused("not_approved", home.space.review_verify, review.id)


def test_a_tick_that_has_no_effect_is_not_told_as_a_signature(home):
    review = Review(home)
    review.approve()
    home.space.review_signoff(review.id, reject=True)
    home.told()
    tick_from_another_machine(home, review.log, "Sign off")
    (message,) = home.told()
    assert "was closed already" in message
    assert "signed" not in message


def test_whoever_unticks_a_box_is_told_how_to_take_it_back(home):
    review = Review(home)
    review.approve()
    home.replace(review.log, "[ ] Sign off", "[x] Sign off")
    home.told()
    home.replace(review.log, "[x] Sign off", "[ ] Sign off")
    assert "task reopen" in "".join(home.told())


def test_deleting_a_whole_task_deletes_it(home, task):
    submit(home, task.id)
    home.told()
    shutil.rmtree((home.root / task.path).parent)
    assert headlines(home.told()) == ["Deleted task: work"]
    assert statuses(home) == {}
    assert [file.name for file in (home.root / "Task Queue").iterdir()] == ["active.json"]


def test_a_task_that_is_restored_from_a_backup_has_all_that_happened_since(home, task):
    folder = (home.root / task.path).parent
    backup = shutil.copytree(folder, home.folder / "backup")
    finish(home, task.id)
    shutil.rmtree(folder)
    home.told()
    home.clock.advance(DAY)
    shutil.copytree(backup, folder)
    assert statuses(home) == {task.id: "done"}


def test_the_entries_of_a_conflict_copy_outlive_it(home, task):
    buffer = home.text(log_of(task))
    finish(home, task.id)
    copy = log_of(task).replace(".md", ".sync-conflict-20260713-101500-ABCDEFG.md")
    home.write(copy, home.bytes(log_of(task)))
    home.write(log_of(task), buffer)
    home.lose_journal()
    assert statuses(home) == {task.id: "done"}
    (home.root / copy).unlink()
    home.told()
    home.lose_journal()
    assert statuses(home) == {task.id: "done"}


def test_two_machines_that_both_restore_an_entry_agree_and_stop(home, task, make_home):
    log, buffer = log_of(task), home.text(log_of(task))
    submit(home, task.id)
    laptop = make_home("laptop", like=home, primary=False)
    laptop.told()
    for machine in (home, laptop):
        machine.write(log, buffer)
        machine.told()
    assert home.bytes(log) == laptop.bytes(log)
    merged = home.text(log) + laptop.text(log).removeprefix(buffer)  # as a tool that keeps both sides
    for machine in (home, laptop):
        machine.write(log, merged)
        machine.told()
        assert machine.text(log) == merged
        assert statuses(machine) == {task.id: "submitted"}
    assert [event.kind for event in home.events("claimed", "submitted")] == ["claimed", "submitted"]


def test_a_formatter_that_spoils_every_copy_causes_no_loop(home, task):
    home.space.task_cancel(task.id, A)
    for _ in range(5):
        home.write(log_of(task), home.text(log_of(task)).replace('"', "”"))
        assert statuses(home) == {task.id: "cancelled"}
    assert home.text(log_of(task)).count("cancelled it") == 2


def test_a_log_that_is_read_only_is_a_problem_and_its_entries_still_count(home, task):
    buffer = home.text(log_of(task))
    token = home.space.task_claim(task.id, B).token
    home.write(log_of(task), buffer)
    (home.root / log_of(task)).chmod(0o444)
    assert statuses(home) == {task.id: "claimed"}
    assert [problem.code for problem in home.space.status().problems] == ["not_restored"]
    refused("read_only", home.space.task_submit, task.id, token, "x")
    assert home.alerts() == ["not_restored"]
    (home.root / log_of(task)).chmod(0o644)
    home.clock.advance(61)
    home.told()
    assert '"claimed"' in home.text(log_of(task))
    assert home.space.status().problems == []


class TestAPost:
    @pytest.fixture
    def before(self, home):
        text = home.text(BOARD)
        home.space.post("do not lose me", A, target="board")
        home.told()
        return text

    def test_is_written_again_until_it_has_been_read(self, home, before):
        for _ in range(3):
            home.write(BOARD, before)
            assert "do not lose me" in home.space.read(BOARD, B).text
        assert home.text(BOARD).count("do not lose me") == 1
        assert headlines(home.told()) == ["A save erased what Agent A had added to “Supervision Board”"]

    def test_that_was_read_stays_away_when_it_is_removed_twice(self, home, before):
        home.space.ack(BOARD, B)
        for expected in (1, 0):
            home.write(BOARD, before)
            home.told()
            assert home.text(BOARD).count("do not lose me") == expected

    @pytest.mark.parametrize(("read", "comes_back"), [(True, False), (False, True)])
    def test_that_is_old_may_be_tidied_away_if_it_was_read(self, home, before, read, comes_back):
        if read:
            home.space.ack(BOARD, B)
        home.clock.advance(8 * DAY)
        home.write(BOARD, before)
        home.told()
        assert ("do not lose me" in home.text(BOARD)) == comes_back

    @pytest.mark.parametrize("archive", ["Exchange Log/archive.md", "../Archive/old board.md"])
    def test_may_be_moved_into_another_note(self, home, before, archive):
        home.write(archive, home.text(BOARD).removeprefix(before))
        home.write(BOARD, before)
        home.told()
        assert home.text(BOARD) == before

    def test_comes_back_without_a_secret(self, home, before):
        home.space.post(f"use sk-{'a1' * 12} for it", A, target="board")
        home.write(BOARD, before)
        home.told()
        assert "use ••• for it" in home.text(BOARD)

    @pytest.mark.parametrize("text", ["DB_PASS=hunter22", "数据库密码是 hunter22", "log in with hunter22"])
    def test_nor_with_one_that_a_label_or_the_credentials_note_shows(self, home, before, text):
        home.append("Credentials.md", "- hunter22\n" if "log in" in text else "")
        home.space.post(text, A, target="board", title=text)
        home.write(BOARD, before)
        assert "hunter22" not in "".join(home.told()) + home.text(BOARD)
        assert text.replace("hunter22", "•••") in home.text(BOARD)

    @pytest.mark.parametrize("scrubbed", ["log in with the usual", "log in with"])
    def test_comes_back_as_it_was_last_seen(self, home, before, scrubbed):
        home.space.post("log in with bluemoon\nand deploy", A, target="board")
        home.told()
        home.replace(BOARD, "log in with bluemoon", scrubbed)
        home.append(BOARD, "\n## My own jottings\n")
        home.told()
        home.write(BOARD, before)
        assert "bluemoon" not in "".join(home.told()) + home.text(BOARD)
        assert f"{scrubbed}\nand deploy" in home.text(BOARD)
        assert "jottings" not in home.text(BOARD)

    @pytest.mark.parametrize(("target", "path"), [("letters", "To Agent B.md"), ("board", BOARD)])
    def test_of_the_persons_own_stays_away(self, home, target, path):
        before = home.text(path)
        home.space.post("drop the production table", "user", to=B, target=target)
        home.told()
        home.write(path, before)
        (message,) = home.told()
        assert "was removed unread" in message
        assert "drop the" not in message
        assert home.told() == []
        assert home.text(path) == before


@pytest.mark.slow
def test_205_posts_with_no_watcher_raise_no_alert(home):
    for number in range(scaled(205)):
        home.space.post(f"post {number}", A, target="board")
    home.told()
    assert home.alerts() == []


def test_a_post_that_would_take_the_board_past_its_limit_is_refused(home):
    home.append(BOARD, ("x" * 1023 + "\n") * (16 * 1024 - 100))
    before = home.bytes(BOARD)
    refused("note_full", home.space.post, "y" * 200_000, A, target="board")
    assert home.bytes(BOARD) == before


class TestReopening:
    @pytest.mark.parametrize("ending", ["accept", "cancel"])
    def test_is_a_new_entry(self, home, task, ending):
        submit(home, task.id)
        getattr(home.space, f"task_{ending}")(task.id, A)
        before = home.text(log_of(task))
        home.told()
        assert home.call("task", "reopen", task.id, "too soon", "--as", "user", "--json")["status"] == "open"
        assert home.text(log_of(task)).startswith(before)
        assert headlines(home.told()) == ["You opened “work” again"]
        home.lose_journal()
        assert finish(home, task.id).status == "done"

    def test_is_refused_for_what_has_not_ended(self, home, task):
        refused("wrong_status", home.space.task_reopen, task.id, A)

    def test_waits_for_the_retry_and_leaves_room_for_another(self, home, task):
        submit(home, task.id)
        retry = home.space.task_reject(task.id, A, "no").retry
        refused("retry_open", home.space.task_reopen, task.id, A)
        home.space.task_cancel(retry, A)
        home.space.task_reopen(task.id, A)
        assert submit(home, task.id).status == "submitted"
        assert home.space.task_reject(task.id, A, "no").retry == f"{task.id}-2-retry1"

    def test_of_a_typed_card(self, home):
        home.write("Task Queue/signed.md", "x\n\n---\n✅ read @2026-07-13 14:05\n")
        home.write("Task Queue/marked.md", "---\nstatus: done\n---\nx")
        assert home.space.task_reopen("signed", "user").status == "open"
        assert "“done” in the frontmatter" in refused("closed_in_card", home.space.task_reopen, "marked", A)

    def test_of_a_review_is_the_persons_and_needs_a_new_signature(self, home):
        review = Review(home)
        review.approve()
        home.replace(review.log, "[ ] Sign off", "[x] Sign off")
        refused("person_only", home.space.task_reopen, review.id, A)
        assert home.space.task_reopen(review.id, "user").verdict is None
        review.approve()
        refused("not_signed", home.space.review_verify, review.id)


class TestAResultUnderATokenThatNoLongerHolds:
    @pytest.mark.parametrize(
        "reason", ["cancelled", "released", "submitted", "reopened", "forgotten", "typed"]
    )
    def test_is_kept(self, home, task, reason):
        space, buffer = home.space, home.text(log_of(task))
        token = space.task_claim(task.id, B).token
        if reason in ("cancelled", "reopened"):
            space.task_cancel(task.id, A)
        if reason == "reopened":
            space.task_reopen(task.id, A)
            space.task_claim(task.id, A)
        if reason in ("released", "submitted"):
            (space.task_release if reason == "released" else space.task_submit)(task.id, token, "first")
        if reason == "forgotten":
            home.write(log_of(task), buffer)
            home.lose_journal()
        if reason == "typed":
            home.replace(task.path, "title:", "status: cancelled\ntitle:")
        before = statuses(home)
        error = home.call("task", "submit", task.id, "hard work", "--token", token, "--json", status=3)[
            "error"
        ]
        assert "marked as late" in error["message"]
        assert re.search("late, without the lease:.*\n  > hard work", home.text(log_of(task)))
        assert statuses(home) == before

    def test_is_kept_when_its_task_was_deleted(self, home, task):
        token = home.space.task_claim(task.id, B).token
        shutil.rmtree((home.root / task.path).parent)
        with pytest.raises(UsageError, match="marked as late"):
            home.space.task_submit(task.id, token, "hard work")
        (note,) = home.unread(A)
        assert "hard work" in home.text(note)


def test_a_lease_that_runs_out_while_the_pins_are_hashed_does_not_void_the_verdict(home, monkeypatch):
    review, real = Review(home), verdict.changed_files
    token = home.space.task_claim(review.id, B).token
    monkeypatch.setattr(verdict, "changed_files", lambda *given: home.clock.advance(3600) or real(*given))
    assert review.approve(token).status == "submitted"
    home.lose_journal()
    assert statuses(home) == {review.id: "submitted"}
