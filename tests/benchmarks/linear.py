"""Text that is made to be slow. Whatever meets a note's text must take time in proportion to its size."""

import time

from tests.benchmarks.bench import against
from tests.support.home import A, B
from vaultcollab.format.secrets import mask

HOSTILE = {
    "receipts": "?" + " " * 200 + "@x\n",
    "almost receipts": "?" + " " * 100 + "read @1" + " " * 100 + "x\n",
    "typed receipts": "✅ read @2026-07-13 14:05\n",
    "returns": "\r",
    "blank lines": " \n",
    "spaces": " ",
    "brackets": "[a",
    "wikilinks": "[[a|",
    "images": "![a](",
    "references": "[a]: \n",
    "tags": "<a ",
    "comments": "<!--",
    "markers": "<!-- vc1 ",
    "wrapped markers": "<!-- vc1\nx\n",
    "boxes": "- [x] <!-- vc1 accept a -->\n",
    "backticks": "`a``b```c",
    "fences": "```\n",
    "emphasis": "*a _b ",
    "quotes": "> ",
    "lists": "- ",
    "entities": "&#",
    "tokens": "-eyJ",
    "long tokens": "-eyJaaaaaaaaaaaaaaaa",
    "keys": "-----BEGIN PRIVATE KEY-----",
    "labels": "password: ",
    "labels in prose": "the password is a ",
    "Chinese labels": "密码是",
    "columns": "|密码|\n|-|\n",
    "almost random": "aB3/",
    "addresses": "a://b:",
    "digits": "1",
    "mentions": "@Agent ",
    "ticks": "✅",
    "pairs": "to: a status: ",
    "lines of pairs": "to: Agent A, " * 36 + "\n",
    "keys without values": "after:\n- ",
    "routes": "1-Agent A-to-",
    "escapes": "a\\n.",
    "envelopes": "{\n",
}


def hostile(name, size):
    return HOSTILE[name] * (size // len(HOSTILE[name]))


def _cost(home, name, size):
    """As a note, an edit of it, a header, the credentials, a post, and an agent's reply."""
    space, text, began = home.space, hostile(name, size), time.process_time()
    note = home.write(
        f"Task Queue/{name} {size}.md", f"@Agent B\n\n{text}\n\n---\n✅ read @2026-07-13 14:05\n"
    )
    space.ack(note, B)
    home.write(note, f"@Agent B\n\n{text[::2]}\n{text}")
    space.read(note, B)
    home.write(
        f"Exchange Log/{name} {size}.md",
        f"---\ntitle: {text[: size // 4]}\nreply_to: {text[: size // 4]}\n---\n",
    )
    home.write(f"Task Queue/{name} {size} details.md", f"---\nto: {text}\n---\n# {text[:190]}\n{text}")
    home.write("Credentials.md", text)
    space.post(f"x {text}", A)
    mask(text)  # whole, as a diff is
    task = space.task_new("t", A).id
    space.task_control(task, space.task_claim(task, B).token, f"x {text}")
    return time.process_time() - began


def linear(bench):
    growth = {}
    for name in HOSTILE:
        home = bench.empty_home()
        _cost(home, name, 1000)
        growth[name] = [_cost(home, name, size) for size in (30_000, 120_000)]
    steepest = max(growth, key=lambda name: growth[name][1] / growth[name][0])
    slowest = max(growth, key=lambda name: growth[name][1])
    for label, name in (("steepest", steepest), ("slowest", slowest)):
        yield (
            f"hostile text, 120 KB against 30 KB, the {label} ({name}; about 4×)",
            against(*growth[name][::-1]),
        )
