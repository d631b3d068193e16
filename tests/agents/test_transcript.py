import json
import random

import pytest

from tests.support import host_output
from tests.support.host_output import GOOD_RUNS, REPLY, claude_calls, claude_result, claude_says, printed
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.events import Progress
from vaultcollab.agents.transcript import Transcript
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import Activity
from vaultcollab.work.tasks.envelope import has_envelope

NOISE = [
    "Update available!",
    '{"type": "a_new_event", "text": "You have hit your usage limit"}',
    '{"type": "assistant", "message": {"content": [{"type": "te',
    '{"type": ["result"]}',
    "[1, 2",
    "[" * 5000,
    "",
]


def heard(host, output, errors="", piece=65536):
    transcript, data = Transcript(HOSTS[host]), output.encode("utf-8", "surrogatepass")
    for start in range(0, len(data), piece):
        transcript.add_output(data[start : start + piece])
    transcript.add_errors(errors.encode())
    transcript.close()
    return transcript


@pytest.mark.parametrize("host", GOOD_RUNS)
def test_a_good_run_gives_the_same_however_it_arrives(host):
    lines, chance = GOOD_RUNS[host], random.Random(25)
    noisy = [each for line in lines for each in (*chance.sample(NOISE, 4), line)] + NOISE
    for output in (printed(lines), "\ufeff" + printed(lines).replace("\n", "\r\n").strip(), printed(noisy)):
        for piece in (1, 7, 65536):
            said = heard(host, output, piece=piece)
            assert (said.reply, said.error, said.has_ended) == (REPLY, None, True)
            assert said.spending(Spending())[0] == (2000, 40, 0.5 if host == "claude" else None)
            if host != "openclaw":
                assert (said.conversation, said.progress) == ("c-1", Progress(Activity.EDITING, "export.py"))


def damaged(value, chance):
    if chance.random() < 0.15:
        return chance.choice([None, True, -1, 1e400, 10**30, "\ud800", [], {}, [None], {"type": {}}])
    if isinstance(value, dict):
        return {key: damaged(inner, chance) for key, inner in value.items()}
    return [damaged(inner, chance) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("host", GOOD_RUNS)
def test_fields_of_the_wrong_shape_are_passed_over(host):
    chance = random.Random(host)
    lines = [json.loads(each) if isinstance(each, str) else each for each in GOOD_RUNS[host]]
    for _ in range(300):
        said = heard(
            host, printed([damaged(line, chance) for line in (*lines, *host_output.claude_limit(1))])
        )
        assert "\ud800" not in said.reply + said.errors
        assert all(figure is None or 0 <= figure < 1e13 for figure in said.spending(Spending())[0])


@pytest.mark.parametrize("host", GOOD_RUNS)
def test_output_that_is_cut_off_keeps_the_reply(host):
    output = printed(GOOD_RUNS[host])
    for end in range(output.rindex("step_done") + len("step_done"), len(output), 5):
        assert "step_done" in heard(host, output[:end]).reply


@pytest.mark.parametrize("host", GOOD_RUNS)
def test_output_that_is_not_json_is_the_reply(host):
    assert heard(host, REPLY).reply == REPLY


@pytest.mark.parametrize("padding", range(7))
def test_a_huge_line_keeps_its_end_and_its_figures(padding):
    reply = "x" * padding + '汉 "\\\n' * 200_000 + "y" * padding + REPLY
    said = heard("claude", printed([claude_result(reply)]))
    assert has_envelope(said.reply) and len(said.reply) < 200_000
    assert said.spending(Spending())[0] == (2000, 40, 0.5)


def test_a_resumed_conversation_counts_only_what_it_has_gained():
    said = heard("claude", printed([claude_result(requests=5)]))
    assert said.spending(Spending(2000, 40, 0.5)) == ((3000, 60, 0.75), (5000, 100, 1.25))
    assert said.spending(Spending(9000, 90, 9))[0] == (5000, 100, 1.25)  # it has begun to count anew
    assert heard("gemini", printed(GOOD_RUNS["gemini"])).spending(Spending(1000, 20))[0] == (2000, 40, None)


def test_a_run_that_is_ended_early_counts_each_request_once():
    lines = [
        line for n in range(150) for line in (claude_says("So:", f"m{n}"), claude_calls("Read", f"m{n}"))
    ]
    assert heard("claude", printed(lines)).spending(Spending()) == ((150_000, 3000, None),) * 2
    assert heard("codex", printed(GOOD_RUNS["codex"][:-1])).spending(Spending(5, 5))[0] == Spending()


def test_a_limit_that_the_run_gets_past_is_none():
    said = heard("claude", printed([host_output.claude_limit(1)[0], *GOOD_RUNS["claude"]]))
    assert said.error is None


def test_how_long_a_host_may_be_silent():
    working, lines = claude_calls("run_shell_command", command="npm test"), GOOD_RUNS["opencode"]
    assert heard("qwen", printed([working])).patience > 86400
    assert heard("qwen", printed([working, {"type": "user"}])).patience == 600
    assert heard("claude", printed([working, {"type": "user"}])).patience > 86400
    assert heard("opencode", printed(lines)).patience == 10
    assert heard("opencode", printed([*lines[:2], lines[-1]])).patience > 86400  # "stop" after a tool call
    log = 'level=ERROR message="stream error" session.id=ses_1 small={} error.error="AI_APICallError: {}"\n'
    assert heard("opencode", "", log.format("false", "Usage limit reached")).patience == 10
    assert heard("opencode", "", log.format("true", "Usage limit reached")).patience == 600
    assert heard("opencode", "", log.format("false", "ECONNRESET")).patience == 600


def test_an_error_that_the_run_went_on_after_is_not_among_its_last():
    said = Transcript(HOSTS["gemini"])
    said.add_errors(b"Attempt 1 failed with status 503.\n")
    assert "503" in said.last_errors
    said.add_output(printed(GOOD_RUNS["gemini"][:4]).encode())
    assert said.last_errors == "" and "503" in said.errors
