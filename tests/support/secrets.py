"""Texts in which ⟦ ⟧ mark the secrets."""

import re
from pathlib import Path

_LINES = (Path(__file__).parent / "secrets.txt").read_text("utf-8").splitlines()
CASES = [line.replace("\\n", "\n") for line in _LINES if line and not line.startswith("# ")]
EVERYDAY = [
    "DB_PASS=⟦alpha9x1⟧",
    'SECRET_KEY = "⟦bravo-9x2⟧"',
    "数据库密码是⟦charlie93⟧",
    "The password is ⟦deltaforce⟧.",
    "| 服务 | 密码 |\n|---|---|\n| mysql | ⟦echochamber⟧ |",
    "Authorization: Basic ⟦YWRtaW46aHVudGVyMg==⟧",
    "https://hooks.slack.com/services/T0/B0/⟦q8Zr3LmX0vTb7NcYw2KdHs5e⟧",
]


def typed(case):
    return re.sub("[⟦⟧]", "", case)


def hidden(case):
    return re.sub("⟦.*?⟧", "•••", case)


def secrets_of(case):
    return re.findall("⟦(.*?)⟧", case)


def leaked(text, cases=EVERYDAY):
    return [secret for case in cases for secret in secrets_of(case) if secret in text]
