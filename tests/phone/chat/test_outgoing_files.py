"""Pictures and files to the phone."""

import os
from pathlib import Path

import pytest

from tests.support.chats.base import File
from tests.support.conversation import Team
from tests.support.decisions import ask, open_numbers
from tests.support.home import A, B
from tests.support.needs import WINDOWS
from tests.support.pictures import png
from tests.support.projects import Shop
from vaultcollab import RefusedError, UsageError

SECRET = "hunter2-Correct-Horse"
PDF = b"%PDF-1.7\n" + bytes(range(256))


@pytest.fixture
def books(home):
    (folder := home.folder / "books").mkdir()
    home.space.project_add("books", folder)
    (folder / "chart.png").write_bytes(png())
    (folder / "月报 (1).pdf").write_bytes(PDF)
    return folder


def test_a_post_names_its_files_which_follow_it(home, chat, books):
    home.call(
        "post", "The month", "--as", B, "--attach", books / "chart.png", "--attach", books / "月报 (1).pdf"
    )
    (books / "chart.png").unlink()
    text, *_ = chat.turn()
    assert text.endswith("📎 chart.png\n📎 月报 (1).pdf")
    assert chat.app.files == [File("", png(), True), File("月报 (1).pdf", PDF, False)]
    assert (chat.turn(1000), chat.app.violations) == ([], [])


def test_a_question_is_asked_once_and_its_picture_does_not_take_a_bare_answer_from_it(home, chat, books):
    for _ in range(2):
        home.space.ask("Like this?", B, options=["Blue", "Red"], attach=books / "chart.png")
    chat.turn()
    assert len(chat.app.files) == len(open_numbers(home)) == 1
    assert chat.say("2").startswith("Answered Agent B: Red")


def test_a_result_brings_the_pictures_that_it_embeds_from_its_worktree(home, talk):
    shop = Shop(home)
    claim = shop.start(task := shop.give(), {"a.py": "1\n"})
    Path(claim.worktree, "my shot.png").write_bytes(png())
    (home.folder / "private.png").write_bytes(png(9))
    result = f"![it](my%20shot.png), ![](https://e.invalid/a.png), ![]({home.folder}/private.png)"
    home.space.task_submit(task, claim.token, result)
    assert "Please sign off" in talk.turn()[0]
    assert talk.app.files == [File("", png(), True)]
    assert "Landed" in talk.say("yes", quoting=talk.app.last)


def test_a_typed_note_brings_its_pictures_from_the_space_and_no_others(home, talk):
    home.write("Exchange Log/img/a.png", png(1))
    (home.vault / "diary.png").write_bytes(png(2))
    embeds = (
        "![[a.png]] ![](../../diary.png) ![[diary.png]] ![[Credentials.md]] ![[Chat Files/../Credentials.md]]"
    )
    home.write("Exchange Log/n.md", f"---\nfrom: {B}\n---\nLook: {embeds}\n")
    talk.turn()
    assert talk.app.files == [File("", png(1), True)]


def test_what_is_for_a_colleague_stays_off_the_phone(home, talk, books):
    path = home.space.post("For you", B, to=A, attach=books / "chart.png").path
    talk.turn()
    assert talk.app.files == [] and Path(home.space.read(path, A).files[0]).read_bytes() == png()


def test_a_run_sends_from_its_own_folder_and_no_other_project(home, talk, books):
    team = Team(talk)
    talk.say("Agent B send me a chart")
    script = f"""
pathlib.Path("mine.png").write_bytes({png(5)!r})
try:
    space.post("Theirs", me, to="user", attach={str(books / "chart.png")!r})
except VaultcollabError as error:
    print(error.code, "![](mine.png)")
"""
    assert team.reply(B, script) == ["Agent B: not_sendable 📎 mine.png"]
    assert talk.app.files == [File("", png(5), True)]


def link(source, target):
    if WINDOWS:
        pytest.skip("a link needs a privilege there")
    target.symlink_to(source)
    return target


def written(file):
    file.parent.mkdir(exist_ok=True)
    file.write_text("x")
    return file


def renamed_credentials(home):
    home.append("Credentials.md", f"\ndb: {SECRET}\n")
    home.space.check()
    return (home.root / "Credentials.md").rename(home.root / "Exchange Log/notes.md")


NEVER = {
    "outside": lambda home, books: written(home.folder / "private.txt"),
    "by dots": lambda home, books: books / ".." / written(home.folder / "private.txt").name,
    "in the vault": lambda home, books: written(home.vault / "Diary.md"),
    "by a link": lambda home, books: link(written(home.folder / "private.txt"), books / "a.txt"),
    "by a hard link": lambda home, books: os.link(home.config, books / "a.txt") or books / "a.txt",
    "configuration": lambda home, books: home.config,
    "credentials": lambda home, books: home.root / "Credentials.md",
    "credentials by a link": lambda home, books: link(home.root / "Credentials.md", books / "a.png"),
    "credentials renamed": lambda home, books: renamed_credentials(home),
    "secret file": lambda home, books: written(books / ".env"),
    "git's": lambda home, books: written(books / ".git" / "config"),
}


@pytest.mark.parametrize("which", NEVER)
def test_an_attachment_is_no_way_out(home, books, which):
    file = NEVER[which](home, books)
    with pytest.raises(RefusedError) as refusal:
        home.space.post("Look", B, attach=[books / "chart.png", file])
    assert refusal.value.code == "not_sendable"
    assert not (home.root / "Chat Files").exists()


