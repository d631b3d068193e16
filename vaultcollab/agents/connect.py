"""Installing the hooks, the MCP entry and the skill into an agent's project."""

import importlib.util
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vaultcollab import locations
from vaultcollab.agents.hosts import HOSTS, settings
from vaultcollab.agents.hosts.base import Host, Installation
from vaultcollab.agents.hosts.shells import Shell, line_for_this_system
from vaultcollab.context import Context
from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.journal.connections import ConnectionRow
from vaultcollab.notes.encoding import decode
from vaultcollab.vault.files import is_inside
from vaultcollab.vault.writing import replace_file
from vaultcollab.words import Phrase

SKILL = "vaultcollab/SKILL.md"


@dataclass(frozen=True)
class FileChange:
    file: str
    action: str  # `created`, `updated` or `removed`


@dataclass(frozen=True)
class Connection:
    host: str
    agent: str
    project: str
    dry_run: bool
    changes: list[FileChange]
    steps: list[str]  # left to the person


def _installation(ctx: Context, host: Host, agent: str) -> Installation:
    hook = ctx.own_command("hook", host.name, "--as", agent, "--signals", str(ctx.state))
    return Installation(hook, ctx.own_command("mcp", "--as", agent), ctx.state_root, ctx.root)


def _skill(ctx: Context) -> str:
    here = ctx.say(
        "note.skill",
        command=line_for_this_system(ctx.own_command(), Shell.CMD),
        space=ctx.root,
        state_file=ctx.root / ctx.layout.state_file,
    )
    return f"{locations.template(ctx.config.language, SKILL)}\n{here}\n"


def _text_of(file: Path) -> str:
    return decode(file.read_bytes()).text if file.exists() else ""


def wanted_files(ctx: Context, host: Host, agent: str, project: Path, *, remove: bool) -> dict[Path, str]:
    """The files that must change, with their new text; "" for one that goes."""
    installation = None if remove else _installation(ctx, host, agent)
    texts = {}
    for name in filter(None, dict.fromkeys((host.hooks_file, host.mcp_file))):
        change = partial(host.configure, name, installation=installation)
        try:
            texts[project / name] = settings.edited(
                _text_of(project / name), change, toml=name.endswith(".toml")
            )
        except settings.UnparsableError as error:
            raise VaultcollabError("host_settings", file=project / name, reason=error) from None
    if not (remove and _shares_skill(ctx, host, project)):
        texts[project / host.skills / SKILL] = "" if remove else _skill(ctx)
    return {file: text for file, text in texts.items() if text != _text_of(file)}


def _shares_skill(ctx: Context, host: Host, project: Path) -> bool:
    others = [other for other in HOSTS.values() if other is not host and other.skills == host.skills]
    known = {known.host for known in ctx.journal.connections.all() if known.project == str(project)}
    return any(
        "vaultcollab" in _text_of(project / other.hooks_file) if other.hooks_file else other.name in known
        for other in others
    )


def connect(
    ctx: Context, host: Host, agent: str, project: Path, *, dry_run: bool, remove: bool
) -> Connection:
    """Every file is parsed before any is written."""
    project = Path(os.path.realpath(locations.expanded(project)))
    if not project.is_dir():
        raise UsageError("not_found.file", file=project)
    files = wanted_files(ctx, host, agent, project, remove=remove)
    changes = [
        FileChange(str(file), "removed" if not text else "updated" if file.exists() else "created")
        for file, text in files.items()
    ]
    if not dry_run:
        for file, text in files.items():
            _write(file, text, project)
        if remove:
            ctx.journal.connections.remove(host.name, str(project))
        else:
            ctx.journal.connections.put(ConnectionRow(host.name, agent, str(project)))
    steps = host.steps_to_remove() if remove else _steps(ctx, host, agent, project)
    said = [ctx.say(step.key, **step.values) for step in steps]
    return Connection(host.name, agent, str(project), dry_run, changes, said)


def _write(file: Path, text: str, project: Path) -> None:
    if text or file.is_symlink():
        file = Path(os.path.realpath(file))
        file.parent.mkdir(parents=True, exist_ok=True)
        newline = decode(file.read_bytes()).newline if file.exists() else "\n"
        empty = "{}\n" if file.suffix == ".json" else ""
        replace_file(file, (text or empty).replace("\n", newline).encode(), durable=True)
        return
    file.unlink()
    for folder in file.parents:
        if folder == project or any(folder.iterdir()):
            break
        folder.rmdir()


def _steps(ctx: Context, host: Host, agent: str, project: Path) -> list[Phrase]:
    steps = host.steps_to_connect(_installation(ctx, host, agent))
    if importlib.util.find_spec("mcp") is None:
        command = line_for_this_system([sys.executable, "-m", "pip", "install", "mcp"], Shell.CMD)
        steps.append(Phrase("cli.connect.mcp", command=command))
    if is_inside(ctx.config.vault, project):
        steps.append(Phrase("cli.connect.in_vault"))
    return steps
