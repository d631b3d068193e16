"""What a run says: the events in its host's output, and the control envelope in its reply."""

import json

from vaultcollab.agents.hosts.base import Host, HostEvent
from vaultcollab.errors import UsageError
from vaultcollab.processes.child import KEPT_BYTES
from vaultcollab.store.context import Context
from vaultcollab.work.tasks.envelope import parse_control


class Transcript:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.latest = HostEvent()  # each field as it was last heard

    def take(self, line: bytes) -> bytes:
        """Returns the line if it is no event."""
        if not line.startswith(b'{"type":'):
            return line
        try:
            heard = self._host.hear(json.loads(line))
        except ValueError:
            return line
        self.latest = HostEvent(*(str(new or old) for new, old in zip(heard, self.latest, strict=True)))
        return b""


def has_envelope(reply: str) -> bool:
    try:
        return parse_control(reply) is not None
    except UsageError:
        return False  # one that names no control, which the run's end reports


def save_envelope(ctx: Context, run_id: str, reply: str | None) -> bool:
    """False if the turn must end now, as an envelope could be lost. The next run then gets the mail."""
    if reply is None:
        return False
    if has_envelope(reply):
        kept = ctx.credentials.reload().mask_excerpt(reply)[-KEPT_BYTES:]
        with ctx.journal.transaction():
            if run := ctx.journal.waking.run(run_id):
                ctx.journal.waking.put_run(run._replace(reply=kept))
    return True
