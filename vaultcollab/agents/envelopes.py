"""Keeping a run's control envelope when mail makes its turn go on, and so replaces its last reply."""

from vaultcollab.agents.child import KEPT_BYTES
from vaultcollab.errors import UsageError
from vaultcollab.store.context import Context
from vaultcollab.work.tasks.control import parse_control


def has_envelope(reply: str) -> bool:
    try:
        return parse_control(reply) is not None
    except UsageError:
        return False  # one that names no control, which the run's end reports


def keep_for_the_end(ctx: Context, run_id: str, reply: str | None) -> bool:
    """False if the turn must end now, as an envelope could be lost. The next run then gets the mail."""
    if reply is None:
        return False
    if has_envelope(reply):
        kept = ctx.credentials.reload().mask_excerpt(reply)[-KEPT_BYTES:]
        with ctx.journal.transaction():
            if run := ctx.journal.waking.run(run_id):
                ctx.journal.waking.put_run(run._replace(reply=kept))
    return True
