"""What a host's module says of it. The defaults are what most hosts have in common."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, StrEnum, auto
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from vaultcollab.agents.hosts import settings
from vaultcollab.agents.hosts.events import Event
from vaultcollab.agents.hosts.settings import Change, Document, Hook
from vaultcollab.format.config.model import LONGEST_PERMISSION_WAIT
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.shells import Shell, command_line
from vaultcollab.words import Phrase

HookInput = Mapping[str, object]
Line = Mapping[str, Any]  # of a run's structured output

ASLEEP_AFTER = 600  # seconds without a sign from its model
PERMISSION_EVENT = "PermissionRequest"
_PERMISSION_TIMEOUT = LONGEST_PERMISSION_WAIT + 60  # so that it is our hook that ends the wait
# What an agent may run unasked. With the other commands, or with `--config`, it could run any program.
AGENT_COMMANDS = (
    *("inbox", "read", "ack", "post", "ask", "wait", "check", "todo", "status", "history", "start", "usage"),
    *("search", "rules", "report"),
    *(
        "task",
        "project list",
        "schedule",
        "review request",
        "review again",
        "review verdict",
        "review verify",
        "--help",
        "--version",
    ),
)


class Moment(StrEnum):
    """When a host runs the hook."""

    START = "start"
    PROMPT = "prompt"
    TOOL = "tool"
    STOP = "stop"


class ProcessKind(Enum):
    CHAT = auto()
    SERVER = auto()  # it runs the hooks for chats, and outlives them
    HEADLESS = auto()


class Installation(NamedTuple):
    """What `connect` gives a host."""

    hook: Sequence[str]
    server: Sequence[str]
    state: Path
    space: Path
    wakes: bool = False
    woke_before: bool = False  # else what looks like our permissions is the person's own
    asks_phone: bool = False

    @property
    def server_entry(self) -> dict[str, object]:
        return {"command": self.server[0], "args": list(self.server[1:])}


class Launch(NamedTuple):
    """One start of a host for a run."""

    conversation: str  # the id to continue, or one to take if the host lets us choose
    resumes: bool
    notice: Path  # the file that is also its standard input
    timeout: float  # the seconds after which the watcher ends the run


class Needs(NamedTuple):
    """What a run would lack where it starts."""

    installation: Installation
    skill: str
    environment: Mapping[str, str]
    kit: Path  # a folder for files that flags name. The run cannot write there
    lacks_server: bool
    lacks_hooks: bool
    checkout: Path | None  # the project's own folder, if the run starts in a worktree
    allowed: Path | None  # a folder that it may edit, though it starts outside
    readable: Path | None  # one whose files it must be able to open


class Equipment(NamedTuple):
    """How a host is given that."""

    arguments: Sequence[str] = ()  # before those of its recipe
    variables: Mapping[str, str] = MappingProxyType({})
    kit: Mapping[str, str] = MappingProxyType({})  # the files to put there, with their text
    settings: Change | None = None  # of its `mcp_file` where it starts, if nothing else can carry that


class Machine(Protocol):
    """A host's surroundings, as a woken run would have them."""

    @property
    def environment(self) -> Mapping[str, str]: ...

    @property
    def project(self) -> Path: ...

    @property
    def home(self) -> Path: ...

    def settings_in(self, file: Path) -> Mapping[str, Any]:
        """JSON or TOML. Empty if there is no such file."""

    def files_in(self, folder: Path, pattern: str) -> Mapping[str, float]:
        """Their names, and when each was last written."""

    def output_of(
        self, *arguments: str, say: str = "", until: Callable[[str], bool] = lambda line: False
    ) -> str:
        """Of the host's program. Empty if it is not installed."""


