"""Nothing is cut off without a way on."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.decisions import ask, open_numbers
from tests.support.home import A, B
from tests.support.projects import Shop
from vaultcollab.phone.services.wechat.chat import WeChat
from vaultcollab.phone.transport.connector import in_utf8
from vaultcollab.phone.wording.pages import first_page

REPORT = (
    "\n\n".join(f"第 {number} 段：" + "这一段说的是导出的做法。" * 12 for number in range(24))
    + "\n\n结论：用 Decimal。"
)


def all_pages(talk, first):
    pages = [first]
    while "“more”" in pages[-1] and len(pages) < 100:
        pages.append(talk.say("更多"))
    return pages


def without_frames(pages):
    return "".join(re.sub(r"\A\(continued\).*|\(Send “more”.*\Z", "", page) for page in pages)


@given(st.text("a 字。\n😀_", min_size=1, max_size=900).filter(str.strip), st.booleans())
def test_pages_fit_and_together_are_the_text(text, counts_bytes):
    limits, pages = WeChat.limits._replace(size=300, measure=in_utf8 if counts_bytes else len), []
    rest = text
    while rest:
        page, rest = first_page(rest, limits, "en")
        pages.append(page)
        assert limits.cost(page) <= 300
    assert without_frames(pages).split() and "".join(without_frames(pages).split()) == "".join(text.split())


def test_a_long_reply_comes_whole(home, wechat):
    wechat.say("Agent B report")
    home.space.post(REPORT, B, to="user")
    pages = all_pages(wechat, wechat.push().text)
    assert len(pages) == 3 and pages[1].startswith("(continued) Agent B: 第 0 段")
    assert "".join(without_frames(pages).split()) == "AgentB:" + "".join(REPORT.split())
    assert wechat.say("more").startswith("There is no more")
    assert wechat.app.violations == []


def test_a_very_long_one_is_a_file_too(home, talk):
    talk.say("Agent B report")
    home.space.post(REPORT * 3, B, to="user")
    all_pages(talk, talk.turn()[0])
    (file,) = talk.app.files
    assert file.data.decode("utf-8-sig") == f"Agent B: {REPORT * 3}"


@pytest.mark.parametrize("way_on", ["更多", "继续", "后面呢？", "看 {number}"])
def test_a_result_is_read_to_its_conclusion_and_a_bare_yes_then_accepts_it(home, wechat, way_on):
    wechat.say("hello")
    task = home.space.task_new("Report", "user", to=B).id
    home.space.task_submit(task, home.space.task_claim(task, B).token, REPORT)
    assert "Send “more” for all of it." in wechat.push().text
    pages = all_pages(wechat, wechat.say(way_on.format(number=open_numbers(home)[0])))
    assert "".join(REPORT.split()) in "".join(without_frames(pages).split())
    assert wechat.say("同意").startswith("Accepted")


@pytest.mark.parametrize("words", ["继续", "然后呢"])
def test_everyday_words_turn_only_the_last_messages_page(talk, team, words):
    talk.say("Agent B report")
    team.reply(B, f"print({REPORT * 2!r})")
    talk.say("Agent B and the blog?")
    team.reply(B, "print('It has two faults.')")
    assert talk.say(words) == "Sent to Agent B."
    assert talk.say("更多").startswith("(continued)")


def test_a_push_that_is_whole_offers_no_more(home, talk):
    home.space.post("Well…\nIt is short.", B)
    assert "more" not in talk.push().text


def test_a_quote_says_which_text_is_to_go_on(home, talk):
    home.space.post(f"First\n{REPORT[:900]}甲", A)
    first = talk.push()
    ask(home, f"Second\n\n{REPORT[:900]}乙")
    talk.turn()
    assert talk.say("more", quoting=first).endswith("甲")
    assert "乙\n1 UTF-8  2 GBK" in talk.say("more")
    assert talk.say("2").startswith("Answered")


def test_a_diff_comes_whole(home, talk):
    shop = Shop(home)
    files = {f"f{number}.py": f"value = {number}\n" for number in range(35)}
    task = shop.offer(
        files | {"long.py": "".join(f"line_{n} = {n}\n" for n in range(400)) + f"wide = '{'a ' * 300}z'\n"}
    )
    talk.turn()
    text = "\n".join(all_pages(talk, talk.say(f"show {shop.decision(task).number}")))
    assert all(f"+line_{n} = {n}\n" in text for n in range(400)) and "a z'" in text
    assert text.count("+value = ") == 35 and len(talk.app.files) == 1


def test_every_open_decision_is_listed(home, talk):
    numbers = [ask(home, f"Question {number}?").number for number in range(12)]
    talk.turn()
    assert all(f"#{number} " in talk.say("todo") for number in numbers[:1] + numbers[-1:])


def test_show_lists_several_matches_and_a_number_picks_one(home, talk):
    talk.say("Agent B what about the export")
    for title in ("Export CSV", "Export PDF"):
        home.space.post(f"It is about {title[-3:]}.", A, title=title)
    talk.turn()
    heading, *listed = talk.say("show export").split("\n")
    assert "show 1" in heading and sorted(line[2:12] for line in listed) == ["Export CSV", "Export PDF"]
    assert talk.say("2") == f"{listed[1][2:12]}\nIt is about {listed[1][9:12]}."
    assert talk.say("看 1").startswith(listed[0][2:12])
    assert talk.say("show export pdf").startswith("Export PDF\n")
