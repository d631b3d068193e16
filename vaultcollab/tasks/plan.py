"""A task's steps, and patches to them. Pure."""

import graphlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.notes.markup import one_line
from vaultcollab.words import did_you_mean

MOST_STEPS = 200
_PATCH_KEYS = ("remove_steps", "update_steps", "add_steps")
_STEP_KEYS = ("id", "description", "dependencies", "assignee")


@dataclass(frozen=True)
class Step:
    id: str
    description: str
    dependencies: list[str] = field(default_factory=list)
    assignee: str | None = None
    status: str = "open"


def ready_steps(steps: Sequence[Step]) -> list[Step]:
    done = {step.id for step in steps if step.status == "done"}
    return [step for step in steps if step.status == "open" and done.issuperset(step.dependencies)]


def next_agents(steps: Sequence[Step]) -> list[str]:
    return list(dict.fromkeys(step.assignee for step in ready_steps(steps) if step.assignee))


def finish(steps: Sequence[Step], step_id: str) -> tuple[Step, ...]:
    return tuple(replace(step, status="done") if step.id == step_id else step for step in steps)


def to_log(steps: Sequence[Step]) -> list[dict[str, Any]]:
    return [{key: value for key in _STEP_KEYS if (value := getattr(step, key))} for step in steps]


def from_log(logged: object, earlier: Sequence[Step]) -> tuple[Step, ...]:
    """A done step stays as it was, even if another machine planned without knowing of it."""
    done = {step.id: step for step in earlier if step.status == "done"}
    try:
        fields = [_step_fields(item, str) for item in _list(logged, "steps")]
    except UsageError:
        return tuple(earlier)  # an entry that was edited by hand has no effect
    steps = [done.pop(f["id"]) if f["id"] in done else Step(**{"description": "", **f}) for f in fields]
    return (*done.values(), *steps)


def parse_patch(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError("patch.json", reason=one_line(str(error))) from None


def apply_patch(steps: Sequence[Step], patch: object, agent_named: Callable[[str], str]) -> tuple[Step, ...]:
    """Removals, then updates, then additions. Raises rather than apply a part."""
    parts = _mapping(patch, _PATCH_KEYS)
    removals, updates, additions = (_list(parts.get(key, []), key) for key in _PATCH_KEYS)
    result = {step.id: step for step in steps}
    for step_id in map(_step_id, removals):
        del result[_changeable(result, step_id).id]
    for fields in (_step_fields(item, agent_named) for item in updates):
        result[fields["id"]] = replace(_changeable(result, fields["id"]), **fields)
    for fields in (_step_fields(item, agent_named) for item in additions):
        if fields["id"] in result:
            raise UsageError("patch.repeated", step=fields["id"])
        if "description" not in fields:
            raise UsageError("patch.shape", what="description")
        result[fields["id"]] = Step(**fields)
    _check_graph(result)
    return tuple(result.values())


def _changeable(steps: Mapping[str, Step], step_id: str) -> Step:
    if step_id not in steps:
        raise UsageError("patch.no_step", step=step_id)
    if steps[step_id].status == "done":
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


def _mapping(value: object, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError("patch.shape", what="{" + ", ".join(keys) + "}")
    for key in value:
        if key not in keys:
            shown = one_line(str(key), 40)
            raise UsageError("patch.key", key=shown, nearest=did_you_mean(shown, keys), known=", ".join(keys))
    return value


def _list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise UsageError("patch.shape", what=what)
    if len(value) > MOST_STEPS:
        raise UsageError("too_large", what=what, limit=MOST_STEPS)
    return value


def _step_id(value: object) -> str:
    if type(value) not in (str, int) or not re.fullmatch(r"\w[\w .-]{0,59}", str(value)):
        raise UsageError("patch.shape", what="id")
    return str(value)


def _step_fields(item: object, agent_named: Callable[[str], str]) -> dict[str, Any]:
    given = _mapping(item, _STEP_KEYS)
    fields: dict[str, Any] = {"id": _step_id(given.get("id"))}
    if "description" in given:
        if not isinstance(given["description"], str) or not given["description"].strip():
            raise UsageError("patch.shape", what="description")
        if len(given["description"]) > 2000:
            raise UsageError("too_large", what="description", limit=2000)
        fields["description"] = one_line(given["description"], 2000)
    if "dependencies" in given:
        fields["dependencies"] = list(
            dict.fromkeys(map(_step_id, _list(given["dependencies"], "dependencies")))
        )
    if "assignee" in given:
        if not isinstance(given["assignee"], str | None):
            raise UsageError("patch.shape", what="assignee")
        fields["assignee"] = agent_named(given["assignee"]) if given["assignee"] else None
    return fields
