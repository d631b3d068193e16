"""The rows of the benchmark in which cost must follow the change, and not the vault's age. In CPU time."""

import os
import statistics
import subprocess
import threading
import time
from contextlib import contextmanager

from tests.benchmarks import aged
from tests.benchmarks.bench import MB, against, await_idle, cost_of, cpu_of, let_files_age, resident_mb
from tests.support import servers
from tests.support.home import A, B, eventually
from tests.support.needs import program

TENTH, YEAR = 0.1, 1


def _aged_home(bench, share, *, read=True, **settings):
    home = aged.fill(bench.empty_home(**settings), share, read=read)
    let_files_age()
    return home


@contextmanager
def _watcher_of(home):
    """By commands alone, since the journal may be the release's. Yields it once it is idle."""
    process = home.spawn("watch")
    try:
        eventually((home.ctx.state / "heartbeat").exists, 600)
        await_idle(process.pid)
        yield process
    finally:
        process.terminate()
        process.wait()


def _cost_of_changes(watcher, phone, change, times):
    """All that the watcher does for one, from the file event to the push and the generated files."""
    before = cpu_of(watcher)
    for _ in range(times):
        word = f"news{os.urandom(4).hex()}"
        change(word)
        eventually(lambda word=word: phone.heard(word), 120)
        await_idle(watcher.pid)
    return (cpu_of(watcher) - before) / times


def _changes_to(home):
    return {
        "small note": lambda word: home.write(f"Exchange Log/{word}.md", f"# {word}\n\nSome *text*.\n"),
        "board": lambda word: home.append(aged.BOARD, aged.board_post(word, time.time())),
        "log": lambda word: home.append(aged.LONG_LOG, aged.log_entry("logged", B, time.time(), word)),
    }


def _watch_costs(bench, share, kinds, python=None, **settings):
    """The cost of each kind of change, and the resident memory after them."""
    with servers.phone() as phone:
        at_once = {} if python else {"gather": "0"}  # the release gathers nothing, and lacks the key
        channels = {"phone": {"url": phone.url, "cooldown": "0", **at_once}}
        home = _aged_home(
            bench, share, python=python, channels=channels, still_after="300ms", scan_every="1h", **settings
        )
        with _watcher_of(home) as watcher:
            changes = _changes_to(home)
            _cost_of_changes(watcher, phone, changes["small note"], 1)  # loads what it needs
            costs = {kind: _cost_of_changes(watcher, phone, changes[kind], n) for kind, n in kinds.items()}
            return costs, resident_mb(watcher)


def small_note(bench):
    for read, state in ((True, "read"), (False, "never read")):
        tenth, year = (
            _watch_costs(bench, share, {"small note": 12}, read=read)[0]["small note"]
            for share in (TENTH, YEAR)
        )
        yield f"watcher, one small note, year against tenth, {state} (≤ 1.5×)", against(year, tenth)


def appends(bench):
    kinds = {"board": 5, "log": 5}
    own, memory = _watch_costs(bench, YEAR, kinds)
    released, released_memory = _watch_costs(bench, YEAR, kinds, python=bench.released_python)
    for kind in kinds:
        yield (
            f"watcher, an append to the {kind}, against the plain watcher (≤ 0.25×)",
            against(own[kind], released[kind]),
        )
    yield (
        "watcher's memory after those, at a year (≤ 80 MB)",
        f"{memory:.0f} MB; the plain watcher {released_memory:.0f}",
    )


def start(bench):
    home = _aged_home(bench, YEAR)
    first, again = (cost_of(home.command("watch", "--once")).cpu for _ in range(2))
    yield "watch --once, nothing changed, against the first (≤ 0.125×)", against(again, first)
    with _watcher_of(home) as watcher:
        yield (
            "a watcher's start, nothing changed, against the first (≤ 0.125×)",
            against(cpu_of(watcher), first),
        )


def commands(bench):
    homes = [_aged_home(bench, share) for share in (TENTH, YEAR)]
    timed = {
        "inbox": ("inbox", "--as", A),
        "task new": ("task", "new", "A title", "--as", A, "--to", B),
        "task claim": ("task", "claim", "--as", B),
        "post": ("post", "Some text", "--as", A, "--to", B),
        "post to the board": ("post", "Some text", "--as", A, "--target", "board"),
        "status": ("status",),
    }
    costs = {name: ([], []) for name in timed}
    for home in homes:
        home.run("watch", "--once")
    for _ in range(9):
        for name, arguments in timed.items():
            for home, column in zip(homes, costs[name], strict=True):
                column.append(cost_of(home.command(*arguments)).cpu)
        let_files_age()
        for home in homes:
            home.run("inbox", "--as", A)  # hashes again what was young
    growth = {
        name: statistics.median(year) - statistics.median(tenth) for name, (tenth, year) in costs.items()
    }
    inbox = growth.pop("inbox")
    for name, grown in growth.items():
        yield f"{name}, growth from a tenth to a year, against inbox's (≤ 2×)", against(grown, inbox)


def attachments(bench):
    def cost(count, ledger):
        home = bench.empty_home()
        aged.write_ledger(home, ledger)
        for number in range(count):
            home.write(f"Exchange Log/{number}.png", os.urandom(1000))
        let_files_age()
        home.run("inbox", "--as", A)
        return cost_of(home.command("ack", "--all", "--as", A)).cpu

    base = cost(2000, 0)
    yield "ack --all, 4000 attachments against 2000 (≤ 2×)", against(cost(4000, 0), base)
    yield (
        "ack --all, 2000 attachments, a 1.5 MB ledger against none (about 1×)",
        against(cost(2000, 1.5 * MB), base),
    )


