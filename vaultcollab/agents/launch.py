"""Starting an agent's command once: as it was written, or by its host's recipe."""

import os
import uuid
from collections.abc import Mapping
from contextlib import ExitStack

from vaultcollab.agents.equipment import equipped
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Launch
from vaultcollab.agents.notice import without_file_mentions
from vaultcollab.agents.sites import desk_of, start_folder
from vaultcollab.agents.transcript import Transcript
from vaultcollab.errors import UsageError
from vaultcollab.processes.child import Child
from vaultcollab.processes.environment import allowed_environment
from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import is_inside
from vaultcollab.work.projects.places import Workplace


class HostProcess:
    def __init__(
        self,
        ctx: Context,
        agent: str,
        notice: str,
        variables: Mapping[str, str],
        earlier: str,
        place: Workplace,
    ) -> None:
        """`earlier` is the id of a conversation to continue, if any."""
        wake = ctx.config.wake[agent]
        folder = start_folder(ctx, agent, place)
        if is_inside(ctx.config.vault, folder):  # a host runs the hooks of its working folder unasked
            raise UsageError("config.inside_vault", file=folder)
        if folder == desk_of(ctx, agent):
            folder.mkdir(parents=True, exist_ok=True)
        host = HOSTS[wake.host] if wake.host else None
        conversation = (earlier or str(uuid.uuid4())) if host else ""
        self.transcript = said = Transcript(host, conversation)
        self._notice = ctx.state / f"notice-{signals.digest(agent)}.txt"
        command = list(wake.command)
        environment = {**allowed_environment(os.environ, wake.pass_env), **variables}
        with ExitStack() as lent:
            if host:
                equipment = lent.enter_context(equipped(ctx, host, agent, place, environment))
                launch = Launch(conversation, bool(earlier), self._notice, wake.timeout)
                command += [*equipment.arguments, *host.run_arguments(launch)]
                environment |= {**host.run_variables, **equipment.variables, "VAULTCOLLAB_HOST": host.name}
            self._notice.write_bytes(without_file_mentions(notice).encode("utf-8", "replace"))
            try:
                self.child = Child(
                    command, self._notice, folder, environment, said.add_output, said.add_errors
                )
            except OSError:
                self._notice.unlink()
                raise
            self._lent = lent.pop_all()

    def end(self) -> None:
        with self._lent:
            self.child.end()
        self._notice.write_bytes(b"")  # it held a lease's token. Windows may not allow deleting it yet
        self.transcript.close()
