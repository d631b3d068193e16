"""A project's task, from the phone to the branch."""

import pytest

from tests.support.chats import WeChatApp
from tests.support.home import A, B
from tests.support.projects import CHECK, Shop, script
from tests.support.talk import Talk

pytestmark = pytest.mark.slow


def test_a_task_is_given_shown_and_landed_in_wechat(make_home):
    home = make_home(language="zh").settle_in()
    shop = Shop(home, "记账", reviewers=[A], check=script(CHECK))
    Shop(home, "博客")
    with WeChatApp(home.clock).running() as app:
        talk = Talk(home, app)
        assert talk.say(f"@{B} 任务 记账 导出 CSV").endswith(f"已派给 {B}（记账）：导出 CSV")
        (task,) = (each.id for each in home.space.task_list().tasks)
        shop.do(task, {"export.py": 'cents = True\npassword = "hunter2-but-longer"\n'})
        shop.review(text="金额没问题")

        (push,) = talk.turn()
        number = shop.decision(task).number
        assert f"#{number} 请签字：导出 CSV（记账）" in push
        assert f"检查已通过。\n{A} 已批准。\nexport.py +2 −0\n同意后合入 main。" in push
        shown = talk.say(f"看 {number}")
        assert "cents = True" in shown
        assert "金额没问题" in shown
        assert "hunter2" not in shown

        assert talk.say(f"{number} 同意").endswith(f"已合入 main（{shop.tip()[:7]}）")
        assert shop.changed_by("main") == ["export.py"]
        shop.advance()
        assert talk.turn() == []


def test_the_phone_is_asked_for_the_project_and_told_of_a_later_landing(talk):
    shop = Shop(talk.home)
    Shop(talk.home, "blog")
    talk.app.say(f"@{B} task Fix the title")
    assert "Which project" in "\n".join(talk.turn() + talk.turn())
    assert talk.say("1").startswith("Its project is books")
    (task,) = (each.id for each in talk.home.space.task_list().tasks)
    shop.do(task, {"README.md": "Signed\n"})
    shop.repository.write({"README.md": "Mine\n"})
    talk.turn()

    assert "in the way" in talk.say("yes")
    assert talk.turn() == []
    shop.git("stash")
    shop.advance()
    assert f"Landed on main ({shop.tip()[:7]})" in talk.push().text


def test_the_reply_to_a_yes_that_cannot_land_says_all_of_it(talk):
    shop = Shop(talk.home)
    task = shop.offer({"README.md": "Signed\n"})
    shop.commit({"README.md": "The person's\n"})
    assert "Edited log" not in "\n".join(talk.turn())

    assert "you sign anew" in talk.say("yes")

    assert shop.task(task).status == "open"
    assert talk.turn(1000) == []


def test_a_yes_that_waits_is_taken_back_by_its_number(talk):
    shop = Shop(talk.home)
    number, before = shop.decision(task := shop.offer({"README.md": "Signed\n"})).number, shop.tip()
    shop.repository.write({"README.md": "Mine\n"})
    talk.turn()
    talk.say("yes")

    assert f"“{number} reject” takes that back" in talk.say("no")
    assert talk.say(f"{number} reject, not like that").startswith("Rejected")
    shop.git("stash")
    shop.advance()
    assert (shop.tip(), shop.task(task).status) == (before, "failed")
