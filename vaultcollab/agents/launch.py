"""Starting an agent's command once: as it was written, or by its host's recipe."""

import os
import uuid
from collections.abc import Mapping
from typing import NamedTuple

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import HostEvent, Launch
from vaultcollab.agents.machine import folder_of
from vaultcollab.agents.notice import without_file_mentions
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
        is_in_the_vault = place.project and is_inside(ctx.config.vault, place.folder)
        folder = folder_of(ctx, agent, wake) if is_in_the_vault else place.folder
        if is_inside(ctx.config.vault, folder):  # a host runs the hooks of its working folder unasked
            raise UsageError("config.inside_vault", file=folder)
        if not wake.cwd and folder == folder_of(ctx, agent, wake):
            folder.mkdir(parents=True, exist_ok=True)
        self._host = host = HOSTS[wake.host] if wake.host else None
        self._conversation = (earlier or str(uuid.uuid4())) if host else ""
        self._transcript = Transcript(host) if host and host.prints_json else None
        self._notice = ctx.state / f"notice-{signals.digest(agent)}.txt"
        self._notice.write_bytes(without_file_mentions(notice).encode("utf-8", "replace"))
        command = list(wake.command)
        environment = {**allowed_environment(os.environ, wake.pass_env), **variables}
        if host:
            launch = Launch(self._conversation, bool(earlier), self._notice, wake.timeout)
            command += host.run_arguments(launch)
            environment |= {**host.run_variables, "VAULTCOLLAB_HOST": host.name}
        try:
            self.child = Child(
                command,
                self._notice,
                folder,
                environment,
                self._transcript.take if self._transcript else None,
            )
        except OSError:
            self._notice.unlink()
            raise

    def end(self) -> Output:
        self.child.end()
        self._notice.write_bytes(b"")  # it held a lease's token. Windows may not allow deleting it yet
        printed, errors = self.child.stdout.text(), self.child.stderr.text()
        heard = self._transcript.latest if self._transcript else HostEvent(self._conversation)
        reply = heard.reply or printed
        if self._host:
            reply, errors = self._host.in_lines(reply), self._host.without_noise(errors)
        return Output(reply, heard.error or errors, heard.conversation)
