"""What a note says of itself, by kind of spelling. No vault is needed."""

import re
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cards import WORDS, progress, read
from tests.support.needs import PROJECT
from vaultcollab.format.cards.body import as_mere_text
from vaultcollab.format.cards.meanings import Field, Progress, Source, Urgency
from vaultcollab.format.cards.values import progress_in
from vaultcollab.format.cards.vocabulary import SHIELD, Vocabulary, plain, words_in_table
from vaultcollab.format.cards.word_table import TABLE

DECORATIONS = [
    "---\n{k}: {v}\n---\nText",
    "---\n{k}：{v}\n---\nText",
    "---\n{k}: ['{v}']\n---\nText",
    "---\n{k}:\n  - {v}\n---\nText",
    "<!-- made by a script -->\n---\n{k}: {v}\n---\nText",
    "%% two\nlines %%\n\n---\n{k}: {v}\n---\n",
    "\n\n---\n{k}: {v}\n---\nText",
    "{k}: {v}",
    "# Title\n\nOne sentence first.\n\n{k}：{v}",
    "# Title\n**{k}**: {v}",
    "# Title\n**{k}：** {v}  \nText",
    "# Title\n**{k}: {v}**",
    "# Title\n*{k}*: _{v}_",
    "# Title\n- **{k}**：`{v}`",
    "# Title\n1. {k} : {v}",
    "# Title\n\u3000\u3000{k}\u3000：\u3000{v}",
    "# Title\n📌 {k}: {v} ^a1b2c3",
    "# Title\n{k}:: {v}",
    "# Title\n[{k}:: {v}] [due:: soon]",
    "# Title\n【{k}】{v}",
    "# Title\n**{k}** {v}",
    "# Title\n{k}:\n- {v}\n\nText",
    "# Title\n## {k}: {v}\n## Context",
    "# Title\n## {k}\n\n{v}\n\n## Context",
    "# Title\n## 📋 Task Information\n- {k}: {v}",
    "# Title\n\n## 基本信息\n\n| 字段 | 值 |\n|---|---|\n| **{k}** | {v} |",
    "# Title\n\n| ID | {k} | Due |\n|:--|---|---|\n| 7 | {v} | soon |",
    "# Title\n\n> **{k}**: {v}\n\nText",
    "# Title\n\n> ID: 7\n> {k}: {v}",
    "# Title\n\n> [!info] Card\n> {k}: {v}",
    "# Title\n**Due:** soon | **{k}:** {v} | **Size:** S",
    "# Title\n编号：7，{k}：{v}",
    "# Title\nID: 7  {k}: {v}",
    "# Title\n\n---\n{k}: {v}\n---\n\nText",
    "# Title\n\nTask details:\n- {k}: {v}",
    "# Title\n\n**任务信息：**\n\n- {k}：{v}",
    "# Title\n\nOne sentence first.\n{k}：{v}\n原因：不需要了",
]


@pytest.mark.parametrize("form", DECORATIONS)
def test_a_detail_is_read_however_it_is_decorated(form):
    assert progress(form.format(k="状态", v="已完成")) is Progress.DONE
    assert progress(form.format(k="Status", v="In Progress")) is Progress.STARTED
    assert read(form.format(k="Assigned to", v="@Agent B")).to.known == ("Agent B",)
    assert read(form.format(k="優先級", v="P1")).priority == 1


