"""A program written against the first release. It runs under that release, and under this code.

python released_user.py fill|ask|describe FOLDER

It prints what it was answered, as one JSON object. Add to it; never change what it does.
"""

import dataclasses
import inspect
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import vaultcollab
from vaultcollab.__main__ import main

A, B = "Agent A", "Agent B"
HOSTS = ("claude", "codex", "gemini", "cursor", "openclaw")
FOLDER = Path(sys.argv[2])
ROOT = FOLDER / "vault" / "Agent Collaboration"
CONFIG, STATE = FOLDER / "config.yaml", FOLDER / "state"
PLACES = ["--config", str(CONFIG), "--state-dir", str(STATE)]
TYPED_FOOTER = "\n---\n✅ Agent A read @2026-07-13 14:05\n"
ODD_NOTES = {
    "gbk": "中文笔记，内容\n".encode("gbk"),
    "western": "café – 5 €\n".encode("cp1252"),
    "utf-16": "中文\r\n".encode("utf-16"),
    "utf-16 unmarked": "text 中文\r\n".encode("utf-16-le"),
    "utf-16 tail": "中文\n".encode() + "尾巴 tail\r\n".encode("utf-16-le"),
    "gbk tail": "中文\n".encode() + "尾巴\r\n".encode("gbk"),
    "cut short": "中文内容".encode()[:-1],
}
answers = {}


def run(label, *arguments):
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    sys.argv = ["vaultcollab", *PLACES, *map(str, arguments), "--json"]
    with redirect_stdout(output), suppress(SystemExit):
        main()
    output.seek(0)
    answers[label] = json.load(output)
    return answers[label]


def write(path, content):
    file = ROOT / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def fill_mail():
    question = run("post", "post", "Which encoding?", "--as", A, "--to", B)["path"]
    run("read", "read", question, "--as", B)
    run("ack", "ack", question, "--as", B)
    run("reply", "post", "UTF-8", "--as", B, "--reply-to", question)
    run("board", "post", "On the board", "--as", A, "--target", "board")
    run("letter", "post", "A letter", "--as", A, "--to", B, "--target", "letters")
    write("Exchange Log/typed.md", f"Signed by hand.\n{TYPED_FOOTER}")
    write("Exchange Log/picture.png", b"\x89PNG\0")
    write("Exchange Log/grows.md", "first\n")
    write("Exchange Log/grows.dup.md", "a conflict copy\n")
    for name, data in ODD_NOTES.items():
        write(f"Exchange Log/{name}.md", data)
    run("ack all", "ack", "--all", "--as", A)
    with (ROOT / "Exchange Log/grows.md").open("ab") as note:
        note.write(b"\nsecond\n")


def task_as_far_as(status):
    name = run(f"new {status}", "task", "new", status, "--as", A, "--to", B, "--priority", "P1")["id"]
    if status == "cancelled":
        run("cancel", "task", "cancel", name, "no need", "--as", A)
    if status in ("open", "cancelled"):
        return name
    token = run(f"claim {status}", "task", "claim", name, "--as", B, "--ttl", "5h")["token"]
    if status == "claimed":
        steps = [{"id": "1", "description": "a"}, {"id": "2", "description": "b", "dependencies": ["1"]}]
        run("plan", "task", "plan", name, json.dumps({"add_steps": steps}), "--as", A)
        run("control", "task", "control", name, "STEP_DONE", "--token", token)
        run("log", "task", "log", name, "halfway", "--token", token)
        run("renew", "task", "renew", name, "--token", token, "--ttl", "6h")
        run("refusal", "task", "claim", name, "--as", A)
        return name
    run(f"submit {status}", "task", "submit", name, "the result", "--token", token)
    if status == "done":
        run("accept", "task", "accept", name, "--as", A)
    if status == "failed":
        retry = run("reject", "task", "reject", name, "not yet", "--as", A)["retry"]
        token = run("claim retry", "task", "claim", retry, "--as", B)["token"]
        run("release", "task", "release", retry, "--token", token)
    return name


def fill_tasks():
    names = [
        task_as_far_as(status) for status in ("open", "claimed", "submitted", "done", "failed", "cancelled")
    ]
    run("new blocked", "task", "new", "blocked", "--as", A, "--after", names[0])
    write("Task Queue/closed by a footer.md", f"Typed.\n{TYPED_FOOTER}")
    write("Task Queue/first name.md", "Typed, and renamed while it is held.\n")
    run("claim typed", "task", "claim", "first name", "--as", B, "--ttl", "5h")
    (ROOT / "Task Queue/first name.md").rename(ROOT / "Task Queue/second name.md")


