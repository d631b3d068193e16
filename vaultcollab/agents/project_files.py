"""The hooks, the MCP entry and the skill in an agent's project."""

import codecs
import os
import re
from functools import partial
from pathlib import Path

from vaultcollab.agents.hosts import HOSTS, settings
from vaultcollab.agents.hosts.base import PERMISSION_EVENT, Host, Installation
from vaultcollab.agents.sites import is_woken_in, woken_through
from vaultcollab.errors import VaultcollabError
from vaultcollab.format import jsonc
from vaultcollab.format.encoding import decode
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.shells import beginnings, command_line
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file

SKILL = "vaultcollab/SKILL.md"


def installed(ctx: Context, host: Host, agent: str, project: Path) -> Installation:
    """With the choices that the person made before."""
    return Installation(
        hook=ctx.own_command("hook", host.name, "--as", agent, "--signals", str(ctx.state)),
        server=ctx.own_command("mcp", "--as", agent),
        state=ctx.state_root,
        space=ctx.root,
        wakes=is_woken_in(ctx, host, agent, project),
        woke_before=bool(woken_through(ctx, host, project)),
        asks_phone=host.relays_permissions and bool(hook_lines(host, project, PERMISSION_EVENT)),
    )


def hook_lines(host: Host, project: Path, event: str) -> list[str]:
    """Ours, as they stand."""
    lines: list[str] = []
    edited_text(
        project / host.hooks_file, lambda document: lines.extend(settings.our_commands(document, event))
    )
    return lines


def has_hooks(host: Host, agent: str, folder: Path) -> bool:
    lines = (line for event in list(host.events)[:1] for line in hook_lines(host, folder, event))
    return any(_unquoted(f"--as {agent} --signals") in _unquoted(line) for line in lines)


def _unquoted(line: str) -> str:
    return re.sub(r"""['"\\]""", "", line)


def has_server(host: Host, agent: str, folder: Path) -> bool:
    words: list[object] = []

    def read(document: settings.Document) -> None:
        for key in ("command", "args"):
            value = settings.nested(document, host.mcp_key, settings.SERVER, key)
            words.extend(value if isinstance(value, list) else ())

    if host.mcp_file:
        edited_text(folder / host.mcp_file, read)
    return words[-2:] == ["--as", agent]


def wanted_files(
    ctx: Context, host: Host, project: Path, installation: Installation | None
) -> dict[Path, str]:
    """The files that must change, with their new text; "" for one that goes. None takes ours out."""
    texts = {project / name: settings_text(host, project, name, installation) for name in host.settings_files}
    texts |= {project / name: text for name, text in host.own_files(installation).items()}
    if installation or not _shares_skill(ctx, host, project):
        texts[project / host.skills / SKILL] = skill_text(ctx) if installation else ""
    return {
        file: text
        for file, text in texts.items()
        if text != text_of(file) or (installation and not _is_plain_utf8(file))
    }


def settings_text(host: Host, project: Path, name: str, installation: Installation | None) -> str:
    text = edited_text(project / name, partial(host.configure, name, installation=installation))
    must_be_strict = name.endswith(".json") and Liberty.LAST_COMMA not in host.json_liberties
    return jsonc.without_last_commas(text) if installation and must_be_strict else text


def _is_plain_utf8(file: Path) -> bool:
    """Windows' editors and shells add a BOM, or write UTF-16, and Codex then ignores the file."""
    data = file.read_bytes() if file.exists() else b""
    return decode(data).encoding == "utf-8" and not data.startswith(codecs.BOM_UTF8)


def edited_text(file: Path, change: settings.Change) -> str:
    try:
        return settings.edited(text_of(file), change, toml=file.suffix == ".toml")
    except settings.UnparsableError as error:
        raise VaultcollabError("host_settings", file=file, reason=error) from None


def skill_text(ctx: Context) -> str:
    spellings = [f"- {shell}: `{line}`" for shell, line in beginnings(ctx.own_command()).items()]
    here = ctx.say(
        "note.skill",
        command=spellings or f"`{command_line(ctx.own_command())}`",
        space=ctx.root,
        state_file=ctx.root / ctx.layout.state_file,
    )
    return f"{locations.template(ctx.config.language, SKILL)}\n{here}\n"


def text_of(file: Path) -> str:
    return decode(file.read_bytes()).text if file.exists() else ""


def _shares_skill(ctx: Context, host: Host, project: Path) -> bool:
    others = [other for other in HOSTS.values() if other is not host and other.skills == host.skills]
    known = {known.host for known in ctx.journal.connections.all() if known.project == str(project)}
    return any(
        "vaultcollab" in text_of(project / file)
        if (file := other.hooks_file or other.mcp_file)
        else other.name in known
        for other in others
    )


def write_file(file: Path, text: str, project: Path) -> None:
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
