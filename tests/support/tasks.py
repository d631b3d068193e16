"""Steps that many tests of tasks take."""

from tests.support.home import B


def log_of(task):
    return (
        task.path.replace("task.md", "session.md")
        if task.path.endswith("/task.md")
        else f"{task.path[:-3]}.session.md"
    )


def submit(home, name, text="the result"):
    return home.space.task_submit(name, home.space.task_claim(name, B).token, text)


def finish(home, name):
    submit(home, name)
    return home.space.task_accept(name, home.space.task_show(name).sender or "user")


def statuses(home):
    return {task.id: task.status for task in home.space.task_list().tasks}


def headlines(messages):
    return [message.removeprefix("» ").split("\n")[0] for message in messages]


def mail_of(home, agent):
    """The text of its unread messages."""
    return "".join(home.text(note) for note in home.unread(agent) if note.startswith("Exchange Log"))
