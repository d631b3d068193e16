"""The base of a vault, as Quartz's implementation of Obsidian's Bases draws it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import frontmatter
from bs4 import BeautifulSoup

from tests.support.needs import absent, program


def base_as_html(home):
    modules = Path(os.environ.get("VAULTCOLLAB_TEST_NODE_MODULES", ""))
    if not (modules / "@quartz-community/bases-page").is_dir():
        absent("@quartz-community/bases-page")
    node, script = program("node"), shutil.copy(Path(__file__).with_name("render_base.mjs"), home.folder)
    (home.folder / "node_modules").symlink_to(modules, target_is_directory=True)
    notes = {
        file.relative_to(home.vault).as_posix(): frontmatter.load(file).metadata
        for file in home.vault.rglob("*.md")
    }
    base = f"{home.ctx.config.space}/{home.ctx.layout.base}"
    given = json.dumps({"vault": str(home.vault), "base": base, "notes": notes}, default=str)
    done = subprocess.run([node, script], input=given.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def views_of(html):
    """Each is a list of its rows, and a group's heading is a row of one cell."""
    views = BeautifulSoup(html, "html.parser").select(".bases-view")
    return [
        [[cell.get_text(" ", strip=True) for cell in row("td")] for row in view.select("tbody tr")]
        for view in views
    ]
