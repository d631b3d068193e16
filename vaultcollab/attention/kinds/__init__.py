"""One module for each kind of decision. A new one is such a module, its place in `KINDS`, and its words."""

from vaultcollab.attention.kinds.acceptance import Acceptance
from vaultcollab.attention.kinds.base import AnsweredByNumber, Kind
from vaultcollab.attention.kinds.brakes import PausedThread, SpentTries
from vaultcollab.attention.kinds.overdue_turn import LeftLying, LeftSubmission
from vaultcollab.attention.kinds.permission import Permission
from vaultcollab.attention.kinds.projects import Landing, Setbacks, WhichProject
from vaultcollab.attention.kinds.proposal import PROPOSALS
from vaultcollab.attention.kinds.question import Question
from vaultcollab.attention.kinds.resting import Resting
from vaultcollab.attention.kinds.schedule import ScheduleWish
from vaultcollab.attention.kinds.signoff import SignOff
from vaultcollab.attention.kinds.stuck import Deadlock, Dependency, LastRejection, VanishedCancellation
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.store.journal.event_details import Asked

KINDS: tuple[Kind, ...] = (
    *(Acceptance(), SignOff(), LastRejection(), Deadlock(), Dependency(), VanishedCancellation()),
    *(LeftLying(), LeftSubmission(), Question(), SpentTries(), PausedThread(), Permission()),
    *(WhichProject(), Landing(), Setbacks(), Resting(), ScheduleWish(), *PROPOSALS.values()),
)
_BY_CAUSE = {cause: kind for kind in KINDS for cause in kind.causes}


_OF_A_LATER_RELEASE = AnsweredByNumber()  # the ledger brings it, and it is never shown


def kind_of(decision: DecisionRow | Asked) -> Kind:
    return _BY_CAUSE.get(decision.cause, _OF_A_LATER_RELEASE)
