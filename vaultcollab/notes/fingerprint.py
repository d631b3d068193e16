"""The fingerprint: a short hash of what a note says, whatever was done to its bytes."""

import hashlib
import json

from vaultcollab.notes.entry import MARKER, RENEWED, parse_entry
from vaultcollab.notes.fences import mark_code
from vaultcollab.notes.header import Header
from vaultcollab.notes.receipt import Receipt, parse_receipt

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


def separate_receipts(body: str) -> tuple[list[str], list[Receipt]]:
    """The body's lines without receipts, their separators and lease renewals; and the receipts."""
    lines = body.split("\n")
    kept: list[str] = []
    found: list[tuple[Receipt, int]] = []
    for line, fenced in zip(lines, mark_code(lines)[0], strict=True):
        if not fenced and (receipt := parse_receipt(line)):
            _drop_separators(kept)
            found.append((receipt, len(kept)))
        elif not is_renewal(line) and (kept or line.strip()):
            kept.append(line.rstrip())
    _drop_separators(kept)
    return kept, [receipt._replace(closing=position >= len(kept)) for receipt, position in found]


def _drop_separators(lines: list[str]) -> None:
    while lines and lines[-1] in ("", "---"):
        lines.pop()


def is_renewal(line: str) -> bool:
    return MARKER in line and (entry := parse_entry(line)) is not None and entry.kind == RENEWED


def content_hash(header: Header, lines: list[str]) -> str:
    """The full SHA-256, of which the fingerprint is the beginning. Reviews pin this."""
    fields: object
    if header.refused:
        fields = [line.rstrip() for line in header.raw.split("\n")]
    else:
        fields = {key: value for key, value in header.fields.items() if not _is_timestamp(key)}
    canonical = json.dumps(fields, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256("\n".join([canonical, *lines]).encode("utf-8", "replace")).hexdigest()


def _is_timestamp(key: str) -> bool:
    return key.lower().replace(" ", "").replace("_", "").replace("-", "") in TIMESTAMP_KEYS
