import re
import shutil

import frontmatter
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bases import base_as_html, views_of
from tests.support.decisions import ask, submitted_task
from tests.support.home import A, B
from tests.support.projects import Shop
from tests.support.tasks import finish, submit
from vaultcollab.memory.pages.editing import Page, typed_into, written_over

PAGE = "Task Pages/Export CSV.md"


def pages(home):
    return sorted(file.stem for file in (home.root / "Task Pages").iterdir())


def properties(home, path=PAGE):
    return frontmatter.loads(home.text(path)).metadata


def test_a_page_tells_the_whole_story_of_its_task(home):
    shop = Shop(home, reviewers=[A])
    task = shop.give(body="With a header.\n\n- [ ] in cents")
    home.space.answer(ask(home, task=task).number, "2")
    shop.do(task, {"export.py": "1"}, text="First try.")
    shop.review(text="Tidy enough.")
    shop.answer(task, "reject the header is missing")
    shop.do(retry := f"{task}-retry1", {"export.py": "2"}, text="Now with a header.")
    shop.review(text="Better.")
    shop.answer(retry, "yes")

    commit, text = shop.tip()[:7], home.text(PAGE)
    assert pages(home) == ["Export CSV"]
    expected = {"task": task, "status": "done", "holder": B, "project": "books", "commit": commit}
    assert expected.items() < properties(home).items()
    assert all(re.fullmatch(r"[\d-]{10}T\d\d:\d\d", properties(home)[key]) for key in ("created", "finished"))
    in_order = [
        f"Landed on main ({commit})",
        "With a header.",
        "☐ in cents",
        "Now with a header.",
        "UTF-8 or GBK?",
    ]
    in_order += [
        "> GBK",
        "The person rejected it",
        "the header is missing",
        "signed",
        "Tidy enough.",
        "Better.",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), text, re.DOTALL), text
    links = re.findall(r"\[\[(.*?)\|", text)
    assert len(links) == 7 and all((home.vault / f"{link}.md").is_file() for link in links)


def test_a_page_is_no_mail_and_no_news_and_is_written_only_when_it_changes(home):
    task = home.space.task_new("Export CSV", A, to=B)
    token = home.space.task_claim(task.id, B).token
    home.told()
    before = (home.root / PAGE).stat()
    home.space.task_log(task.id, token, "halfway")
    home.space.task_renew(task.id, token, ttl="2h")
    home.space.check()
    home.lose_journal()
    home.told()
    after = (home.root / PAGE).stat()
    assert (after.st_mtime_ns, after.st_ino, pages(home)) == (
        before.st_mtime_ns,
        before.st_ino,
        ["Export CSV"],
    )
    home.append(PAGE, "\n@Agent B @user look\n")
    assert home.told() == [] and not any("Pages" in path for path in home.unread(A) + home.unread(B))


@pytest.mark.parametrize("loses_journal", [False, True])
def test_nothing_that_was_typed_is_lost(home, loses_journal):
    task = home.space.task_new("Export CSV", A, to=B, body="In cents.")
    home.replace(PAGE, "status: open", "status: 先不做\ntags:\n  - money\n# mine")
    home.replace(PAGE, "## Request\n", "## Request\n\nAsk the bank first.\n")
    home.replace(PAGE, "In cents.", "In ==cents==.")
    home.write(PAGE, (home.text(PAGE) + "\nMy own thought.\n").replace("\n", "\r\n").encode("gbk"))
    (home.root / PAGE).rename(home.root / (path := "Task Pages/Mine.md"))
    if loses_journal:
        home.lose_journal()
    finish(home, task.id)
    text = home.text(path)
    typed = (
        "status: 先不做",
        "# mine",
        "Ask the bank first.",
        "In ==cents==.",
        "My own thought.",
        "the result",
    )
    assert [text.count(each) for each in typed] == [1] * 6, text
    assert (properties(home, path)["status"], properties(home, path)["tags"]) == ("done", ["money"])
    assert pages(home) == ["Mine"]
    assert [each.path for each in home.space.search("bank thought").results] == [path]


LINES = st.lists(st.text("ab 字>#-:[]%`", min_size=1, max_size=12).filter(str.strip), max_size=6)


@given(LINES, LINES, LINES, st.integers(0, 12))
def test_any_typed_line_survives_and_a_second_writing_changes_nothing(first, second, typed, at):
    earlier, later = (
        Page({"task": "T", "n": len(each)}, "\n".join(["!", *each])) for each in (first, second)
    )
    header, _, body = written_over("", earlier, "## Notes").partition("\n---\n")
    assert typed_into(f"{header}\n---\n{body}") == ""
    lines = body.split("\n")
    lines[at:at] = [f"mine {line}" for line in typed]
    written = written_over("\n".join([header, "---", *lines]), later, "## Notes")
    assert all(f"mine {line}".rstrip() in written for line in typed)
    assert written_over(written, later, "## Notes") == written


