"""The one API. It only delegates, and loads each part when it is first used, to start quickly.

`results` names what its verbs return.
"""

from vaultcollab.interface.space.decisions import DecisionVerbs
from vaultcollab.interface.space.hosts import HostVerbs
from vaultcollab.interface.space.mail import MailVerbs
from vaultcollab.interface.space.memory import RESULTS, MemoryVerbs
from vaultcollab.interface.space.projects import ProjectVerbs
from vaultcollab.interface.space.reviews import ReviewVerbs
from vaultcollab.interface.space.setup import SetupVerbs
from vaultcollab.interface.space.tasks import TaskVerbs
from vaultcollab.interface.space.watcher import RunningVerbs
from vaultcollab.mail.inbox import PAGE

__all__ = ["PAGE", "RESULTS", "Space"]


class Space(
    SetupVerbs,
    MailVerbs,
    TaskVerbs,
    ProjectVerbs,
    ReviewVerbs,
    DecisionVerbs,
    MemoryVerbs,
    RunningVerbs,
    HostVerbs,
):
    """A collaboration space: `Space.open(config_path)`.

    Every verb works with the watcher stopped, is current when it answers, returns a frozen
    dataclass with the fields of the command's JSON, and fails with a `VaultcollabError`.
    A duration is a number of seconds, or text such as "30m".
    """
