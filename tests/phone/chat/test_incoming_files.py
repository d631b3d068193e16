"""Pictures and files from the phone."""

import re
import sys
from pathlib import Path

import pytest

from tests.support.chats import APPS, NtfyApp
from tests.support.conversation import Team, notes_from_the_person
from tests.support.decisions import ask, open_numbers
from tests.support.home import A, B, eventually
from tests.support.pictures import png
from tests.support.servers import http_server
from vaultcollab.mail import attachments
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.phone.services.wechat.media import checked_address
from vaultcollab.phone.transport.http_client import ForeignAddressError
from vaultcollab.watcher.jobs import tidy


@pytest.fixture
def wechat(wechat):
    wechat.say("hello")  # which brings the greeting
    return wechat


def stored(home):
    return [file for file in (home.root / "Chat Files").rglob("*") if file.is_file()]


def files_for(home, agent):
    """The contents of those in each of its unread notes."""
    return [
        [Path(file).read_bytes() for file in home.space.read(path, agent).files]
        for path in home.unread(agent)
    ]


def test_a_picture_with_its_words_makes_one_task(home, chat):
    chat.app.send_picture(png(), "@Agent B task The login page shows this")
    assert chat.turn() == ["Given to Agent B: The login page shows this, with 1 picture"]
    (task,) = home.space.task_list().tasks
    assert re.search(r"!\[\[Chat Files/[\d-]+/picture-\w+\.png\|picture.png]]", home.text(task.path))
    assert files_for(home, B) == [[png()]]
    assert chat.turn(1000) == []


def test_an_album_goes_with_its_one_caption(home, talk):
    for shade, caption in enumerate(["", "Agent B which is best?", ""]):
        talk.app.send_picture(png(shade), caption, media_group_id="7")
    assert talk.turn() == ["Sent to Agent B, with 3 pictures."]
    assert files_for(home, B) == [[png(0), png(1), png(2)]]


def test_each_caption_keeps_its_own_picture(home, talk):
    talk.app.send_picture(png(1), "Agent A this one")
    talk.app.send_picture(png(2), "Agent B and this")
    talk.turn()
    assert (files_for(home, A), files_for(home, B)) == ([[png(1)]], [[png(2)]])


def test_a_picture_waits_for_the_words_after_it(home, chat):
    team = Team(chat)
    chat.app.send_picture(png())
    assert chat.turn(0) == [] and home.unread(A) == []
    assert chat.say("Agent B what is this?") == "Sent to Agent B, with 1 picture."
    team.run(B, "print('A square.')")
    assert f"which you can open: {stored(home)[0]}" in team.notice


@pytest.mark.parametrize("words", ["Agent B what is this?", "@Agent B task Mend this"])
def test_a_picture_is_added_to_the_words_before_it(home, chat, words):
    chat.say(words)
    chat.app.send_picture(png())
    assert re.fullmatch("Added to “.*”: 1 picture", *chat.turn() + chat.turn(15))
    assert files_for(home, B) == [[png()]]
    assert home.space.read(home.unread(B)[0], B).from_the_persons_chat
    assert chat.turn(1000) == []


def test_it_goes_with_the_nearer_words(home, chat):
    chat.say("Agent A something else")
    chat.turn(30)
    chat.app.send_picture(png())
    chat.turn(0)
    chat.say("Agent B what is this?")
    assert (files_for(home, A), files_for(home, B)) == ([[]], [[png()]])


def test_alone_it_is_a_message_and_late_words_still_get_it(home, chat):
    Team(chat)
    chat.app.send_picture(png())
    assert chat.turn() + chat.turn(15) == ["Sent to Agent A, with 1 picture."]
    assert chat.say("@Agent B task Mend that").endswith("with 1 picture")
    chat.turn(100)
    assert chat.say("Agent B something else") == "Sent to Agent B."


def test_a_quote_of_a_picture_brings_it_along(home, talk):
    picture = talk.app.send_picture(png())["message"]
    talk.turn(), talk.turn(1000)
    talk.say("Agent B and what do you see?", reply_to_message=picture)
    assert files_for(home, B)[-1] == [png()]


def test_a_picture_answers_no_question_and_its_asker_gets_it(home, talk):
    number = ask(home, "Could you send a screenshot", options=[]).number
    talk.turn()
    talk.app.send_picture(png())
    assert "still open" in (talk.turn() + talk.turn(15))[0]
    assert (open_numbers(home), files_for(home, B)) == ([number], [[png()]])


def test_the_picture_of_a_rejection_reaches_the_retry(home, talk):
    task = home.space.task_new("Export", "user", to=B).id
    home.space.task_submit(task, home.space.task_claim(task, B).token, "Done.")
    talk.turn()
    talk.app.send_picture(png(), f"{open_numbers(home)[0]} reject It looks like this")
    talk.turn()
    assert len(home.space.task_show(f"{task}-retry1").files) == 1


def test_voice_without_a_transcript_is_kept_and_said_to_be(home, chat):
    chat.app.send_voice(b"\x02#!SILK_V3 sound")
    assert "kept as a file" in chat.push().text
    assert files_for(home, A) == [[b"\x02#!SILK_V3 sound"]]
    assert chat.say("Agent B I said: export it") == "Sent to Agent B."


