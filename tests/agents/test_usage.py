"""What runs cost, what they show of themselves meanwhile, and the runs that are not worth their cost."""

import pytest

from tests.support.agents import by_recipe, run_once, stand_in
from tests.support.chats import TelegramApp
from tests.support.git import Repository
from tests.support.home import A, B, eventually
from tests.support.host_output import claude_calls, claude_result, printed
from tests.support.projects import Shop
from tests.support.talk import Talk

# Each run makes two more requests.
COUNTS_ITS_CONVERSATION = f"""
Space.open().task_submit(task, token, "done")
results = {[printed([claude_result(requests=count)]) for count in (2, 4)]!r}
print(results["--resume" in sys.argv])
"""


@pytest.fixture
def spent(home):
    """A task and its retry, by a host that says what it has used, and a run by a command that does not."""
    home.configure(
        wake={B: by_recipe(home, "claude", COUNTS_ITS_CONVERSATION), A: stand_in(home, "space.ack_all(me)")}
    )
    (book := home.folder / "book").mkdir()
    home.space.project_add("book", book)
    task = home.space.task_new("Export", "user", to=B, project="book").id
    assert run_once(home)
    home.space.task_reject(task, "user", "again")
    home.space.post("Hello", "user", to=A)
    assert run_once(home) and run_once(home, A)
    return task


def figures(of):
    return of["runs"], of["input_tokens"], of["output_tokens"], of["cost_usd"]


def test_usage_counts_a_conversation_once_and_outlives_the_journal(home, spent):
    usage = home.call("usage", "--json")
    assert figures(usage["total"]) == (3, 4000, 80, 1) and usage["total"]["runs_without_tokens"] == 1
    assert figures(usage["by_agent"][A]) == (1, None, None, None)
    for group, name in (("by_agent", B), ("by_project", "book"), ("by_task", spent)):
        assert figures(usage[group][name]) == (2, 4000, 80, 1) and usage[group][name]["seconds"] > 0
    rows = [line.split() for line in home.call("usage").splitlines()]
    assert rows[1][3:] == ["≥4,000", "≥80", "≥1.00"] and ["?"] * 3 in [row[-3:] for row in rows]

    home.lose_journal()
    home.clock.advance(40 * 86400)
    home.told()
    assert home.call("usage", "--json") == usage
    assert home.space.usage(since="7d").total.runs == 0 and home.space.usage(since="41d").total.runs == 3
    assert "--since takes" in home.call("usage", "--since", "7", status=2)


def test_usage_in_a_chat(home, spent):
    with TelegramApp(home.clock).running() as app:
        talk = Talk(home, app)
        talk.turn()
        lines = talk.say("用量").splitlines()
    assert "Last 7 days: 3 runs, <1 min, ≥4.1k tokens, ≥$1.00" in lines
    assert "• Agent A: 1 run, <1 min, tokens unknown" in lines


@pytest.mark.parametrize("figure", ["1e999", "-5", '"many"', "1" + "0" * 30])
def test_a_ledger_line_that_was_edited_spoils_no_sum(home, spent, figure):
    (ledger,) = (home.root / home.ctx.layout.ledger_folder).glob("* 20*.md")
    ledger.write_bytes(
        ledger.read_bytes().replace(b'"input_tokens":2000', f'"input_tokens":{figure}'.encode(), 1)
    )
    home.lose_journal()
    assert home.space.usage().total.input_tokens == 2000


@pytest.mark.slow
def test_the_overview_says_what_a_run_is_doing_with_its_secrets_masked(home):
    home.append("Credentials.md", "\ndeploy: hunter2-hunter2\n")
    call = printed([claude_calls("Bash", command="go TOKEN hunter2-hunter2")])
    script = f"print({call!r}.replace('TOKEN', token), flush=True); time.sleep(300)"
    home.configure(wake={B: by_recipe(home, "claude", script)})
    with home.watching():
        home.space.task_new("Export", "user", to=B)
        eventually(lambda: "running go" in home.text("Status.md"))
        (work,) = home.space.check().work
        assert work.state.startswith("under 1 min, running go ")
        assert "vct" not in work.state and b"hunter2" not in home.stored()


@pytest.mark.parametrize("giver", ["user", A])
@pytest.mark.parametrize("ending", ["accept", "cancel"])
def test_an_ending_that_leaves_nothing_to_do_starts_no_run(home, giver, ending):
    home.configure(wake={agent: stand_in(home, "space.ack_all(me)") for agent in (A, B)})
    task = home.space.task_new("Export", giver, to=B).id
    home.space.task_submit(task, home.space.task_claim(task, B).token, "done")
    home.told()
    getattr(home.space, f"task_{ending}")(task, "user")
    assert not run_once(home) and not run_once(home, A)
    assert home.space.hook(B, "in a run", "tool", run="a-run") == ""
    assert "Log: Export" in home.space.hook(B, "at the desk", "tool")


@pytest.mark.parametrize("in_git", [True, False])
def test_after_a_review_only_its_requester_is_woken_and_only_to_commit(home, in_git):
    home.configure(wake={agent: stand_in(home, "space.ack_all(me)") for agent in (A, B)})
    code = (
        Repository.made_at(home.folder / "code", {"a.py": ""}) if in_git else Repository(home.folder / "code")
    )
    code.write({"a.py": "a = 1\n"})
    review = home.space.review_request([code.root / "a.py"], B, to=A, title="a").id
    home.space.review_verdict(review, home.space.task_claim(review, A).token, "APPROVED", "Fine.")
    assert not run_once(home)
    home.space.review_signoff(review, "user")
    assert (run_once(home), run_once(home, A)) == (in_git, False)


def test_the_giver_of_a_task_in_a_project_is_woken_once_when_it_has_landed(home):
    shop = Shop(home)
    home.configure(wake={A: stand_in(home, "space.ack_all(me)"), B: stand_in(home, "space.inbox(me)")})
    task = shop.give(by=A)
    assert run_once(home) and not run_once(home, A)
    shop.do(task, {"new.py": ""})
    assert not run_once(home, A)
    home.space.task_accept(task, "user")
    assert [run_once(home, agent) for agent in (B, A, A)] == [False, True, False]
