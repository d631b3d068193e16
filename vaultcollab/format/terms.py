"""The terms by which a text is indexed and found. Pure.

Chinese has no spaces, so each character is indexed by itself, and pairs of neighbours are looked for.
SQLite splits and stems the rest.
"""

import unicodedata
from operator import add

from vaultcollab.format.patterns import regex

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
_IS_UNSPACED = regex(f"[{_UNSPACED}]")
_RUN = regex(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_PAUSES = "，。、；：！？"
_PAUSE = "\ue000"  # a term that nobody types, so that no pair reaches across a comma


class _Spellings(dict[int, str]):
    """A table for `str.translate`, which is several times quicker than a pattern."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKC", chr(code))
        self[code] = f" {_PAUSE} " if chr(code) in _PAUSES else _IS_UNSPACED.sub(r" \g<0> ", plain)
        return self[code]


_SPELLINGS = _Spellings()


def as_indexed(text: str) -> str:
    return text.translate(_SPELLINGS)


def runs_in(text: str) -> list[str]:
    """Its words, and its stretches of Chinese, in lower case and without any sign."""
    return _RUN.findall(unicodedata.normalize("NFKC", text).lower())


def is_unspaced(run: str) -> bool:
    return _IS_UNSPACED.match(run) is not None


def pairs_in(run: str) -> list[str]:
    return list(map(add, run, run[1:]))
