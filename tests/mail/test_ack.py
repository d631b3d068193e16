import re
import subprocess
import threading
import time

import pytest
from markdown_it import MarkdownIt

from tests.support.home import A, B, eventually, python
from tests.support.needs import WINDOWS
from vaultcollab import RefusedError

NOTE = "Exchange Log/note.md"
TYPED = "\n---\n✅ Agent A已读 @2026-07-13 14:05\n"


def test_the_footer_in_both_languages(make_home):
    for language, path, verb in (("en", NOTE, " read"), ("zh", "交流记录/n.md", "已读")):
        home = make_home(language, language=language)
        home.write(path, "Text.\n")
        for agent in (A, A, B, A):
            home.space.ack(path, agent)
        line = rf"✅ Agent [AB]{verb} @\d{{4}}-\d\d-\d\d \d\d:\d\d <!-- 1:[0-9a-f]{{8}} -->\n"
        assert re.fullmatch(f"Text.\n\n---\n({line}){{2}}", home.text(path))


def test_a_receipt_is_refreshed_in_place(home):
    home.write(NOTE, "v0\n")
    home.space.ack(NOTE, A)
    size, inode = len(home.bytes(NOTE)), (home.root / NOTE).stat().st_ino
    for number in range(5):
        home.replace(NOTE, f"v{number}\n", f"v{number + 1}\n")
        assert home.unread(A) == [NOTE]
        home.space.ack(NOTE, A)
    assert (len(home.bytes(NOTE)), (home.root / NOTE).stat().st_ino, home.unread(A)) == (size, inode, [])


@pytest.mark.parametrize(
    "text", ["text\n\n---", "no final newline", "---\na: b\n---", "---\nnever closed", "```\ncode", ""]
)
def test_odd_endings_are_read_and_render_as_before(home, text):
    home.write(NOTE, text)
    home.space.ack(NOTE, A)
    render = MarkdownIt().render
    assert render(home.text(NOTE)).startswith(render(text)) and home.text(NOTE).startswith(text)
    home.lose_journal()
    assert home.unread(A) == []


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (NOTE, b"---\nkanban-plugin: basic\n---\n\n## Lane\n"),
        (NOTE, b"---\nexcalidraw-plugin: parsed\n---\n"),
        (NOTE, b"text <!-- open"),
        (NOTE, "中文笔记，内容\n".encode("gbk")),
        (NOTE, "中文\n".encode() + "尾巴 tail\r\n".encode("utf-16-le")),
        ("Exchange Log/photo.png", b"\x89PNG\0"),
    ],
    ids=["kanban", "excalidraw", "comment", "gbk", "mixed", "attachment"],
)
def test_where_a_footer_would_harm_the_ledger_holds_the_receipt(home, path, content):
    home.write(path, content)
    home.space.ack(path, A)
    home.lose_journal()
    assert (home.bytes(path), home.unread(A), home.unread(B)) == (content, [], [path])
    home.append(path, b"more")
    assert home.unread(A) == [path]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_footer_matches_encoding_and_line_ends(home, encoding):
    home.write(NOTE, "中文\r\n".encode(encoding))
    assert home.space.read(NOTE, A).text == "中文\n"
    home.space.ack(NOTE, A)
    assert re.fullmatch("中文\r\n\r\n---\r\n✅ [^\r\n]+\r\n", home.bytes(NOTE).decode(encoding))


def test_a_typed_receipt_covers_the_version_in_which_it_was_first_seen(home):
    home.write(NOTE, "first\n" + TYPED)
    assert (home.unread(A), home.unread(B)) == ([], [NOTE])
    home.replace(NOTE, "first", "edited far from the footer")
    assert home.unread(A) == [NOTE]
    home.lose_journal()
    assert home.unread(A) == [NOTE]
    home.replace(NOTE, "14:05", "15:00")
    assert home.unread(A) == []


def test_our_receipt_with_an_overwritten_time_counts_as_typed(home):
    home.write(NOTE, "first\n")
    home.space.ack(NOTE, A)
    home.replace(NOTE, "first", "second")
    assert home.unread(A) == [NOTE]
    home.write(NOTE, re.sub(r"@[\d\- :]+", "@2030-01-01 10:00 ", home.text(NOTE)))
    assert home.unread(A) == []


def test_a_nameless_receipt_is_the_recipients_or_the_first_agents(home):
    for path in (NOTE, "To Agent B.md"):
        home.write(path, "text\n\n---\n✅ read @2026-07-13 14:05\n")
    assert (home.unread(A), home.unread(B)) == ([], [NOTE])


def test_a_footer_typed_in_gbk_or_spaced_by_a_linter_counts(make_home):
    home = make_home(agents=(A, "小助手B")).settle_in()
    home.write(NOTE, ("中文笔记\n" + TYPED).encode("gbk", "replace"))
    assert home.unread(A) == []
    home.write(NOTE, "中文笔记\n")
    home.space.ack(NOTE, "小助手B")
    home.replace(NOTE, "小助手B", "小助手 B")
    home.lose_journal()
    assert home.unread("小助手B") == []


def test_no_footer_is_written_while_an_editor_keeps_saving(home):
    home.configure(still_after="1500ms")
    home.write(NOTE, "typed 0\n")
    version = home.space.read(NOTE, A).version
    editor = threading.Timer(0.2, home.write, (NOTE, "typed 0\ntyped 1\n"))
    editor.start()
    with pytest.raises(RefusedError, match="changed"):
        home.space.ack(NOTE, A, version=version)
    editor.join()
    assert home.text(NOTE) == "typed 0\ntyped 1\n"


APPENDER = """
import sys, time
for number in range(200):
    while True:
        try:
            with open(sys.argv[1], "ab") as note:
                note.write(f"line {sys.argv[2]} {number}\\n".encode())
            break
        except PermissionError:
            time.sleep(0.001)
    time.sleep(0.02 if number % 5 == 0 else 0)
"""


def test_a_race_with_appending_processes_loses_no_line(home):
    names = "a" if WINDOWS else "ab"  # there, two appenders overwrite each other without any help

    def race():
        home.write(NOTE, "start\n")
        writers = [subprocess.Popen(python(APPENDER, home.root / NOTE, name)) for name in names]
        while any(writer.poll() is None for writer in writers):
            for agent in (A, B):
                home.space.ack_all(agent)
            time.sleep(0.001)
        lines = home.text(NOTE).splitlines()
        assert {f"line {name} {number}" for name in names for number in range(200)} <= set(lines)
        return any(line.startswith("✅") for line in lines) and lines

    lines = eventually(race, 120)  # on a slow machine, a whole race can pass without room for a footer
    assert all(
        re.fullmatch(r"start|line . \d+||---|✅ Agent . read @.{16} <!-- 1:\w{8} -->", line) for line in lines
    )


def test_the_ledger_follows_a_move(home):
    home.write(NOTE, "first\n" + TYPED)
    home.space.ack(home.write("Exchange Log/a.png", b"\0"), A)
    home.replace(NOTE, "first", "edited")
    home.told()
    (home.root / "Exchange Log").rename(home.root / "Shared Rules/old")
    home.told()
    home.lose_journal()
    assert home.unread(A) == ["Shared Rules/old/note.md"]
