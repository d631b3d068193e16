"""Only a plain statement closes a card, and any other sign that it is no open work holds it back."""

import pytest

from tests.support.cards import card, next_task, progress, read, unclear
from tests.support.home import A, B
from tests.support.tasks import statuses, submit
from vaultcollab.format.cards.meanings import Doubt, Progress

WORK = "# Export\n\n## Goal\n\nExport the books.\n\n"
DIAGRAM = "```mermaid\ngraph TD\n" + "A --> B\n" * 45 + "```\n"
TICKED = "# Export\n\n- [x] CSV\n- [x] JSON\n"
TO_DO = "# All\n\n- [ ] T-1 login\n- [ ] T-2 export\n"


def doubt(*arguments):
    status = read(*arguments).status
    assert status.progress is Progress.UNCLEAR
    return status.doubt


def footer(name):
    return f"\n\n---\n✅ {name}已读 @2026-01-05 09:00\n"


@pytest.mark.parametrize(
    "value",
    [
        *("done by Friday", "done by 2027-03-01", "done by 18:00", "done in 2 days", "done, if CI is green"),
        *("Done (2 of 5)", "done (3/5 tests pass)", "Done (mostly)", "Done (tests)", "done - needs testing"),
        *("完成（2/5）", "已完成 3/10", "✅ 2/5", "已完成（1、2）", "完成（周五前）", "完成（7月20日前）"),
        *("已完成（前端），后端进行中", "已完成，待部署", "已完成（第一阶段）", "已完成（Codex 部分）"),
    ],
)
def test_a_remark_that_is_no_mere_record_makes_done_unclear(value):
    assert doubt(f"Status: {value}") is Doubt.QUALIFIED
    assert doubt(f"Status: open\nStatus: {value}") is Doubt.CONTRADICTION
    assert progress(f"{WORK}## Result\n\nStatus: {value}") is Progress.UNCLEAR


@pytest.mark.parametrize(
    "value",
    [
        *(
            "Done (merged)",
            "done by Agent B",
            "done (commit 3f9a1c2)",
            "Done (PR #41)",
            "done (13 July 2026)",
        ),
        *("Done (12/12 tests passing)", "Done (2026-07-13T14:05:00+08:00)", "Done (see [[report]])"),
        *("完成（5/5）", "已完成（2026-07-13，Codex）", "已完成，测试通过", "已完成（已合并到 main）"),
    ],
)
def test_a_record_of_when_who_or_where_leaves_it_done(value):
    assert progress(f"Status: {value}") is Progress.DONE


@pytest.mark.parametrize(
    "text",
    [
        f"{WORK}## 流程\n\n{DIAGRAM}\n**当前状态：** DONE\n\n以上。",
        f"{WORK}## 记录\n\n流程如下：\n{DIAGRAM}**当前状态：** DONE\n\n以上。",
        f"# 导出\n\n{DIAGRAM}\n**当前状态：** DONE",
        f"Status: pending\n\n{WORK}## Log\n\n**Status:** ✅ Completed\n\nThanks.",
        f"{WORK}## 周一\n\n状态：进行中\n\n## 周二\n\n状态：已完成（待验收）",
        f"{WORK}## Notes\n\nStatus: blocked\n\nIt needs a key.",
        f"{WORK}## Notes\n\nCompleted: 2026-07-13",
        f"状态：待办\n\n{WORK}## 更新\n\n改好了。\n\n**当前状态：** DONE\n**测试：** 通过\n**分支：** fix",
        f"{WORK}DONE",
        "# 导出\n\n✅ 已完成\n\n导出账本。",
        "# Title\n## Expected output\nstatus: done",
        "## Context\nstatus: done",
        "Text\n" * 45 + "status: done",
    ],
)
def test_a_status_out_of_its_place_is_a_sign(text):
    assert doubt(text) is Doubt.LAST_WORD
    assert progress(f"---\nstatus: done\n---\n{text}") is Progress.DONE
    assert progress(text, "done/a") is Progress.DONE


