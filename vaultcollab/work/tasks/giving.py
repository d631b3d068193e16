"""Giving a task: from what is asked for to its card."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.format.cards.body import as_mere_text
from vaultcollab.format.cards.projects import project_meant_by
from vaultcollab.format.cards.values import priority_in
from vaultcollab.format.config.model import Target
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.links import with_links_disowned
from vaultcollab.format.text import one_line
from vaultcollab.format.times import with_offset
from vaultcollab.mail import compose
from vaultcollab.store.context import Context
from vaultcollab.work.projects.places import find_project
from vaultcollab.work.reviews.cards import find_whole
from vaultcollab.work.schedules.consent import put_in_force
from vaultcollab.work.schedules.views import describe_task_or_schedule
from vaultcollab.work.tasks.cards import create_card, new_id
from vaultcollab.work.tasks.lookup import look_up
from vaultcollab.work.tasks.table import is_done, task_named
from vaultcollab.work.tasks.views import TaskInfo
from vaultcollab.writer.edits import fill


class Request(NamedTuple):
    title: str
    sender: str
    to: str | Sequence[str] = ()
    body: str = ""
    after: Sequence[str] = ()
    priority: str | None = None
    project: str | None = None
    at: str = ""  # these three as they were typed
    every: str = ""
    due: str = ""
    said_at: float = 0  # if that was earlier than now
    trace: str = ""
    origin: str = ""  # the person's own words, for which an agent has opened it
    has_the_persons_word: bool = False  # so that its links open their notes, and a schedule waits for no yes


def new_task(ctx: Context, request: Request) -> TaskInfo:
    """With a rule, it is a schedule."""
    title = compose.checked_title(request.title)
    fields = {"title": title, "from": request.sender, **compose.to_field(compose.addressees(ctx, request.to))}
    if request.priority is not None:
        if (rank := priority_in(request.priority, ctx.vocabulary)) is None:
            raise UsageError("usage.priority")
        fields["priority"] = f"P{rank}"
    if request.after:
        fields["after"] = [_dependency_id(ctx, name) for name in request.after]
    if project := _project_for_a_card(ctx, request.project):
        fields["project"] = project
    if request.at or request.every or request.due:
        fields |= _times_for_a_card(request, request.said_at or ctx.clock())
    body = markup.inert(compose.checked_text(request.body, required=False))
    if request.sender == USER and not request.has_the_persons_word:
        body = with_links_disowned(body)
    body = f"{body}\n\n{markup.inert(request.origin)}".strip("\n")
    text = as_mere_text(fill(ctx, "task.md", title=markup.literal(title), body=body), ctx.vocabulary)
    fields["trace"] = request.trace or compose.current_trace()
    with ctx.writing():
        task = create_card(ctx, ctx.layout.path(Target.QUEUE), new_id(ctx, "T"), request.sender, fields, text)
        if request.every and request.has_the_persons_word:
            task = put_in_force(ctx, task)
    return describe_task_or_schedule(ctx, task)


def _times_for_a_card(request: Request, said_at: float) -> dict[str, str]:
    """A moment is written out, so that it means the same on any later day and machine."""
    from vaultcollab.format.timing.reading import coming_moment_in, rule_in

    start, due = (coming_moment_in(words, said_at) if words else None for words in (request.at, request.due))
    if due and (request.every or (start and due.end < start.at)):
        raise UsageError("usage.due")
    fields = {"due": due.for_a_card()} if due else {}
    if start:
        is_a_date = request.every or start.for_work == start.at
        fields["start"] = start.for_a_card() if is_a_date else with_offset(start.for_work)
    if request.every:
        rule_in(request.every, said_at, start)
        fields["repeat"] = one_line(request.every)
    return fields


def _project_for_a_card(ctx: Context, given: str | None) -> str:
    """The one that is given, or else that of the run which makes it."""
    if not given:
        woken_for = task_named(ctx, os.environ.get("VAULTCOLLAB_TASK", ""))
        return woken_for.project if woken_for else ""
    return project_meant_by(given, ctx.config.projects) or find_project(ctx.config, given).name


def _dependency_id(ctx: Context, name: str) -> str:
    archived = not look_up(ctx, name[:1000]) and is_done(ctx, name[:1000])
    return name.strip() if archived else find_whole(ctx, name).id
