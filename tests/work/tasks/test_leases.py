import json
import subprocess
from collections import Counter

import pytest

from tests.support.home import A, B, python
from tests.support.needs import scaled
from vaultcollab import RefusedError
from vaultcollab.work.tasks import log


def refused(code, action, *arguments, **options):
    with pytest.raises(RefusedError) as refusal:
        action(*arguments, **options)
    assert refusal.value.code == code
    return refusal.value.message


def test_a_task_from_new_to_done(home):
    space = home.space
    task = space.task_new("Fix it", A, to=B, body="Details")
    card = home.bytes(task.path)
    assert home.told() == ["» New task from Agent A: Fix it\n  Details"]
    assert home.unread(B) == [task.path]
    claim = space.task_claim(task.id, B)
    assert json.loads(home.text("Task Queue/active.json"))["tasks"][0]["status"] == "claimed"
    assert B in refused("claimed", space.task_claim, task.id, B)
    refused("wrong_token", space.task_submit, task.id, "guess", "x")
    refused("wrong_status", space.task_accept, task.id, A)
    space.task_log(task.id, claim.token, f"halfway, with {claim.token}")
    home.told()
    space.task_submit(task.id, claim.token, "all done")
    assert "Agent B submitted “Fix it”\n  all done" in home.told()[0]
    refused("own_work", space.task_accept, task.id, B)
    space.task_accept(task.id, A)
    home.lose_journal()
    shown = home.space.task_show(task.id)
    assert (shown.status, shown.holder, home.bytes(task.path)) == ("done", B, card) and "halfway" in shown.log
    assert not any(
        claim.token.encode() in file.read_bytes() for file in home.vault.rglob("*") if file.is_file()
    )


def test_claim_goes_by_priority_dependencies_and_addressee(home):
    space = home.space
    first = space.task_new("first", A, to=B).id
    blocked = space.task_new("blocked", A, to=B, priority="P0", after=[first]).id
    high = space.task_new("high", A, priority="high").id
    home.write("Task Queue/Untitled.md", "")
    space.task_new("not for B", B, to=A, priority="P0")
    assert space.task_claim(None, B).id == high
    refused("blocked", space.task_claim, blocked, B)
    for name in (first, f"{first}-retry1"):
        claim = space.task_claim(None, B)
        assert claim.id == name
        refused("nothing_to_claim", space.task_claim, None, B)
        space.task_submit(name, claim.token, "x")
        space.task_reject(name, A, "no") if name == first else space.task_accept(name, A)
    assert space.task_claim(None, B).id == blocked


def test_a_lease_that_runs_out_reopens_the_task_and_a_late_result_is_kept(home):
    task = home.space.task_new("t", A).id
    token = home.space.task_claim(task, B).token
    home.told()
    home.clock.advance(1801)
    assert "ran out" in home.told()[0] and home.told() == []
    home.space.task_claim(task, A)
    refused("lease_expired", home.space.task_renew, task, token)
    refused("lease_expired", home.space.task_submit, task, token, "hard work")
    shown = home.space.task_show(task)
    assert (shown.status, shown.holder) == (
        "claimed",
        A,
    ) and "late, without the lease:\n  > hard work" in shown.log


def test_renewals_are_sparse_and_no_change_and_silence_is_told_once(home):
    task = home.space.task_new("t", A, to=B)
    token = home.space.task_claim(task.id, B, ttl="10m").token
    home.settle_in()
    messages = []
    for minutes in range(2, 42, 2):
        home.clock.advance(120)
        home.space.task_renew(task.id, token)
        messages += home.told() if minutes in (28, 32, 40) else []
    assert ["silent" in message for message in messages] == [True] and home.unread(A) == []
    assert home.text(task.path.replace("task.md", "session.md")).count('"renewed"') <= 8


