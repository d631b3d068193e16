"""Starting an agent's command once: as it was written, or by its host's recipe."""

import os
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple

from vaultcollab.agents.equipment import equipped
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import HostEvent, Launch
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


class Output(NamedTuple):
    reply: str = ""
    errors: str = ""
    conversation: str = ""  # by which a later run can continue it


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
        self._host = host = HOSTS[wake.host] if wake.host else None
        self._conversation = (earlier or str(uuid.uuid4())) if host else ""
        self._transcript = Transcript(host) if host and host.prints_json else None
        self._notice = ctx.state / f"notice-{signals.digest(agent)}.txt"
        command = list(wake.command)
        environment = {**allowed_environment(os.environ, wake.pass_env), **variables}
        with ExitStack() as lent:
            if host:
                equipment = lent.enter_context(equipped(ctx, host, agent, place, environment))
                launch = Launch(self._conversation, bool(earlier), self._notice, wake.timeout)
                command += [*equipment.arguments, *host.run_arguments(launch)]
                environment |= {**host.run_variables, **equipment.variables, "VAULTCOLLAB_HOST": host.name}
            self._notice.write_bytes(without_file_mentions(notice).encode("utf-8", "replace"))
            listener = self._transcript.take if self._transcript else None
            try:
                self.child = Child(command, self._notice, folder, environment, listener)
            except OSError:
                self._notice.unlink()
                raise
            self._lent = lent.pop_all()

    def end(self) -> Output:
        with self._lent:
            self.child.end()
        self._notice.write_bytes(b"")  # it held a lease's token. Windows may not allow deleting it yet
        printed, errors = self.child.stdout.text(), self.child.stderr.text()
        heard = self._transcript.latest if self._transcript else HostEvent(self._conversation)
        reply = heard.reply or printed
        if self._host:
            reply, errors = self._host.in_lines(reply), self._host.without_noise(errors)
        return Output(reply, heard.error or errors, heard.conversation)