@pytest.mark.parametrize(
    "text",
    [TICKED, "## 验收\n\n1. [X] 能导出\n   - [√] 有测试", "* [x] a\n* [-] b", "- [x] a\n\n```\n- [ ] b\n```"],
)
def test_ticks_in_every_box_are_a_sign(text):
    assert doubt(text) is Doubt.TICKED


@pytest.mark.parametrize(
    "text",
    [
        *("- [x] CSV\n- [ ] JSON", "- [x] a\n  - [/] b", "```\n- [x] a\n```", "- [x](http://a.b) is a link"),
        f"Status: reopened\n\n{TICKED}",
        f"{WORK}## Step 1\n\nStatus: done\n\n## Step 2\n\nStatus: todo",
        f"{WORK}## Output\n\nIt printed this.\n\nJob: build\nStatus: failed\nTook: 3s",
        f"{WORK}## Response\n\nStatus: 500",
        f"{WORK}## 汇报\n\n做完后请写：\n\n状态：已完成",
        f"{WORK}## 回执\n\n状态：待办 / 进行中 / 已完成",
        f"{WORK}## 复现\n\n订单状态：已完成",
        f"{WORK}**Done**\n\n- the table\n\n**To do**\n\n- the page",
        f"{WORK}for f in *; do\n  echo $f\ndone\n\nRun that.",
    ],
)
def test_an_ordinary_card_shows_no_sign(text):
    assert progress(text) in (None, Progress.OPEN)


@pytest.mark.parametrize("folder", ["history", "01-History", "课程/历史", "old/ui"])
def test_a_folder_that_may_be_a_topic_closes_nothing(folder):
    assert doubt("Write it.", f"{folder}/essay") is Doubt.TOPIC
    assert doubt("状态：待办", f"{folder}/essay") is Doubt.TOPIC
    assert progress("状态：已完成", f"{folder}/essay") is Progress.DONE


@pytest.mark.parametrize("folder", ["archive/history", "99_历史任务", "Task History"])
def test_a_folder_that_is_surely_an_archive_still_closes(folder):
    assert progress("Write it.", f"{folder}/essay") is Progress.ARCHIVED


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *((TO_DO, name) for name in ("TODO", "ROADMAP", "tasks", "待办清单", "进度总览")),
        ("All of them.\n\n- [ ] [[a]]\n- [x] [[b]]", "Sprint 12"),
        ("To: Codex\n\nBuild it.", "dashboard"),
        (f"Status: open\n\n{TO_DO}", "CHECKLIST"),
    ],
)
def test_what_may_be_an_index_is_unclear(text, name):
    assert doubt(text, name) is Doubt.INDEX
    assert progress(f"To: Codex\nStatus: open\n\n{text}", name) is Progress.OPEN


@pytest.mark.parametrize("name", ["task", "TASK-1", "API", "write the checklist", "更新检查清单", "修复列表"])
def test_a_list_under_the_name_of_some_work_is_a_task(name):
    details = read(TO_DO, name)
    assert (details.status, details.is_a_reference) == (None, False)


@pytest.mark.parametrize("name", ["CHECKLIST", "Task Checklist", "检查清单", "任务一览"])
def test_a_checklist_is_no_task(home, name):
    card(home, name, TO_DO)
    assert (statuses(home), unclear(home)) == ({}, [])


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("history/a", "Write the essay.", "topic_or_archive"),
        ("a", "Status: done by Friday", "qualified_status"),
        ("a", "状态：完成（2/5）", "qualified_status"),
        ("a", f"{WORK}## 流程\n\n{DIAGRAM}\n**当前状态：** DONE\n\n以上。", "last_word"),
        ("a", TICKED, "all_ticked"),
        ("TODO", TO_DO, "may_be_an_index"),
        ("a", f"To: Agent B\n\nFix it.{footer(A)}", "others_receipt"),
        ("a", f"收件人：Agent B\n\n修{footer('')}", "others_receipt"),
        ("a", f"@Agent B 修一下{footer(A)}", "others_receipt"),
        ("a", f"From: Agent A\n\nFix it.{footer(A)}", "others_receipt"),
    ],
)
def test_a_card_in_doubt_is_held_back_and_reported(home, name, text, code):
    path = card(home, name, text)
    card(home, "later", f"After: {name}")
    shown = home.space.task_show(name)
    assert (shown.status, shown.held_back) == ("open", "unclear")
    assert next_task(home) is None
    assert home.problems() == {(path, code)}
    assert shown.status_word in home.call("task", "show", name)
    home.write(path, f"Status: open\n{text}" if code == "others_receipt" else "Status: done")
    assert next_task(home) == (name if code == "others_receipt" else "later")