def test_a_link_that_was_planted_among_the_files_sends_nothing(home, talk):
    (home.root / "Chat Files").mkdir()
    link(home.root / "Credentials.md", home.root / "Chat Files/a.txt")
    link(home.config, home.root / "Chat Files/b.txt")
    home.space.post("![[Chat Files/a.txt]] ![[Chat Files/b.txt]]", B)
    talk.turn()
    assert talk.app.files == []


@pytest.mark.parametrize("what", ["missing", "a folder", "empty", "huge"])
def test_what_cannot_be_attached_is_refused_and_nothing_is_submitted(home, books, what):
    task = home.space.task_new("Export", "user", to=B, project="none").id
    token, file = home.space.task_claim(task, B).token, books / "a.bin"
    if what == "a folder":
        file.mkdir()
    elif what != "missing":
        file.touch()
        os.truncate(file, 101 * 1024 * 1024 * (what == "huge"))
    with pytest.raises(UsageError):
        home.space.task_submit(task, token, "Done.", attach=file)
    assert home.space.task_show(task).status == "claimed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_is_masked_in_its_own_encoding_whatever_its_name(home, talk, books, encoding):
    home.append("Credentials.md", f"\ndb: {SECRET}\n")
    (books / "a.png").write_bytes(f"数据库连不上了\r\n{SECRET}\r\n".encode(encoding))
    (books / "clean.md").write_bytes(clean := "金额\r\n12\n".encode(encoding))
    home.space.post("Look", B, attach=[books / "a.png", books / "clean.md"])
    talk.turn()
    masked = "数据库连不上了\r\n•••\r\n".encode(encoding)
    assert talk.app.files == [File("a.png", masked, False), File("clean.md", clean, False)]


@pytest.mark.parametrize(
    ("data", "why"),
    [(b"SQLite\0" + SECRET.encode(), "may hold secrets"), (b"a,b\n" * 600_000, "limit of 2 MB")],
    ids=["binary", "long"],
)
def test_what_cannot_be_masked_is_not_sent_and_the_person_is_told(home, talk, books, data, why):
    home.append("Credentials.md", f"\ndb: {SECRET}\n")
    (books / "a.db").write_bytes(data)
    home.space.post("Look", B, attach=books / "a.db")
    assert why in talk.turn()[-1] and talk.app.files == []


def test_a_channel_without_excerpts_gets_no_file(home, talk, books):
    talk.configure(excerpts=False)
    talk.say("Agent B send me the chart")
    home.space.post("Here", B, to="user", attach=books / "chart.png")
    home.space.ask("Like this?", A, attach=books / "chart.png")
    talk.turn()
    assert talk.app.files == [] and home.space.status().channels["telegram"].pending == 0


def test_a_picture_that_telegram_will_not_take_as_one_goes_as_a_file(home, talk, books):
    talk.app.longest_side = 10
    home.space.post("Look", B, attach=books / "chart.png")
    talk.turn()
    assert talk.app.files == [File("chart.png", png(), False)]


def test_files_count_against_wechats_allowance_and_crowd_no_decision_out(home, wechat, books):
    for shade in range(8):
        (books / f"{shade}.png").write_bytes(png(shade))
    wechat.say("Agent B send me all the charts")
    home.space.post("Here", B, to="user", attach=sorted(books.glob("?.png")))
    assert "If a file does not come" in wechat.turn()[0]
    assert len(wechat.app.files) == 3
    for number in range(4):
        ask(home, f"Question {number}?")
        assert f"Question {number}?" in wechat.push().text
    wechat.app.say("more")
    assert wechat.turn() == [""] * 5
    assert [file.data for file in wechat.app.files] == list(map(png, range(8)))
    assert wechat.app.violations == []


def test_an_agents_replies_leave_room_for_decisions_too(home, wechat):
    wechat.say("Agent B tell me all")
    (path,) = home.unread(B)
    for number in range(12):
        home.space.post(f"Part {number}", B, reply_to=path)
    assert len(wechat.turn()) == 6
    ask(home)
    assert "UTF-8 or GBK?" in wechat.push().text


def test_an_account_that_may_send_no_files_goes_on_getting_text(home, wechat, books):
    wechat.app.takes_files = False
    wechat.say("Agent B send me the chart")
    home.space.post("Here", B, to="user", attach=books / "chart.png")
    assert "chart.png could not be sent here, and is in the vault" in wechat.turn()[-1]
    ask(home)
    assert "UTF-8 or GBK?" in wechat.push().text


def test_a_file_that_fails_holds_back_no_text_and_is_given_up_after_three_tries(home, talk, books):
    tries = []
    talk.app.on_sendDocument = lambda **_: tries.append(1) or (502, "Bad Gateway")
    home.space.post("Look", B, attach=books / "月报 (1).pdf")
    talk.turn()
    ask(home)
    assert "UTF-8 or GBK?" in talk.turn(0)[0]
    assert "could not be sent" in "".join(talk.turn(100) + talk.turn(100))
    assert len(tries) == 3 and talk.turn(1000) == []


def test_apprise_carries_them_where_its_service_can(home, phone, books):
    home.configure(channels={"phone": phone.url})
    home.space.post("Look", B, attach=[books / "chart.png", books / "月报 (1).pdf"])
    home.space.watch(once=True)
    assert phone.files == {"chart.png": png(), "月报 (1).pdf": PDF}
