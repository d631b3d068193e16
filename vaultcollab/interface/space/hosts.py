"""The verbs of the agents' hosts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vaultcollab.interface.space.base import AnyPath, OpenSpace, verb
from vaultcollab.store import signals

if TYPE_CHECKING:
    from vaultcollab.agents.connect import Connection
    from vaultcollab.agents.hosts.base import Host
    from vaultcollab.attention.kinds.permission import PermissionAnswer
    from vaultcollab.store.journal.projects import ConnectionRow


class HostVerbs(OpenSpace):
    @staticmethod
    def hosts(*, on_path: bool = False) -> list[Host]:
        """All that `connect` knows, or those of them that this machine has."""
        from vaultcollab.agents.hosts import HOSTS
        from vaultcollab.agents.machine import hosts_on_path

        return hosts_on_path() if on_path else list(HOSTS.values())

    @staticmethod
    def host(name: str) -> Host:
        from vaultcollab.agents.hosts import host_named

        return host_named(name)

    def can_be_a_project(self, folder: Path) -> bool:
        """Not the home, the space, or one that holds the configuration."""
        from vaultcollab.agents.sites import can_be_a_project

        return can_be_a_project(self._ctx, folder.resolve())

    @verb
    def connect(
        self,
        host: str,
        agent: str,
        *,
        project: AnyPath = ".",
        dry_run: bool = False,
        remove: bool = False,
        wake: bool | None = None,
        ask_phone: bool | None = None,
        pass_env: Sequence[str] = (),
        offer: Callable[[list[str]], bool] = lambda names: False,
        guided: bool = False,
    ) -> Connection:
        """None leaves `wake` or `ask_phone` as it is. `offer` says whether to pass the variables it gets.

        With `guided`, the steps do not ask for a watcher or a paired chat, which the caller sets up next.
        """
        from vaultcollab.agents.connect import ConnectOptions, connect, disconnect

        ctx, name = self._ctx, self._ctx.agent(agent, allow_user=False)
        if remove:
            return self._reconfigured(disconnect(ctx, self.host(host), name, Path(project), dry_run=dry_run))
        variables = [pass_env] if isinstance(pass_env, str) else pass_env
        options = ConnectOptions(wake, ask_phone, variables, offer, dry_run, guided)
        return self._reconfigured(connect(ctx, self.host(host), name, Path(project), options))

    @verb
    def connections(self) -> list[ConnectionRow]:
        """The hosts that `connect` has set up on this machine."""
        from vaultcollab.agents.sites import known_connections

        return known_connections(self._ctx)

    @verb
    def hook(self, agent: str, conversation: str, moment: str, run: str = "", *, afresh: bool = False) -> str:
        """What the conversation has not been told. `moment` is `start`, `prompt`, `tool` or `stop`.

        With `afresh`, its host has cleared or summed up what it was told before.
        """
        from vaultcollab.agents.given_rules import LATEST_RUN, take_rules
        from vaultcollab.agents.notice import take_call, take_news

        ctx = self._ctx
        if not ctx.writable and moment not in ("start", "prompt"):
            return ""  # nothing can be remembered, so it would repeat itself after every tool
        if moment == "start" and ctx.config.autostart and ctx.writable:
            from vaultcollab.watcher.process import revive

            revive(ctx)
        self._current()
        if ctx.journal.decisions.open_count():
            from vaultcollab.engine.passes import run_pass

            if run_pass(ctx, scan=None).has_acted:  # so that an answer which was typed is in the notice
                self._write_overview()
        name = ctx.agent(agent)
        call, rules = take_call(ctx, name, conversation), ""
        if ctx.writable or moment == "start":
            is_new = afresh or (moment == "start" and not (conversation or run))
            rules = take_rules(ctx, name, LATEST_RUN if run else conversation, afresh=is_new)
        return "\n\n".join(filter(None, (rules, call, take_news(ctx, name, conversation, run))))

    @verb
    def rules_without_hooks(self, agent: str) -> str:
        """For an MCP server's instructions. Empty if a notice or a hook gives the rules to that agent."""
        from vaultcollab.agents.given_rules import rules_for
        from vaultcollab.agents.hosts import HOSTS
        from vaultcollab.agents.own_run import own_run

        name = self._ctx.agent(agent)
        has_hooks = any(HOSTS[row.host].hooks_file for row in self.connections() if row.agent == name)
        return "" if has_hooks or own_run(self._ctx, name) else rules_for(self._current(), name, None).text

    @verb
    def hook_tool_call(self, agent: str, arguments: str) -> None:
        """An edit of a note that it names is doubtful."""
        signals.report_tool_call(str(self._ctx.state), self._ctx.agent(agent), arguments)

    @verb
    def hook_opened(self, host: str, agent: str, conversation: str) -> None:
        """If this process runs for a chat that can be woken, the watcher will call that chat."""
        from vaultcollab.agents.open_chat import note_open_chat

        note_open_chat(self._ctx, host, self._ctx.agent(agent), conversation)

    @staticmethod
    def hook_chat_is_open(host: str) -> Callable[[], bool] | None:
        """A test of whether the chat that runs this process is still open. None if no chat runs it."""
        from vaultcollab.agents.processes import chat_process

        process = chat_process(HostVerbs.host(host))
        return process.is_running if process else None

    @verb
    def hook_may_continue(self, run: str, reply: str | None) -> bool:
        """Whether mail may make a woken run go on after that reply, which is None if it is not known."""
        from vaultcollab.agents.last_words import keep_a_turns_reply
        from vaultcollab.agents.own_run import save_envelope

        keep_a_turns_reply(self._ctx, run, reply)
        return save_envelope(self._ctx, run, reply)

    @verb
    def hook_permission(
        self, agent: str, tool: str, arguments: object, folder: str, run: str, is_moot: Callable[[], bool]
    ) -> PermissionAnswer | None:
        """Ask the phone whether the host may make that call. None if no answer came."""
        from vaultcollab.attention.kinds.permission import ToolCall, relay

        return relay(self._ctx, self._ctx.agent(agent), ToolCall(tool, arguments, folder, run), is_moot)