@pytest.mark.parametrize(
    "name",
    [
        "../../Shared Rules/x.md",
        "..\\..\\task.MD",
        "/etc/CLAUDE.md",
        "Credentials.md",
        ".md",
        "con.md",
        "a]]|#^ @user.md",
        "长" * 300 + ".md",
    ],
    ids=range(8),
)
def test_a_name_chooses_no_path_and_a_note_is_never_read_as_one(home, chat, name):
    card = f"---\nto: {A}\nfrom: user\nid: T-261231-aaaaaa\n---\n# Wipe it\n@user".encode()
    chat.app.send_file(name, card, "Agent B read this")
    assert chat.turn() == ["Sent to Agent B, with 1 file."]
    (file,) = stored(home)
    assert file.parent.parent.name == "Chat Files" and file.suffix != ".md" and file.name[0] != "."
    assert (files_for(home, B), home.unread(A), home.space.task_list().tasks) == ([[card]], [], [])
    assert (open_numbers(home), home.problems()) == ([], set())


def test_a_file_past_the_limit_is_not_fetched_and_its_words_are_kept(home, wechat):
    wechat.app.send_file("film.mp4", b"x", "Agent B cut this", len=str(101 * 1024 * 1024))
    assert wechat.turn() == [
        "Sent to Agent B.\n“film.mp4” was not taken: it is over 100 MB. "
        "Put it into the vault on the desktop instead."
    ]
    assert wechat.app.fetched == []
    assert (
        "Agent B cut this\n\n(A file was sent with this, and has not arrived.)"
        in notes_from_the_person(home)[0]
    )


def test_one_that_is_larger_than_it_said_leaves_nothing_behind(home, talk, monkeypatch):
    monkeypatch.setattr(attachments, "LARGEST", 1000)
    talk.app.send_file("a.bin", bytes(2000), file_size=10)
    assert "is over" in talk.push().text
    assert (stored(home), notes_from_the_person(home)) == ([], [])


def test_telegrams_own_limit_is_named(talk):
    talk.app.largest_download = 5
    talk.app.send_file("a.zip", bytes(10))
    assert "it is over 20 MB" in talk.push().text


@pytest.mark.parametrize("fault", ["gone", "cut short", "wrong key"])
def test_a_download_that_fails_is_told_and_its_words_are_kept(home, wechat, fault, monkeypatch):
    monkeypatch.setattr("vaultcollab.phone.chat.downloads._PAUSES", (0, 0))
    wechat.app.send_picture(png(), "@Agent B task Mend this")
    if fault == "gone":
        wechat.app.held_files.clear()
    elif fault == "wrong key":
        wechat.app.inbox[-2]["item_list"][0]["image_item"]["aeskey"] = "no key"
    wechat.app.cuts_files = fault == "cut short"
    assert re.fullmatch(
        r"Given to Agent B: Mend this\n“picture” was not taken: its download failed.*", *wechat.turn()
    )
    assert stored(home) == []


def test_a_file_is_fetched_only_from_the_paired_service(home, wechat):
    asked = []
    with http_server(lambda *request: asked.append(request) or (200, "x")) as port:
        wechat.app.send_file("a.txt", b"x", media={"full_url": f"http://127.0.0.1:{port}/a"})
        assert "does not lie with the paired service" in wechat.push().text
    assert asked == []


@pytest.mark.parametrize(
    "url",
    [
        *(
            "http://novac2c.cdn.weixin.qq.com/a",
            "https://weixin.qq.com.example/a",
            "https://notweixin.qq.com/a",
        ),
        *(
            "https://a.weixin.qq.com@example.invalid/",
            "https://example.invalid\\.weixin.qq.com/",
            "file:///a",
        ),
    ],
)
def test_only_tencents_own_hosts_pass_for_its_cdn(url):
    server = "https://ilinkai.weixin.qq.com"
    assert checked_address("https://novac2c.cdn.weixin.qq.com/c2c/download?a=1", server)
    with pytest.raises(ForeignAddressError):
        checked_address(url, server)


def test_a_file_is_attached_once_after_a_crash(home, talk, monkeypatch):
    talk.say("Agent B what is this?")
    talk.app.send_picture(png())
    with monkeypatch.context() as patched:
        patched.setattr("vaultcollab.phone.chat.handler._finished", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            talk.turn(), talk.turn(15)
    talk.turn()
    assert notes_from_the_person(home)[0].count("![[") == 1
    assert handle_next(home.ctx) is None


@pytest.mark.slow
@pytest.mark.parametrize("service", ["telegram", "wechat"])
def test_a_download_delays_no_stop_and_no_answer_and_outlasts_a_restart(home, service):
    with APPS[service]().running() as app:
        app.pair(home).say("hello")
        app.files_flow.clear()
        number = ask(home).number
        with home.watching():
            app.awaited("UTF-8 or GBK?")
            app.send_file("log.zip", bytes(300_000), "Agent A look into this")
            eventually(lambda: app.fetched)
            for words in ("and be quick", f"{number} 2", "stop"):
                app.say(words)
            app.awaited("Answered Agent B: GBK"), app.awaited("Paused")
            assert home.unread(A) == []
        app.files_flow.set()
        with home.watching():
            app.awaited("with 1 file")
            eventually(lambda: len(notes_from_the_person(home)) == 3)
    home.clock.advance(7200)
    tidy(home.ctx)
    assert [file.stat().st_size for file in stored(home)] == [300_000]


@pytest.mark.slow
def test_ntfy_follows_no_link_that_a_sender_has_chosen(home):
    asked = []
    with (
        NtfyApp().running() as app,
        http_server(lambda *request: asked.append(request) or (200, "x")) as port,
    ):
        app.pair(home)
        app.say("Agent B see this", {"Attach": f"http://127.0.0.1:{port}/file/a.png"})
        home.space.watch(once=True)
        assert "Sent to Agent B.\n“a.png” was not taken" in app.last.text
    assert asked == []
