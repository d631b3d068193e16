"""Texts in which ⟦ ⟧ mark the secrets."""

import re
from pathlib import Path

_LINES = (Path(__file__).parent / "secrets.txt").read_text("utf-8").splitlines()
CASES = [line.replace("\\n", "\n") for line in _LINES if line and not line.startswith("# ")]


def typed(case):
    return re.sub("[⟦⟧]", "", case)


def hidden(case):
    return re.sub("⟦.*?⟧", "•••", case)


def secrets_of(case):
    return re.findall("⟦(.*?)⟧", case)
