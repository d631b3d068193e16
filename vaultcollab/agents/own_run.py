"""What a run's own hooks and tools have to do with it while it is under way."""

import os
from typing import NamedTuple

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.processes.child import KEPT_BYTES
from vaultcollab.store.context import Context
from vaultcollab.store.signals import MARKER
from vaultcollab.work.tasks.envelope import has_envelope


class OwnClaim(NamedTuple):
    task: str = ""
    token: str = ""


def own_claim(ctx: Context, agent: str) -> OwnClaim:
    """That of the run which this process serves. Some hosts keep `VAULTCOLLAB_TOKEN` from their tools."""
    wake = ctx.config.wake.get(agent)
    cannot_tell = wake is not None and wake.host is not None and HOSTS[wake.host].runs_in_a_gateway
    runs = (run for run in ctx.journal.waking.runs_under_way() if run.agent == agent and run.token)
    own = next((run for run in runs if cannot_tell or run.id == os.environ.get(MARKER)), None)
    return OwnClaim(own.claimed, own.token) if own else OwnClaim()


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