@pytest.mark.parametrize(
    "text",
    [
        "Set the status: done is what the page should then say.",
        "请把状态改成已完成",
        "`status: done`",
        "```yaml\nstatus: done\nto: Codex\n```",
        "Text\n\n    status: done",
        "> 状态：已完成",
        "The log says\n\n> **Status**: done\n> **To**: Codex",
        "> [!quote]\n> status: done",
        "> To: Codex\n> Status: done\n> That is what it wrote.",
        "写完后的格式如下：\n\n状态：已完成\n收件人：Codex",
        "Reply with this:\nstatus: done",
        "注意：如果 状态: 已完成 就跳过",
        "- Step one\n  - status: done",
        "<!--\nstatus: done\n-->\nText",
        "Status code: 500",
        "To reproduce it\n1. Open the orders\n2. Status: Completed\n3. Click on refund",
        "# Title\n## Context\nText\n## Result\nstatus: 200",
        "# Title\n## Context\n```\n## Status\ndone\n```",
        "---\ntags: [review, history]\n---\nText",
        "完成：2026-07-13",
        "| Task | Status |\n|---|---|\n| a | done |\n| b | done |",
        "| Status | Owner |\n|---|---|\n| done | Codex |\n| open | Claude |",
        "执行：npm run build",
        "执行：`pytest`",
        "进度：40%",
        "# Migrate from Claude to Codex",
        "# 给 Codex 写一份文档",
        "# Add support for Codex",
        "# JSON → YAML: convert it",
        "# Mark a task as done",
        "# Cancel: the button does nothing",
        "# 完成登录页",
        "# Show a (done) badge on cards",
        "# [Review] the login",
        "# Status: a page for it",
    ],
)
def test_prose_code_and_quotations_say_nothing(text):
    details = read(text)
    assert details.status is None
    assert not details.to.says_something
    assert not details.unclear


MEANINGS = {
    Progress.DONE: "✅ 已完成|✅|DONE ✅|[x] done|已完成（7 月 13 日）|done 2026-07-13"
    "|Done - merged in #12|done by Codex"
    "|~~进行中~~ 已完成|pending → done|已完成 / Done|ＤＯＮＥ|完成。|已完成 100%|completed on 2026-07-13",
    Progress.OPEN: "未完成|not done|To Do|🆕 new|待辦|not_started",
    Progress.STARTED: "in-progress|IN_PROGRESS|🔄 进行中 (80%)|進行中",
    Progress.WAITING: "blocked|Blocked: needs a key|on hold|待审核|in review",
    Progress.CANCELLED: "取消|❌ 已取消|won't do|Canceled (duplicate of 7)",
    Progress.UNCLEAR: "差不多了|done?|almost done|完成一半|完成 50%|❌ 完成|[ ] done"
    "|已完成，待验收|done except the tests|open / done|Done (reverted)|Done, but it broke again"
    "|已完成（审查未通过）|已完成，需返工|Open (do not start until Friday)|待办（先别做）",
}


@pytest.mark.parametrize(
    ("meant", "value"), [(m, v) for m, text in MEANINGS.items() for v in text.split("|")]
)
def test_a_status_may_have_signs_and_a_remark(meant, value):
    assert progress(f"状态：{value}") is meant


