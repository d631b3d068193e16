"""Bytes to text.

The order of attempts is fixed, not guessed by a detector: every machine must reach the same
fingerprint, and an append must match the bytes that are already there.
"""

import codecs
import re
from typing import NamedTuple

MIXED = "mixed"
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Decoded(NamedTuple):
    text: str  # with "\n" line ends and no BOM
    encoding: str
    newline: str

    def encode(self, addition: str) -> bytes:
        """An addition in this file's own encoding and line ends."""
        encoding = "utf-8" if self.encoding == MIXED else self.encoding
        return addition.replace("\n", self.newline).encode(encoding, "replace")


def decode(data: bytes) -> Decoded:
    text, encoding = _decode(data)
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
    return Decoded(re.sub(r"\r+\n|\r", "\n", text).replace("\ufeff", ""), encoding, newline)


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _decode(data: bytes) -> tuple[str, str]:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            text = _attempt(data, encoding)
            return (data.decode(encoding, "replace"), MIXED) if text is None else (text, encoding)
    if b"\0" in data:
        return _decode_with_utf16(data)
    if (text := _attempt(data, "utf-8")) is not None:
        return text, "utf-8"
    lines = data.split(b"\n")
    # GBK can pass for two-byte UTF-8 by chance, but hardly for three-byte UTF-8.
    if not any(max(_attempt(line, "utf-8") or " ") >= "\u0800" for line in lines):
        for encoding in ("gb18030", "cp1252"):
            if (text := _attempt(data, encoding)) is not None:
                return text, encoding
    return "\n".join(map(_decode_line, lines)), MIXED


def _decode_line(line: bytes) -> str:
    return _attempt(line, "utf-8") or _attempt(line, "gb18030") or line.decode("utf-8", "backslashreplace")


def _decode_with_utf16(data: bytes) -> tuple[str, str]:
    """UTF-16 without a BOM: the whole file, or the tail that PowerShell 5.1's `>>` leaves."""
    if len(data) % 2 == 0 and data.endswith(b"\0\n") and (text := _attempt(data, "utf-16-be")):
        return text, "utf-16-be"
    first_nul = data.index(b"\0")
    end = data.rfind(b"\n\0") + 2 if b"\n\0" in data else len(data)
    head = data[: max(first_nul - 1, 0)]
    try:
        head.decode("utf-8")
    except UnicodeDecodeError as error:
        head = head[: error.start]
    line_start = head.rfind(b"\n") + 1
    for start in (data.find(codecs.BOM_UTF16_LE, 0, first_nul), line_start, len(head)):
        if 0 <= start <= first_nul < end and (tail := _attempt(data[start:end], "utf-16-le")):
            if start == 0 and end == len(data):
                return tail, "utf-16-le"
            return _decode_line(data[:start]) + tail + _decode_line(data[end:]), MIXED
    return data.decode("utf-8", "backslashreplace"), MIXED


def printable(text: str) -> str:
    """Without the lone surrogates that an undecodable file name or argument brings."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)
