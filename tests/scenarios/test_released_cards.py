"""Typed cards that the release with journal 2 read otherwise."""

import pytest

from tests.scenarios.test_released_journal_2 import environment, home, old, pytestmark, release  # noqa: F401
from tests.support.cards import card, next_task
from tests.support.home import A, B

FOOTER = "\n\n---\n✅ Agent A已读 @2026-01-05 09:00\n"
CLOSED = {
    "history/essay": "Write it.",
    "历史/论文": "状态：待办",
    "deadline": "Status: done by Friday",
    "count": "# 导出\n\n## 目标\n\n导出账本。\n\n## 结果\n\n状态：完成（2/5）",
    "read": f"To: Agent B\n\nFix it.{FOOTER}",
    "ticked": f"- [x] CSV{FOOTER}",
    "CHECKLIST": "Status: done\n\n- [ ] CSV\n- [ ] JSON",
}


@pytest.mark.slow
def test_what_it_took_as_closed_is_not_handed_out_and_nothing_is_news(home, old):  # noqa: F811
    for name, text in CLOSED.items():
        card(home, name, text)
    card(home, "检查清单", "- [ ] 登录\n- [ ] 导出")
    home.write("Exchange Log/sdk.md", "收件人：Agent A / 独立会话\n\nnpm i @agent-b/sdk")
    for agent in (A, B):
        old("ack", "--all", "--no-footer", "--as", agent)
    old("watch", "--once")
    assert [task["id"] for task in old("task", "list").tasks if task["status"] == "open"] == ["检查清单"]

    assert home.told() == []
    for _ in ("with its journal", "without"):
        assert (home.unread(A), home.unread(B), next_task(home)) == ([], [], None)
        assert home.space.task_show("ticked").status == "done"
        home.lose_journal()