@pytest.mark.parametrize(
    ("text", "path", "meant"),
    [
        ("x", "done/修登录", Progress.DONE),
        ("x", "03_Completed/2026/a", Progress.DONE),
        ("x", "已完成任务/a", Progress.DONE),
        ("x", "_archive-2025/a", Progress.ARCHIVED),
        ("x", "in-progress/a", Progress.STARTED),
        ("x", "done-button/a", Progress.UNCLEAR),
        ("x", "Done (March)/a", Progress.DONE),
        ("x", "done-2026-q1/a", Progress.DONE),
        ("x", "三月已完成/a", Progress.DONE),
        ("x", "archive-old/a", Progress.ARCHIVED),
        ("x", "归档备份/a", Progress.ARCHIVED),
        ("x", "order-history/a", None),
        ("x", "not-done/a", None),
        ("**Completed:** 2026-07-13", "a", Progress.DONE),
        ("是否完成：是", "a", Progress.DONE),
        ("Progress: 100%", "a", Progress.DONE),
        ("# Login\n#task #done", "a", Progress.DONE),
        ("---\ntags: [task, status/blocked]\n---\nx", "a", Progress.WAITING),
        ("# Login\n## Description\nText\n## Status\nDone, merged in #41", "a", Progress.DONE),
        ("# 迁移\n## 任务描述\n" + "文字\n" * 60 + "## 执行结果\n状态：✅ 已完成", "a", Progress.DONE),
        ("Status: open\n\nThe shop shows this.\n\nstatus: canceled\namount: 12", "a", Progress.OPEN),
        ("这笔订单退不了款。\n\n订单号：1042\n状态：已完成", "a", Progress.UNCLEAR),
        ("x", "todo/a", None),
        ("x", "【已完成】修登录", Progress.DONE),
        ("x", "✅ 修登录", Progress.DONE),
        ("x", "2026-07-13-DONE-fix-login", Progress.DONE),
        ("x", "修登录-done", Progress.DONE),
        ("x", "fix-login.done", Progress.DONE),
        ("x", "修登录（已取消）", Progress.CANCELLED),
        ("x", "mark-task-as-done", None),
        ("x", "done-button", None),
        ("x", "cancel-order", None),
        ("x", "完成-登录页", None),
        ("# [WIP] Login", "a", Progress.STARTED),
        ("---\ndone: true\n---\nx", "a", Progress.DONE),
        ("---\ncompleted: 2026-07-13\n---\nx", "a", Progress.DONE),
        ("---\ndone: false\n---\nx", "a", Progress.OPEN),
        ("---\ncompleted:\nstatus:\n---\nx", "a", None),
        ("状态 (Status)：已完成", "a", Progress.DONE),
        # Several sources
        ("---\nstatus: done\n---\nstatus: open", "a", Progress.DONE),
        ("---\nstatus: blocked\n---\nstatus: open", "a", Progress.WAITING),
        ("---\nstatus: open\n---\nstatus: done", "a", Progress.UNCLEAR),
        ("---\nstatus: open\n---\n状态：取消", "a", Progress.CANCELLED),
        ("status: open\nstatus: done", "a", Progress.UNCLEAR),
        ("status: done\nstatus: open", "a", Progress.UNCLEAR),
        ("status: pending", "done/a", Progress.DONE),
        ("status: pending", "archive/a", Progress.CANCELLED),
        ("status: pending", "archive/done/a", Progress.DONE),
        ("status: cancelled", "done/a", Progress.CANCELLED),
        ("status: open", "blocked/a", Progress.WAITING),
    ],
)
def test_names_and_folders_give_a_status_and_sources_have_an_order(text, path, meant):
    assert progress(text, path) is meant


@pytest.mark.parametrize(
    ("text", "path", "sender", "to"),
    [
        ("# Claude → Agent B: 修登录", "a", "Claude", ("Agent B",)),
        ("# [claude->codex] Login", "a", "Claude", ("Codex",)),
        ("# 📨 Handoff: Claude to Codex", "a", "Claude", ("Codex",)),
        ("# Message from Claude to Codex", "a", "Claude", ("Codex",)),
        ("# 给 Codex：修登录", "a", "", ("Codex",)),
        ("# 给Codex的任务", "a", "", ("Codex",)),
        ("# Task for Codex: login", "a", "", ("Codex",)),
        ("# Planner → Codex: login", "a", "", ("Codex",)),
        ("x", "20260713T1405Z-claude-to-agent-b-login", "Claude", ("Agent B",)),
        ("x", "001_from-codex_to-claude_login", "Codex", ("Claude",)),
        ("x", "claude-to-codex-and-agent-b", "Claude", ("Codex", "Agent B")),
        ("x", "[Codex] 修登录", "", ("Codex",)),
        ("x", "codex/a", "", ("Codex",)),
        ("x", "claude-to-codex/a", "Claude", ("Codex",)),
        ("x", "codex-inbox/a", "", ("Codex",)),
        ("From: Claude → To: Codex", "a", "Claude", ("Codex",)),
        ("执行：Agent B", "a", "", ("Agent B",)),
        ("收件人：Claude 和 Codex", "a", "", ("Claude", "Codex")),
        ("To: [[Claude]] (design), 🤖 Codex (code, tests)", "a", "", ("Claude", "Codex")),
        ("Owner: Claude\nAssignee: Codex", "a", "", ("Codex",)),
        ("---\nto: Claude\n---\nTo: Codex", "agent-b/a", "", ("Claude",)),
        ("---\nassignee: []\n---\nTo: Codex", "a", "", ("Codex",)),
        ("Assignee: unassigned", "a", "", ()),
        ("负责人：待定", "a", "", ()),
    ],
)
def test_who_it_is_from_and_for(text, path, sender, to):
    details = read(text, path)
    assert (details.sender, details.to.known) == (sender, to)
    assert not details.unclear


