"""What notes say that was not understood, grouped by value."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from vaultcollab.format.cards.meanings import Doubt, Field, Source, Unclear
from vaultcollab.format.cards.times import refusals_of
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import LIVE, Status
from vaultcollab.store.vault.layout import Role
from vaultcollab.work.tasks.lookup import look_up
from vaultcollab.work.tasks.table import current_tasks, is_done

_CODES = {
    Field.TO: "unknown_addressee",
    Field.SENDER: "unknown_sender",
    Field.STATUS: "unknown_status",
    Field.PRIORITY: "unknown_priority",
    Field.DATE: "unknown_date",
}


def not_understood(ctx: Context) -> list[Problem]:
    """The commonest value first."""
    return sorted(
        [*_unclear_values(ctx), *_unclear_times(ctx), *_missing_dependencies(ctx)],
        key=lambda each: -len(each.paths),
    )


def count_of_values(problems: list[Problem]) -> int:
    return len({(problem.code, problem.value) for problem in problems})


def _unclear_values(ctx: Context) -> list[Problem]:
    """A doubt has one remedy, however many cards and wordings have it, so it is listed once."""
    notes: dict[tuple[str, str], list[tuple[NoteRow, Unclear]]] = defaultdict(list)
    for row, unclear in (each for each in _still_unclear(ctx) if not each[1].field.is_a_time):
        is_by_value = unclear.doubt in (Doubt.UNKNOWN, Doubt.CONTRADICTION, Doubt.TOPIC)
        notes[_key_of(row, unclear), unclear.value if is_by_value else ""].append((row, unclear))
    return [
        _about(ctx, key, found[0][1].value, [row.path for row, _ in found])
        for (key, _), found in notes.items()
    ]


def _unclear_times(ctx: Context) -> Iterator[Problem]:
    for row, unclear in _still_unclear(ctx):
        if refusal := refusals_of(row.facts.card.times).get(unclear):
            refusal.language = ctx.config.language
            problem = describe_problem(ctx, "unknown_time", row.path, why=refusal.message, how=refusal.hint)
            yield replace(problem, value=unclear.value, paths=[row.path])


def _key_of(row: NoteRow, unclear: Unclear) -> str:
    if unclear.field is Field.TO and row.facts.to:
        return f"{_CODES[Field.TO]}.among_known"
    return _CODES[unclear.field] if unclear.doubt is Doubt.UNKNOWN else unclear.doubt.value


def _still_unclear(ctx: Context) -> Iterator[tuple[NoteRow, Unclear]]:
    """Not of finished cards. A mere sign matters only while it holds its card back."""
    index, tasks = ctx.journal.index, current_tasks(ctx)
    for row in index.with_unclear_values():
        task = tasks.get(row.path) if row.role is Role.CARD else None
        if task is None or task.status in LIVE:
            holds = task is not None and task.held_back and task.status_from != Source.FOOTER
            yield from ((row, each) for each in row.facts.unclear if holds or not each.doubt.is_a_sign)
    for task in tasks.with_status(Status.OPEN):
        if task.status_from == Source.FOOTER and (card := index.get(task.path)):
            yield card, Unclear(Field.STATUS, task.status_word, Doubt.RECEIPT)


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
