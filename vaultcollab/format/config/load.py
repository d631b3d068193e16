"""Reading the configuration, and listing all that is wrong with it by key and line."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from vaultcollab.errors import UsageError
from vaultcollab.format.config import model, values
from vaultcollab.format.config.model import Channel, Config, Project, Target, Wake
from vaultcollab.format.config.slips import Slip, slip_in_syntax, tidied
from vaultcollab.format.encoding import decode
from vaultcollab.format.names import USER, match_name
from vaultcollab.words import Phrase, did_you_mean, system_language

MAX_BYTES = 256 * 1024
_Readers = Mapping[str, Callable[[yaml.Node], Any]]

TOP_KEYS: _Readers = {
    "vault": values.text,
    "language": values.language,
    "space": values.inner_path,
    "agents": values.agent_names,
    "primary": values.flag,
    "machine": values.file_name,
    "scan_every": values.positive_duration,
    "still_after": values.duration,
    "autostart": values.flag,
    "ignore": values.patterns,
    "permission_wait": values.permission_wait,
    "library": values.folders,
    "report_at": values.time_of_day,
    **dict.fromkeys(("targets", "channels", "wake", "words", "projects"), lambda node: node),
}
CHANNEL_KEYS: _Readers = {
    "url": values.text,
    "cooldown": values.duration,
    "gather": values.duration,
    "retry_after": values.positive_duration,
    "quiet_hours": values.hours,
    "targets": values.target_names,
    "excerpts": values.flag,
    "max_size": values.number(300),
    "per_minute": values.number(0),
    "per_day": values.number(0),
    "proxy": values.proxy,
    "chat": values.one_of(model.ChatService),
    **dict.fromkeys(("token", "person", "replies"), values.text),
}
WAKE_KEYS: _Readers = {
    "command": values.command,
    "when": values.one_of(model.WakeWhen),
    "timeout": values.positive_duration,
    "lease": values.positive_duration,
    "pass_env": values.texts,
    "cwd": values.text,
    "runs_per_hour": values.number(1),
    "tokens_per_day": values.number(1),
    "tries": values.number(1),
    "host": values.one_of(model.WakeHost),
    model.REPLACED_WAKE: lambda node: node,
}
PROJECT_KEYS: _Readers = {
    "path": values.text,
    "reviewers": values.texts,
    **dict.fromkeys(("prepare", "check"), values.optional_command),
    **dict.fromkeys(("in_place", "push"), values.flag),
}


def load_config(file: Path) -> Config:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise UsageError("config.missing", file=file) from None
    except OSError as error:
        raise UsageError("config.unreadable", file=file, reason=error.strerror) from None
    if len(data) > MAX_BYTES:
        raise UsageError("too_large", what=file, limit="256 KiB")
    return parse_config(tidied(decode(data).text), file)


def language_in(file: Path) -> str | None:
    """Even if the rest is wrong, so that the problems can be told in it."""
    try:
        return load_config(file).language
    except UsageError:
        if not (os.path.isfile(file) and os.access(file, os.R_OK)) or file.stat().st_size > MAX_BYTES:
            return None
    stated = re.search(r"(?im)^language\W+(zh|en)", decode(file.read_bytes()).text)
    return stated[1].lower() if stated else None


def parse_config(text: str, file: Path) -> Config:
    reader = _Reader(file)
    config = reader.config(text)
    if config is None or reader.problems:
        listed = [phrase for _, phrase in sorted(reader.problems, key=lambda problem: problem[0])]
        raise UsageError("config", file=file, problems=listed)
    return config


def _unknown(key: str, keys: _Readers) -> Phrase:
    for section, its_keys in (("channels", CHANNEL_KEYS), ("wake", WAKE_KEYS), ("projects", PROJECT_KEYS)):
        if keys is TOP_KEYS and key in its_keys:
            return Phrase("config.misplaced", section=section)
    return Phrase("config.unknown_key", nearest=did_you_mean(key, list(keys)))


class _Reader:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.problems: list[tuple[int, Phrase]] = []
        self.lines: dict[str, int] = {}

    def report(self, key: str, what: Phrase, line: int | None = None) -> None:
        line = line or self.lines.get(key) or self.lines.get(key.rpartition(".")[0], 1)
        shown = "…" if "//" in key else key  # a URL typed where a key belongs
        self.problems.append((line, Phrase("config.problem", line=line, key=shown, what=what)))

    def report_slip(self, slip: Slip) -> None:
        self.report("YAML", Phrase(f"config.{slip.cause}"), slip.line)

    def config(self, text: str) -> Config | None:
        try:
            # The Python parser, as the C one overflows its stack on deep nesting.
            root = yaml.compose(text, Loader=yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            # Only the position: the parser's own message quotes the line, which may hold a URL.
            mark = getattr(error, "problem_mark", None)
            escape = "escape" in str(getattr(error, "problem", ""))
            line = mark.line + 1 if mark else 1
            slip = Slip(line, "backslash") if escape else slip_in_syntax(text, line) or Slip(line, "syntax")
            self.report_slip(slip)
            return None
        if isinstance(root, yaml.ScalarNode) and (cause := slip_in_syntax(text, root.end_mark.line + 1)):
            self.report_slip(cause)
            return None
        top = self.section(root, "", TOP_KEYS, required="vault")
        vault = self.folder(top.pop("vault", "."))
        language = top.pop("language", None) or model.detect_language(vault, top.get("space"))
        language = language or system_language()
        agents = top.pop("agents", model.DEFAULT_AGENTS)
        return Config(
            file=self.file,
            vault=vault,
            language=language,
            space=top.pop("space", model.DEFAULT_SPACE[language]),
            agents=agents,
            targets=self.targets(top.pop("targets", None), language),
            channels=dict(self.channels(top.pop("channels", None))),
            wake=dict(self.wake(top.pop("wake", None), agents)),
            words=self.words(top.pop("words", None), agents),
            projects=self.projects(top.pop("projects", None), agents),
            library=self.library(top.pop("library", ()), vault),
            **top,
        )

    def pairs(self, node: yaml.Node | None, where: str) -> Iterator[tuple[str, yaml.Node]]:
        if node is None or _is_blank(node):
            return
        if not isinstance(node, yaml.MappingNode):
            self.report(where or "YAML", Phrase("config.mapping"), node.start_mark.line + 1)
            return
        seen = set()
        for key, value in node.value:
            name = key.value.strip() if isinstance(key, yaml.ScalarNode) else "?"
            self.lines[f"{where}.{name}".lstrip(".")] = key.start_mark.line + 1
            if name.lower() in seen:
                self.report(f"{where}.{name}".lstrip("."), Phrase("config.repeated"))
            seen.add(name.lower())
            yield name, value

    def section(
        self, node: yaml.Node | None, where: str, keys: _Readers, required: str = ""
    ) -> dict[str, Any]:
        found: dict[str, Any] = {}
        given = set()
        for name, value in self.pairs(node, where):
            key, full_name = re.sub(r"[ -]", "_", name.lower()), f"{where}.{name}".lstrip(".")
            if key not in keys:
                self.report(full_name, _unknown(key, keys))
            elif not _is_blank(value):
                given.add(key)
                try:
                    found[key] = keys[key](value)
                except values.WrongValueError as wrong:
                    self.report(full_name, wrong.phrase)
        if required and required not in given:
            self.report(f"{where}.{required}".lstrip("."), Phrase("config.required"))
        return found

    def targets(self, node: yaml.Node | None, language: str) -> dict[Target, str]:
        given = self.section(node, "targets", dict.fromkeys(model.TARGETS, values.inner_path))
        renamed = {Target(name): path for name, path in given.items()}
        for name, path in renamed.items():
            if name in model.SINGLE_NOTE_TARGETS and not path.lower().endswith(".md"):
                renamed[name] = f"{path}.md"
            if ("{agent}" in path) != (name in model.PER_AGENT_TARGETS):
                self.report(f"targets.{name}", Phrase("config.placeholder"))
        targets = {**model.DEFAULT_TARGETS[language], **renamed}
        for name, path in renamed.items():
            if sum(other.casefold() == path.casefold() for other in targets.values()) > 1:
                self.report(f"targets.{name}", Phrase("config.same_path"))
        return targets

    def channels(self, node: yaml.Node | None) -> Iterator[tuple[str, Channel]]:
        for name, value in self.pairs(node, "channels"):
            found = self.section(_with_key("url", value), f"channels.{name}", CHANNEL_KEYS, required="url")
            if "url" in found:
                yield name, Channel(name, **found)

    def wake(self, node: yaml.Node | None, agents: tuple[str, ...]) -> Iterator[tuple[str, Wake]]:
        for name, value in self.pairs(node, "wake"):
            agent = match_name(name, agents)
            if agent not in agents:
                self.report(
                    f"wake.{name}", Phrase("config.unknown_agent", nearest=did_you_mean(name, agents))
                )
            found = self.section(value, f"wake.{name}", WAKE_KEYS, required="command")
            found.pop(model.REPLACED_WAKE, None)
            if agent and "command" in found:
                yield agent, Wake(**found)

    def projects(self, node: yaml.Node | None, agents: tuple[str, ...]) -> dict[str, Project]:
        projects: dict[str, Project] = {}
        for name, value in self.pairs(node, "projects"):
            where = f"projects.{name}"
            found = self.section(_with_key("path", value), where, PROJECT_KEYS, required="path")
            if not values.is_a_project_name(name, others=projects):
                self.report(where, Phrase("config.project_name"))
            reviewers = {given: match_name(given, agents) for given in found.pop("reviewers", ())}
            for given in (given for given, agent in reviewers.items() if agent not in agents):
                unknown = Phrase("config.unknown_reviewer", name=given, nearest=did_you_mean(given, agents))
                self.report(f"{where}.reviewers", unknown)
            if "path" in found:
                known = tuple(dict.fromkeys(filter(None, reviewers.values())))
                projects[name] = Project(name, self.folder(found.pop("path")), known, **found)
        return projects

    def library(self, names: tuple[str, ...], vault: Path) -> tuple[Path, ...]:
        folders = {name: Path(os.path.realpath(vault / os.path.expanduser(name))) for name in names}
        for name in (name for name, folder in folders.items() if not folder.is_relative_to(vault)):
            self.report("library", Phrase("config.library", name=name))
        return tuple(dict.fromkeys(folders.values()))

    def folder(self, given: str) -> Path:
        as_written = self.file.parent / os.path.expanduser(given)  # its name may look like a variable
        expanded = self.file.parent / os.path.expandvars(os.path.expanduser(given))
        return Path(
            os.path.realpath(as_written if as_written != expanded and as_written.is_dir() else expanded)
        )

    def words(self, node: yaml.Node | None, agents: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        if node is None:
            return {}
        from vaultcollab.format.cards.meanings import CONFIGURABLE

        added: dict[str, tuple[str, ...]] = {}
        for name, value in self.pairs(node, "words"):
            meaning = match_name(name, agents) or name.lower()
            if meaning not in (known := (*CONFIGURABLE, *agents, USER)):
                options, nearest = ", ".join(known), did_you_mean(name, known)
                self.report(f"words.{name}", Phrase("config.choice", options=options, nearest=nearest))
            elif not _is_blank(value):
                try:
                    added[meaning] = values.words(value)
                except values.WrongValueError as wrong:
                    self.report(f"words.{name}", wrong.phrase)
        return added


def _with_key(key: str, node: yaml.Node) -> yaml.Node:
    """A section may be given as the value of its one required key."""
    if not isinstance(node, yaml.ScalarNode) or _is_blank(node):
        return node
    return yaml.MappingNode(node.tag, [(yaml.ScalarNode(node.tag, key, node.start_mark), node)])


def _is_blank(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value in ("", "~", "null")
