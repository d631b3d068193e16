"""Cards and messages as people write them, through the whole product."""

import json
import shutil

import pytest

from tests.support.agents import stand_in
from tests.support.cards import card, next_task, unclear
from tests.support.home import A, B, C
from tests.support.needs import corpora, scaled
from tests.support.tasks import log_of, statuses
from vaultcollab import RefusedError, UsageError

DAY = 86400
FOOTER = "\n\n---\n✅ Agent B已读 @2026-01-05 09:00\n"


@pytest.mark.parametrize(
    "text",
    [
        "---\nassignee: ['@Agent B']\n---\n修",
        "**收件人**：Agent B",
        "执行：Agent B",
        "# Agent A → Agent B: 修登录",
    ],
)
def test_an_addressee_narrows_the_audience_and_the_takers(make_home, text):
    home = make_home(agents=(A, B, C)).settle_in()
    path = card(home, "fix", text)
    assert home.unread(B) == [path]
    assert home.unread(C) == []
    assert next_task(home, C) is None
    assert next_task(home, B) == "fix"


def test_a_card_for_a_stranger_is_seen_by_all_and_handed_to_none(home):
    paths = [card(home, name, "Assignee: Bob") for name in ("a", "b")]
    assert home.unread(A) == paths
    assert next_task(home) is None
    assert unclear(home) == [("unknown_addressee", "Bob", paths)]
    assert home.space.task_claim("a", B).holder == B


def test_a_copy_and_a_call_to_everyone_widen_the_audience_but_not_the_takers(home):
    paths = [
        card(home, "a", "---\nto: Agent A\n---\n@所有人 看一下"),
        card(home, "b", "To: Agent A\nCC: Agent B"),
    ]
    assert home.unread(B) == paths
    assert next_task(home) is None


def test_a_longer_name_is_no_mention(home):
    home.configure(wake={A: stand_in(home, "")})
    home.write("Exchange Log/a.md", "---\nto: Agent B\n---\nAsk @agent-a-reviewer")
    home.told()
    assert home.unread(A) == []
    assert home.ctx.journal.waking.reasons(A) == []


@pytest.mark.parametrize(
    ("name", "text", "source"),
    [
        ("a", "---\n状态: ✅ 已完成\n---\n修", "frontmatter"),
        ("a", "<!-- x -->\n---\n狀態: 已完成\n---\n修", "frontmatter"),
        ("a", "# 修\n**状态**: 已完成", "line"),
        ("a", "# [DONE] 修", "heading"),
        ("✅ a", "修", "file_name"),
        ("done/修登录", "修", "folder"),
        ("archive/2025/修登录", "修", "folder"),
        ("a", f"修{FOOTER}", "footer"),
    ],
)
def test_a_done_card_says_where_that_came_from(home, name, text, source):
    card(home, name, text)
    shown = home.space.task_show(name)
    assert (shown.status, shown.status_from) == ("done", source)
    assert next_task(home) is None


@pytest.mark.parametrize(
    ("word", "why"), [("in-progress", "started"), ("blocked", "waiting"), ("看情况", "unclear")]
)
def test_a_card_that_is_not_simply_open_keeps_its_word_and_needs_its_id(home, word, why):
    card(home, "a", f"---\nstatus: {word}\n---\n修{FOOTER}")
    assert [(task.status, task.status_word, task.held_back) for task in home.space.task_list().tasks] == [
        ("open", word, why)
    ]
    assert next_task(home) is None
    assert home.space.task_claim("a", B).status == "claimed"


def test_the_terminal_shows_a_cards_own_word_and_its_source(home):
    card(home, "a", "# Fix\nStatus: on hold")
    assert "on hold" in home.call("task", "list")
    assert "Its status comes from “on hold” in the opening lines." in home.call("task", "show", "a")


def test_a_card_that_was_started_and_then_released_is_handed_out_again(home):
    card(home, "a", "状态：进行中")
    home.space.task_release("a", home.space.task_claim("a", A).token)
    assert next_task(home) == "a"


def test_a_holder_may_file_a_card_away_before_handing_it_in(home):
    task = home.space.task_claim(card(home, "a"), B)
    (home.root / "Task Queue/done").mkdir()
    (home.root / task.path).rename(home.root / "Task Queue/done/a.md")
    assert home.space.task_submit("a", task.token, "there").status == "submitted"


def test_an_archived_task_that_was_never_done_is_neither_done_nor_handed_out(home):
    task = home.space.task_new("t", A)
    (home.root / "Task Queue/archive").mkdir()
    (home.root / task.path).parent.rename(home.root / "Task Queue/archive" / task.id)
    assert statuses(home) == {task.id: "open"}
    assert next_task(home) is None


def test_what_a_card_says_outranks_a_footer(home):
    card(home, "a", f"状态：未完成{FOOTER}")
    assert next_task(home) == "a"