def fill_reviews():
    for name in ("signed", "stale"):
        code = FOLDER / f"{name}.py"
        code.write_bytes(b"x = 1\n")
        request = ("review", "request", code, "--as", B, "--to", A, "--title", name, "--check", "it works")
        run(f"request {name}", *request)
    (FOLDER / "stale.py").write_bytes(b"x = 2\n")
    run("claim stale", "task", "claim", answers["request stale"]["id"], "--as", A)
    review = answers["request signed"]["id"]
    token = run("claim review", "task", "claim", review, "--as", A)["token"]
    run("verdict", "review", "verdict", review, "APPROVED", "--pass", 1, "ran it", "--token", token)
    run("signoff", "review", "signoff", review)


def fill():
    """Everything that a release can store. The channel is PHONE, which must refuse the last post."""
    run("init", "init", FOLDER / "vault", "--language", "en")
    with CONFIG.open("a", encoding="utf-8") as config:
        config.write("still_after: 0\nautostart: false\n")
        config.write(f"channels:\n  phone:\n    url: {os.environ['PHONE']}\n    retry_after: 10ms\n")
    run("first watch", "watch", "--once")
    fill_mail()
    fill_tasks()
    fill_reviews()
    (FOLDER / "project").mkdir()
    for host in HOSTS:
        run(f"connect {host}", "connect", host, "--as", B, "--project", FOLDER / "project")
    run("channel test", "channel", "test")
    run("watch", "watch", "--once")
    run("waiting post", "post", "This push waits", "--as", A)
    run("failing watch", "watch", "--once")


def ask():
    """Only questions, so that it can be run again."""
    for agent in (A, B, "user"):
        run(f"inbox {agent}", "inbox", "--as", agent, "--limit", 100)
    run("read a change", "read", "Exchange Log/grows.md", "--as", A)
    run("read the board", "read", "Supervision Board.md", "--as", B)
    for task in run("task list", "task", "list")["tasks"]:
        run(f"show {task['id']}", "task", "show", task["id"])
        if task["kind"] == "review":
            run(f"verify {task['id']}", "review", "verify", task["id"])
    run("show by an earlier name", "task", "show", "first name")
    run("history", "history", "--limit", 1000)
    run("channel list", "channel", "list")
    for command in ("status", "doctor"):
        answer = run(command, command)
        # Its codes stand for its problems, whose order and sentences are for people.
        answer["problems"] = {f"{problem['code']} {problem['path']}": True for problem in answer["problems"]}
    for host in HOSTS:
        again = run(
            f"connect {host}", "connect", host, "--as", B, "--project", FOLDER / "project", "--dry-run"
        )
        del again["steps"]
        # The skill is prose, which a release may improve.
        again["changes"] = [change for change in again["changes"] if not change["file"].endswith("SKILL.md")]
    space = vaultcollab.Space.open(CONFIG, state_dir=STATE)
    results = (space.inbox(B), space.task_list(), space.history(), space.status(), space.channel_list())
    answers["types in Python"] = sorted({kind for result in results for kind in types_in(result)})


def types_in(value):
    if dataclasses.is_dataclass(value):
        value = dataclasses.asdict(value)
    yield type(value).__name__
    if isinstance(value, dict | list | tuple):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from types_in(item)


def commands_of(command):
    parameters = {
        spelling: {key: parameter.get(key) for key in ("required", "nargs", "multiple", "envvar", "is_flag")}
        for parameter in command["params"]
        for spelling in parameter["opts"]
    }
    return parameters | {name: commands_of(inner) for name, inner in command.get("commands", {}).items()}


def mcp_tools():
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    command = [sys.executable, "-P", "-m", "vaultcollab", *PLACES, "mcp", "--as", A]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(method, **message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode() + b"\n")
            server.stdin.flush()

        send("initialize", id=1, params=client)
        server.stdout.readline()
        send("notifications/initialized")
        send("tools/list", id=2)
        tools = json.loads(server.stdout.readline())["result"]["tools"]
    return {tool["name"]: tool["inputSchema"] for tool in tools}


def describe():
    import click

    try:
        from vaultcollab.interface.cli import root
    except ModuleNotFoundError:  # the release has it elsewhere
        from vaultcollab.doors.cli import root

    answers["commands"] = commands_of(root.to_info_dict(click.Context(root)))
    answers["tools"] = mcp_tools()
    answers["exported"] = dict.fromkeys(vaultcollab.__all__, True)
    answers["verbs"] = {
        name: {
            parameter.name: [parameter.kind.name, parameter.default is parameter.empty]
            for parameter in inspect.signature(verb).parameters.values()
        }
        for name, verb in inspect.getmembers(vaultcollab.Space, callable)
        if not name.startswith("_")
    }


{"fill": fill, "ask": ask, "describe": describe}[sys.argv[1]]()
print(json.dumps({"package": str(Path(vaultcollab.__file__).parent), "answers": answers}))
