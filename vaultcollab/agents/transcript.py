"""What a run has said so far, folded from its output as that streams. It keeps only the end of anything."""

import codecs
import json
import math
import re
import threading
from collections.abc import Callable, Iterable

from vaultcollab.agents.hosts import events
from vaultcollab.agents.hosts.base import Host, Line
from vaultcollab.agents.hosts.events import CONVERSATION_ID, Error, Event, Progress
from vaultcollab.format.text import printable
from vaultcollab.processes.child import KEPT_BYTES, Tail
from vaultcollab.store.journal.usage import Spending

_TIME_TO_EXIT = 10  # seconds, after its last words
_KEPT_OF_A_LINE = 256 * 1024  # bytes, at each end
_LONGEST_DOCUMENT = 2 * 1024 * 1024
_LONGEST_REPLY = 4 * KEPT_BYTES  # so that a secret is still whole when it is masked
_OPEN_STEPS = 100  # that may be reported once more
_HALF_AN_ESCAPE = re.compile(rb"\\+u?[0-9a-fA-F]{0,3}\Z")


class _Lines:
    """Cuts a stream into lines. A very long one loses its middle, which in JSON lies within a string."""

    def __init__(self, take: Callable[[bytes], None]) -> None:
        self._take = take
        self._line = bytearray()
        self._is_shortened = False

    def add(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._line += end + b"\n"
            self.flush()
        self._line += rest
        if len(self._line) > 2 * _KEPT_OF_A_LINE:
            del self._line[_KEPT_OF_A_LINE:-_KEPT_OF_A_LINE]
            self._is_shortened = True

    def flush(self) -> None:
        line = bytes(self._line)
        if self._is_shortened:
            cut = _KEPT_OF_A_LINE - 16
            start = line[:cut] + _HALF_AN_ESCAPE.sub(b"", line[cut:_KEPT_OF_A_LINE])
            line = start + line[_KEPT_OF_A_LINE:].lstrip(b'\\"')
        self._line, self._is_shortened = bytearray(), False
        if line:
            self._take(line)


class Transcript:
    """Without a host, all output is plain text."""

    def __init__(self, host: Host | None = None, conversation: str = "") -> None:
        self._host = host
        self._lock = threading.Lock()
        self._output_lines, self._error_lines = _Lines(self._take_output), _Lines(self._take_error)
        self._document = bytearray()  # JSON that is spread over lines
        self._plain, self._errors, self._last_errors = Tail(), Tail(), Tail()
        self._reply, self._is_replying = "", False
        self._awaits_its_model = True
        self._total: Spending | None = None
        self._steps: dict[str, Spending] = {}
        self._earlier_steps = Spending()
        self.conversation = conversation
        self.progress: Progress | None = None
        self.error: Error | None = None  # that nothing has followed
        self.has_ended = False
        self.signs_of_life = 0

    def add_output(self, chunk: bytes) -> None:
        with self._lock:
            (self._output_lines if self._host else self._plain).add(chunk)

    def add_errors(self, chunk: bytes) -> None:
        with self._lock:
            (self._error_lines if self._host else self._errors).add(chunk)

    def close(self) -> None:
        with self._lock:
            self._output_lines.flush()
            self._error_lines.flush()
            self._plain.add(bytes(self._document))

    @property
    def patience(self) -> float:
        """For how many seconds it may now give no sign of life."""
        if self.has_ended:
            return _TIME_TO_EXIT
        return self._host.longest_silence if self._host and self._awaits_its_model else math.inf

    @property
    def plain(self) -> str:
        """What it has printed since its last event that was a reply, and that is no event."""
        return self._plain.text()

    @property
    def reply(self) -> str:
        """A line that was cut off, or is not JSON, may be the rest of it."""
        is_whole = self.has_ended and self._reply
        text = self._reply if is_whole else f"{self._reply}\n{self.plain}".strip()
        return self._host.in_lines(text) if self._host else text

    @property
    def errors(self) -> str:
        if self.error and self.error.text:
            return self.error.text
        return self._host.without_noise(self._errors.text()).strip() if self._host else self._errors.text()

    @property
    def last_errors(self) -> str:
        """Those that it has not gone on after."""
        return (self._last_errors if self._host else self._errors).text()

    def spending(self, counted: Spending) -> tuple[Spending, Spending]:
        """This run's, and the conversation's, of which that much was `counted` before."""
        steps = self._earlier_steps
        for step in self._steps.values():
            steps = steps.plus(step)
        if self._total is None or not (self._host and self._host.counts_whole_conversation):
            own = self._total or steps
            return own, counted.plus(own)
        gained = self._total.minus(counted)
        if all((figure or 0) >= 0 for figure in gained):
            return gained, self._total
        return (steps if steps.input_tokens else self._total), self._total  # it has begun to count anew

    def _take_output(self, line: bytes) -> None:
        line = line.removeprefix(codecs.BOM_UTF8)
        if self._document or line.rstrip() == b"{":
            self._document += line
            if line.rstrip() != b"}" and len(self._document) < _LONGEST_DOCUMENT:
                return
            line, self._document = bytes(self._document), bytearray()
        self.signs_of_life += not self.has_ended
        assert self._host
        if (parsed := _as_an_object(line)) and self._host.is_an_event(parsed):
            self._fold(self._host.hear(parsed))
        else:
            self._plain.add(line)

    def _take_error(self, line: bytes) -> None:
        assert self._host
        self._errors.add(line)
        self._last_errors.add(line)
        self._fold(self._host.hear_log(line[:KEPT_BYTES].decode("utf-8", "replace")))

    def _fold(self, heard: Iterable[Event]) -> None:
        for event in heard:
            match event:
                case events.Conversation(conversation) if CONVERSATION_ID.fullmatch(conversation):
                    self.conversation = conversation
                case Progress():
                    self._go_on(awaits_its_model=False)
                    self.progress, self._is_replying = event, False
                case events.AwaitsModel(is_so):
                    self._go_on(awaits_its_model=is_so)
                case events.Reply(text, is_a_piece) if not (text and self.error and text == self.error.text):
                    self._go_on(awaits_its_model=False)
                    self._take_reply(self._reply * (is_a_piece and self._is_replying) + printable(text))
                case events.Usage(spending, step):
                    self._count(spending, step)
                case Error():
                    self._take_failure(event)
                case events.End(needs_a_reply):
                    self.has_ended = self._is_replying or not needs_a_reply
                    self.signs_of_life += 1

    def _go_on(self, *, awaits_its_model: bool) -> None:
        self.error, self.has_ended, self._awaits_its_model = None, False, awaits_its_model
        self._last_errors = Tail()

    def _take_reply(self, text: str) -> None:
        if text:
            self._reply, self._is_replying, self._plain = text[-_LONGEST_REPLY:], True, Tail()

    def _take_failure(self, error: Error) -> None:
        """A host may tell of one failure in several lines."""
        earlier, text = self.error or error, printable(error.text[:KEPT_BYTES])
        self.error = Error(
            text or earlier.text, error.is_a_limit or earlier.is_a_limit, error.resets_at or earlier.resets_at
        )

    def _count(self, spending: Spending, step: str) -> None:
        if not step:
            self._total = spending if spending != Spending() else self._total
            return
        self._steps[step[:100]] = spending
        if len(self._steps) > _OPEN_STEPS:
            self._earlier_steps = self._earlier_steps.plus(self._steps.pop(next(iter(self._steps))))


def _as_an_object(line: bytes) -> Line | None:
    try:
        parsed = json.loads(line.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None