@pytest.mark.parametrize(
    ("text", "is_for_all"),
    [
        ("# Report\n\nAgent: Codex\n\nIt is finished.", True),
        ("---\nowner: Codex\n---\nIt is finished.", True),
        ("执行人：Codex\n\nClaude，登录修好了。", True),
        ("See the mail below.\n\nFrom: Claude\nTo: Codex", True),
        ("执行：Codex\n\nCodex, please look.", False),
        ("---\nto: Codex\n---\nClaude, as I said, is busy.", False),
    ],
)
def test_a_message_is_hidden_from_others_only_by_what_is_surely_its_address(text, is_for_all):
    assert read(text, is_a_card=False).to.has_everyone is is_for_all


@pytest.mark.parametrize("value", ["Done?", "[ ] Done", "Done, but it broke again"])
def test_a_whole_value_can_be_given_a_meaning_and_its_words_keep_theirs(value):
    words = Vocabulary((), {"waiting": [value]})
    assert progress_in(value, words) is Progress.WAITING
    assert progress_in("Done", words) is Progress.DONE


def test_among_messages_an_agents_folder_addresses_only_as_an_inbox():
    assert read(path="Codex/a", is_a_card=False).to.known == ()
    assert read(path="inbox/Codex/a", is_a_card=False).to.known == ("Codex",)


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("To: claude-reviewer", Field.TO, "claude-reviewer"),
        ("执行：小王", Field.TO, "小王"),
        ("# Claude → codex-reviewer: look", Field.TO, "codex-reviewer"),
        ("From: 小王", Field.SENDER, "小王"),
        ("Priority: whenever", Field.PRIORITY, "whenever"),
        ("Priority: P0 | P1 | P2", Field.PRIORITY, "P0 | P1 | P2"),
        ("Status: open | done", Field.STATUS, "open | done"),
        ("Created: 03/04/2026", Field.DATE, "03/04/2026"),
        ("Created: 昨天", Field.DATE, "昨天"),
    ],
)
def test_what_is_not_understood_is_kept_as_typed(text, field, value):
    assert [(each.field, each.value) for each in read(text).unclear] == [(field, value)]


@pytest.mark.parametrize(
    ("value", "level"),
    [
        ("Ｐ０", 0),
        ("🔴 高", 1),
        ("P1 (high)", 1),
        ("p3-low", 3),
        ("High priority", 1),
        ("緊急", 0),
        ("⏫", 1),
        ("2", 2),
        ("高优先级", 1),
    ],
)
def test_priorities(value, level):
    assert read(f"**优先级**: {value}").priority == level


def test_a_name_gives_a_priority_only_as_a_mark():
    assert read(path="P0-fix-login").priority == 0
    assert read("# 【紧急】修登录").priority == 0
    assert read("# Speed up P2P, and handle high load").priority is None


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("---\ndependencies: [建表, 'a, b']\n---", ("建表", "a, b")),
        ("---\ndepends_on: #12\n---", ("#12",)),
        ("依赖：建表、导数据（先做 A，再做 B）", ("建表", "导数据（先做 A，再做 B）")),
        ("Blocked by: [[a]] and [[b|that one]]", ("a", "b|that one")),
        ("Depends on: [the table](../make%20table.md)", ("make table.md",)),
        ("- 前置任务：\n  - a\n  - b\n- 状态：待办", ("a", "b")),
        ("依赖：无（可以先做）", ()),
        ("Dependencies: None.", ()),
        ("Dependencies: —", ()),
    ],
)
def test_dependencies(text, after):
    assert read(text).after == after


@pytest.mark.parametrize(
    "value",
    [
        "2026-07-13 14:05",
        "2026-07-13T14:05:00",
        "2026/7/13 14:05",
        "2026.07.13 14:05",
        "2026年7月13日 14:05",
        "2026 年 7 月 13 日 下午2点05分",
        "7月13日 14:05",
        "２０２６－０７－１３ １４：０５",
        "2026-07-13 14:05 CST",
        "2026-07-13 周一 14:05",
        "July 13, 2026 2:05 PM",
        "Monday, July 13th 2026, 2:05:00 pm",
        "13/07/2026 14:05",
        "202607131405",
    ],
)
def test_dates(value):
    assert time.localtime(read(f"创建时间：{value}").date)[:5] == (2026, 7, 13, 14, 5)


