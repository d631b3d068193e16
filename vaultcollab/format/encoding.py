"""Bytes to text.

The order of encodings is fixed, and no detector guesses: every machine must reach the same
fingerprint, and an append must match the bytes that are already there.
"""

import codecs
import re
from typing import NamedTuple

MIXED = "mixed"
_NONE_FITS = "iso8859-1"  # takes any bytes, so that the library never comes to its guessing
_ORDER = ["utf-8", "gb18030", "cp1252", _NONE_FITS]
_UTF16_LINE_END = b"\0\n\0"


class Decoded(NamedTuple):
    text: str  # with "\n" line ends and no BOM
    encoding: str
    newline: str
    certain: bool  # by a BOM, or as UTF-8 without NULs; other encodings only happened to fit

    def encode(self, addition: str) -> bytes:
        """An addition in this file's own encoding and line ends."""
        encoding = "utf-8" if self.encoding == MIXED else self.encoding
        return addition.replace("\n", self.newline).encode(encoding, "replace")


def decode(data: bytes) -> Decoded:
    text, encoding = _to_text(data)
    marked = encoding.startswith(("utf-16", "utf-32"))
    if not marked and (appended := _with_powershell_tail(data, encoding)):
        text, encoding = appended
    certain = marked or (encoding == "utf-8" and b"\0" not in data)
    newline = "\n"
    if "\r" in text:
        newline = "\r\n" if "\r\n" in text else "\n" if "\n" in text else "\r"
        text = re.sub(r"(?<!\r)\r++\n", "\n", text).replace("\r", "\n")
    return Decoded(text.replace("\ufeff", ""), encoding, newline, certain)


def _to_text(data: bytes) -> tuple[str, str]:
    try:
        return data.decode("utf-8"), "utf-8"  # nearly every note, and the library is slow to load
    except UnicodeDecodeError:
        from bs4.dammit import UnicodeDammit

    if data == codecs.BOM_UTF16_LE:  # PowerShell's empty file, too short for the library
        return "", "utf-16-le"
    found = UnicodeDammit(data, user_encodings=_ORDER)
    return found.unicode_markup or "", codecs.lookup(found.original_encoding or _NONE_FITS).name


def _with_powershell_tail(data: bytes, encoding: str) -> tuple[str, str] | None:
    """The one rule of our own: a UTF-8 note to which PowerShell 5.1 appended in UTF-16 or GBK."""
    if _UTF16_LINE_END in data and (span := _utf16_span(data)):
        start, end = span
        tail = data[start:end].decode("utf-16-le", "replace")
        if span == (0, len(data)):
            return tail, "utf-16-le"
        return _piece(data[:start]) + tail + _piece(data[end:]), MIXED
    if encoding == "utf-8":
        return None
    lines = data.split(b"\n")
    if encoding == _NONE_FITS or any(map(_is_surely_utf8, lines)):
        return "\n".join(map(_piece, lines)), MIXED
    return None


def _is_surely_utf8(line: bytes) -> bool:
    """GBK can pass for two-byte UTF-8 by chance, but hardly for three-byte UTF-8."""
    text = line.decode("utf-8", "replace")
    return text.encode() == line and max(text, default="") >= "\u0800"


def _piece(data: bytes) -> str:
    text, encoding = _to_text(data)
    return text if encoding in ("utf-8", "gb18030") else data.decode("utf-8", "backslashreplace")


def _utf16_span(data: bytes) -> tuple[int, int] | None:
    """It begins at a BOM, at the line of the first NUL, or where the UTF-8 ends, and has whole units."""
    first_nul, end = data.index(b"\0"), data.rfind(b"\n\0") + 2
    utf8 = re.split("[\udc80-\udcff]", data[: max(first_nul - 1, 0)].decode("utf-8", "surrogateescape"))
    head = utf8[0].encode()
    starts = (data.find(codecs.BOM_UTF16_LE, 0, first_nul), head.rfind(b"\n") + 1, len(head))
    return next(((start, end) for start in starts if start >= 0 and (end - start) % 2 == 0), None)
