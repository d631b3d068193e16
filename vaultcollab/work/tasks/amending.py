"""Adding to what a task asks for, and changing its title, its due date or its rule."""

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.cards.meanings import Field
from vaultcollab.format.cards.times import moment_of
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Released
from vaultcollab.format.entries.revisions import revision
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.links import with_links_disowned
from vaultcollab.format.text import one_line
from vaultcollab.format.times import local_time
from vaultcollab.mail import compose
from vaultcollab.mail.post import add_to
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import LIVE, Status
from vaultcollab.work.schedules.consent import put_in_force
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.cards import require_a_say
from vaultcollab.work.tasks.task import Task, find_task


class Amendment(NamedTuple):
    text: str = ""
    title: str = ""
    due: str = ""  # these two as they were typed
    every: str = ""


def amend(ctx: Context, name: str, agent: str, amendment: Amendment, *, for_the_person: bool = False) -> Task:
    """On its card, so that its holder is told and a retry keeps it. A holder may note its times."""
    compose.checked_text(amendment.text, required=not any(amendment))
    if (seen := find_task(ctx, name)).is_review:
        raise RefusedError("is_review", id=seen.id)
    with log.changing_latest_try(ctx, seen) as task:
        lease = task.state.held
        is_its_holder = lease is not None and lease.holder == agent
        if not (is_its_holder and (amendment.due or amendment.every)):
            require_a_say(task, USER if for_the_person else agent)
        if task.status is Status.SUBMITTED:
            raise RefusedError("wrong_status.amend", id=task.id)
        log.require_status(task, *LIVE)
        changes = _changes_in(ctx, task, amendment)
        if lease and amendment.every:
            if not is_its_holder:
                raise RefusedError(
                    "claimed", id=task.id, holder=lease.holder, until=local_time(lease.expires)
                )
            log.append(ctx, task, EntryKind.RELEASED, agent, data=Released(lease.token_hash))
        key = "note.amended.for_the_person" if for_the_person else "note.amended"
        task = add_to_card(ctx, task, agent, key, amendment.text, changes)
        return put_in_force(ctx, task) if amendment.every and agent == USER else task


def _changes_in(ctx: Context, task: Task, amendment: Amendment) -> dict[Field, str]:
    from vaultcollab.format.timing.reading import coming_moment_in, rule_in

    changes = {Field.TITLE: compose.checked_title(amendment.title)} if amendment.title else {}
    if amendment.due and (amendment.every or task.status is Status.SCHEDULE):
        raise UsageError("usage.due")
    if amendment.due:
        changes[Field.DUE] = coming_moment_in(amendment.due, ctx.clock()).for_a_card()
    if amendment.every:
        rule_in(amendment.every, ctx.clock(), moment_of(task.fields.times.start))
        changes[Field.REPEAT] = one_line(amendment.every)
    return changes


def add_to_card(
    ctx: Context, task: Task, agent: str, heading: str, text: str, changes: Mapping[Field, str]
) -> Task:
    """Call inside `changing`. As a quotation, the text sets no status."""
    times, who = task.fields.times, ctx.say("note.the_person") if agent == USER else markup.literal(agent)
    present = {Field.TITLE: task.card.title, **{field: stated.words for field, stated in times.by_field()}}
    quotation = textwrap.dedent(markup.quoted(text))
    parts = [
        f"## {ctx.say(heading, who=who, time=local_time(ctx.clock()))}",
        quotation if agent == USER else with_links_disowned(quotation),
    ]
    for field, value in changes.items():
        said = ctx.say(f"note.revised.{field}", value=markup.without_calls(markup.literal(value)))
        parts.append(f"{said} {revision(field, present[field], value)}")
    add_to(ctx, task.card, "\n\n".join(part.rstrip("\n") for part in parts if part), agent)
    return log.reload(ctx, task)
