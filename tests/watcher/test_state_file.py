import json

from tests.support.home import A, B
from vaultcollab.watcher.state_file import StateFile

STATE = "Shared Rules/.watchdog_state.json"


def test_it_follows_every_change_of_an_inbox_and_is_written_as_json_would(home):
    state_file = StateFile()

    def listed():
        home.space.inbox(A)
        state_file.update(home.ctx)
        state = json.loads(home.bytes(STATE).decode("ascii"))
        assert home.text(STATE) == json.dumps(state, indent=1) + "\n"
        assert state["finding_count"] == sum(len(finding["files"]) for finding in state["findings"])
        return [path for finding in state["findings"] for path in finding["files"]] + state["other_files"]

    assert listed() == []
    notes = [home.write(f"Exchange Log/{name}", name) for name in ("b.md", "a 😀,.md", "c.png")]
    assert listed() == sorted(notes)
    (home.root / notes[0]).rename(home.root / "Exchange Log/d.md")
    assert listed() == [notes[1], "Exchange Log/d.md", notes[2]]
    home.append(notes[1], " <!-- open")
    assert listed() == ["Exchange Log/d.md", notes[1], notes[2]]
    home.space.ack_all(A)
    assert listed() == []


def test_an_edit_of_an_unread_note_does_not_rewrite_it(home):
    state_file, note = StateFile(), home.write("Exchange Log/n.md", "x")
    home.space.inbox(B)
    assert state_file.update(home.ctx)
    home.append(note, "y")
    home.space.inbox(B)
    assert not state_file.update(home.ctx)


def test_it_is_written_again_if_someone_has_replaced_it(home):
    state_file = StateFile()
    state_file.write(home.ctx)
    home.write(STATE, "{}")
    state_file.update(home.ctx)
    assert "agents" in json.loads(home.bytes(STATE))


def test_watching_once_tells_the_person_if_it_cannot_be_written(home, phone):
    home.configure(channels={"phone": phone.url})
    (home.root / STATE).unlink(missing_ok=True)
    (home.root / STATE).mkdir()
    for _ in range(3):
        home.call("watch", "--once", status=1)
    assert [message.split("\n")[0] for message in phone.messages] == ["Scans keep failing"]
