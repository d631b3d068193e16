"""Whom a note mentions or is addressed to, and which card a shared number means."""

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.cards import card, next_task, read, unclear
from tests.support.home import A
from vaultcollab import UsageError
from vaultcollab.format.names import mention_pattern
from vaultcollab.format.notes.markup import mentions
from vaultcollab.format.notes.note import parse_note

AGENTS = ("Claude", "Codex")


def mentioned(text):
    return {name.title() for name in mentions(parse_note(text.encode()), mention_pattern((*AGENTS, "all")))}


@pytest.mark.parametrize(
    "text",
    [
        *("npm i @codex/sdk", "安装 @claude/agent-sdk@latest", "npm i @all/core", "@user/repo"),
        *("@CLAUDE.md has the rules", "see @codex.config.js", "@codex\\bin\\run.ps1", "[[@Codex 笔记]]"),
        *("看 @Codex审查.md", "参考@Claude_说明2026.md", "@Codex工作记录/7月.md", "codex-notes.md is stale"),
        *("https://example.com/@codex", "node_modules/@codex", "张三@codex.com", "@codex@example.social"),
    ],
)
def test_a_package_a_file_or_an_address_mentions_nobody(text):
    assert mentioned(text) == set()


@pytest.mark.parametrize(
    "text",
    [
        *(
            "请@Codex看一下",
            "Thanks @Codex.",
            "@Codex...还在吗",
            "_@Codex_ look",
            "[[@Codex]] look",
            "1.@Codex 修",
        ),
        *("@Claude/@Codex", "@Codex/Claude", "@Codex看下需求.md", "请@Codex修复src/login.py", "@Codex: a.md"),
        "见 https://example.com/a，@Codex 处理",
    ],
)
def test_a_call_is_a_mention_whatever_stands_near_it(text):
    assert "Codex" in mentioned(text)


@pytest.mark.parametrize(
    ("text", "is_woken"), [("npm i @codex/sdk", False), ("看 @Codex.md", False), ("@Codex 看一下", True)]
)
def test_only_a_call_wakes(make_home, text, is_woken):
    home = make_home(agents=AGENTS).settle_in()
    home.configure(wake={"Codex": stand_in(home, "")})
    home.write("Exchange Log/Codex notes.md", f"To: Claude\n\n{text}")
    assert bool(home.unread("Codex")) is is_woken
    assert bool(run_once(home, "Codex")) is is_woken


@pytest.mark.parametrize(
    "value",
    [
        *("Codex / 独立会话", "Codex/新会话", "独立会话 / Codex", "Codex，独立会话", "Codex 独立会话"),
        *("Codex：后端", "Codex【新会话】", "Codex / Backend", "Codex, new session", "**Codex** · 会话 2"),
    ],
)
def test_words_beside_a_known_name_are_a_remark(value):
    details = read(f"收件人：{value}")
    assert (details.to.known, details.unclear) == (("Codex",), [])


@pytest.mark.parametrize("value", ["小王 / 独立会话", "not Codex", "除了 Codex", "Codex 以外的人", "Codex2"])
def test_a_name_within_another_addressee_is_not_read(value):
    details = read(f"收件人：{value}")
    assert (details.to.known, details.to.unknown) == ((), (value,))


def test_a_remark_that_may_be_a_name_hides_a_message_from_nobody():
    assert read("To: Codex / Gemni", is_a_card=False).to.has_everyone
    assert not read("收件人：Codex / 独立会话", is_a_card=False).to.has_everyone


def test_a_card_with_a_remark_goes_to_its_agent_without_a_warning(make_home):
    home = make_home(agents=AGENTS).settle_in()
    card(home, "a", "收件人：Codex / 独立会话")
    assert unclear(home) == []
    assert [next_task(home, agent) for agent in AGENTS] == [None, "a"]


def test_a_stranger_among_known_names_is_not_said_to_hold_a_card_back(home):
    card(home, "a", "To: Agent B, Bob")
    (problem,) = home.space.check().problems
    assert (problem.code, problem.value) == ("unknown_addressee", "Bob")
    assert "goes to its other addressees" in problem.message
    assert next_task(home) == "a"


def numbered(title, status="To Do"):
    return f"---\nid: TASK-1\ntitle: {title}\nstatus: {status}\n---\nDo it."


@pytest.mark.parametrize(
    ("archived", "live"),
    [
        ("archive/tasks/task-1 - Old", "tasks/task-1 - New"),
        ("archive/TASK-1", "tasks/TASK-1"),
        ("归档/TASK-1", "TASK-1 新的"),
    ],
)
def test_a_number_that_was_given_again_means_the_live_card(home, archived, live):
    card(home, archived, numbered("Old", "Done"))
    path = card(home, live, numbered("New"))
    card(home, "later", "After: TASK-1")
    assert home.space.task_show("TASK-1").title == "New"
    assert home.space.task_show(archived).title == "Old"
    assert (home.space.task_show("later").blocked_by, unclear(home)) == (["TASK-1"], [])
    home.write(path, numbered("New", "Done"))
    assert next_task(home) == "later"


def test_so_it_does_when_the_earlier_card_has_left_the_queue(home):
    path = card(home, "TASK-1", numbered("Old", "Done"))
    home.told()
    (home.root / path).unlink()
    home.told()
    home.clock.advance(600)
    card(home, "TASK-1 again", numbered("New"))
    assert home.space.task_claim("TASK-1", A).title == "New"


def test_two_live_cards_with_one_number_are_ambiguous(home):
    for title in ("One", "Two"):
        card(home, f"task-1 - {title}", numbered(title))
    with pytest.raises(UsageError, match="could be any of"):
        home.space.task_show("TASK-1")
