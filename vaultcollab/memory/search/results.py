"""A search: one result for each note, and one for each task with all that belongs to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from vaultcollab.errors import UsageError
from vaultcollab.mail.check import missing_from_the_library
from vaultcollab.memory.library import shown_path
from vaultcollab.memory.search.indexing import (
    index_other_files,
    index_the_targets,
    with_the_index,
)
from vaultcollab.memory.search.query import parts_of
from vaultcollab.memory.search.ranking import Match, matches
from vaultcollab.memory.search.snippets import snippet_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.search_index import PassageKind, SearchIndex, StoredPassage
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.store.vault.layout import Role, card_of, log_of
from vaultcollab.store.vault.listing import key_of
from vaultcollab.work.tasks.table import current_tasks, latest_try, work_of

LONGEST_QUERY = 500
MOST_RESULTS = 50
_ALL_OF_IT = 0.999


@dataclass(frozen=True)
class Result:
    path: str  # in the space or, for one outside it, in the vault
    title: str
    snippet: str


@dataclass(frozen=True)
class Results:
    results: list[Result]


def search(ctx: Context, words: str, limit: int, *, every_word: bool = False) -> Results:
    if len(words) > LONGEST_QUERY:
        raise UsageError("too_large", what="WORDS", limit=LONGEST_QUERY)
    if not words.strip():
        raise UsageError("empty", what="WORDS")
    if missing := missing_from_the_library(ctx):
        raise UsageError("library_missing", name=missing[0], file=ctx.config.file)

    def look(index: SearchIndex) -> list[Result]:
        index_the_targets(ctx, index)
        index_other_files(ctx, index)
        found = [each for each in matches(index, parts_of(words)) if each.coverage > _ALL_OF_IT * every_word]
        return list(islice(results_of(ctx, found), min(limit, MOST_RESULTS)))

    return Results(with_the_index(ctx, look))


def results_of(ctx: Context, found: Sequence[Match], but: str = "") -> Iterator[Result]:
    """The first for each subject, `but` for that one."""
    seen = {"", but}
    ctx.credentials.reload()
    for match in found:
        if (subject := _subject_of(ctx, match.passage)) in seen:
            continue
        if result := _result_of(ctx, _of_the_latest_try(ctx, match, found), found):
            seen.add(subject)
            yield result


def _result_of(ctx: Context, match: Match, found: Sequence[Match]) -> Result | None:
    """A card that is only a title shows its log. What was rejected or cancelled says so."""
    (passage, terms, _), credentials = match, ctx.credentials
    if (snippet := snippet_of(passage, terms, credentials)) is None:
        return None
    logs = (each.passage for each in found if each.passage.path == log_of(passage.path))
    if not snippet and (log := next(logs, None)):
        snippet = snippet_of(log, terms, credentials) or ""
    title, task = credentials.mask(passage.title), _task_of(ctx, passage)
    if task and task.status in (Status.FAILED, Status.CANCELLED):
        title = ctx.say("memory.search.ended", title=title, state=ctx.say(f"note.state.{task.status}"))
    return Result(passage.path if passage.is_watched else shown_path(ctx, passage.path), title, snippet)


def _of_the_latest_try(ctx: Context, match: Match, found: Sequence[Match]) -> Match:
    """If that has as much of the query, since a rejected result would mislead."""
    task = _task_of(ctx, match.passage) if match.passage.kind is PassageKind.NOTE else None
    if task is None or task.status is not Status.FAILED or not (latest := latest_try(ctx, task.id)):
        return match
    as_good = (each for each in found if each.coverage >= match.coverage * _ALL_OF_IT)
    later = [each for each in as_good if each.passage.path in (latest.path, latest.log)]
    return min(later, key=lambda each: each.passage.path != latest.log, default=match)


def _task_of(ctx: Context, passage: StoredPassage) -> TaskRow | None:
    row = ctx.journal.index.get(passage.path) if passage.is_watched else None
    if row is None or row.role not in (Role.CARD, Role.LOG):
        return None
    return current_tasks(ctx).get(card_of(row.path) if row.role is Role.LOG else row.path)


def _subject_of(ctx: Context, passage: StoredPassage) -> str:
    """A task's id, or a note's path. Empty for one that has gone, or has turned out to be secret."""
    journal, path = ctx.journal, passage.path
    if not passage.is_watched:
        return "" if path in map(key_of, journal.secret_files.paths()) else f"/{path}"
    if (row := journal.index.get(path)) is None or row.facts.secret:
        return ""
    if task := _task_of(ctx, passage):
        return work_of(ctx, task).id
    return next((question.path for question in journal.decisions.answered_in(path)), row.original)
