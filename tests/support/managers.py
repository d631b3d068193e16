"""Stand-ins for the service managers. They start what the definition names, as the real ones do."""

import os
import sys

_SYSTEMCTL = """
import os, pathlib, shlex, subprocess, sys
with open(pathlib.Path(sys.argv[0]).with_name("calls"), "a") as calls:
    print(sys.argv[2], file=calls)
if sys.argv[2] == "enable":
    unit = pathlib.Path.home() / ".config/systemd/user" / sys.argv[-1]
    line = unit.read_text().partition("ExecStart=")[2].partition("\\n")[0]
    command = shlex.split(line.replace("%%", "%").replace("$$", "$"))
    subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
"""
# A job that is loaded is not started again, and one that was just booted out takes a moment to go.
_LAUNCHCTL = """
import pathlib, plistlib, subprocess, sys
state = pathlib.Path(sys.argv[0]).with_name("job")
now = state.read_text() if state.exists() else "gone"
if sys.argv[1] == "bootout":
    state.write_text("going") if now == "loaded" else sys.exit(3)
if sys.argv[1] == "bootstrap" and now != "gone":
    state.write_text("gone" if now == "going" else now)
    sys.exit("Bootstrap failed: 5: Input/output error")
if sys.argv[1] == "bootstrap":
    state.write_text("loaded")
    command = plistlib.loads(pathlib.Path(sys.argv[3]).read_bytes())["ProgramArguments"]
    subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
"""
_LOGINCTL = """
import pathlib, sys
state = pathlib.Path(sys.argv[0]).with_name("lingers")
if "enable-linger" in sys.argv:
    sys.exit("Access denied") if state.with_name("forbidden").exists() else state.touch()
else:
    print("Linger=yes" if state.exists() else "Linger=no")
"""


def put_manager_on_path(folder, monkeypatch, name, script=None):
    folder.mkdir(parents=True, exist_ok=True)
    script = (
        {"systemctl": _SYSTEMCTL, "launchctl": _LAUNCHCTL, "loginctl": _LOGINCTL}[name]
        if script is None
        else script
    )
    (folder / name).write_text(f"#!{sys.executable}\n{script}")
    (folder / name).chmod(0o755)
    if name == "systemctl":  # or a test would change the real account
        put_manager_on_path(folder, monkeypatch, "loginctl")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
