"""Draws the README's picture from what `vaultcollab demo` prints: `python -m tests.interface.picture`."""

import re
import subprocess
import sys
from xml.sax.saxutils import escape

from rich.cells import cell_len

from tests.support.needs import PROJECT
from vaultcollab.words import say

FILES = {"en": PROJECT / "docs" / "demo.svg", "zh": PROJECT / "docs" / "zh" / "demo.svg"}
COLUMN, LINE, PADDING, CELL = 470, 18, 9, 6.9
MESSAGES_IN_A_COLUMN = (5, 5)


def messages_in(output, language):
    """Those of the demo's last scene, as (speaker, lines)."""
    speakers = {say(language, f"cli.demo.chat.{name}").strip(): name for name in ("person", "loud", "quiet")}
    scene = output.partition(say(language, "cli.demo.chat"))[2].strip("\n").partition("\n\n")[0]
    messages = []
    for line in map(str.strip, scene.split("\n")):
        if label := next(filter(line.startswith, speakers), None):
            messages.append((speakers[label], [line.removeprefix(label).strip()]))
        else:
            messages[-1][1].append(line)
    return messages


def wrapped(line):
    if cell_len(line) * CELL <= COLUMN - 70:
        return [line]
    head = line[: int((COLUMN - 70) / CELL)].rpartition(" ")[0]
    return [head, *wrapped(line[len(head) + 1 :])]


def bubble(speaker, lines, left, top):
    """Returns its elements and its height."""
    lines = [part for line in lines for part in wrapped(line)]
    width, height = max(map(cell_len, lines)) * CELL + 2 * PADDING, len(lines) * LINE + 2 * PADDING - 4
    x = left + COLUMN - width - 14 if speaker == "person" else left + 14
    box = f'<rect class="{speaker}" x="{x:.0f}" y="{top}" width="{width:.0f}" height="{height}" rx="8"/>'
    texts = [
        f'<text x="{x + PADDING:.0f}" y="{top + (number + 1) * LINE + 2}">{escape(line)}</text>'
        for number, line in enumerate(lines)
    ]
    return [box, *texts], height


def picture(output, language):
    messages, elements, bottom = iter(messages_in(output, language)), [], 0
    for column, count in enumerate(MESSAGES_IN_A_COLUMN):
        top = 12
        for _, (speaker, lines) in zip(range(count), messages, strict=False):
            drawn, height = bubble(speaker, lines, column * (COLUMN + 8), top)
            elements += drawn
            top += height + 8
        bottom = max(bottom, top + 4)
    screens = (
        f'<rect x="{n * (COLUMN + 8)}" width="{COLUMN}" height="{bottom}" rx="12" fill="#ededed"/>'
        for n in (0, 1)
    )
    view = f"0 0 {2 * COLUMN + 8} {bottom}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" xml:space="preserve">',
            "<style>text{font:12px system-ui,sans-serif;fill:#111}.person{fill:#95ec69}.quiet{fill:#fff}"
            ".loud{fill:#fff;stroke:#e8833a;stroke-width:2}</style>",
            *screens,
            *elements,
            "</svg>\n",
        ]
    )


def without_numbers(drawing):
    """A decision's number is drawn by lot, and a commit's id is as good as that."""
    return re.sub(r"(?<=[#“ >])\d{3}\b|(?<=[(（])[0-9a-f]{7}(?=[)）])", "N", drawing)


if __name__ == "__main__":
    for code, file in FILES.items():
        command = [sys.executable, "-X", "utf8", "-m", "vaultcollab", "demo", "--language", code]
        file.write_bytes(picture(subprocess.check_output(command, encoding="utf-8"), code).encode())
