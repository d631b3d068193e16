"""The fingerprint: a short hash of what a note says, whatever was done to its bytes."""

import hashlib
import json
from typing import NamedTuple

from vaultcollab.format.entries.entry import MARKER, is_renewal
from vaultcollab.format.fences import find_code, may_hold_code
from vaultcollab.format.notes.header import Header
from vaultcollab.format.notes.receipt import Receipt, parse_receipt

LENGTH = 8
# Part of format 1: adding a key would make read notes unread.
TIMESTAMP_KEYS = frozenset(
    {
        *("created", "createdat", "creationdate", "datecreated", "ctime"),
        *("updated", "updatedat", "dateupdated", "lastupdated", "lastupdate"),
        *("modified", "modifiedat", "modificationdate", "datemodified", "lastmodified", "lastmod", "mtime"),
        *("创建时间", "创建日期", "更新时间", "更新日期", "修改时间", "修改日期"),
    }
)


class Body(NamedTuple):
    lines: list[str]  # as the fingerprint sees them: without receipts, their separators and renewals
    receipts: list[Receipt]
    renewals: list[str]


def reduce_body(text: str) -> Body:
    lines = list(map(str.rstrip, text.split("\n")))
    code = find_code(lines).lines if may_hold_code(text) else ()
    kept: list[str] = []
    renewals = []
    found: list[tuple[Receipt, int]] = []
    for number, line in enumerate(lines):
        if not line:
            if kept:
                kept.append(line)
        elif ("✅" in line or "?" in line) and number not in code and (receipt := parse_receipt(line)):
            _drop_separators(kept)
            found.append((receipt, len(kept)))
        elif MARKER in line and is_renewal(line):
            renewals.append(line)
        else:
            kept.append(line)
    _drop_separators(kept)
    receipts = [receipt._replace(closing=True) if at >= len(kept) else receipt for receipt, at in found]
    return Body(kept, receipts, renewals)


def _drop_separators(lines: list[str]) -> None:
    while lines and lines[-1] in ("", "---"):
        lines.pop()


def content_hash(header: Header, lines: list[str]) -> str:
    """The full SHA-256, of which the fingerprint is the beginning. Reviews pin this."""
    fields: object
    if header.refused:
        fields = [line.rstrip() for line in header.raw.split("\n")]
    else:
        fields = {key: value for key, value in header.fields.items() if not _is_timestamp(key)}
    canonical = _as_json(fields)
    if remarks := sorted(remark for remark in header.remarks if not _is_timestamp(remark[0])):
        canonical += _as_json(remarks)
    return hashlib.sha256("\n".join([canonical, *lines]).encode("utf-8", "replace")).hexdigest()


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def _is_timestamp(key: str) -> bool:
    return key.lower().replace(" ", "").replace("_", "").replace("-", "") in TIMESTAMP_KEYS
