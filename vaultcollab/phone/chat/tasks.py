"""Giving a task from a chat, for now, for later or again and again, and putting one off."""

from collections.abc import Sequence

from vaultcollab.attention.headlines import with_project
from vaultcollab.format.cards.projects import opening_project
from vaultcollab.format.names import USER
from vaultcollab.format.timing.cursor import BadTimeError
from vaultcollab.format.timing.reading import due_date_in, opening_time
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.mail.post import title_from
from vaultcollab.phone.chat.conversation import Origin, enclosed, who_cannot_run, with_files
from vaultcollab.store.context import Context
from vaultcollab.work.schedules.views import ScheduleInfo
from vaultcollab.work.tasks import deferral
from vaultcollab.work.tasks.giving import Request, new_task

_AT_ONCE = 60  # seconds; a message that took longer has waited for a desktop that slept


def give_task(ctx: Context, origin: Origin, words: str, agents: Sequence[str]) -> Reply:
    try:
        request = _request_in(ctx, origin, words)._replace(to=agents)
        if not request.title:
            return Reply(ctx.say("chat.refusal.no_text", agent=ctx.config.agents[0]))
        task = new_task(ctx, request)
    except BadTimeError as refusal:
        return _not_done(ctx, refusal)
    names = ", ".join(agents)
    values = {
        "agents": names,
        "project": with_project("", task.project, ctx.config.language),
        "title": task.title,
    }
    if isinstance(task, ScheduleInfo):
        said = ctx.say("chat.scheduled", **{**values, "agents": names or ctx.say("note.doing.anyone")})
        return Reply(f"{said}{enclosed(ctx, origin.files)}\n{task.summary}", task.path)
    said = ctx.say("chat.task" if agents else "chat.task.anyone", **values) + enclosed(ctx, origin.files)
    return Reply(
        said + deferral.its_times(ctx, task) + ("" if task.held_back else who_cannot_run(ctx, agents)),
        task.path,
    )


def _request_in(ctx: Context, origin: Origin, words: str) -> Request:
    """A project and a time may open it, in either order."""
    project, words = opening_project(words, ctx.config.projects)
    request = Request("", USER, said_at=_said_at(ctx, origin), has_the_persons_word=True)
    if opening := opening_time(words, request.said_at):
        request = (
            request._replace(every=opening.words) if opening.repeats else request._replace(at=opening.words)
        )
        project, words = (
            (project, opening.rest) if project else opening_project(opening.rest, ctx.config.projects)
        )
    if not words.strip(" .。"):
        return request
    title = title_from(ctx, words).rstrip("。") or "…"
    body = with_files(ctx, "" if title == words.strip().rstrip("。") else words, origin.files)
    due = "" if request.every else due_date_in(words, request.said_at)
    return request._replace(title=title, body=body, project=project, due=due)


def defer_task(ctx: Context, origin: Origin, name: str, when: str) -> Reply:
    try:
        task = deferral.defer(ctx, name, USER, deferral.moment_for(when, _said_at(ctx, origin)))
    except BadTimeError as refusal:
        return _not_done(ctx, refusal)
    return Reply(deferral.in_words(ctx, task), task.card.path)


def _said_at(ctx: Context, origin: Origin) -> float:
    """From when "tonight" counts."""
    written_at = origin.message.written_at
    return written_at if written_at < ctx.clock() - _AT_ONCE else ctx.clock()


def _not_done(ctx: Context, refusal: BadTimeError) -> Reply:
    refusal.language = ctx.config.language
    return Reply(f"{ctx.say('chat.failed', reason=refusal.message)}\n{refusal.hint}")
