"""What listening costs, and how soon an answer arrives."""

import statistics
import subprocess
import time

from tests.benchmarks.bench import await_idle, cpu_of, resident_mb, seconds
from tests.support.chats import TelegramApp, WeChatApp
from tests.support.home import B


def chat_idle(bench):
    home = bench.home(1000)
    with TelegramApp().running() as telegram, WeChatApp().running() as wechat:
        telegram.hold, wechat.hold = 50, 35  # as the services do
        apps = telegram.pair(home), wechat.pair(home)
        with home.watching() as watcher:
            for app in apps:
                app.say("check tasks")
                app.awaited("Who is doing what")
            await_idle(watcher.pid)
            used = cpu_of(watcher)
            time.sleep(300)  # one whole `scan_every`
            figures = f"{resident_mb(watcher):.0f} MB, {(cpu_of(watcher) - used) / 3:.3f}%"
    yield "idle with WeChat and Telegram listening (< 70 MB, < 0.2% CPU)", figures


def chat_answer(bench):
    for notes in (1000, 10_000):
        home, delays = bench.home(notes, still_after="3s"), []
        with TelegramApp().running() as app:
            app.pair(home)
            with home.watching() as watcher:
                for number in range(9):
                    asking = home.command("ask", f"Question {number}?", "--as", B, "--wait", "5m")
                    waiter = subprocess.Popen(asking, stdout=subprocess.DEVNULL)
                    app.awaited(f"Question {number}?")
                    await_idle(waiter.pid), await_idle(watcher.pid)
                    started = time.perf_counter()
                    app.say("the second")
                    waiter.wait()
                    delays.append(time.perf_counter() - started)
        median, start = (
            statistics.median(delays),
            statistics.median(seconds([bench.python, "-c", "pass"]) for _ in range(9)),
        )
        figures = (
            f"{median * 1000:.0f} ms, at most {max(delays) * 1000:.0f} ms; {median / start:.0f}× a bare start"
        )
        yield f"chat message to ask returning, {notes} notes (≤ 500 ms)", figures
