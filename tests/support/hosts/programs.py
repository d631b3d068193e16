"""Each host as a person has it: logged in to the scripted model, able to give trust, with its tool names."""

import json
import subprocess

from tests.support.home import eventually
from tests.support.hosts.model import Model
from tests.support.hosts.wire import ToolCall

KEY = "a-key-that-only-the-scripted-model-takes"


def update_json(file, **settings):
    file.parent.mkdir(parents=True, exist_ok=True)
    before = json.loads(file.read_bytes()) if file.exists() else {}
    file.write_text(json.dumps(before | settings))


class Program(Model):
    bin = ""  # before the name of a program of the system
    after_install = ""  # a script of its package, which is run offline
    shell_tool, write_tool, path_argument = "run_shell_command", "write_file", "file_path"
    tool_prefix = "mcp__vaultcollab__"

    def __init__(self, home, project):
        super().__init__()
        self.home, self.project = home, project

    def subscribe(self):
        """Logs in with a plan, where that makes it tell of a limit otherwise."""
        return self.log_in()

    def trust(self, said):
        """Does what `connect` has said is left to the person, as the host would store it."""

    def tool(self, name, **arguments):
        return self.use(ToolCall(self.tool_prefix + name, arguments))

    def await_our_tools(self):
        eventually(lambda: "not_found" in self.tool("task_show", id="T-none"), 90, pause=1)

    def knows_skill(self, name, description):
        return description in self.latest.whole

    def shell_call(self, line):
        return ToolCall(self.shell_tool, {"command": line})

    def risky_call(self, line):
        """One for which the host asks first."""
        return self.shell_call(line)

    def shell(self, line):
        return self.use(self.shell_call(line))

    def write(self, file, text):
        return self.use(ToolCall(self.write_tool, {self.path_argument: str(file), "content": text}))

    def look_at(self, picture):
        """Returns all that the model is then given, in which a picture would be base64."""
        return self.use(ToolCall("read_file", {self.path_argument: str(picture)}))

    def run_printed(self, said, beginning):
        (line,) = (line for line in said.splitlines() if line.strip().startswith(beginning))
        subprocess.run(line, shell=True, cwd=self.project, stdin=subprocess.DEVNULL, check=True)


class Claude(Program):
    name, package, after_install = "claude", "@anthropic-ai/claude-code", "install.cjs"
    shell_tool, write_tool = "Bash", "Write"
    chat_command, when_ready = "claude --permission-mode manual", "manual mode"

    def log_in(self):
        """Returns the variables that the person has set."""
        settings = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY[-20:]]}}
        update_json(self.home / ".claude.json", **settings)
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        variables = {"ANTHROPIC_BASE_URL": self.url, **dict.fromkeys(quiet, "1")}
        update_json(self.home / ".claude/settings.json", env=variables)
        return {"ANTHROPIC_API_KEY": KEY}

    def subscribe(self):
        self.log_in()
        return {"CLAUDE_CODE_OAUTH_TOKEN": KEY}

    def read_call(self, file):
        return ToolCall("Read", {"file_path": str(file)})

    def look_at(self, picture):
        return self.use(self.read_call(picture))

    def trust(self, said):
        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        update_json(self.home / ".claude.json", projects=trusted)
        update_json(self.project / ".claude/settings.local.json", enabledMcpjsonServers=["vaultcollab"])


