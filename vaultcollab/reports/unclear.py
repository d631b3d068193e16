"""What notes say that was not understood, grouped by value."""

import json
from collections import defaultdict
from dataclasses import replace

from vaultcollab.context import Context
from vaultcollab.details.meanings import Doubt, Field, Unclear
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.tasks import UNFINISHED
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.tasks.catalog import look_up
from vaultcollab.tasks.table import current_tasks, is_done
from vaultcollab.vault.layout import Role

_CODES = {
    Field.TO: "unknown_addressee",
    Field.SENDER: "unknown_sender",
    Field.STATUS: "unknown_status",
    Field.PRIORITY: "unknown_priority",
    Field.DATE: "unknown_date",
}


def not_understood(ctx: Context) -> list[Problem]:
    """The commonest value first."""
    return sorted([*_unclear_values(ctx), *_missing_dependencies(ctx)], key=lambda each: -len(each.paths))


def count_of_values(problems: list[Problem]) -> int:
    return len({(problem.code, problem.value) for problem in problems})


def _unclear_values(ctx: Context) -> list[Problem]:
    notes: dict[Unclear, list[NoteRow]] = defaultdict(list)
    for row in ctx.journal.index.with_unclear_values():
        if _still_matters(ctx, row):
            for unclear in row.facts.unclear:
                notes[unclear].append(row)
    problems = []
    for unclear, rows in notes.items():
        code = _CODES[unclear.field] if unclear.doubt is Doubt.UNKNOWN else unclear.doubt.value
        problem = _about(ctx, code, unclear.value, [row.path for row in rows])
        # Programs look for an unknown `to` under the path of each note that has it.
        others = [row for row in rows[1:] if unclear.field is Field.TO and not row.facts.loosely_addressed]
        problems += [problem, *(replace(problem, path=row.path, paths=[row.path]) for row in others)]
    return problems


def _still_matters(ctx: Context, row: NoteRow) -> bool:
    task = current_tasks(ctx).get(row.path) if row.role is Role.CARD else None
    return task is None or task.status in UNFINISHED


def _missing_dependencies(ctx: Context) -> list[Problem]:
    return [
        _about(ctx, "missing_dependency" + (".ambiguous" if cards else ""), name, [task.path])
        for task in current_tasks(ctx).open_with_dependencies()
        for name in task.after
        if len(cards := look_up(ctx, name)) != 1 and not is_done(ctx, name)
    ]


def _about(ctx: Context, key: str, value: str, paths: list[str]) -> Problem:
    problem = describe_problem(ctx, key, paths[0], value=value, in_yaml=json.dumps(value, ensure_ascii=False))
    return replace(problem, value=value, paths=paths)