@pytest.mark.parametrize(("name", "text"), [("a", "To: Agent B"), ("a", TICKED), ("history/a", "Write it.")])
def test_the_typed_footer_of_its_agent_closes_a_card_whatever_the_signs(home, name, text):
    card(home, name, text + footer(B))
    assert (statuses(home), unclear(home)) == ({name: "done"}, [])


def test_an_addressee_that_has_only_read_a_moved_card_has_not_closed_it(home):
    path = card(home, "a", f"To: Agent B\n\nFix it.{footer(A)}")
    home.space.ack(path, B, footer=False)
    (home.root / path).rename(home.root / "Task Queue/b.md")
    assert statuses(home) == {"b": "open"}


@pytest.mark.parametrize(
    ("meaning", "status", "handed_out"), [("open", "open", "history/a"), ("archived", "done", None)]
)
def test_the_configuration_says_whether_a_folder_is_a_topic(home, meaning, status, handed_out):
    card(home, "history/a")
    home.configure(words={meaning: ["history"]})
    assert (statuses(home), unclear(home)) == ({"history/a": status}, [])
    assert next_task(home) == handed_out


def test_an_old_queue_has_one_warning_for_each_kind_of_doubt(home):
    for number in range(5):
        card(home, f"a{number}", f"状态：已完成（改了 {number} 个文件）")
        card(home, f"b{number}", "- [x] it\n" * (number + 1))
        card(home, f"done/c{number}", f"Status: done by Friday\n\n{number}")
    assert [(code, len(paths)) for code, _, paths in unclear(home)] == [
        ("qualified_status", 5),
        ("all_ticked", 5),
    ]


def test_ticks_stop_neither_a_holder_nor_a_retry(home):
    path = card(home, "a", f"{WORK}- [ ] CSV")
    token = home.space.task_claim("a", B).token
    home.replace(path, "[ ]", "[x]")
    assert unclear(home) == []
    home.space.task_release("a", token)
    assert home.space.task_show("a").held_back is None
    home.append(path, "\n\n## Log\n\n**Status:** DONE\n")
    submit(home, "a")
    home.space.task_reject("a", "user", "It has no header.")
    assert next_task(home) == "a-retry1"


@pytest.mark.parametrize(("line", "status"), [("状态：暂停", "open"), ("状态：已完成", "claimed")])
def test_only_a_stop_further_down_takes_a_card_from_its_holder(home, line, status):
    path = card(home, "a", WORK)
    home.space.task_claim("a", B)
    home.append(path, f"## 备注\n\n{line}\n\n等我回来。")
    home.told()
    assert statuses(home) == {"a": status}


def test_a_configuration_with_reservations_opens(home):
    home.configure(words={"reservation": ["有瑕疵"]})
    card(home, "a", "状态：已完成（有瑕疵）")
    assert home.space.task_show("a").held_back == "unclear"


@pytest.mark.parametrize(
    "text",
    [
        "# 导出\n\n导出账本。\n\n12/30 更新：不做了",
        "# 导出\n\n> [!warning] 已作废\n\n导出账本。",
        "# 导出\n\n导出账本。\n\n已搞定 ✅",
        "# ~~Export~~\n\nExport the books.",
        "# 【草稿】重写权限\n\n先列个提纲。",
    ],
)
def test_an_announcement_a_struck_heading_or_a_draft_is_not_handed_out(home, text):
    card(home, "export", text)
    assert next_task(home) is None