def test_the_third_rejection_goes_to_the_person(home):
    first = home.space.task_new("t", A, to=B, body="the brief")
    name, opened = first.id, []
    for number in range(3):
        home.space.task_submit(name, home.space.task_claim(name, B).token, "result")
        home.told()
        opened.append(name := home.space.task_reject(name, A, f"reason {number}").retry)
    assert opened == [f"{first.id}-retry1", f"{first.id}-retry2", None] and "third time" in home.told()[0]
    retry = home.space.task_show(opened[0])
    assert retry.trace == first.trace and all(
        part in retry.card for part in ("reason 0", "the brief", first.id)
    )
    assert "rejected for the third time" in home.text("Status.md")


def test_a_crash_between_the_retry_and_the_log_heals(home, monkeypatch):
    task = home.space.task_new("t", A).id
    home.space.task_submit(task, home.space.task_claim(task, B).token, "x")
    monkeypatch.setattr(log, "append", lambda *_, **__: exec("raise KeyboardInterrupt"))
    with pytest.raises(KeyboardInterrupt):
        home.space.task_reject(task, A, "no")
    assert {t.id: t.status for t in home.space.task_list().tasks} == {
        task: "failed",
        f"{task}-retry1": "open",
    }


def test_a_typed_note_is_a_task_whose_log_follows_a_rename(home):
    home.write("Task Queue/买 牛奶.md", "two litres\n")
    assert home.space.task_show("买 牛奶").log == ""
    token = home.space.task_claim(None, B).token
    (home.root / "Task Queue/买 牛奶.md").rename(home.root / "Task Queue/milk.md")
    assert home.space.task_submit("买 牛奶", token, "bought").id == "milk"
    assert (
        "bought" in home.text("Task Queue/milk.session.md")
        and home.text("Task Queue/milk.md") == "two litres\n"
    )


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("---\nstatus：Done\n---\nx", "done"),
        ("---\nStatus: canceled\n---\nx", "cancelled"),
        ("x\n\n---\n✅ read @2026-07-13 14:05\n", "done"),
        ("x\n", "open"),
    ],
    ids=range(4),
)
def test_what_closes_a_typed_task(home, text, status):
    home.write("Task Queue/t.md", text)
    home.space.ack("t", B)
    assert home.space.task_show("t").status == status


def test_text_cannot_forge_a_status(home):
    done = home.space.task_new("done", A)
    home.space.task_cancel(done.id, A)
    stolen = home.text(done.path.replace("task.md", "session.md"))
    task = home.space.task_new(stolen, A, body=stolen).id
    token = home.space.task_claim(task, B).token
    for separator in ("\n", "\r", "\u2028", "\x85"):
        home.space.task_log(task, token, f"x{separator}" + stolen.replace("\n", separator))
    assert home.space.task_show(task).status == "claimed"


@pytest.mark.parametrize(("width", "kept"), [(10, 100), (400, 200)])
def test_show_gives_the_end_of_the_log(home, width, kept):
    task = home.space.task_new("t", A)
    home.write(task.path.replace("task.md", "session.md"), "".join(f"{n:{width}}\n" for n in range(300)))
    shown = home.space.task_show(task.id)
    assert shown.omitted_lines == 300 - kept and shown.log.split("\n")[1:] == [
        f"{n:{width}}" for n in range(300 - kept, 300)
    ]


CLAIMER = """
import json, sys
from vaultcollab import RefusedError, Space
space, mine = Space.open(sys.argv[1], state_dir=sys.argv[2]), []
try:
    while True:
        mine.append(space.task_claim(None, "Agent B").id)
except RefusedError as refusal:
    assert refusal.code == "nothing_to_claim", refusal
print(json.dumps(mine))
"""


@pytest.mark.slow
def test_16_processes_racing_for_200_tasks_give_each_one_holder(home):
    home.configure(primary=False)  # without an overview to write after each claim, they race harder
    for number in range(scaled(200)):
        home.write(f"Task Queue/{number}.md", f"task {number}")
    racers = [
        subprocess.Popen(python(CLAIMER, home.config, home.state), stdout=subprocess.PIPE)
        for _ in range(scaled(16))
    ]
    claimed = Counter(name for racer in racers for name in json.loads(racer.communicate()[0]))
    assert claimed == Counter(map(str, range(scaled(200))))
    assert {
        home.text(f"Task Queue/{number}.session.md").count('"claimed"') for number in range(scaled(200))
    } == {1}
