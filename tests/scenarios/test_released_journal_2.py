"""What the release with journal 2 stored of decisions, pauses, meetings and chats opens whole."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest

from tests.support import released
from tests.support.chats import TelegramApp
from tests.support.decisions import QUESTION, answer_taken, open_numbers
from tests.support.home import A, B, C
from tests.support.reviews import minutes_of, vote
from tests.support.tasks import log_of, statuses

pytestmark = pytest.mark.skipif(
    not released.is_in_history(released.JOURNAL_2), reason="the released commit needs git and its history"
)

# It runs the commands that it is given in one process, which is much quicker than one for each.
COMMANDS = """
import io, json, sys
from contextlib import redirect_stdout
import vaultcollab
from vaultcollab.doors.cli import run
print(json.dumps(vaultcollab.__file__), flush=True)
for line in sys.stdin:
    with redirect_stdout(output := io.TextIOWrapper(io.BytesIO(), "utf-8")):
        status = run([*json.loads(line), "--json"])
    output.seek(0)
    print(json.dumps([status, json.load(output)]), flush=True)
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released.install(released.JOURNAL_2, tmp_path_factory.mktemp("release"))


@pytest.fixture
def home(make_home):
    return make_home(agents=(A, B, C))


@pytest.fixture
def environment(release):
    return {**os.environ, "PYTHONPATH": os.pathsep.join([str(release), os.environ["PYTHONPATH"]])}


@pytest.fixture
def old(home, release, environment):
    """Runs a command of the release."""
    python, *_ = command = home.command()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-P", "-c", COMMANDS], env=environment, **pipes) as process:
        assert json.loads(process.stdout.readline()).startswith(str(release))

        def run(*arguments):
            print(json.dumps([*command[4:], *map(str, arguments)]), file=process.stdin, flush=True)
            status, answer = json.loads(process.stdout.readline())
            assert status == 0, answer
            return SimpleNamespace(**answer)

        yield run


def pair_under_the_release(home, environment, app):
    command = home.command("pair", "telegram", "--token", app.token, "--server", app.server, "--json")
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as pairing:
        app.accept(SimpleNamespace(**json.loads(pairing.stdout.readline())))
        pairing.communicate()
    assert pairing.returncode == 0
    home.reopen()


def meeting_with_one_vote(home, old):
    (code := home.folder / "export.py").write_bytes(b"x = 1\n")
    wish = ("--to", B, "--to", C, "--title", "Export", "--check", "Totals are exact")
    meeting = old("review", "request", code, "--as", A, *wish)
    card = old("task", "claim", meeting.id, "--as", B)
    old("review", "verdict", card.id, "APPROVED", "--pass", 1, "Ran it.", "--token", card.token)
    return meeting


@pytest.mark.slow
def test_a_question_a_pause_a_meeting_and_a_chat_go_on_where_they_were(home, old, environment):
    with TelegramApp().running() as app:
        app.hold = 0
        old("watch", "--once")
        pair_under_the_release(home, environment, app)
        meeting = meeting_with_one_vote(home, old)
        app.say("pause Agent A")
        question = old("ask", QUESTION, "--option", "UTF-8", "--option", "GBK", "--as", B)
        old("watch", "--once")
        (push,), sent = app.heard(QUESTION), len(app.messages)

        home.space.watch(once=True)
        assert len(app.messages) == sent
        assert open_numbers(home) == [question.number]
        assert home.space.check().paused == [A]

        app.say("2", quoting=push)
        app.say("resume")
        home.space.watch(once=True)
        assert answer_taken(home) == "GBK"
        assert home.space.check().paused == []

        vote(home, meeting, C)
        home.replace(minutes_of(meeting), "[ ] Sign off", "[x] Sign off")
        assert home.space.review_verify(meeting.id).status == "done"
    assert app.violations == []


def test_a_question_a_pause_and_a_meeting_open_without_the_journal(home, old):
    meeting = meeting_with_one_vote(home, old)
    question = old("ask", QUESTION, "--as", B)
    old("pause", A)
    home.lose_journal()
    assert open_numbers(home) == [question.number]
    assert home.space.check().paused == [A]
    assert [card.status for card in home.space.task_show(meeting.id).cards] == ["done", "open"]


def handed_in(old, title):
    task = old("task", "new", title, "--as", "user", "--to", B)
    old("task", "submit", task.id, "done", "--token", old("task", "claim", task.id, "--as", B).token)
    return task


def test_what_was_decided_under_its_rules_keeps_its_outcome(home, old):
    old("task", "accept", handed_in(old, "Accepted by an agent").id, "--as", A)
    home.append(log_of(handed_in(old, "Accepted in typed words")), "\nok\n")
    home.append(log_of(handed_in(old, "Rejected in typed words")), "\nNo tests were broken.\n")
    card = home.write("Task Queue/closed by its holder.md", "Export it.\n")
    old("task", "claim", card, "--as", B)
    home.write(card, "Status: done\n\nExport it.\n")
    home.write("Task Queue/called off.md", "Status: cancelled\n\nImport it.\n")
    review = old("review", "request", home.root / "To Agent A.md", "--as", A, "--to", B, "--title", "Ticked")
    old(
        "review",
        "verdict",
        review.id,
        "APPROVED",
        "--token",
        old("task", "claim", review.id, "--as", B).token,
    )
    home.replace(log_of(review), "[ ] Sign off", "[x] Sign off")
    home.append(old("ask", QUESTION, "--as", B).path, "\nWhich do you mean?\n")
    old("watch", "--once")
    before = {task["id"]: task["status"] for task in old("task", "list").tasks}
    assert sorted(before.values()) == ["cancelled", "done", "done", "done", "done", "failed", "open"]

    assert home.told() == []
    for _ in ("with its journal", "without"):
        assert statuses(home) == before
        assert open_numbers(home) == []
        home.lose_journal()


@pytest.mark.slow
def test_a_rule_on_a_card_from_before_the_upgrade_waits_for_a_yes(home, old):
    old("watch", "--once")
    home.write("Task Queue/seen.md", "# Seen\n\nTo: Agent B\nRepeat: every hour\n")
    old("watch", "--once")
    home.write("Task Queue/unseen.md", "# Unseen\n\nTo: Agent B\nRepeat: every hour\n")
    assert [each.state for each in home.space.schedule_list().schedules] == ["unconfirmed"] * 2
    assert len(open_numbers(home)) == 2