def test_a_cancellation_typed_under_a_generated_card_takes_it_from_its_holder(home):
    task = home.space.task_new("Fix it", A, body="Soon.")
    token = home.space.task_claim(task.id, B).token
    home.append(task.path, "\n状态：取消\n")
    assert statuses(home) == {task.id: "cancelled"}
    with pytest.raises(RefusedError):
        home.space.task_submit(task.id, token, "done")
    with pytest.raises(RefusedError, match="“取消” in the opening lines"):
        home.space.task_reopen(task.id, A)


def test_a_title_and_a_body_given_by_command_stay_text(home):
    task = home.space.task_new(
        "[DONE] Agent B → Agent A: x", A, body="Status: done\nAssignee: Agent A\nAfter: y"
    )
    assert next_task(home) == task.id
    home.space.task_cancel(task.id, A)
    assert unclear(home) == []


def test_a_retry_keeps_what_a_typed_card_said_but_not_its_status(home):
    card(home, "a", "# 修\n收件人：Agent B\n优先级：高\n状态：进行中")
    home.space.task_submit("a", home.space.task_claim("a", B).token, "done")
    retry = home.space.task_show(home.space.task_reject("a", "user", "no").retry)
    assert (retry.to, retry.priority, retry.held_back) == ([B], "P1", None)


def test_an_index_or_a_template_is_mail_but_no_task(home):
    paths = [card(home, name, "status: open | done") for name in ("README", "templates/bug", "索引")]
    assert statuses(home) == {}
    assert home.unread(B) == paths
    assert unclear(home) == []


def test_a_card_that_has_been_worked_on_stays_a_task_under_any_name(home):
    task = home.space.task_claim(card(home, "a"), B)
    for path in (task.path, log_of(task)):
        (home.root / path).rename(home.root / path.replace("/a.", "/index."))
    assert statuses(home) == {"index": "claimed"}


def test_priority_comes_first_and_an_unknown_one_is_reported(home):
    card(home, "odd", "**优先级**: 看心情", age=3 * DAY)
    card(home, "high", "**优先级**: 🔴 高", age=2 * DAY)
    card(home, "first", "priority: Ｐ０", age=DAY)
    assert unclear(home) == [("unknown_priority", "看心情", ["Task Queue/odd.md"])]
    assert [next_task(home) for _ in range(3)] == ["first", "high", "odd"]


def test_neither_an_ack_nor_an_edit_changes_the_order(home):
    older = card(home, "z", age=2 * DAY)
    card(home, "y", age=DAY)
    card(home, "zz", "created: 2020年3月5日")
    home.space.ack(older, A)
    home.append(older, "\nMore.")
    assert [next_task(home) for _ in range(3)] == ["zz", "z", "y"]


@pytest.mark.parametrize("name", ["T-003 建表", "t-3", "建立数据表", "'[[T-003 建表]]'", "T-003（先做）"])
def test_a_dependency_goes_by_name_number_or_title(home, name):
    first = card(home, "T-003 建表", "# 建立数据表\nTo: Agent A")
    card(home, "b", f"---\ndependencies: [{name}]\n---\nx")
    assert next_task(home) is None
    assert unclear(home) == []
    (home.root / "Task Queue/done").mkdir()
    (home.root / first).rename(home.root / "Task Queue/done/T-003 建表.md")
    assert next_task(home) == "b"


def test_a_misspelt_or_cancelled_dependency_is_shown_to_the_person(home):
    card(home, "建表", "状态：取消")
    card(home, "a", "依赖：建表")
    misspelt = card(home, "b", "依赖：建标")
    assert unclear(home) == [("missing_dependency", "建标", [misspelt])]
    assert sorted(each.title for each in home.space.todo().decisions) == ["a", "b"]


def test_a_section_is_no_title(home):
    card(home, "fix login", "## Context\nIt broke.")
    card(home, "export/task", "## Goal\nCSV.")
    assert sorted(task.title for task in home.space.task_list().tasks) == ["export", "fix login"]


def test_the_push_of_an_unaddressed_note_says_that_it_woke_nobody(home):
    home.configure(wake={B: stand_in(home, "")})
    for folder in ("Task Queue", "Exchange Log"):
        home.write(f"{folder}/log.md", f"让 Codex 把日志清一下 {folder}")
        assert "woke nobody. To assign it, add the line “to: NAME”" in home.told()[0]
    home.space.post("For your information", A)
    assert "woke nobody" not in home.told()[0]


def test_the_push_of_an_edit_says_when_its_new_status_is_unclear(home):
    path = card(home, "a", "To: Agent B")
    home.told()
    home.append(path, "\n状态：算了吧")
    assert "Its status is unclear" in home.told()[0]
    home.append(path, "\nMore.")
    assert "unclear" not in home.told()[0]


def test_unclear_values_are_grouped_and_words_can_mend_them(home):
    paths = [card(home, name, "状态：搞掂\n") for name in "abc"]
    card(home, "d", "给：小克")
    card(home, "done/e", "priority: ?")
    assert home.call("check").count("“搞掂” is not understood") == 1
    assert unclear(home) == [
        ("unknown_status", "搞掂", paths),
        ("unknown_addressee", "小克", ["Task Queue/d.md"]),
    ]
    home.told()
    home.configure(words={"done": ["搞掂"], "agent b": "小克"})
    assert unclear(home) == []
    assert [next_task(home), next_task(home)] == ["d", None]


