"""A vault after a year of use, or after a tenth of one. It is written in format 1, as files."""

import hashlib
import itertools
import json
import random
import time
import uuid
from datetime import UTC, datetime

from tests.benchmarks.bench import FOLDERS, MB, note_text
from tests.support.home import A, B
from vaultcollab.format.notes.note import parse_note

BOARD = "Supervision Board.md"
LONG_TASK = "T-260101-ffffff"
LONG_LOG = f"Task Queue/{LONG_TASK}/session.md"
_SAID = "导出功能已经改好，金额改用整数分存储。See `export.py` and [[the spec]], 请再看一遍。"
_UNREAD = 50


def _utc(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def marker(kind, by, at, **data):
    fields = {"id": uuid.uuid4().hex[:12], "kind": kind, "by": by, "at": _utc(at), "machine": "desk", **data}
    return f"<!-- vc1 {json.dumps(fields, ensure_ascii=False, separators=(',', ':'))} -->"


def log_entry(kind, by, at, text="", **data):
    return f"- {_utc(at)[:16]} {by} {kind}: {marker(kind, by, at, **data)}\n" + (
        f"  > {text}\n" if text else ""
    )


def board_post(text, at):
    return f"\n## {_utc(at)[:16]} · {A} {marker('post', A, at, trace=str(uuid.uuid4()))}\n\n{text}\n"


def _footer(version):
    return "\n---\n" + "".join(
        f"✅ {agent} read @2026-07-13 14:05 <!-- 1:{version} -->\n" for agent in (A, B)
    )


def _version(text):
    return parse_note(text.encode()).version


def _up_to(size, pieces):
    total = 0
    for piece in pieces:
        yield piece
        if (total := total + len(piece.encode())) >= size:
            return


def write_ledger(home, size, receipts=()):
    """Those receipts, and then receipts for attachments, up to that size."""
    others = ((f"Exchange Log/pictures/{number}.png", A, f"{number:08x}") for number in itertools.count())
    lines = (
        f"- {agent}: {path} {marker('read', agent, time.time(), path=path, version=version)}\n"
        for path, agent, version in itertools.chain(receipts, others)
    )
    home.write(f"Receipts/{home.ctx.machine}.md", "Receipts.\n\n" + "".join(_up_to(size, lines)))


def _write_card(home, name, at, trace, read):
    header = f"id: {name}\ntitle: 任务 {name}\nfrom: {A}\nto: {B}\ntrace: {trace}\ncreated: '{_utc(at)}'"
    card = f"---\n{header}\n---\n\n# 任务 {name}\n\n{_SAID}\n"
    home.write(f"Task Queue/{name}/task.md", card + (_footer(_version(card)) if read else ""))


def write_finished_task(home, number, at, read):
    name, trace = f"T-260101-{number:06x}", str(uuid.uuid4())
    held = {"lease": hashlib.sha256(name.encode()).hexdigest()[:24], "trace": trace}
    log = (
        f"# 任务 {name}: log\n\n"
        + log_entry("claimed", B, at + 1, expires=_utc(at + 1800), **held)
        + log_entry("logged", B, at + 2, _SAID, **held)
        + log_entry("submitted", B, at + 3, _SAID, **held)
        + log_entry("accepted", A, at + 4, trace=trace)
    )
    _write_card(home, name, at, trace, read)
    path = home.write(f"Task Queue/{name}/session.md", log)
    return [(path, agent, _version(log)) for agent in (A, B) if read]


def fill(home, share, *, read=True):
    """With `read`, the agents have kept up with all but the latest notes."""
    chance, began = random.Random(1), time.time() - 365 * 86400
    notes, tasks = int(20_000 * share), int(3000 * share)
    for number in range(notes):
        text = note_text(number, chance)
        footer = _footer(_version(text)) if read and number < notes - _UNREAD else ""
        home.write(f"{FOLDERS[number % 4]}/{number // 200}/{number}.md", text + footer)
    receipts = []
    for number in range(tasks):
        receipts += write_finished_task(home, number, began + number * 3600, read)
    write_ledger(home, 1.5 * MB * share, receipts)

    posts = (
        board_post(f"@{B} {number} {_SAID}\n\n- {_SAID}\n- {chance.random()}", began + number)
        + (_footer("0123abcd") if number % 5 == 0 else "")
        for number in itertools.count()
    )
    home.append(BOARD, "".join(_up_to(5 * MB * share, posts)))

    held = {"lease": "f" * 24, "trace": str(uuid.uuid4())}
    _write_card(home, LONG_TASK, began, held["trace"], read)
    claim = log_entry("claimed", B, began, expires=_utc(time.time() + 86400), **held)
    moments = (time.time() - 600 + number / 100 for number in itertools.count())
    progress = (log_entry("logged", B, at, f"{at} {_SAID}", **held) for at in moments)
    home.write(LONG_LOG, claim + "".join(_up_to(2 * MB * share, progress)))
    return home
