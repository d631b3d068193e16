"""Long pastes, links, selections, edits and rich text reach the agent whole."""

import json

import pytest

from tests.support.chats import FeishuApp, TelegramApp
from tests.support.chats.telegram import cut
from tests.support.decisions import answer_taken, ask, open_numbers, submitted_task
from tests.support.home import B
from tests.support.tasks import statuses
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.phone.services.chats import connect_chat

LOG = "\n".join(f"line {number}: connection refused" for number in range(350))
TASK = f"@Agent B task Read the log\n{LOG}"


def for_b(home):
    return [home.text(note.path) for note in home.space.inbox(B).notes]


def handle_without_waiting(talk):
    talk.listen()
    while handle_next(talk.home.ctx):
        pass


@pytest.mark.parametrize(
    ("opening", "text", "at_a_break"),
    [
        ("@Agent B task Read the log\n", LOG, True),
        ("@Agent B 任务 看日志\n", "连接被拒绝了" * 1500, False),
        ("@Agent B ", f"{'a' * 2100}\n{'b' * 2100}", True),
        ("", f"{'x' * 4096}412 is the status", False),
    ],
    ids=range(4),
)
def test_a_long_paste_is_one_task_or_message(home, talk, opening, text, at_a_break):
    updates = talk.app.paste(opening + text, at_a_break)
    talk.app.deliver(**updates[1])
    assert len(talk.turn()) == 1
    (note,) = for_b(home)
    assert text in note


def test_a_paste_stays_whole_if_the_watcher_dies_between_its_parts(home, talk):
    first, *rest = cut(TASK, at_a_break=True)
    talk.app.say(first)
    talk.listen()
    for part in rest:
        talk.app.say(part)
    home.clock.advance(600)
    home.reopen()
    assert handle_next(home.ctx) is None
    talk.turn()
    (note,) = for_b(home)
    assert LOG in note


@pytest.mark.parametrize("stop", ["stop", "全部暂停", "@Agent B stop, wrong branch"])
def test_a_stop_and_an_answer_amid_a_paste_wait_for_nothing(home, talk, stop):
    number = ask(home).number
    talk.push()
    first, *rest = cut(TASK, at_a_break=False)
    for text in (first, stop, f"{number} 2"):
        talk.app.say(text)
    handle_without_waiting(talk)
    assert B in home.ctx.journal.waking.paused_agents()
    assert (open_numbers(home), statuses(home)) == ([], {})
    for part in rest:
        talk.app.say(part)
    talk.turn()
    assert sum("line 0:" in note and "line 349:" in note for note in for_b(home)) == 1


@pytest.mark.parametrize(
    ("first", "second", "later"),
    [("x" * 3000, "@Agent B hello", 0), ("x" * 4000, "y" * 4000, 10), ("x" * 4000, TASK[:4000], 0)],
    ids=["together they would have fitted", "too late", "another task"],
)
def test_other_long_messages_stay_apart(home, talk, first, second, later):
    talk.app.say(first, ago=later)
    talk.app.say(second)
    talk.turn()
    assert len(for_b(home)) == 2


def test_a_paste_that_is_too_long_is_refused_whole_and_once(home, talk):
    talk.app.paste("@Agent B task 看\n" + "字" * 100_000)
    (reply,) = talk.turn()
    assert ("256 KiB" in reply, for_b(home)) == (True, [])


@pytest.mark.slow
@pytest.mark.parametrize("is_once", [True, False])
def test_the_real_watcher_takes_a_paste_whose_last_part_is_long(home, is_once):
    with TelegramApp().running() as app:
        app.pair(home)
        app.paste(text := TASK[:8000])
        if is_once:
            home.call("watch", "--once")
        else:
            with home.watching():
                app.awaited("Given to Agent B", seconds=20)  # sooner than a held poll ends
    (note,) = for_b(home)
    assert text.partition("\n")[2].strip() in note


