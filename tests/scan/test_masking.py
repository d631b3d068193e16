"""Everyday secrets, on each way out of a note."""

import threading

import pytest

from tests.support.agents import stand_in
from tests.support.chats import TelegramApp
from tests.support.home import A, B
from tests.support.needs import scaled
from tests.support.secrets import CASES, EVERYDAY, leaked, secrets_of, typed
from tests.support.talk import Talk
from tests.support.tasks import log_of, submit
from vaultcollab.agents.waker import wake_once
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.phone.outbox.preparation import masked_for_a_phone
from vaultcollab.store.journal.event_details import Alert, NewEntry
from vaultcollab.store.journal.events import EventRow

TEXT = "\n\n".join(map(typed, EVERYDAY))


@pytest.fixture
def talk(home):
    with TelegramApp(home.clock).running() as app:
        yield Talk(home, app)


@pytest.mark.slow
def test_no_case_is_pushed(home):
    for number, case in enumerate(filter(secrets_of, CASES[: scaled(len(CASES))])):
        home.write(f"Exchange Log/{number}.md", f"{typed(case)}\n")
        (message,) = home.told()
        assert "•••" in message, case
        assert leaked(message.partition("\n")[2], [case]) == [] or case.startswith("DB_PASSWORD="), case


def test_pushes_and_replies(home, talk):
    home.write("Exchange Log/deploy.md", f"# Deploy\n\n{TEXT}\n")
    for message in (talk.push().text, talk.say("show deploy")):
        assert (leaked(message), message.count("•••")) == ([], len(EVERYDAY))


def test_a_runs_output(home):
    home.configure(wake={B: stand_in(home, f"sys.stdout.buffer.write({TEXT.encode()!r})")})
    task = home.space.task_new("t", A, to=B).id
    home.told()
    wake_once(home.ctx, B, threading.Event())
    log = home.space.task_show(task).log
    assert (leaked(log), log.count("•••")) == ([], len(EVERYDAY))


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("| Service | Password |\n|---|---|\n" + "| none | |\n" * 400, "| mysql | swordfish |\n"),
        ("数据库密码：\n", "hunter22\n"),
    ],
)
def test_a_line_that_is_added_under_its_label(home, before, added):
    home.write("Shared Rules/servers.md", before)
    home.told()
    home.append("Shared Rules/servers.md", added)
    assert "•••" in home.told()[0]
    home.write("Shared Rules/servers.md", before)
    assert "•••" in home.told()[0]


def test_a_channels_own_key(home):
    home.configure(channels={"phone": {"url": "ntfy://localhost/family-notes-2026"}})
    (event,) = masked_for_a_phone(
        home.ctx, [EventRow(0, Alert("untellable", {}), excerpt="join family-notes-2026")]
    )
    assert event.excerpt == "join •••"


def test_every_field_of_an_event(home):
    what = NewEntry(EntryKind.STEP_DONE, step="pwd=hunter22", next="pwd=hunter22", named=["pwd=hunter22"])
    (event,) = masked_for_a_phone(home.ctx, [EventRow(0, what, actor="pwd=hunter22", title="pwd=hunter22")])
    assert event.what.kind is EntryKind.STEP_DONE
    assert "hunter22" not in repr(event)


def test_a_word_that_is_scrubbed_from_a_result_leaves_the_overview(home):
    task = home.space.task_new("Deploy", "user", to=B)
    submit(home, task.id, "Use bluemoon there")
    home.told()
    home.replace(log_of(task), "bluemoon", "(gone)")
    home.told()
    assert "bluemoon" not in home.text(home.ctx.layout.status_note)
    assert "gone" in home.text(home.ctx.layout.status_note)
