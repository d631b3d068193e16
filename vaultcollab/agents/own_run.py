"""What a run's own hooks and tools have to do with it while it is under way."""

import os
from typing import NamedTuple

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.processes.child import KEPT_BYTES
from vaultcollab.store.context import Context
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.store.signals import MARKER
from vaultcollab.work.tasks.envelope import has_envelope


class OwnClaim(NamedTuple):
    task: str = ""
    token: str = ""


def own_run(ctx: Context, agent: str) -> RunRow | None:
    """The one that this process serves. A gateway's tools and an open chat's cannot tell."""
    wake = ctx.config.wake.get(agent)
    is_in_a_gateway = wake is not None and wake.host is not None and HOSTS[wake.host].runs_in_a_gateway
    runs = (run for run in ctx.journal.waking.runs_under_way() if run.agent == agent)
    return next(
        (run for run in runs if is_in_a_gateway or run.is_an_open_chats or run.id == os.environ.get(MARKER)),
        None,
    )


def own_claim(ctx: Context, agent: str) -> OwnClaim:
    """Some hosts keep `VAULTCOLLAB_TOKEN` from their tools."""
    run = own_run(ctx, agent)
    return OwnClaim(run.claimed, run.token) if run and run.token else OwnClaim()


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
