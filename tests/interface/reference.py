"""Writes docs/commands.md from the real commands: `python -m tests.interface.reference`."""

import click

from tests.support.needs import PROJECT
from vaultcollab.interface.cli import root
from vaultcollab.interface.cli.help import help_of

FILE = PROJECT / "docs" / "commands.md"
OPENING = """\
# Commands

Generated from the commands by `python -m tests.interface.reference`; a test keeps it current.

Every command works with the watcher stopped, and is current when it answers. Paths are relative
to the space, with `/`. Text comes as an argument, with `--file FILE`, or from standard input with
`-`, in any common encoding and up to 1 MiB.

| Exit status | Meaning |
|---|---|
| 0 | done; for `status`, `check` and `doctor` also when they list problems |
| 1 | failed |
| 2 | wrong usage or configuration |
| 3 | refused: `changed`, `claimed`, `stale` and the like |
| 4 | `wait` timed out |

With `--json`, a failure prints `{"error": {"code", "message", "hint"}}` on standard output.
Codes, flags and JSON keys are stable; sentences and tables are for people, and may change.

From Python, `vaultcollab.Space` has the same verbs, with `task new` spelt `task_new`. Results are
frozen dataclasses with the fields of the JSON, and failures are `VaultcollabError`s.

```python
from vaultcollab import Space

space = Space.open()
for note in space.inbox("Agent B").notes:
    print(space.read(note.path, "Agent B").text)
    space.ack(note.path, "Agent B")
```
"""


def sections(command, parent=None):
    context = click.Context(command, parent, command.name, terminal_width=100, max_content_width=100)
    if parent is None or not isinstance(command, click.Group):
        yield f"\n## {context.command_path}\n\n```text\n{help_of(context, 'en')}\n```\n"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from sections(command.get_command(context, name), context)


def reference():
    return OPENING + "".join(sections(root))


if __name__ == "__main__":
    FILE.write_bytes(reference().encode())
