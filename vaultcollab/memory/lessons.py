"""Knowledge that is carried on: a submission's lesson, and what of the past bears on a new task."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.config.model import Target
from vaultcollab.format.notes import markup
from vaultcollab.format.terms import is_unspaced, pairs_in, runs_in
from vaultcollab.mail.post import Mail, title_from, write_message
from vaultcollab.mail.read import load_note
from vaultcollab.memory.search.common_words import (
    EVERYDAY_WORDS,
    FUNCTION_CHARACTERS,
    FUNCTION_PHRASES,
    FUNCTION_WORDS,
)
from vaultcollab.memory.search.indexing import index_the_targets, with_the_index
from vaultcollab.memory.search.ranking import Match
from vaultcollab.memory.search.results import Result, results_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.search_index import SearchIndex, StoredPassage, Term
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.work.tasks.leases import Claim
from vaultcollab.work.tasks.table import task_named, work_of
from vaultcollab.work.tasks.views import TaskInfo

logger = logging.getLogger(__name__)

LONGEST_LESSON = 4000
_MOST_NAMED = 3
_OPENING = 600  # characters of a card that say what it is about
_MOST_TERMS = 80
_CANDIDATES = 30
_ONE_SENTENCE, _SHORT = 100, 400  # characters of a record
_STEM = 4
_ENOUGH = 2  # points, as for one word of the task's title or two of its text
_FEW, _A_SMALL_SHARE = 10, 0.02  # of the passages; a word that more of them have tells less


@dataclass(frozen=True)
class Submission(TaskInfo):
    lesson: str | None  # the path of its work record


@dataclass(frozen=True)
class BriefedClaim(Claim):
    related: list[Result]


def check_lesson(lesson: str) -> None:
    if len(lesson) > LONGEST_LESSON:
        raise UsageError("too_large", what="--lesson", limit=LONGEST_LESSON)


def write_lesson(ctx: Context, task: TaskInfo, lesson: str) -> str | None:
    """As a work record of the agent that has handed the task in. Returns its path."""
    if not lesson.strip() or (agent := task.holder) not in ctx.config.agents:
        return None
    link = markup.wikilink(f"{ctx.config.space}/{task.path}", task.title)
    text = f"{markup.inert(markup.without_calls(lesson))}\n\n{ctx.say('memory.lesson.from', task=link)}"
    fields = {"via": "lesson", **({"project": task.project} if task.project else {})}
    mail = Mail(agent, [], title_from(ctx, lesson), text, task.trace, None, fields)
    return write_message(ctx, mail, ctx.layout.path(Target.RECORDS, agent))


def with_what_bears_on_it(ctx: Context, claim: Claim) -> BriefedClaim:
    card = ctx.journal.index.get(claim.path)
    return BriefedClaim(**vars(claim), related=bearing_on(ctx, card) if card else [])


def bearing_on(ctx: Context, card: NoteRow) -> list[Result]:
    """Earlier records and decisions. The task goes on without them if they cannot be looked up."""
    task = task_named(ctx, card.path)
    if task is None or task.is_review or not ctx.journal.may_have_records_or_decisions():
        return []
    try:
        return _related_to(ctx, task, card)
    except (OSError, VaultcollabError) as error:
        logger.warning("%s: %s", task.id, error)
        return []


def _related_to(ctx: Context, task: TaskRow, card: NoteRow) -> list[Result]:
    """Without those of the task itself, which are in its log."""
    names = " ".join([*ctx.config.agents, *ctx.config.projects])
    own_words = "\n".join(line for line in load_note(ctx, card).lines if "[[" not in line)
    points = dict.fromkeys(_telling_terms(card.title, names), _ENOUGH)
    for term in _telling_terms(own_words[:_OPENING], names):
        points.setdefault(term, 1)
    asked = {row.answer_path for row in ctx.journal.decisions.about_task(task.id)}

    def look(index: SearchIndex) -> list[Result]:
        index_the_targets(ctx, index)
        found = _sharing_enough(index, dict(islice(points.items(), _MOST_TERMS)))
        earlier = [each for each in found if each.passage.path not in asked]
        return list(islice(results_of(ctx, earlier, but=work_of(ctx, task).id), _MOST_NAMED))

    return with_the_index(ctx, look) if points else []


def _telling_terms(text: str, names: str) -> Iterator[Term]:
    """Without everyday words, and without the names that all of one team's notes have. Pure."""
    untelling = {*FUNCTION_PHRASES, *EVERYDAY_WORDS, *FUNCTION_WORDS}
    untelling.update(term for run in runs_in(names) for term in (run, *pairs_in(run)))
    for run in runs_in(text):
        if is_unspaced(run):
            pairs = (pair for pair in pairs_in(run) if FUNCTION_CHARACTERS.isdisjoint(pair))
            yield from (Term(pair) for pair in pairs if pair not in untelling)
        elif len(run) > 2 and not run.isdecimal() and untelling.isdisjoint(_forms_of(run)):
            yield Term(run)


def _forms_of(word: str) -> set[str]:
    stems = {word.removesuffix(ending) for ending in ("s", "es", "d", "ed", "ing")}
    return {*stems, *(f"{stem}e" for stem in stems)}


def _sharing_enough(index: SearchIndex, points: Mapping[Term, float]) -> list[Match]:
    """The best first, and none that is far behind the best."""
    earlier, many = index.records_and_decisions(), max(_FEW, index.size() * _A_SMALL_SHARE)
    shared: dict[int, dict[Term, float]] = {}
    for term in points if earlier else ():
        holders = index.holding(term)
        for number in holders & earlier:
            shared.setdefault(number, {})[term] = points[term] * min(many / len(holders), 1) ** 2
    likely = sorted(shared, key=lambda number: (-sum(shared[number].values()), -number))[:_CANDIDATES]
    scored = [
        (_score(passage, shared[number]), Match(passage, list(shared[number]), 1))
        for number in likely
        if (passage := index.passage(number))
    ]
    least = max([_ENOUGH, *(score / 2 for score, _ in scored)])
    return [match for score, match in sorted(scored, key=lambda pair: -pair[0]) if score >= least]


def _score(passage: StoredPassage, shared: Mapping[Term, float]) -> float:
    """A word counts once, and for less where it may stand by chance. Pure."""
    subject = passage.text if len(passage.text) <= _ONE_SENTENCE else ""
    subject, in_passing = f"{passage.title} {subject}".lower(), 0.5 if len(passage.text) <= _SHORT else 0.2
    words: dict[str, float] = {}
    for term, points in shared.items():
        word = term.text[:_STEM]
        overlapping = (other for other in words if is_unspaced(other) and other[-1] == word[0])
        word, worth = next(overlapping, word), points * (1 if word in subject else in_passing)
        words[word] = max(words.get(word, 0), worth)
    return sum(words.values())
