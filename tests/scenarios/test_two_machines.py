"""Two copies of a vault, kept in step by the tools that people have."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.home import A, B, eventually
from tests.support.needs import program
from tests.support.servers import free_port
from vaultcollab import RefusedError

SYNCTHING = """<configuration version="51">
  <folder id="vault" path="{vault}" rescanIntervalS="1" fsWatcherEnabled="false">
    <device id="{own}"/><device id="{peer}"/><minDiskFree>0</minDiskFree><pullerDelayS>0</pullerDelayS>
  </folder>
  <device id="{own}"/>
  <device id="{peer}"><address>tcp://127.0.0.1:{peer_port}</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://127.0.0.1:{port}</listenAddress><reconnectionIntervalS>5</reconnectionIntervalS>
    <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted><crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH><startBrowser>false</startBrowser>
    <minHomeDiskFree>0</minHomeDiskFree><setLowPriority>false</setLowPriority>
  </options>
</configuration>"""


def notes_of(home):
    try:
        files = (*home.root.rglob("*.md"), *home.root.rglob("*.png"))
        return {file.relative_to(home.root): file.read_bytes() for file in files}
    except FileNotFoundError:
        return home  # in mid-sync, and so equal to nothing


@contextmanager
def running(command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def with_syncthing(homes):
    syncthing, ids, ports = program("syncthing"), [], [free_port(), free_port()]
    for home in homes:
        subprocess.run(
            [syncthing, "generate", "--no-port-probing", "--home", home.folder / "st"],
            capture_output=True,
            check=True,
        )
        ids.append(
            subprocess.check_output([syncthing, "device-id", "--home", home.folder / "st"], text=True).strip()
        )
        (home.vault / ".stfolder").mkdir()
    for own, home in enumerate(homes):
        values = {"own": ids[own], "peer": ids[1 - own], "port": ports[own], "peer_port": ports[1 - own]}
        (home.folder / "st" / "config.xml").write_bytes(SYNCTHING.format(vault=home.vault, **values).encode())

    def sync():
        with ExitStack() as stack:
            for home in homes:
                stack.enter_context(
                    running(
                        [
                            syncthing,
                            "serve",
                            "--no-browser",
                            "--no-restart",
                            "--no-upgrade",
                            "--home",
                            home.folder / "st",
                        ]
                    )
                )
            eventually(lambda: notes_of(homes[0]) == notes_of(homes[1]), 90)

    return sync


def with_git(homes):
    command = [program("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]

    def git(home, *arguments):
        subprocess.run([*command, *arguments], cwd=home.vault, capture_output=True, check=True)

    first, second = homes
    (first.vault / ".gitattributes").write_bytes(b"*session.md merge=union\n")
    for arguments in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "start"]):
        git(first, *arguments)
    git(second, "clone", first.vault, ".")

    def sync():
        for home in homes:
            git(home, "add", "-A")
            git(home, "commit", "--allow-empty", "-m", "work")
        git(first, "pull", "--no-rebase", "--no-edit", second.vault, "main")
        git(second, "pull", "--no-rebase", "--no-edit", first.vault, "main")

    return sync


@pytest.mark.parametrize("tool", [with_git, with_syncthing])
@pytest.mark.slow
def test_one_push_shared_receipts_and_one_holder(make_home, phone, tool):
    desktop = make_home("desktop", channels={"phone": phone.url})
    laptop = make_home("laptop", channels={"phone": phone.url}, primary=False)
    shutil.rmtree(laptop.root)
    note, image = (
        desktop.write("Exchange Log/n.md", "text\n"),
        desktop.write("Exchange Log/i.png", os.urandom(9)),
    )
    task = desktop.space.task_new("contested", "user").id
    desktop.space.watch(once=True)
    sync = tool([desktop, laptop])
    sync()

    laptop.space.ack([note, image], B)
    posted = laptop.space.post("from the laptop", B, to=A).path
    laptop.space.task_claim(task, B)
    loser = desktop.space.task_claim(task, A).token
    sync()
    for home in (laptop, desktop, desktop):
        home.space.watch(once=True)
        assert not {note, image, posted} & set(home.unread(B)) and posted in home.unread(A)
        assert home.space.task_show(task).holder == B
        assert "claimed_twice" in {problem.code for problem in home.space.status().problems}
    assert len(phone.heard("from the laptop")) == len(phone.heard("claimed on two machines")) == 1
    with pytest.raises(RefusedError, match="another machine"):
        desktop.space.task_submit(task, loser, "my work")
