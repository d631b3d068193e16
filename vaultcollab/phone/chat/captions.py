"""Which words a picture or a file goes with: the nearest, within a minute. Pure."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultcollab.store.journal.chat_messages import (
    Action,
    ActionKind,
    ChatFile,
    Content,
    FileKind,
    MessageRow,
)

BESIDE = 60  # seconds
_IN_ONE_GO = 5  # between the files of an album, or of one choice in the gallery
_SETTLING = 1.5  # for the next of them to arrive
_TYPING = 15  # for words to follow, before they go without any

_CARRYING = (ActionKind.MESSAGE, ActionKind.ANNOUNCE, ActionKind.TASK, ActionKind.REMARK, ActionKind.ATTACH)
_PRESSING = (ActionKind.PAUSE, ActionKind.ANSWER)


class Batch(NamedTuple):
    """Files that were sent in one go."""

    messages: Sequence[MessageRow]
    words: MessageRow | None
    gap: float  # between the two

    @property
    def files(self) -> list[ChatFile]:
        return [file for message in self.messages for file in message.files]

    @property
    def is_fetched(self) -> bool:
        return not any(file.is_waiting for file in self.files)

    @property
    def complete_at(self) -> float:
        return self.messages[-1].heard_at + _SETTLING

    @property
    def due_at(self) -> float:
        """If no words take it along. It waits for as long as nearer ones may still come."""
        needs_no_words = all(map(stands_alone, self.files))
        wait = 0 if needs_no_words or self.messages[0].quotes else min(self.gap, _TYPING)
        return self.messages[-1].heard_at + max(wait, _SETTLING)


def stands_alone(file: ChatFile) -> bool:
    """No later words are its caption."""
    return bool(file.failure) or file.kind is FileKind.VOICE


def takes_files(actions: Sequence[Action]) -> bool:
    """A stop and an answer wait for no download, so their files follow them."""
    kinds = {action.kind for action in actions}
    return not kinds.isdisjoint(_CARRYING) and kinds.isdisjoint(_PRESSING)


def batches_in(messages: Sequence[MessageRow]) -> Iterator[Batch]:
    """Of one chat's messages, in their order."""
    runs: list[list[MessageRow]] = []
    for message in (each for each in messages if each.files or _may_take_files(each)):
        last = runs[-1][-1] if runs else None
        if last and last.files and message.files and message.written_at - last.written_at <= _IN_ONE_GO:
            runs[-1].append(message)
        else:
            runs.append([message])
    for position, run in enumerate(runs):
        if run[0].files:
            before = [each[0] for each in runs[:position] if not each[0].files][-1:]
            after = [each[0] for each in runs[position:] if not each[0].files][:1]
            yield _with_nearest_words(run, before, after)


def _with_nearest_words(run: list[MessageRow], before: list[MessageRow], after: list[MessageRow]) -> Batch:
    """A tie goes to those before, where a caption is. A file that quotes something has no use for others."""
    choices = [
        Batch(run, words, abs(run[0].written_at - words.written_at)) for words in before if not run[0].quotes
    ]
    choices += (Batch(run, words, abs(words.written_at - run[-1].written_at)) for words in after)
    near = (batch for batch in choices if batch.gap <= BESIDE)
    return min(near, key=lambda batch: batch.gap, default=Batch(run, None, math.inf))


def _may_take_files(message: MessageRow) -> bool:
    if message.content not in (Content.TEXT, Content.FORWARD):
        return False
    if message.is_done:
        return bool(message.note)
    return not message.actions or any(action.kind in (*_CARRYING, *_PRESSING) for action in message.actions)
