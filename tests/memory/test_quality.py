"""Against model-labelled queries, written with no knowledge of the search. `-s` shows the misses."""

from contextlib import closing
from pathlib import Path

import pytest
import yaml

from tests.support.home import Home
from vaultcollab.memory.lessons import bearing_on

NOTES, QUERIES = (
    yaml.safe_load(Path(__file__).with_name(name).read_bytes()) for name in ("notes.yaml", "queries.yaml")
)
pytestmark = pytest.mark.slow


def write(home, kind, id, title, text, result=""):
    """Returns the paths that may stand for it."""
    space = home.space
    if kind == "task":
        task = space.task_new(title, "user", to="Codex", body=text, project="none")
        space.task_submit(task.id, space.task_claim(task.id, "Codex").token, result)
        space.task_accept(task.id, "user")
        return [task.path, task.path.replace("task.md", "session.md")]
    if kind == "decision":
        question = space.ask(title, "Claude")
        space.answer(question.number, text)
        return [question.path, home.ctx.journal.decisions.numbered(question.number)[0].answer_path]
    if kind == "library":
        (home.vault / f"Shelf/{id}.md").write_text(f"---\ntitle: {title!r}\n---\n{text}", "utf-8")
        return [f"Shelf/{id}.md"]
    return [space.post(text, "Claude", title=title, target="records" if kind == "record" else None).path]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("team"), agents=("Claude", "Codex", "小文"), library=["Shelf"])
    with closing(home.space):
        (home.vault / "Shelf").mkdir()
        for name in ("记账", "blog"):
            (folder := home.folder / name).mkdir()
            home.space.project_add(name, folder)
        yield home, {path: note["id"] for note in NOTES for path in write(home, **note)}


def test_search_and_the_notices_of_new_tasks(team):
    home, ids = team
    places = []
    for search in QUERIES["searches"]:
        found = [ids.get(each.path) for each in home.space.search(search["words"]).results]
        places.append(min((found.index(each) for each in search["right"] if each in found), default=99))
        if places[-1]:
            print(search, found[:4])
    print("first", sum(place == 0 for place in places), "in three", sum(place < 3 for place in places))
    assert sum(place < 3 for place in places) >= 0.9 * len(places) == 45

    helped = quiet = named = apt = 0
    for task in QUERIES["new_tasks"]:
        made = home.space.task_new(task["title"], "user", body=task["text"], project="none")
        found = [ids[each.path] for each in bearing_on(home.ctx, home.ctx.journal.index.get(made.path))]
        helped += bool(set(found) & set(task["right"]))
        quiet += not (found or task["right"])
        named, apt = named + len(found), apt + len(set(found) & {*task["right"], *task["fine"]})
        if set(found) - {*task["right"], *task["fine"]} or bool(task["right"]) > bool(found):
            print(task, found)
    print("helped", helped, "quiet", quiet, "named", named, "apt", apt)
    assert helped >= 12 and quiet >= 12 and apt >= 0.75 * named