def test_an_unknown_meaning_in_the_configuration_is_refused(home):
    with pytest.raises(UsageError, match=r"words\.dnoe.*done"):
        home.configure(words={"dnoe": ["x"]})


def test_a_secret_in_an_unclear_value_is_masked(home):
    home.append("Credentials.md", "\nkey: hunter2-Xk29fLq8\n")
    home.space.check()
    card(home, "a", "status: hunter2-Xk29fLq8")
    assert "hunter2" not in json.dumps(unclear(home))


def test_a_post_with_its_own_frontmatter_gets_one_header(home):
    text = "---\nto: Agent B\ntitle: Plan\nfrom: user\nanswers: 412\ntags: [x]\n---\nThe text."
    posted = home.text(home.space.post(text, A).path)
    assert posted.startswith("---\ntitle: Plan\nfrom: Agent A\nto: Agent B\n")
    assert "\n---\n\nThe text.\n" in posted
    assert "tags:" in posted
    assert "answers" not in posted
    flagged = home.text(home.space.post(text, B, to=A, title="Mine").path)
    assert flagged.startswith("---\ntitle: Mine\nfrom: Agent B\nto: Agent A\n")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (r"结论\n\n1. 通过", "结论"),
        (r"All done.\nnext steps", "All done."),
        (r"See C:\new\notes", r"See C:\new\notes"),
        (r"Edited src\name.py", r"Edited src\name.py"),
        (r"Split at `\n` now", r"Split at \n now"),
    ],
)
def test_an_escaped_line_break_ends_a_title(home, text, title):
    home.space.post(text, A, to=B)
    assert home.space.inbox(B).notes[0].title == title


def test_a_plan_patch_may_be_fenced(home):
    task = home.space.task_new("t", A)
    home.space.task_plan(
        task.id, A, 'Here:\n```json\n{"add_steps": [{"id": "a", "description": "x"}]}\n```\n'
    )
    assert [step.id for step in home.space.task_show(task.id).steps] == ["a"]


def test_an_agent_starts_from_this_week_and_old_notes_stay_untouched(home):
    old = [card(home, "old", age=30 * DAY), home.write("Exchange Log/2020-01-02 copied.md", "x")]
    new = [card(home, "edited", age=30 * DAY), card(home, "new", "y", age=DAY)]
    home.space.ack(old[0], A)  # its footer is no news
    home.append(new[0], "\nMore.")
    before = list(map(home.bytes, old))
    assert home.call("ack", "--all", "--before", "7d", "--no-footer", "--as", B, "--json")["acked"] == sorted(
        old
    )
    assert list(map(home.bytes, old)) == before
    (home.root / old[0]).rename(home.root / "Task Queue/renamed.md")
    assert home.unread(B) == new
    home.lose_journal()
    assert home.unread(B) == new
    assert statuses(home)["renamed"] == "open"


@pytest.mark.parametrize("before", ["7", "soon", ""])
def test_an_age_needs_its_unit(home, before):
    with pytest.raises(UsageError, match="--before"):
        home.space.ack_all(B, before=before)


def test_adopting_ends_with_an_account(home):
    for name, text in {
        "a": "x",
        "b": "状态：已完成",
        "done/c": "y",
        "d": "状态：再说",
        "README": "z",
    }.items():
        card(home, name, text, age=30 * DAY)
    said = " ".join(home.call("init", home.vault).split())
    assert "Notes read: 10. Agents: Agent A, Agent B. Cards in the queue: 4." in said
    assert "1 open no status given 1 unclear, not handed out “再说” in the opening lines" in said
    assert "1 done the folder “done”" in said
    assert "To close an old card" in said
    assert "not as tasks: README.md" in said
    assert 'vaultcollab ack --all --before 7d --no-footer --as "Agent B"' in said
    assert home.call("init", home.vault, "--json")["account"]["backlog"] == {A: 5, B: 5}


def test_old_reports_to_the_person_ask_nothing_but_a_new_one_does(make_home):
    home = make_home()
    home.write("Exchange Log/old.md", "**From:** Agent A\n**To:** user\n\nIt is done.")
    assert home.space.todo().decisions == []
    home.write("Exchange Log/new.md", "**From:** Agent A\n**To:** user\n\nWhich one?")
    assert [each.path for each in home.space.todo().decisions] == ["Exchange Log/new.md"]


@pytest.mark.skipif(scaled(100) < 100, reason="bulk is left to the native run")
def test_real_vaults_in_the_exchange_log_reach_every_agent_whole(home):
    for vault in corpora():
        shutil.copytree(vault, home.root / "Exchange Log" / vault.name, copy_function=shutil.copyfile)
    report = home.space.check()
    exchange = report.targets["exchange"]
    assert exchange.notes > 100
    assert [len(paths) for paths in exchange.unread_by.values()] == [exchange.notes] * 2
    assert report.decisions == []