def test_linked_words_keep_their_address(home, talk):
    link = {"type": "text_link", "offset": 14, "length": 4, "url": "https://example.com/a_b"}
    talk.say("@Agent B 😀 看看这个页面，谢谢", entities=[{"type": "bold", "offset": 0, "length": 2}, link])
    assert "看看这个页面 (https://example.com/a_b)，谢谢" in for_b(home)[0]


def test_a_selected_line_reaches_the_agent(home, talk):
    home.space.post("Plan\n\nKeep the index\n\nDrop the table", B)
    talk.say("这条不要", quoting=talk.push(), quote={"text": "Drop the table", "position": 20})
    assert "这条不要\n\nIn reply to:\n\n  > Drop the table" in for_b(home)[0]


@pytest.mark.parametrize(
    ("words", "status"), [("同意", "done"), ("驳回 这里不对", "failed"), ("为什么？", "submitted")]
)
def test_a_selected_line_changes_no_verdict(home, talk, words, status):
    task, _ = submitted_task(home)
    talk.say(words, quoting=talk.push(), quote={"text": "no, is it done?"})
    assert statuses(home)[task.id] == status
    assert any("> no, is it done?" in file.read_text("utf-8") for file in home.root.rglob("*.md"))


@pytest.mark.parametrize(
    ("words", "answer"), [("2", "GBK"), ("this one", "this one\n\nIn reply to:\n\n  > GBK")]
)
def test_an_answer_in_own_words_has_the_selection_and_an_option_stays_exact(home, talk, words, answer):
    ask(home)
    talk.say(words, quoting=talk.push(), quote={"text": "GBK"})
    assert answer_taken(home) == answer


def test_an_edit_is_answered_and_only_a_stop_in_it_counts(home, talk):
    update = talk.app.say("@Agent B task Export CVS")
    talk.turn()
    talk.app.edit(update, "@Agent B task Export CSV")
    assert "as a new message" in talk.turn()[0]
    assert len(statuses(home)) == 1
    talk.app.edit(update, "暂停")
    assert talk.turn()[0].startswith("Paused")


LINK = {"tag": "a", "text": "文档", "href": "https://example.com/d"}
FROM_FEISHU = [
    (
        "post",
        {"title": "题", "content": [[{"tag": "text", "text": "看"}, LINK]]},
        "题\n看文档 (https://example.com/d)",
    ),
    ("post", {"zh_cn": {"content": [[LINK | {"text": LINK["href"]}]]}}, "https://example.com/d"),
    ("post", {"content": [[{"tag": "at", "user_id": "@_user_1", "user_name": "小王"}]]}, "@小王"),
    ("post", {"content": [[{"tag": "at", "user_id": "@_user_1"}]]}, "@小王"),
    ("post", {"content": [[LINK]], "content_v2": [[{"tag": "md", "text": "- `a`"}]]}, "- `a`"),
    ("post", {"content": [[{"tag": "code_block", "language": "GO", "text": "  x\n"}]]}, "```go\n  x\n```"),
    ("post", {"content": [[LINK]], "files": [{"file_key": "k"}]}, "文档 (https://example.com/d)"),
    ("text", {"text": "问 @_user_1 吧"}, "问 @小王 吧"),
    ("audio", {"file_key": "k", "speech_to_text": "全部暂停"}, "全部暂停"),
    ("audio", {"file_key": "k"}, ""),
]


@pytest.mark.slow
def test_what_feishu_sends_is_kept(home):
    with FeishuApp().running() as app:
        app.pair(home)
        chat, heard = connect_chat(home.ctx.config.channels["feishu"]), []
        for kind, content, _ in FROM_FEISHU:
            mentions = [{"key": "@_user_1", "name": "小王"}]
            app.say("", message_type=kind, content=json.dumps(content), mentions=mentions)
        try:
            for _ in FROM_FEISHU:
                heard += chat.listen("").messages
        finally:
            chat.close()
    assert [message.text for message in heard] == [text for *_, text in FROM_FEISHU]
