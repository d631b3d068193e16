"""opencode. It has plugins in the place of hooks, so nothing tells it of mail during a turn."""

import json
from functools import partial
from types import MappingProxyType

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.base import (
    AGENT_COMMANDS,
    Equipment,
    Event,
    Host,
    HostEvent,
    Installation,
    Launch,
    Needs,
)
from vaultcollab.agents.hosts.settings import nested
from vaultcollab.format.jsonc import Liberty

# By default it allows everything. Of the patterns that fit, the last one counts.
_PERMISSIONS = {
    "bash": {"*": "deny", **{f"vaultcollab {command} *": "allow" for command in AGENT_COMMANDS}},
    **dict.fromkeys(("external_directory", "webfetch"), "deny"),
}
_SETTINGS = "OPENCODE_CONFIG_CONTENT"


class OpenCode(Host):
    name, title, tried_version = "opencode", "opencode", "1.19.5"
    shell_variable = "OPENCODE"
    mcp_file = "opencode.json"
    mcp_key = "mcp"
    json_liberties = tuple(Liberty)
    events = MappingProxyType({})
    prints_json = True
    own_variables = ("OPENCODE_*", "*_API_KEY")
    run_variables = MappingProxyType({"OPENCODE_PERMISSION": json.dumps(_PERMISSIONS)})

    def server_entry(self, installation: Installation) -> dict[str, object]:
        return {"type": "local", "command": list(installation.server)}

    def run_arguments(self, launch: Launch) -> list[str]:
        return ["run", "--format", "json", *(("--session", launch.conversation) if launch.resumes else ())]

    def equip(self, needs: Needs) -> Equipment:
        variables = {}
        if needs.lacks_server:
            add = partial(self.configure, self.mcp_file, installation=needs.installation)
            variables[_SETTINGS] = settings.edited(needs.environment.get(_SETTINGS, ""), add, toml=False)
        if needs.allowed:
            outside = {"*": "deny", f"{needs.allowed.as_posix()}/*": "allow"}
            variables["OPENCODE_PERMISSION"] = json.dumps({**_PERMISSIONS, "external_directory": outside})
        return Equipment(variables=variables)

    def hear(self, event: Event) -> HostEvent:
        return HostEvent(
            conversation=event.get("sessionID", ""),
            reply=nested(event, "part", "text") if event.get("type") == "text" else "",
            error=nested(event, "error", "data", "message") or nested(event, "error", "name") or "",
        )
