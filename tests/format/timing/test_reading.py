"""Times and rules as people type them. Nothing is ever misread."""

import re
from datetime import datetime
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultcollab.format.timing.cursor import BadTimeError
from vaultcollab.format.timing.reading import coming_moment_in, due_date_in, opening_time, rule_in

NOW = datetime(2027, 1, 6, 10).timestamp()
LINES = (Path(__file__).parent / "phrases.txt").read_text("utf-8").splitlines()
LABELS = dict(line.split(" | ") for line in LINES if not line.startswith("#"))


def spelt(moment):
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}".removeprefix("2027-")


def reading_of(words, repeats):
    try:
        if repeats:
            return ", ".join(map(spelt, islice(rule_in(words, NOW).times_after(NOW), 3)))
        return spelt(coming_moment_in(words, NOW).for_work)
    except BadTimeError as error:
        assert "“" in error.hint  # an example
        return error.flaw


def repeats(words):
    return bool(re.search("每|every|FREQ", words)) or "," in LABELS[words]


def test_every_phrase_is_read_as_it_is_labelled():
    assert {words: reading_of(words, repeats(words)) for words in LABELS} == LABELS


def test_no_moment_passes_for_a_rule_nor_a_rule_for_a_moment():
    assert [words for words in LABELS if ":" in reading_of(words, not repeats(words))] == []


@pytest.mark.parametrize("work", [" 发布", "，发布", "发布", "再发布", ": publish it", " publish it"])
def test_before_a_task_each_is_read_alike_or_refused_or_left_to_the_agent(work):
    misread = {}
    for words, label in LABELS.items():
        try:
            opening = opening_time(words + work, NOW)
        except BadTimeError:
            continue
        reading = opening and reading_of(opening.words, opening.repeats)
        if reading and ":" in reading and (reading, opening.rest) != (label, work.lstrip(" ，再:")):
            misread[words] = reading, opening.rest
    assert misread == {}


@pytest.mark.parametrize(
    ("text", "words", "rest"),
    [
        ("每个工作日早上8点 发我一份 AI 新闻简报", "每个工作日早上8点", "发我一份 AI 新闻简报"),
        ("每天早上8点发我简报", "每天早上8点", "发我简报"),
        ("每天发我简报", "每天", "发我简报"),
        ("今晚11点再发布，现在别动", "今晚11点", "发布，现在别动"),
        ("半小时后看看构建", "半小时后", "看看构建"),
        ("明天 10 条测试都要过", "明天", "10 条测试都要过"),
        ("每周一 天气预报", "每周一", "天气预报"),
        ("每周一 3 个项目的周报", "每周一", "3 个项目的周报"),
        ("每天 早报", "每天", "早报"),
        ("每周一 三个项目的周报", "每周一", "三个项目的周报"),
        ("明天 一起过一遍", "明天", "一起过一遍"),
        ("明天早上8点 前端上线", "明天早上8点", "前端上线"),
        ("every weekday at 8am send me the news", "every weekday at 8am", "send me the news"),
        ("Tomorrow, publish it", "Tomorrow", "publish it"),
    ],
)
def test_a_time_that_opens_a_task_is_taken_off_it(text, words, rest):
    assert opening_time(text, NOW)[:2] == (words, rest)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "明天的会议准备材料",
            "明天发布会要用的幻灯片",
            "今天天气接口挂了",
            "每月汇总加上最大一笔",
            "每日简报模板改一下",
        ),
        *("每个页面 加上标题", "3点建议写进文档", "一点小问题", "周五之前 做完导出", "明天早上8点的会议纪要"),
        *("两小时内 修好", "每周报告的格式", "早报排版", "3号机房的监控", "工作日志 整理一下", "晚点再说"),
        *(
            "Monday report is wrong",
            "daily report is broken",
            "tomorrow's slides",
            "every page needs a title",
        ),
        *(
            "2 tests fail",
            "May we drop this",
            "on the login page fix the button",
            "at least 3 tests",
            "sun icon",
        ),
    ],
)
def test_words_that_only_hold_a_time_are_left_as_they_are(text):
    assert opening_time(text, NOW) is None


@given(st.lists(st.sampled_from([*LABELS, *"每周点半09:-;=月号后十", "at", "every", "9999"]), max_size=3))
def test_any_words_give_a_time_or_a_refusal(parts):
    for words in ("".join(parts), " ".join(parts)):
        assert reading_of(words, True) and reading_of(words, False)


@pytest.mark.parametrize(
    "text",
    [
        "每天9点 更新汇率，周末除外",
        "每天晚上9点，连续7天，记账",
        "每天早上8点 发简报，节假日不用发",
        "每小时 看一眼构建，直到它通过",
        "every day at 8am send the news, except on weekends",
    ],
)
def test_a_rule_that_its_text_qualifies_is_left_to_the_agent(text):
    assert opening_time(text, NOW) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("周五之前 把对账单做完", "周五"),
        ("明天下午5点前交报告", "明天下午5点"),
        ("导出功能，截止下周三", "下周三"),
        ("Export it, due: Friday at 5pm", "Friday at 5pm"),
        *(
            (text, "")
            for text in ("明天前端上线", "把目前的进度写下来", "周五之前的账单", "fix it, due to a bug")
        ),
    ],
)
def test_a_due_date_is_found_where_it_is_plain(text, words):
    assert due_date_in(text, NOW) == words


def test_a_long_text_is_refused_unread():
    assert reading_of("每周" + "一" * 1_000_000, True) == "unknown_rule"
