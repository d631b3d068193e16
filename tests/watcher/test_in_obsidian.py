"""What we write, as Obsidian shows it."""

import json
import os
import re
import subprocess

import frontmatter

from tests.support.home import A, B
from tests.support.needs import absent, program
from tests.support.tasks import log_of, submit

# Mermaid parses the graph, and then reads each label as markdown, of which it draws only plain paragraphs.
LABELS_AS_MERMAID_READS_THEM = """
const load = (name) => import(require("url").pathToFileURL(require.resolve(name)));
(async () => {
  const { window } = new (require("jsdom").JSDOM)("<body></body>");
  Object.assign(globalThis, { window, document: window.document, Element: window.Element });
  window.SVGElement.prototype.getBBox = () => ({ x: 0, y: 0, width: 50, height: 20 });
  const mermaid = (await load("mermaid/dist/mermaid.core.mjs")).default;
  const { svg } = await mermaid.render("graph", require("fs").readFileSync(0, "utf8"));
  document.body.innerHTML = svg;
  console.log(JSON.stringify([...document.querySelectorAll(".nodeLabel")].map((label) => label.textContent)));
})();
"""


def test_a_card_is_found_by_its_title(home):
    task = home.space.task_new("Fix: the #1 login", A)
    assert frontmatter.loads(home.text(task.path))["aliases"] == ["Fix: the #1 login"]


def test_entries_do_not_repeat_the_cards_trace_and_are_still_followed_by_it(home):
    task = home.space.task_new("t", A)
    submit(home, task.id)
    assert task.trace not in home.text(log_of(task))
    assert [event.kind for event in home.space.history(trace=task.trace).events] == [
        "new",
        "claimed",
        "submitted",
    ]


def test_the_snippet_is_for_the_class_that_logs_have_and_overwrites_nothing(home):
    (style,) = frontmatter.loads(home.text(log_of(home.space.task_new("t", A))))["cssclasses"]
    file = home.vault / ".obsidian" / "snippets" / "vaultcollab.css"
    assert home.call("snippet", "--json")["file"] == str(file)
    assert f".{style} .cm-line:not(.cm-active) .cm-comment" in file.read_text()
    file.write_text("mine")
    home.space.snippet()
    assert file.read_text() == "mine"
    home.space.snippet(remove=True)
    assert not file.exists()


def test_mermaid_draws_every_label_as_it_was_written(home):
    modules = os.environ.get("VAULTCOLLAB_TEST_NODE_MODULES", "")
    if not os.path.isdir(os.path.join(modules, "mermaid")):
        absent("Mermaid")
    labels = [
        "1. Write",
        "_private_ __init__.py",
        '- say "hi" <b> & `go`',
        "# 写测试 [a](b) *x*",
        "2) end; --> a",
    ]
    steps = [{"id": f"s{n}", "description": label} for n, label in enumerate(labels)]
    steps[1] |= {"dependencies": ["s0"]}
    home.space.task_plan(home.space.task_new("t", A, to=B).id, A, {"add_steps": steps})
    graph = re.search(r"```mermaid\n(.*?)```", home.text("Status.md"), re.DOTALL)[1]
    drawn = subprocess.run(
        [program("node"), "-e", LABELS_AS_MERMAID_READS_THEM],
        input=graph.encode(),
        env={**os.environ, "NODE_PATH": modules},
        capture_output=True,
    )
    assert drawn.returncode == 0, drawn.stderr.decode()
    assert sorted(json.loads(drawn.stdout)) == sorted(labels)
