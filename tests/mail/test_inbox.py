import pytest

from tests.support.home import A, B, C
from tests.support.needs import scaled
from vaultcollab import RefusedError, UsageError

NOTE = "Exchange Log/note.md"


@pytest.mark.parametrize(
    ("path", "content", "readers"),
    [
        (NOTE, "no header", {A, B, C}),
        (NOTE, "---\nto: agent b\n---\nx", {B}),
        (NOTE, "---\nto: @Agent B\nfrom: AgentA\ntitle: Re: x\n---\nx", {A, B}),
        (
            NOTE,
            "---\nto：Agent B\ndue: 2026-02-30\ncontent: {{date}}\n---\nask @agent\u00a0c, not `@Agent A`",
            {B, C},
        ),
        (NOTE, "---\nto: Agnet B\n---\nx", {A, B, C}),
        (NOTE, "---\nto: user\nfrom: Agent A\n---\nabout @Agent B", {A, B}),
        (NOTE, "---\na: &x [1]\nb: *x\nto: Agent B\n---\nx", {A, B, C}),
        ("Task Queue/deep/er/card.md", "---\nto: [Agent A, Agent C]\n---\nx", {A, C}),
        ("Shared Rules/r.md", "---\nto: Agent B\n---\nx", {A, B, C}),
        ("Agent A Work Records/day.md", "x", {B, C}),
        ("Agent A Reviews/photo.png", b"\x89PNG", {A, B, C}),
        ("Credentials.md", "x", {A, B, C}),
        ("Supervision Board.md", "x", {A, B, C}),
        ("To Agent B.md", "x", {B}),
        ("Elsewhere/note.md", "x", set()),
    ],
    ids=range(15),
)
def test_whose_inbox(make_home, path, content, readers):
    home = make_home(agents=(A, B, C))
    home.write(path, content)
    assert {agent for agent in (A, B, C) if path in home.unread(agent)} == readers


def test_a_page_with_letters_and_tasks_first_that_marks_nothing(home):
    for number in range(count := scaled(1000)):
        home.write(f"Exchange Log/{number}.md", f"note {number}")
    home.write("Task Queue/t.md", "task")
    home.append("To Agent A.md", "\nhello\n")
    inbox = home.space.inbox(A)
    assert (inbox.total, len(inbox.notes)) == (count + 2, 20)
    assert [note.target for note in inbox.notes[:3]] == ["letters", "queue", "exchange"]
    listed = home.call("inbox", "--as", A)
    assert f"{count - 18} more" in listed and len(listed.encode()) < 4096
    assert home.space.inbox(A) == inbox


def test_read_gives_what_changed_since_the_last_ack(home):
    home.write(NOTE, "".join(f"line {n} of a long log\n" for n in range(10_000)))
    assert not home.space.read(NOTE, A).partial
    home.space.ack(NOTE, A)
    home.append(NOTE, "\nthe reply\n")
    for _ in range(2):  # an agent that crashes after reading loses nothing
        read = home.space.read("[[note]]", A)
        assert (read.partial, read.text) == (True, "the reply")
    home.replace(NOTE, "line 5000 of", "line five thousand of")
    assert "+line five thousand of" in home.space.read(str(home.root / NOTE), A).text
    assert len(home.space.read("note", A, full=True).text) > 200_000


def test_what_was_appended_after_a_read_stays_unread(home):
    home.write(NOTE, "first\n")
    other = home.write("Exchange Log/other.md", "other\n")
    home.space.read(NOTE, A)
    home.append(NOTE, "second\n")
    with pytest.raises(RefusedError, match="changed"):
        home.space.ack([other, NOTE], A)
    assert (home.text(NOTE), home.text(other)) == ("first\nsecond\n", "other\n")
    assert home.space.ack_all(A).skipped == home.unread(A) == [NOTE]


@pytest.mark.parametrize(
    "name", ["../../config.yaml", "Exchange Log/../../../config.yaml", "nowhere", "a\0b"], ids=range(4)
)
def test_no_argument_leads_outside_the_vault(home, name):
    for note in (name, str(home.config)):
        for verb in (home.space.read, home.space.ack):
            with pytest.raises(UsageError):
                verb(note, A)


def test_a_name_that_two_notes_share_is_refused(home):
    home.write(NOTE, "x")
    home.write("Shared Rules/note.md", "y")
    with pytest.raises(UsageError, match="Shared Rules/note"):
        home.space.read("note", A)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_new_agent_gets_the_rules_and_no_empty_template(make_home, language):
    home = make_home(language=language)
    assert [note.target for note in home.space.inbox(A).notes] == ["rules"]
    home.append(letter := home.ctx.layout.path("letters", A), "\nPlease look.\n")
    assert letter in home.unread(A)


def test_read_and_ack_take_whatever_the_inbox_has_shown(home):
    title = "Ask  @ops about the export, which has a title that is too long for one line"
    path = home.write("Exchange Log/a@b.md", f"# {title}\n\nThe text.\n")
    (note,) = home.space.inbox(A).notes
    line = home.call("inbox", "--as", A).splitlines()[1]
    for shown in (note.path, note.title, line, line.rpartition(" · ")[2], path.replace("@", "\\@")):
        assert home.space.read(shown, A).path == path
    assert home.space.ack(note.title, A).acked == [path]
    assert home.space.read(note.title, A).path == path
    twins = [home.space.post(text, B, to=A, title="Same").path for text in ("one", "two")]
    assert all(twin in home.call("read", "Same", "--as", A, status=2) for twin in twins)
