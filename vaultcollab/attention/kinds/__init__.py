"""One module for each kind of decision."""

from vaultcollab.attention.kinds.acceptance import Acceptance
from vaultcollab.attention.kinds.base import Kind
from vaultcollab.attention.kinds.brakes import PausedThread, SpentTries
from vaultcollab.attention.kinds.overdue_turn import LeftLying, LeftSubmission
from vaultcollab.attention.kinds.permission import Permission
from vaultcollab.attention.kinds.question import Question
from vaultcollab.attention.kinds.signoff import SignOff
from vaultcollab.attention.kinds.stuck import Deadlock, Dependency, LastRejection, VanishedCancellation
from vaultcollab.store.journal.decisions import DecisionRow

KINDS: tuple[Kind, ...] = (
    *(Acceptance(), SignOff(), LastRejection(), Deadlock(), Dependency(), VanishedCancellation()),
    *(LeftLying(), LeftSubmission(), Question(), SpentTries(), PausedThread(), Permission()),
)
_BY_CAUSE = {cause: kind for kind in KINDS for cause in kind.causes}


def kind_of(row: DecisionRow) -> Kind:
    return _BY_CAUSE[row.cause]
