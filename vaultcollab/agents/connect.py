"""Installing the hooks, the MCP entry and the skill into an agent's project."""

import importlib.util
import json
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vaultcollab import locations
from vaultcollab.agents import settings
from vaultcollab.agents.hosts import HOSTS, Host, shell_line
from vaultcollab.context import Context
from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.notes.encoding import decode
from vaultcollab.vault.files import is_inside
from vaultcollab.vault.writing import replace_file

_SKILL = "vaultcollab/SKILL.md"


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


def _line(words: list[str], windows_shell: str) -> str:
    if sys.platform != "win32":
        return shell_line(words, "sh")
    return shell_line(
        [word.replace("\\", "/") for word in words] if windows_shell == "sh" else words, windows_shell
    )


def _server(ctx: Context, agent: str) -> dict[str, object]:
    command, *arguments = ctx.own_command("mcp", "--as", agent)
    return {"command": command, "args": arguments}


def _skill(ctx: Context) -> str:
    here = ctx.say(
        "note.skill",
        command=_line(ctx.own_command(), "cmd"),
        space=ctx.root,
        state_file=ctx.root / ctx.layout.state_file,
    )
    return f"{locations.template(ctx.config.language, _SKILL)}\n{here}\n"


def _text_of(file: Path) -> str:
    return decode(file.read_bytes()).text if file.exists() else ""


def wanted_files(ctx: Context, host: Host, agent: str, project: Path, *, remove: bool) -> dict[Path, str]:
    """The files that must change, with their new text; "" for one that goes."""
    hook = _line(
        ctx.own_command("hook", host.name, "--as", agent, "--signals", str(ctx.state)), host.windows_shell
    )

    def change(name: str, document: settings.Document) -> None:
        if name == host.hooks_file:
            settings.set_hooks(document, host, None if remove else hook)
        if name == host.mcp_file:
            key = "mcp_servers" if name.endswith(".toml") else "mcpServers"
            settings.set_server(document, key, None if remove else _server(ctx, agent))

    texts = {}
    for name in filter(None, dict.fromkeys((host.hooks_file, host.mcp_file))):
        try:
            texts[project / name] = settings.edited(
                _text_of(project / name), partial(change, name), toml=name.endswith(".toml")
            )
        except settings.UnparsableError as error:
            raise VaultcollabError("host_settings", file=project / name, reason=error) from None
    if not (remove and _shares_skill(ctx, host, project)):
        texts[project / host.skills / _SKILL] = "" if remove else _skill(ctx)
    return {file: text for file, text in texts.items() if text != _text_of(file)}


def _shares_skill(ctx: Context, host: Host, project: Path) -> bool:
    others = [other for other in HOSTS.values() if other is not host and other.skills == host.skills]
    known = {name for name, _, folder in connections(ctx) if folder == str(project)}
    return any(
        "vaultcollab" in _text_of(project / other.hooks_file) if other.hooks_file else other.name in known
        for other in others
    )


def connections(ctx: Context) -> list[list[str]]:
    """Host, agent and project of each `connect`, for `doctor`."""
    return list(ctx.journal.get("connections", []))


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
        others = [known for known in connections(ctx) if (known[0], known[2]) != (host.name, str(project))]
        ctx.journal.set("connections", others if remove else [*others, [host.name, agent, str(project)]])
    return Connection(
        host.name, agent, str(project), dry_run, changes, _steps(ctx, host, agent, project, remove)
    )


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


def _steps(ctx: Context, host: Host, agent: str, project: Path, remove: bool) -> list[str]:
    if remove:
        return [ctx.say("cli.connect.unset")] if not host.mcp_file else []
    register = _line(
        ["openclaw", "mcp", "set", settings.SERVER, json.dumps(_server(ctx, agent))], "powershell"
    )
    steps = [ctx.say(f"cli.connect.{host.name}", register=register, state=ctx.state_root, space=ctx.root)]
    if importlib.util.find_spec("mcp") is None:
        steps.append(
            ctx.say("cli.connect.mcp", command=_line([sys.executable, "-m", "pip", "install", "mcp"], "cmd"))
        )
    if is_inside(ctx.config.vault, project):
        steps.append(ctx.say("cli.connect.in_vault"))
    return steps
