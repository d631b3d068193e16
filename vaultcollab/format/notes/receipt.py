"""One receipt line: `✅ Agent A read @2026-07-13 14:05 <!-- 1:3f9a1c2e -->`."""

import re
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.format.times import local_time

FORMAT = "1"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_TIME_PART = rf"[\d\s:：/.,+\-TZ年月日时分秒]|[ap]m|utc|[上下]午|{_MONTH}"
_LINE = regex(
    r" {0,3}(?:✅\ufe0f?|\?{1,2})\s*+"  # GBK has no ✅, so a footer written in it begins with "?"
    r"(?P<name>[^@<>]{0,64}?)\s*+(?:已读|(?<![a-z])read)\s*+[@＠]\s*+"
    rf"(?P<time>(?:\d|{_MONTH})(?:{_TIME_PART}){{3,40}}?)\s*+"
    r"(?:<!--\s*+(?P<format>\d+):(?P<version>[0-9a-f]{8,64})\s*+-->)?",
    re.IGNORECASE,
)
_NUMBER = regex(r"\d+")
_LONGEST = 240


class Receipt(NamedTuple):
    name: str  # as written; empty in `✅ read @…`
    time: str  # its numbers alone, so that respacing does not make it another receipt
    version: str  # empty if typed by hand
    line: str
    closing: bool = False  # nothing but receipts and separators follows it


def parse_receipt(line: str) -> Receipt | None:
    line = line.rstrip()
    may_be = len(line) <= _LONGEST and ("已读" in line or "read" in line.lower())
    if not may_be or not (match := _LINE.fullmatch(line)):
        return None
    numbers = "-".join(map(str, map(int, _NUMBER.findall(match["time"]))))
    version = (match["version"] or "").lower()
    if version and match["format"] != FORMAT:
        version = f"{match['format']}:{version}"  # a later format: a receipt, but for no version of ours
    return Receipt(match["name"].strip(), numbers, version, line)


def receipt_line(agent: str, version: str, now: float, language: str) -> str:
    verb = "已读" if language == "zh" else " read"
    return f"✅ {agent}{verb} @{local_time(now)} <!-- {FORMAT}:{version} -->"