class Host:
    name: str
    title: str
    shell_variable: str  # that it sets for the commands which its model runs
    hooks_file = ""  # these three are in the agent's project
    mcp_file = ""
    skills = ".agents/skills"
    mcp_key = "mcpServers"
    json_liberties: Sequence[Liberty] = (Liberty.COMMENT,)  # any other makes it ignore the whole file
    events: Mapping[str, Moment] = MappingProxyType(
        {
            "SessionStart": Moment.START,
            "UserPromptSubmit": Moment.PROMPT,
            "PostToolUse": Moment.TOOL,
            "Stop": Moment.STOP,
        }
    )
    hook_timeout = 30
    windows_shell: Shell | None = Shell.POWERSHELL  # that runs its hooks; None if that varies
    relays_permissions = False
    needs_the_desk: Sequence[str] = ()  # tools whose prompt asks for more than a yes or a no
    tried_version = ""  # with which its recipe was seen to work; empty if it has no recipe
    keeps_to_project = True  # its recipe limits what a run may do
    works_in_worktrees = True  # or else its tasks are done in place
    reads_the_checkout = False  # in a worktree, it takes its settings and skills from the project's folder
    needs_trust_to_start = False
    needs_connecting_for_hooks = False  # a run cannot be given them
    counts_whole_conversation = False  # its figures are not the run's, but those of all runs so far
    longest_silence = math.inf  # for which it may await its model, if it sleeps through a limit unheard
    runs_in_a_gateway = False  # whose tools get none of a run's variables
    own_variables: Sequence[str] = ()  # patterns for those that hold its keys and addresses
    run_variables: Mapping[str, str] = MappingProxyType({})

    @property
    def agent_name(self) -> str:
        """For an agent that has none yet."""
        return self.title.split()[0]

    @property
    def can_be_woken_safely(self) -> bool:
        return bool(self.tried_version) and self.keeps_to_project

    @property
    def settings_files(self) -> list[str]:
        return list(filter(None, dict.fromkeys((self.hooks_file, self.mcp_file))))

    # Connecting

    def configure(self, file: str, document: Document, installation: Installation | None) -> None:
        """Put our entries into one of its settings files or, with None, take them out."""
        if file == self.hooks_file:
            self.set_hooks(document, self.hooks(installation) if installation else [])
        if file == self.mcp_file:
            settings.set_server(document, self.mcp_key, installation and self.server_entry(installation))

    def hooks(self, installation: Installation) -> list[Hook]:
        hooks = [Hook(event, self.hook_entry(installation.hook, self.hook_timeout)) for event in self.events]
        if installation.asks_phone:
            hooks.append(Hook(PERMISSION_EVENT, self.hook_entry(installation.hook, _PERMISSION_TIMEOUT)))
        return hooks

    def hook_entry(self, words: Sequence[str], timeout: int, **more: object) -> dict[str, object]:
        hook = {"type": "command", **self.hook_command(words), "timeout": timeout, **more}
        return {"matcher": "*", "hooks": [hook]}

    def hook_command(self, words: Sequence[str]) -> dict[str, object]:
        """The keys that say what a hook runs."""
        return {"command": command_line(words, self.windows_shell)}

    def set_hooks(self, document: Document, hooks: Sequence[Hook]) -> None:
        settings.set_hooks(document, (*self.events, PERMISSION_EVENT), hooks)

    def server_entry(self, installation: Installation) -> dict[str, object]:
        return installation.server_entry

    def own_files(self, installation: Installation | None) -> dict[str, str]:
        """Those in the project that are wholly ours, with their text; "" for one that must not be there."""
        return {}

    def steps_to_connect(self, installation: Installation) -> list[Phrase]:
        """What is left to the person."""
        return [Phrase(f"cli.connect.{self.name}", state=installation.state, space=installation.space)]

    def steps_to_remove(self) -> list[Phrase]:
        return []

    # Answering its hooks

    def moment(self, given: HookInput) -> Moment | None:
        """None if the hook must stay silent: its words would reach the wrong reader, or loop."""
        moment = self.events.get(str(given.get("hook_event_name")))
        in_subagent = given.get("agent_id")
        return None if in_subagent or (moment is Moment.STOP and not self.may_continue(given)) else moment

    def is_a_permission_prompt(self, given: HookInput) -> bool:
        return self.relays_permissions and given.get("hook_event_name") == PERMISSION_EVENT

    def may_continue(self, given: HookInput) -> bool:
        """Whether a turn that is ending may be made to go on."""
        return not given.get("stop_hook_active")

    def is_silent_in_a_run(self, moment: Moment) -> bool:
        return False

    def reply_in(self, given: HookInput) -> str | None:
        """With which the turn is ending. None if the host does not say."""
        reply = given.get("last_assistant_message")
        return reply if isinstance(reply, str) else None

    def answer(self, event: str, text: str) -> dict[str, object]:
        """What the hook prints to tell the agent that text."""
        if self.events[event] is Moment.STOP:
            return {"decision": "block", "reason": text}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def ruling(self, is_granted: bool, message: str) -> dict[str, object]:
        """What the hook prints to answer a permission prompt, for that one call."""
        decision = {"behavior": "allow"} if is_granted else {"behavior": "deny", "message": message}
        return {"hookSpecificOutput": {"hookEventName": PERMISSION_EVENT, "decision": decision}}

    # Waking

    def run_arguments(self, launch: Launch) -> list[str]:
        """Its recipe: what follows the program, so that it works with nobody there."""
        return ["--resume" if launch.resumes else "--session-id", launch.conversation]

    def equip(self, needs: Needs) -> Equipment:
        """It grants no trust: the files of a project are loaded only as far as the person has allowed."""
        return Equipment()

    def hooks_document(self, installation: Installation) -> Document:
        document: Document = {}
        self.set_hooks(document, self.hooks(installation))
        return document

    def server_document(self, installation: Installation) -> Document:
        return {self.mcp_key: {settings.SERVER: self.server_entry(installation)}}

    def is_an_event(self, line: Line) -> bool:
        """Or else it is something that the agent has printed, such as an envelope."""
        return "type" in line

    def hear(self, line: Line) -> Iterator[Event]:
        """Nothing for one that it does not know, or that is not shaped as it should be."""
        return iter(())

    def hear_log(self, line: str) -> Iterator[Event]:
        """For a line of its standard error."""
        return iter(())

    def in_lines(self, reply: str) -> str:
        """As the model wrote it."""
        return reply

    def without_noise(self, errors: str) -> str:
        """Without the warnings that it prints in every run, and that would pass for a cause."""
        return errors

    def process_kind(self, arguments: Sequence[str]) -> ProcessKind | None:
        """Of its program, started with those arguments. None if its open chats cannot be woken."""
        return None

    def may_have_left(self, machine: Machine, conversation: str, active_at: float) -> bool:
        """Whether its chat may have gone on to another conversation, of which no hook has told."""
        return False

    def ring_arguments(self, conversation: str, text: str) -> list[str]:
        """With which its program starts a turn in an idle chat. Empty if a hook of ours listens there."""
        return []

    # Finding what is in the way

    def variables(self, machine: Machine) -> Sequence[str]:
        return self.own_variables

    def is_logged_out(self, machine: Machine) -> bool:
        """False when in doubt."""
        return False

    def missing_trust(self, machine: Machine) -> Iterator[str]:
        """The codes of the problems."""
        return iter(())
