import pytest

from tests.support.home import A, B, eventually
from tests.support.needs import corpora, scaled

pytestmark = pytest.mark.slow


def test_edit_push_inbox_ack_restart_silence(home, ntfy):
    home.configure(still_after="300ms", channels={"phone": {"url": ntfy.url, "cooldown": "0"}})

    def pushed():
        return [message["message"].split("\n")[0] for message in ntfy.messages()]

    with home.watching():
        note = home.write("Exchange Log/问题.md", "第一行\n")
        eventually(pushed)
        assert [listed["path"] for listed in home.run("inbox", "--as", A, "--json")["notes"]] == [note]
        home.run("ack", note, "--as", A)
    with home.watching():
        home.run("ack", note, "--as", B)
    home.run("watch", "--once")
    assert pushed() == ["第一行"]
    home.append(note, "\n第二行\n")
    with home.watching():
        eventually(lambda: len(pushed()) > 1)
    home.run("watch", "--once")
    assert pushed() == ["第一行", "第二行"]


def test_watch_with_a_vault_and_no_configuration(home):
    home.config.unlink()
    vault = home.folder / "fresh"
    printed = home.call("watch", vault, "--once")
    assert "Watching 5 notes" in printed and "channel add" in printed
    assert "already set up" in home.call("watch", home.vault, "--once", status=2)


def test_real_vaults(make_home, phone):
    home = make_home(still_after="200ms", channels={"phone": phone.url})
    original = {}
    for vault, target in zip(corpora(), ("Task Queue", "Exchange Log"), strict=False):
        notes = sorted(file for file in vault.rglob("*.md") if "/." not in file.as_posix()[len(str(vault)) :])
        for file in notes[: scaled(len(notes))]:
            data = file.read_bytes()
            original[home.write(f"{target}/{file.relative_to(vault).as_posix()}", data)] = data
    with home.watching():
        eventually(lambda: phone.messages)
        assert original.keys() <= set(home.unread(A)) and original
        assert home.call("ack", "--all", "--as", A, "--json")["skipped"] == home.unread(A) == []
        assert all(home.bytes(path).startswith(data) for path, data in original.items())
        edited = max(original)
        home.append(edited, "\none more line\n")
        eventually(lambda: phone.heard("one more line"))
    home.space.watch(once=True)
    assert home.unread(A) == [edited] and len(phone.messages) == 2
