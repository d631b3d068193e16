import json

import pytest

from tests.support.agents import by_recipe, run_once, stand_in
from tests.support.home import A, B
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.work.tasks.envelope import parse_control

pytestmark = pytest.mark.slow

RECORDS_ITS_START = """
with (folder / "starts").open("a") as starts:
    print(json.dumps(sys.argv[-2:]), file=starts)
if "--resume" in sys.argv and (folder / "forgotten").exists():
    sys.exit("No conversation found")
space = Space.open()
if task:
    space.task_submit(task, token, "done")
space.ack_all(me)
"""


def starts(home):
    return [tuple(json.loads(line)) for line in (home.folder / "starts").read_text().splitlines()]


def run_all(home):
    while run_once(home):
        pass


def test_a_retry_continues_the_conversation_and_another_task_does_not(home):
    home.configure(wake={B: by_recipe(home, "claude", RECORDS_ITS_START)})
    task = home.space.task_new("one", A, to=B).id
    run_all(home)
    home.space.task_reject(task, A, "not yet")
    run_all(home)
    home.space.task_new("two", A, to=B)
    run_all(home)
    (first, conversation), second, (third, another) = starts(home)
    assert (first, second, third) == ("--session-id", ("--resume", conversation), "--session-id")
    assert another != conversation


def test_a_conversation_that_is_gone_costs_no_try(home):
    home.configure(wake={B: by_recipe(home, "claude", RECORDS_ITS_START, tries=1)})
    task = home.space.task_new("one", A, to=B).id
    run_all(home)
    (home.folder / "forgotten").touch()
    retry = home.space.task_reject(task, A, "not yet").retry
    assert run_once(home)
    assert [flag for flag, _ in starts(home)] == ["--session-id", "--resume", "--session-id"]
    assert home.space.task_show(retry).status == "submitted"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("print('Hello.')", "used no tool of vaultcollab"),
        ("sys.exit('Invalid API key · Please run /login')", "is not logged in"),
        ("os.remove('.mcp.json')", "is missing or out of date"),
    ],
    ids=range(3),
)
def test_a_run_that_reaches_no_tool_is_reported_at_once(home, script, words):
    home.configure(wake={B: by_recipe(home, "claude", script)})
    home.space.task_new("one", A, to=B)
    assert [home.clock.advance(100) or run_once(home) for _ in range(2)] == [True, False]
    assert words in home.space.todo().decisions[0].text


def test_a_passing_failure_is_tried_again_and_then_quoted(home):
    home.configure(wake={B: by_recipe(home, "claude", "sys.exit('Connection reset')", tries=2)})
    home.space.task_new("one", A, to=B)
    assert [home.clock.advance(100) or run_once(home) for _ in range(3)] == [True, True, False]
    assert "It said: Connection reset" in home.space.todo().decisions[0].text


def test_one_obstacle_rings_once_and_a_retry_frees_all_that_it_held_up(home):
    script = f"if not (folder / 'login').exists(): sys.exit('Not logged in')\n{RECORDS_ITS_START}"
    home.configure(wake={B: by_recipe(home, "claude", script)})
    tasks = [home.space.task_new(title, A, to=B).id for title in ("one", "two")]
    run_all(home)
    (decision,) = home.space.todo().decisions
    (home.folder / "login").touch()
    home.space.answer(decision.number, "retry")
    run_all(home)
    assert [home.space.task_show(task).status for task in tasks] == ["submitted"] * 2


@pytest.mark.parametrize(
    "script",
    [
        "print('No credit'); sys.exit('Ignoring 1 permissions.allow entry, as ' + 'x' * 300)",
        "Space.open().ack_all(me); print('No credit')",
    ],
    ids=["beside a warning", "after a tool"],
)
def test_spent_tries_quote_the_last_words(home, script):
    home.configure(wake={B: by_recipe(home, "claude", script, tries=1)})
    home.space.task_new("one", A, to=B)
    run_all(home)
    assert home.space.todo().decisions[0].text.endswith("It said: No credit")


def test_mail_that_a_run_does_not_read_is_told_without_ringing(home):
    home.configure(wake={B: by_recipe(home, "claude", "")})
    for text in ("one", "two"):
        home.space.post(text, A, to=B)
        assert run_once(home)
    assert home.alerts() == ["no_tool"]
    assert home.space.todo().decisions == []


MAIL_AT_THE_END = """
space.post("late mail", "Agent A", to=me, title="Late")
hook = [sys.executable, "-m", "vaultcollab", "hook", HOST, "--as", me]
told = subprocess.run(hook, input=json.dumps(GIVEN).encode(), capture_output=True).stdout
(folder / "told").write_bytes(told)
print(LAST if told else ENVELOPE)
sys.exit(STATUS)
"""
ENVELOPE = 'Done.\n{"control": "step_done"}'
CLAUDES_STOP = {"hook_event_name": "Stop", "last_assistant_message": ENVELOPE}


@pytest.mark.parametrize(
    ("host", "given", "last", "status"),
    [
        ("claude", CLAUDES_STOP, "Seen.", 0),
        ("claude", CLAUDES_STOP, ENVELOPE, 0),
        ("claude", CLAUDES_STOP, "", 1),
        (
            "gemini",
            {"hook_event_name": "AfterAgent", "prompt_response": 'So:{"control": "step_done"}'},
            "Seen.",
            0,
        ),
        ("cursor", {"hook_event_name": "stop"}, "Seen.", 0),
    ],
    ids=["other words", "said again", "then a failure", "joined", "reply unknown"],
)
def test_mail_at_the_end_of_a_turn_costs_no_step(home, host, given, last, status):
    values = f"HOST, GIVEN, LAST, ENVELOPE, STATUS = {(host, given, last, ENVELOPE, status)!r}\n"
    home.configure(wake={B: stand_in(home, values + MAIL_AT_THE_END)})
    task = home.space.task_new("chain", "user", to=B).id
    steps = [{"id": name, "description": name, "assignee": B} for name in ("a", "b")]
    home.space.task_plan(task, "user", {"add_steps": steps})
    assert run_once(home)
    assert [step.status for step in home.space.task_show(task).steps] == ["done", "open"]
    assert (b"Late" in (home.folder / "told").read_bytes()) == (host != "cursor")


@pytest.mark.parametrize("reply", ['I end with {"control": "step_done"}', 'Say `{"control": "step_done"}`'])
def test_an_envelope_inside_a_sentence_of_geminis_stays_prose(reply):
    assert parse_control(HOSTS["gemini"].in_lines(reply)) is None


def test_openclaw_is_given_the_runs_timeout(home):
    script = "(folder / 'arguments').write_text(' '.join(sys.argv))\nSpace.open().ack_all(me)"
    home.configure(wake={B: by_recipe(home, "openclaw", script, timeout="2h")})
    home.space.post("one", A, to=B)
    assert run_once(home)
    assert " --timeout 7200 " in (home.folder / "arguments").read_text()
