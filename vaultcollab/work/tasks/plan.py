"""A task's steps, and patches to them. Pure."""

import graphlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format import jsonc
from vaultcollab.format.entries.steps import MOST_STEPS, Step, as_id, as_list, as_mapping, changed_by, id_in
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line

_FENCED = regex(
    r"^[ \t]*+(?:`{3,}+|~{3,}+)[ \t]*+\w*+((?:(?!```|~~~).)*+)(?:`{3,}+|~{3,}+)", re.MULTILINE | re.DOTALL
)
_PATCH_KEYS = ("remove_steps", "update_steps", "add_steps")
_MEANT = {
    **dict.fromkeys("“”„‘’'＂「」", '"'),
    **dict(zip("，、：｛｝［］【】\u3000\u00a0", ",,:{}[][]  ", strict=True)),
    "#": "//",
}


def ready_steps(steps: Sequence[Step]) -> list[Step]:
    done = {step.id for step in steps if step.is_done}
    return [step for step in steps if not step.is_done and done.issuperset(step.dependencies)]


def next_agents(steps: Sequence[Step]) -> list[str]:
    return list(dict.fromkeys(step.assignee for step in ready_steps(steps) if step.assignee))


def finish(steps: Sequence[Step], step_id: str) -> tuple[Step, ...]:
    return tuple(replace(step, status="done") if step.id == step_id else step for step in steps)


def handed_over(steps: Sequence[Step], formers: Sequence[str], agent: str) -> tuple[Step, ...]:
    return tuple(
        replace(step, assignee=agent) if step.assignee in formers and not step.is_done else step
        for step in steps
    )


def replanned(earlier: Sequence[Step], logged: Sequence[Step]) -> tuple[Step, ...]:
    """A done step stays as it was, even if another machine planned without knowing of it."""
    done = {step.id: step for step in earlier if step.is_done}
    steps = [done.pop(step.id, step) for step in logged]
    return (*done.values(), *steps)


def in_prose(steps: Sequence[Step]) -> str:
    return "\n".join(map(_as_item, steps))


def _as_item(step: Step) -> str:
    assignee = f" ({step.assignee})" if step.assignee else ""
    after = f" ← {', '.join(step.dependencies)}" if step.dependencies else ""
    return f"- {'✓ ' * step.is_done}{step.id}: {step.description}{assignee}{after}"


def parse_patch(text: str) -> object:
    """A model likes to put it into a fence, and to say a word before and after."""
    fenced = _FENCED.findall(text) if not text.lstrip().startswith("{") else []
    try:
        return jsonc.loads(fenced[0] if len(fenced) == 1 else text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and (sign := _wrong_sign(error)):
            raise UsageError("patch.sign", sign=sign, right=_MEANT[sign], line=error.lineno) from None
        raise UsageError("patch.json", reason=one_line(str(error))) from None


def _wrong_sign(error: json.JSONDecodeError) -> str:
    """Where the parser stopped, or a curly quote that should have ended the string before that."""
    before = error.doc[: error.pos].removesuffix('"').rpartition('"')[2]
    if error.msg.startswith("Unterminated"):
        before = error.doc[error.pos :]
    unclosed = "”" if before.count("”") > before.count("“") else ""
    sign = error.doc[error.pos : error.pos + 1]
    return sign if sign in _MEANT else unclosed


def apply_patch(steps: Sequence[Step], patch: object, agent_named: Callable[[str], str]) -> tuple[Step, ...]:
    """Removals, then updates, then additions. Raises rather than apply a part."""
    parts = as_mapping(patch, _PATCH_KEYS)
    removals, updates, additions = (as_list(parts.get(key, []), key) for key in _PATCH_KEYS)
    result = {step.id: step for step in steps}
    for step_id in map(as_id, removals):
        del result[_changeable(result, step_id).id]
    for item in updates:
        step = changed_by(_changeable(result, id_in(item)), item, agent_named)
        result[step.id] = step
    for item in additions:
        step = changed_by(Step(id_in(item)), item, agent_named)
        if step.id in result:
            raise UsageError("patch.repeated", step=step.id)
        if not step.description:
            raise UsageError("patch.shape", what="description")
        result[step.id] = step
    _check_graph(result)
    return tuple(result.values())


def _changeable(steps: Mapping[str, Step], step_id: str) -> Step:
    if step_id not in steps:
        raise UsageError("patch.no_step", step=step_id)
    if steps[step_id].is_done:
        raise RefusedError("step_done", step=step_id)
    return steps[step_id]


def _check_graph(steps: Mapping[str, Step]) -> None:
    if len(steps) > MOST_STEPS:
        raise UsageError("too_large", what="steps", limit=MOST_STEPS)
    for dependency in (name for step in steps.values() for name in step.dependencies):
        if dependency not in steps:
            raise UsageError("patch.no_step", step=dependency)
    try:
        graphlib.TopologicalSorter({step.id: step.dependencies for step in steps.values()}).prepare()
    except graphlib.CycleError as error:
        raise UsageError("patch.cycle", cycle=" → ".join(error.args[1])) from None
