"""The `schedule` commands."""

from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.tasks import standing
from vaultcollab.interface.cli.terminal import Terminal

schedule = options.group("schedule")


@options.command(schedule, "list")
def list_(terminal: Terminal) -> None:
    result = terminal.space.schedule_list()
    lines = [
        " · ".join(filter(None, (each.id, each.rule, ", ".join(each.to), each.project, each.title)))
        + f"\n  {each.summary}"
        for each in result.schedules
    ]
    terminal.answer(result, "\n".join(lines) or terminal.say("schedule.none"))


@options.command(schedule)
@options.task_id
@options.agent(default="user")
def pause(terminal: Terminal, name: str, agent: str) -> None:
    result = terminal.space.schedule_pause(name, agent)
    terminal.answer(result, standing(terminal, result))


@options.command(schedule)
@options.task_id
@options.agent(default="user")
def resume(terminal: Terminal, name: str, agent: str) -> None:
    result = terminal.space.schedule_resume(name, agent)
    terminal.answer(result, standing(terminal, result))


@options.command(schedule)
@options.task_id
@options.agent(default="user")
def remove(terminal: Terminal, name: str, agent: str) -> None:
    result = terminal.space.schedule_remove(name, agent)
    terminal.answer(result, standing(terminal, result))
