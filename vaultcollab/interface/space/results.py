"""What verbs return: the values of a task's fields, and the records, which are for annotations only.

They are not there at run time, since importing them all would load every part.
"""

from typing import TYPE_CHECKING

from vaultcollab.format.entries.entry import CHANGES_REQUESTED as CHANGES_REQUESTED
from vaultcollab.store.journal.tasks import FROM_NOWHERE as FROM_NOWHERE
from vaultcollab.store.journal.tasks import UNFINISHED as UNFINISHED
from vaultcollab.store.journal.tasks import Status as Status

if TYPE_CHECKING:
    from vaultcollab.agents.connect import Connection as Connection
    from vaultcollab.agents.hosts.base import Host as Host
    from vaultcollab.attention.situation import Report as Report
    from vaultcollab.attention.situation import Work as Work
    from vaultcollab.attention.todo import Decision as Decision
    from vaultcollab.format.entries.steps import Step as Step
    from vaultcollab.install.account import Account as Account
    from vaultcollab.install.account import CardGroup as CardGroup
    from vaultcollab.install.status import SpaceStatus as SpaceStatus
    from vaultcollab.install.vaults import SpaceLocation as SpaceLocation
    from vaultcollab.mail.check import Problem as Problem
    from vaultcollab.mail.inbox import Inbox as Inbox
    from vaultcollab.memory.usage import Figures as Figures
    from vaultcollab.phone.chat.pairing import Paired as Paired
    from vaultcollab.phone.transport.pairing import Invitation as Invitation
    from vaultcollab.watcher.process import WatcherStatus as WatcherStatus
    from vaultcollab.work.gate.check import Passage as Passage
    from vaultcollab.work.projects.registry import Projects as Projects
    from vaultcollab.work.reviews.request import ReviewRequest as ReviewRequest
    from vaultcollab.work.schedules.views import ScheduleInfo as ScheduleInfo
    from vaultcollab.work.tasks.views import TaskInfo as TaskInfo
