"""A step of a plan, as a log and a patch spell it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from vaultcollab.errors import UsageError
from vaultcollab.format.text import one_line
from vaultcollab.words import did_you_mean

MOST_STEPS = 200
_LONGEST_DESCRIPTION = 2000
_KEYS = ("id", "description", "dependencies", "assignee")


@dataclass(frozen=True)
class Step:
    id: str
    description: str = ""
    dependencies: list[str] = field(default_factory=list)
    assignee: str | None = None
    status: str = "open"

    @property
    def is_done(self) -> bool:
        return self.status == "done"


def write_steps(steps: Iterable[Step]) -> list[dict[str, object]]:
    return [{key: value for key in _KEYS if (value := getattr(step, key))} for step in steps]


def read_steps(logged: object) -> tuple[Step, ...] | None:
    """None if they were edited by hand into something else, so that their entry has no effect."""
    try:
        return tuple(changed_by(Step(id_in(item)), item, str) for item in as_list(logged, "steps"))
    except UsageError:
        return None


def id_in(item: object) -> str:
    return as_id(as_mapping(item, _KEYS).get("id"))


def changed_by(step: Step, item: object, agent_named: Callable[[str], str]) -> Step:
    """The step with the fields that `item` gives."""
    given = as_mapping(item, _KEYS)
    if "description" in given:
        step = replace(step, description=_as_description(given["description"]))
    if "dependencies" in given:
        dependencies = map(as_id, as_list(given["dependencies"], "dependencies"))
        step = replace(step, dependencies=list(dict.fromkeys(dependencies)))
    if "assignee" in given:
        if not isinstance(assignee := given["assignee"], str | None):
            raise UsageError("patch.shape", what="assignee")
        step = replace(step, assignee=agent_named(assignee) if assignee else None)
    return step


def _as_description(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise UsageError("patch.shape", what="description")
    if len(value) > _LONGEST_DESCRIPTION:
        raise UsageError("too_large", what="description", limit=_LONGEST_DESCRIPTION)
    return one_line(value, _LONGEST_DESCRIPTION)


def as_mapping(value: object, keys: tuple[str, ...]) -> dict[str, object]:
    if not isinstance(value, dict):
        raise UsageError("patch.shape", what="{" + ", ".join(keys) + "}")
    for key in value:
        if key not in keys:
            shown = one_line(str(key), 40)
            raise UsageError("patch.key", key=shown, nearest=did_you_mean(shown, keys), known=", ".join(keys))
    return value


def as_list(value: object, what: str) -> list[object]:
    if not isinstance(value, list):
        raise UsageError("patch.shape", what=what)
    if len(value) > MOST_STEPS:
        raise UsageError("too_large", what=what, limit=MOST_STEPS)
    return value


def as_id(value: object) -> str:
    if type(value) not in (str, int) or not re.fullmatch(r"\w[\w .-]{0,59}", str(value)):
        raise UsageError("patch.shape", what="id")
    return str(value)
