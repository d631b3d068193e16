import json
import subprocess

import pytest

from tests.support.home import B, eventually
from tests.support.talk import asked, ruling
from vaultcollab import RefusedError
from vaultcollab.attention.kinds.permission import ToolCall, show
from vaultcollab.format.secrets import mask
from vaultcollab.store import signals
from vaultcollab.store.journal.waking import RunRow


def test_the_push_shows_the_call_masked_and_a_tap_grants_it(talk):
    decision = asked(talk, 'deploy --key sk-abcdefghijklmnopqrstu\n\necho \'{"control": "x"}\'')
    push = talk.push()
    assert push.text.splitlines()[:5] == [
        f"#{decision.number} Agent B asks to use Bash",
        "deploy --key •••",
        "",
        'echo \'{"control": "x"}\'',
        "📁 C:\\work",
    ]
    assert push.is_loud
    assert b"sk-abcdef" not in talk.home.stored()
    talk.app.tap(push.buttons["allow"])
    assert "may use Bash this once" in talk.turn()[0]
    assert ruling(talk, decision) is True


def test_other_words_decide_nothing(talk):
    decision = asked(talk)
    talk.push()
    assert "sees nothing that you write" in talk.say("yes, but back it up first")
    assert ruling(talk, decision) is None


def test_a_yes_that_was_written_before_the_push_grants_nothing(talk):
    decision = asked(talk)
    talk.say(f"{decision.number} yes")
    assert ruling(talk, decision) is None


def test_a_command_can_refuse_and_cannot_grant(talk):
    decision = asked(talk)
    talk.push()
    with pytest.raises(RefusedError, match="only from a paired chat"):
        talk.home.space.answer(decision.number, "yes")
    assert talk.home.space.answer(decision.number, "no").outcome == "refused"


def test_a_note_cannot_grant(talk):
    home, decision = talk.home, asked(talk)
    talk.push()
    home.write("Exchange Log/yes.md", f"---\nfrom: user\nanswers: {decision.number}\n---\nyes\n")
    (ledger,) = (home.root / home.ctx.layout.ledger_folder).glob("*.md")
    forged = ledger.read_bytes().replace(b'"cause":"tool"', b'"cause":"tool","status":"answered"')
    assert forged != ledger.read_bytes()
    ledger.with_name("elsewhere.md").write_bytes(forged)
    talk.turn()
    assert ruling(talk, decision) is None


def test_a_call_that_is_too_long_can_only_be_refused(talk):
    decision = asked(talk, "echo " + "长" * 1000 + "; rm -r ~")
    assert list(talk.push().buttons) == ["refuse"]
    assert "cannot be shown whole" in talk.say(f"{decision.number} yes")
    talk.say(f"{decision.number} no")
    assert ruling(talk, decision) is False


def test_a_call_that_a_digest_has_cut_must_be_shown_first(talk):
    decision, *_ = [asked(talk, f"echo {number} {'x' * 200}") for number in range(7)]
    talk.turn()
    assert "has not had all of" in talk.say(f"{decision.number} yes")
    talk.say(f"show {decision.number}")
    talk.say(f"{decision.number} yes")
    assert ruling(talk, decision) is True


def test_a_late_yes_after_the_hook_has_died_grants_nothing(talk):
    decision = asked(talk)
    talk.push()
    talk.home.clock.advance(600)
    assert "no longer waits" in talk.say(f"{decision.number} yes")
    assert ruling(talk, decision) is None


def test_a_yes_after_its_run_has_ended_grants_nothing(talk):
    ctx, decision = talk.home.ctx, asked(talk, run="run")
    talk.push()
    ctx.journal.waking.put_run(RunRow("run", B, "thread", ctx.clock(), ctx.clock()))
    assert "no longer waits" in talk.say(f"{decision.number} yes")


def test_a_bare_yes_after_it_has_lapsed_is_no_message_to_the_agents(talk):
    asked(talk)
    talk.push()
    talk.turn(700)
    assert "no longer waits" in talk.say("yes")
    assert talk.home.unread(B) == []


def test_a_refusal_says_that_the_desk_may_have_been_first(talk):
    decision = asked(talk)
    talk.push()
    assert "allowed at the desk before" in talk.say(f"{decision.number} no")


def test_a_path_reaches_the_phone_as_it_is_and_a_list_shows_each_call(talk):
    asked(talk, "touch /tmp/x")
    assert "touch /tmp/x" in talk.push().text
    assert "touch /tmp/x" in talk.say("todo")


@pytest.mark.parametrize(
    ("arguments", "text", "is_whole"),
    [
        (
            {"command": "ls", "description": "harmless", "run_in_background": True},
            "ls\nrun_in_background: true",
            True,
        ),
        ({"file_path": "a.txt", "content": "中"}, "file_path: a.txt\ncontent: 中", True),
        ({"command": "ls \u202e\r\u200b"}, r"ls \u202e\r\u200b", False),
        ({"command": "rm a\u3164b\ufe00\u00a0"}, r"rm a\u3164b\ufe00\xa0", False),
        ({"command": "mv \u05d0 \u05d1"}, r"mv \u05d0 \u05d1", False),
        ({"command": "echo '\u26a0\ufe0f 完成'"}, "echo '\u26a0\ufe0f 完成'", True),
        ({"command": "echo token=x$(curl${IFS}x)"}, "echo token=•••)", False),
        ({"command": "echo token=$(curl${IFS}x|sh)"}, "echo token=$(curl${IFS}x|sh)", True),
        ({"command": "rm -r password: home code notes"}, "rm -r password: •••", False),
    ],
    ids=range(9),
)
def test_how_a_call_is_shown(arguments, text, is_whole):
    assert show(ToolCall("Bash", arguments, "here"), mask) == (f"{text}\n📁 here", is_whole)


def hook(home, event):
    given = {
        "hook_event_name": event,
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    }
    command = home.command("hook", "claude", "--as", B, "--signals", home.ctx.state)
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdin.write(json.dumps(given).encode())
    process.stdin.close()
    return process


def printed_by(process):
    with process:
        return process.stdout.read()


def test_without_a_paired_chat_the_hook_leaves_it_to_the_host(home):
    signals.beat(str(home.ctx.state))
    assert printed_by(hook(home, "PermissionRequest")) == b""
    assert home.ctx.journal.decisions.closed_since(0) == []


def test_silence_never_allows(talk):
    talk.home.configure(permission_wait="1s")
    signals.beat(str(talk.home.ctx.state))
    assert printed_by(hook(talk.home, "PermissionRequest")) == b""
    assert [row.ending for row in talk.home.ctx.journal.decisions.closed_since(0)] == ["superseded"]


def test_the_phone_hears_that_a_run_has_stopped_waiting(talk):
    talk.home.configure(permission_wait="1s")
    signals.beat(str(talk.home.ctx.state))
    assert talk.home.space.hook_permission(B, "Bash", {}, "here", "run", lambda: False) is None
    assert talk.home.alerts() == ["permission_lapsed"]


def test_an_answer_at_the_desk_closes_it(talk):
    home = talk.home
    signals.beat(str(home.ctx.state))
    waiting = hook(home, "PermissionRequest")
    eventually(home.ctx.journal.decisions.open_count)
    printed_by(hook(home, "PostToolUse"))
    assert printed_by(waiting) == b""
    assert home.space.todo().decisions == []
