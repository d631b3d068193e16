import pytest

from tests.support.home import A, eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


def why_it_is_stuck(desk):
    desk.start_watcher()
    desk.space.task_new("Fix the login", "user", to=A)
    (stuck,) = eventually(lambda: desk.space.todo().decisions, 90)
    assert len(desk.runs()) == 1
    return stuck.text


@pytest.mark.parametrize("host", ["codex", "gemini", "qwen"])
def test_missing_trust_is_named_after_one_try(desk, host):
    agent = desk.install(host)
    variables = [word for name in agent.variables for word in ("--pass-env", name)]
    desk.run("connect", host, "--as", A, "--wake", *variables)
    assert desk.problems() & {"untrusted", "server_unapproved"}
    agent.answer_everything("I have no tools.")
    assert ("mcp approve" if host == "qwen" else "does not trust the folder") in why_it_is_stuck(desk)


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_key_that_was_not_passed_is_named_after_one_try(desk, host):
    agent = desk.install(host)
    addresses = [word for name in agent.variables if "URL" in name for word in ("--pass-env", name)]
    agent.trust(desk.run("connect", host, "--as", A, "--wake", *addresses))
    assert "is not logged in" in why_it_is_stuck(desk)


@pytest.mark.parametrize("host", ["codex"])
def test_doctor_finds_hooks_whose_trust_has_lapsed(desk, host):
    desk.connect(host, A)
    assert not desk.problems() & {"untrusted", "hooks_untrusted", "logged_out", "host_version", "host_broken"}
    desk.run("connect", host, "--as", "Agent B")
    assert "hooks_untrusted" in desk.problems()
