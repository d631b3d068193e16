"""Which hosts are which agents, and connecting them."""

from __future__ import annotations

import re
from enum import Enum
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from vaultcollab.format.names import match_name
from vaultcollab.interface.cli.wizard.dialogue import Dialogue, uninterrupted
from vaultcollab.interface.space import Space

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Host, SpaceLocation


class Team(NamedTuple):
    names: list[str]
    newcomers: dict[Host, str]  # the hosts to connect, with the agent that each is


class WakeChoice(Enum):
    WAKE = "wake"
    WAKE_AND_ASK = "wake_and_ask"
    NEVER = "never"


def choose(dialogue: Dialogue, site: SpaceLocation) -> Team:
    is_set_up = dialogue.terminal.is_set_up
    names = dialogue.space.agents if is_set_up else Space.agents_at(site)
    connected = [
        each for each in (dialogue.space.connections() if is_set_up else ()) if Path(each.project).is_dir()
    ]
    found = {
        host.title: host
        for host in Space.hosts(on_path=True)
        if host.name not in (each.host for each in connected)
    }
    if not (found or connected):
        dialogue.tell("hosts.none", known=", ".join(host.title for host in Space.hosts()))
    hosts = dialogue.tick(dialogue.say("hosts.which"), found) if found else []
    free = [name for name in names if name not in (each.agent for each in connected)]
    newcomers = _pair_up(dialogue, hosts, free)
    return Team([*names, *newcomers.values()] or _ask_for_names(dialogue), newcomers)


def _pair_up(dialogue: Dialogue, hosts: list[Host], names: list[str]) -> dict[Host, str]:
    """A host is the agent of its own name. Where the space has others, the person says which."""
    namesakes = {
        host: name for host in hosts if (name := match_name(host.agent_name, names)) in names and name
    }
    free = [name for name in names if name not in namesakes.values()]
    paired = {}
    for host in hosts:
        name = namesakes.get(host, host.agent_name)
        if free and host not in namesakes:
            choices = {each: each for each in free} | {dialogue.say("hosts.new_agent", name=name): name}
            name = dialogue.choose(dialogue.say("hosts.who", title=host.title), choices)
            free = [each for each in free if each != name]
        paired[host] = name
    return paired


def _ask_for_names(dialogue: Dialogue) -> list[str]:
    while True:
        typed = dialogue.text(dialogue.say("hosts.names"), ", ".join(Space.agent_names()))
        names = [name.strip() for name in re.split("[,，、;；]", typed) if name.strip()]
        if checked := dialogue.attempt(partial(Space.agent_names, names)):
            return checked


def connect(dialogue: Dialogue, team: Team) -> list[str]:
    """Returns what is left to the person. Earlier connections are written again, which mends them."""
    connecting = _Connecting(dialogue)
    for earlier in dialogue.space.connections():
        if Path(earlier.project).is_dir() and earlier.agent in team.names:
            connecting.connect(Space.host(earlier.host), earlier.agent, Path(earlier.project))
    if team.newcomers and (project := _ask_for_project(dialogue)):
        waking = _ask_for_waking(dialogue, list(team.newcomers))
        for host, agent in team.newcomers.items():
            wake = waking is not WakeChoice.NEVER and host.can_be_woken_safely
            ask_phone = waking is WakeChoice.WAKE_AND_ASK and host.relays_permissions
            connecting.connect(host, agent, project, wake=wake or None, ask_phone=ask_phone or None)
            if waking is not WakeChoice.NEVER and not wake:
                dialogue.tell("waking.by_hand", title=host.title)
    return connecting.left_to_do


def _ask_for_project(dialogue: Dialogue) -> Path | None:
    here, space = Path.cwd(), dialogue.space
    holds_the_home = Path.home().resolve().is_relative_to(here)
    is_likely = (here / ".git").exists() and space.can_be_a_project(here) and not holds_the_home
    dialogue.tell("project.why")
    while project := dialogue.folder(dialogue.say("project"), str(here) if is_likely else ""):
        if not project.is_dir():
            dialogue.tell("project.missing", folder=project)
        elif not space.can_be_a_project(project):
            dialogue.tell("project.too_wide", folder=project)
        else:
            return project
    dialogue.tell("project.skipped")
    return None


def _ask_for_waking(dialogue: Dialogue, hosts: list[Host]) -> WakeChoice:
    if not any(host.can_be_woken_safely for host in hosts):
        return WakeChoice.NEVER
    can_relay = any(host.relays_permissions for host in hosts)
    ways = [way for way in WakeChoice if can_relay or way is not WakeChoice.WAKE_AND_ASK]
    return dialogue.choose(dialogue.say("waking"), {dialogue.say(f"waking.{way.value}"): way for way in ways})


class _Connecting:
    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._may_pass: dict[str, bool] = {}  # variables, so that each is asked about once
        self._told: set[str] = set()  # what holds for every host is said once
        self.left_to_do: list[str] = []

    def connect(
        self,
        host: Host,
        agent: str,
        project: Path,
        *,
        wake: bool | None = None,
        ask_phone: bool | None = None,
    ) -> None:
        dialogue = self._dialogue
        connect = partial(
            dialogue.space.connect, host.name, agent, project=project, wake=wake, ask_phone=ask_phone
        )
        with uninterrupted():
            connection = dialogue.attempt(partial(connect, offer=self._offer, guided=True))
        if connection is None:
            return
        dialogue.tell("connected", title=host.title, agent=agent, project=connection.project)
        if connection.changes:
            for step in connection.steps:
                if step not in connection.left_to_you and step not in self._told:
                    self._told.add(step)
                    dialogue.terminal.tell(indent(step, "  "))
            steps = indent("\n".join(connection.left_to_you), "  ")
            self.left_to_do.append(f"{host.title} · {connection.project}\n{steps}")

    def _offer(self, names: list[str]) -> bool:
        if new := [name for name in names if name not in self._may_pass]:
            answer = self._dialogue.confirm(self._dialogue.say("variables", names=", ".join(new)))
            self._may_pass |= dict.fromkeys(new, answer)
        return all(self._may_pass[name] for name in names)
