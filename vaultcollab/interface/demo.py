"""`demo`: a task and its review, and one that lands from a chat, in a temporary vault and the real code."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from vaultcollab.errors import RefusedError
from vaultcollab.interface.space.demo import DemoSpace
from vaultcollab.words import say

_AUTHOR, _WORKER = "Agent A", "Agent B"


def play(language: str, show: Callable[[str], None]) -> None:
    with tempfile.TemporaryDirectory(prefix="vaultcollab-demo-") as name:
        folder = Path(name)
        config, state = folder / "config.yaml", folder / "state"
        DemoSpace.init(
            folder / "Vault", config, language=language, agents=[_AUTHOR, _WORKER], state_dir=state
        )
        with config.open("a", encoding="utf-8") as stream:
            stream.write("still_after: 100ms\n")
        with closing(DemoSpace.open(config, state_dir=state)) as space:
            story = _Story(space, show)
            story.at_the_desk(folder / "login.py")
            story.in_a_chat(folder / "books")
    show(f"\n{say(language, 'cli.demo.end')}")


class _Story:
    def __init__(self, space: DemoSpace, show: Callable[[str], None]) -> None:
        self._space = space
        self._show = show

    def _say(self, key: str, /, **values: object) -> str:
        return say(self._space.language, f"cli.demo.{key}", **values)

    def _scene(self, key: str, command: str) -> None:
        self._show(f"\n{self._say(key)}\n$ vaultcollab {command}")

    def _phone(self) -> None:
        lines: list[str] = []
        self._space.watch(once=True, report=lines.append)
        for message in (line for line in lines if line.startswith("»")):
            self._show(f"  {self._say('phone')} {message}".replace("\n", "\n    "))

    def _refusal(self, review: str) -> None:
        try:
            self._space.review_verify(review)
        except RefusedError as refusal:
            self._show("  " + refusal.message.replace("\n", "\n  "))

    def at_the_desk(self, code: Path) -> None:
        space, title = self._space, self._say("title")
        self._scene("watch", "watch Vault")
        self._phone()

        self._scene("new", f'task new "{title}" --as "{_AUTHOR}" --to "{_WORKER}"')
        task = space.task_new(title, _AUTHOR, to=_WORKER, body=self._say("body"))
        self._phone()

        self._scene("read", f'read {task.id} --ack --as "{_WORKER}"')
        space.ack(task.path, _WORKER, version=space.read(task.path, _WORKER).version)
        footer = (space.root / task.path).read_text("utf-8").splitlines()[-3:]
        self._show("\n".join(f"  │ {line}" for line in footer))

        self._scene("submit", f'task claim --as "{_WORKER}"\n$ vaultcollab task submit {task.id} … --token …')
        code.write_text("TIMEOUT = 30\n", "utf-8")
        space.task_submit(task.id, space.task_claim(None, _WORKER).token, self._say("result"))
        self._phone()

        self._scene("review", f'review request {code.name} --as "{_WORKER}" --to "{_AUTHOR}" --check …')
        checks = [self._say("check")]
        review = space.review_request(
            [code], _WORKER, to=_AUTHOR, title=title, checks=checks, task=task.id
        ).id
        space.review_verdict(
            review, space.task_claim(review, _AUTHOR).token, "APPROVED", passed={"1": "TIMEOUT = 30"}
        )
        self._show(f"$ vaultcollab review verdict {review} APPROVED --pass 1 … --token …")
        self._phone()

        self._scene("sign", f'review signoff {review}\n$ vaultcollab task accept {task.id} --as "{_AUTHOR}"')
        space.review_signoff(review)
        space.task_accept(task.id, _AUTHOR)
        self._phone()

        self._scene("verify", f"review verify {review}")
        self._show("  " + say(space.language, "cli.review.verified", id=space.review_verify(review).id))
        self._scene("change", f"review verify {review}")
        code.write_text("TIMEOUT = 0\n", "utf-8")
        self._refusal(review)

    def in_a_chat(self, project: Path) -> None:
        space, name = self._space, self._say("project")
        self._scene(
            "project.add", f'project add {name} books --reviewers "{_AUTHOR}" --check "python export.py"'
        )
        space.add_sample_project(name, project, _AUTHOR)
        chat = space.pair_printed_chat(self._show)
        self._show(f"\n{self._say('chat')}")
        chat.write(self._say("chat.task", agent=_WORKER))
        task = space.task_claim(None, _WORKER)
        space.ask(self._say("chat.question"), _WORKER, options=["UTF-8", "GBK"])
        chat.deliver()
        chat.write("2")
        Path(task.worktree or project, "export.py").write_bytes(b'ENCODING = "gbk"\n')
        space.task_submit(task.id, task.token, self._say("chat.result"))
        review = space.task_claim(None, _AUTHOR)
        space.review_verdict(review.id, review.token, "APPROVED", self._say("chat.verdict"))
        chat.deliver()
        chat.write(self._say("chat.show", number=space.todo().decisions[0].number))
        chat.write(self._say("chat.yes"))
