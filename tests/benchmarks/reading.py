"""`python -m tests.benchmarks.reading [--show]`: how much agents read for one task with one review.

Two scripted agents use the real MCP server and hook in a new space. Each reads all that it is told of.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.agents import run_once, stand_in
from tests.support.git import Repository
from tests.support.home import A, B, Home

AGENT = """
import re
ours = [sys.executable, "-m", "vaultcollab"]
server = subprocess.Popen([*ours, "mcp", "--as", me], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

def heard(kind, text):
    with (folder / "heard").open("a", encoding="utf-8") as file:
        print(json.dumps([me, kind, text]), file=file)

def request(method, **parameters):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    server.stdin.write(json.dumps(message).encode() + b"\\n")
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]

def hook(event):
    given = json.dumps({"hook_event_name": event, "session_id": str(task), "last_assistant_message": "."})
    said = subprocess.run([*ours, "hook", "claude", "--as", me], input=given.encode(), capture_output=True)
    answer = json.loads(said.stdout or "{}")
    text = answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    heard("hooks", text)
    told.append(text)

def tool(name, **arguments):
    result = request("tools/call", name=name, arguments=arguments)
    assert not result.get("isError"), result
    heard("tools", result["content"][0]["text"])
    hook("PostToolUse")
    return result["structuredContent"]

def read_mail():
    paths = dict.fromkeys(re.findall(r'(?m)^- ".*" (.*)', "\\n".join(told)))
    unread = [note.path for note in space.inbox(me).notes if note.path in paths]
    for path in unread:
        tool("read", note=path)
    if unread:
        tool("ack", note=unread)

request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "a", "version": "1"})
server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\\n')
heard("definitions", json.dumps(request("tools/list")["tools"], separators=(",", ":")))
heard("notices", notice)
told = [notice]
hook("SessionStart")
shown = tool("task_show", id=task) if task else {}
read_mail()
if task and task.startswith("R-"):
    findings = {"text": "It is right.", "passed": {"1": "Ran it."}}
    tool("review_verdict", id=task, token=token, verdict="APPROVED", **findings)
elif shown.get("reviews"):
    tool("task_submit", id=task, token=token, text="The export is in export.py.")
elif task:
    (folder / "code/export.py").write_text("def export(rows):\\n    return list(map(','.join, rows))\\n")
    wish = {"changed": True, "project": str(folder / "code"), "checks": ["Amounts are in cents"]}
    tool("review_request", to="Agent A", title="The export", task=task, **wish)
hook("Stop")
read_mail()
server.stdin.close()
"""


def measure(folder):
    """Returns what was read, as (agent, kind, text)."""
    home = Home(folder)
    Repository.made_at(folder / "code", {"README.md": "Books\n"})
    home.configure(wake={agent: stand_in(home, AGENT) for agent in (A, B)})
    home.told()
    task = home.space.task_new("Export to CSV", "user", to=B, body="One row for each booking.")

    def run_all():
        while sum(home.clock.advance(2) or run_once(home, agent) for agent in (B, A)):
            pass

    run_all()
    while decisions := home.space.todo().decisions:
        assert decisions[0].kind != "stuck", decisions[0].text
        home.space.answer(decisions[0].number, "yes")
        run_all()
    assert home.space.task_show(task.id).status == "done"
    home.space.close()
    return [json.loads(line) for line in (folder / "heard").read_text("utf-8").splitlines()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        heard = measure(Path(temporary).resolve())
    characters = Counter()
    for agent, kind, text in heard:
        characters[kind] += len(text)
        if "--show" in sys.argv and text and kind != "definitions":
            print(f"--- {agent}, {kind}\n{text}")
    runs, definitions = sum(kind == "notices" for _, kind, _ in heard), characters.pop("definitions")
    print(f"{runs} runs; {characters.total()} characters: {dict(characters)}")
    print(f"The tools' definitions add {definitions // runs} in each run.")