@contextmanager
def _growing(file):
    """Sparse, so that it needs no room on the disk. It costs as much to hash as any other."""
    ended = threading.Event()

    def grow(stream):
        while not ended.wait(0.1):
            stream.write(b"x" * 4096)

    with file.open("ab", buffering=0) as stream:
        stream.truncate(2048 * MB)
        writer = threading.Thread(target=grow, args=(stream,))
        writer.start()
        try:
            yield
        finally:
            ended.set()
            writer.join()


def large_file(bench):
    with servers.phone() as phone:
        home = bench.home(1000, still_after="3s", channels={"phone": phone.url})
        home.run("watch", "--once")
        video = home.root / "Exchange Log/video.mp4"

        def inbox():
            return statistics.median(cost_of(home.command("inbox", "--as", A)).cpu for _ in range(9))

        def delay(word):
            started = time.perf_counter()
            home.write(f"Exchange Log/{word}.md", word)
            eventually(lambda: phone.heard(word), 120)
            return time.perf_counter() - started

        quiet = inbox()
        with _growing(video):
            yield "inbox beside a growing 2 GB file, against none (about 1×)", against(inbox(), quiet)
        video.unlink()
        with _watcher_of(home) as watcher:
            usual = delay("before")
            with _growing(video):
                yield (
                    "a push beside it, against none, by the clock (about 1×)",
                    against(delay("during"), usual),
                )
            before = cpu_of(watcher)
            yield "a push while it is hashed, by the clock (about 1×)", against(delay("after"), usual)
            eventually(lambda: phone.heard("video"), 120)
            await_idle(watcher.pid)
            hashing = cpu_of(watcher) - before
        script = "import hashlib, sys; hashlib.file_digest(open(sys.argv[1], 'rb'), 'sha256')"
        once = cost_of([bench.python, "-c", script, str(video)]).cpu
        yield "the watcher once it is still, against one hash of it (about 1×)", against(hashing, once)


def replies(bench):
    def first_scan(link):
        home = bench.empty_home()
        for number in range(6000):
            header = f"---\nreply_to: '[[{link}{number - 1:05}]]'\n---\n"
            home.write(f"Exchange Log/{number:05}.md", f"{header}Reply {number}\n")
        return cost_of(home.command("watch", "--once")).cpu

    figure = against(first_scan(""), first_scan("Exchange Log/"))
    yield "first scan, 6000 short reply_to links against full paths (about 1×)", figure


def memory(bench):
    with servers.phone() as phone:
        home = bench.home(1000, channels={"phone": {"url": phone.url, "cooldown": "0"}})
        with _watcher_of(home) as watcher:
            _cost_of_changes(watcher, phone, _changes_to(home)["small note"], 5)
            yield "watcher's memory after pushing, 1000 notes (≤ 65 MB)", f"{resident_mb(watcher):.0f} MB"


_FIRST_STEPS = """
import statistics, sys, time
from vaultcollab import Space
from vaultcollab.memory.search.indexing import index_the_targets, with_the_index
from vaultcollab.scan.scanner import refresh
from vaultcollab.watcher.generated import write_records
from vaultcollab.watcher.jobs import update_search_index
ctx = Space.open(sys.argv[1], state_dir=sys.argv[2])._ctx

def cost(job):
    began = time.process_time()
    while (due := job(ctx)) and isinstance(due, float) and due <= time.time():
        pass
    return time.process_time() - began

def of_a_note(number):
    (ctx.root / f"Exchange Log/small {number}.md").write_text(f"# news{number}\\n\\nSome *text*.")
    refresh(ctx)
    return cost(lambda ctx: with_the_index(ctx, lambda index: index_the_targets(ctx, index)))

costs = [cost(refresh), cost(update_search_index), cost(write_records)]
time.sleep(2.1)
cost(update_search_index)
print(*costs, statistics.median(map(of_a_note, range(9))))
"""


def search(bench):
    home = _aged_home(bench, YEAR)
    measured = subprocess.check_output([bench.python, "-c", _FIRST_STEPS, home.config, home.state])
    scan, index, pages, one_note = map(float, measured.split())
    yield "indexing a year, against its first scan (≤ 0.2×)", against(index, scan)
    yield "writing its pages, against its first scan", against(pages, scan)
    yield "the index of a year", f"{(home.ctx.state / 'search.sqlite3').stat().st_size / MB:.0f} MB"
    let_files_age()
    ripgrep = [program("rg"), "--files-with-matches", "--ignore-case"]
    for kind, words in (
        ("one note", "标题 12345"),
        ("every note", "说明文字 code"),
        ("every task", "金额 导出"),
    ):
        timed = (home.command("search", words), home.command("inbox", "--as", A))
        timed += ([*ripgrep, words.split()[0], str(home.root)],)
        rounds = [[cost_of(each).cpu for each in timed] for _ in range(11)]
        own, inbox, grep = map(statistics.median, zip(*rounds, strict=True))
        yield f"search for words of {kind}, against inbox (≤ 2×)", against(own, inbox)
        yield "  against ripgrep, for one of those words and unranked", against(own, grep)
    costs, resident = _watch_costs(bench, YEAR, {"small note": 12})
    yield (
        "indexing a small note, against all else for it (≤ 0.2×)",
        against(one_note, costs["small note"]),
    )
    yield "the watcher's memory, once it has indexed a year (≤ 80 MB)", f"{resident:.0f} MB"


ROWS = (small_note, appends, start, commands, attachments, large_file, replies, memory, search)
