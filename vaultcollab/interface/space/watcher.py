"""The verbs of the watcher, the channels and waking."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from vaultcollab.format.config.model import ChatService
from vaultcollab.interface.space.base import AnyPath, Duration, OpenSpace, moment_of, verb
from vaultcollab.scan.scanner import Progress
from vaultcollab.store import locations

if TYPE_CHECKING:
    from vaultcollab.agents.pauses import Paused, Resumed
    from vaultcollab.install.login_service import ServiceChange
    from vaultcollab.install.status import SpaceStatus
    from vaultcollab.memory.usage import Usage
    from vaultcollab.phone.channels import ChannelInfo, Channels, ChannelTests
    from vaultcollab.phone.chat.pairing import Paired, PairingPrompts
    from vaultcollab.phone.transport.pairing import Invitation
    from vaultcollab.watcher.once import Watched
    from vaultcollab.watcher.process import WatcherStatus


class RunningVerbs(OpenSpace):
    @verb
    def watch(
        self,
        *,
        once: bool = False,
        unless_stopped: bool = False,
        stop: threading.Event | None = None,
        report: Callable[[str], None] = lambda line: None,
        progress: Progress | None = None,
    ) -> Watched:
        """Run until `stop` is set. `report` gets what a terminal would show.

        With `unless_stopped`, it returns at once for as long as the verb `stop` holds.
        """
        from vaultcollab.watcher.main import watch
        from vaultcollab.watcher.once import summary
        from vaultcollab.watcher.process import is_kept_stopped

        if unless_stopped and is_kept_stopped(self._ctx.state):
            return summary(self._ctx)
        if not once:
            self._allow_starting()
        return watch(self._ctx, once=once, stop=stop or threading.Event(), report=report, progress=progress)

    @verb
    def start(self) -> WatcherStatus:
        """Run the watcher in the background. Harmless if it runs."""
        from vaultcollab.watcher.process import start

        self._allow_starting()
        return start(self._ctx)

    def _allow_starting(self) -> None:
        from vaultcollab.agents.processes import is_an_agents_process
        from vaultcollab.watcher.process import allow_starting

        allow_starting(self._ctx.state, by_the_person=not is_an_agents_process())

    @verb
    def stop(self) -> WatcherStatus:
        """Until `start`, or the next login."""
        from vaultcollab.agents.processes import is_an_agents_process
        from vaultcollab.install.login_service import halt
        from vaultcollab.watcher.process import keep_stopped, stop

        self._ctx.require_state()
        keep_stopped(self._ctx.state, by_the_person=not is_an_agents_process())
        status = stop(self._ctx)
        halt(self._ctx)
        return status

    @staticmethod
    def stop_watchers_of(
        config_path: AnyPath | None = None, *, state_dir: AnyPath | None = None
    ) -> WatcherStatus | None:
        """`stop`, for a configuration that no longer opens. None if no watcher was started from it."""
        from vaultcollab.agents.processes import is_an_agents_process
        from vaultcollab.watcher.process import stop_watchers_of

        places = locations.config_file(config_path), locations.state_root(state_dir)
        return stop_watchers_of(*places, by_the_person=not is_an_agents_process())

    @verb
    def service_install(
        self, *, dry_run: bool = False, linger: Callable[[], bool] = lambda: False
    ) -> ServiceChange:
        """`linger` says whether to keep the account's services running after logout, where they would end."""
        from vaultcollab.install.login_service import install

        if not dry_run:
            self._allow_starting()
        return install(self._ctx, dry_run=dry_run, linger=linger)

    @verb
    def service_uninstall(self) -> ServiceChange:
        from vaultcollab.install.login_service import uninstall

        return uninstall(self._ctx)

    @verb
    def status(self) -> SpaceStatus:
        from vaultcollab.install.status import status

        return status(self._ctx)

    @verb
    def usage(self, *, since: Duration | None = None) -> Usage:
        """What runs have cost. `since` is an age such as `7d`, or a date."""
        from vaultcollab.memory.usage import usage_since

        moment = 0 if since is None else moment_of(since, self._ctx.clock(), "since")
        return usage_since(self._current(), moment)

    @verb
    def doctor(self) -> SpaceStatus:
        from vaultcollab.install.doctor import doctor

        return doctor(self._ctx)

    @verb
    def channel_add(self, name: str, url: str, *, proxy: str | None = None) -> ChannelInfo:
        """`url` is an apprise URL, or the webhook URL that the service shows."""
        from vaultcollab.phone.channels import add_channel

        return self._reconfigured(add_channel(self._ctx, name, url, proxy))

    @staticmethod
    def chat_services() -> list[str]:
        """Those that `pair` takes, in the order in which to offer them."""
        return list(map(str, ChatService))

    @verb
    def pairing_prompts(self, service: str) -> PairingPrompts:
        from vaultcollab.phone.chat.pairing import pairing_prompts

        return pairing_prompts(self._ctx, service)

    @verb
    def pair(
        self,
        service: str,
        invite: Callable[[Invitation], None],
        *,
        name: str | None = None,
        token: str | None = None,
        server: str | None = None,
        proxy: str | None = None,
        warn: Callable[[str], None] = lambda text: None,
        ask: Callable[[str], str] = lambda prompt: "",
    ) -> Paired:
        """Make a two-way channel. `invite` gets what to scan or send, and `ask` supplies WeChat's PIN."""
        from vaultcollab.phone.chat.pairing import pair
        from vaultcollab.phone.transport.pairing import Guide

        self._require_the_person()
        guide = Guide(self.language, self._ctx.clock, invite, warn, ask)
        return self._reconfigured(
            pair(self._ctx, service, guide, name, token, server, proxy, self._is_watcher_running)
        )

    def _is_watcher_running(self) -> bool:
        from vaultcollab.watcher.process import watcher_status

        return watcher_status(self._ctx).running

    @verb
    def channel_remove(self, name: str) -> ChannelInfo:
        from vaultcollab.phone.channels import remove_channel

        return self._reconfigured(remove_channel(self._ctx, name))

    @verb
    def channel_list(self) -> Channels:
        from vaultcollab.phone.channels import list_channels

        return list_channels(self._ctx)

    @verb
    def channel_test(self, name: str | None = None) -> ChannelTests:
        """Send a message through that channel, or through each."""
        from vaultcollab.phone.channels import try_channels

        return try_channels(self._ctx, name)

    @verb
    def pause(self, agent: str | None = None) -> Paused:
        """End that agent's run, or every agent's, and wake it no more until `resume`."""
        from vaultcollab.agents.pauses import pause

        with self._changing() as ctx:
            return pause(ctx, [ctx.agent(agent, allow_user=False)] if agent else ctx.config.agents)

    @verb
    def resume(self, note: str | None = None) -> Resumed:
        """Wake again: a paused agent if `note` is its name, else that note's thread; by default, all."""
        from vaultcollab.agents.pauses import resume

        self._require_the_person()
        with self._changing() as ctx:
            return resume(ctx, str(note or ""))
