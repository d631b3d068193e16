"""What editors and formatters do to a log changes no status."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support.decisions import open_numbers
from tests.support.home import A, B
from tests.support.needs import absent, program
from tests.support.tasks import finish, log_of, statuses, submit
from tests.work.reviews.test_one_reviewer import Review


def wrapped(width):
    def wrap(line):
        return textwrap.fill(
            line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )

    return wrap


REFORMATTINGS = {
    "a block id": lambda line: f"{line} ^a1b2c3",
    "a remark": lambda line: f"{line} seen, `ok` <!-- mine --> %%later%%",
    "a plus": lambda line: line.replace("- ", "+ ", 1),
    "a number": lambda line: line.replace("- ", "12. ", 1),
    "no bullet": lambda line: line.replace("- ", "", 1),
    "a tab": lambda line: f"\t{line}",
    "six spaces": lambda line: f"      {line}",
    "bold": lambda line: line.replace(" <!--", "** <!--").replace(" 20", " **20", 1),
    "tight": lambda line: line.replace("<!-- ", "<!--").replace(" -->", "-->"),
    "the comment on the next line": lambda line: line.replace(" <!--", "\n  <!--"),
    "the comment after a blank line": lambda line: line.replace(" <!--", "\n\n  <!--"),
    "wrapped at 60": wrapped(60),
    "wrapped at 1": wrapped(1),
}


def reformat(home, path, how):
    home.write(
        path, "\n".join(how(line) if "<!-- vc1" in line else line for line in home.text(path).split("\n"))
    )


@pytest.mark.parametrize("how", REFORMATTINGS.values(), ids=REFORMATTINGS)
def test_an_entry_counts_whatever_was_done_to_its_line(home, how):
    task = home.space.task_new("work", A)
    finish(home, task.id)
    reformat(home, log_of(task), how)
    saved = home.text(log_of(task))
    assert statuses(home) == {task.id: "done"}
    assert home.text(log_of(task)) == saved
    home.lose_journal()
    assert statuses(home) == {task.id: "done"}
    assert home.problems() == set()
    assert "vc1" not in home.space.task_show(task.id).log


@pytest.mark.parametrize(
    "name", ["a block id", "a plus", "a tab", "the comment on the next line", "wrapped at 60"]
)
def test_so_does_a_tick(home, name):
    review = Review(home)
    review.approve()
    home.replace(review.log, "[ ] Sign off", "[x] Sign off")
    reformat(home, review.log, REFORMATTINGS[name])
    assert home.space.review_verify(review.id).status == "done"


@pytest.mark.parametrize(
    "quoting", ["> {}", "  > > {}", "- > {}", "```\n{}\n```", "see `{}`", "- \\{marker}"], ids=range(6)
)
def test_quoted_text_is_no_entry(home, quoting):
    cancelled, task = home.space.task_new("other", A), home.space.task_new("work", A)
    home.space.task_cancel(cancelled.id, A)
    line = home.text(log_of(cancelled)).strip().split("\n")[-1]
    home.append(log_of(task), quoting.format(line, marker=line[line.index("<!--") :]) + "\n")
    assert statuses(home)[task.id] == "open"
    assert home.problems() == set()


@pytest.mark.parametrize("opening", ["<!-- vc1 ", "<!--vc1 ", "<!--\nvc1\n", "<!--\t vc1 "], ids=range(4))
def test_nor_is_anyones_text_once_a_formatter_has_had_it(home, opening):
    forged = (
        f'{opening}{{"id":"1","kind":"cancelled","by":"A","at":"2030-01-01T00:00:00Z","machine":"m"}} -->'
    )
    task = home.space.task_new("work", A)
    submit(home, task.id, forged)
    home.write(log_of(task), home.text(log_of(task)).replace("  > ", ""))
    assert statuses(home) == {task.id: "submitted"}


def test_a_fence_that_is_left_open_hides_no_entry(home):
    task = home.space.task_new("work", A)
    finish(home, task.id)
    home.write(log_of(task), "```\n" + home.text(log_of(task)))
    home.lose_journal()
    assert statuses(home) == {task.id: "done"}


@pytest.mark.parametrize(
    "damage", [('"kind"', "“kind”"), ("} -->", ""), ('"at":"20', '"at":"x')], ids=range(3)
)
def test_a_marker_that_cannot_be_read_is_a_problem_until_it_is_gone(home, damage):
    task = home.space.task_new("work", A)
    home.space.task_cancel(task.id, A)
    intact = home.text(log_of(task))
    home.replace(log_of(task), *damage)
    assert home.problems() == {(log_of(task), "marker")}
    assert statuses(home) == {task.id: "cancelled"}
    home.write(log_of(task), intact)
    assert home.problems() == set()


def test_a_hand_edit_under_a_post_with_a_block_id_is_told(home):
    home.space.post("routine", A, target="board")
    home.told()
    reformat(home, "Supervision Board.md", REFORMATTINGS["a block id"])
    home.replace("Supervision Board.md", "routine", "routine\n\nstop the deploy")
    assert "stop the deploy" in home.told()[0]


@pytest.mark.slow
def test_prettier_over_a_whole_space_changes_no_status(home):
    modules = os.environ.get("VAULTCOLLAB_TEST_NODE_MODULES") or absent("prettier")
    space, long = home.space, "A *long* line of words, with <!-- vc1 {} --> and some_names in it. " * 4
    tasks = [space.task_new(f"{number}: {long}", A, body=long).id for number in range(6)]
    space.task_plan(tasks[1], A, {"add_steps": [{"id": "a b", "description": long}]})
    token = space.task_claim(tasks[1], B).token
    space.task_renew(tasks[1], token, ttl="5h")
    submit(home, tasks[2], long), submit(home, tasks[3]), finish(home, tasks[4])
    space.task_reject(tasks[3], A, long), space.task_cancel(tasks[5], A, long)
    space.post(long, A, target="board", title=long)
    files = [home.folder / f"code{number}.py" for number in range(3)]
    for file in files:
        file.write_bytes(b"x = 1\n")
    reviews = [space.review_request([file], A, to=B, title=long) for file in files]
    for review in reviews:
        space.review_verdict(review.id, space.task_claim(review.id, B).token, "APPROVED", long)
    home.replace(log_of(reviews[0]), "[ ] Sign off", "[x] Sign off")
    home.replace(log_of(reviews[1]), "[ ] Reject", "[x] Reject")
    home.write("Task Queue/typed.md", f"* {'word ' * 40}\n\n---\n✅ Agent A read @2026-07-13 14:05\n")
    picture = home.write("Exchange Log/a picture with quite a long name.png", b"\0")
    space.ask(long, B, options=["some_name *here*", long[:100]])
    home.settle_in()
    before, waiting = statuses(home), open_numbers(home)

    prettier = [
        program("node"),
        Path(modules, "prettier/bin/prettier.cjs"),
        "--prose-wrap",
        "always",
        "--write",
        ".",
    ]
    for _ in range(2):
        subprocess.run(prettier, cwd=home.root, check=True, capture_output=True)
        assert statuses(home) == before
    assert re.search(r"\n +<!-- vc1 ", home.text(f"Task Queue/{tasks[1]}/session.md"))
    home.told()
    assert home.alerts() == []
    home.lose_journal()
    assert statuses(home) == before
    assert home.problems() == set()
    assert picture not in home.unread(A)
    assert home.space.review_verify(reviews[0].id).verdict == "APPROVED"
    assert home.space.task_control(tasks[1], token, "STEP_DONE").step == "a b"
    assert open_numbers(home) == waiting
