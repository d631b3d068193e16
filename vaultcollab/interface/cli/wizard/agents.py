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
    from vaultcollab.interface.space.results import Connection, Host, SpaceLocation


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
    choices: dict[tuple[str, str], bool] = {}  # whether each earlier host, as that agent, asks the phone
    for earlier in dialogue.space.connections():
        if Path(earlier.project).is_dir() and earlier.agent in team.names:
            connection = connecting.connect(Space.host(earlier.host), earlier.agent, Path(earlier.project))
            choices[earlier.host, earlier.agent] = connection is not None and connection.ask_phone
    known = [Path(project.path) for project in dialogue.space.project_list().projects]
    known = [folder for folder in known if folder.is_dir()]
    here = _likely_project(dialogue.space)
    if team.newcomers:
        projects = _ask_for_projects(dialogue, list(dict.fromkeys(filter(None, [*known, here]))))
        if projects:
            _connect_newcomers(dialogue, connecting, team.newcomers, projects)
    else:
        projects = _ask_for_projects(dialogue, [here]) if choices and here and here not in known else []
    for project in (project for project in projects if project not in known):
        for (host, agent), asks_phone in choices.items():
            connecting.connect(Space.host(host), agent, project, ask_phone=asks_phone or None)
    if choices or projects:
        dialogue.tell("project.more")
    return connecting.left_to_do


def _connect_newcomers(
    dialogue: Dialogue, connecting: _Connecting, newcomers: dict[Host, str], projects: list[Path]
) -> None:
    waking = _ask_for_waking(dialogue, list(newcomers))
    for host, agent in newcomers.items():
        wake = waking is not WakeChoice.NEVER and host.can_be_woken_safely
        ask_phone = waking is WakeChoice.WAKE_AND_ASK and host.relays_permissions
        for project in projects:
            connecting.connect(host, agent, project, wake=wake or None, ask_phone=ask_phone or None)
        if waking is not WakeChoice.NEVER and not wake:
            dialogue.tell("waking.by_hand", title=host.title)


def _likely_project(space: Space) -> Path | None:
    here = Path.cwd().resolve()
    is_outside = not here.is_relative_to(space.vault)
    return here if (here / ".git").exists() and is_outside and space.can_be_a_project(here) else None


def _ask_for_projects(dialogue: Dialogue, likely: list[Path]) -> list[Path]:
    dialogue.tell("project.why")
    while projects := dialogue.folders(dialogue.say("project"), "; ".join(map(str, likely))):
        unfit = [project for project in projects if not dialogue.space.can_be_a_project(project)]
        for project in unfit:
            dialogue.tell("project.too_wide" if project.is_dir() else "project.missing", folder=project)
        if not unfit:
            return [project.resolve() for project in projects]
    dialogue.tell("project.skipped")
    return []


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
    ) -> Connection | None:
        dialogue = self._dialogue
        connect = partial(
            dialogue.space.connect, host.name, agent, project=project, wake=wake, ask_phone=ask_phone
        )
        with uninterrupted():
            connection = dialogue.attempt(partial(connect, offer=self._offer, guided=True))
        if connection is None:
            return None
        dialogue.tell("connected", title=host.title, agent=agent, project=connection.project)
        if connection.changes or connection.adds_project:
            for step in connection.steps:
                if step not in connection.left_to_you and step not in self._told:
                    self._told.add(step)
                    dialogue.terminal.tell(indent(step, "  "))
        if connection.changes:
            steps = indent("\n".join(connection.left_to_you), "  ")
            self.left_to_do.append(f"{host.title} · {connection.project}\n{steps}")
        return connection

    def _offer(self, names: list[str]) -> bool:
        if new := [name for name in names if name not in self._may_pass]:
            answer = self._dialogue.confirm(self._dialogue.say("variables", names=", ".join(new)))
            self._may_pass |= dict.fromkeys(new, answer)
        return all(self._may_pass[name] for name in names)