class Codex(Program):
    bin = "/usr/bin/"  # its sandbox hides our links to them if they lie in /dev/shm
    name, package = "codex", "@openai/codex"
    chat_command, when_ready = "codex", "Ask Codex"

    def configure(self, text):
        (self.home / ".codex").mkdir(exist_ok=True)
        with (self.home / ".codex/config.toml").open("a") as file:
            print(text, file=file)

    def log_in(self):
        self.configure(f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ daemon_updates = false, plugins = false }}
            sandbox_workspace_write.exclude_slash_tmp = true  # or it could write to the test's vault
            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.url}/v1"
            wire_api = "responses"
            env_key = "SCRIPTED_KEY"
            """)
        return {"SCRIPTED_KEY": KEY}

    def trust(self, said):
        self.trust_project()
        self.trust_hooks()

    def trust_project(self):
        """Its prompt does so for the whole repository."""
        root = next((each for each in self.project.parents if (each / ".git").exists()), self.project)
        self.configure(f'[projects."{root}"]\ntrust_level = "trusted"')

    def trust_hooks(self):
        for hook in self.ask("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]:
            self.configure(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"')

    def ask(self, method, parameters):
        hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(["codex", "app-server"], text=True, cwd=self.project, **pipes) as server:
            for message in (hello, {"id": 2, "method": method, "params": parameters}):
                print(json.dumps(message), file=server.stdin, flush=True)
            return next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)["result"]

    def knows_skill(self, name, description):
        return f"{name}/SKILL.md" in self.latest.whole

    def script(self, function, argument):
        return ToolCall("exec", f"text(await tools.{function}({json.dumps(argument)}))")

    def tool(self, name, **arguments):
        return self.use(self.script(self.tool_prefix + name, arguments))

    def shell_call(self, line, **more):
        return self.script("exec_command", {"cmd": line, "yield_time_ms": 30_000, **more})

    def look_at(self, picture):
        return self.use(
            ToolCall("exec", f"image(await tools.view_image({json.dumps({'path': str(picture)})}))")
        )

    def risky_call(self, line):
        return self.shell_call(line, sandbox_permissions="require_escalated", justification="It is outside.")

    def write(self, file, text):
        return self.use(
            self.script("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+{text}\n*** End Patch")
        )


class Gemini(Program):
    name, package = "gemini", "@google/gemini-cli"
    tool_prefix = "mcp_vaultcollab_"

    def log_in(self):
        update_json(
            self.home / ".gemini/settings.json",
            security={"auth": {"selectedType": "gemini-api-key"}},
            model={"name": "gemini-2.5-pro"},  # or another model is asked which one to ask
            general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            privacy={"usageStatisticsEnabled": False},
            telemetry={"enabled": False},
        )
        return {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY}

    def trust(self, said):
        update_json(self.home / ".gemini/trustedFolders.json", **{str(self.project): "TRUST_FOLDER"})


class Qwen(Program):
    name, package = "qwen", "@qwen-code/qwen-code"

    def log_in(self):
        update_json(
            self.home / ".qwen/settings.json",
            security={"auth": {"selectedType": "openai", "apiKey": KEY, "baseUrl": f"{self.url}/v1"}},
            model={"name": "scripted", "generationConfig": {"modalities": {"image": True}}},
            general={"enableAutoUpdate": False},
            memory={"enableManagedAutoMemory": False},
            privacy={"usageStatisticsEnabled": False},
            telemetry={"enabled": False},
        )
        return {}

    def trust(self, said):
        self.run_printed(said, "qwen mcp")

    def tool(self, name, **arguments):
        if self.tool_prefix + name in self.latest.tools:
            return super().tool(name, **arguments)
        self.use(ToolCall("tool_search", {"query": f"select:{self.tool_prefix}{name}"}))
        return self.use(ToolCall("tool_call", {"name": self.tool_prefix + name, "arguments": arguments}))


class OpenCode(Program):
    name, package, after_install = "opencode", "opencode-ai", "postinstall.mjs"
    shell_tool, write_tool, path_argument = "bash", "write", "filePath"
    tool_prefix = "vaultcollab_"

    def log_in(self):
        model = {"modalities": {"input": ["text", "image"], "output": ["text"]}}
        options = {"baseURL": f"{self.url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"one": model}, "options": options}
        settings = {"model": "scripted/one", "autoupdate": False, "share": "disabled"}
        update_json(self.home / ".config/opencode/opencode.json", provider={"scripted": provider}, **settings)
        offline = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{what}": "1" for what in offline}

    def look_at(self, picture):
        return self.use(ToolCall("read", {self.path_argument: str(picture)}))


class OpenClaw(Program):
    name, package, after_install = "openclaw", "openclaw", "scripts/postinstall-bundled-plugins.mjs"
    shell_tool, write_tool, path_argument = "exec", "write", "path"
    tool_prefix = "vaultcollab__"

    def log_in(self):
        models = [
            {
                "id": "one",
                "name": "one",
                "contextWindow": 200_000,
                "maxTokens": 4096,
                "input": ["text", "image"],
            }
        ]
        provider = {"baseUrl": f"{self.url}/v1", "apiKey": KEY, "api": "openai-completions", "models": models}
        update_json(
            self.home / ".openclaw/openclaw.json",
            gateway={"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": KEY}},
            models={"providers": {"scripted": provider}},
            agents={"defaults": {"model": {"primary": "scripted/one"}, "workspace": str(self.project)}},
            logging={"file": str(self.home / "openclaw.log")},
            update={"checkOnStart": False},
        )
        return dict.fromkeys(("DO_NOT_TRACK", "OPENCLAW_DISABLE_BONJOUR", "OPENCLAW_NO_AUTO_UPDATE"), "1")

    def trust(self, said):
        self.run_printed(said, "openclaw mcp set")
        gateway = subprocess.Popen(["openclaw", "gateway", "run"], stdout=subprocess.PIPE, text=True)
        next(line for line in gateway.stdout if "heartbeat" in line)
        self.gateway = gateway  # its pipe must stay open

    def look_at(self, picture):
        return self.use(ToolCall("read", {self.path_argument: str(picture)}))

    def tool(self, name, **arguments):
        if self.tool_prefix + name in self.latest.tools:
            return super().tool(name, **arguments)
        return self.use(ToolCall("tool_call", {"id": self.tool_prefix + name, "args": arguments}))


PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, Qwen, OpenCode, OpenClaw)}
