import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.home import A, B
from vaultcollab import VaultcollabError
from vaultcollab.format import ledger
from vaultcollab.format.ledger import Fact
from vaultcollab.store.journal import Journal
from vaultcollab.store.journal.database import Database
from vaultcollab.store.journal.schema import MIGRATIONS


def test_a_migration_runs_once_however_many_open_the_journal(home):
    home.space.close()

    def open_newer(_):
        migrations = (*MIGRATIONS, "CREATE TABLE added (x); INSERT INTO added VALUES (1)")
        with closing(Database(home.ctx.journal.database.file, migrations=migrations)) as database:
            return database.query("SELECT (SELECT count(*) FROM added), (SELECT count(*) FROM notes)")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(open_newer, range(8))) == [[(1, 5)]] * 8


def test_a_newer_journal_is_refused_untouched(home):
    home.space.close()
    file = home.ctx.journal.database.file
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    assert home.call("inbox", "--as", A, "--json", status=1)["error"]["code"] == "journal_newer"
    assert file.read_bytes() == before


@pytest.mark.parametrize("intact", [0, 4096])
def test_a_corrupt_journal_is_set_aside_and_rebuilt_with_one_summary(home, intact):
    note = home.write("Exchange Log/n.md", "text\n")
    home.space.ack(note, A)
    home.space.close()
    file = home.ctx.journal.database.file
    data = file.read_bytes()
    file.write_bytes(data[:intact] + b"\xff" * (len(data) - intact))
    assert [message.split("\n")[0] for message in home.told()] == ["» Watching 6 notes"]
    assert (home.unread(A), home.unread(B)) == ([], [note]) and file.with_suffix(".damaged").exists()


def test_history_and_versions_are_bounded(home):
    for number in range(5):
        home.write("Exchange Log/n.md", f"version {number}\n")
        home.space.ack("n", A)
        home.told()
    journal = home.ctx.journal
    assert journal.database.value("SELECT count(*) FROM versions WHERE path LIKE '%/n.md'") <= 3
    journal.events.prune(kept=3)
    journal.versions.prune(limit=0)
    assert len(home.space.history().events) == 3
    home.append("Exchange Log/n.md", "more\n")
    assert not home.space.read("n", A).partial


def test_a_full_journal_gives_a_clear_error_and_loses_nothing(home):
    import random

    database = home.ctx.journal.database
    database.query(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    note = home.write("Exchange Log/n.md", random.Random(0).randbytes(100_000).hex())
    with pytest.raises(VaultcollabError, match="disk is full"):
        home.space.inbox(A)
    home.reopen()
    assert home.unread(A) == [note] and len(home.told()) == 1


def test_a_ctrl_c_just_as_a_transaction_begins_leaves_none_open(home, monkeypatch):
    database, real = home.ctx.journal.database, Database.query

    def interrupted(self, sql, *parameters):
        rows = real(self, sql, *parameters)
        if sql.startswith("BEGIN"):
            raise KeyboardInterrupt
        return rows

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Database, "query", interrupted)
        with database.transaction():
            pass
    with database.transaction():
        database.query("INSERT INTO once VALUES ('afterwards', 0)")
    database.close()
    assert database.value("SELECT count(*) FROM once WHERE key = 'afterwards'") == 1


def test_what_journal_2_had_not_put_into_the_ledger_is_queued_for_it(tmp_path):
    with closing(Database(file := tmp_path / "journal", migrations=MIGRATIONS[:2])) as old:
        for in_ledger, name in enumerate(("owed", "written")):
            old.query("INSERT INTO typed VALUES (?, 'A', 'mark', 'v1', 5, ?)", name, in_ledger)
            old.query("INSERT INTO renames VALUES (?, 'log', 'new', ?)", name, in_ledger)
            old.query("INSERT INTO departed VALUES (?, 'T-1', 'done', '', 'v1', ?)", name, in_ledger)
            old.query("INSERT INTO secret_files VALUES (?, '', 'aa bb', NULL, ?)", name, in_ledger)
            old.query(
                """INSERT INTO decisions VALUES ('note', 'q.md', '', 'A', 60, '', '', ?, 412, 'answered', 70,
                   'a.md', ?, 'title', '', '', '', 0, 1, '["yes"]')""",
                name,
                in_ledger,
            )
    journal = Journal(file)
    with closing(journal.database):
        since = "1970-01-01T00:01:00.000Z"
        assert [fact for _, fact in journal.ledger_queue.all()] == [
            Fact(ledger.Typed("owed", "v1", "mark"), 5, "A"),
            Fact(ledger.Renamed("owed", "new")),
            Fact(ledger.Departed("owed", "T-1", "done", "", "v1")),
            Fact(ledger.Secret("owed")),
            Fact(ledger.Decision("owed", "412", "note", "q.md", "", "A", "", "", since, "answered", "a.md")),
        ]
        assert journal.ledger_queue.has_one_on(Fact(ledger.Decision("owed")).subject)
        assert [file.sketch for file in journal.secret_files.all()] == [{"aa", "bb"}] * 2
        assert journal.decisions.get("owed").options == ["yes"]