def test_a_date_with_an_offset_and_one_in_a_name():
    assert read("Date: 2026-07-13 14:05 UTC+8").date == datetime(2026, 7, 13, 6, 5, tzinfo=UTC).timestamp()
    assert read(path="20260713-1405 login").date == datetime(2026, 7, 13, 14, 5).timestamp()
    assert read(path="release on 2027-01-01").date is None


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("## Context\nText", ""),
        ("# 背景\nText", ""),
        ("## What broke\n\n## What to do", ""),
        ("## Fix the *login*\nText", "Fix the login"),
        ("<!-- x -->\n状态：待办\n\n# 修登录", "修登录"),
        ("# Claude → Codex: 修登录", "修登录"),
        ("# [P1] 【进行中】修登录", "修登录"),
        ("# Claude → Codex\n**Subject:** fix status: done, again", "fix status: done, again"),
        ("Text first\n# Later", ""),
    ],
)
def test_titles(text, title):
    assert read(text).title == title


@pytest.mark.parametrize(
    ("text", "path", "is_a_reference"),
    [
        *(
            ("x", name, True)
            for name in (
                "README",
                "readme.zh-CN",
                "00-索引",
                "_index",
                "TASK_TEMPLATE",
                "任务模板",
                "模板/周报",
            )
        ),
        *(
            ("x", name, False)
            for name in ("修改邮件模板", "update README", "index the logs", "task-7", "claude/fix")
        ),
        ("# {{title}}", "new", True),
        ("# Build it\nTo: Codex\nStatus: open", "dashboard", False),
        ("# Title\nTo: Codex\nStatus: open", "task-template", True),
        (
            "# Sprint 12\n| Card | Size |\n|---|---|\n| [[a]] | S |\n| [[b]] | M |\n| [[c]] | L |",
            "Sprint 12",
            True,
        ),
        ("Read these.\n- [[a]]\n- [[b]]\n- [[c]]", "reading", False),
        ("# Escape {{title}} in mails", "a", False),
        ("---\ntype: index\n---", "all", True),
        ("---\nkanban-plugin: board\n---", "work", True),
    ],
)
def test_indexes_and_templates(text, path, is_a_reference):
    assert read(text, path).is_a_reference is is_a_reference


def test_a_status_knows_its_source():
    assert read("# T\n状态：✅ 已完成").status[:3] == (Progress.DONE, "✅ 已完成", Source.LINE)


PIECES = st.sampled_from(
    [
        *"\n\n\n :：|>#-*`[]()【】→，",
        "**",
        "---",
        "状态",
        "status",
        "to",
        "done",
        "Codex",
        "P1",
        "created",
        "2026-",
        "7月",
        "after",
    ]
)


@given(
    st.lists(PIECES, max_size=30).map("".join),
    st.sampled_from([f for f in DECORATIONS if f.startswith("# ")]),
)
def test_shielded_text_looks_the_same_and_says_nothing(noise, form):
    text = f"{form.format(k='status', v='done')}\n{noise}"
    shielded = as_mere_text(text, WORDS)
    assert shielded.replace(SHIELD, "") == text
    assert read(shielded).status is None


@given(st.lists(PIECES, max_size=30).map("".join))
def test_only_a_configured_name_becomes_an_addressee(text):
    assert set(read(text, text).to.known) <= {"Codex"}


@pytest.mark.parametrize("kind", [Field, Progress, Urgency])
def test_no_word_has_two_meanings_of_one_kind(kind):
    words = [word for meaning in kind for word in {plain(each.spelling) for each in words_in_table(meaning)}]
    assert len(words) == len(set(words))


def test_the_manual_has_the_whole_table():
    manual = (PROJECT / "docs" / "format.md").read_text(encoding="utf-8")
    rows = dict(
        re.findall(
            r"(?m)^\| `(\w+)` \|[^|]*\| (.*) \|$", manual.partition("### The words")[2].partition("\n## ")[0]
        )
    )
    assert {name: set(row.split()) for name, row in rows.items()} == {
        meaning.value: set(" ".join(columns).split()) for meaning, columns in TABLE.items()
    }