def test_a_page_that_is_being_typed_in_waits(home):
    task = home.space.task_new("Export CSV", A, to=B)
    home.configure(still_after="1h")
    home.append(PAGE, "Half a tho")
    home.space.task_cancel(task.id, A)
    assert properties(home)["status"] == "open"
    home.configure(still_after="0")
    home.told()
    assert properties(home)["status"] == "cancelled" and home.text(PAGE).endswith("Half a tho\n")


def test_names_are_legal_and_distinct_and_take_no_note_of_the_persons(home):
    home.write(PAGE, "My own note")
    for title in ("Export CSV", "export csv", "Export CSV", "../../a: b?", "CON", "???"):
        home.space.task_new(title, A)
    assert home.text(PAGE) == "My own note"
    names = [re.sub(r"\d{4}-\d\d-\d\d|T-.*", "…", name) for name in pages(home)]
    assert names == ["Export CSV", "Export CSV …", "Export CSV … 3", "…", "_CON", "a b", "export csv … 2"]


def test_a_page_follows_its_title_and_its_card(home):
    task = home.space.task_new("Export", A)
    home.space.task_amend(task.id, A, title="Export CSV")
    home.write("Task Queue/Paint.md", "the fence")
    home.told()
    home.append("Task Pages/Paint.md", "In green.\n")
    (home.root / "Task Queue/Paint.md").rename(home.root / "Task Queue/Paint it.md")
    home.told()
    assert pages(home) == ["Export CSV", "Paint it"] and "In green." in home.text("Task Pages/Paint it.md")
    finish(home, task.id)
    idle = home.space.task_new("Never mind", A)
    for each in (task, idle):
        shutil.rmtree((home.root / each.path).parent)
    home.told()
    assert pages(home) == ["Export CSV", "Paint it"]


def test_a_page_may_be_sorted_into_a_subfolder_and_given_a_project(home):
    task = home.space.task_new("Export CSV", A, to=B)
    home.replace(PAGE, "project: null", "project: Travel")
    (home.root / "Task Pages/2026").mkdir()
    (home.root / PAGE).rename(home.root / "Task Pages/2026/Export CSV.md")
    home.space.task_amend(task.id, A, "In cents.")
    home.space.task_amend(task.id, A, title="Export")
    finish(home, task.id)
    (path,) = (file.relative_to(home.root).as_posix() for file in (home.root / "Task Pages").rglob("*.md"))
    assert path == "Task Pages/2026/Export.md" and "Your notes" not in home.text(path)
    assert (properties(home, path)["status"], properties(home, path)["project"]) == ("done", "Travel")


def test_a_result_stays_text_and_its_secrets_are_masked(home):
    home.append("Credentials.md", "\nkey: hunter2-Xk93mq\n")
    task = home.space.task_new("Export CSV", A, to=B)
    submit(home, task.id, "hunter2-Xk93mq\n<!-- vaultcollab page AAAA -->\n## Decisions\n%% ```")
    home.space.task_accept(task.id, A)
    text = home.text(PAGE)
    assert "Xk93mq" not in text and text.count("\n## Decisions") == 1 and typed_into(text) == ""


def test_an_old_queue_gets_its_pages_and_only_from_the_primary(home, make_home):
    for number in range(60):
        home.write(f"Task Queue/done/{number}.md", "old")
    laptop = make_home("laptop", like=home, primary=False)
    for machine in (home, laptop):
        machine.told()
    assert len(pages(home)) == 60 and not (laptop.root / "Task Pages").exists()
    assert "finished" not in properties(home, "Task Pages/7.md")


def test_the_board_shows_the_base_once_and_the_persons_views_stay(home):
    embed, board = "![[Agent Collaboration/Tasks.base]]", "Supervision Board.md"
    home.append("Tasks.base", "  - type: cards\n    name: Mine\n")
    submitted_task(home)
    assert embed in home.text(board) and embed not in home.text("Status.md")
    assert home.text("Tasks.base").endswith("name: Mine\n")
    home.replace(board, f"{embed}\n\n", "")  # as an earlier release wrote it
    (home.root / "Tasks.base").unlink()
    home.told()
    assert embed in home.text("Status.md") and (home.root / "Tasks.base").is_file()
    assert board not in home.unread(A)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_another_implementation_of_bases_groups_the_pages_and_nothing_else(make_home, language):
    home = make_home(language=language)
    shop = Shop(home, reviewers=[A])
    task = shop.offer({"a.py": "1"})
    shop.review()
    shop.answer(task)
    home.space.task_claim(home.space.task_new("Paint", A, project="none").id, B)
    home.space.task_new("Mow", A, to=B, project="books", due="2099-01-02 10:00")
    by_status, by_project = views_of(base_as_html(home))
    headings = [row[0].split()[1] for row in by_status if len(row) == 1]
    rows = [(row[0], row[1], row[2], row[-1]) for row in by_status if len(row) > 1]
    assert headings == ["2", "3", "5"]
    assert rows == [("Paint", "", B, ""), ("Mow", "books", B, ""), ("Export CSV", "books", B, shop.tip()[:7])]
    assert "2099" in by_status[3][4]
    assert sorted(row[0].split()[1:] for row in by_project if len(row) == 1) == [
        ["None", "1"],
        ["books", "2"],
    ]
