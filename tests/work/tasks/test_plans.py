import pytest

from tests.support.home import A, B, C
from vaultcollab import VaultcollabError
from vaultcollab.work.tasks.envelope import parse_control
from vaultcollab.work.tasks.plan import parse_patch

STEPS = [
    {"id": 1, "description": 'write "it"] --> x', "assignee": "agent b"},
    {"id": "2", "description": "check it", "dependencies": [1], "assignee": C},
]


@pytest.fixture
def planned(make_home):
    home = make_home(agents=(A, B, C)).settle_in()
    task = home.space.task_new("chain", A, to=B)
    home.space.task_plan(task.id, A, {"add_steps": STEPS})
    token = home.space.task_claim(None, B).token
    home.settle_in()
    return (
        home,
        task,
        token,
        home.space.task_control(task.id, token, 'Written.\n```json\n{"control": "step_done"}\n```'),
    )


def test_work_passes_along_a_chain(planned):
    home, task, token, result = planned
    assert (result.step, result.next) == ("1", [C]) and "Next: Agent C" in home.told()[0] and home.unread(C)
    assert '"✓ write #34;it#34;#93; #45;#45;#62; x · Agent B"]\n' in home.text("Status.md")
    home.space.task_release(task.id, token)
    home.lose_journal()
    assert home.space.task_claim(None, C).id == task.id
    assert [step.status for step in home.space.task_show(task.id).steps] == ["done", "open"]


@pytest.mark.parametrize(
    "patch",
    [
        "not json",
        "[]",
        {"add_step": []},
        {"remove_steps": ["1"]},
        {"update_steps": [{"id": "1", "description": "again"}]},
        {"update_steps": [{"id": "2", "status": "done"}]},
        {"update_steps": [{"id": "2", "assignee": "nobody"}]},
        {"add_steps": [{"id": "2", "description": "twice"}]},
        {"remove_steps": ["2"], "add_steps": [{"id": "3", "description": "d", "dependencies": ["2"]}]},
        {
            "update_steps": [{"id": "2", "dependencies": ["3"]}],
            "add_steps": [{"id": "3", "description": "d", "dependencies": ["2"]}],
        },
    ],
    ids=range(10),
)
def test_a_wrong_patch_changes_nothing(planned, patch):
    home, task, *_ = planned
    before = home.space.task_show(task.id)
    with pytest.raises(VaultcollabError):
        home.space.task_plan(task.id, A, patch)
    assert home.space.task_show(task.id) == before


@pytest.mark.parametrize(
    ("reply", "control"),
    [
        ('{"control": "step_done"}', "step_done"),
        (
            '```json\n{"control": "step_done"}\n```\nthen\n```\n{\n "control": "replan"\n}\n```',
            "replan",
        ),
        ('STEP_DONE\n{"control": "replan"}', "replan"),
        ('{"control": "step_done"}\n\n{"data": 1}', None),
        ("Done.\n  STEP_DONE  \n", "step_done"),
        ("I will say STEP_DONE later, or REPLAN.", None),
        ('I would send {"control": "step_done"} if I were.', None),
        ("```\nREPLAN\n```", None),
        ("[\n" * 50_000, None),
        ('Done.\n{"control": "step_done",}', "step_done"),
    ],
    ids=range(10),
)
def test_control_envelopes(reply, control):
    assert getattr(parse_control(reply), "control", None) == control


@pytest.mark.parametrize(
    "text",
    [
        '{"add_steps": [{"id": "1", "description": "TEXT",},],}',
        "计划如下：\n```jsonc\n{\n\t// 先导出\n"
        '\t"add_steps": [{"id": "1", /* it\'s "one" */ "description": "TEXT"}, // 完\n]}\n```',
    ],
    ids=range(2),
)
def test_a_patch_may_have_last_commas_comments_and_tabs(home, text):
    description = "导出“CSV”，见 http://x/*y*/ [a,]"
    task = home.space.task_new("one", A).id
    (step,) = home.space.task_plan(task, A, text.replace("TEXT", description)).steps
    assert step.description == description


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{“add_steps”: []}", 'line 1 has `“` where `"` belongs'),
        ('{"add_steps": [{"id": "1”, "description": "d"}]}', 'has `”` where `"`'),
        ('{"remove_steps": ["1”]}', 'has `”` where `"`'),
        ("{'add_steps': []}", "has `'` where"),
        ('{\n"add_steps"：[]}', "line 2 has `：` where `:`"),
        ('{"remove_steps": ["1"，"2"]}', "has `，` where `,`"),
        ('{"remove_steps": 【"1"】}', "has `【` where `[`"),
        ('{ # mine\n"add_steps": []}', "has `#` where `//`"),
        ('{"remove_steps": [,]}', "Expecting value"),
    ],
    ids=range(9),
)
def test_a_patch_with_a_wrong_sign_is_refused_with_that_sign(text, cause):
    with pytest.raises(VaultcollabError) as refusal:
        parse_patch(text)
    assert cause in refusal.value.message
