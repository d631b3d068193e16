"""Telling a picture by its first bytes, as a name may be missing or wrong. Pure."""

import re

_SIGNATURES = {
    ".png": rb"\x89PNG\r\n",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".webp": rb"RIFF.{4}WEBP",
}
_SUFFIXES = (*_SIGNATURES, ".jpeg", ".svg", ".bmp", ".avif")  # of those that Obsidian shows


def picture_suffix(opening: bytes) -> str:
    """Empty unless every chat can show it."""
    return next((suffix for suffix, mark in _SIGNATURES.items() if re.match(mark, opening, re.DOTALL)), "")


def is_named_like_a_picture(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)
