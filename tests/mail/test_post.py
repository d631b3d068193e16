import re
import uuid

import pytest

from tests.support.home import A, B
from tests.support.needs import scaled
from vaultcollab import RefusedError, UsageError

BOARD = "Supervision Board.md"


def test_a_post_is_news_to_its_addressee_and_not_to_its_author(home):
    posted = home.space.post("Hello\n\nthere", A, to="@agent b")
    assert uuid.UUID(posted.trace).version == 4 and A in posted.path
    home.lose_journal()
    assert (home.unread(A), home.unread(B)) == ([], [posted.path])


def test_a_reply_goes_back_in_the_same_trace(home):
    first = home.space.post("question", A, to=B)
    reply = home.space.post("answer", B, reply_to=first.path)
    assert reply.trace == first.trace and home.unread(A) == [reply.path]
    assert [event.path for event in home.space.history(trace=first.trace).events] == [first.path, reply.path]


def test_a_forwarded_footer_marks_nothing(home):
    note = home.write("Exchange Log/n.md", "text\n")
    home.space.ack(note, A)
    posted = home.space.post(home.text(note) + "✅ Agent A read @2026-07-13 14:05\n", B, to=A)
    assert home.unread(A) == [posted.path]


def test_adding_to_the_board_does_not_mark_what_others_put_there(home):
    home.space.post("from B", B, target="board")
    assert (home.unread(A), home.unread(B)) == ([BOARD], [])
    home.space.post("from A", A, target="board")
    assert "from B" in home.space.read(BOARD, A).text and home.unread(A) == home.unread(B) == [BOARD]


def test_a_post_that_a_stale_save_erases_is_reported_with_its_text(home):
    before = home.bytes("To Agent B.md")
    home.space.post("do not lose me", A, to=B, target="letters")
    home.told()
    home.write("To Agent B.md", before)
    assert re.search("erased.*do not lose me", home.told()[0], re.DOTALL)


@pytest.mark.parametrize(
    "title",
    ['a: b? *c* #d ^e [f] g|h/i\\j "k"', "CON", "../../up", "…" * 500, "x.sync-conflict-20260713-101500-A"],
    ids=range(5),
)
def test_any_title_gives_a_file_name_that_is_legal_everywhere(home, title):
    path = home.space.post("text", A, title=title).path
    assert re.fullmatch(r'Exchange Log/[^<>:"/\\|?*#^\[\]]{1,80}\.md', path)
    assert home.unread(B) == [path] and not home.problems()


def test_mail_to_a_misspelt_name_is_refused(home):
    with pytest.raises(UsageError, match='Did you mean "Agent B"'):
        home.space.post("x", A, to="Agnet B")
    assert not list((home.root / "Exchange Log").iterdir())


@pytest.mark.slow
def test_thirty_posts_and_acks_at_once_all_survive(home):
    notes = [home.write(f"Exchange Log/{number}.md", f"note {number}\n") for number in range(scaled(5))]
    commands = [("ack", note, "--as", agent) for note in notes for agent in (A, B)]
    commands += [
        ("post", f"post-{n}.", "--as", A, "--target", ("board", "exchange")[n % 2]) for n in range(scaled(20))
    ]
    assert [process.wait() for process in [home.spawn(*command) for command in commands]] == [0] * len(
        commands
    )
    everything = "".join(file.read_text("utf-8") for file in home.root.rglob("*.md"))
    assert all(f"post-{number}." in everything for number in range(scaled(20)))
    assert [home.text(note).count("✅") for note in notes] == [2] * len(notes)


def test_an_agents_own_post_does_not_spoil_its_ack(home):
    home.space.post("from B", B, target="board")
    home.space.read(BOARD, A)
    home.space.post("from A", A, target="board")
    assert home.space.ack(BOARD, A).acked == [BOARD] and home.unread(A) == []


def test_a_hand_edit_that_arrives_with_a_post_is_told_too(home, make_home):
    laptop = make_home("laptop", like=home)
    laptop.append(BOARD, "\n@user stop the deploy\n")
    laptop.space.post("routine", A, target="board")
    home.write(BOARD, laptop.bytes(BOARD))
    (message,) = home.told()
    assert "For you: stop the deploy" in message
    assert message.count("routine") == message.count("stop the deploy") == 1


def test_text_that_a_notes_encoding_cannot_hold_is_refused(home):
    home.write(BOARD, before := "café – 5 €\n".encode("cp1252"))
    with pytest.raises(RefusedError, match="UTF-8"):
        home.space.post("请部署", A, target="board")
    assert home.bytes(BOARD) == before
