import threading

from tests.support.home import B
from vaultcollab.store.vault.files import stamp_of
from vaultcollab.watcher import loop


def test_where_a_stamp_can_hide_an_edit_the_periodic_scan_finds_it(home, monkeypatch):
    monkeypatch.setattr(loop, "_STAMPS_CAN_HIDE_AN_EDIT", True)
    note, index = home.write("Exchange Log/n.md", "pay 100"), home.ctx.journal.index
    home.space.ack_all(B, footer=False)
    watching = loop.Scanner(home.ctx, threading.Event(), None)
    watching.scan_all(home.ctx)
    home.replace(note, "100", "900")
    index.put(index.get(note)._replace(stamp=stamp_of(home.root / note), doubtful=False))
    assert home.unread(B) == []
    watching.scan_all(home.ctx)
    assert home.unread(B) == [note]
